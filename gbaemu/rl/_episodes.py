"""Episodes on a batch: all that the single and the vector environment have in common."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy.typing import NDArray

from gbaemu._base.errors import NoFrameError, RecordingError
from gbaemu._base.integers import integer
from gbaemu._base.timing import FRAME_RATE
from gbaemu._batch import SKIP, Batch
from gbaemu._gba import GBA
from gbaemu._graphics import LAYERS, layer_mask
from gbaemu._internal import check_state, hide_layers, recording_of, run_batch
from gbaemu._machine.state import State
from gbaemu._recording.player import Player
from gbaemu._recording.recording import Recording
from gbaemu._recording.timeline import memory_checksum
from gbaemu._recording.track import Past, Track
from gbaemu.rl._actions import ActionSet
from gbaemu.rl._env_state import EnvState, Setting
from gbaemu.rl._errors import unknown
from gbaemu.rl._observations import Kind, Observations, Region
from gbaemu.rl._rules import Flags, Rules
from gbaemu.rl._starts import VISIBLE_LINES, Starts
from gbaemu.rl._task import FRAMES_KEY, NO_LIMIT, Task

FRAME_SKIP_LIMIT = 3600
RENDER_MODES = ("rgb_array", "human")
# Frames between the checks of an episode. They take the one thread that a batch waits for.
_CHECK_EVERY = 600

USER_STATE = "user_state"  # the attribute of each machine that holds it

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
        hold: int | None = None,
        max_pool: bool = False,
        sticky: float = 0.0,
        noop_max: int = 0,
        render_mode: str | None = None,
    ) -> None:
        self._frame_skip = integer(frame_skip, "frame_skip", 1, FRAME_SKIP_LIMIT)
        self._hold = (
            self._frame_skip if hold is None else integer(hold, "hold", 1, self._frame_skip)
        )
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
        for gba in self.batch:
            vars(gba)[USER_STATE] = copy.deepcopy(vars(origin).get(USER_STATE, {}))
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
        if max_pool and (self._frame_skip < 2 or "format" not in self.observations.request):
            raise ValueError("max_pool needs a frame_skip of 2 or more, and 'rgb' or 'gray'")
        hidden = 0 if layers is None else layer_mask(LAYERS) & ~layer_mask(layers)
        if layers is not None:
            if not self._draws:
                raise ValueError(
                    "layers= chooses what is drawn, and this observation draws nothing"
                )
            for gba in self.batch:
                hide_layers(gba, hidden)

        self.ready = np.zeros(n, np.bool_)  # reset, and not interrupted in a step since
        self.ended = np.zeros(n, np.bool_)
        self.frames = np.zeros(n, np.int64)
        self.steps = np.zeros(n, np.int64)
        self.values = np.zeros((n, self.rules.width), np.int64)  # as the last step showed them
        self._terms = np.zeros((n, len(self.rules.term_keys)))
        self._latest = self.values.copy()  # after the very last frame
        self._tracks: dict[int, Track] = {}
        self._previous: dict[int, tuple[Past, int | None]] = {}  # each with its last checksum
        self._setting = Setting(
            self.rules.description, self.observations.description + str(self._pools), hidden
        )
        self._closed = False
        self._wants_window = render_mode == "human"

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
        begun = {}
        for i in np.flatnonzero(chosen).tolist():
            if track := self._tracks.pop(i, None):
                self._previous[i] = track.past, track.checksum()
                track.detach()
            begun[i] = self.starts.begin(self.batch[i], generators[i], start)
        frames = np.full(len(chosen), SKIP)
        inputs = np.zeros((len(chosen), max(len(masks) for _, masks in begun.values())), np.uint16)
        for i, (state, masks) in begun.items():
            frames[i], inputs[i, : len(masks)] = len(masks), masks
            self._follow(i, Past(state))
        self._run(frames, inputs, drawn=int(self._draws))

        self.values[chosen] = self._latest[chosen] = self.rules.opening_values(chosen)[chosen]
        self.frames[chosen] = self.steps[chosen] = self._terms[chosen] = 0
        self.observations.update(chosen, self.values, self.values, first=True)
        self.ended[chosen], self.ready[chosen] = False, True

    def _run(self, frames: NDArray[np.int64], inputs: NDArray[np.uint16], drawn: int) -> None:
        requests = self.rules.request | self.observations.request
        tracks = [(i, self._tracks[i]) for i in np.flatnonzero(frames > 0).tolist()]
        try:
            for _, track in tracks:
                track.begin_run()
            run_batch(self.batch, frames, inputs=inputs, drawn=drawn, **requests)
        finally:
            for i, track in tracks:
                track.end_run(inputs[i])

    def _follow(self, member: int, past: Past) -> None:
        """Record all that happens to a machine from now on, as the sequel of `past`."""
        self._tracks[member] = Track(self.batch[member], _CHECK_EVERY, past)
        self._tracks[member].attach()

    # ---- Stepping ----

    def step(
        self, masks: NDArray[np.uint16], chosen: Flags, generators: Generators
    ) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Return rewards, terminations and truncations, which are 0 for machines not chosen."""
        if self._wants_window:  # not sooner: Gymnasium's checker resets in every mode, unseen
            self.batch[0].show()
            self._wants_window = False
        members = np.flatnonzero(chosen).tolist()
        self.ready[chosen] = False
        left = self._max_frames - self.frames  # the last step is cut short at the time limit
        frames = np.where((left > 0) & (left < self._frame_skip), left, self._frame_skip)
        frames[~chosen] = SKIP
        inputs = self._inputs(masks, members, generators)
        self._run(frames, inputs, drawn=2 if self._pools else int(self._draws))

        frames = np.maximum(frames, 0)
        timeline = self.rules.timeline(self._latest)
        verdict = self.rules.judge(timeline, frames)
        self.rules.consult_functions(verdict, self.values, members)
        self.observations.update(chosen, verdict.values, self.values, first=False)
        np.copyto(self.values, verdict.values, where=chosen[:, None])
        np.copyto(self._latest, timeline[:, -1], where=chosen[:, None])
        self._terms = verdict.terms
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
        inputs[:, self._hold :] = 0
        return inputs

    def info(self, member: int) -> dict[str, Any]:
        """Return one machine's `info`."""
        terms = dict(zip(self.rules.term_keys, self._terms[member].tolist(), strict=True))
        return (
            self.rules.named(self.values[member]) | terms | {FRAMES_KEY: int(self.frames[member])}
        )

    def infos(self, chosen: Flags) -> dict[str, Any]:
        """Return the chosen machines' `info` as Gymnasium batches it: arrays, each with a mask."""
        columns = {name: self.values[:, column] for name, column in self.rules.columns.items()}
        terms = dict(zip(self.rules.term_keys, self._terms.T, strict=True))
        infos: dict[str, Any] = {}
        for name, column in {**columns, **terms, FRAMES_KEY: self.frames}.items():
            infos[name], infos[f"_{name}"] = (column.T * chosen).T, chosen.copy()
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
            {key: part[member].copy() for key, part in self.observations.parts.items()},
            self._tracks[member].past,
            (*self._setting,),
            dict(self.rules.visited[member]),
            copy.deepcopy(self.user_state(member)),
        )

    def user_state(self, member: int) -> dict[str, Any]:
        """Return the user's own values that travel with one machine's clones."""
        values: dict[str, Any] = vars(self.batch[member])[USER_STATE]
        return values

    def check_fit(self, state: EnvState) -> None:
        """Raise unless `restore` can take this state."""
        self._require_open()
        if not isinstance(state, EnvState):
            raise TypeError(f"expected an EnvState from clone_state(), not {type(state).__name__}")
        check_state(self.batch[0], state.machine)

    def restore(self, member: int, state: EnvState, generator: np.random.Generator | None) -> None:
        """Put one machine, and its generator if given, where `state` was.

        What the clone noted holds only for its own task and observation. Any other is read anew.
        """
        self.ready[member] = False
        if generator is not None:
            generator.bit_generator.state = state._random
        if track := self._tracks.pop(member, None):
            track.detach()
        self.batch[member].load_state(state.machine)
        self._follow(member, state._past)
        self.user_state(member).clear()
        self.user_state(member).update(copy.deepcopy(state._user_state))
        self.frames[member], self.steps[member] = state._frames, state._steps
        only = np.arange(len(self.batch)) == member
        theirs = Setting(*state._setting) if state._setting else self._guess_setting(state, only)
        same_task = theirs.variables == self._setting.variables
        if same_task:
            self._latest[member], self.values[member] = state._values
            self.rules.visited[member] = dict(state._visited)
        else:
            self._latest[member] = self.values[member] = self.rules.read_values(only)[member]
        if theirs[1:] == self._setting[1:]:
            for key, part in self.observations.parts.items():
                part[member] = state._observations[key]
        else:
            self._observe_anew(
                member, only, state, has_picture=theirs.layers == self._setting.layers
            )
        self.ended[member], self.ready[member] = state.ended and same_task, True

    def _guess_setting(self, state: EnvState, only: Flags) -> Setting:
        """A clone of 0.1.0 is taken for ours as far as its values and its arrays' shapes are."""
        ours, values = self._setting, self.rules.read_values(only)[only][0]
        in_memory = slice(self.rules.first_trigger)
        same_task = (
            state._names == tuple(self.rules.columns)
            and state._values.shape[1] == self.rules.width
            and np.array_equal(state._values[0, in_memory], values[in_memory])
        )
        shapes = {key: (part.shape, part.dtype) for key, part in state._observations.items()}
        alike = shapes == {k: (p.shape[1:], p.dtype) for k, p in self.observations.parts.items()}
        return Setting(
            ours.variables * same_task, ours.observation * (same_task and alike), ours.layers
        )

    def _observe_anew(
        self, member: int, only: Flags, state: EnvState, *, has_picture: bool
    ) -> None:
        def observe() -> None:
            run_batch(self.batch, np.where(only, 0, SKIP), **self.observations.request)
            self.observations.update(only, self.values, self.values, first=True)

        gba = self.batch[member]
        with suppress(NoFrameError):
            if has_picture or not self.observations.may_look:
                return observe()
        drawn = self._redrawn(state)
        with gba.lookahead():
            if drawn:
                gba.load_state(drawn)
            else:
                warnings.warn(
                    "the clone's last frame was not drawn, and its episode does not replay to "
                    "the same place: the picture is that of the next frame",
                    stacklevel=4,
                )
                gba.step(1 if gba.scanline >= VISIBLE_LINES else 2)
            observe()
        self.observations.update_all_but_pictures(only, self.values)
        return None

    def _redrawn(self, state: EnvState) -> State | None:
        """Replay a clone's episode, for the sake of its last frame as we would have drawn it."""
        with self.batch[0].copy() as gba, suppress(NoFrameError, RecordingError):
            hide_layers(gba, self._setting.layers)
            Player(state._past.timeline(None), gba, check=False).run()
            gba.screen()
            drawn = gba.save_state()
            return drawn if memory_checksum(gba) == memory_checksum(state.machine) else None
        return None

    def recording(self, member: int, previous: bool) -> Recording:
        """Return one machine's episode so far, or the one before its last reset."""
        if member not in (self._previous if previous else self._tracks):
            raise ResetNeeded(f"there is no {'previous ' if previous else ''}episode yet")
        track = self._tracks.get(member)
        past, checksum = (
            self._previous[member] if previous or not track else (track.past, track.checksum())
        )
        return recording_of(past.timeline(checksum))
