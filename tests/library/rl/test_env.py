"""One environment, against Gymnasium's checker and a plain machine given the same buttons."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.utils.env_checker import check_env

from gbaemu import DEMO_ROM, GBA, Button, Recording, Scanline, StateError
from gbaemu.rl import GBAEnv, Task
from tests.library.rl.road import (
    ID,
    LEFT,
    NONE,
    RIGHT,
    ROAD,
    assert_same,
    in_game,
    machine,
    playing,
)

CHANCE = {"sticky": 0.5, "noop_max": 5, "observation": "gray", "size": (30, 20), "stack": 2}


def digest(gba):
    return gba.save_state().digest


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"task": ROAD, "max_pool": True, "render_mode": "rgb_array", **CHANCE},
        {"task": ROAD, "observation": "features"},
        {"observation": ["ram", "sprites"], "task": {"actions": "buttons"}},
    ],
)
def test_it_passes_the_checker(options):
    check_env(gym.make(ID, rom=DEMO_ROM, **options).unwrapped)


def test_the_id_needs_no_import():
    code = f"import gymnasium; gymnasium.make({ID!r}, rom={str(DEMO_ROM)!r}).reset()"
    code += "; import sys; assert 'ray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_step_is_its_frames_on_a_plain_machine():
    env, gba = in_game({"frame_skip": 3}), machine(playing())
    gba.step()  # a reset runs the frame that it shows
    for action, buttons in [(LEFT, "LEFT"), (NONE, ""), (RIGHT, "RIGHT")]:
        observation, *_, info = env.step(action)
        gba.buttons = buttons
        gba.step(3)
        assert np.array_equal(observation, gba.screen())
    assert digest(env.gba) == digest(gba)
    assert info == {"episode_frames": 9}


@pytest.mark.parametrize(
    ("actions", "space", "action", "held"),
    [
        (["", "a + right"], gym.spaces.Discrete(2), np.int64(1), "A+RIGHT"),
        ([["", "UP"], ["A", "B", "L"]], gym.spaces.MultiDiscrete([2, 3]), [1, 2], "UP+L"),
        ("buttons", gym.spaces.MultiBinary(10), np.eye(10, dtype=np.float32)[5], "LEFT"),
    ],
)
def test_each_kind_of_action_set_holds_its_buttons(actions, space, action, held):
    env = in_game(actions=actions)
    env.step(action)
    assert env.action_space == space
    assert env.gba.buttons == sum(Button[name] for name in held.split("+"))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        ([1], ValueError, r"shape \(\), not \(1,\)"),
        (3, ValueError, r"3 is not a choice of Discrete\(3\)"),
        (-1, ValueError, "-1 is not a choice"),
        (0.5, TypeError, "whole numbers"),
        ("LEFT", TypeError, "whole numbers"),
        (None, TypeError, "whole numbers"),
    ],
)
def test_a_wrong_action_steps_nothing(action, error, message):
    env = in_game()
    before = digest(env.gba)
    with pytest.raises(error, match=message):
        env.step(action)
    assert digest(env.gba) == before
    env.step(NONE)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"frameskip": 2}, TypeError, "did you mean 'frame_skip'"),
        ({"reward": "1"}, TypeError, r"task=Task\(reward="),
        ({"frame_skip": 0}, ValueError, "frame_skip must be from 1"),
        ({"sticky": 25}, ValueError, "probability"),
        ({"observation": "grey"}, ValueError, "did you mean 'gray'"),
        ({"observation": "features"}, ValueError, "needs a task"),
        ({"observation": ["rgb", "gray"]}, ValueError, "one picture"),
        ({"observation": "ram", "size": (84, 84)}, ValueError, "shrinks pictures"),
        ({"observation": "ram", "max_pool": True}, ValueError, "max_pool needs"),
        ({"size": (300, 84)}, ValueError, "width"),
        ({"layers": ["bg7"]}, ValueError, "bg7"),
        ({"render_mode": "ansi"}, ValueError, "rgb_array"),
        ({"task": 3}, TypeError, "task must be"),
    ],
)
def test_a_wrong_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        GBAEnv(DEMO_ROM, **options)


def test_a_start_of_another_rom_is_refused_when_the_environment_is_made():
    with pytest.raises(StateError, match="start 0: the state is of another ROM"):
        GBAEnv(DEMO_ROM.read_bytes() + b"more", Task(start=playing()))


def test_it_must_be_reset_and_open():
    env = GBAEnv(DEMO_ROM)
    for call in (lambda: env.step(0), env.clone_state, env.recording):
        with pytest.raises(ResetNeeded):
            call()
    env.close()
    env.close()
    with pytest.raises(ClosedEnvironmentError):
        env.reset()


def test_a_machine_given_as_the_rom_is_the_start_and_stays_untouched():
    gba = machine(playing())
    env = GBAEnv(gba, Task(variables=["lives"]))
    assert env.reset()[1]["lives"] == 3
    env.step(0)
    env.close()
    assert digest(gba) == playing().digest


def test_every_kind_of_start_leads_to_its_place(tmp_path):
    def in_mid_frame(gba):
        gba.step(7)
        gba.run_until(Scanline(80))

    playing().save(tmp_path / "game.state")
    starts = [tmp_path / "game.state", bytes(playing()), Recording([0] * 5), in_mid_frame]
    env, gba = in_game(start=starts), GBA(DEMO_ROM)
    in_mid_frame(gba)
    frames = []
    for number in range(4):
        env.reset(options={"start": number})
        frames.append(env.gba.frame_count)
    assert frames == [15, 15, 6, gba.frame_count + 2]
    picked = {env.reset(seed=seed) and env.gba.frame_count for seed in range(20)}
    assert picked == set(frames)


def test_random_starts_run_from_none_to_noop_max_further_frames():
    env = in_game({"noop_max": 2, "observation": "sprites"})
    assert {env.reset(seed=seed) and env.gba.frame_count - 15 for seed in range(20)} == {0, 1, 2}


def test_a_seed_decides_the_randomized_variables():
    env = GBAEnv(DEMO_ROM, ROAD, observation="features")
    first, other, again = (env.reset(seed=seed)[1] for seed in (1, 2, 1))
    assert first == again
    assert first["seed"] != other["seed"]
    assert first["lives"] == 3


def test_sticky_actions_delay_a_change_frame_by_frame():
    env = in_game({"sticky": 0.25, "frame_skip": 2, "observation": "sprites"})
    for _ in range(200):
        env.step(LEFT if env.gba.buttons != Button.LEFT else RIGHT)
    inputs = env.recording().inputs
    kept = (inputs[1:] == inputs[:-1]).reshape(-1, 2)
    assert 0.15 < kept[:, 0].mean() < 0.35
    assert 0.01 < kept.all(axis=1).mean() < 0.13  # 0.25 squared


def play(env, steps=6):
    return [env.step(step % 3) for step in range(steps)]


def test_a_restored_clone_has_the_same_future_with_its_chance():
    env, other = (GBAEnv(DEMO_ROM, ROAD, **CHANCE) for _ in range(2))
    env.reset(seed=3)
    seen = play(env)[-1][0]
    state = env.clone_state()
    future = play(env), str(env.recording()), env.reset()
    for target, clone in [(env, state), (other, pickle.loads(pickle.dumps(state)))]:
        assert_same(target.restore_state(clone), seen)
        assert_same((play(target), str(target.recording()), target.reset()), future)


def test_a_clone_restored_without_its_chance_has_other_futures():
    env = in_game({"sticky": 0.5, "observation": "sprites"})
    state, futures = env.clone_state(), set()
    for _ in range(3):
        env.restore_state(state, random=False)
        play(env)
        futures.add(env.recording().inputs.tobytes())
    assert len(futures) == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_whole_environment_can_be_copied_in_mid_episode(duplicate):
    env = gym.make(ID, rom=DEMO_ROM, task=ROAD, layers=["obj"], **CHANCE)
    env.reset(seed=1)
    play(env)
    twin = duplicate(env)
    assert_same(play(twin), play(env))


def test_a_machines_state_is_no_clone():
    with pytest.raises(TypeError, match="clone_state"):
        in_game().restore_state(playing())


def test_an_exported_episode_replays_on_a_plain_machine(tmp_path):
    def cheat(gba, random):
        gba.mem.u32["best_score"] = int(random.integers(1000))

    env = GBAEnv(DEMO_ROM, ROAD.replace(on_reset=cheat, max_frames=22), **CHANCE)
    env.reset(seed=5)
    play(env)
    end = digest(env.gba)
    env.reset()
    env.recording(previous=True).save(tmp_path / "episode.txt")
    gba = GBA(DEMO_ROM)
    Recording.load(tmp_path / "episode.txt").replay(gba)
    assert digest(gba) == end


def test_render_gives_the_whole_screen_whatever_is_observed():
    env, gba = in_game({"observation": "ram", "render_mode": "rgb_array"}), machine(playing())
    env.step(NONE)
    gba.step(5)
    assert np.array_equal(env.render(), gba.screen())
    assert env.metadata["render_fps"] == pytest.approx(59.7275 / 4, abs=1e-3)


def test_record_video_films_an_episode(tmp_path):
    moviepy = pytest.importorskip("moviepy", reason="RecordVideo needs MoviePy")
    env = gym.make(ID, rom=DEMO_ROM, task=ROAD, render_mode="rgb_array")
    with gym.wrappers.RecordVideo(env, str(tmp_path / "videos")) as env:
        env.reset(seed=0)
        screens = [env.unwrapped.gba.screen()]
        for _ in range(14):
            env.step(LEFT)
            screens.append(env.unwrapped.gba.screen())
    with moviepy.VideoFileClip(str(next(tmp_path.glob("videos/*.mp4")))) as clip:
        assert clip.size == [240, 160]
        assert clip.duration == pytest.approx(1, abs=0.1)
        filmed = [frame.astype(int) for frame in clip.iter_frames()]
    # The codec is lossy, and MoviePy's rounding of the duration can drop the last frame.
    nearest = [np.abs(frame - screens).mean(axis=(1, 2, 3)).argmin() for frame in filmed]
    assert nearest[:14] == list(range(14))
