"""Episodes on a batch: all that the single and the vector environment have in common."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy.typing import NDArray

from gbaemu._base.errors import RecordingError, StateError
from gbaemu._base.integers import integer
from gbaemu._base.timing import FRAME_RATE
from gbaemu._batch import SKIP, Batch
from gbaemu._gba import GBA
from gbaemu._graphics import LAYERS, layer_mask
from gbaemu._machine.state import State
from gbaemu._recording.recording import Recording
from gbaemu.rl._actions import ActionSet
from gbaemu.rl._env_state import EnvState, InputLog
from gbaemu.rl._errors import unknown
from gbaemu.rl._observations import Kind, Observations, Region
from gbaemu.rl._rules import Flags, Rules
from gbaemu.rl._starts import Starts
from gbaemu.rl._task import FRAMES_KEY, NO_LIMIT, Task

FRAME_SKIP_LIMIT = 3600
RENDER_MODES = ("rgb_array",)

Generators = Sequence[np.random.Generator]


class Episodes:
    """One episode for each of `n` machines. The caller owns their random generators."""

    def __init__(
        self,
        origin: GBA,
        task: Task,
        n: int = 1,
        threads: int | None = None,
        *,
        observation: Kind | Sequence[str] | Mapping[str, Kind] = "rgb",
        size: Sequence[int] | None = None,
        layers: str | Sequence[str] | None = None,
        ram: Region | Sequence[Region] | None = None,
        stack: int | None = None,
        frame_skip: int = 4,
        max_pool: bool = False,
        sticky: float = 0.0,
        noop_max: int = 0,
        render_mode: str | None = None,
    ) -> None:
        self._frame_skip = integer(frame_skip, "frame_skip", 1, FRAME_SKIP_LIMIT)
        if not 0 <= sticky <= 1:
            raise ValueError(f"sticky is a probability, from 0 to 1, not {sticky}")
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(unknown("render_mode", render_mode, RENDER_MODES))
        self._sticky, self._max_frames = sticky, task.max_frames or NO_LIMIT
        self.render_mode = render_mode
        self.metadata = {
            "render_modes": list(RENDER_MODES),
            "render_fps": float(FRAME_RATE / self._frame_skip),
        }

        self.batch = Batch(origin, n, threads=threads)
        self.rules = Rules(task, self.batch, self._frame_skip)
        self.actions = ActionSet(task.actions)
        self.starts = Starts(task, origin, noop_max)
        # The first machine shows a frame, so that the observation's shape can be seen.
        self.batch[0].load_state(self.starts.states[0])
        self.batch[0].step()
        self.observations = Observations(
            self.batch, self.rules, observation, size=size, ram=ram, stack=stack
        )
        self._draws = self.observations.may_look or render_mode is not None
        self._pools = bool(max_pool)
        if max_pool and (self._frame_skip < 2 or not self.observations.request):
            raise ValueError("max_pool needs a frame_skip of 2 or more, and 'rgb' or 'gray'")
        if layers is not None:
            if not self._draws:
                raise ValueError(
                    "layers= chooses what is drawn, and this observation draws nothing"
                )
            for gba in self.batch:
                gba._hide_layers(layer_mask(LAYERS) & ~layer_mask(layers))

        self.ready = np.zeros(n, np.bool_)  # reset, and not interrupted in a step since
        self.ended = np.zeros(n, np.bool_)
        self.frames = np.zeros(n, np.int64)
        self.steps = np.zeros(n, np.int64)
        self.values = np.zeros((n, self.rules.width), np.int64)  # as the last step showed them
        self._latest = self.values.copy()  # after the very last frame
        self._targets: list[tuple[int, ...] | None] = [None] * n
        self._logs: dict[int, InputLog] = {}
        self._previous_logs: dict[int, InputLog] = {}
        self._closed = False

    def require_ready(self, members: Flags | int | slice = slice(None)) -> None:
        """Raise unless these machines are in an episode."""
        self._require_open()
        if not self.ready[members].all():
            raise ResetNeeded("call reset() first: no episode has begun, or a step was interrupted")

    def _require_open(self) -> None:
        if self._closed:
            raise ClosedEnvironmentError("this environment is closed")

    def close(self) -> None:
        """End the threads, and close the machines."""
        self.batch.close()
        self._closed = True

    # ---- Resetting ----

    def chosen_start(self, options: Mapping[str, Any] | None, *others: str) -> State | None:
        """Check the options of a reset, and return the start that they ask for, if any."""
        for name in options or ():
            if name not in ("start", *others):
                raise ValueError(unknown("option of reset", name, ("start", *others)))
        return self.starts.choose(options["start"]) if options and "start" in options else None

    def reset(self, chosen: Flags, generators: Generators, start: State | None = None) -> None:
        """Begin new episodes on the chosen machines."""
        self._require_open()
        self.ready[chosen] = False
        begun = {
            i: self.starts.begin(self.batch[i], generators[i], start)
            for i in np.flatnonzero(chosen).tolist()
        }
        frames = np.full(len(chosen), SKIP)
        inputs = np.zeros((len(chosen), max(len(masks) for _, masks in begun.values())), np.uint16)
        for i, (state, masks) in begun.items():
            frames[i], inputs[i, : len(masks)] = len(masks), masks
            if i in self._logs:
                self._previous_logs[i] = self._logs[i]
            self._logs[i] = InputLog(state)
            self._logs[i].add(masks)
        self._run(frames, inputs, drawn=int(self._draws))

        for i in begun:
            self._arm(i, self.rules.targets(self.batch[i]))
        self.values[chosen] = self._latest[chosen] = self.rules.opening_values()[chosen]
        self.frames[chosen] = self.steps[chosen] = 0
        self.observations.update(chosen, self.values, self.values, first=True)
        self.ended[chosen], self.ready[chosen] = False, True

    def _arm(self, member: int, targets: tuple[int, ...]) -> None:
        if targets != self._targets[member]:
            self._targets[member] = None
            self.rules.arm(self.batch[member], targets)
            self._targets[member] = targets

    def _run(self, frames: NDArray[np.int64], inputs: NDArray[np.uint16], drawn: int) -> None:
        requests = self.rules.request | self.observations.request
        self.batch._run(frames, inputs=inputs, drawn=drawn, **requests)

    # ---- Stepping ----

    def step(
        self, masks: NDArray[np.uint16], chosen: Flags, generators: Generators
    ) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Return rewards, terminations and truncations, which are 0 for machines not chosen."""
        members = np.flatnonzero(chosen).tolist()
        self.ready[chosen] = False
        left = self._max_frames - self.frames  # the last step is cut short at the time limit
        frames = np.where((left > 0) & (left < self._frame_skip), left, self._frame_skip)
        frames[~chosen] = SKIP
        inputs = self._inputs(masks, members, generators)
        self._run(frames, inputs, drawn=2 if self._pools else int(self._draws))
        for i, count in zip(members, frames[chosen].tolist(), strict=True):
            self._logs[i].add(inputs[i, :count])

        frames = np.maximum(frames, 0)
        timeline = self.rules.timeline(self._latest)
        verdict = self.rules.judge(timeline, frames)
        self.rules.consult_functions(verdict, self.values, members)
        self.observations.update(chosen, verdict.values, self.values, first=False)
        np.copyto(self.values, verdict.values, where=chosen[:, None])
        np.copyto(self._latest, timeline[:, -1], where=chosen[:, None])
        self.frames += frames
        self.steps[chosen] += 1
        truncated = chosen & (self.frames >= self._max_frames)
        np.copyto(self.ended, verdict.terminated | truncated, where=chosen)
        self.ready[chosen] = True
        return verdict.rewards, verdict.terminated, truncated

    def _inputs(
        self, masks: NDArray[np.uint16], members: list[int], generators: Generators
    ) -> NDArray[np.uint16]:
        """As in ALE, each frame keeps the buttons of the one before with probability `sticky`."""
        inputs = np.repeat(masks[:, None], self._frame_skip, axis=1)
        if self._sticky:
            for i in members:
                for frame, draw in enumerate(generators[i].random(self._frame_skip).tolist()):
                    if draw >= self._sticky:
                        break
                    inputs[i, frame] = self.batch[i].buttons
        return inputs

    def info(self, member: int) -> dict[str, Any]:
        """Return one machine's `info`."""
        return self.rules.named(self.values[member]) | {FRAMES_KEY: int(self.frames[member])}

    def infos(self, chosen: Flags) -> dict[str, Any]:
        """Return the chosen machines' `info` as Gymnasium batches it: arrays, each with a mask."""
        columns = {name: self.values[:, column] for name, column in self.rules.columns.items()}
        infos: dict[str, Any] = {}
        for name, column in (columns | {FRAMES_KEY: self.frames}).items():
            infos[name], infos[f"_{name}"] = column * chosen, chosen.copy()
        return infos

    # ---- Clones and recordings ----

    def clone(self, member: int, generator: np.random.Generator) -> EnvState:
        """Return all that decides one machine's future."""
        self.require_ready(member)
        return EnvState(
            self.batch[member].save_state(),
            bool(self.ended[member]),
            dict(generator.bit_generator.state),
            int(self.frames[member]),
            int(self.steps[member]),
            tuple(self.rules.columns),
            np.array([self._latest[member], self.values[member]]),
            self._targets[member] or (),
            {key: part[member].copy() for key, part in self.observations.parts.items()},
            self._logs[member].branch(),
        )

    def check_fit(self, state: EnvState) -> None:
        """Raise unless `restore` can take this state."""
        self._require_open()
        if not isinstance(state, EnvState):
            raise TypeError(f"expected an EnvState from clone_state(), not {type(state).__name__}")
        self.batch[0]._fit_state(state.machine, True)
        if state._names != tuple(self.rules.columns) or state._values.shape[1] != self.rules.width:
            raise StateError("the state is of a task with other variables or triggers")
        theirs = {key: (part.shape, part.dtype) for key, part in state._observations.items()}
        if theirs != {
            k: (part.shape[1:], part.dtype) for k, part in self.observations.parts.items()
        }:
            raise StateError("the state is of an environment with another observation")

    def restore(self, member: int, state: EnvState, generator: np.random.Generator | None) -> None:
        """Put one machine, and its generator if given, where `state` was."""
        if generator is not None:
            generator.bit_generator.state = state._random
        self.batch[member].load_state(state.machine)
        self._arm(member, state._targets)
        self.frames[member], self.steps[member] = state._frames, state._steps
        self._latest[member], self.values[member] = state._values
        for key, part in self.observations.parts.items():
            part[member] = state._observations[key]
        self._logs[member] = state._log.branch()
        self.ended[member], self.ready[member] = state.ended, True

    def recording(self, member: int, previous: bool) -> Recording:
        """Return the inputs of one machine's episode, or of the one before its last reset."""
        log = (self._previous_logs if previous else self._logs).get(member)
        if log is None:
            raise ResetNeeded(f"there is no {'previous ' if previous else ''}episode yet")
        if not previous and self.batch[member].frame_count != log.start.frame_count + log.frames:
            raise RecordingError(
                "the machine was stepped or loaded outside the environment in this episode, "
                "so the environment does not know its inputs"
            )
        return log.recording()
