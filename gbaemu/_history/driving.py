"""An internal API for a debugger, which keeps its watches armed and runs a little at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gbaemu._history.history import History
from gbaemu._scripting import Event, Trigger
from gbaemu._scripting.watch import arm

if TYPE_CHECKING:
    from gbaemu._gba import GBA


def stop_on(gba: GBA, trigger: Trigger, callback: Callable[[Event], object]) -> Callable[[], None]:
    """Arm a watch that ends the run after its callback, and return what removes it."""
    return arm(gba, trigger, callback, ends_run=True).remove


def advance(gba: GBA, *, draw: bool, one_instruction: bool) -> bool:
    """Run to the frame's end, and return whether a watch or the instruction ended the run."""
    return gba._run(1, draw, instructions=one_instruction)


def go_back_until(
    history: History, triggers: Sequence[Trigger], here: Sequence[Trigger] = ()
) -> Event | None:
    """Go back to the latest firing, if any. Those of `here` count even if they have just fired."""
    return history._run_back(triggers, len(history.frames), here=here)


def rewind(history: History) -> None:
    """Go back to the oldest moment."""
    history._rewind()
