"""A machine as a player has it: with rewind, state slots and a battery save that is kept."""

import itertools
from collections import deque
from pathlib import Path

from gbaemu import GBA, SaveWritten, State

_REWIND_STRIDE = 10  # frames between the states that rewinding passes through
_REWIND_STATES = 180  # half a minute


class Game:
    """What the window's keys do. The names of states and screenshots begin with `prefix`."""

    def __init__(self, gba: GBA, prefix: Path, *, battery: Path | None = None) -> None:
        self.gba = gba
        self.frames_played = 0
        self.slot = 1
        self._prefix = prefix
        self._battery = battery
        self._battery_seen = self._battery_now()
        self._history: deque[State] = deque(maxlen=_REWIND_STATES)
        self._slots: dict[int, State] = {}
        self._save_written = gba.watch(SaveWritten()) if battery else None
        self._writes_kept = 0

    def advance(self, buttons: int, *, render: bool = True) -> None:
        """Play one frame."""
        remember = self.frames_played % _REWIND_STRIDE == 0
        if buttons != self.gba.buttons:
            self.gba.buttons = buttons
        self.gba.step(render=render or remember)
        self.frames_played += 1
        if remember:
            self._history.append(self.gba.save_state())
        if self._save_written is not None and self._save_written.count != self._writes_kept:
            self._writes_kept = self._save_written.count
            self.keep_battery()

    def rewind(self) -> None:
        """Go back a sixth of a second, or to the oldest moment that is remembered."""
        if self._history:
            self._load(self._history.pop() if len(self._history) > 1 else self._history[0])

    def reset(self) -> None:
        """Switch off and on."""
        self.gba.reset()

    def save_slot(self) -> Path:
        """Save a state in the current slot, and return its file."""
        state = self.gba.save_state()
        state.save(self._slot_path())
        self._slots[self.slot] = state
        return self._slot_path()

    def load_slot(self) -> Path:
        """Load the current slot's state, and return its file."""
        # A recorder knows the very object that was saved, and goes back to that moment.
        self._load(self._slots.get(self.slot) or State(self._slot_path()))
        return self._slot_path()

    def screenshot(self) -> Path:
        """Save the picture under a name that is free, and return it."""
        paths = (Path(f"{self._prefix}-{number}.png") for number in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        self.gba.screenshot(path)
        return path

    def keep_battery(self) -> None:
        """Write the battery save to its file if the game has changed it."""
        if self._battery and (content := self._battery_now()) != self._battery_seen:
            self.gba.cart.export_save(self._battery)
            self._battery_seen = content

    def _load(self, state: State) -> None:
        self.gba.load_state(state)
        # A state brings its own, older battery save. The file keeps the newer one until the game
        # itself saves again.
        self._battery_seen = self._battery_now()

    def _battery_now(self) -> bytes:
        return self.gba.cart.export_save(rtc_footer=False) if self._battery else b""

    def _slot_path(self) -> Path:
        return Path(f"{self._prefix}-{self.slot}.state")
