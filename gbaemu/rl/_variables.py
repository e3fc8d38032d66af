"""Integers in the guest's memory, and reading them from all machines at once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.integers import WORD, integer
from gbaemu._batch import Batch
from gbaemu._gba import GBA
from gbaemu._machine.memory import Addr, describe
from gbaemu.rl._errors import TaskError, brief, within

MASK_LIMIT = (1 << 63) - 1

_TYPE = re.compile(r"([<>|=]?)([ui][1-4]|[dn][1-8])")
_IN_BITS = {f"{kind}{8 * size}": f"{kind}{size}" for kind in "ui" for size in (1, 2, 4)}
_BYTE = np.arange(256, dtype=np.int64)
# For each kind: what a byte is worth, and the factor from one byte to the next.
_DIGITS = {
    "u": (_BYTE, 256),
    "i": (_BYTE, 256),
    "d": ((_BYTE >> 4) % 10 * 10 + (_BYTE & 15) % 10, 100),
    "n": ((_BYTE & 15) % 10, 10),
}


@dataclass(frozen=True)
class Variable:
    """An integer in the guest's memory.

    Attributes:
        addr: A number, a symbol, or an expression like "[player]+4". Pointers are followed at each
            read, and a variable behind a null or wild one is 0.
        dtype: "u" or "i" and 1 to 4 bytes, or "u16" and its like; "d" (two decimal digits a byte)
            or "n" (one) and 1 to 8 bytes. ">" before it means big-endian. By default it is
            unsigned, and of the symbol's size.
        mask: Only these bits count.
    """

    __module__ = "gbaemu.rl"

    addr: Addr
    dtype: DTypeLike | None = None
    mask: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.addr, str):
            object.__setattr__(self, "addr", integer(self.addr, "an address", 0, WORD - 1))
        if self.dtype is not None:
            object.__setattr__(self, "dtype", _type_code(self.dtype))
        if self.mask is not None:
            object.__setattr__(self, "mask", integer(self.mask, "mask", 0, MASK_LIMIT))


def _type_code(dtype: Any) -> str:
    text = dtype.strip().lower() if isinstance(dtype, str) else ""
    if isinstance(dtype, type | np.dtype) or re.fullmatch(r"u?int(8|16|32)", text):
        text = np.dtype(text or dtype).str
    match = _TYPE.fullmatch(_IN_BITS.get(text, text))
    if not match:
        raise TaskError(
            f"the dtype {brief(dtype)} is not supported: use 'u1' to 'u4', 'i1' to 'i4', or for "
            "decimal digits 'd1' to 'd8' and 'n1' to 'n8', with '>' before it for big-endian"
        )
    return match[0] if match[1] == ">" else match[2]


def type_of(variable: Variable, gba: GBA) -> str:
    """Return the variable's type code, whose last character is its size."""
    if variable.dtype is not None:
        return str(variable.dtype)
    size = gba._size_of(variable.addr)
    if size not in (1, 2, 4):
        reason = f"the symbol has {size} bytes" if size else "no size is known there"
        raise TaskError(f"{describe(variable.addr)} needs a dtype such as 'u1' or 'i2': {reason}")
    return f"u{size}"


def _byte_worths(code: str) -> list[NDArray[np.int64]]:
    """For each byte of the type, in memory's order: what each of its 256 values adds."""
    kind, size = code[-2], int(code[-1])
    digits, base = _DIGITS[kind]
    worths = [digits * base**place for place in range(size)]
    if kind == "i":
        worths[-1] = _BYTE.astype(np.int8).astype(np.int64) * base ** (size - 1)
    return worths[::-1] if code[0] == ">" else worths


class VariableReader:
    """Tells a batch which bytes to fetch, and turns those into numbers, whatever their types."""

    def __init__(self, variables: Mapping[str, Variable], batch: Batch) -> None:
        self.request = b""
        """What `Batch._run` takes as `variables`."""
        worths: list[NDArray[np.int64]] = []
        firsts = []
        for name, variable in variables.items():
            with within(f"variable {name!r}"):
                code = type_of(variable, batch[0])
                self.request += batch._variable(variable.addr, int(code[-1]))
            firsts.append(len(worths))
            worths += _byte_worths(code)
        self.size = len(worths)
        self._worths = np.array(worths, np.int64).ravel()
        self._tables = np.arange(self.size) * len(_BYTE)
        self._firsts = np.array(firsts, np.intp)
        masks = [-1 if each.mask is None else each.mask for each in variables.values()]
        self._masks = np.array(masks, np.int64)

    def decode(self, raw: NDArray[np.uint8]) -> NDArray[np.int64]:
        """Replace the last axis, of `size` bytes, by one of variables."""
        parts = self._worths[self._tables + raw]
        return np.add.reduceat(parts, self._firsts, axis=-1) & self._masks
