"""BGR555 as channels and as RGBA."""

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


def to_rgba(colors: NDArray[np.uint16], opaque: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return the colours with a last axis of four bytes, all 0 where they are not opaque."""
    rgba = np.empty((*colors.shape, 4), np.uint8)
    for channel in range(3):
        rgba[..., channel] = expand(colors >> 5 * channel & 31)
    rgba[..., 3] = 255
    rgba.view(np.uint32)[..., 0] *= opaque
    return rgba


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a copy that cannot be made writable again."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)
