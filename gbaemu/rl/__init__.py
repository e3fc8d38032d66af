"""Gymnasium environments on native threads, and rollouts on Ray. See docs/bots.md.

Importing this registers "GBA-v0", which `gymnasium.make("gbaemu.rl:GBA-v0", rom=...)` does itself.
"""

from gbaemu._base.extras import require as _require

_require("gymnasium", "rl").register(
    "GBA-v0", entry_point="gbaemu.rl:GBAEnv", vector_entry_point="gbaemu.rl:GBAVectorEnv"
)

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
    "EnvState",
    "GBAEnv",
    "GBAVectorEnv",
    "Rollout",
    "Rollouts",
    "Task",
    "TaskError",
    "Variable",
]
