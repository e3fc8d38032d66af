"""The ten buttons, and the ways in which users write them."""

import enum
import functools
import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Button(enum.IntFlag):
    """The buttons, in KEYINPUT's order, but with 1 for pressed. Combine them with `|`."""

    __module__ = "gbaemu"

    A = 1 << 0
    B = 1 << 1
    SELECT = 1 << 2
    START = 1 << 3
    RIGHT = 1 << 4
    LEFT = 1 << 5
    UP = 1 << 6
    DOWN = 1 << 7
    R = 1 << 8
    L = 1 << 9


Buttons = Button | int | str

ALL_BUTTONS = (1 << len(Button)) - 1


@functools.lru_cache(maxsize=1024)
def _parse_names(text: str) -> int:
    mask = 0
    for name in text.split("+") if text.strip() else ():
        button = Button.__members__.get(name.strip().upper())
        if button is None:
            raise ValueError(
                f"unknown button {name.strip()[:40]!r}: the buttons are "
                f"{', '.join(Button.__members__)}, joined by '+'"
            )
        mask |= button.value
    return mask


def parse_buttons(buttons: Buttons | SupportsIndex) -> int:
    """Return the mask of a Button, a number or text like "A+RIGHT"."""
    if isinstance(buttons, str):
        return _parse_names(buttons)
    try:
        mask = operator.index(buttons)
    except TypeError:
        raise TypeError(
            "buttons are a Button, a mask or text like 'A+RIGHT', not " + type(buttons).__name__
        ) from None
    if not 0 <= mask <= ALL_BUTTONS:
        raise ValueError(f"a mask of buttons must be from 0 to {ALL_BUTTONS}, not {mask}")
    return mask


def parse_masks(inputs: ArrayLike) -> NDArray[np.uint16]:
    """Return a new array of the masks of any array or nested sequence of `Buttons`."""
    # NumPy would turn the numbers of ["A", 0] into text.
    array = inputs if isinstance(inputs, np.ndarray) else np.array(inputs, dtype=object)
    if array.dtype.kind in "OU":
        masks = np.fromiter(map(parse_buttons, array.flat), np.uint16, array.size)
        return masks.reshape(array.shape)
    if array.size:
        if array.dtype.kind not in "iu":
            raise TypeError(f"masks of buttons must be integers, not {array.dtype}")
        parse_buttons(array.min())
        parse_buttons(array.max())
    return array.astype(np.uint16, order="C")
