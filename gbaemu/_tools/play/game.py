"""A machine as a player has it: with rewind and state slots."""

import itertools
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gbaemu import GBA, Link, State, StateError

if TYPE_CHECKING:
    from gbaemu._tools.gdb.server import Server

_REWIND_STRIDE = 10  # frames between the states that rewinding passes through
_REWIND_STATES = 180  # half a minute


class Game:
    """What the window's keys do. The names of states and screenshots begin with `prefix`."""

    def __init__(self, gba: GBA, prefix: Path, *, check_rom: bool = True) -> None:
        self.gba = gba
        self.machines: Sequence[GBA] = [gba]
        self.whole: GBA | Link = gba
        """What is run, saved and loaded."""
        self.frames_played = 0
        self.slot = 1
        self.debugger: Server | None = None
        self._prefix = prefix
        self._check_rom = check_rom
        self._history: deque[Any] = deque(maxlen=_REWIND_STATES)  # states of the whole

    @property
    def is_stopped(self) -> bool:
        """Whether it waits for gdb: to connect, or to let it go on."""
        return self.debugger is not None and not (self.debugger.running or self.debugger.was_left)

    def advance(self, *buttons: int, render: bool = True) -> None:
        """Play one frame with each player's buttons, or up to where gdb stops it."""
        if self.is_stopped:
            return
        held = self.debugger.target.held if self.debugger else 0
        remember = self.frames_played % _REWIND_STRIDE == 0
        for gba, own in zip(self.machines, buttons, strict=True):
            gba.buttons = own | held
        if self.debugger and self.debugger.running:
            self.debugger.advance()
        else:
            self.whole.step(render=render or remember)
        self.frames_played += 1
        if remember:
            self._history.append(self.whole.save_state())

    def rewind(self) -> None:
        """Go back a sixth of a second, or to the oldest moment that is remembered."""
        if self._history:
            self.whole.load_state(
                self._history.pop() if len(self._history) > 1 else self._history[0]
            )

    def reset(self) -> None:
        """Switch off and on."""
        self.whole.reset()

    def save_slot(self) -> Path:
        """Save a state in the current slot, and return its file."""
        path = self._slot_path()
        if path.exists() and self._is_of_another_rom(path):
            path = self._slot_path(own=True)
        self.whole.save_state().save(path)
        return path

    def load_slot(self) -> Path:
        """Load the current slot's state, and return its file."""
        path = self._slot_path()
        self.whole.load_state(path, check_rom=self._check_rom)
        return path

    def screenshot(self) -> Path:
        """Save the picture under a name that is free, and return it."""
        paths = (Path(f"{self._prefix}-{number}.png") for number in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        self.whole.screenshot(path)
        return path

    def _slot_path(self, *, own: bool = False) -> Path:
        """A ROM whose name another has taken in this folder adds its hash to the slot's name."""
        hashed = Path(f"{self._prefix}-{self._rom_hash()[:8]}-{self.slot}.state")
        return hashed if own or hashed.exists() else Path(f"{self._prefix}-{self.slot}.state")

    def _rom_hash(self) -> str:
        return self.gba.cart.sha1

    def _is_of_another_rom(self, path: Path) -> bool:
        try:
            return State(path).rom_sha1 != self.gba.cart.sha1
        except StateError:  # perhaps of a newer gbaemu, and in any case not ours to replace
            return True
