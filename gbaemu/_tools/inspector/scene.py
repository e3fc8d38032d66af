"""What the browser asks for, and the frame that this gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbaemu._graphics import Frame, PixelReport
from gbaemu._graphics.names import BACKGROUNDS, HEIGHT, WIDTH
from gbaemu._tools.inspector.changes import to_changes
from gbaemu._tools.inspector.subject import Subject


@dataclass(frozen=True)
class Request:
    """The state of the controls. static/store.js changes it."""

    tab: str = "layers"
    x: int = WIDTH // 2
    y: int = HEIGHT // 2  # also the line whose values the controls show
    sprite: int | None = None  # None leaves the choice to the pixel
    layer: str | None = None  # whose map is shown; None prefers one with a matrix
    outlines: bool = False
    wipe: int = 0  # so many columns show only sprites, from the left, or only backgrounds if < 0
    edits: dict[str, Any] = field(default_factory=dict)
    beam: int = 160  # the scanline that the timeline lists
    frame: int | None = None  # of a history
    serial: int = 0  # comes back with the answer


class Scene:
    """A request, applied to the subject."""

    def __init__(self, subject: Subject, request: Request) -> None:
        self.subject, self.request = subject, request
        self.changes = to_changes(subject, request.edits)
        self.frame = subject.frame.recompose(**self.changes) if self.changes else subject.frame

    @cached_property
    def _wiped(self) -> tuple[range, Frame]:
        wipe = self.request.wipe
        if wipe > 0:
            return range(wipe), self.frame.recompose(hide=BACKGROUNDS)
        if wipe < 0:
            return range(WIDTH + wipe, WIDTH), self.frame.recompose(hide="obj")
        return range(0), self.frame

    @cached_property
    def screen(self) -> NDArray[np.uint8]:
        columns, other = self._wiped
        pixels = self.frame.rgb.copy()
        pixels[:, columns.start : columns.stop] = other.rgb[:, columns.start : columns.stop]
        return pixels

    @cached_property
    def report(self) -> PixelReport:
        columns, other = self._wiped
        frame = other if self.request.x in columns else self.frame
        return frame.explain(self.request.x, self.request.y)

    @cached_property
    def sprite(self) -> int | None:
        """The sprite that is selected, if the frame has any."""
        choices = self.request.sprite, self.report.sprite, *sorted(self.subject.outlines)
        return next((number for number in choices if number is not None), None)

    @cached_property
    def layer(self) -> str | None:
        """The background that is selected, if the mode has any."""
        subject = self.subject
        return self.request.layer or max(
            (name for name, placement in subject.placements.items() if placement.shown),
            key=lambda name: (subject.is_on(name), subject.placements[name].has_matrix),
            default=None,
        )
