"""Triggers: what `run_until`, `watch` and the vector environment can wait for.

A trigger is a description. Its names and pointers are resolved when it is armed on a machine.
"""

import operator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gbaemu import _core
from gbaemu._base.dtypes import integer_type
from gbaemu._base.errors import AddressError
from gbaemu._base.integers import WORD, integer
from gbaemu._base.memory_map import SAVE_CHIPS
from gbaemu._machine.memory import Addr, describe

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_LINES = 228
_BIOS_CALLS = 256
_LOG_WIDTH = 256
# In the order of their bits in IE and IF.
_IRQ_SOURCES = (
    *("vblank", "hblank", "vcount", "timer0", "timer1", "timer2", "timer3", "serial"),
    *("dma0", "dma1", "dma2", "dma3", "keypad", "gamepak"),
)


class Compiled(NamedTuple):
    """A trigger as the core takes it: GbaTrigger in gba.h."""

    kind: int
    start: int = 0
    size: int = 0
    value: int = 0
    text: bytes = b""


@dataclass(frozen=True, repr=False)
class Trigger:
    """The base of `Exec`, `Write` and the others, for use in annotations and `isinstance`."""

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        raise TypeError("Trigger is only a base class: use Exec, Write, Equals or another")

    def _interpret(self, raw: int, size: int) -> int | None:
        """Return what an event's `old` or `new` is, given the core's unsigned number."""
        return raw

    def _normalise(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        arguments = []
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            if parameter.name == "addr":
                arguments.append(describe(value))
            elif value != parameter.default:
                arguments.append(
                    f"{parameter.name}={value!r}" if parameter.kw_only else repr(value)
                )
        return f"{type(self).__name__}({', '.join(arguments)})"


def _checked_address(addr: Any) -> Addr:
    if isinstance(addr, str):
        return addr
    if not hasattr(addr, "__index__"):
        raise TypeError(f"an address is an int or a name, not {type(addr).__name__}")
    if not 0 <= operator.index(addr) < WORD:
        raise AddressError(f"an address is from 0 to 0xFFFFFFFF, not {addr:#x}")
    return operator.index(addr)


def _place(gba: "GBA", addr: Addr, size: int) -> int:
    """Return the address of `size` bytes, which must lie in one region."""
    address = gba._address(addr)
    # A save chip is there even before the game has shown which it has.
    if not SAVE_CHIPS.holds(address):
        _, remaining = gba._locate(address)
        if size > remaining:
            raise AddressError(
                f"the {size} bytes at 0x{address:08X} cross the end of their region, which has "
                f"only {remaining} more"
            )
    return address


@dataclass(frozen=True, repr=False)
class Exec(Trigger):
    """Fires before the instruction at `addr` executes, and not again when the run resumes there."""

    __module__ = "gbaemu"

    addr: Addr

    def __post_init__(self) -> None:
        self._normalise(addr=_checked_address(self.addr))

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_EXEC, _place(gba, self.addr, 1))

    def _interpret(self, raw: int, size: int) -> None:
        return None


@dataclass(frozen=True, repr=False)
class _Access(Trigger):
    addr: Addr
    size: int | None = None

    def __post_init__(self) -> None:
        size = None if self.size is None else integer(self.size, "size", 1, WORD - 1)
        self._normalise(addr=_checked_address(self.addr), size=size)

    def _compile_as(self, kind: int, gba: "GBA") -> Compiled:
        size = self.size or (gba._size_of(self.addr) or 0)
        return Compiled(kind, _place(gba, self.addr, size), size)


class Read(_Access):
    """Fires after the CPU, a DMA or the BIOS has read any of the `size` bytes at `addr`.

    `size` defaults to the symbol's; without one, any access that includes `addr` counts. Fetching
    an instruction is no read.
    """

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return self._compile_as(_core.TRIGGER_READ, gba)


@dataclass(frozen=True, repr=False)
class Write(_Access):
    """Fires after the CPU, a DMA or the BIOS has written any of the `size` bytes at `addr`.

    `size` defaults to the symbol's; without one, any access that includes `addr` counts. It fires
    even if the value stays the same, unless `changed` is true.
    """

    __module__ = "gbaemu"

    changed: bool = field(default=False, kw_only=True)

    def _compile(self, gba: "GBA") -> Compiled:
        return self._compile_as(_core.TRIGGER_WRITE, gba)._replace(value=bool(self.changed))


@dataclass(frozen=True, repr=False)
class Equals(Trigger):
    """Fires when the integer at `addr` becomes `value`. `run_until` also returns if it already is.

    `dtype`, such as "u16" or "i32", defaults to the symbol's size, and to signed if `value` is
    negative. A bare address needs one.
    """

    __module__ = "gbaemu"

    addr: Addr
    value: int
    dtype: DTypeLike | None = None

    def __post_init__(self) -> None:
        value = integer(self.value, "value", -WORD // 2, WORD - 1)
        self._normalise(addr=_checked_address(self.addr), value=value)
        if self.dtype is not None:
            dtype = integer_type(self.dtype)
            # The core compares whole bytes, and "n" leaves half of each open.
            if dtype.size not in (1, 2, 4) or dtype.kind == "n":
                raise ValueError(
                    f"Equals compares 1, 2 or 4 whole bytes, so not the dtype '{dtype}': wait for "
                    "a function of the machine, or use a task's variable"
                )
            dtype.check(value)
            self._normalise(dtype=str(dtype))

    def _compile(self, gba: "GBA") -> Compiled:
        dtype = integer_type(self.dtype or self._default_dtype(gba))
        value = int.from_bytes(dtype.encode(self.value), "little")
        address = _place(gba, gba._address(self.addr, dtype.size), dtype.size)
        return Compiled(_core.TRIGGER_EQUALS, address, dtype.size, value)

    def _default_dtype(self, gba: "GBA") -> str:
        size = gba._size_of(self.addr) or 0
        if size not in (1, 2, 4):
            reason = f"the symbol has {size} bytes" if size else "no size is known there"
            raise ValueError(f"{self!r} needs a dtype such as 'u8', 'u16' or 'u32': {reason}")
        return f"{'i' if self.value < 0 else 'u'}{size}"

    def _interpret(self, raw: int, size: int) -> int:
        dtype = integer_type(self.dtype or f"{'i' if self.value < 0 else 'u'}{size}")
        return int(dtype.decode(np.frombuffer(raw.to_bytes(size, "little"), np.uint8)))


@dataclass(frozen=True, repr=False)
class Swi(Trigger):
    """Fires when the BIOS call `number`, or any, has been entered. Its arguments are in r0-r3."""

    __module__ = "gbaemu"

    number: int | None = None

    def __post_init__(self) -> None:
        if self.number is not None:
            self._normalise(number=integer(self.number, "a BIOS call's number", 0, _BIOS_CALLS - 1))

    def _compile(self, gba: "GBA") -> Compiled:
        if self.number is None:
            return Compiled(_core.TRIGGER_SWI, 0, _BIOS_CALLS)
        return Compiled(_core.TRIGGER_SWI, self.number, 1)


@dataclass(frozen=True, repr=False)
class Irq(Trigger):
    """Fires when the CPU takes an interrupt, of any `source` or of one like "vblank"."""

    __module__ = "gbaemu"

    source: str | None = None

    def __post_init__(self) -> None:
        if self.source is not None:
            if str(self.source).lower() not in _IRQ_SOURCES:
                raise ValueError(f"source is one of {', '.join(_IRQ_SOURCES)}, not {self.source!r}")
            self._normalise(source=self.source.lower())

    def _compile(self, gba: "GBA") -> Compiled:
        mask = 0 if self.source is None else 1 << _IRQ_SOURCES.index(self.source)
        return Compiled(_core.TRIGGER_IRQ, value=mask)


@dataclass(frozen=True, repr=False)
class Scanline(Trigger):
    """Fires when `line`, from 0 to 227, begins."""

    __module__ = "gbaemu"

    line: int

    def __post_init__(self) -> None:
        self._normalise(line=integer(self.line, "line", 0, _LINES - 1))

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_SCANLINE, self.line)


class _Valueless(Trigger):
    def _interpret(self, raw: int, size: int) -> int | None:
        return None


@dataclass(frozen=True, repr=False)
class Log(_Valueless):
    """Fires when the ROM prints a line that contains `substring`."""

    __module__ = "gbaemu"

    substring: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.substring, str):
            raise TypeError(f"substring must be a str, not {type(self.substring).__name__}")
        if "\0" in self.substring or len(self.substring.encode()) > _LOG_WIDTH:
            raise ValueError(f"a line of the log has at most {_LOG_WIDTH} bytes, and no NUL")

    def _compile(self, gba: "GBA") -> Compiled:
        text = self.substring.encode()
        return Compiled(_core.TRIGGER_LOG, size=len(text), text=text)


class SaveWritten(_Valueless):
    """Fires when the save chip has been written, and then left alone for 15 frames."""

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_SAVE)


class Crash(_Valueless):
    """Fires on an undefined instruction, on running unmapped memory, and on a fatal log line."""

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_CRASH)


@dataclass(frozen=True, repr=False)
class Cycle(_Valueless):
    """Fires when `gba.cycles` reaches `cycle`, or has. Recordings find their place by it."""

    cycle: int

    def __post_init__(self) -> None:
        self._normalise(cycle=integer(self.cycle, "cycle", 0, 1 << 61))

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_CYCLE, self.cycle % WORD, value=self.cycle // WORD)
