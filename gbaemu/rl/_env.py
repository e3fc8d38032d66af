"""The Gymnasium environment of one machine."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gbaemu._base.timing import FRAME_RATE
from gbaemu._cartridge import RomSource
from gbaemu._gba import GBA
from gbaemu._machine.state import check_pickle_version
from gbaemu._recording.recording import Recording
from gbaemu.rl._env_state import PICKLE_VERSION, EnvState
from gbaemu.rl._episodes import RENDER_MODES, Episodes
from gbaemu.rl._settings import Options, TaskSource, settle

_THE_ONE = np.ones(1, np.bool_)


class GBAEnv(gymnasium.Env[Any, Any]):
    """A game as an environment: what `gymnasium.make("gbaemu.rl:GBA-v0", rom=...)` makes.

    `info` has the task's variables, and "episode_frames".

    Args:
        rom: Whatever `GBA` takes, with its `symbols`, `save`, `save_type`, `patches`, `bios` and
            `rtc`. Or a GBA, which is copied, and whose present state stands in for power-on. Or
            a folder, in which the task's ROM is found by its SHA-1.
        task: A `Task`, its file, or a dict of its fields. Without one, nothing is rewarded and
            episodes never end.
        observation: "rgb" (the default), "gray", "ram", "sprites", "tiles", "features" or a
            function of the GBA. A list or a dict of these gives a Dict space.
        size: The (width, height) to which pictures shrink.
        layers: The layers to draw, of "bg0" to "bg3" and "obj"; by default all.
        ram: The symbols and (address, size) pairs that "ram" joins; by default EWRAM and IWRAM.
        stack: How many observations a new first axis holds, the oldest first.
        frame_skip: The frames of one step; 4 by default.
        hold: For how many of these the buttons are held; by default for all.
        max_pool: Whether a picture is the maximum of a step's last two frames.
        sticky: The probability that a frame keeps the buttons of the one before.
        noop_max: A reset runs from 0 to this many further frames without buttons.
        render_mode: "rgb_array", for `render()` and videos, or "human" for a live window.
    """

    __module__ = "gbaemu.rl"
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": float(FRAME_RATE)}  # noqa: RUF012

    def __init__(
        self, rom: RomSource | GBA, task: TaskSource = None, **options: Unpack[Options]
    ) -> None:
        self._origin, self.task, self._options = settle(rom, task, options)
        self._episodes = Episodes(self._origin, self.task, **self._options)
        self.action_space = self._episodes.actions.space
        self.observation_space = self._episodes.observations.space
        self.metadata = self._episodes.metadata
        self.render_mode = self._episodes.render_mode

    @property
    def gba(self) -> GBA:
        """The machine. What you change in it is part of `recording()`."""
        return self._episodes.batch[0]

    @property
    def user_state(self) -> dict[str, Any]:
        """A dict of your own, which clones copy. A task's functions have it as `gba.user_state`."""
        return self._episodes.user_state(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode. `options={"start": n}` chooses among the task's starts."""
        start = self._episodes.chosen_start(options)
        super().reset(seed=seed)
        self._episodes.reset(_THE_ONE, [self.np_random], start)
        return self._episodes.observations.copy(0), self._episodes.info(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Hold the action's buttons for `frame_skip` frames."""
        episodes = self._episodes
        episodes.require_ready()
        masks = episodes.actions.masks(action, ())
        rewards, terminated, truncated = episodes.step(masks, _THE_ONE, [self.np_random])
        observation, info = episodes.observations.copy(0), episodes.info(0)
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def render(self) -> NDArray[np.uint8] | None:
        """Return the screen at full size, if `render_mode` is "rgb_array"."""
        if self.render_mode != "rgb_array":
            return None
        self._episodes.require_ready()
        return self.gba.screen()

    def close(self) -> None:
        """Close the machine."""
        self._episodes.close()

    def clone_state(self) -> EnvState:
        """Return the machine, the random generator and the episode so far, for `restore_state`."""
        return self._episodes.clone(0, self.np_random)

    def restore_state(self, state: EnvState, *, random: bool = True) -> Any:
        """Go back to a clone, and return its observation.

        With `random=False` the generator goes on, so that sticky actions give another future.
        """
        self._episodes.check_fit(state)
        self._episodes.restore(0, state, self.np_random if random else None)
        return self._episodes.observations.copy(0)

    def recording(self, *, previous: bool = False) -> Recording:
        """Return this episode so far, or the one before the last reset."""
        return self._episodes.recording(0, previous)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": PICKLE_VERSION,
            "attributes": {k: v for k, v in vars(self).items() if k != "_episodes"},
            "state": self.clone_state() if self._episodes.ready[0] else None,
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        check_pickle_version(pickled, PICKLE_VERSION, "environment")
        vars(self).update(pickled["attributes"])
        self._episodes = Episodes(self._origin, self.task, **self._options)
        if pickled["state"]:
            self.restore_state(pickled["state"])
