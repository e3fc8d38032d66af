"""The demo's road game as the tests use it. Its rules are in docs/demo.md."""

import functools
from pathlib import Path

import numpy as np

from gbaemu import DEMO_ROM, GBA
from gbaemu.rl import GBAEnv, Task

ID = "gbaemu.rl:GBA-v0"
BOTS = Path(__file__).parents[3] / "examples" / "bots"
ROAD = Task.load(BOTS / "road.toml")
NONE, LEFT, RIGHT = range(3)


@functools.cache
def playing():
    """A state just after the start of a game."""
    gba = GBA(DEMO_ROM)
    gba.step(10)
    gba.press("START")
    return gba.save_state()


@functools.cache
def before_a_crash():
    """A state 10 frames before an idle driver loses the first life."""
    gba, states = machine(playing()), []
    while gba.mem.u8["lives"] == 3:
        states.append(gba.save_state())
        gba.step(render=False)
    return states[-10]


def machine(state):
    gba = GBA(DEMO_ROM)
    gba.load_state(state)
    return gba


def in_game(options=None, **fields):
    """An environment that starts in the game, and has been reset."""
    task = Task(**{"start": playing(), "actions": ["", "LEFT", "RIGHT"], **fields})
    env = GBAEnv(DEMO_ROM, task, **(options or {}))
    env.reset(seed=0)
    return env


def assert_same(ours, theirs):
    """Equal in structure, dtypes and every value."""
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif isinstance(ours, tuple | list) or getattr(ours, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)
