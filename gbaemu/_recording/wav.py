"""Writing a machine's sound into a WAV file."""

from __future__ import annotations

import wave
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, replacing
from gbaemu._base.timing import FRAME_RATE, SAMPLE_RATE
from gbaemu._recording.stream import Stream

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_SAMPLE_BYTES = 4
# A WAV file counts its bytes in 32 bits, which last about nine hours.
MAX_WAV_FRAMES = int((0xFFFF0000 // _SAMPLE_BYTES) / SAMPLE_RATE * FRAME_RATE)


class Wav(Stream):
    """Takes the samples of a machine that has `audio=True`, until it is closed."""

    listens = True

    def __init__(self, gba: GBA, path: StrPath) -> None:
        super().__init__(gba)
        with self.opening():
            temporary = self.closing.enter_context(replacing(path, Kind.SOUND))
            self._file = self.closing.enter_context(wave.open(str(temporary), "wb"))  # noqa: SIM115
            self._file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", "not compressed"))

    def on_sound(self, samples: NDArray[np.int16]) -> None:
        with self.writing():
            self._file.writeframesraw(samples.tobytes())

    def close(self) -> None:
        if self.open:
            self.on_sound(self.gba.read_audio())  # of a frame that has not ended
        super().close()
