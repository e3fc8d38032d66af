"""An archive's keys and values: pickles in which states and the links of episodes are numbers."""

import copyreg
import dataclasses
import enum
import io
import pickle
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any
from zipfile import ZipFile

from gbaemu._base.errors import StateError
from gbaemu._machine.state import State
from gbaemu._recording.track import Link

_PROTOCOL = 5
_ENTRIES_A_PICKLE = 256  # both sides keep all of a pickle's objects until its end

# What a file from a stranger may name. None of these runs code of the file's choosing.
_HARMLESS = {
    "builtins": {"set", "frozenset", "bytearray", "complex", "range", "slice", "int", "list"},
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque"},
    "gbaemu": {"Button"},
    "gbaemu.rl": {"EnvState"},
    "numpy": {"dtype", "ndarray"},
    **{f"numpy.{core}.multiarray": {"_reconstruct", "scalar"} for core in ("core", "_core")},
    **{f"numpy.{core}.numeric": {"_frombuffer"} for core in ("core", "_core")},
}


@dataclasses.dataclass
class _Numbering:
    states: list[State] = dataclasses.field(default_factory=list)
    links: list[Link] = dataclasses.field(default_factory=list)
    numbers: dict[int, int] = dataclasses.field(default_factory=dict)  # by id()

    def of_state(self, state: State) -> int:
        if id(state) not in self.numbers:
            self.numbers[id(state)] = len(self.states)
            self.states.append(state)
        return self.numbers[id(state)]

    def of_link(self, last: Link) -> int:
        """Links count down from -1, each after the one before it."""
        new: list[Link] = []
        link: Link | None = last
        while link is not None and id(link) not in self.numbers:
            new.append(link)
            link = link.previous
        for link in reversed(new):
            self.numbers[id(link)] = ~len(self.links)
            self.links.append(link)
        return self.numbers[id(last)]


class _Writer(pickle.Pickler):
    def __init__(self, stream: IO[bytes], numbering: _Numbering) -> None:
        super().__init__(stream, _PROTOCOL)
        self._numbering = numbering

    def persistent_id(self, value: Any) -> int | None:
        if type(value) is State:
            return self._numbering.of_state(value)
        return self._numbering.of_link(value) if type(value) is Link else None

    def reducer_override(self, value: Any) -> Any:
        if not hasattr(type(value), "_archived"):
            return NotImplemented
        return copyreg.__newobj__, (type(value),), value._archived()  # type: ignore[attr-defined]


class _Reader(pickle.Unpickler):
    def __init__(
        self, stream: IO[bytes], states: Sequence[State], links: Sequence[Link], trusted: bool
    ) -> None:
        super().__init__(stream)
        self._states, self._links, self._trusted = states, links, trusted

    def persistent_load(self, number: int) -> State | Link:
        return self._states[number] if number >= 0 else self._links[~number]

    def find_class(self, module: str, name: str) -> Any:
        if self._trusted or name in _HARMLESS.get(module, ()):
            return super().find_class(module, name)
        kind = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if isinstance(kind, enum.EnumType) or (
            isinstance(kind, type) and kind.__bases__ == (tuple,) and hasattr(kind, "_fields")
        ):
            return kind
        raise StateError(
            f"it holds a {module}.{name}, which could run code as it loads: if you made the "
            "archive yourself, pass trusted=True"
        )


def write_entries(file: ZipFile, entries: Mapping[Any, Any]) -> list[State]:
    """Write them, and return the states that they refer to."""
    numbering = _Numbering()

    def write(member: str, items: Sequence[Any]) -> None:
        with file.open(member, "w", force_zip64=True) as out:
            for at in range(0, len(items), _ENTRIES_A_PICKLE):
                _Writer(out, numbering).dump(items[at : at + _ENTRIES_A_PICKLE])

    write("entries", list(entries.items()))
    write(
        "links",
        [
            (link.previous and numbering.of_link(link.previous), link.flatten())
            for link in numbering.links
        ],
    )
    return numbering.states


def read_entries(file: ZipFile, states: Sequence[State], trusted: bool) -> list[tuple[Any, Any]]:
    """Return the keys with their values."""
    links: list[Link] = []

    def read(member: str) -> list[Any]:
        items = []
        with io.BufferedReader(file.open(member)) as stream:  # type: ignore[type-var]
            while stream.peek(1):
                items += _Reader(stream, states, links, trusted).load()
        return items

    for previous, row in read("links"):
        links.append(Link.unflatten(row, previous and links[~previous]))
    return read("entries")
