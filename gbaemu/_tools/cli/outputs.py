"""What `gbaemu run` prints and writes while the machine runs."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gbaemu import GBA, Event, Log
from gbaemu._base.files import replacing
from gbaemu._base.timing import FRAME_RATE, SAMPLE_RATE
from gbaemu._tools.cli.terminal import show

_WAV_SAMPLE_BYTES = 4
# A WAV file counts its bytes in 32 bits, which last about nine hours.
MAX_WAV_FRAMES = int((0xFFFF0000 // _WAV_SAMPLE_BYTES) / SAMPLE_RATE * FRAME_RATE)


def print_log(gba: GBA) -> None:
    """From now on, print each line that the ROM logs."""

    def print_last(event: Event) -> None:
        show(str(gba.log[-1]))

    gba.watch(Log(), print_last)


@contextmanager
def wav_file(path: Path) -> Iterator[Callable[[NDArray[np.int16]], None]]:
    """Yield a function that appends the machine's samples to a WAV file."""
    with replacing(path) as temporary, wave.open(str(temporary), "wb") as file:
        file.setnchannels(2)
        file.setsampwidth(2)
        file.setframerate(SAMPLE_RATE)
        yield lambda samples: file.writeframesraw(samples.tobytes())
