"""Gymnasium environments on native threads, and rollouts on Ray. See docs/bots.md.

Importing this registers "GBA-v0", which `gymnasium.make("gbaemu.rl:GBA-v0", rom=...)` does itself,
and "gbaemu/NAME-v0" for each of `TASKS`.
"""

import typing as _typing

from gbaemu._base.extras import require as _require

_gymnasium = _require("gymnasium", "rl")

from gbaemu.rl._benchmark import GAMES as _GAMES  # noqa: E402
from gbaemu.rl._benchmark import TASKS  # noqa: E402
from gbaemu.rl._env import GBAEnv  # noqa: E402
from gbaemu.rl._env_state import EnvState  # noqa: E402
from gbaemu.rl._errors import TaskError  # noqa: E402
from gbaemu.rl._observations import SPRITE_COLUMNS  # noqa: E402
from gbaemu.rl._rollouts import Rollout, Rollouts  # noqa: E402
from gbaemu.rl._task import Task  # noqa: E402
from gbaemu.rl._variables import Variable  # noqa: E402
from gbaemu.rl._vector import GBAVectorEnv  # noqa: E402

__all__ = [
    "SPRITE_COLUMNS",
    "TASKS",
    "EnvState",
    "GBAEnv",
    "GBAVectorEnv",
    "Rollout",
    "Rollouts",
    "Task",
    "TaskError",
    "Variable",
]

if _typing.TYPE_CHECKING:
    from gbaemu.rl._parallel import GBAParallelEnv as GBAParallelEnv
else:

    def __getattr__(name: str) -> object:
        """PettingZoo is imported only for the one environment that needs it."""
        if name != "GBAParallelEnv":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        _require("pettingzoo", "rl")
        from gbaemu.rl._parallel import GBAParallelEnv

        return GBAParallelEnv


_ENTRIES = {"entry_point": "gbaemu.rl:GBAEnv", "vector_entry_point": "gbaemu.rl:GBAVectorEnv"}
_gymnasium.register("GBA-v0", **_ENTRIES)
for _name, _game in _GAMES.items():
    _options = {"task": _game.task, **_game.options}
    _gymnasium.register(f"gbaemu/{_name}-v0", kwargs=_options, **_ENTRIES)
