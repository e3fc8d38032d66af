"""Triggers on several machines at once: `Link.run_until` and `Link.watch`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, TypeVar

from gbaemu._base.errors import SymbolError, WaitTimeout
from gbaemu._gba import GBA, parse_count
from gbaemu._scripting import Equals, Event, Trigger, Watch
from gbaemu._scripting.event import Setting, describe_condition
from gbaemu._scripting.waiting import Wait
from gbaemu._scripting.watch import require_trigger

if TYPE_CHECKING:
    from gbaemu._link.link import Link

_Armed = TypeVar("_Armed")


def _wherever_known(machines: Iterable[GBA], arm: Callable[[GBA], _Armed]) -> list[_Armed]:
    """Arm a trigger on the machines that know its names, since they may run different ROMs."""
    armed, unknown = [], []
    for gba in machines:
        try:
            armed.append(arm(gba))
        except SymbolError as error:
            unknown.append(error)
    if not armed:
        raise unknown[0]
    return armed


def run_until(
    link: Link,
    machines: Sequence[GBA],
    when: Sequence[Trigger | Callable[[Any], object]],
    max_frames: int,
    render: bool,
) -> Event:
    """See `Link.run_until`. Triggers are armed on `machines`."""
    if not when:
        raise TypeError("run_until() needs a trigger or a function; step() runs a number of frames")
    frames = parse_count(max_frames, "max_frames")
    tests = [each for each in when if callable(each) and not isinstance(each, type)]
    triggers = [
        require_trigger(each, "a function or a trigger") for each in when if each not in tests
    ]
    link._require_idle()
    with ExitStack() as stack:
        waits = {gba: stack.enter_context(Wait(gba)) for gba in link}
        for trigger in triggers:
            _wherever_known(machines, lambda gba: waits[gba].end_on(trigger))  # noqa: B023

        def outcome() -> Event | None:
            return next(filter(None, (wait.outcome() for wait in waits.values())), None)

        # A callback may write what an Equals waits for, and the host's writes fire no watch.
        by_frame = tests or any(isinstance(trigger, Equals) for trigger in triggers)
        stride = 1 if by_frame else max(frames, 1)
        event = outcome()
        while event is None and frames:
            link._run(stride, draws_all=render)
            frames -= stride
            event = outcome() or next((_at_parent(link, t) for t in tests if t(link)), None)
        if event is None:
            what = f"{' or '.join(map(describe_condition, when))} did not happen"
            reports = [wait.timeout(what, max_frames) for wait in waits.values()]
            raise WaitTimeout("\n".join(f"link[{i}]: {text}" for i, text in enumerate(reports)))
        return event


def _at_parent(link: Link, test: Callable[[Any], object]) -> Event:
    gba = link[0]
    where = gba.cycles, gba.frame_count, gba.cpu.pc, gba._caller()
    return Event(test, Setting(gba), *where, scanline=gba.scanline, context=gba._context())


class LinkWatch:
    """One trigger that is armed on several machines, as `Link.watch` returns it."""

    __module__ = "gbaemu"

    def __init__(
        self,
        machines: Sequence[GBA],
        when: Trigger,
        callback: Callable[[Event], object] | None,
        keep: int,
    ) -> None:
        with ExitStack() as stack:
            self._watches: list[Watch] = _wherever_known(
                machines, lambda gba: stack.enter_context(gba.watch(when, callback, keep=keep))
            )
            stack.pop_all()

    @property
    def count(self) -> int:
        """How often it has fired, on all machines together."""
        return sum(watch.count for watch in self._watches)

    @property
    def events(self) -> list[Event]:
        """A new list of each machine's latest events: the parent's first, and oldest first."""
        return [event for watch in self._watches for event in watch.events]

    def clear(self) -> None:
        """Forget the events so far, and count from 0 again."""
        for watch in self._watches:
            watch.clear()

    def remove(self) -> None:
        """Stop watching. It does no harm to call this twice, or from the callback."""
        for watch in self._watches:
            watch.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def __repr__(self) -> str:
        return f"<LinkWatch {self._watches[0].trigger!r}: fired {self.count:,} times>"
