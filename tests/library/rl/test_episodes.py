"""An episode's recording holds all that happened, and a clone fits any task and observation."""

import pickle

import numpy as np
import pytest

pytest.importorskip("gymnasium", reason="needs the extra 'rl'")

from gbaemu import DEMO_ROM, GBA, DivergenceError, Recording, Scanline
from gbaemu.rl import GBAEnv, GBAVectorEnv, Task
from tests.support.probe import PROBE, digest, probe

START = Recording.parse("10 START\n12 -\n14 end")
SCORE = Task(variables={"x": "score"}, reward={"x": 1}, start=START, actions=["", "LEFT"])


def replayed(recording, rom=DEMO_ROM):
    gba = GBA(rom)
    Recording.parse(str(recording)).replay(gba)
    return gba


def play(env, steps):
    return [env.step(step % 2) for step in range(steps)]


def test_what_a_reward_function_writes_is_in_the_recording_and_is_checked():
    def cheat(gba, before, after):
        gba.mem.view("score", "u32")[0] += 100
        return 0

    env = GBAEnv(DEMO_ROM, SCORE.replace(reward=cheat), observation="features")
    env.reset(seed=0)
    play(env, 20)
    clone = pickle.loads(pickle.dumps(env.clone_state()))
    for recording in (env.recording(), clone.recording()):
        assert digest(replayed(recording)) == digest(env.gba)
    expected = digest(env.gba)
    env.reset()
    lines = str(env.recording(previous=True)).splitlines()
    assert digest(replayed("\n".join(lines))) == expected
    with pytest.raises(DivergenceError):
        replayed("\n".join(line for line in lines if " write " not in line))


def test_an_episode_survives_whatever_is_done_to_its_machine():
    envs = GBAVectorEnv(PROBE, Task(actions=["", "A", "B"]), num_envs=2, observation="ram")
    envs.reset(seed=0)
    gba = envs.batch[1]
    meddling = [
        lambda: gba.step_instruction(50),
        lambda: gba.call("on_frame"),
        lambda: gba.press("START"),
        lambda: envs.batch.step("UP", 2),
        gba.reset,
        lambda: gba.load_state(probe(7).save_state()),
        lambda: gba.watch(Scanline(30), lambda _: gba.mem.write(0x02000000, [gba.frame_count])),
    ]
    for step, meddle in enumerate(meddling):
        envs.step([1, step % 3])
        meddle()
        envs.step([2, 1])
    for index, member in enumerate(envs.batch):
        assert digest(replayed(envs.recording(index), PROBE)) == digest(member)


def test_a_long_episode_has_checks_on_the_way():
    env = GBAEnv(DEMO_ROM, SCORE, observation="features", frame_skip=100)
    env.reset(seed=0)
    play(env, 13)
    assert str(env.recording()).count(" check ") == 3


def test_a_clone_of_another_task_pays_no_reward_for_the_difference():
    other = GBAEnv(DEMO_ROM, SCORE.replace(variables={"x": "random_state"}), observation="features")
    env = GBAEnv(DEMO_ROM, SCORE, observation="features")
    for each in (other, env):
        each.reset(seed=0)
        play(each, 10)
    score = env.gba.mem.u32["score"]
    expected = [step[1] for step in play(env, 5)]
    assert env.restore_state(other.clone_state()).tolist() == [score]
    assert [step[1] for step in play(env, 5)] == expected


def test_a_clone_moves_between_observations():
    kinds = [
        {"observation": "ram", "ram": ["score"]},
        {"observation": "ram", "ram": ["random_state"]},
        {"observation": ["rgb", "ram"], "ram": ["score"], "stack": 2},
        {"observation": "gray"},
    ]
    envs = [GBAEnv(DEMO_ROM, SCORE, **options) for options in kinds]
    shown = []
    for env in envs:
        env.reset(seed=0)
        shown.append(play(env, 10)[-1][0])
    score, random, stacked, gray = envs
    assert np.array_equal(random.restore_state(score.clone_state()), shown[1])
    assert np.array_equal(gray.restore_state(stacked.clone_state()), shown[3])
    seen = stacked.restore_state(score.clone_state())
    assert digest(stacked.gba) == digest(score.gba)
    assert np.array_equal(seen["rgb"], [shown[2]["rgb"][-1]] * 2)
    assert np.array_equal(seen["ram"], [shown[0]] * 2)


def test_flags_are_not_taken_for_the_indices_of_environments():
    envs = GBAVectorEnv(DEMO_ROM, num_envs=4, observation="ram")
    envs.reset()
    with pytest.raises(ValueError, match="boolean mask"):
        envs.restore_state(envs.clone_state(0), np.uint8([1, 0, 1, 0]))
