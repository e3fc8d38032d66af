"""The list of faults that the command line and pytest keep."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile

from gbaemu._debugging.backtrace import INTERRUPT, Backtrace
from gbaemu._debugging.causes import USUAL_KINDS
from gbaemu._debugging.reports import own_frames
from gbaemu._scripting.event import Event
from gbaemu._scripting.fault import Fault, check_kind
from gbaemu._symbols.demangle import distance


@dataclass(frozen=True)
class Acceptance:
    """A fault that is not to be reported: "misaligned", "misaligned:unpack" or "*:lib_*"."""

    kind: str | None
    function: str | None

    @classmethod
    def parse(cls, text: str) -> "Acceptance":
        """Raise `ValueError` for an unknown kind."""
        kind, _, function = (part.strip() for part in text.partition(":"))
        return cls(None if kind == "*" else check_kind(kind), function or None)

    def covers(self, event: Event) -> bool:
        """The function may be any in the backtrace, up to an interrupt, or an address."""
        if self.kind not in (None, event.kind):
            return False
        pattern = self.function
        if pattern is None or pattern.lower() in (f"{event.caller:#x}", f"{event.caller:#010x}"):
            return True
        frames = takewhile(lambda frame: frame.function != INTERRUPT, event.backtrace or ())
        names = (frame.function for frame in frames if frame.function)
        return any(fnmatchcase(n, pattern) or distance(pattern, n) is not None for n in names)


class FaultList:
    """The faults that are not accepted, each once for its place in the source."""

    def __init__(self, accepted: Iterable[Acceptance] = ()) -> None:
        self._accepted = list(accepted)
        self._seen: set[str] = set()
        ignored = {rule.kind for rule in self._accepted if rule.function is None}
        kinds = () if None in ignored else tuple(k for k in USUAL_KINDS if k not in ignored)
        self.trigger = Fault(None if kinds == USUAL_KINDS else kinds, once=True)

    def __len__(self) -> int:
        return len(self._seen)

    def add(self, event: Event) -> bool:
        """Return whether the event is to be reported."""
        place = place_of(event)
        if place in self._seen or any(rule.covers(event) for rule in self._accepted):
            return False
        self._seen.add(place)
        return True


def place_of(event: Event) -> str:
    """Return the kind of a fault and its line or, without debug information, its instruction."""
    frames = own_frames(event.backtrace) if event.backtrace else Backtrace()
    # One helper starts every DMA or makes a BIOS call for all, and its callers are at fault.
    depth = 2 if event.kind in ("dma", "bios_call") else 1
    places = [f"{f.path}:{f.line}" if f.line else f"0x{f.pc:08X}" for f in frames[:depth]]
    return " ".join([str(event.kind), *(places or [f"0x{event.caller:08X}"])])
