"""BGR555 as channels and as RGBA."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

Color = tuple[int, int, int]


def channels(color: int) -> Color:
    """Return red, green and blue, each from 0 to 31."""
    return color & 31, color >> 5 & 31, color >> 10 & 31


def expand(level: Any) -> Any:
    """Return a channel of 5 bits, or an array of them, in 8 bits."""
    return level << 3 | level >> 2


@functools.cache
def _rgba_words() -> NDArray[np.uint32]:
    colors = np.arange(0x10000)
    planes = [*(expand(colors >> shift & 31) for shift in (0, 5, 10)), np.full_like(colors, 255)]
    return np.stack(planes, -1).astype(np.uint8).view(np.uint32).ravel()


def to_rgba(colors: NDArray[np.uint16], opaque: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return the colours with a last axis of four bytes, all 0 where they are not opaque."""
    words = _rgba_words().take(colors)
    words *= opaque
    return words[..., None].view(np.uint8)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a copy that cannot be made writable again."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)
