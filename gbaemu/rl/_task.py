"""A task: what a game's episodes are, as data."""

import dataclasses
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from gbaemu._base.files import StrPath
from gbaemu._base.integers import integer
from gbaemu._gba import GBA
from gbaemu._machine.buttons import Buttons
from gbaemu._machine.memory import Addr
from gbaemu._machine.state import State, StateSource
from gbaemu._recording.recording import Recording
from gbaemu._scripting import Trigger
from gbaemu.rl import _retro, _task_file
from gbaemu.rl._actions import DEFAULT_ACTIONS, Actions, button_names, normalise_actions
from gbaemu.rl._errors import TaskError, brief, reading, unknown, within
from gbaemu.rl._formula import Tallies, compile_formula, finite, quote
from gbaemu.rl._variables import Variable, lay_out

LIST_LIMIT = 4096  # of variables, formulas, starts and the opening's frames
TRIGGER_LIMIT = 32  # a batch reports hits as the bits of one word
NAME_LIMIT = 100
NO_LIMIT = 1 << 62  # of frames or steps
FRAMES_KEY = "episode_frames"
REWARD_PREFIX = "reward/"  # of the keys of `info` that have the named terms
_INFO_KEYS = (FRAMES_KEY, "final_obs", "final_info")

StepFunction = Callable[[GBA, Mapping[str, Any], Mapping[str, Any]], Any]
Start = StateSource | Recording | Callable[[GBA], object]
VariableSource = Variable | Trigger | Addr | tuple[Addr, Any] | tuple[Addr, Any, int]
RewardTerm = str | Mapping[str, float | str | StepFunction] | StepFunction
Ending = str | Trigger | StepFunction


@dataclass(frozen=True, kw_only=True)
class Task:
    """What to read from a game, what to reward, and where its episodes begin and end.

    Every field is optional. Where a list is expected, one item will do. A formula is text like
    "delta(score) / 50" or "lives == 0", and is worked out after every frame. A function is called
    after every step, as `function(gba, before, after)` with two dicts of the variables.

    Attributes:
        variables: Names, each with a `Variable`, an address, an `(address, dtype)` pair, or a
            trigger, which is 1 in the frames in which it fires. A list names symbols.
        reward: Formulas and functions, which are summed. `{"score": 0.1}` is short for
            "0.1 * delta(score)". `{"far": "delta(best(x))"}` names a term, which `info` then
            shows as "reward/far".
        terminate: Triggers, formulas and functions, any of which ends an episode.
        max_frames: The time limit, at which an episode is truncated.
        start: States, state files, recordings to replay, or functions that play a machine to the
            place. Each episode picks one at random.
        randomize: Variables that get random bytes at each reset, such as the game's seed.
        on_reset: `function(gba, random)`, which may change the machine at each reset.
        opening: Buttons, one entry a frame, that are played at the end of each reset.
        actions: A list of buttons (Discrete), a list of such lists (MultiDiscrete), or "buttons"
            (MultiBinary, in `Button`'s order).
        features: The formulas that `observation="features"` gives; by default the variables.
        rom_sha1: The ROM that the addresses are for. Any other is refused.
    """

    __module__ = "gbaemu.rl"

    variables: Mapping[str, VariableSource] | Sequence[str] = field(default_factory=dict)
    reward: RewardTerm | Sequence[RewardTerm] = ()
    terminate: Ending | Sequence[Ending] = ()
    max_frames: int | None = None
    start: Start | Sequence[Start] = ()
    randomize: str | Sequence[str] = ()
    on_reset: Callable[[GBA, np.random.Generator], object] | None = None
    opening: Buttons | Sequence[Buttons] = ()
    actions: Actions = DEFAULT_ACTIONS
    features: str | Sequence[str] = ()
    rom_sha1: str | None = None

    def __post_init__(self) -> None:
        # Each field takes its one normal form, so that equal tasks compare equal and can be saved.
        for name, normalise in _NORMALISERS.items():
            with within(name):
                object.__setattr__(self, name, normalise(getattr(self, name), self._variables))
        listed = [*self._variables.values(), *self._items("terminate")]
        if sum(isinstance(item, Trigger) for item in listed) > TRIGGER_LIMIT:
            raise TaskError(f"a task has at most {TRIGGER_LIMIT} triggers")

    @property
    def _variables(self) -> dict[str, Variable | Trigger]:
        return self.variables  # type: ignore[return-value]

    def _items(self, name: str) -> tuple[Any, ...]:
        """A field that is a tuple in its normal form."""
        items: tuple[Any, ...] = getattr(self, name)
        return items

    def replace(self, **changes: Any) -> Self:
        """Return a task with other values for some fields."""
        return dataclasses.replace(self, **changes)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a task's TOML file. Whatever is wrong with it is a `TaskError`."""
        with reading(path):
            return cls(**_task_file.read(Path(path), _NORMALISERS.keys() - {"on_reset"}))

    def save(self, path: StrPath) -> None:
        """Write a TOML file, and beside it the starting states that have no file yet."""
        default = Task()
        given = {name: value for name, value in vars(self).items() if value != vars(default)[name]}
        _task_file.write(Path(path), given)

    @classmethod
    def from_retro(
        cls, data: StrPath, scenario: StrPath | None = None, *, ignore: Collection[str] = ()
    ) -> Self:
        """Import a stable-retro integration: its folder, or its data.json.

        `scenario` defaults to the scenario.json beside that. What is not supported, such as "crop"
        or "script", is a `TaskError` that names it, unless it is among the keys to `ignore`.
        """
        fields = _retro.read(Path(data), None if scenario is None else Path(scenario), ignore)
        with reading(data):
            return cls(**fields)


_Known = Mapping[str, Variable | Trigger]


def _listed(value: Any) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if len(items) > LIST_LIMIT:
        raise TaskError(f"{len(items):,} entries are more than the limit of {LIST_LIMIT:,}")
    return items


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a variable's name is text, not {brief(name)}")
    if not 0 < len(name) <= NAME_LIMIT or not name.isprintable():
        raise TaskError(f"a name has 1 to {NAME_LIMIT} printable characters, unlike {brief(name)}")
    if name.startswith(("_", REWARD_PREFIX)) or name in _INFO_KEYS:
        raise TaskError(f"the name {name!r} would clash with another key of `info`")
    return name


def _variable(source: Any) -> Variable | Trigger:
    if isinstance(source, Variable | Trigger):
        return source
    if not isinstance(source, list | tuple):
        return Variable(source)
    if len(source) not in (2, 3):
        raise TaskError(f"expected an address and a dtype, not {brief(source)}")
    return Variable(source[0], source[1], count=source[2] if len(source) == 3 else None)


def _variables(value: Any, _: _Known) -> dict[str, Variable | Trigger]:
    named = isinstance(value, Mapping)
    variables = {}
    for name in map(_name, _listed(list(value) if named else value)):
        with within(name):
            variables[name] = _variable(value[name] if named else name)
    lay_out(variables)
    return variables


def _formulas(value: Any, known: _Known, others: Callable[[Any], bool]) -> tuple[Any, ...]:
    items, columns = _listed(value), lay_out(known)[0]
    for item in items:
        if isinstance(item, str):
            compile_formula(item, columns, Tallies())
        elif isinstance(item, type) or not others(item):
            raise TypeError(f"expected a formula like 'delta(score) > 0', not {brief(item)}")
    return tuple(items)


def _weighted(name: str, weight: Any, known: _Known) -> str:
    if name not in known:
        raise TaskError(unknown("variable", name, known))
    # A trigger is a change already.
    change = quote(name) if isinstance(known[name], Trigger) else f"delta({quote(name)})"
    return f"{finite(weight)!r} * {change}"


def _reward(value: Any, known: _Known) -> tuple[Any, ...]:
    """A term's normal form is a formula, a function, or a dict that gives one of these a name."""
    terms: list[tuple[str, Any]] = []
    for entry in _listed(value):
        if not isinstance(entry, Mapping):
            terms.append(("", entry))
            continue
        named = {name for name, term in entry.items() if isinstance(term, str) or callable(term)}
        for name, term in entry.items():
            formula = term if name in named else _weighted(name, term, known)
            terms.append((_name(name) if named else "", formula))
    _formulas([term for _, term in terms], known, callable)
    names = [name for name, _ in terms if name]
    if len(set(names)) < len(names):
        raise TaskError(f"two terms have the name {max(names, key=names.count)!r}")
    return tuple({name: term} if name else term for name, term in terms)


def _terminate(value: Any, known: _Known) -> tuple[Any, ...]:
    return _formulas(value, known, lambda item: callable(item) or isinstance(item, Trigger))


def _start(start: Any) -> Start:
    if isinstance(start, str | os.PathLike):
        return Path(os.path.abspath(start))  # noqa: PTH100 - tidies "..", and reads no link
    if isinstance(start, bytes | bytearray | memoryview):
        return State(start)
    if isinstance(start, State | Recording) or callable(start):
        return start  # type: ignore[no-any-return]
    raise TypeError(f"expected a State, a path, a Recording or a function, not {brief(start)}")


def _randomize(value: Any, known: _Known) -> tuple[str, ...]:
    in_memory = [
        name
        for name, variable in known.items()
        if isinstance(variable, Variable) and not variable.count
    ]
    for name in _listed(value):
        if name not in in_memory:
            raise TaskError(unknown("variable", name, in_memory))
    return tuple(_listed(value))


def _max_frames(value: Any, _: _Known) -> int | None:
    return None if value is None else integer(value, "the time limit", 1, NO_LIMIT)


def _on_reset(value: Any, _: _Known) -> Any:
    if value is not None and not callable(value):
        raise TypeError(f"expected a function, not {brief(value)}")
    return value


def _rom_sha1(value: Any, _: _Known) -> str | None:
    if value is not None and not re.fullmatch("[0-9a-fA-F]{40}", str(value).strip()):
        raise TaskError(f"expected 40 hexadecimal digits, not {brief(value)}")
    return None if value is None else str(value).strip().lower()


# The variables come first, as the others refer to them.
_NORMALISERS: dict[str, Callable[[Any, _Known], Any]] = {
    "variables": _variables,
    "reward": _reward,
    "terminate": _terminate,
    "max_frames": _max_frames,
    "start": lambda value, _: tuple(map(_start, _listed(value))),
    "randomize": _randomize,
    "on_reset": _on_reset,
    "opening": lambda value, _: tuple(map(button_names, _listed(value))),
    "actions": lambda value, _: normalise_actions(value),
    "features": lambda value, known: _formulas(value, known, lambda _: False),
    "rom_sha1": _rom_sha1,
}
