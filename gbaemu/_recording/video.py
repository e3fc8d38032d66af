"""Feeding every frame of a machine to an encoder."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import NoFrameError
from gbaemu._base.files import StrPath, replacing
from gbaemu._machine.observers import observe

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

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
        self._gba = gba
        self._frames = 0
        # Whoever else wants the samples, which the machine hands out only once.
        self._listeners: list[Callable[[NDArray[np.int16]], None]] = []
        with ExitStack() as stack:
            self._encoder = self._open(stack.enter_context(replacing(path)), suffix, scale)
            stack.callback(self._encoder.close)
            stack.callback(observe(gba, self._notice, render=True))
            self._closing: ExitStack | None = stack.pop_all()

    @property
    def frames(self) -> int:
        """How many of the machine's frames have been filmed."""
        return self._frames

    def close(self) -> None:
        """Stop filming and finish the file."""
        closing, self._closing = self._closing, None
        if closing is None:
            return
        with closing:
            if not self._frames:
                raise NoFrameError("the video is empty: run at least one frame while recording")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        try:
            self.close()
        except NoFrameError:
            if kind is None:  # else the exception that is under way says more
                raise

    def _open(self, path: Path, suffix: str, scale: int | None) -> _Encoder:
        if suffix == ".gif":
            from gbaemu._recording.gif import GifEncoder

            return GifEncoder(path, scale or 1)
        from gbaemu._recording.mp4 import Mp4Encoder

        # H.264 stores colour at half the resolution, so doubled pixels keep their own.
        encoder = Mp4Encoder(path, scale or 2, sound=self._gba._audio)
        if self._gba._audio:
            self._gba.read_audio()  # what came before the first frame would delay the rest
            self._listeners.append(encoder.add_sound)
        return encoder

    def _notice(self, what: str, state: State | None) -> None:
        if what != "frame":
            return
        samples = self._gba.read_audio() if self._listeners else None
        try:
            rgb = self._gba.screen()
        except NoFrameError:  # its first lines passed undrawn before the filming began
            return
        self._encoder.add(rgb)
        self._frames += 1
        if samples is not None:
            for listener in self._listeners:
                listener(samples)
