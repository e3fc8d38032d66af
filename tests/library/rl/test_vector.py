"""The vector environment, against Gymnasium's SyncVectorEnv of single ones."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from gbaemu import DEMO_ROM, GBA, Exec
from gbaemu.rl import GBAVectorEnv
from tests.library.rl.road import ID, ROAD, assert_same

# Short episodes of different lengths, which end in both ways.
TASK = ROAD.replace(
    variables={**ROAD.variables, "points": Exec("add_score")},
    reward=[*ROAD.reward, "0.1 * delta(x)"],
    terminate="abs(x) >= 14",
    max_frames=18,
)
OPTIONS = {
    "rom": DEMO_ROM,
    "task": TASK,
    "observation": ["gray", "features", "sprites"],
    "size": (21, 21),
    "stack": 2,
    "max_pool": True,
    "sticky": 0.25,
    "noop_max": 3,
}


def pair(mode, **changes):
    options = OPTIONS | changes
    ours = gym.make_vec(ID, 3, autoreset_mode=mode, threads=2, **options)
    return ours, gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "changes",
    [{}, {"observation": "features", "size": None, "stack": None, "max_pool": False}],
    ids=["stacked", "plain"],
)
def test_it_equals_sync_vector_env(mode, changes):
    ours, theirs = pair(mode, **changes, max_episode_steps=4 if changes else None)
    assert type(ours) is GBAVectorEnv
    for name in ("action_space", "single_action_space", "observation_space", "metadata"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert_same(ours.reset(seed=7), theirs.reset(seed=7))
    ends = np.zeros(2, int)
    for actions in np.random.default_rng(0).integers(3, size=(20, 3)):
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        ends += np.sum(result[2:4], axis=1)
        if mode is AutoresetMode.DISABLED and (over := result[2] | result[3]).any():
            assert_same(*(envs.reset(options={"reset_mask": over}) for envs in (ours, theirs)))
    assert ends.all()


def test_seeds_can_be_a_list_and_a_mask_spares_the_others():
    ours, theirs = pair(AutoresetMode.NEXT_STEP)
    mask = np.array([False, True, True])
    for call in (
        lambda envs: envs.reset(seed=[5, 1, 9]),
        lambda envs: envs.step([0, 1, 2]),
        lambda envs: envs.reset(seed=[4, None, 2], options={"reset_mask": mask}),
        lambda envs: envs.step([2, 1, 0]),
    ):
        assert_same(call(ours), call(theirs))


def test_without_autoreset_an_ended_episode_cannot_be_stepped():
    envs = GBAVectorEnv(DEMO_ROM, {"max_frames": 4}, num_envs=2, autoreset_mode="Disabled")
    envs.reset()
    envs.step([0, 0])
    with pytest.raises(ResetNeeded, match=r"environments \[0, 1\]"):
        envs.step([0, 0])


def test_wrong_arguments_step_nothing():
    envs = GBAVectorEnv(num_envs=2, **OPTIONS)
    envs.reset(seed=0)
    before = [gba.cycles for gba in envs.batch]
    for call, message in [
        (lambda: envs.step(1), r"shape \(2,\), not \(\)"),
        (lambda: envs.step([[0], [1]]), r"shape \(2,\), not \(2, 1\)"),
        (lambda: envs.step([0, 3]), "3 is not a choice"),
        (lambda: envs.reset(seed=[1]), "one seed or 2"),
        (lambda: envs.reset(options={"reset_mask": np.zeros(2, bool)}), "a True"),
        (lambda: envs.reset(options={"mask": 1}), "there are: start, reset_mask"),
        (lambda: envs.reset(options={"start": 1}), "from 0 to 0"),
        (lambda: envs.restore_state([envs.clone_state(0)]), "one state or 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert [gba.cycles for gba in envs.batch] == before


def test_gymnasiums_statistics_and_rendering_work_on_it():
    envs = gym.make_vec(
        ID, 2, rom=DEMO_ROM, task={"reward": "1", "max_frames": 6}, render_mode="rgb_array"
    )
    envs = gym.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset()
    for _ in range(5):
        observations, *_, infos = envs.step([0, 0])
    assert infos["episode"]["r"].tolist() == [6, 6]
    assert_same(envs.render(), tuple(observations))


def test_one_clone_branches_into_chosen_members():
    envs = GBAVectorEnv(num_envs=3, **OPTIONS)
    envs.reset(seed=0)
    envs.restore_state(envs.clone_state(0), [2])
    for _ in range(8):  # through an autoreset
        envs.step([1, 1, 1])
    first, second, third = (gba.save_state().digest for gba in envs.batch)
    assert first == third != second


def test_a_pickle_goes_on_like_the_original():
    envs = GBAVectorEnv(num_envs=2, **OPTIONS)
    envs.reset(seed=0)
    envs.step([1, 0])
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(6):
        assert_same(twin.step([1, 0]), envs.step([1, 0]))


def test_an_episode_can_be_exported_after_its_autoreset():
    envs = GBAVectorEnv(num_envs=2, autoreset_mode="SameStep", **OPTIONS)
    envs.reset(seed=0)
    while not (step := envs.step([0, 0]))[3][1]:
        pass
    gba = GBA(DEMO_ROM)
    envs.recording(1, previous=True).replay(gba)
    assert gba.mem.u32["random_state"] == step[4]["final_info"]["seed"][1]
