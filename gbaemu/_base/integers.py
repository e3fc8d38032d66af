"""Checks of integer arguments."""

import operator
from typing import Any

WORD = 1 << 32


def integer(value: Any, name: str, low: int, high: int) -> int:
    """Return `value` as a plain int, if it is one from `low` to `high`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {number}")
    return number
