"""Formulas against the same sums in Python, and what else an environment offers a real bot."""

import pickle

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA
from gbaemu.rl import GBAEnv, GBAVectorEnv, Task, TaskError
from tests.library.rl.road import LEFT, NONE, RIGHT, ROAD, in_game, playing

SPARE = 0x0203F000  # the demo leaves it alone
VARIABLES = {"a": (SPARE, "u32"), "b": (SPARE + 4, "i32"), "row": (SPARE + 8, "u8", 4)}


def rewards(formula, *moments):
    """What each step earns, after writing (a, b, row) before it."""
    env, earned = in_game({"frame_skip": 3}, variables=VARIABLES, reward=formula), []
    for a, b, row in moments:
        env.gba.mem.write(SPARE, np.array([a, b]).astype("<u4").tobytes() + bytes(row))
        earned.append(env.step(NONE)[1])
    return earned


@pytest.mark.parametrize(
    "formula",
    [
        *("a ^ b", "a | b", "~a & 255", "a << 3", "b >> 2", "popcount(a ^ 0xF0F0)", "row[-1]"),
        *("sum(row[1:3])", "max(row) - min(row)", "row[a & 3]", "any(row) + all(row)"),
    ],
)
def test_a_formula_gives_what_python_does(formula):
    a, b, row = 0xDEADBEEE, -77, [3, 0, 255, 9]
    names = {"a": a, "b": b, "row": row, "popcount": int.bit_count}
    assert rewards(formula, (a, b, row)) == [3 * eval(formula, names)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("delta(popcount(row))", [1, 2, -3, 0]),
        ("delta(sum(row > 0))", [1, 1, -2, 0]),
        ("delta(a * a)", [25, -16, 40, -24]),
        ("delta(best(a / 2))", [2.5, 0, 1, 0]),
        ("delta(places(a, b))", [1, 1, 1, 0]),
        ("delta(places(row))", [1, 1, 0, 0]),
        ("abs(delta(delta(a)))", [10, 4, 8, 4]),
    ],
)
def test_a_formula_remembers_the_episode(formula, expected):
    moments = [(5, 0, [1, 0, 0, 0]), (3, 0, [1, 3, 0, 0]), (7, 0, [0] * 4), (5, 0, [0] * 4)]
    assert rewards(formula, *moments) == expected


@pytest.mark.parametrize("formula", ["row", "row[4]", "a[0]", "row[:2] + row", "best(row)"])
def test_a_misused_array_is_refused(formula):
    with pytest.raises(TaskError, match="array"):
        Task(variables=VARIABLES, reward=formula)


def test_tallies_and_the_users_state_travel_with_a_clone_and_a_reset_clears_tallies():
    def count(gba, before, after):
        gba.user_state.setdefault("steps", []).append(1)
        return len(gba.user_state["steps"])

    terms = {"new": "delta(places(x))", "far": "delta(best(x))", "count": count}
    env = in_game(variables={"x": ("player", "i2")}, reward=terms)
    opening = env.step(LEFT)[4]
    clone = pickle.loads(pickle.dumps(env.clone_state()))
    first = [env.step(RIGHT)[1:] for _ in range(4)]
    env.restore_state(clone)
    assert [env.step(RIGHT)[1:] for _ in range(4)] == first
    reward, _, _, info = first[-1]
    assert reward == info["reward/new"] + info["reward/far"] + 5
    assert info["reward/far"] > 0
    env.reset(seed=0)
    assert env.step(LEFT)[4]["reward/new"] == opening["reward/new"] > 0


def test_names_and_arrays_survive_a_file(tmp_path):
    task = Task(variables=VARIABLES, reward={"bits": "popcount(row)", "a": 2})
    task.save(tmp_path / "task.toml")
    assert Task.load(tmp_path / "task.toml") == task
    infos = GBAVectorEnv(DEMO_ROM, task, num_envs=2).reset()[1]
    assert (infos["row"].shape, infos["reward/a"].shape) == ((2, 4), (2,))


def test_hold_releases_the_buttons_within_a_step():
    env = in_game({"frame_skip": 5, "hold": 2})
    env.step(LEFT)
    assert env.recording().inputs[-5:].tolist() == [32, 32, 0, 0, 0]


def test_tiles_are_the_grids_of_the_layers_that_are_on():
    env = in_game({"observation": "tiles"})
    tiles = env.step(LEFT)[0]
    grids = [env.gba.tile_grid(f"bg{n}") for n in range(4)]
    assert (tiles == [np.where(grid["enabled"], grid["tile"], -1) for grid in grids]).all()
    assert tiles.max() > 0


def test_an_undrawn_clone_shows_its_own_frame():
    blind, seeing = in_game({"observation": "ram"}), in_game()
    for action in (LEFT, LEFT, RIGHT):
        blind.step(action)
        expected = seeing.step(action)[0]
    assert (in_game().restore_state(blind.clone_state()) == expected).all()


def test_a_start_does_not_override_a_save_in_silence():
    save = bytes(range(256)) * 128
    with pytest.raises(TaskError, match="holds another save"):
        GBAEnv(DEMO_ROM, Task(start=playing()), save=save)
    GBAEnv(DEMO_ROM, Task(start=GBA(DEMO_ROM, save=save).save_state()), save=save)


def test_a_vector_reaches_each_environment():
    envs = GBAVectorEnv(DEMO_ROM, ROAD, num_envs=2)
    envs.reset(seed=0)
    envs.set_attr("level", [1, 2])
    assert envs.get_attr("level") == (1, 2)
    assert envs.get_attr("gba") == tuple(envs.batch)
    envs.call("restore_state", envs.call("clone_state")[1])
    assert envs.call("level") == (2, 2)
    with pytest.raises(AttributeError, match="settled"):
        envs.set_attr("frame_skip", 2)


def test_a_rom_is_found_by_its_hash(tmp_path):
    task = Task(rom_sha1=GBA(DEMO_ROM).cart.sha1)
    (tmp_path / "a.gba").write_text("no ROM")
    with pytest.raises(FileNotFoundError, match=task.rom_sha1):
        GBAEnv(tmp_path, task)
    (tmp_path / "b.GBA").write_bytes(DEMO_ROM.read_bytes())
    assert GBAEnv(tmp_path, task).gba.cart.sha1 == task.rom_sha1


def test_stable_baselines_gets_the_last_observation_of_an_episode():
    pytest.importorskip("stable_baselines3")
    envs = GBAVectorEnv(DEMO_ROM, ROAD.replace(max_frames=4), num_envs=2).to_sb3()
    envs.reset()
    _, _, dones, infos = envs.step(np.array([0, 1]))
    assert dones.all()
    assert infos[1]["TimeLimit.truncated"]
    assert infos[1]["terminal_observation"].shape == (160, 240, 3)
    assert (infos[1]["episode_frames"], envs.reset_infos[1]["episode_frames"]) == (4, 0)
