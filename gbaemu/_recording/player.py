"""Driving a machine along a recording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gbaemu._base.errors import DivergenceError, RecordingError, WaitTimeout
from gbaemu._recording.timeline import Check, Entry, Moment, Timeline, memory_checksum
from gbaemu._scripting import Cycle, Event, Trigger

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Player:
    """Puts a machine at a recording's start, and then runs it in as many stretches as wanted.

    The run finishes at `end`, which may be before or after the recording's own end, or as soon as
    a trigger in `until` fires. With `render`, the machine has a picture when it does.
    """

    def __init__(
        self,
        timeline: Timeline,
        gba: GBA,
        *,
        end: Moment | None = None,
        until: Sequence[Trigger] = (),
        check: bool = True,
        check_rom: bool = True,
        render: bool = True,
    ) -> None:
        if check_rom and timeline.rom_sha1 not in (None, gba.cart.sha1):
            raise RecordingError(
                f"the recording is of the ROM with SHA-1 {timeline.rom_sha1}, "
                f"but this ROM has {gba.cart.sha1}"
            )
        if timeline.start is not None:
            gba.load_state(timeline.start, check_rom=check_rom)
        self.end = timeline.end if end is None else end
        self.event: Event | None = None
        """What fired, if a trigger finished the run."""
        self.finished = False
        self._gba = gba
        self._until = until
        self._render = render
        self._entries = (e for e in timeline.entries if check or not isinstance(e, Check))
        self._next = next(self._entries, None)
        self._first_frame = gba.frame_count
        self._frame_began = gba.cycles
        self._last_match: int | None = None

    @property
    def frame(self) -> int:
        """How many frames have completed since the start."""
        return self._gba.frame_count - self._first_frame

    def run(self, frames: int | None = None) -> None:
        """Go on for at most `frames` frames, or else until the run is finished."""
        stop = self.end if frames is None else min(self.end, Moment(self.frame + frames))
        while self._next is not None and self._next.at <= stop:
            if not self._reach(self._next.at):
                return
            self._apply(self._next)
            self._next = next(self._entries, None)
        if self._reach(stop):
            self.finished = stop == self.end

    def _reach(self, moment: Moment) -> bool:
        """Run to `moment`, and return whether that came before any trigger."""
        if moment.frame > self.frame:
            self._run_frames(moment.frame - self.frame, last=moment.frame == self.end.frame)
            self._frame_began = self._gba.cycles
        if self.event is None and self._gba.cycles < self._frame_began + moment.cycle:
            self._run_to_cycle(self._frame_began + moment.cycle)
        self.finished = self.event is not None
        return not self.finished

    def _run_frames(self, frames: int, *, last: bool) -> None:
        if not self._until:
            self._gba.step(frames, render=self._render and last)
            return
        try:
            self.event = self._gba.run_until(*self._until, max_frames=frames, render=self._render)
        except WaitTimeout:
            self.event = None

    def _run_to_cycle(self, cycle: int) -> None:
        arrival = Cycle(cycle)
        event = self._gba.run_until(*self._until, arrival, max_frames=3, render=self._render)
        if event.trigger is not arrival:
            self.event = event

    def _apply(self, entry: Entry) -> None:
        if not isinstance(entry, Check):
            self._gba.buttons = entry.buttons
        elif memory_checksum(self._gba) == entry.checksum:
            self._last_match = entry.at.frame
        else:
            raise DivergenceError(entry.at.frame, self._last_match)
