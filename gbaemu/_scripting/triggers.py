"""Triggers: what `run_until`, `watch` and the vector environment can wait for.

A trigger is a description. Its names are resolved when it is armed on a machine, and its pointers
whenever they change.
"""

import operator
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from gbaemu import _core
from gbaemu._base.dtypes import integer_type
from gbaemu._base.errors import AddressError
from gbaemu._base.integers import WORD, integer
from gbaemu._base.interrupts import IRQ_SOURCES
from gbaemu._base.memory_map import BIOS, EWRAM, ROM, SAVE_CHIPS
from gbaemu._machine.memory import Addr, describe
from gbaemu._scripting.log import LogLevel
from gbaemu._symbols import number_type, parse_address
from gbaemu._symbols.types import EnumType

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_LINES = 228
_BIOS_CALLS = 256
_LOG_WIDTH = 256


class Compiled(NamedTuple):
    """A trigger as the core takes it: GbaTrigger in gba.h."""

    kind: int
    start: int = 0
    size: int = 0
    value: int = 0
    text: bytes = b""
    ignored: int = 0
    offsets: bytes = b""  # of a chain of pointers that begins at `start`


def pack_addresses(addresses: Iterable[int]) -> bytes:
    """Return addresses as the `text` of a compiled trigger."""
    return b"".join(struct.pack("<I", address) for address in addresses)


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
            elif parameter.name == "level" and value is not None:
                arguments.append(f"level=LogLevel.{value.name}")
            elif parameter.name == "dtype" and value is not None:
                arguments.append(repr(integer_type(value).name))
            elif value != parameter.default:
                arguments.append(
                    f"{parameter.name}={value!r}" if parameter.kw_only else repr(value)
                )
        return f"{type(self).__name__}({', '.join(arguments)})"


def compile_trigger(gba: "GBA", trigger: Trigger) -> Compiled:
    """Return a trigger as the extension arms it."""
    offsets = _offsets(gba, getattr(trigger, "addr", 0))
    return trigger._compile(gba)._replace(offsets=pack_addresses(each % WORD for each in offsets))


def _offsets(gba: "GBA", addr: Addr) -> Sequence[int]:
    return parse_address(gba.symbols, addr).offsets if isinstance(addr, str) else ()


def _checked_address(addr: Any) -> Addr:
    if isinstance(addr, str):
        return addr
    if not hasattr(addr, "__index__"):
        raise TypeError(f"an address is an int or a name, not {type(addr).__name__}")
    if not 0 <= operator.index(addr) < WORD:
        raise AddressError(f"an address is from 0 to 0xFFFFFFFF, not {addr:#x}")
    return operator.index(addr)


def _place(gba: "GBA", addr: Addr, size: int, *, mapped: bool = False) -> int:
    """Return the address of `size` bytes, which must lie in one region, or all outside any.

    For what lies behind pointers, return the address of the first.
    """
    if isinstance(addr, str) and _offsets(gba, addr):
        return _place(gba, parse_address(gba.symbols, addr).base, 4, mapped=True)
    address = gba._address(addr)
    try:
        _, remaining = gba._locate(address)
    except AddressError:
        # A save chip is there even before the game has shown which it has.
        if mapped and not SAVE_CHIPS.holds(address):
            raise
        is_wild = address >= SAVE_CHIPS.start
        remaining = WORD - address if is_wild else (address | 0xFFFFFF) + 1 - address
    if address < EWRAM.start and not (mapped and BIOS.holds(address)):
        remaining = EWRAM.start - address  # all that a null pointer may reach
    if size > remaining:
        raise AddressError(
            f"the {size} bytes at 0x{address:08X} cross the end of their region, which has "
            f"only {remaining} more"
        )
    return address


def _around_bit_field(gba: "GBA", addr: Addr) -> int:
    """Return the bits that share its bytes, if `addr` names a bit-field."""
    bits = parse_address(gba.symbols, addr).bits if isinstance(addr, str) else None
    return ~bits.mask % WORD if bits and bits.size <= 4 else 0


@dataclass(frozen=True, repr=False)
class Exec(Trigger):
    """Fires before the instruction at `addr` executes, and not again when the run resumes there.

    A line of source, or a function, fires in each copy that the compiler has made of it.
    """

    __module__ = "gbaemu"

    addr: Addr

    def __post_init__(self) -> None:
        self._normalise(addr=_checked_address(self.addr))

    def _compile(self, gba: "GBA") -> Compiled:
        copies: Iterable[int] = ()
        if isinstance(self.addr, str):
            copies = gba.symbols._entries(self.addr) or parse_address(gba.symbols, self.addr).copies
        return ExecAny(tuple(copies) or (_place(gba, self.addr, 1),))._compile(gba)

    def _interpret(self, raw: int, size: int) -> None:
        return None


@dataclass(frozen=True, repr=False)
class ExecAny(Trigger):
    """Fires before any of several instructions."""

    addresses: tuple[int, ...]

    def _compile(self, gba: "GBA") -> Compiled:
        first, *others = dict.fromkeys(self.addresses)
        return Compiled(_core.TRIGGER_EXEC, first, 4 * len(others), text=pack_addresses(others))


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
        ignored = 0 if self.size else _around_bit_field(gba, self.addr)
        compiled = self._compile_as(_core.TRIGGER_WRITE, gba)
        return compiled._replace(value=bool(self.changed), ignored=ignored)


@dataclass(frozen=True, repr=False)
class Equals(Trigger):
    """Fires when the integer at `addr` becomes `value`. `run_until` also returns if it already is.

    `dtype`, such as "u16" or "i32", defaults to the variable's type in the debug information, and
    `value` can then be a float or the name of an enum's value too. Without that, it defaults to the
    symbol's size, and to signed if `value` is negative. A bare address needs one.

    A symbol as `value` stands for its address, as in `Equals("callback", "update_battle")`.
    """

    __module__ = "gbaemu"

    addr: Addr
    value: int | float | str
    dtype: DTypeLike | None = None

    def __post_init__(self) -> None:
        value = self.value
        may_be_typed = isinstance(self.addr, str) and self.dtype is None
        if not (isinstance(value, str) or (may_be_typed and isinstance(value, float))):
            value = integer(value, "value", -WORD // 2, WORD - 1)
        self._normalise(addr=_checked_address(self.addr), value=value)
        if self.dtype is not None:
            dtype = integer_type(self.dtype)
            # The core compares whole bytes, and "n" leaves half of each open.
            if dtype.size not in (1, 2, 4) or dtype.kind == "n":
                raise ValueError(
                    f"Equals compares 1, 2 or 4 whole bytes, so not the dtype '{dtype.name}': "
                    "wait for a function of the machine, or use a task's variable"
                )
            if isinstance(value, int):
                dtype.check(value)
            self._normalise(dtype=str(dtype))

    def _compile(self, gba: "GBA") -> Compiled:
        number, bits = (None, None) if self.dtype else number_type(gba.symbols, self.addr)
        if isinstance(self.value, str) and not isinstance(number, EnumType):
            return self._compile_pointer(gba, self.value)
        if number and (size := (bits or number).size) <= 4:
            value, address = self.value, _place(gba, self.addr, size, mapped=True)
            # Either reading of the same bits is taken: 0xFFFF and -1 are both an i16's -1.
            is_word = isinstance(value, int) and number.kind in "ui" and not bits
            if isinstance(value, int) and is_word and -(1 << 8 * size - 1) <= value < 1 << 8 * size:
                value = number.decode(value % (1 << 8 * size))
            raw, ignored = number.encode(value, bits), _around_bit_field(gba, self.addr)
            return Compiled(_core.TRIGGER_EQUALS, address, size, raw, ignored=ignored)
        if not isinstance(self.value, int):
            raise ValueError(
                f"{self!r} expected a number without a fraction: only a float or an enum of up "
                "to 4 bytes, in an ELF file that was built with -g, takes another value"
            )
        dtype = integer_type(self.dtype or self._default_dtype(gba))
        raw = int.from_bytes(dtype.encode(self.value), "little")
        address = self._checked_place(gba, dtype.size)
        return Compiled(_core.TRIGGER_EQUALS, address, dtype.size, raw)

    def _checked_place(self, gba: "GBA", size: int) -> int:
        if isinstance(self.addr, str):
            parse_address(gba.symbols, self.addr).check_width(size)
        return _place(gba, self.addr, size, mapped=True)

    def _compile_pointer(self, gba: "GBA", target: str) -> Compiled:
        """A pointer to Thumb code has its lowest bit set, and symbol files do not all say which."""
        if self.dtype and integer_type(self.dtype).size != 4:
            raise ValueError(f"{self!r} compares with an address, which has 4 bytes")
        value = gba._address(target)
        symbol = gba.symbols.get(target)
        is_code = symbol and (symbol.thumb or ROM.holds(value)) and not value & 1
        address = self._checked_place(gba, 4)
        return Compiled(_core.TRIGGER_EQUALS, address, 4, value, ignored=int(bool(is_code)))

    @property
    def _sign(self) -> str:
        return "i" if isinstance(self.value, int) and self.value < 0 else "u"

    def _default_dtype(self, gba: "GBA") -> str:
        size = gba._size_of(self.addr) or 0
        if size not in (1, 2, 4):
            reason = f"the symbol has {size} bytes" if size else "no size is known there"
            raise ValueError(f"{self!r} needs a dtype such as 'u8', 'u16' or 'u32': {reason}")
        return f"{self._sign}{size}"

    def _interpret(self, raw: int, size: int) -> int:
        dtype = integer_type(self.dtype or f"{self._sign}{size}")
        return int(dtype.decode(np.frombuffer(raw.to_bytes(size, "little"), np.uint8)))


@dataclass(frozen=True, repr=False)
class Swi(Trigger):
    """Fires when a BIOS call, by number or name, or any, is entered. Its arguments are in r0-r3."""

    __module__ = "gbaemu"

    number: int | str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.number, str):
            names = {(_core.bios_call_name(n) or "").lower(): n for n in range(_BIOS_CALLS)}
            if not self.number or self.number.lower() not in names:
                raise ValueError(f"there is no BIOS call {self.number!r}: names are like 'CpuSet'")
            self._normalise(number=names[self.number.lower()])
        if self.number is not None:
            self._normalise(number=integer(self.number, "a BIOS call's number", 0, _BIOS_CALLS - 1))

    def _compile(self, gba: "GBA") -> Compiled:
        if self.number is None:
            return Compiled(_core.TRIGGER_SWI, 0, _BIOS_CALLS)
        return Compiled(_core.TRIGGER_SWI, int(self.number), 1)


@dataclass(frozen=True, repr=False)
class Irq(Trigger):
    """Fires when the CPU takes an interrupt, of any `source` or of one like "vblank"."""

    __module__ = "gbaemu"

    source: str | None = None

    def __post_init__(self) -> None:
        if self.source is not None:
            if str(self.source).lower() not in IRQ_SOURCES:
                raise ValueError(f"source is one of {', '.join(IRQ_SOURCES)}, not {self.source!r}")
            self._normalise(source=self.source.lower())

    def _compile(self, gba: "GBA") -> Compiled:
        mask = 0 if self.source is None else 1 << IRQ_SOURCES.index(self.source)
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
    """Fires when the ROM prints a line that contains `substring`, at `level` or a graver one."""

    __module__ = "gbaemu"

    substring: str = ""
    level: LogLevel | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.level is not None:
            self._normalise(level=LogLevel(self.level))
        if not isinstance(self.substring, str):
            raise TypeError(f"substring must be a str, not {type(self.substring).__name__}")
        if "\0" in self.substring or len(self.substring.encode()) > _LOG_WIDTH:
            raise ValueError(f"a line of the log has at most {_LOG_WIDTH} bytes, and no NUL")

    def _compile(self, gba: "GBA") -> Compiled:
        text = self.substring.encode()
        graver = sorted(LogLevel).index(self.level or LogLevel.DEBUG)
        return Compiled(_core.TRIGGER_LOG, size=len(text), value=graver, text=text)


class SaveWritten(_Valueless):
    """Fires when the save chip has been written, and then left alone for 15 frames."""

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_SAVE)


class Crash(_Valueless):
    """Fires when the CPU runs what cannot be the program, and on a fatal log line.

    That is an undefined instruction, a jump to null, unmapped memory, or RAM that holds only zeros.
    """

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_CRASH)


class Breakpoint(_Valueless):
    """Fires after `mov r11, r11`, which no$gba takes for a breakpoint in the source."""

    __module__ = "gbaemu"

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_BREAKPOINT)


@dataclass(frozen=True, repr=False)
class Cycle(_Valueless):
    """Fires when `gba.cycles` reaches `cycle`, or has. Recordings find their place by it."""

    cycle: int

    def __post_init__(self) -> None:
        self._normalise(cycle=integer(self.cycle, "cycle", 0, 1 << 61))

    def _compile(self, gba: "GBA") -> Compiled:
        return Compiled(_core.TRIGGER_CYCLE, self.cycle % WORD, value=self.cycle // WORD)
