"""The PettingZoo environment of linked machines."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from gbaemu._base.integers import integer
from gbaemu._base.timing import FRAME_RATE
from gbaemu._batch import Batch
from gbaemu._cartridge import RomSource
from gbaemu._gba import GBA
from gbaemu._internal import run_batch, take_hits
from gbaemu._link import Link, LinkRecording, LinkState
from gbaemu._link.state import FEWEST_MACHINES, MOST_MACHINES, LinkStateSource
from gbaemu.rl._actions import ActionSet
from gbaemu.rl._episodes import FRAME_SKIP_LIMIT
from gbaemu.rl._errors import TaskError, unknown, within
from gbaemu.rl._observations import Observations
from gbaemu.rl._rules import Rules, Verdict
from gbaemu.rl._settings import TaskSource, settle
from gbaemu.rl._starts import NOOP_LIMIT
from gbaemu.rl._task import FRAMES_KEY, NO_LIMIT, Task

LinkStart = LinkStateSource | LinkRecording | Callable[[Link], object]

_THE_ONE = np.ones(1, np.bool_)
_OBSERVING = ("observation", "size", "ram", "stack")


class _Player:
    """One machine with its task. It is a batch of one, which rules and observations read."""

    def __init__(self, origin: GBA, task: Task, frame_skip: int) -> None:
        for field in ("start", "randomize", "on_reset", "opening"):
            if getattr(task, field):
                raise TaskError(
                    f"a task's {field} is for a machine that runs alone: linked ones begin "
                    "together, by the environment's start=, on_reset= and noop_max="
                )
        self._batch = Batch(origin, 1, threads=1)
        self.gba = self._batch[0]
        self.task = task
        self.actions = ActionSet(task.actions)
        self._rules = Rules(task, self._batch, frame_skip)
        self._values = self._latest = np.zeros((1, self._rules.width), np.int64)
        self._terms = np.zeros(len(self._rules.term_keys))

    def choose_observation(self, options: Mapping[str, Any]) -> None:
        """Call it when the machine has a picture."""
        size, ram, stack = (options.get(name) for name in _OBSERVING[1:])
        kind = options.get("observation", "rgb")
        self.observations = Observations(
            self._batch, self._rules, kind, size=size, ram=ram, stack=stack
        )

    def begin(self) -> None:
        """An episode begins as the machine stands."""
        take_hits(self.gba)  # those so far do not count
        self._values = self._latest = self._rules.read_values(_THE_ONE)
        self._terms = np.zeros_like(self._terms)
        self._observe(self._values, first=True)

    def note_frame(self, frame: int) -> None:
        """The step's frame of that number has ended."""
        request = self._rules.request
        row = request["values"][:, frame : frame + 1]
        run_batch(self._batch, 0, variables=request["variables"], values=row)
        if request["hits"] is not None:
            request["hits"][0, frame] = take_hits(self.gba)

    def judge(self, frames: int) -> Verdict:
        """The step has ended after so many frames."""
        timeline = self._rules.timeline(self._latest)
        verdict = self._rules.judge(timeline, np.array([frames]))
        self._rules.consult_functions(verdict, self._values, [0])
        self._observe(verdict.values, first=False)
        self._values, self._latest = verdict.values, timeline[:, frames]
        self._terms = verdict.terms[0]
        return verdict

    def _observe(self, values: NDArray[np.int64], *, first: bool) -> None:
        run_batch(self._batch, 0, **self.observations.request)
        self.observations.update(_THE_ONE, values, self._values, first=first)

    def info(self) -> dict[str, Any]:
        """Return the task's variables and named terms."""
        terms = dict(zip(self._rules.term_keys, self._terms.tolist(), strict=True))
        return self._rules.named(self._values[0]) | terms

    def close(self) -> None:
        """Close the machine."""
        self._batch.close()


class GBAParallelEnv(ParallelEnv):  # type: ignore[misc]
    """Linked machines as a PettingZoo parallel environment, with an agent for each.

    The agents are "player_0", the parent, and so on. Each sees its own machine and is judged by it.
    The episode ends for all when it ends for one.

    Args:
        rom: What `GBAEnv` takes, or a list with one for each player.
        task: A `Task`, its file or a dict of its fields; or a list with one for each player.
        players: From 2 to 4. By default there are as many as ROMs or tasks, or else two.
        start: Where episodes begin: a `LinkState` or its file, a `LinkRecording`, or a function
            that plays a new `Link` to the place. Of a list, each episode picks one at random.
        on_reset: `function(link, random)`, which may change the machines at each reset.
        frame_skip: The frames of one step.
        hold: For how many of these the buttons are held; by default for all.
        sticky: The probability that a frame keeps a player's buttons of the one before.
        noop_max: A reset runs from 0 to this many further frames without buttons.
        render_mode: "rgb_array", for `render()` to return the screens side by side.
        options: `observation`, `size`, `ram` and `stack`, and the machines' arguments, as for
            `GBAEnv`.
    """

    __module__ = "gbaemu.rl"
    metadata: dict[str, Any] = {"name": "gba_link_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        rom: RomSource | GBA | Sequence[RomSource | GBA],
        task: TaskSource | Sequence[TaskSource] = None,
        *,
        players: int | None = None,
        start: LinkStart | Sequence[LinkStart] | None = None,
        on_reset: Callable[[Link, np.random.Generator], object] | None = None,
        frame_skip: int = 4,
        hold: int | None = None,
        sticky: float = 0.0,
        noop_max: int = 0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._frame_skip = integer(frame_skip, "frame_skip", 1, FRAME_SKIP_LIMIT)
        self._hold = integer(frame_skip if hold is None else hold, "hold", 1, self._frame_skip)
        self._noop_max = integer(noop_max, "noop_max", 0, NOOP_LIMIT)
        if not 0 <= sticky <= 1:
            raise ValueError(f"sticky is a probability, from 0 to 1, not {sticky}")
        if render_mode not in (None, "rgb_array"):
            raise ValueError(unknown("render_mode", render_mode, ["rgb_array"]))
        self._sticky, self._on_reset, self.render_mode = sticky, on_reset, render_mode
        self.metadata = self.metadata | {"render_fps": float(FRAME_RATE / self._frame_skip)}

        self._players: dict[str, _Player] = {}
        for number, (own_rom, own_task) in enumerate(_seat(rom, task, players)):
            origin, settled, observing = settle(own_rom, own_task, options)
            if extra := observing.keys() - _OBSERVING:
                raise TypeError(f"linked machines have no option {', '.join(sorted(extra))}")
            with within(f"player_{number}"):
                self._players[f"player_{number}"] = _Player(origin, settled, self._frame_skip)
        everyone = self._players.values()
        self.link = Link(player.gba for player in everyone)
        """The machines."""
        self._starts = [_reach(each, self.link) for each in _as_list(start) or [None]]
        self.link.load_state(self._starts[0])
        self.link.step(2)  # for pictures, which show the observations' shapes
        for player in everyone:
            player.choose_observation(options)

        self._draws = render_mode is not None or any(p.observations.may_look for p in everyone)
        self._max_frames = min(player.task.max_frames or NO_LIMIT for player in everyone)
        self._frames = 0
        self.np_random = np.random.default_rng()
        self.possible_agents = list(self._players)
        self.agents: list[str] = []
        self.observation_spaces = {a: p.observations.space for a, p in self._players.items()}
        self.action_spaces = {a: p.actions.space for a, p in self._players.items()}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """Return the space of what an agent sees."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Return the space of what an agent can do."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
        """Begin an episode. `options={"start": n}` chooses among the starts."""
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        count = len(self._starts)
        chosen = (options or {}).get("start", self.np_random.integers(count))
        self.agents = []
        self.link.load_state(self._starts[integer(chosen, "the option 'start'", 0, count - 1)])
        if self._on_reset:
            self._on_reset(self.link, self.np_random)
        for gba in self.link:
            gba.buttons = 0
        # A state need not have pictures, and it takes two frames to be sure of one on each machine.
        self.link.step(2 + int(self.np_random.integers(self._noop_max + 1)), render=self._draws)
        for player in self._players.values():
            player.begin()
        self._frames = 0
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Hold each agent's buttons for `frame_skip` frames.

        Return the observations, rewards, terminations, truncations and infos, each by agent.
        """
        if not self.agents:
            raise ResetNeeded("call reset() first: no episode is under way")
        if actions.keys() != self._players.keys():
            raise ValueError(f"expected an action for each of {self.agents}, not {list(actions)}")
        masks = {p: int(p.actions.masks(actions[a], ())[0]) for a, p in self._players.items()}
        frames = min(self._frame_skip, self._max_frames - self._frames)
        agents, self.agents = self.agents, []  # an exception leaves no episode to go on with
        for frame in range(frames):
            for player, mask in masks.items():
                if frame >= self._hold:
                    player.gba.buttons = 0
                elif not (self._sticky and self.np_random.random() < self._sticky):
                    player.gba.buttons = mask
            self.link.step(render=self._draws and frame >= frames - 2)
            for player in masks:
                player.note_frame(frame)
        self._frames += frames

        verdicts = {agent: player.judge(frames) for agent, player in self._players.items()}
        terminated = any(verdict.terminated[0] for verdict in verdicts.values())
        truncated = self._frames >= self._max_frames
        self.agents = [] if terminated or truncated else agents
        return (
            self._observations(),
            {agent: float(verdict.rewards[0]) for agent, verdict in verdicts.items()},
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            self._infos(),
        )

    def _observations(self) -> dict[str, Any]:
        return {agent: player.observations.copy(0) for agent, player in self._players.items()}

    def _infos(self) -> dict[str, dict[str, Any]]:
        return {a: p.info() | {FRAMES_KEY: self._frames} for a, p in self._players.items()}

    def render(self) -> NDArray[np.uint8] | None:
        """Return the screens side by side, if `render_mode` is "rgb_array"."""
        return np.hstack([gba.screen() for gba in self.link]) if self.render_mode else None

    def close(self) -> None:
        """Pull the cable, and close the machines."""
        self.agents = []
        self.link.close()
        for player in self._players.values():
            player.close()


def _as_list(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return list(value)
    return None if value is None else [value]


def _seat(rom: Any, task: Any, players: int | None) -> list[tuple[Any, Any]]:
    """Return each player's ROM and task."""
    counts = {len(each) for each in (rom, task) if isinstance(each, list | tuple)}
    counts |= set() if players is None else {players}
    if len(counts) > 1:
        raise ValueError("the numbers of ROMs, tasks and players differ")
    count = integer(min(counts, default=2), "players", FEWEST_MACHINES, MOST_MACHINES)
    roms, tasks = (e if isinstance(e, list | tuple) else [e] * count for e in (rom, task))
    return list(zip(roms, tasks, strict=True))


def _reach(start: LinkStart | None, origin: Link) -> LinkState:
    with origin.copy() as link:
        if isinstance(start, LinkRecording):
            start.replay(link, render=False)
        elif callable(start):
            start(link)
        elif start is not None:
            link.load_state(start)
        return link.save_state()
