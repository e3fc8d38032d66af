"""The tab of a frame's timeline."""

from typing import TYPE_CHECKING

from gbaemu._profiling.timeline import COLORS
from gbaemu._tools.inspector.panels import Panel, Picture

if TYPE_CHECKING:
    from gbaemu import FrameTimeline

_MOST_EVENTS = 40


def timeline_panel(timeline: "FrameTimeline", line: int) -> Panel:
    """Return the picture, its key, and what began on one scanline."""
    events = [event for event in timeline.events if event.line == line]
    texts = [f"dot {event.dot}: {timeline.describe(event)}" for event in events[:_MOST_EVENTS]]
    if len(events) > _MOST_EVENTS:
        texts.append(f"and {len(events) - _MOST_EVENTS} more")
    key = [(name, f"#{bytes(color).hex()}") for name, color in list(COLORS.items())[1:]]
    return Panel({"events": texts, "key": key}, Picture.of(timeline.rgb))
