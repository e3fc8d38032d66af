"""Holding a variable at one value, as a cheat device does."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import DTypeLike

from gbaemu._base.dtypes import integer_type
from gbaemu._base.errors import AddressError
from gbaemu._base.integers import WORD, integer
from gbaemu._machine.memory import Addr, describe
from gbaemu._machine.observers import Observer, audience_of
from gbaemu._scripting.triggers import Write
from gbaemu._symbols import number_type

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Freeze:
    """A value that is held, as `Memory.freeze` returns it."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, addr: Addr, value: Any, dtype: DTypeLike | None) -> None:
        data, mask = _encode(gba, addr, value, dtype)
        self._keeper = _Keeper(gba, addr, data, mask)
        self._text = f"{describe(addr)} at {value!r}"

    def remove(self) -> None:
        """Let the game change the value again. It does no harm to call this twice."""
        self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def __repr__(self) -> str:
        return f"<Freeze of {self._text}>"


def unfreeze(gba: GBA, addr: Addr | None) -> None:
    """See `Memory.unfreeze`."""
    for keeper in audience_of(gba).of_kind(_Keeper):
        if addr is None or keeper.is_at(addr):
            keeper.close()


class _Keeper(Observer):
    """Writes the value back. Its writes are ordinary changes, so recordings replay them."""

    looks_ahead = True

    def __init__(self, gba: GBA, addr: Addr, data: bytes, mask: int | None) -> None:
        super().__init__(gba)
        self._addr, self._data, self._mask = addr, data, mask
        self._write()
        for earlier in audience_of(gba).of_kind(_Keeper):
            if earlier.is_at(addr) and earlier._mask == mask:
                earlier.close()
        self._after_writes = gba.watch(Write(addr, len(data)), self._restore, keep=0)
        self.attach()

    def is_at(self, addr: Addr) -> bool:
        with suppress(AddressError):
            return addr == self._addr or self.gba._address(addr) == self.gba._address(self._addr)
        return False

    def _write(self) -> None:
        address = self.gba._address(self._addr, len(self._data))
        old, new = self.gba._read(address, len(self._data)), self._data
        if self._mask is not None:
            others = int.from_bytes(old, "little") & ~self._mask
            new = (others | int.from_bytes(new, "little")).to_bytes(len(new), "little")
        if new != old:
            self.gba._write(address, new)

    def _restore(self, event: object = None) -> None:
        with suppress(AddressError):  # a pointer on the way is null for now
            self._write()

    def on_frame(self) -> None:
        self._restore()  # a pointer may have moved

    def on_resuming(self) -> None:
        self._restore()

    def close(self) -> None:
        self._after_writes.remove()
        self.detach()


def _encode(gba: GBA, addr: Addr, value: Any, dtype: DTypeLike | None) -> tuple[bytes, int | None]:
    """Return the value's bytes and, for a bit-field, which of their bits are its own."""
    if isinstance(value, bytes | bytearray):
        if not value:
            raise ValueError("freeze needs at least one byte")
        return bytes(value), None
    if dtype is None:
        number, bits = number_type(gba.symbols, addr)
        if number:
            data = number.encode(value, bits).to_bytes((bits or number).size, "little")
            return data, bits.mask if bits else None
        value = integer(value, "value", -WORD // 2, WORD - 1)
        needed = value.bit_length() if value >= 0 else (~value).bit_length() + 1
        size = gba._size_of(addr) or next(size for size in (1, 2, 4) if needed <= 8 * size)
        if size > 4:
            raise ValueError(f"{describe(addr)} has {size} bytes: give a dtype such as 'u16'")
        dtype = f"{'i' if value < 0 else 'u'}{size}"
    return integer_type(dtype).encode(value), None
