"""Checks of integer arguments, and of the dtypes that describe a guest's integers."""

import operator
import re
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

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


def integer_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """Return `dtype`, if it is an integer that the guest could load."""
    # NumPy counts bytes where `mem.u16` counts bits. Its own "u8" is too wide to be meant.
    in_bits = re.fullmatch(r"<?([ui])(8|16|32)", dtype) if isinstance(dtype, str) else None
    parsed = np.dtype(f"{in_bits[1]}{int(in_bits[2]) // 8}" if in_bits else dtype)
    if parsed.kind not in "uib" or parsed.itemsize > 4 or parsed.byteorder == ">":
        raise ValueError(
            f"dtype must be a little-endian integer of 1, 2 or 4 bytes, such as 'u2', not {parsed}"
        )
    return np.dtype("u1") if parsed.kind == "b" else parsed


def value_of(value: Any, dtype: np.dtype[Any]) -> int:
    """Return `value` as a plain int, if `dtype` can hold it."""
    limits = np.iinfo(dtype)
    return integer(value, f"a value of dtype {dtype}", limits.min, limits.max)
