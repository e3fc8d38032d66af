"""What the recorders of maps and sprites share: a recording of each frame, and telling fades."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu._graphics.recording import Recording
from gbaemu._machine.observers import Observer

if TYPE_CHECKING:
    from gbaemu._gba import GBA

PIXEL_LIMIT = 64 << 20  # of all that one recorder keeps


class _Camera(Observer):
    draws = True

    def __init__(self, gba: GBA, take: Callable[[Recording], None]) -> None:
        super().__init__(gba)
        self._take = take
        gba._record_frames(1)
        self.attach()
        self.closed = False

    def on_frame(self) -> None:
        if recording := self.gba._recorded_frame():
            self._take(Recording._make(recording))

    def close(self) -> None:
        if not self.closed:
            self.gba._record_frames(-1)
            self.closed = True
            self.detach()


class Gatherer:
    """Is shown every whole frame until it is closed, but for those of a lookahead."""

    def __init__(self, gba: GBA) -> None:
        self._camera = _Camera(gba, self._take)

    def _take(self, recording: Recording) -> None:
        raise NotImplementedError

    def _check_room(self, pixels: int) -> None:
        if pixels > PIXEL_LIMIT:
            self.close()
            warnings.warn(
                f"the {type(self).__name__} has stopped at its limit of {PIXEL_LIMIT:,} pixels: "
                "save what it has, and start another",
                stacklevel=2,
            )

    def close(self) -> None:
        """Stop gathering. What it has can still be read and saved."""
        self._camera.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def is_more_vivid(new: NDArray[np.uint16], old: NDArray[np.uint16], indices: NDArray[Any]) -> bool:
    """Return whether a palette shows some pixels with more contrast, which any fade takes away."""
    if np.array_equal(new, old):
        return False
    used = np.flatnonzero(np.bincount(indices.ravel())[1:]) + 1

    def vividness(palette: NDArray[np.uint16]) -> tuple[float, int]:
        levels = palette[used, None] >> np.array([0, 5, 10]) & 31
        return float(levels.std(axis=0).sum()), int(levels.sum())

    return vividness(new) > vividness(old)
