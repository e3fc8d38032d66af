"""Rollouts on Ray: one actor for each Batch."""

import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self, Unpack

import numpy as np
from gymnasium.error import ClosedEnvironmentError
from numpy.typing import ArrayLike, NDArray

from gbaemu import _core
from gbaemu._base.integers import integer
from gbaemu._batch import MEMBER_LIMIT
from gbaemu._cartridge import RomSource
from gbaemu._gba import GBA
from gbaemu.rl._env import GBAEnv
from gbaemu.rl._env_state import EnvState
from gbaemu.rl._ray import connection
from gbaemu.rl._settings import Options, TaskSource
from gbaemu.rl._vector import GBAVectorEnv

WORKER_LIMIT = 16_384
RETRIES = 3  # of a collection whose worker died; a policy that kills it must not loop for ever

Policy = Callable[[Any, np.random.Generator], ArrayLike]


@dataclass(frozen=True, eq=False, repr=False)
class Rollout:
    """What `Rollouts.collect` returns: arrays whose first axes are (step, environment).

    Attributes:
        observations: One more than there are steps: `observations[t]` led to `actions[t]`. With a
            Dict space, a dict of such arrays.
        actions, rewards, terminated, truncated: As `step` took and gave them.
        resets: Whether the step only began a new episode, as the one after an end does. Its
            action was ignored, so leave it out of training.
        infos: The task's variables and "episode_frames" after each step.
    """

    __module__ = "gbaemu.rl"

    observations: Any
    actions: NDArray[Any]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    resets: NDArray[np.bool_]
    infos: dict[str, NDArray[np.int64]]

    def __repr__(self) -> str:
        return "<Rollout of {} steps in {} environments>".format(*self.rewards.shape)


class Rollouts:
    """Environments spread over Ray actors, each of which steps one Batch and runs the policy.

    Results equal those of one `GBAVectorEnv` of all the environments that was reset with `seed`,
    also when a worker dies: Ray restarts it, and repeats its part. It needs the extra `cluster`.

    Args:
        rom, task, options: As for `GBAEnv`. Files are read here, so workers need none of them.
        workers: How many actors there are.
        envs_per_worker: The machines of each.
        threads: The threads of each, and the CPUs that it reserves.
        seed: That of the first environment; the others count on from it.
        address: A cluster's, as `ray.init` takes it. By default this uses the Ray that the process
            is connected to, or starts one on loopback without dashboard or usage reports.
    """

    __module__ = "gbaemu.rl"

    def __init__(
        self,
        rom: RomSource | GBA,
        task: TaskSource = None,
        *,
        workers: int = 2,
        envs_per_worker: int = 8,
        threads: int = 1,
        seed: int | None = None,
        address: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        workers = integer(workers, "workers", 1, WORKER_LIMIT)
        self._width = integer(envs_per_worker, "envs_per_worker", 1, MEMBER_LIMIT)
        threads = integer(threads, "threads", 1, _core.THREAD_LIMIT)
        self.num_envs = workers * self._width
        self.seed = integer(_entropy() if seed is None else seed, "seed", 0, 1 << 128)
        # One environment is made here, so that every mistake shows before Ray starts.
        with GBAEnv(rom, task, **options) as model:
            self.single_action_space = model.action_space
            self.single_observation_space = model.observation_space
            self._actions = model._episodes.actions
            arguments = model._options | {
                "rom": model._origin,
                "task": model.task.replace(start=model._episodes.starts.states),
                "num_envs": self._width,
                "threads": threads,
            }

        with ExitStack() as stack:
            cpus = max(workers * threads, os.cpu_count() or 1)
            self._ray = ray = stack.enter_context(connection(address, cpus))
            self._arguments = ray.put(arguments)
            actor = ray.remote(num_cpus=threads, max_restarts=-1, max_task_retries=RETRIES)(_Worker)
            self._workers = [actor.remote() for _ in range(workers)]
            for worker in self._workers:
                stack.callback(ray.kill, worker)
            self._cleanup = stack.pop_all()
        self._checkpoints: list[bytes | None] = [None] * workers
        self._collections = 0

    def collect(self, policy: Policy | ArrayLike, steps: int | None = None) -> Rollout:
        """Go on for `steps` steps in every environment.

        `policy(observations, random)` runs in each worker, and returns the actions of that
        worker's environments. It should take its chance from the NumPy generator `random`, and
        remember nothing. An array of actions, (step, environment), will do instead.
        After an exception, the environments are where they were before the call.
        """
        if not self._workers:
            raise ClosedEnvironmentError("these rollouts are closed")
        if callable(policy):
            steps = integer(steps, "steps", 1, _core.MAX_COUNT)
            shares: Sequence[Any] = [self._ray.put(policy)] * len(self._workers)
        else:
            plan = np.asarray(policy)
            steps = len(np.atleast_1d(plan)) if steps is None else steps
            self._actions.masks(plan, (integer(steps, "steps", 1, _core.MAX_COUNT), self.num_envs))
            shares = np.split(plan, len(self._workers), axis=1)
        calls = [
            # In a list, the arguments stay a reference, which only a new worker fetches.
            worker.collect.remote([self._arguments], checkpoint, share, steps, self._seeds(number))
            for number, (worker, checkpoint, share) in enumerate(
                zip(self._workers, self._checkpoints, shares, strict=True)
            )
        ]
        parts, checkpoints = zip(*self._ray.get(calls), strict=True)
        self._checkpoints = list(checkpoints)
        self._collections += 1
        return Rollout(**_combine(parts, lambda arrays: np.concatenate(arrays, axis=1)))

    def _seeds(self, worker: int) -> tuple[int, np.random.SeedSequence]:
        """The seed of the worker's first environment, and that of its policy in this collection."""
        for_policy = np.random.SeedSequence(self.seed, spawn_key=(worker, self._collections))
        return self.seed + worker * self._width, for_policy

    def clone_state(self, index: int) -> EnvState:
        """Return an environment as the last collection left it, with its episode's recording."""
        worker, member = divmod(integer(index, "index", 0, self.num_envs - 1), self._width)
        checkpoint = self._checkpoints[worker]
        if checkpoint is None:
            raise ValueError("nothing has been collected yet")
        state: EnvState = pickle.loads(checkpoint)[member]
        return state

    def close(self) -> None:
        """End the actors, and Ray too if it was started for them."""
        self._workers, self._arguments = [], None
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _entropy() -> int:
    return int(np.random.default_rng().integers(1 << 62))


def _combine(items: Sequence[Any], join: Callable[[Any], Any]) -> Any:
    """Join arrays, or those under each key of nested dicts."""
    if isinstance(items[0], Mapping):
        return {key: _combine([item[key] for item in items], join) for key in items[0]}
    return join(items)


class _Worker:
    """Each call brings the states that it starts from, so Ray may repeat it on a new process."""

    _envs: GBAVectorEnv | None = None

    def collect(
        self,
        arguments: list[Any],
        checkpoint: bytes | None,
        policy: Policy | NDArray[Any],
        steps: int,
        seeds: tuple[int, np.random.SeedSequence],
    ) -> tuple[dict[str, Any], bytes]:
        if self._envs is None:
            import ray

            self._envs = GBAVectorEnv(**ray.get(arguments[0]))
        envs, random = self._envs, np.random.default_rng(seeds[1])
        if checkpoint is None:
            seen = [envs.reset(seed=seeds[0])[0]]
        else:
            seen = [envs.restore_state(pickle.loads(checkpoint))]

        rows = []
        for step in range(steps):
            actions = np.array(policy(seen[-1], random) if callable(policy) else policy[step])
            resets = envs._episodes.ended.copy()
            observations, rewards, terminated, truncated, infos = envs.step(actions)
            seen.append(observations)
            infos = {key: value for key, value in infos.items() if not key.startswith("_")}
            outcome = {"rewards": rewards, "terminated": terminated, "truncated": truncated}
            rows.append(outcome | {"actions": actions, "resets": resets, "infos": infos})
        part = _combine(rows, np.stack) | {"observations": _combine(seen, np.stack)}
        # As bytes, which the driver keeps without decoding a state.
        return part, pickle.dumps([envs.clone_state(i) for i in range(envs.num_envs)])
