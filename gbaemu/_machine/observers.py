"""Following what happens to a machine, for recordings and videos.

An observer is told of each "frame" that completes, of changed "buttons", and of a state that was
"saved" or "loaded"; a reset is "loaded" with no state. It has a watch callback's rights.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

Observer = Callable[[str, "State | None"], None]

# For each machine, how many observers need every frame drawn.
_viewers: WeakKeyDictionary[GBA, int] = WeakKeyDictionary()


class _Audience(list[Observer]):
    """Shares a machine's one hook. A lookahead takes the hook away for its duration."""

    def __call__(self, what: str, state: State | None) -> None:
        for observer in tuple(self):
            observer(what, state)


def observe(gba: GBA, observer: Observer, *, render: bool = False) -> Callable[[], None]:
    """Attach `observer`, and return the function that detaches it.

    With `render`, every frame is drawn meanwhile.
    """
    audience = gba._hook if isinstance(gba._hook, _Audience) else _Audience()
    gba._hook = audience
    audience.append(observer)
    _count_viewers(gba, +render)

    def detach() -> None:
        audience.remove(observer)
        if gba._hook is audience and not audience:
            gba._hook = None
        _count_viewers(gba, -render)

    return detach


def _count_viewers(gba: GBA, change: int) -> None:
    if change:
        _viewers[gba] = _viewers.get(gba, 0) + change
        gba._render_all = _viewers[gba] > 0
