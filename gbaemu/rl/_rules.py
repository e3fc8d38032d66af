"""A task applied to a batch: its variables, triggers and formulas, and what a step has earned."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.memory_map import EWRAM
from gbaemu._batch import SKIP, Batch
from gbaemu._gba import GBA
from gbaemu._internal import address_of, check_trigger, run_batch, set_tripwires
from gbaemu._scripting import Trigger
from gbaemu._symbols import parse_address
from gbaemu.rl._errors import within
from gbaemu.rl._formula import Formula, Values, compile_formula, quote
from gbaemu.rl._task import Task
from gbaemu.rl._variables import Variable, VariableReader

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Verdict(NamedTuple):
    """What a step came to, for each machine."""

    rewards: NDArray[np.float64]
    terminated: Flags
    values: Integers  # in the last frame that counts; a trigger's is the frames in which it fired


class Rules:
    """Values have a column for each variable in memory, and after those one for each trigger."""

    def __init__(self, task: Task, batch: Batch, frame_skip: int) -> None:
        in_memory = {k: v for k, v in task._variables.items() if isinstance(v, Variable)}
        named = {k: v for k, v in task._variables.items() if isinstance(v, Trigger)}
        endings = [item for item in task._items("terminate") if isinstance(item, Trigger)]
        places = {name: column for column, name in enumerate([*in_memory, *named])}
        self.columns = {name: places[name] for name in task._variables}
        self.width = len(places) + len(endings)

        self._reader = VariableReader(in_memory, batch)
        self.first_trigger, self._first_ending = len(in_memory), len(places)
        self._triggers: list[Any] = [*named.values(), *endings]
        self._bits = np.arange(len(self._triggers))
        self._pointing = [i for i, each in enumerate(self._triggers) if _points(each, batch[0])]

        self.description = repr((self.columns, in_memory, self._reader.request, self._triggers))
        """Equal for two tasks whose values mean the same."""
        self.feature_description = repr(task._items("features"))

        self._rewards = self._compile(task._items("reward"))
        self._endings = self._compile(task._items("terminate"))
        self.features = self._compile(task._items("features") or map(quote, self.columns))
        self._reward_functions: list[Any] = list(filter(callable, task._items("reward")))
        self._ending_functions = list(filter(callable, task._items("terminate")))

        self._batch = batch
        self._frames = np.arange(frame_skip)
        self._members = np.arange(len(batch))
        self._raw = np.zeros((len(batch), frame_skip, self._reader.size), np.uint8)
        self._hits = np.zeros((len(batch), frame_skip), np.uint32)
        self.request: dict[str, Any] = {
            "variables": self._reader.request,
            "values": self._raw,
            "hits": self._hits if self._triggers else None,
            "rows": frame_skip,
        }
        """The arguments with which `run_batch` gathers what `timeline` needs."""

    def _compile(self, items: Iterable[Any]) -> list[Formula]:
        return [compile_formula(item, self.columns) for item in items if isinstance(item, str)]

    def targets(self, gba: GBA) -> tuple[int, ...]:
        """Return where the pointers in the triggers lead at present."""
        targets = []
        for trigger in (self._triggers[index] for index in self._pointing):
            with within(f"the pointer in {trigger!r} is followed at the end of a reset"):
                targets.append(address_of(gba, trigger.addr))
                check_trigger(gba, dataclasses.replace(trigger, addr=targets[-1]))
        return tuple(targets)

    def arm(self, gba: GBA, targets: Sequence[int]) -> None:
        """Make a member report the triggers' hits."""
        triggers = list(self._triggers)
        for index, target in zip(self._pointing, targets, strict=True):
            triggers[index] = dataclasses.replace(triggers[index], addr=target)
        set_tripwires(gba, triggers)

    def timeline(self, latest: Integers) -> Integers:
        """Return the values (machine, frame, column) of the last run, with `latest` before them."""
        values = np.empty((len(latest), 1 + len(self._frames), self.width), np.int64)
        values[:, 0] = latest
        if self.first_trigger:
            values[:, 1:, : self.first_trigger] = self._reader.decode(self._raw)
        if self._triggers:
            values[:, 1:, self.first_trigger :] = self._hits[..., None] >> self._bits & 1
        return values

    def opening_values(self) -> Integers:
        """Return the values at the end of a reset, whose triggers do not count."""
        values = np.zeros((len(self._batch), self.width), np.int64)
        if self.first_trigger:
            values[:, : self.first_trigger] = self._reader.decode(self._raw[:, -1])
        return values

    def read_values(self, chosen: Flags) -> Integers:
        """Return the values of the chosen machines as they stand, with no trigger fired."""
        run_batch(self._batch, np.where(chosen, 0, SKIP), **self.request)
        return self.opening_values()

    def judge(self, timeline: Integers, frames: Integers) -> Verdict:
        """Frames count up to the first that ends the episode, though the machine has run on."""
        numbers = timeline.astype(np.float64)
        now, before = numbers[:, 1:], numbers[:, :-1]
        ends = now[..., self._first_ending :].any(axis=2)
        for ending in self._endings:
            ends |= ending(now, before) != 0
        ends &= self._frames < frames[:, None]
        terminated = ends.any(axis=1)
        counted = np.where(terminated, ends.argmax(axis=1) + 1, frames)
        counts = self._frames < counted[:, None]

        earned = np.zeros(ends.shape)
        for term in self._rewards:
            earned += term(now, before)
        values = timeline[self._members, counted]
        if self._triggers:
            fired = timeline[:, 1:, self.first_trigger :]
            values[:, self.first_trigger :] = (fired * counts[..., None]).sum(axis=1)
        return Verdict((earned * counts).sum(axis=1), np.asarray(terminated), values)

    def consult_functions(self, verdict: Verdict, before: Integers, members: Iterable[int]) -> None:
        """Add what the task's Python functions say to `verdict`."""
        if not self._reward_functions and not self._ending_functions:
            return
        for i in members:
            arguments = self._batch[i], self.named(before[i]), self.named(verdict.values[i])
            for function in self._reward_functions:
                verdict.rewards[i] += float(function(*arguments))
            for function in self._ending_functions:
                verdict.terminated[i] |= bool(function(*arguments))

    def named(self, values: Integers) -> dict[str, int]:
        """Return one machine's values by their names."""
        row = values.tolist()
        return {name: row[column] for name, column in self.columns.items()}

    def fill_features(self, out: NDArray[np.float32], now: Integers, before: Integers) -> None:
        """Work out the features, in which `delta` spans a whole step."""
        numbers: list[Values] = [now.astype(np.float64), before.astype(np.float64)]
        for column, feature in enumerate(self.features):
            out[:, column] = feature(*numbers)


def _points(trigger: Any, gba: GBA) -> bool:
    """Check a trigger, and return whether its address goes through a pointer."""
    with within(repr(trigger)):
        addr = getattr(trigger, "addr", None)
        points = isinstance(addr, str) and bool(parse_address(gba.symbols, addr).offsets)
        # The pointer may lead nowhere yet, so the rest is checked at the start of EWRAM.
        check_trigger(gba, dataclasses.replace(trigger, addr=EWRAM.start) if points else trigger)
    return points
