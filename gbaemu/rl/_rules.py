"""A task applied to a batch: its variables, triggers and formulas, and what a step has earned."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._batch import SKIP, Batch
from gbaemu._internal import check_trigger, run_batch, set_tripwires
from gbaemu._scripting import Trigger
from gbaemu.rl._errors import within
from gbaemu.rl._formula import Formula, Tallies, Values, compile_formula, quote
from gbaemu.rl._tallies import Visited, work_out
from gbaemu.rl._task import REWARD_PREFIX, Task
from gbaemu.rl._variables import Variable, VariableReader, lay_out

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Verdict(NamedTuple):
    """What a step came to, for each machine."""

    rewards: NDArray[np.float64]
    terms: NDArray[np.float64]  # the part of each that a named term has earned
    terminated: Flags
    values: Integers  # in the last frame that counts; a trigger's is the frames in which it fired


class Rules:
    """Values have a column for each variable in memory, then for each trigger, then for each tally.

    A tally is a float, whose bits its column holds.
    """

    def __init__(self, task: Task, batch: Batch, frame_skip: int) -> None:
        in_memory = {k: v for k, v in task._variables.items() if isinstance(v, Variable)}
        named = {k: v for k, v in task._variables.items() if isinstance(v, Trigger)}
        endings = [item for item in task._items("terminate") if isinstance(item, Trigger)]
        places, self._first_ending = lay_out(in_memory | named)
        self.columns = {name: places[name] for name in task._variables}
        self._first_tally = self._first_ending + len(endings)
        self._tallies = Tallies(self._first_tally)

        self._reader = VariableReader(in_memory, batch)
        self.first_trigger = self._first_ending - len(named)
        self._fired = slice(self.first_trigger, self._first_tally)
        self._triggers: list[Any] = [*named.values(), *endings]
        self._bits = np.arange(len(self._triggers))
        for trigger in self._triggers:
            with within(repr(trigger)):
                check_trigger(batch[0], trigger)
        for gba in batch:
            set_tripwires(gba, self._triggers)

        terms = [
            next(iter(term.items())) if isinstance(term, dict) else ("", term)
            for term in task._items("reward")
        ]
        slots = {name: i for i, name in enumerate(name for name, _ in terms if name)}
        self.term_keys = [REWARD_PREFIX + name for name in slots]
        # Each with its place among the named terms, if it is one.
        self._rewards = [
            (slots.get(name), formula) for name, term in terms for formula in self._compile([term])
        ]
        self._reward_functions = [(slots.get(name), term) for name, term in terms if callable(term)]
        self._endings = self._compile(task._items("terminate"))
        self._ending_functions = list(filter(callable, task._items("terminate")))
        self.features = self._compile(task._items("features") or self._plain_features())
        self.width = self._first_tally + len(self._tallies)
        self.visited: list[Visited] = [{} for _ in batch]

        self.description = repr(
            (self.columns, in_memory, self._reader.request, self._triggers, *self._tallies)
        )
        """Equal for two tasks whose values mean the same."""
        self.feature_description = repr(task._items("features"))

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
        texts = [item for item in items if isinstance(item, str)]
        return [compile_formula(text, self.columns, self._tallies) for text in texts]

    def _plain_features(self) -> Iterable[str]:
        for name, column in self.columns.items():
            if isinstance(column, slice):
                yield from (f"{quote(name)}[{i}]" for i in range(column.stop - column.start))
            else:
                yield quote(name)

    def _numbers(self, values: Integers) -> Values:
        numbers = values.astype(np.float64)
        if self._tallies:
            numbers[..., self._first_tally :] = values.view(np.float64)[..., self._first_tally :]
        return numbers

    def _tally(self, timeline: Integers, chosen: Flags, *, first: bool = False) -> Values:
        """Complete a timeline, and return it as floats."""
        numbers = self._numbers(timeline)
        if self._tallies:
            work_out(self._tallies, numbers, self.visited, np.flatnonzero(chosen).tolist(), first)
            timeline[..., self._first_tally :] = numbers.view(np.int64)[..., self._first_tally :]
        return numbers

    def timeline(self, latest: Integers) -> Integers:
        """Return the values (machine, frame, column) of the last run, with `latest` before them."""
        values = np.zeros((len(latest), 1 + len(self._frames), self.width), np.int64)
        values[:, 0] = latest
        if self.first_trigger:
            values[:, 1:, : self.first_trigger] = self._reader.decode(self._raw)
        if self._triggers:
            values[:, 1:, self._fired] = self._hits[..., None] >> self._bits & 1
        return values

    def opening_values(self, chosen: Flags) -> Integers:
        """Return the values at the end of a reset, whose triggers do not count."""
        values = np.zeros((len(self._batch), self.width), np.int64)
        if self.first_trigger:
            values[:, : self.first_trigger] = self._reader.decode(self._raw[:, -1])
        if self._tallies:
            timeline = np.stack([values, values], axis=1)
            self._tally(timeline, chosen, first=True)
            return timeline[:, 1]
        return values

    def read_values(self, chosen: Flags) -> Integers:
        """Return the values of the chosen machines as they stand, with no trigger fired."""
        run_batch(self._batch, np.where(chosen, 0, SKIP), **self.request)
        return self.opening_values(chosen)

    def judge(self, timeline: Integers, frames: Integers) -> Verdict:
        """Frames count up to the first that ends the episode, though the machine has run on."""
        numbers = self._tally(timeline, frames > 0)
        now, before = numbers[:, 1:], numbers[:, :-1]
        ends = now[..., self._first_ending : self._first_tally].any(axis=2)
        for ending in self._endings:
            ends |= ending(now, before) != 0
        ends &= self._frames < frames[:, None]
        terminated = ends.any(axis=1)
        counted = np.where(terminated, ends.argmax(axis=1) + 1, frames)
        counts = self._frames < counted[:, None]

        earned = np.zeros(ends.shape)
        terms = np.zeros((len(ends), len(self.term_keys)))
        for slot, formula in self._rewards:
            earned += (term := formula(now, before))
            if slot is not None:
                terms[:, slot] = (term * counts).sum(axis=1)
        values = timeline[self._members, counted]
        if self._triggers:
            fired = timeline[:, 1:, self._fired]
            values[:, self._fired] = (fired * counts[..., None]).sum(axis=1)
        return Verdict((earned * counts).sum(axis=1), terms, np.asarray(terminated), values)

    def consult_functions(self, verdict: Verdict, before: Integers, members: Iterable[int]) -> None:
        """Add what the task's Python functions say to `verdict`."""
        if not self._reward_functions and not self._ending_functions:
            return
        for i in members:
            arguments = self._batch[i], self.named(before[i]), self.named(verdict.values[i])
            for slot, function in self._reward_functions:
                verdict.rewards[i] += (term := float(function(*arguments)))
                if slot is not None:
                    verdict.terms[i, slot] = term
            for function in self._ending_functions:
                verdict.terminated[i] |= bool(function(*arguments))

    def named(self, values: Integers) -> dict[str, Any]:
        """Return one machine's values by their names."""
        row = values.tolist()
        return {
            name: values[column].copy() if isinstance(column, slice) else row[column]
            for name, column in self.columns.items()
        }

    def fill_features(self, out: NDArray[np.float32], now: Integers, before: Integers) -> None:
        """Work out the features, in which `delta` spans a whole step."""
        numbers = self._numbers(now), self._numbers(before)
        for column, feature in enumerate(self.features):
            out[:, column] = feature(*numbers)
