"""One environment of a vector, for code that expects each to be an object of its own."""

import functools
from typing import TYPE_CHECKING, Any

from gbaemu.rl._errors import unknown
from gbaemu.rl._settings import Options

if TYPE_CHECKING:
    from gbaemu.rl._vector import GBAVectorEnv


class Member:
    """Has what a `GBAEnv` has but `reset`, `step` and `close`, and the entries of `user_state`."""

    def __init__(self, envs: "GBAVectorEnv", index: int) -> None:
        self._user_state = envs._episodes.user_state(index)
        gba, observations = envs.batch[index], envs._episodes.observations

        def restore_state(state: Any, *, random: bool = True) -> Any:
            envs.restore_state(state, index, random=random)
            return observations.copy(index)

        self._own = {
            "gba": gba,
            "user_state": self._user_state,
            "np_random": envs._generators[index],
            "action_space": envs.single_action_space,
            "observation_space": envs.single_observation_space,
            "clone_state": functools.partial(envs.clone_state, index),
            "restore_state": restore_state,
            "recording": functools.partial(envs.recording, index),
            "render": lambda: gba.screen() if envs.render_mode == "rgb_array" else None,
            **{name: getattr(envs, name) for name in ("task", "render_mode", "metadata", "spec")},
        }

    def get(self, name: str) -> Any:
        """Return an attribute or a method."""
        known = self._user_state | self._own
        if name not in known:
            raise AttributeError(unknown("attribute", name, list(map(str, known))))
        return known[name]

    def set(self, name: str, value: Any) -> None:
        """Set an entry of `user_state`."""
        if name in self._own or name in Options.__annotations__:
            raise AttributeError(f"{name} is settled when the environment is made")
        self._user_state[name] = value
