"""Each kind of observation, against what a plain machine shows."""

import numpy as np
import pytest

from gbaemu import NoFrameError
from gbaemu.rl import SPRITE_COLUMNS
from tests.library.rl.road import LEFT, NONE, assert_same, in_game, machine, playing


def after(frames):
    gba = machine(playing())
    gba.step(frames)
    return gba


def second_observation(options, **fields):
    """That of 5 frames after the start: one of the reset, and four of a step."""
    env = in_game(options, **fields)
    observation = env.step(NONE)[0]
    assert observation in env.observation_space
    return observation


@pytest.mark.parametrize(("kind", "size"), [("rgb", (120, 80)), ("gray", None), ("gray", (84, 84))])
def test_pictures_are_the_screen(kind, size):
    seen = second_observation({"observation": kind, "size": size})
    assert_same(seen, after(5).screen(kind, size=size))


def test_max_pooling_takes_the_brighter_of_the_last_two_frames():
    earlier, later = after(4).screen(), after(5).screen()
    assert not np.array_equal(earlier, later)
    assert_same(second_observation({"max_pool": True}), np.maximum(earlier, later))


def test_chosen_layers_are_the_frame_without_the_others():
    expected = after(4).capture().recompose(hide=["bg0", "bg1", "bg3"]).rgb
    assert not np.array_equal(expected, after(5).screen())
    assert_same(second_observation({"layers": ["obj", "bg2"]}), expected)


def test_a_stack_begins_with_copies_and_has_the_oldest_first():
    env = in_game({"observation": "gray", "stack": 3})
    one, five, nine = (after(frames).screen("gray") for frames in (1, 5, 9))
    assert_same(env.step(NONE)[0], np.stack([one, one, five]))
    assert_same(env.step(NONE)[0], np.stack([one, five, nine]))
    assert_same(env.reset()[0], np.stack([one, one, one]))


def test_ram_is_ewram_and_iwram_and_draws_nothing():
    env, memory = in_game({"observation": "ram"}), after(5).mem
    assert_same(env.step(NONE)[0], np.concatenate([memory.ewram, memory.iwram]))
    with pytest.raises(NoFrameError):
        env.gba.screen()


@pytest.mark.parametrize("ram", [["player", ("[next_obstacle]", 8)], "player", ("player", 16)])
def test_ram_can_be_chosen_regions(ram):
    memory = after(5).mem
    both = memory.read("player") + memory.read("[next_obstacle]", 8)
    seen = second_observation({"observation": "ram", "ram": ram})
    assert seen.tobytes() == (both if isinstance(ram, list) else both[:16])


def test_the_sprite_table_is_that_of_the_frame():
    sprites = after(4).capture().sprites
    table = second_observation({"observation": "sprites"})
    assert 0 < sprites["visible"].sum() < 128
    for column, name in enumerate(SPRITE_COLUMNS):
        assert np.array_equal(table[:, column], sprites[name] * sprites["visible"])


def test_features_are_formulas_whose_delta_spans_a_step():
    variables = {"x": ("player", "i2"), "lives": "lives"}
    env = in_game({"observation": "features"}, variables=variables, features=["x/2", "delta(x)"])
    env.step(LEFT)
    assert_same(env.step(LEFT)[0], np.float32([-8, -8]))  # the car moves 2 a frame
    assert second_observation({"observation": "features"}, variables=variables).tolist() == [0, 3]


def test_a_dict_holds_several_kinds_and_functions():
    kinds = {"view": "gray", "corner": lambda gba: gba.screen()[0, 0], "n": lambda g: g.frame_count}
    seen = second_observation({"observation": kinds})
    assert_same(seen["view"], after(5).screen("gray"))
    assert_same(seen["corner"], after(5).screen()[0, 0])
    assert seen["n"] == after(5).frame_count
