"""Where episodes begin."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.integers import integer
from gbaemu._gba import GBA
from gbaemu._internal import number_type_of
from gbaemu._machine.buttons import parse_masks
from gbaemu._machine.state import State
from gbaemu._recording.recording import Recording
from gbaemu.rl._errors import within
from gbaemu.rl._task import Start, Task
from gbaemu.rl._variables import Variable, type_of

NOOP_LIMIT = 10_000
VISIBLE_LINES = 160


def _finish_frame(gba: GBA) -> None:
    """Leave the visible lines, so that the next frame can be drawn whole."""
    if gba.scanline < VISIBLE_LINES:
        gba.buttons = 0
        gba.step(render=False)


def _reach(start: Start | None, origin: GBA) -> State:
    with origin.copy() as gba:
        if isinstance(start, Recording):
            start.replay(gba, render=False)
        elif callable(start):
            start(gba)
        elif start is not None:
            gba.load_state(start)
        _finish_frame(gba)
        return gba.save_state()


class Starts:
    """A task's starting states, and the chance that makes each episode differ."""

    def __init__(self, task: Task, origin: GBA, noop_max: int) -> None:
        self._noop_max = integer(noop_max, "noop_max", 0, NOOP_LIMIT)
        self._opening = parse_masks(task._items("opening"))
        self._on_reset = task.on_reset
        self._seeds = {
            name: (variable, type_of(variable, origin).size)
            for name in task._items("randomize")
            if isinstance(variable := task._variables[name], Variable)
        }
        self.states: list[State] = []
        for number, start in enumerate(task._items("start") or [None]):
            with within(f"start {start.name if isinstance(start, Path) else number}"):
                self.states.append(_reach(start, origin))
                self._check_seeds(self.states[-1], origin)

    def _check_seeds(self, state: State, origin: GBA) -> None:
        """Refuse now what a reset could not write, which might be hours into a training run."""
        with origin.copy() as gba:
            gba.load_state(state)
            for name, (variable, size) in self._seeds.items():
                with within(f"randomize: {name}"):
                    gba.mem.write(variable.addr, gba.mem.read(variable.addr, size))

    def choose(self, number: object) -> State:
        """Return the state that `options={"start": number}` asks for."""
        return self.states[integer(number, "the option 'start'", 0, len(self.states) - 1)]

    def begin(
        self, gba: GBA, random: np.random.Generator, state: State | None
    ) -> tuple[State, NDArray[np.uint16]]:
        """Put a machine at a start. Return its state, and the inputs that complete the reset."""
        state = state or self.states[random.integers(len(self.states))]
        gba.load_state(state)
        for variable, size in self._seeds.values():
            _scramble(gba, variable, size, random)
        if self._on_reset:
            self._on_reset(gba, random)
            _finish_frame(gba)
        if self._seeds or self._on_reset:
            state = gba.save_state()  # where the episode's recording begins
        noops = random.integers(self._noop_max + 1)
        # The last frame is the one that is observed: a state need not have a picture.
        return state, np.concatenate([np.zeros(noops, np.uint16), self._opening, _NO_BUTTONS])


_NO_BUTTONS = np.zeros(1, np.uint16)


def _scramble(gba: GBA, variable: Variable, size: int, random: np.random.Generator) -> None:
    data = np.frombuffer(random.bytes(size), np.uint8)
    own = variable.mask
    if not variable.dtype and (bits := number_type_of(gba, variable.addr)[1]):
        own = bits.mask & (-1 if own is None else own) << bits.shift
    if own is not None:
        mask = np.frombuffer(own.to_bytes(8, "little"), np.uint8)[:size]
        mask = mask[::-1] if str(variable.dtype).startswith(">") else mask
        data = data & mask | np.frombuffer(gba.mem.read(variable.addr, size), np.uint8) & ~mask
    gba.mem.write(variable.addr, data)
