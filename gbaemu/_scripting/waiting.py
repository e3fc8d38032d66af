"""`run_until`, and what a wait says when it times out."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from gbaemu import _core
from gbaemu._base.errors import WaitTimeout
from gbaemu._base.integers import integer
from gbaemu._scripting.event import Event, Setting, describe_condition
from gbaemu._scripting.triggers import Crash, Equals, Trigger
from gbaemu._scripting.watch import arm, require_trigger

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_LOG_LINES_SHOWN = 5
_CONDITIONS_SHOWN = 5
_CRASH = Crash()


def run_until(
    gba: "GBA", when: Sequence[Trigger | Callable[[Any], object]], max_frames: int, render: bool
) -> Event:
    """See `GBA.run_until`."""
    conditions = Conditions(when)
    frames = integer(max_frames, "max_frames", 0, _core.MAX_COUNT)
    gba._require_idle()

    with Wait(gba) as wait:
        for trigger in conditions.triggers:
            wait.end_on(trigger)
        stride = conditions.stride(frames)
        event = wait.outcome()
        while event is None and frames:
            gba._run(stride, render)
            frames -= stride
            event = wait.outcome() or conditions.first_true(gba)
        if event is None:
            names = [describe_condition(condition) for condition in when[:_CONDITIONS_SHOWN]]
            names += ["..."] * (len(when) > _CONDITIONS_SHOWN)
            raise wait.timeout(f"{' or '.join(names)} did not happen", max_frames)
        return event


class Conditions:
    """What `run_until` was given: triggers, and functions that are tested after each frame."""

    def __init__(self, when: Sequence[Trigger | Callable[[Any], object]]) -> None:
        if not when:
            raise TypeError(
                "run_until() needs a trigger or a function; step() runs a number of frames"
            )
        self.triggers: list[Trigger] = []
        self._tests: list[Callable[[Any], object]] = []
        for condition in when:
            if callable(condition) and not isinstance(condition, type):
                self._tests.append(condition)
            else:
                self.triggers.append(require_trigger(condition, "a function or a trigger"))

    def stride(self, frames: int) -> int:
        """Return how many of `frames` can run between two looks."""
        # A callback may write what an Equals waits for, and the host's writes fire no watch.
        by_frame = self._tests or any(isinstance(trigger, Equals) for trigger in self.triggers)
        return 1 if by_frame else max(frames, 1)

    def first_true(self, gba: "GBA") -> Event | None:
        """Return the event of the first function that is true."""
        for test in self._tests:
            if test(gba):
                where = gba.cycles, gba.frame_count, gba.cpu.pc, gba._caller()
                return Event(
                    test, Setting(gba), *where, scanline=gba.scanline, context=gba._context()
                )
        return None


class Wait:
    """The watches of one wait. It notes a crash too, since that would explain a timeout."""

    def __init__(self, gba: "GBA") -> None:
        self._gba = gba
        self._armed: list[tuple[_core.WatchHandle, list[Event]]] = []  # each with its hits
        self._crashes = arm(gba, _CRASH, keep=1)

    def __enter__(self) -> "Wait":
        return self

    def __exit__(self, *exception: object) -> None:
        self._crashes.remove()
        for handle, _ in self._armed:
            handle.remove()

    def end_on(self, trigger: Trigger) -> None:
        """End the run when `trigger` fires."""
        hits: list[Event] = []
        self._armed.append((arm(self._gba, trigger, hits.append, ends_run=True), hits))

    def outcome(self) -> Event | None:
        """Return the event of the first trigger that has fired, or is true as things stand."""
        for handle, hits in self._armed:
            if event := hits[0] if hits else handle.holds():
                return event
        return None

    def take_outcome(self) -> Event | None:
        """Return the outcome, and wait for the next."""
        event = self.outcome()
        for _, hits in self._armed:
            hits.clear()
        return event

    def timeout(self, what: str, frames: int) -> WaitTimeout:
        """Return the error that says that `what` within so many frames."""
        lines = [f"{what} within {frames} frame{'s' * (frames != 1)}: {whereabouts(self._gba)}"]
        lines += [f"The guest crashed meanwhile: {e.report()}" for e in self._crashes.events()]
        return WaitTimeout("\n".join(lines))


def whereabouts(gba: "GBA") -> str:
    """Return the frame, the pc with its symbol, any BIOS call, and the last lines of the log."""
    from gbaemu._debugging.reports import describe_bios_call, describe_place

    place = describe_place(gba.symbols, gba.cpu.pc, gba._caller())
    lines = [f"frame {gba.frame_count}, {place}", *filter(None, [describe_bios_call(gba)])]
    if records := gba.log[-_LOG_LINES_SHOWN:]:
        lines += ["The last lines of its log:", *(f"  {record}" for record in records)]
    return "\n".join(lines)
