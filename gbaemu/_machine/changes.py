"""What a script or a player can do to a machine, other than run it.

A machine's past is its first state and these changes, each at its time. Observers are told of every
one, and `apply` does it again. The extension reports its own through csrc/python/changes.h, and
code in Python through `Audience.tell`. To record a new kind, also give it a line in
gbaemu/_recording/kinds.py.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from gbaemu._base.memory_map import ALL_RAM

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

CHANGES: dict[str, type[Change]] = {}
"""The kinds, by their keywords."""


class Change(ABC):
    """The base of the kinds. Pickles store the keyword and the fields, so neither may change."""

    __slots__ = ()
    keyword: ClassVar[str]
    jumps: ClassVar[bool] = False
    """Whether it sets the machine's counters of frames and cycles."""

    def __init_subclass__(cls) -> None:
        CHANGES[cls.keyword] = cls

    @abstractmethod
    def apply(self, gba: GBA) -> None:
        """Do it to a machine."""


@dataclass(frozen=True, slots=True)
class Hold(Change):
    """From now on, these buttons are held."""

    keyword = "hold"
    buttons: int

    def apply(self, gba: GBA) -> None:
        gba.buttons = self.buttons


@dataclass(frozen=True, slots=True)
class WriteMemory(Change):
    """Bytes are written to memory or to I/O registers."""

    keyword = "write"
    address: int
    data: bytes

    def apply(self, gba: GBA) -> None:
        gba._write(self.address, self.data)


@dataclass(frozen=True, slots=True)
class Patch(Change):
    """Bytes of the ROM are replaced."""

    keyword = "patch"
    address: int
    data: bytes

    def apply(self, gba: GBA) -> None:
        gba.patch(self.address, self.data)


@dataclass(frozen=True, slots=True)
class WriteChip(Change):
    """Bytes are written into the save chip, which has no address for most of them."""

    keyword = "chip"
    offset: int
    data: bytes

    def apply(self, gba: GBA) -> None:
        gba._cart_write(self.offset, self.data)


@dataclass(frozen=True, slots=True)
class SetRegister(Change):
    """One of r0 to r15, the CPSR (16) or the SPSR (17) is assigned."""

    keyword = "register"
    index: int
    value: int

    def apply(self, gba: GBA) -> None:
        gba._cpu_set(self.index, self.value)


@dataclass(frozen=True, slots=True)
class SetCart(Change):
    """A sensor, the clock or another of the cartridge's fields is set."""

    keyword = "cart"
    field: int
    value: int

    def apply(self, gba: GBA) -> None:
        gba._cart_set(self.field, self.value)


@dataclass(frozen=True, slots=True)
class LoadBattery(Change):
    """A battery save is put into the chip."""

    keyword = "battery"
    save_type: int
    data: bytes

    def apply(self, gba: GBA) -> None:
        gba._cart_load_save(self.save_type, self.data)


@dataclass(frozen=True, slots=True)
class Call(Change):
    """The registers are set aside, and a function is entered: in Thumb if its address is odd."""

    keyword = "call"
    function: int
    arguments: bytes  # little-endian words

    def apply(self, gba: GBA) -> None:
        gba._begin_call(self.function, self.arguments)


@dataclass(frozen=True, slots=True)
class Return(Change):
    """The registers of before a `Call` are put back, whether or not the function has returned."""

    keyword = "return"

    def apply(self, gba: GBA) -> None:
        gba._end_call()


@dataclass(frozen=True, slots=True)
class Reset(Change):
    """The console is switched off and on."""

    keyword = "reset"
    jumps = True

    def apply(self, gba: GBA) -> None:
        gba.reset()


@dataclass(frozen=True, slots=True)
class Load(Change):
    """A state is loaded. Whether it is of the right ROM is for the caller to check."""

    keyword = "load"
    jumps = True
    state: State

    def apply(self, gba: GBA) -> None:
        gba.load_state(self.state, check_rom=False)


def view_write(region: int, offset: int, data: bytes) -> Change:
    """Return the change for what a view wrote into one of `ALL_RAM` or, after those, the chip."""
    if region == len(ALL_RAM):
        return WriteChip(offset, data)
    return WriteMemory(ALL_RAM[region].start + offset, data)
