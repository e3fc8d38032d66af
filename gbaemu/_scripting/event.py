"""What a trigger reports when it fires."""

from typing import Any

from gbaemu import _core
from gbaemu._scripting.triggers import Crash, Equals, Exec, Irq, Read, Swi, Trigger, Write
from gbaemu._symbols import Symbols

_SOURCES = ("dma0", "dma1", "dma2", "dma3", "cpu", "bios", "hardware")
_UNDEFINED, _UNMAPPED = 0, 1  # GBA_CRASH_* in gba.h


class Event(_core.EventBase):
    """One firing of a trigger. `str(event)` is a line for people, with the names of symbols.

    A field that does not apply to the trigger is None.
    """

    __module__ = "gbaemu"
    __slots__ = ()

    @property
    def addr(self) -> int | None:
        """The first watched byte that was accessed, or the instruction, outside any mirror."""
        return self._address if self._size or isinstance(self.trigger, Exec | Crash) else None

    @property
    def size(self) -> int | None:
        """How many bytes at `addr` the values `old` and `new` stand for."""
        return self._size or None

    @property
    def old(self) -> int | None:
        """What was at `addr` before a write. For a read, it is the same as `new`."""
        return self._value(self._old) if self._size else None

    @property
    def new(self) -> int | None:
        """The value written or read; the number of a BIOS call or line; an interrupt's IF bits."""
        return self._value(self._new)

    @property
    def source(self) -> str:
        """Who caused it: "cpu", "bios", "dma0" to "dma3", or else "hardware"."""
        return _SOURCES[self._source]

    def _value(self, raw: int) -> int | None:
        trigger = self.trigger
        return trigger._interpret(raw, self._size) if isinstance(trigger, Trigger) else None

    def _fields(self) -> tuple[Any, ...]:
        """The constructor's arguments after `symbols`. Pickles hold them: only add to the end."""
        where = self.cycle, self.frame, self.pc, self.caller, self._address
        return *where, self._old, self._new, self._size, self._source, self._crash, self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return Event, (self.trigger, None, *self._fields())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Event):
            return NotImplemented
        return self.trigger == other.trigger and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"<Event {self}>"

    def __str__(self) -> str:
        symbols = self._symbols or Symbols()
        place = describe_place(symbols, self.pc, self.caller)
        what = self._what(symbols)
        return f"{describe_condition(self.trigger)} in frame {self.frame}: {what}at {place}"

    def _what(self, symbols: Symbols) -> str:
        if self.text is not None:
            return f"printed {self.text!r} "
        match self.trigger:
            case Read():
                return f"{self.source} read {self.new} from {symbols._describe(self._address)}, "
            case Write() | Equals() if self.source != "hardware":
                variable = symbols._describe(self._address)
                return f"{self.source} wrote {self.new} over {self.old} in {variable}, "
            case Swi():
                return f"BIOS call 0x{self._new:02X} "
            case Irq():
                return f"interrupt flags 0x{self._new:04X} "
            case Crash() if self._crash == _UNDEFINED:
                return f"undefined instruction 0x{self._new:X} "
            case Crash() if self._crash == _UNMAPPED:
                return "running unmapped memory "
        return ""


def describe_condition(condition: object) -> str:
    """Return a trigger as it is typed, or the name of a function."""
    return getattr(condition, "__name__", None) or repr(condition)


def describe_place(symbols: Symbols, pc: int, caller: int) -> str:
    """Return the pc with its symbol, which inside a BIOS call is the caller's."""
    if caller == pc:
        return f"pc {symbols._describe(pc)}"
    return f"pc 0x{pc:08X} in the BIOS, called from {symbols._describe(caller)}"
