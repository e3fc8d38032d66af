"""Feeding every frame of a machine to an encoder."""

from __future__ import annotations

import operator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import NoFrameError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, replacing
from gbaemu._recording.stream import Stream

if TYPE_CHECKING:
    from gbaemu._gba import GBA

MAX_SCALE = 16


class _Encoder(Protocol):
    def add(self, rgb: NDArray[np.uint8]) -> None: ...
    def close(self) -> None: ...


class Video:
    """Films each frame that a machine runs until it is closed. `GBA.record_video` makes one.

    What happens inside `lookahead` is left out. The file appears on closing, also after an
    exception, unless no frame was run. Memory does not grow with the length.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, path: StrPath, *, scale: int | None = None) -> None:
        suffix = Path(path).suffix.lower()
        if suffix not in (".gif", ".mp4"):
            raise ValueError(f"a video's name must end in .gif or .mp4, not {Path(path).name!r}")
        if scale is not None and not 1 <= operator.index(scale) <= MAX_SCALE:
            raise ValueError(f"scale must be from 1 to {MAX_SCALE}, not {scale}")
        self._film = _Film(gba, path, scale)

    @property
    def frames(self) -> int:
        """How many of the machine's frames have been filmed."""
        return self._film.frames

    def close(self) -> None:
        """Stop filming and finish the file."""
        self._film.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        try:
            self.close()
        except NoFrameError:
            if kind is None:  # else the exception that is under way says more
                raise


class _Film(Stream):
    draws = True

    def __init__(self, gba: GBA, path: StrPath, scale: int | None) -> None:
        super().__init__(gba)
        self.frames = 0
        self._pictured = False  # whether the latest frame is in the video, and so its sound
        with self.opening():
            temporary = self.closing.enter_context(replacing(path, Kind.VIDEO))
            if temporary.suffix.lower() == ".gif":
                from gbaemu._recording.gif import GifEncoder

                self._encoder: _Encoder = GifEncoder(temporary, scale or 1)
            else:
                from gbaemu._recording.mp4 import Mp4Encoder

                self.listens = gba._audio
                # H.264 stores colour at half the resolution, so doubled pixels keep their own.
                self._encoder = self._mp4 = Mp4Encoder(temporary, scale or 2, sound=self.listens)
            self.closing.callback(self._encoder.close)

    def on_frame(self) -> None:
        try:
            rgb = self.gba.screen()
        except NoFrameError:  # its first lines passed undrawn before the filming began
            self._pictured = False
            return
        with self.writing():
            self._encoder.add(rgb)
        self.frames += 1
        self._pictured = True

    def on_sound(self, samples: NDArray[np.int16]) -> None:
        if self._pictured:
            with self.writing():
                self._mp4.add_sound(samples)

    def finish(self) -> None:
        if self.open and not self.frames:
            with self.writing():
                raise NoFrameError("the video is empty: run at least one frame while recording")
        super().close()

    def close(self) -> None:
        with suppress(NoFrameError):
            self.finish()
