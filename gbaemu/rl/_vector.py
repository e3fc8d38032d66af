"""The Gymnasium vector environment on a Batch."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from gbaemu._base.integers import integer
from gbaemu._batch import MEMBER_LIMIT, Batch, choose_members
from gbaemu._cartridge import RomSource
from gbaemu._gba import GBA
from gbaemu._machine.state import check_pickle_version
from gbaemu._recording.recording import Recording
from gbaemu.rl._env import GBAEnv
from gbaemu.rl._env_state import PICKLE_VERSION, EnvState
from gbaemu.rl._episodes import Episodes
from gbaemu.rl._errors import unknown
from gbaemu.rl._member import Member
from gbaemu.rl._rules import Flags
from gbaemu.rl._settings import Options, TaskSource, settle
from gbaemu.rl._task import NO_LIMIT

_ALL = slice(None)


class GBAVectorEnv(VectorEnv[Any, Any, Any]):
    """Many environments on native threads: what `gymnasium.make_vec("gbaemu.rl:GBA-v0")` makes.

    Its results equal those of a `SyncVectorEnv` of `GBAEnv`s with the same seeds.

    Args:
        rom, task, options: As for `GBAEnv`.
        num_envs: How many machines there are.
        threads: How many step them; by default one for each core.
        autoreset_mode: Gymnasium's `AutoresetMode`, or its value: "NextStep", "SameStep" or
            "Disabled".
        max_episode_steps: A time limit in steps, as the `TimeLimit` wrapper sets one.
    """

    __module__ = "gbaemu.rl"
    metadata = GBAEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        rom: RomSource | GBA,
        task: TaskSource = None,
        *,
        num_envs: int = 1,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.num_envs = integer(num_envs, "num_envs", 1, MEMBER_LIMIT)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self._max_steps = None
        if max_episode_steps not in (None, -1):  # as in gymnasium.make, -1 is no limit
            self._max_steps = integer(max_episode_steps, "max_episode_steps", 1, NO_LIMIT)
        self._origin, self.task, self._options = settle(rom, task, options)
        self._threads = threads
        self._episodes = Episodes(self._origin, self.task, self.num_envs, threads, **self._options)
        self._generators = [seeding.np_random()[0] for _ in range(self.num_envs)]

        self.single_action_space = self._episodes.actions.space
        self.single_observation_space = self._episodes.observations.space
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.metadata = self._episodes.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = self._episodes.render_mode

    @property
    def batch(self) -> Batch:
        """The machines. What you change in them is part of `recording()`."""
        return self._episodes.batch

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Begin episodes, with the seeds `seed`, `seed + 1` and so on, or with a list of seeds.

        The option "reset_mask" chooses environments, and "start" one of the task's starts.
        """
        start = self._episodes.chosen_start(options, "reset_mask")
        chosen = self._reset_mask((options or {}).get("reset_mask"))
        self._episodes.require_ready(~chosen)
        seeds = self._seeds(seed)
        seeded = {
            i: seeding.np_random(integer(seeds[i], "seed", 0, 1 << 256))[0]
            for i in np.flatnonzero(chosen).tolist()
            if seeds[i] is not None
        }
        for i, generator in seeded.items():
            self._generators[i] = generator
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        self._episodes.reset(chosen, self._generators, start)
        return self._episodes.observations.copy(_ALL), self._episodes.infos(chosen)

    def _seeds(self, seed: Any) -> Sequence[Any]:
        if np.ndim(seed) == 0:
            first = None if seed is None else integer(seed, "seed", 0, 1 << 255)
            return [None if first is None else first + i for i in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return list(seed)

    def _reset_mask(self, mask: Any) -> Flags:
        chosen = np.ones(self.num_envs, np.bool_) if mask is None else np.array(mask)
        if chosen.dtype != np.bool_:
            raise TypeError(f"reset_mask must be an array of bool, not of {chosen.dtype}")
        if chosen.shape != (self.num_envs,) or not chosen.any():
            raise ValueError(f"reset_mask must have the shape ({self.num_envs},), and a True")
        return chosen

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Step all environments in one native call, and reset as `autoreset_mode` says."""
        episodes = self._episodes
        episodes.require_ready()
        masks = episodes.actions.masks(actions, (self.num_envs,))
        over = episodes.ended.copy()
        if self.autoreset_mode is AutoresetMode.DISABLED and over.any():
            raise ResetNeeded(
                f"the episodes of environments {np.flatnonzero(over).tolist()} have ended, and "
                "autoreset is disabled: call reset(options={'reset_mask': ...})"
            )
        rewards, terminated, truncated = episodes.step(masks, ~over, self._generators)
        if self._max_steps is not None:
            truncated |= ~over & (episodes.steps >= self._max_steps)
            episodes.ended |= truncated

        final: dict[str, Any] = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and episodes.ended.any():
            over = episodes.ended.copy()
            final = self._final_infos(over)
        if over.any():
            episodes.reset(over, self._generators)
        infos = episodes.infos(np.ones(self.num_envs, np.bool_)) | final
        return episodes.observations.copy(_ALL), rewards, terminated, truncated, infos

    def _final_infos(self, ended: Flags) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for i in np.flatnonzero(ended).tolist():
            observations[i] = self._episodes.observations.copy(i)
        return {
            "final_obs": observations,
            "_final_obs": ended.copy(),
            "final_info": self._episodes.infos(ended),
            "_final_info": ended.copy(),
        }

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """Return each screen at full size, if `render_mode` is "rgb_array"."""
        if self.render_mode != "rgb_array":
            return None
        self._episodes.require_ready()
        return tuple(self.batch.screens())

    def close_extras(self, **kwargs: Any) -> None:
        """End the threads, and close the machines."""
        if hasattr(self, "_episodes"):  # Gymnasium also closes what failed to be made
            self._episodes.close()

    def _member(self, index: int) -> int:
        return integer(index, "index", -self.num_envs, self.num_envs - 1) % self.num_envs

    def clone_state(self, index: int) -> EnvState:
        """Return one environment's machine, random generator and episode so far."""
        member = self._member(index)
        return self._episodes.clone(member, self._generators[member])

    def restore_state(
        self,
        states: EnvState | Sequence[EnvState],
        members: ArrayLike | None = None,
        *,
        random: bool = True,
    ) -> Any:
        """Load one clone, or one for each, into `members`, and return all observations.

        `members` is an index, several, a boolean mask, or by default all. With `random=False` the
        generators go on, so that sticky actions give other futures.
        """
        indices = choose_members(members, self.num_envs)
        each = list(states) if isinstance(states, Sequence) else [states] * len(indices)
        if len(each) != len(indices):
            raise ValueError(f"expected one state or {len(indices)}, not {len(each)}")
        for state in each:
            self._episodes.check_fit(state)
        for i, state in zip(indices, each, strict=True):
            self._episodes.restore(i, state, self._generators[i] if random else None)
        return self._episodes.observations.copy(_ALL)

    def recording(self, index: int, *, previous: bool = False) -> Recording:
        """Return one environment's episode so far, or the one before its last reset."""
        return self._episodes.recording(self._member(index), previous)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each environment, or get an attribute, as if each were a `GBAEnv`."""
        found = self.get_attr(name)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each environment's attribute, such as "gba", or an entry of its `user_state`."""
        return tuple(Member(self, i).get(name) for i in range(self.num_envs))

    def set_attr(self, name: str, values: Any) -> None:
        """Set an entry of each `user_state`: to one value, or to those of a list or a tuple."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"expected one value or {self.num_envs}, not {len(each)}")
        for i, value in enumerate(each):
            Member(self, i).set(name, value)

    def to_sb3(self) -> Any:
        """Return this as a `VecEnv` of Stable-Baselines3, whose autoreset is "SameStep"."""
        from gbaemu.rl._sb3 import Adapter

        return Adapter(self)

    def __getstate__(self) -> dict[str, Any]:
        ready = np.flatnonzero(self._episodes.ready).tolist()
        return {
            "version": PICKLE_VERSION,
            "attributes": {k: v for k, v in vars(self).items() if k != "_episodes"},
            "states": {i: self.clone_state(i) for i in ready},
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, PICKLE_VERSION, "environment")
        vars(self).update(pickled["attributes"])
        self._episodes = Episodes(
            self._origin, self.task, self.num_envs, self._threads, **self._options
        )
        self.restore_state(list(pickled["states"].values()), list(pickled["states"]))


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        values = [each.value for each in AutoresetMode]
        raise ValueError(unknown("autoreset_mode", mode, values)) from None
