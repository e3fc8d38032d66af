"""Triggers that stay armed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from gbaemu import _core
from gbaemu._base.integers import integer
from gbaemu._scripting.event import Event, Setting
from gbaemu._scripting.triggers import Trigger, compile_trigger

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MOST_KEPT = 10_000_000


def require_trigger(when: object, accepted: str) -> Trigger:
    """Return `when` if it is a trigger, or else say what to write."""
    if isinstance(when, Trigger):
        return when
    if isinstance(when, type) and issubclass(when, Trigger):
        raise TypeError(f"a trigger needs its brackets: {when.__name__}(...)")
    hint = f"Exec({when!r}) or Write({when!r})" if isinstance(when, str) else "Write('score')"
    raise TypeError(f"expected {accepted}, such as {hint}, not {type(when).__name__}")


def arm(
    gba: "GBA",
    trigger: Trigger,
    callback: Callable[[Event], object] | None = None,
    *,
    keep: int = 0,
    ends_run: bool = False,
) -> _core.WatchHandle:
    """Arm a trigger. With `ends_run`, the run in progress ends after the callback."""
    compiled = compile_trigger(gba, trigger)
    setting = Setting(gba, getattr(trigger, "addr", None))
    return gba._add_watch(compiled, Event, trigger, setting, callback, keep, ends_run)


class Watch:
    """An armed trigger, as `GBA.watch` returns it.

    It stays armed, across `reset` and `load_state` too, until `remove`, the end of its `with`
    block, or `close`. Its count and events can still be read after that.
    """

    __module__ = "gbaemu"
    __slots__ = ("_handle", "_trigger")

    def __init__(
        self, gba: "GBA", when: Trigger, callback: Callable[[Event], object] | None, keep: int
    ) -> None:
        self._trigger = require_trigger(when, "a trigger")
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be a function of an Event, not {callback!r}")
        self._handle = arm(gba, when, callback, keep=integer(keep, "keep", 0, _MOST_KEPT))

    @property
    def trigger(self) -> Trigger:
        """What it watches."""
        return self._trigger

    @property
    def count(self) -> int:
        """How often it has fired."""
        return self._handle.counts()[0]

    @property
    def events(self) -> list[Event]:
        """A new list of the latest events, oldest first."""
        return self._handle.events()

    @property
    def dropped(self) -> int:
        """How many earlier events have made room for those in `events`."""
        count, kept = self._handle.counts()
        return count - kept

    def clear(self) -> None:
        """Forget the events so far, and count from 0 again."""
        self._handle.clear()

    def remove(self) -> None:
        """Stop watching. It does no harm to call this twice, or from the callback."""
        self._handle.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def __repr__(self) -> str:
        removed = "" if self._handle.armed else ", removed"
        return f"<Watch {self._trigger!r}: fired {self.count:,} times{removed}>"
