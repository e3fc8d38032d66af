"""`History`, and the ways of going back in it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from gbaemu import _core
from gbaemu._base.errors import HistoryError, WaitTimeout
from gbaemu._base.integers import integer
from gbaemu._base.timing import FRAME_CYCLES
from gbaemu._history.chapters import Chapter, Chronicle
from gbaemu._history.listing import Listing, list_instructions
from gbaemu._history.replay import Replayer
from gbaemu._machine.changes import Call
from gbaemu._machine.observers import audience_of
from gbaemu._scripting import Cycle, Event, Trigger
from gbaemu._scripting.event import describe_condition
from gbaemu._scripting.watch import arm, require_trigger

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._profiling.timeline import FrameTimeline
    from gbaemu._tools.inspector.widget import Inspector

_MOST_LISTED = 100_000


class _Place(NamedTuple):
    chapter: Chapter
    cycle: int


class History:
    """Remembers a machine's past until it is closed. `GBA.history` makes one.

    That includes buttons, writes, calls, resets and loaded states, but not what happens inside
    `lookahead`. Going back forgets all that came after.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA) -> None:
        gba._require_idle()
        self._gba = gba
        self._chronicle = _Chronicle(self)
        self._chronicle.attach()
        self._replayer = Replayer(gba, self._chronicle.chapters)
        self._is_open = True

    def close(self) -> None:
        """Stop remembering. What has been remembered can still be listed and inspected."""
        if self._is_open:
            self._is_open = False
            if not self._gba.closed:
                self._chronicle.catch_up()
            self._chronicle.detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<History of {len(self.frames):,} frames{'' if self._is_open else ', closed'}>"

    # ---- Looking back ----

    @property
    def frames(self) -> range:
        """The completed frames that it remembers. They count from 0, where the history began."""
        return range(self._chronicle.chapters[0].frame, self._chronicle.frame)

    def last_instructions(self, count: int = 20) -> Listing:
        """Return the latest instructions, oldest first, with the registers that each changed."""
        count = integer(count, "count", 0, _MOST_LISTED)
        replayer, listing = self._begin_replay(), Listing()
        for chapter in replayer.backwards():
            if len(listing) == count:
                break
            times = replayer.instruction_times(chapter)[len(listing) - count :].tolist()
            listing[:0] = list_instructions(replayer, chapter, times)
        return listing

    def timeline(self, frame: int = -1) -> FrameTimeline:
        """Replay one of `frames`, and return its timeline. Its `frame` is the picture."""
        from gbaemu._profiling.timeline import record_timeline

        frames = self.frames
        if not frames:
            raise HistoryError("the history has no completed frame yet")
        number = integer(frame, "frame", -len(frames), frames[-1])
        number = frames[number] if number < 0 else integer(number, "frame", frames[0], frames[-1])
        replayer = self._begin_replay()
        twin, chapters = replayer.twin, self._chronicle.chapters
        # The frame ends in the last chapter that began before its end, and may begin earlier.
        last = first = max(i for i, chapter in enumerate(chapters) if chapter.frame <= number)
        while chapters[first].follows and chapters[first].frame == number:
            first -= 1
        chapter = chapters[first]
        replayer.open(chapter)
        replayer.run_frames(number - chapter.frame)
        changes = replayer.changes_left() + [
            entry for later in chapters[first + 1 : last + 1] for entry in later.changes
        ]

        def apply(event: Event | None = None) -> None:
            while changes and changes[0][0] <= twin.cycles:
                if isinstance(change := changes.pop(0)[1], Call):
                    raise HistoryError(f"frame {number} has a call by the script: choose another")
                change.apply(twin)

        apply()
        with ExitStack() as watches:
            for cycle in {at for at, _ in changes if at < twin.cycles + 2 * FRAME_CYCLES}:
                watches.enter_context(twin.watch(Cycle(cycle), apply))
            return record_timeline(twin)

    def inspect(self, frame: int = -1, **options: Any) -> Inspector:
        """Return the inspector, with a slider over `frames`. It takes `Frame.inspect`'s options."""
        timeline = self.timeline(frame)
        return timeline.inspect(
            _history=(self, self.frames[frame] if frame < 0 else frame), **options
        )

    # ---- Going back ----

    def _begin_replay(self) -> Replayer:
        if self._is_open:
            self._chronicle.catch_up()
        self._replayer.twin._symbols = self._gba.symbols
        return self._replayer

    def _step_back(self, count: int) -> int:
        """Go back `count` instructions and return 0, or else stay and return how many it lacks."""
        replayer = self._begin_replay()
        for chapter in replayer.backwards() if count else ():
            times = replayer.instruction_times(chapter)
            if len(times) >= count:
                replayer.seek(chapter, int(times[-count]), changed=True)
                self._arrive(_Place(chapter, int(times[-count])), changed=True)
                return 0
            count -= len(times)
        return count

    def _rewind(self) -> None:
        """Go back to the oldest moment."""
        replayer, first = self._begin_replay(), self._chronicle.chapters[0]
        replayer.seek(first, first.start, changed=True)
        self._arrive(_Place(first, first.start), changed=True)

    def _run_back(
        self, triggers: Sequence[Trigger], frames: int, *, here: Sequence[Trigger] = ()
    ) -> Event | None:
        """Go back to the latest firing. Those of `here` count even if they have only just fired."""
        replayer = self._begin_replay()
        twin, present = replayer.twin, self._chronicle.chapters[-1]
        now, oldest = present.end, self._chronicle.frame - frames
        hits: list[Event] = []
        found: list[tuple[int, Event]] = []

        def note() -> None:
            at_present = is_present and twin.cycles == now
            if fired := [hit for hit in hits if not at_present or hit.trigger in here]:
                found[:] = [(twin.cycles, min(fired, key=lambda e: triggers.index(e.trigger)))]
            hits.clear()

        twin.load_state(self._gba._snapshot(), check_rom=False)  # to arm on the present memory
        with ExitStack() as watches:
            for trigger in triggers:
                watches.callback(arm(twin, trigger, hits.append, ends_run=True).remove)
            is_present = True
            for chapter in replayer.backwards():
                hits.clear()
                replayer.open(chapter)
                replayer.run_to(chapter.end, on_stop=note)
                if found:
                    cycle, event = found[0]
                    if chapter.frame + event.frame - chapter.state.frame_count < oldest:
                        return None
                    replayer.seek(chapter, cycle, changed=False)
                    self._arrive(_Place(chapter, cycle), changed=False)
                    return event
                if chapter.frame < oldest:
                    break
                is_present &= chapter.follows
        return None

    def _arrive(self, place: _Place, *, changed: bool) -> None:
        """Put the machine where the twin is."""
        chronicle = self._chronicle
        chronicle.travelling = True
        try:
            self._gba.load_state(self._replayer.twin._snapshot(), check_rom=False)
        finally:
            chronicle.travelling = False
        chronicle.cut(*place, changed=changed)


class _Chronicle(Chronicle):
    """It is how a machine finds its history."""

    runs_again = True

    def __init__(self, history: History) -> None:
        super().__init__(history._gba)
        self.history = history

    def close(self) -> None:
        self.history.close()


def history_of(gba: GBA, purpose: str) -> History:
    """Return the machine's oldest open history."""
    gba._require_idle()
    for observer in audience_of(gba)._present:
        if isinstance(observer, _Chronicle):
            return observer.history
    raise HistoryError(
        f"{purpose} needs a history: run the machine inside `with gba.history():`, "
        "and go back outside any lookahead"
    )


def step_back(gba: GBA, n: int) -> None:
    """See `GBA.step_back`."""
    count = integer(n, "n", 0, _core.MAX_COUNT)
    if lacking := history_of(gba, "step_back()")._step_back(count):
        raise HistoryError(
            f"cannot step back by {count:,}: the history has only {count - lacking:,} instructions"
        )


def run_back_until(gba: GBA, when: Sequence[Trigger], max_frames: int | None) -> Event:
    """See `GBA.run_back_until`."""
    if not when:
        raise TypeError("run_back_until() needs a trigger; step_back() counts instructions")
    triggers = [require_trigger(trigger, "a trigger") for trigger in when]
    history = history_of(gba, "run_back_until()")
    frames = len(history.frames)
    if max_frames is not None:
        frames = min(frames, integer(max_frames, "max_frames", 0, _core.MAX_COUNT))
    if event := history._run_back(triggers, frames):
        return event
    names = " or ".join(map(describe_condition, triggers))
    raise WaitTimeout(f"{names} did not happen in the last {frames:,} frames of the history")
