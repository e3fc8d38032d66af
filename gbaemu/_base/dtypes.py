"""The one vocabulary for the types of a guest's values.

"u8", "u16", "u32" and "u64" count bits, as they do in a game's source and in `mem.u16`. NumPy
would take "u8" for eight bytes, so no text that a user typed goes to it untranslated.
"""

import re
import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.integers import integer

_IN_BITS = re.compile(r"(?<![a-z])([ui])(8|16|32|64)(?![0-9])")
_INTEGER = re.compile(r"([<>|=]?)([ui][1-4]|[dn][1-8])")
_NOT_NUMPYS = re.compile(r"[<>|=]?(?:[ui]3|[dn][1-8])")
_BYTE = np.arange(256, dtype=np.int64)
# For each kind: what a byte is worth, and the factor from one byte to the next.
_DIGITS = {
    "u": (_BYTE, 256),
    "i": (_BYTE, 256),
    "d": ((_BYTE >> 4) % 10 * 10 + (_BYTE & 15) % 10, 100),
    "n": ((_BYTE & 15) % 10, 10),
}


@dataclass(frozen=True, slots=True)
class IntegerType:
    """How a game stores a number. `str()` has the size in bytes, as NumPy and task files do."""

    kind: str  # "u" or "i"; "d" for two decimal digits a byte, or "n" for one
    size: int
    big_endian: bool = False

    def __str__(self) -> str:
        return f"{'>' * self.big_endian}{self.kind}{self.size}"

    @property
    def name(self) -> str:
        """What messages call it: in bits, as a game's source does, where that form exists."""
        in_bits = self.kind in "ui" and self.size != 3
        return f"{'>' * self.big_endian}{self.kind}{self.size * 8 if in_bits else self.size}"

    @property
    def native(self) -> bool:
        """Whether the CPU loads it in one access, so that a compiler aligns it."""
        return self.kind in "ui" and self.size != 3 and not self.big_endian

    def check(self, value: Any) -> int:
        """Return `value` as a plain int, if the type can hold it."""
        values = _DIGITS[self.kind][1] ** self.size
        low = -values // 2 if self.kind == "i" else 0
        return integer(value, f"a value of dtype {self.name}", low, low + values - 1)

    def encode(self, value: int) -> bytes:
        """Return the bytes of `value` in memory."""
        base = _DIGITS[self.kind][1]
        digits = [self.check(value) // base**place % base for place in range(self.size)]
        data = bytes(int(str(digit), 16) if self.kind == "d" else digit for digit in digits)
        return data[::-1] if self.big_endian else data

    def byte_worths(self) -> list[NDArray[np.int64]]:
        """For each byte, in memory's order: what each of its 256 values adds to the number."""
        digits, base = _DIGITS[self.kind]
        worths = [digits * base**place for place in range(self.size)]
        if self.kind == "i":
            worths[-1] = _BYTE.astype(np.int8).astype(np.int64) * base ** (self.size - 1)
        return worths[::-1] if self.big_endian else worths

    def decode(self, raw: NDArray[np.uint8]) -> NDArray[np.int64]:
        """Return the numbers of an array whose last axis has the bytes of each."""
        numbers = np.zeros(raw.shape[:-1], np.int64)
        for place, worths in enumerate(self.byte_worths()):
            numbers += worths[raw[..., place]]
        return numbers


def integer_type(dtype: DTypeLike) -> IntegerType:
    """Return the type of an integer variable, from its name or a NumPy type."""
    text = _in_bytes(dtype.strip().lower()) if isinstance(dtype, str) else ""
    if not _INTEGER.fullmatch(text) and dtype is not None:
        try:
            text = np.dtype(_in_bytes(dtype)).str.replace("b1", "u1")
        except (TypeError, ValueError, SyntaxError):
            text = ""
    match = _INTEGER.fullmatch(text)
    if not match:
        raise ValueError(
            f"the dtype {reprlib.repr(dtype)} is not supported: use an integer such as 'u8', "
            "'u16', 'u32' or 'i16', or for decimal digits 'd1' to 'd8' and 'n1' to 'n8', "
            "with '>' before it for big-endian"
        )
    return IntegerType(match[2][0], int(match[2][1]), match[1] == ">")


def needs_decoding(dtype: DTypeLike) -> bool:
    """Return whether `dtype` names an integer for which NumPy has no type."""
    return isinstance(dtype, str) and _NOT_NUMPYS.fullmatch(dtype) is not None


def array_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """Return NumPy's type for an array over guest memory. It may be structured."""
    if needs_decoding(dtype):
        raise TypeError(f"NumPy has no array of {dtype!r}: view its bytes, as 'u8'")
    try:
        parsed: np.dtype[Any] = np.dtype(_in_bytes(dtype))
    except SyntaxError:  # NumPy evaluates what precedes a type as a shape
        raise TypeError(f"the dtype {reprlib.repr(dtype)} is not understood") from None
    if parsed.hasobject or parsed.itemsize == 0:
        raise TypeError(f"guest memory cannot be read as {parsed}: give a dtype like 'u16' or 'S8'")
    return parsed


def _in_bytes(dtype: Any) -> Any:
    """Translate the sizes in bits, in any of the forms in which NumPy takes a type."""
    if isinstance(dtype, str):
        return _IN_BITS.sub(lambda match: f"{match[1]}{int(match[2]) // 8}", dtype)
    if isinstance(dtype, tuple) and dtype:  # a type, and then a shape or an offset
        return (_in_bytes(dtype[0]), *dtype[1:])
    if isinstance(dtype, list):  # fields, each with its name first
        return [(f[0], *_in_bytes(f[1:])) if isinstance(f, tuple) and f else f for f in dtype]
    if isinstance(dtype, dict) and "formats" in dtype:
        return {**dtype, "formats": [_in_bytes(each) for each in dtype["formats"]]}
    if isinstance(dtype, dict):
        return {name: _in_bytes(field) for name, field in dtype.items()}
    return dtype
