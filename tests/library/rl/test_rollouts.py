"""Rollouts on a real local Ray, against one vector environment. Run with `pytest --slow`."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError

from gbaemu import DEMO_ROM, GBA, SymbolError
from gbaemu.rl import GBAVectorEnv, Rollouts
from tests.library.rl.road import ROAD, assert_same

TASK = ROAD.replace(max_frames=30)
OPTIONS = {"observation": ["gray", "features"], "size": (12, 8), "stack": 2, "sticky": 0.25}


def test_a_mistake_shows_before_ray_is_needed():
    with pytest.raises(SymbolError, match="score"):
        Rollouts(DEMO_ROM, {"variables": ["scroe"]})


class Mirror:
    """Takes a local vector environment through each rollout, and demands the same results."""

    def __init__(self, seed):
        self.envs = GBAVectorEnv(DEMO_ROM, TASK, num_envs=4, **OPTIONS)
        self.seen, _ = self.envs.reset(seed=seed)
        self.ended = np.zeros(4, bool)

    def check(self, rollout):
        for t, actions in enumerate(rollout.actions):
            assert_same({key: part[t] for key, part in rollout.observations.items()}, self.seen)
            assert_same(rollout.resets[t], self.ended)
            self.seen, *outcome, infos = self.envs.step(actions)
            assert_same([rollout.rewards[t], rollout.terminated[t], rollout.truncated[t]], outcome)
            assert_same(rollout.infos["score"][t], infos["score"])
            self.ended = outcome[1] | outcome[2]
        assert_same({key: part[-1] for key, part in rollout.observations.items()}, self.seen)
        return rollout


@pytest.fixture(scope="module")
def pair():
    ray = pytest.importorskip("ray", reason="needs the extra 'cluster'")
    with Rollouts(DEMO_ROM, TASK, workers=2, envs_per_worker=2, seed=11, **OPTIONS) as rollouts:
        yield rollouts, Mirror(11)
    assert not ray.is_initialized()
    with pytest.raises(ClosedEnvironmentError):
        rollouts.collect(np.zeros((1, 4), int))


@pytest.mark.slow
def test_the_local_ray_is_on_loopback_without_its_dashboard(pair):
    import ray

    assert [node["NodeManagerAddress"] for node in ray.nodes()] in (["127.0.0.1"], ["::1"])
    assert "dashboard" not in ray._private.worker._global_node.all_processes


@pytest.mark.slow
def test_results_equal_local_ones_from_one_collection_to_the_next(pair):
    rollouts, mirror = pair
    first = mirror.check(rollouts.collect(lambda seen, random: random.integers(3, size=2), 12))
    assert first.resets.any()
    assert not np.array_equal(first.actions[:, :2], first.actions[:, 2:])
    plan = np.arange(20).reshape(5, 4) % 3
    assert_same(mirror.check(rollouts.collect(plan)).actions, plan)

    gba = GBA(DEMO_ROM)
    rollouts.clone_state(3).recording().replay(gba)
    assert gba.save_state().digest == mirror.envs.batch[3].save_state().digest


@pytest.mark.slow
def test_a_failed_collection_changes_nothing(pair):
    rollouts, mirror = pair
    with pytest.raises(ValueError, match=r"shape \(3, 4\)"):
        rollouts.collect(np.zeros((3, 2), int))
    with pytest.raises(ValueError, match="not a choice"):
        rollouts.collect(lambda seen, random: random.integers(5, size=2), 50)
    mirror.check(rollouts.collect(np.ones((3, 4), int)))


@pytest.mark.slow
def test_results_equal_local_ones_after_a_worker_is_killed_in_mid_rollout(pair, tmp_path):
    rollouts, mirror = pair
    folder, calls = str(tmp_path), []

    def fatal_once(seen, random):
        Path(folder, f"{os.getpid()}.worker").touch()
        calls.append(None)
        if len(calls) == 4:
            try:
                Path(folder, "killed").touch(exist_ok=False)
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            except FileExistsError:
                pass
        return random.integers(3, size=2)

    mirror.check(rollouts.collect(fatal_once, 10))
    assert len(list(tmp_path.glob("*.worker"))) == 3
    mirror.check(rollouts.collect(np.zeros((3, 4), int)))


@pytest.mark.slow
def test_an_address_joins_a_running_ray_and_leaves_it_running(pair):
    import ray

    address = ray.get_runtime_context().gcs_address
    with pytest.raises(ValueError, match="connected to a Ray already"):
        Rollouts(DEMO_ROM, address=address + "0")
    rollouts, mirror = pair
    Rollouts(DEMO_ROM, workers=1, address=address).close()
    mirror.check(rollouts.collect(np.zeros((1, 4), int)))
