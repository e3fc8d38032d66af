"""`FrameTimeline`: when, in one frame, the machine did what."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.extras import require
from gbaemu._base.files import StrPath
from gbaemu._base.interrupts import irq_names
from gbaemu._base.pictures import notebook_bundle, save_picture
from gbaemu._base.registers import REGISTERS
from gbaemu._base.timing import FRAME_CYCLES
from gbaemu._profiling.tracer import table
from gbaemu._scripting.event import SOURCES
from gbaemu._symbols import Symbols

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._graphics import Frame
    from gbaemu._tools.inspector.widget import Inspector

DOTS, LINES, _DOT_CYCLES = 308, 228, 4
_VISIBLE_DOTS, _VISIBLE_LINES = 240, 160
_KINDS = ("halt", "dma", "interrupt", "write")  # GbaMomentKind
# A later activity is painted over an earlier one.
COLORS = {
    "none": (0, 0, 0),
    "cpu": (76, 143, 214),
    "interrupt": (190, 120, 235),
    "halt": (44, 48, 62),
    "dma": (70, 200, 130),
    "write": (255, 214, 80),
}
_BLANK_SHADE = 0.72


class TimelineEvent(NamedTuple):
    """A "halt", a "dma", an "interrupt" or a "write" to a register, and where it began."""

    kind: str
    name: str  # the channel, the interrupt's sources or the register
    line: int
    dot: int
    cycle: int
    cycles: int
    pc: int | None = None  # the instruction that wrote, or that was interrupted
    value: int | None = None  # that was written
    source: str | None = None  # of a write, as in an Event


TimelineEvent.__module__ = "gbaemu"


def _register_name(address: int) -> str:
    around = [(r.start != address, r.size, n) for n, r in REGISTERS.items() if r.holds(address)]
    if not around:
        return f"0x{address:08X}"
    name = min(around)[2]
    return name + (f"+{offset}" if (offset := address - REGISTERS[name].start) else "")


class FrameTimeline:
    """What had the machine at each of a frame's 308 by 228 dots. `GBA.timeline` makes one.

    Rows are scanlines. A frame begins on line 160, so the rows of VBlank come first in time.
    """

    __module__ = "gbaemu"

    ACTIVITIES = tuple(COLORS)
    """What the numbers in `activity` mean."""

    def __init__(
        self, frame: Frame, symbols: Symbols, span: range, tables: tuple[bytes, ...]
    ) -> None:
        self.frame = frame
        """The picture that was drawn meanwhile, as `GBA.capture` returns it."""
        self._symbols, self._span = symbols, span
        self._moments = table(tables[0], 8)
        self._beam = int(table(tables[1], 1)[0, 0])

    @cached_property
    def events(self) -> list[TimelineEvent]:
        """Every halt, DMA, interrupt and write to an I/O register, in the order of time."""
        events: list[TimelineEvent] = []
        names: dict[int, str] = {}
        rows = self._moments[self._moments[:, 1].argsort(kind="stable")].tolist()
        for number, start, end, pc, address, value, _, source in rows:
            kind = _KINDS[number]
            line, dot = divmod((start + self._beam) % FRAME_CYCLES // _DOT_CYCLES, DOTS)
            event = TimelineEvent(kind, "", line, dot, start, end - start)
            if kind == "write":
                name = names.get(address) or names.setdefault(address, _register_name(address))
                by_cpu = not SOURCES[source].startswith("dma")
                event = event._replace(
                    name=name, pc=pc if by_cpu else None, value=value, source=SOURCES[source]
                )
            elif kind == "interrupt":
                event = event._replace(name="+".join(irq_names(value)), pc=pc)
            elif kind == "dma":
                event = event._replace(name=SOURCES[value])
            elif events and (last := events[-1]).kind == kind and last.cycle + last.cycles == start:
                event = events.pop()._replace(cycles=end - last.cycle)
            if event.cycles or kind == "interrupt":
                events.append(event)
        return events

    @cached_property
    def activity(self) -> NDArray[np.uint8]:
        """A read-only array of (228, 308) indices into `ACTIVITIES`."""
        # In the order of time at first: dot 0 is the first of line 160.
        first = _VISIBLE_LINES * DOTS * _DOT_CYCLES
        origin = self._span.start - (self._span.start + self._beam - first) % FRAME_CYCLES
        dots = np.zeros(LINES * DOTS, np.uint8)

        def paint(start: int, end: int, activity: str) -> None:
            end_dot = -((origin - end) // _DOT_CYCLES)
            dots[(start - origin) // _DOT_CYCLES : end_dot] = self.ACTIVITIES.index(activity)

        paint(self._span.start, self._span.stop, "cpu")
        for event in sorted(self.events, key=lambda event: self.ACTIVITIES.index(event.kind)):
            paint(event.cycle, event.cycle + event.cycles, event.kind)
        activity = np.roll(dots.reshape(LINES, DOTS), _VISIBLE_LINES, axis=0)
        activity.flags.writeable = False
        return activity

    @property
    def rgb(self) -> NDArray[np.uint8]:
        """The picture of `activity`, (228, 308, 3). HBlank and VBlank are a shade darker."""
        colors = np.array(list(COLORS.values()))[self.activity] * _BLANK_SHADE
        colors[:_VISIBLE_LINES, :_VISIBLE_DOTS] /= _BLANK_SHADE
        return np.asarray(colors.round(), np.uint8)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.activity, dtype, copy=copy)

    def screenshot(self, path: StrPath, *, scale: int = 1) -> None:
        """Write `rgb` as a PNG file, or in the format of another suffix."""
        save_picture(path, self.rgb, scale)

    def inspect(self, tab: str = "timeline", **options: Any) -> Inspector:
        """Return the inspector of `frame`, with a tab for the timeline."""
        require("anywidget", "notebook")
        from gbaemu._tools.inspector.widget import Inspector

        return Inspector(self.frame, tab, timeline=self, **options)

    def describe(self, event: TimelineEvent) -> str:
        """Return an event in a few words."""
        if event.kind == "write":
            writer = event.source if event.pc is None else self._symbols._describe(event.pc)
            return f"{event.name} = 0x{event.value:04X} by {writer}"
        what = {"halt": "halt", "dma": event.name, "interrupt": f"{event.name} interrupt"}
        return f"{what[event.kind]} for {event.cycles:,} cycles"

    def __repr__(self) -> str:
        counts = [sum(event.kind == kind for event in self.events) for kind in _KINDS[1:]]
        return "<FrameTimeline of frame {}: {} DMAs, {} interrupts, {} writes>".format(
            self.frame.frame_count, *counts
        )

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        bundle = notebook_bundle(self.rgb, repr(self))
        keys = (
            f'<span style="color:rgb{color}">&#9632;</span> {name}'
            for name, color in list(COLORS.items())[1:]
        )
        return bundle | {"text/html": f"{bundle['text/html']}<div>{' &ensp;'.join(keys)}</div>"}


def record_timeline(gba: GBA) -> FrameTimeline:
    """See `GBA.timeline`."""
    gba._require_idle()
    if gba.scanline < _VISIBLE_LINES:
        gba.step()
    began, tracer = gba.cycles, gba._trace_timeline()
    try:
        frame = gba.capture()
        return FrameTimeline(frame, gba.symbols, range(began, gba.cycles), gba._read_tracer(tracer))
    finally:
        gba._free_tracer(tracer)
