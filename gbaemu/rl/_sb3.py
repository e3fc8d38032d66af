"""A vector environment behind Stable-Baselines3's own interface. Importing this loads PyTorch."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from gbaemu._base.extras import require
from gbaemu.rl._member import Member
from gbaemu.rl._vector import GBAVectorEnv

_VecEnv: Any = require("stable_baselines3.common.vec_env", "sb3").VecEnv


def _info_of(infos: dict[str, Any], index: int) -> dict[str, Any]:
    return {k: v[index] for k, v in infos.items() if not k.startswith(("_", "final_"))}


class Adapter(_VecEnv):  # type: ignore[misc]
    """See `GBAVectorEnv.to_sb3`."""

    def __init__(self, envs: GBAVectorEnv) -> None:
        self.envs = envs
        envs.autoreset_mode = envs.metadata["autoreset_mode"] = AutoresetMode.SAME_STEP
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        if any(options != self._options[0] for options in self._options):
            raise ValueError("the options of a reset are the same for all environments")
        observations, infos = self.envs.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = [_info_of(infos, i) for i in range(self.num_envs)]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, batched = self.envs.step(self._actions)
        infos = [_info_of(batched, i) for i in range(self.num_envs)]
        for i in np.flatnonzero(terminated | truncated).tolist():
            self.reset_infos[i], infos[i] = infos[i], _info_of(batched["final_info"], i)
            infos[i]["terminal_observation"] = batched["final_obs"][i]
            infos[i]["TimeLimit.truncated"] = bool(truncated[i] and not terminated[i])
        return observations, rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def _members(self, indices: Any) -> list[Member]:
        return [Member(self.envs, i) for i in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [member.get(attr_name) for member in self._members(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        for member in self._members(indices):
            member.set(attr_name, value)

    def env_method(self, name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        return [method(*args, **kwargs) for method in self.get_attr(name, indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
