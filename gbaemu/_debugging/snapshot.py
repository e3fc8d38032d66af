"""The registers and stacks of one moment, as the core keeps them for a backtrace."""

import struct
import weakref
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from gbaemu._base.errors import AddressError
from gbaemu._base.memory_map import BIOS, EWRAM, ROM
from gbaemu._symbols import Symbols

if TYPE_CHECKING:
    from gbaemu._gba import GBA

SP, LR, PC = 13, 14, 15
REGISTER_NAMES = (*(f"r{number}" for number in range(13)), "sp", "lr", "pc")
IRQ_MODE, SUPERVISOR_MODE = 0x12, 0x13

_HEADER = struct.Struct("<16I I 6I 6I 6I 2I 2I")  # GbaContext in gba.h
_BANKS = {0x11: 1, IRQ_MODE: 2, SUPERVISOR_MODE: 3, 0x17: 4, 0x1B: 5}
_MODE_BITS, _THUMB_BIT = 0x1F, 0x20


@dataclass
class Registers:
    """The CPU as far as it is known. Each caller knows less than the function that it called."""

    r: list[int | None]
    cpsr: int
    banked: list[tuple[int | None, int | None]]  # sp and lr of each bank that is not current
    spsr: list[int | None]

    @property
    def pc(self) -> int:
        """It is always known."""
        return self.r[PC] or 0

    @property
    def thumb(self) -> bool:
        """Whether the code at `pc` is Thumb code."""
        return bool(self.cpsr & _THUMB_BIT)

    @property
    def mode(self) -> int:
        """The CPSR's mode bits."""
        return self.cpsr & _MODE_BITS

    @property
    def bank(self) -> int:
        """Which sp and lr are in use: 0 for those of User and System mode."""
        return _BANKS.get(self.mode, 0)

    def copy(self) -> Self:
        """Return registers that can be changed on their own."""
        return replace(self, r=self.r[:], banked=self.banked[:], spsr=self.spsr[:])

    def set_cpsr(self, cpsr: int) -> None:
        """Change the mode, and with it the bank."""
        self.banked[self.bank] = self.r[SP], self.r[LR]
        self.cpsr = cpsr
        self.r[SP], self.r[LR] = self.banked[self.bank]

    def in_user_mode(self) -> Self:
        """Return a copy with the sp and lr of the main program."""
        registers = self.copy()
        registers.set_cpsr(self.cpsr | _MODE_BITS)
        return registers

    def exchange(self, target: int) -> None:
        """Jump as BX does."""
        self.cpsr = self.cpsr & ~_THUMB_BIT | (_THUMB_BIT if target & 1 else 0)
        self.r[PC] = target & ~1


class Program:
    """What a snapshot lacks: names, code and all other memory. It keeps no machine alive."""

    def __init__(self, gba: "GBA | None" = None) -> None:
        self.symbols = Symbols() if gba is None else gba.symbols
        self._machine = None if gba is None else weakref.ref(gba)
        self._images: list[tuple[int, Any]] = []
        if gba is not None:
            base = EWRAM.start if gba._rom.multiboot else ROM.start
            self._images = [(base, gba._rom.data), (BIOS.start, gba._boot_bios)]

    def read(self, address: int, size: int) -> bytes:
        """Return bytes as the machine has them now or, once it is gone, as its images have."""
        if self._machine and (gba := self._machine()) is not None and not gba.closed:
            return gba._read(address, size)
        for base, image in self._images:
            if 0 <= address - base <= len(data := memoryview(image)) - size:
                return bytes(data[address - base : address - base + size])
        raise AddressError(f"0x{address:08X} cannot be read, as its machine is gone")


class Snapshot:
    """Registers and stacks as they were. Other memory is read as it is now."""

    def __init__(self, context: bytes, program: Program) -> None:
        words = _HEADER.unpack_from(context)
        banked = list(zip(words[17:23], words[23:29], strict=True))
        self.registers = Registers(list(words[:16]), words[16], banked, list(words[29:35]))
        self.symbols = program.symbols
        self._program = program
        self._stacks: list[tuple[int, bytes]] = []
        offset = _HEADER.size
        for start, size in zip(words[35:37], words[37:39], strict=True):
            self._stacks.append((start, context[offset : offset + size]))
            offset += size

    def stack_end(self, address: int) -> int:
        """Return the end of what was kept of the stack at `address`."""
        ends = (s + len(data) for s, data in self._stacks if 0 <= address - s < len(data))
        return next(ends, address)

    def read(self, address: int, size: int) -> bytes:
        """Return bytes, or raise `AddressError`."""
        for start, data in self._stacks:
            if 0 <= address - start <= len(data) - size:
                return data[address - start : address - start + size]
        return self._program.read(address, size)

    def number(self, address: int | None, size: int = 4) -> int | None:
        """Return an unsigned number from memory, or None if it cannot be read."""
        try:
            return None if address is None else int.from_bytes(self.read(address, size), "little")
        except AddressError:
            return None

    def write(self, address: int, data: bytes) -> None:
        """The past cannot be changed."""
        raise TypeError("the values in a backtrace are a copy: assign through gba.vars or gba.mem")
