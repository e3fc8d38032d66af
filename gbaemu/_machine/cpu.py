"""`gba.cpu`: the ARM7TDMI's registers."""

import operator
from typing import TYPE_CHECKING, Self, overload

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_PC, _CPSR, _SPSR = 15, 16, 17
_MODE_BITS, _THUMB_BIT = 0x1F, 0x20
_MODES = {"usr": 0x10, "fiq": 0x11, "irq": 0x12, "svc": 0x13, "abt": 0x17, "und": 0x1B, "sys": 0x1F}
_LONG_NAMES = {
    "user": "usr",
    "supervisor": "svc",
    "abort": "abt",
    "undefined": "und",
    "system": "sys",
}


class _Register:
    def __init__(self, index: int, doc: str = "") -> None:
        self._index = index
        self.__doc__ = doc or f"Register {index} of the current mode."

    @overload
    def __get__(self, cpu: None, owner: type) -> Self: ...
    @overload
    def __get__(self, cpu: "CPU", owner: type) -> int: ...
    def __get__(self, cpu: "CPU | None", owner: type) -> Self | int:
        return self if cpu is None else cpu._gba._cpu_get(self._index)

    def __set__(self, cpu: "CPU", value: int | str) -> None:
        gba = cpu._gba
        gba._cpu_set(self._index, gba._address(value) if isinstance(value, str) else value)


class CPU:
    """The registers, to read and assign. They read as unsigned, and take negative numbers too."""

    __module__ = "gbaemu"
    __slots__ = ("_gba",)

    def __init__(self, gba: "GBA") -> None:
        self._gba = gba

    r0 = _Register(0)
    r1 = _Register(1)
    r2 = _Register(2)
    r3 = _Register(3)
    r4 = _Register(4)
    r5 = _Register(5)
    r6 = _Register(6)
    r7 = _Register(7)
    r8 = _Register(8)
    r9 = _Register(9)
    r10 = _Register(10)
    r11 = _Register(11)
    r12 = _Register(12)
    r13 = sp = _Register(13, "The stack pointer of the current mode.")
    r14 = lr = _Register(14, "The link register of the current mode.")
    r15 = pc = _Register(
        _PC,
        "The address of the next instruction, without the pipeline's offset. Assigning it refills "
        "the pipeline and wakes the CPU, and leaves `thumb` as it is.",
    )
    cpsr = _Register(_CPSR, "The flags, the interrupt masks, the Thumb bit and the mode.")
    spsr = _Register(_SPSR, "The saved CPSR of the current mode, or the CPSR if it has none.")

    @property
    def thumb(self) -> bool:
        """Whether the CPU runs Thumb code."""
        return bool(self.cpsr & _THUMB_BIT)

    @thumb.setter
    def thumb(self, thumb: bool) -> None:
        self.cpsr = self.cpsr & ~_THUMB_BIT | (_THUMB_BIT if thumb else 0)

    @property
    def mode(self) -> int:
        """The CPSR's five mode bits. Assign those, or a name like "irq" or "system"."""
        return self.cpsr & _MODE_BITS

    @mode.setter
    def mode(self, mode: int | str) -> None:
        if isinstance(mode, str):
            number = _MODES.get(_LONG_NAMES.get(mode.lower(), mode.lower()))
        else:
            number = operator.index(mode)
        if number is None or number not in _MODES.values():
            valid = ", ".join(f"{name} (0x{bits:X})" for name, bits in _MODES.items())
            raise ValueError(f"there is no mode {mode!r}: the modes are {valid}")
        self.cpsr = self.cpsr & ~_MODE_BITS | number

    @property
    def halted(self) -> bool:
        """Whether the CPU sleeps until an interrupt."""
        return self._gba._cpu_halted()

    def __repr__(self) -> str:
        names = [*(f"r{n}" for n in range(13)), "sp", "lr", "pc"]
        cells = [f"{name:>4}={getattr(self, name):08X}" for name in names]
        rows = [" ".join(cells[start : start + 4]) for start in range(0, len(cells), 4)]
        mode = next((name for name, bits in _MODES.items() if bits == self.mode), "no mode")
        status = f"cpsr={self.cpsr:08X} {mode} {'Thumb' if self.thumb else 'ARM'}"
        return "\n".join([*rows, status + (" halted" if self.halted else "")])
