"""Following what happens to a machine: the seam under recordings, videos and the autosave."""

from __future__ import annotations

import atexit
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import BusyError
from gbaemu._machine.changes import CHANGES, Change, Hold, view_write

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

_Kind = TypeVar("_Kind")
_observed: weakref.WeakSet[Audience] = weakref.WeakSet()


class Observer:
    """Is told what happens to a machine, from `attach` to `detach`, except inside a lookahead.

    Its methods have the rights of a watch's callback.
    """

    draws = False
    """Whether it needs every frame drawn."""
    listens = False
    """Whether it takes the machine's samples, which the machine hands out only once."""
    runs_again = False
    """Whether it runs the machine's past again, which it could not do with a link cable."""
    looks_ahead = False
    """Whether it goes on inside a lookahead, because it changes what the game does."""
    left_at: State | None = None
    """Inside a lookahead, the state to which the machine will return."""
    forced: int | None = None
    """The buttons that it holds in place of the script's."""
    overruled = 0
    """Meanwhile, those that the script has asked for."""

    def __init__(self, gba: GBA) -> None:
        self.gba = gba

    def steer(self, buttons: int | None) -> None:
        """Hold these whatever the script asks for, or with None, give it the buttons back."""
        if self.forced is None and buttons is None:
            return
        if self.forced is None:
            self.overruled = int(self.gba.buttons)
        self.forced = buttons
        if (held := self.overruled if buttons is None else buttons) != self.gba.buttons:
            audience_of(self.gba).force(held)

    def attach(self) -> None:
        """Begin to follow the machine."""
        audience_of(self.gba).add(self)

    def detach(self) -> None:
        """Stop following it. It does no harm to call this twice."""
        audience_of(self.gba).remove(self)

    def on_frame(self) -> None:
        """A frame has ended."""

    def on_sound(self, samples: NDArray[np.int16]) -> None:
        """These are the samples of the frame that has ended, if it `listens`."""

    def on_change(self, change: Change) -> None:
        """The host has changed the machine."""

    def on_resuming(self) -> None:
        """The guest is about to run, and the host has changed the machine since it last did."""

    def on_leaving(self) -> None:
        """A reset, a loaded state or a lookahead is about to take the machine elsewhere."""

    def on_saved(self, state: State) -> None:
        """The user has taken a state."""

    def close(self) -> None:
        """Finish its work. Closing the machine calls this, and so does the end of the program."""
        self.detach()


class _Caller(Observer):
    draws = True

    def __init__(self, gba: GBA, callback: Callable[[Any], object]) -> None:
        super().__init__(gba)
        self._callback = callback

    def on_frame(self) -> None:
        self._callback(self.gba)


class FrameCallback:
    """A function that is called after every frame, as `GBA.on_frame` returns it."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, callback: Callable[[Any], object]) -> None:
        if not callable(callback):
            raise TypeError(f"callback must be a function of the GBA, not {callback!r}")
        self._caller = _Caller(gba, callback)
        self._caller.attach()

    def remove(self) -> None:
        """Stop calling it. It does no harm to call this twice, or from the callback."""
        self._caller.detach()

    def close(self) -> None:
        """The same as `remove`."""
        self.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


class Audience:
    """A machine's observers. It is the hook that the extension calls."""

    def __init__(self, gba: GBA) -> None:
        self._machine = weakref.ref(gba)  # a cycle would delay the freeing of its megabyte
        self._present: list[Observer] = []
        self._waiting: list[tuple[list[Observer], State]] = []  # for each lookahead

    @property
    def _gba(self) -> GBA:
        gba = self._machine()
        assert gba is not None
        return gba

    def add(self, observer: Observer) -> None:
        """See `Observer.attach`."""
        if observer.runs_again and self._gba._link_position is not None:
            raise BusyError("this GBA is part of a Link, so its past cannot be run again alone")
        self._gba._report_views()
        self._present.append(observer)
        _observed.add(self)
        self.connect()

    def remove(self, observer: Observer) -> None:
        """See `Observer.detach`."""
        for group in (self._present, *(group for group, _ in self._waiting)):
            if observer in group:
                group.remove(observer)
                self.connect()

    @property
    def runs_again(self) -> bool:
        """Whether one of the present observers does."""
        return any(observer.runs_again for observer in self._present)

    def of_kind(self, kind: type[_Kind]) -> list[_Kind]:
        """Return the observers of a class, also those that wait for the end of a lookahead."""
        groups = self._present, *(group for group, _ in self._waiting)
        return [each for group in groups for each in group if isinstance(each, kind)]

    def connect(self) -> None:
        """Have the machine report as much as the present observers need."""
        gba, present = self._gba, self._present
        gba._hook = self if present and not gba.closed else None
        gba._render_all = any(observer.draws for observer in present)

    def mute(self, observer: Observer) -> bool:
        """Report nothing until `connect`, if only `observer` listens and no callback can run."""
        gba = self._gba
        if self._present != [observer] or gba._has_watches:
            return False
        gba._report_views()
        gba._hook = None
        return True

    def tell(self, change: Change) -> None:
        """Report a change that has been made."""
        self._each(lambda observer: observer.on_change(change))

    def __call__(self, event: str, detail: Any) -> None:
        if event == "frame":
            listening = any(observer.listens for observer in self._present)
            samples = self._gba.read_audio() if listening else None
            self._each(lambda observer: _end_frame(observer, samples))
        elif event == "buttons":
            self._hold(int(self._gba.buttons))
        elif event == "saved":
            self._each(lambda observer: observer.on_saved(detail))
        elif event == "resuming":
            self._each(lambda observer: observer.on_resuming())
        elif event == "leaving":
            self._each(lambda observer: observer.on_leaving())
        elif event == "viewed":
            for write in detail:
                self.tell(view_write(*write))
        else:
            self.tell(CHANGES[event](*detail))

    def _hold(self, buttons: int) -> None:
        driver = next((each for each in self._present if each.forced is not None), None)
        if driver and driver.forced is not None:
            driver.overruled, buttons = buttons, driver.forced
            self.force(buttons)
        else:
            self.tell(Hold(buttons))

    def force(self, buttons: int) -> None:
        """Hold buttons that are not the script's."""
        gba = self._gba
        gba._hook = None
        gba.buttons = buttons
        self.connect()
        self.tell(Hold(buttons))

    def _each(self, notify: Callable[[Observer], None]) -> None:
        """One observer's full disk must not make another miss anything."""
        failure = None
        for observer in tuple(self._present):
            try:
                notify(observer)
            except BaseException as error:
                failure = failure or error
        if failure:
            raise failure

    @contextmanager
    def lookahead(self) -> Iterator[None]:
        """See `GBA.lookahead`. Observers that attach inside it see the machine go back."""
        state = self._gba._snapshot()
        self("leaving", None)
        waiting = [observer for observer in self._present if not observer.looks_ahead]
        for observer in waiting:
            observer.left_at = state
        self._gba._set_shadows_aside(len(self._waiting))
        self._waiting.append((waiting, state))
        self._present = [observer for observer in self._present if observer.looks_ahead]
        self.connect()
        try:
            yield
        finally:
            if not self._gba.closed:
                self._come_back()

    def _come_back(self) -> None:
        waiting, state = self._waiting.pop()
        try:
            self._gba.load_state(state)
            self._gba._take_shadows_back(len(self._waiting))
        finally:
            for observer in waiting:
                observer.left_at = None
            self._present[:0] = waiting
            self.connect()

    def close(self) -> None:
        """Close every observer, each on the machine as it knows it: outside any lookahead."""
        with ExitStack() as stack:
            if any(group for group, _ in self._waiting):
                stack.callback(self.close)
                stack.callback(self._come_back)
            for observer in self._present:
                stack.callback(observer.close)


def audience_of(gba: GBA) -> Audience:
    """Return the machine's observers."""
    if gba._audience is None:
        gba._audience = Audience(gba)
    return gba._audience


def _end_frame(observer: Observer, samples: NDArray[np.int16] | None) -> None:
    observer.on_frame()
    if observer.listens and samples is not None:
        observer.on_sound(samples)


@atexit.register
def _close_at_exit() -> None:
    """A script that never closes its machine still gets its files."""
    with ExitStack() as stack:
        for audience in _observed:
            stack.enter_context(suppress(BusyError))  # a daemon thread is still running it
            stack.callback(audience.close)
