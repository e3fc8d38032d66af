"""What a trigger reports when it fires."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from gbaemu import _core
from gbaemu._base.interrupts import irq_names
from gbaemu._base.memory_map import EWRAM, IO, ROM
from gbaemu._debugging.causes import CAUSES
from gbaemu._debugging.snapshot import REGISTER_NAMES, Program, Snapshot
from gbaemu._scripting.fault import Fault
from gbaemu._scripting.triggers import Crash, Equals, Exec, Irq, Read, Swi, Trigger, Write
from gbaemu._symbols import number_type
from gbaemu._symbols.types import Bits, NumberType

if TYPE_CHECKING:
    from gbaemu._debugging.backtrace import Backtrace
    from gbaemu._gba import GBA

SOURCES = ("dma0", "dma1", "dma2", "dma3", "cpu", "bios", "hardware")
_LINES = 228


class Access(NamedTuple):
    """A load, a store or a unit of DMA, as it was made: in any mirror, and perhaps misaligned."""

    addr: int
    size: int
    value: int
    origin: int | None  # where a DMA read what it wrote

    def __repr__(self) -> str:
        origin = "None" if self.origin is None else f"0x{self.origin:08X}"
        value = f"0x{self.value:0{2 * self.size}X}"
        return f"Access(addr=0x{self.addr:08X}, size={self.size}, value={value}, origin={origin})"


Access.__module__ = "gbaemu"


class Setting(Program):
    """What the events of one watch share: the program, and the type of the watched variable."""

    def __init__(self, gba: "GBA | None" = None, addr: object = None) -> None:
        super().__init__(gba)
        self._addr = addr

    @cached_property
    def number(self) -> tuple[NumberType | None, Bits | None]:
        """The type is looked up when an event's value is first asked for."""
        return number_type(self.symbols, self._addr)


class Event(_core.EventBase):
    """One firing of a trigger. `str(event)` is a line for people, and `report()` tells more.

    A field that does not apply to the trigger is None.
    """

    __module__ = "gbaemu"
    __slots__ = ()
    _setting: Setting

    def __new__(cls, trigger: Any, setting: Any, *fields: Any, **named: Any) -> "Event":
        """A pickle has no setting, but may have the watched variable's type as plain values."""
        if not isinstance(setting, Setting):
            number, setting = setting, Setting()
            if number:
                size, kind, bits = number
                setting.number = NumberType("", size, kind), bits and Bits(*bits)
        return super().__new__(cls, trigger, setting, *fields, **named)

    @property
    def kind(self) -> str | None:
        """One of `Fault.KINDS`, or "crash"."""
        return CAUSES[self._cause].kind if isinstance(self.trigger, Fault | Crash) else None

    @property
    def machine(self) -> int | None:
        """The index in its `Link` of the machine where a trigger fired."""
        return self._plug - 1 if self._plug else None

    @property
    def scanline(self) -> int | None:
        """The line that the display was at, from 0 to 227."""
        return self._scanline if self._scanline < _LINES else None

    @property
    def addr(self) -> int | None:
        """The first watched byte that was accessed, the instruction, or what a fault is about."""
        has_one = self._size or self._address or isinstance(self.trigger, Exec | Crash)
        return self._address if has_one and not (self.text and not self.kind) else None

    @property
    def size(self) -> int | None:
        """How many bytes at `addr` the values `old` and `new` stand for."""
        return self._size or None

    @property
    def old(self) -> Any:
        """What was at `addr` before a write. For a read, it is the same as `new`."""
        return self._value(self._old) if self._size and not self.kind else None

    @property
    def new(self) -> Any:
        """The value written or read; the number of a BIOS call or line; an interrupt's IF bits."""
        return None if self.kind and not self._size else self._value(self._new)

    @property
    def access(self) -> Access | None:
        """The whole access behind a `Read`, `Write`, `Equals` or `Fault`."""
        addr, size, value, origin = self._access
        is_dma = self.source.startswith("dma") and not isinstance(self.trigger, Read)
        return Access(addr, size, value, origin if is_dma else None) if size else None

    @property
    def source(self) -> str:
        """Who caused it: "cpu", "bios", "dma0" to "dma3", or else "hardware"."""
        return SOURCES[self._source]

    @property
    def _snapshot(self) -> Snapshot | None:
        return Snapshot(self._context, self._setting) if self._context else None

    @property
    def backtrace(self) -> "Backtrace | None":
        """The stack at that moment: for a crash, a fault, or the event that ends `run_until`."""
        from gbaemu._debugging.backtrace import backtrace

        snapshot = self._snapshot
        executing = not isinstance(self.trigger, Exec)
        return backtrace(snapshot, executing=executing) if snapshot else None

    @property
    def registers(self) -> dict[str, int] | None:
        """`r0` to `pc` and `cpsr` at that moment, for the events that have a backtrace."""
        if not (snapshot := self._snapshot):
            return None
        values = [value or 0 for value in snapshot.registers.r]
        return dict(zip(REGISTER_NAMES, values, strict=True), cpsr=snapshot.registers.cpsr)

    def report(self) -> str:
        """Return what happened, what a console does then, and the backtrace, in several lines."""
        from gbaemu._debugging.reports import report

        return report(self)

    def _value(self, raw: int) -> Any:
        trigger = self.trigger
        if not isinstance(trigger, Trigger):
            return None
        if self._size and not getattr(trigger, "dtype", None):
            number, bits = self._setting.number
            if number and self._size == (bits or number).size:
                return number.decode(raw % (1 << 8 * self._size), bits)
        return trigger._interpret(raw, self._size)

    def _fields(self) -> tuple[Any, ...]:
        """The constructor's arguments after `setting`. Pickles hold them: only add to the end."""
        where = self.cycle, self.frame, self.pc, self.caller, self._address
        what = self._old, self._new, self._size, self._source, self._cause, self.text
        return *where, *what, self._scanline, self._access

    def __reduce__(self) -> tuple[Any, ...]:
        number, bits = self._setting.number
        plain = number and (number.size, number.kind, bits and tuple(bits))
        return Event, (self.trigger, plain, *self._fields(), self._context, self._plug)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Event):
            return NotImplemented
        same_place = self.trigger == other.trigger and self._plug == other._plug
        return same_place and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"<Event {self}>"

    def __str__(self) -> str:
        name = describe_condition(self.trigger)
        if isinstance(self.trigger, Fault):
            name = repr(Fault(self.kind))
        if self.machine is not None:
            name += f" on link[{self.machine}]"
        return f"{name} in frame {self.frame}: {self._what()}{self._where()}"

    def _where(self) -> str:
        from gbaemu._debugging import reports

        where = f"at {reports.describe_place(self._setting.symbols, self.pc, self.caller)}"
        if self.kind == "crash" and self.pc == self._address != self.caller:
            where = f"from {reports.describe_code(self._setting.symbols, self.caller)}"
        frames = self.backtrace if self.kind else None
        own = reports.own_frames(frames)[0] if frames else None
        if own and own.line and f"{own.file}:{own.line})" not in where:  # it was in a library
            where += f", in {own}"
        return where

    def _what(self) -> str:
        from gbaemu._debugging import reports

        if self.text is not None:
            return f"printed {self.text!r} "
        if self.kind:
            what = reports.what_happened(self)
            runs_on = CAUSES[self._cause].name in ("UNDEFINED", "SPRITES_DROPPED")
            return f"{what} " if runs_on else f"{what}, "
        symbols = self._setting.symbols
        place = reports.describe_address(symbols, self._address)
        match self.trigger:
            case Read():
                return f"{self.source} read {self._shown(self.new)} from {place}, "
            case Write() | Equals() if self.source != "hardware":
                if self.access and self.access.origin is not None:
                    place += f" from {reports.describe_address(symbols, self.access.origin)}"
                new, old = self._shown(self.new), self._shown(self.old)
                return f"{self.source} wrote {new} over {old} in {place}, "
            case Swi():
                return f"BIOS call 0x{self._new:02X} ({_core.bios_call_name(self._new) or 'none'}) "
            case Irq():
                return f"interrupt {' and '.join(irq_names(self._new)) or 'without a flag'} "
        return ""

    def _shown(self, value: Any) -> str:
        """Registers, video memory and what looks like a pointer are clearer in hexadecimal."""
        if type(value) is not int or value < 0 or self._setting.number[0]:
            return str(getattr(value, "name", value))
        is_hardware = IO.start <= self._address < ROM.start
        is_pointer = self._size == 4 and value >= EWRAM.start
        return f"0x{value:0{2 * self._size}X}" if is_hardware or is_pointer else str(value)


def describe_condition(condition: object) -> str:
    """Return a trigger as it is typed, or the name of a function."""
    return getattr(condition, "__name__", None) or repr(condition)
