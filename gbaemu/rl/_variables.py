"""Integers in the guest's memory, and reading them from all machines at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.dtypes import IntegerType, integer_type
from gbaemu._base.integers import WORD, integer
from gbaemu._batch import Batch
from gbaemu._gba import GBA
from gbaemu._internal import describe_variable, number_type_of, size_of
from gbaemu._machine.memory import Addr, describe
from gbaemu._symbols.types import Bits
from gbaemu.rl._errors import TaskError, within

MASK_LIMIT = (1 << 63) - 1
ELEMENT_LIMIT = 16_384  # of all variables of a task together


@dataclass(frozen=True)
class Variable:
    """An integer in the guest's memory.

    Attributes:
        addr: A number, a symbol, or an expression like "[player]+4". Pointers are followed at each
            read, and a variable behind a null or wild one is 0.
        dtype: "u" or "i" and 1 to 4 bytes, or "u16" and its like; "d" (two decimal digits a byte)
            or "n" (one) and 1 to 8 bytes. ">" before it means big-endian. By default it is
            the variable's type in the debug information, or else unsigned of the symbol's size.
        mask: Only these bits count.
        count: Makes it an array of that many integers, one after another. It needs a `dtype`.
    """

    __module__ = "gbaemu.rl"

    addr: Addr
    dtype: DTypeLike | None = None
    mask: int | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.addr, str):
            object.__setattr__(self, "addr", integer(self.addr, "an address", 0, WORD - 1))
        if self.dtype is not None:
            object.__setattr__(self, "dtype", _type_code(self.dtype))
        if self.mask is not None:
            object.__setattr__(self, "mask", integer(self.mask, "mask", 0, MASK_LIMIT))
        if self.count is not None:
            object.__setattr__(self, "count", integer(self.count, "count", 1, ELEMENT_LIMIT))
            if self.dtype is None:
                raise TaskError("an array needs the dtype of its elements, such as 'u8'")


def _type_code(dtype: Any) -> str:
    try:
        return str(integer_type(dtype))
    except ValueError as error:
        raise TaskError(str(error)) from None


def type_of(variable: Variable, gba: GBA) -> IntegerType:
    """Return the variable's own type, or else that of its symbol."""
    number, bits = (None, None) if variable.dtype else number_type_of(gba, variable.addr)
    if number and number.kind == "f":
        raise TaskError(
            f"{describe(variable.addr)} is a {number}, and variables are integers: read it from "
            "gba.vars in a reward function"
        )
    if number and (bits or number).size <= 4:
        return IntegerType("i" if number.kind == "i" else "u", (bits or number).size)
    size = size_of(gba, variable.addr)
    if variable.dtype is None and size not in (1, 2, 4):
        reason = f"the symbol has {size} bytes" if size else "no size is known there"
        raise TaskError(f"{describe(variable.addr)} needs a dtype such as 'u8' or 'i16': {reason}")
    return integer_type(variable.dtype or f"u{size}")


def _bit_field_worths(bits: Bits, signed: bool) -> list[NDArray[np.int64]]:
    """As `IntegerType.byte_worths`. The top bit of a signed field counts negatively."""
    fields = ((np.arange(256) << 8 * byte & bits.mask) >> bits.shift for byte in range(bits.size))
    return [field - 2 * (field & signed << bits.width - 1) for field in fields]


class VariableReader:
    """Tells a batch which bytes to fetch, and turns those into numbers, whatever their types."""

    def __init__(self, variables: Mapping[str, Variable], batch: Batch) -> None:
        self.request = b""
        """What `run_batch` takes as `variables`."""
        worths: list[NDArray[np.int64]] = []
        firsts, masks = [], []
        for name, variable in variables.items():
            with within(f"variable {name!r}"):
                dtype = type_of(variable, batch[0])
                bits = None if variable.dtype else number_type_of(batch[0], variable.addr)[1]
                width = 0 if bits else dtype.size
                count = variable.count or 1
                self.request += describe_variable(batch, variable.addr, dtype.size * count, width)
            element = _bit_field_worths(bits, dtype.kind == "i") if bits else dtype.byte_worths()
            for _ in range(count):
                firsts.append(len(worths))
                masks.append(-1 if variable.mask is None else variable.mask)
                worths += element
        self.size = len(worths)
        self._worths = np.array(worths, np.int64).ravel()
        self._tables = np.arange(self.size) * 256
        self._firsts = np.array(firsts, np.intp)
        self._masks = np.array(masks, np.int64)

    def decode(self, raw: NDArray[np.uint8]) -> NDArray[np.int64]:
        """Replace the last axis, of `size` bytes, by one of variables."""
        parts = self._worths[self._tables + raw]
        return np.add.reduceat(parts, self._firsts, axis=-1) & self._masks


def lay_out(variables: Mapping[str, object]) -> tuple[dict[str, int | slice], int]:
    """Return the column of each variable, or the columns of an array, and how many there are."""
    columns: dict[str, int | slice] = {}
    width = 0
    for name, variable in variables.items():
        count = variable.count if isinstance(variable, Variable) else None
        columns[name] = slice(width, width + count) if count else width
        width += count or 1
    if width > ELEMENT_LIMIT:
        raise TaskError(
            f"the variables have {width:,} elements, and the limit is {ELEMENT_LIMIT:,}"
        )
    return columns, width
