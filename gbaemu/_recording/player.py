"""Driving a machine along a recording."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from gbaemu._base.errors import (
    AddressError,
    DivergenceError,
    RecordingError,
    WaitTimeout,
    hint,
)
from gbaemu._machine.changes import Call, Change, Load, LoadBattery, Reset, Return
from gbaemu._recording.timeline import (
    UNFINISHED,
    Check,
    Clock,
    Entry,
    Moment,
    Timeline,
    memory_checksum,
    own_notes,
)
from gbaemu._scripting import Cycle, Event, Trigger

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._graphics import Frame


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
        if check_rom:
            _check_rom(timeline, gba)
        if timeline.start is not None:
            gba.load_state(timeline.start, check_rom=check_rom)
        if UNFINISHED in timeline.notes:
            warnings.warn(
                f"the recording breaks off at frame {timeline.end.frame}: the program that made it "
                "was killed, or is still running",
                stacklevel=3,
            )
        self.end = timeline.end if end is None else end
        self.event: Event | None = None
        """What fired, if a trigger finished the run."""
        self.finished = False
        self._gba = gba
        self._timeline = timeline
        self._until = until
        self._render = render
        self._entries = (e for e in timeline.entries if check or not isinstance(e.what, Check))
        self._next = next(self._entries, None)
        self._clock = Clock(gba, Moment(0))
        self._in_call = False
        self._last_match: int | None = None

    @property
    def frame(self) -> int:
        """How many frames have completed since the start."""
        return self._clock.read().frame

    def run(self, frames: int | None = None) -> None:
        """Go on for at most `frames` frames, or else until the run is finished."""
        stop = self.end if frames is None else min(self.end, Moment(self.frame + frames))
        while self._next is not None and self._next.at <= stop and self._reach(self._next.at):
            entry, self._next = self._next, next(self._entries, None)
            self._apply(entry)
        self.finished = not self._reach(stop) or stop == self.end
        if self.finished:
            self.leave_call()

    def capture(self) -> Frame:
        """Capture the frame after the run's end, with the changes that were recorded during it."""
        gba, now = self._gba, self._clock.read()
        due: dict[int, list[Change]] = {}
        while self._next is not None and self._next.at.frame == now.frame:
            (at, what), self._next = self._next, next(self._entries, None)
            if isinstance(what, Call | Return | LoadBattery | Reset | Load):
                raise RecordingError(
                    f"frame {now.frame + 1} cannot be captured, since the recording has a "
                    f"'{what.keyword}' in the middle of it: choose another"
                )
            if isinstance(what, Change):
                due.setdefault(gba.cycles + at.cycle - now.cycle, []).append(what)

        def apply(event: Event) -> None:
            for cycle in [cycle for cycle in due if cycle <= gba.cycles]:
                for change in due.pop(cycle):
                    change.apply(gba)

        with ExitStack() as watches:
            for cycle in due:
                watches.enter_context(gba.watch(Cycle(cycle), apply))
            return gba.capture()

    def leave_call(self) -> None:
        """End any call that the replay is in, as `GBA.call` does when it is cut short."""
        if self._in_call:
            self._in_call = False
            self._gba._end_call()

    def _reach(self, moment: Moment) -> bool:
        """Run to `moment`, and return whether that came before any trigger."""
        gba = self._gba
        while self.event is None and (now := self._clock.read()) < moment:
            if self._in_call and gba._call_returned():  # a typed call has no `return` line
                self.leave_call()
            if moment.frame == now.frame:
                self._run_to_cycle(gba.cycles + moment.cycle - now.cycle)
            else:
                # A return ends a run in mid-frame, where the clock cannot tell when that began.
                frames = 1 if self._in_call else moment.frame - now.frame
                self._run_frames(frames, last=now.frame + frames == self.end.frame)
        return self.event is None

    def _run_frames(self, frames: int, *, last: bool) -> None:
        if not self._until:
            self._gba.step(frames, render=self._render and last)
            return
        with suppress(WaitTimeout):
            self.event = self._gba.run_until(*self._until, max_frames=frames, render=self._render)

    def _run_to_cycle(self, cycle: int) -> None:
        arrival = Cycle(cycle)
        with suppress(WaitTimeout):  # the frame has ended, or a call has returned
            event = self._gba.run_until(*self._until, arrival, max_frames=1, render=self._render)
            self.event = None if event.trigger is arrival else event

    def _apply(self, entry: Entry) -> None:
        at, what = entry
        if isinstance(what, Check):
            if memory_checksum(self._gba) != what.checksum:
                raise DivergenceError(at.frame, self._last_match, self._likely_cause())
            self._last_match = at.frame
            return
        if what.jumps or isinstance(what, Call):
            self.leave_call()
        now = self._clock.read()
        try:
            what.apply(self._gba)
        except (AddressError, ValueError) as error:
            raise RecordingError(
                f"the replay broke off at frame {at}, whose '{what.keyword}' failed: {error}"
            ) from error
        if what.jumps:
            self._clock.set(now)
        if isinstance(what, Call | Return):
            self._in_call = isinstance(what, Call)

    def _likely_cause(self) -> str:
        timeline = self._timeline
        if timeline.rom_sha1 not in (None, self._gba.cart.sha1):
            return "it was recorded on another ROM"
        for name, ours in own_notes().items():
            if (theirs := timeline.notes.get(name, ours)) != ours:
                return f"its note '{name}' is {theirs[:80]!r}, and here that is {ours!r}"
        if timeline.start is None:
            return "it has no starting state, so the machine may have begun elsewhere"
        if not timeline.notes:
            return (
                "gbaemu 0.1.0 recorded it, which timed BIOS calls and video memory otherwise, and "
                "left out writes, calls and sensors. with_checks() renews its checks"
            )
        return "if it was not edited, something changes this machine that did not change that one"


def _check_rom(timeline: Timeline, gba: GBA) -> None:
    loaded = {e.what.state.rom_sha1 for e in timeline.entries if isinstance(e.what, Load)}
    for sha1 in (timeline.rom_sha1, *loaded):
        if sha1 not in (None, gba.cart.sha1):
            error = RecordingError(
                f"the recording is of the ROM with SHA-1 {sha1}, but this ROM has {gba.cart.sha1}"
            )
            raise hint(error, "check_rom=False")
