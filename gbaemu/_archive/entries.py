"""An archive's keys and values: pickles in which states and the nodes of episodes are numbers."""

import copyreg
import dataclasses
import enum
import io
import pickle
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any
from zipfile import ZipFile

from gbaemu._archive.arrays import flatten_numpy, is_plain_numpy, unflatten_numpy
from gbaemu._base.errors import StateError
from gbaemu._base.zips import open_member
from gbaemu._machine.state import State
from gbaemu._recording.track import Node

_PROTOCOL = 5
_ENTRIES_A_PICKLE = 256  # both sides keep all of a pickle's objects until its end

# What a file from a stranger may name. None of these runs code of the file's choosing.
_HARMLESS = {
    "builtins": {
        *("set", "frozenset", "bytearray", "complex", "range", "slice"),
        *("int", "float", "list", "dict"),  # what a defaultdict may make
    },
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque"},
    "gbaemu": {"Button"},
    "gbaemu.rl": {"EnvState"},
}


@dataclasses.dataclass
class _Numbering:
    states: list[State] = dataclasses.field(default_factory=list)
    nodes: list[Node] = dataclasses.field(default_factory=list)
    numbers: dict[int, int] = dataclasses.field(default_factory=dict)  # by id()

    def of_state(self, state: State) -> int:
        if id(state) not in self.numbers:
            self.numbers[id(state)] = len(self.states)
            self.states.append(state)
        return self.numbers[id(state)]

    def of_node(self, last: Node) -> int:
        """Nodes count down from -1, each after the one before it."""
        new: list[Node] = []
        node: Node | None = last
        while node is not None and id(node) not in self.numbers:
            new.append(node)
            node = node.previous
        for node in reversed(new):
            self.numbers[id(node)] = ~len(self.nodes)
            self.nodes.append(node)
        return self.numbers[id(last)]


class _Writer(pickle.Pickler):
    def __init__(self, stream: IO[bytes], numbering: _Numbering) -> None:
        super().__init__(stream, _PROTOCOL)
        self._numbering = numbering
        # By id(). An array that is met twice gets the same row, which pickle then writes once.
        self._rows: dict[int, tuple[Any, tuple[Any, ...]]] = {}

    def persistent_id(self, value: Any) -> int | tuple[Any, ...] | None:
        if is_plain_numpy(value):
            if id(value) not in self._rows:
                self._rows[id(value)] = value, flatten_numpy(value)
            return self._rows[id(value)][1]
        if type(value) is State:
            return self._numbering.of_state(value)
        return self._numbering.of_node(value) if type(value) is Node else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, enum.Enum):  # early releases of Python 3.11 would name getattr
            return type(value), (value.value,)
        if not hasattr(type(value), "_archived"):
            return NotImplemented
        return copyreg.__newobj__, (type(value),), value._archived()  # type: ignore[attr-defined]


class _Reader(pickle.Unpickler):
    def __init__(
        self, stream: IO[bytes], states: Sequence[State], nodes: Sequence[Node], trusted: bool
    ) -> None:
        super().__init__(stream)
        self._states, self._nodes, self._trusted = states, nodes, trusted
        self._arrays: dict[int, tuple[tuple[Any, ...], Any]] = {}  # by the id() of their rows

    def persistent_load(self, key: int | tuple[Any, ...]) -> Any:
        if not isinstance(key, tuple):
            return self._states[key] if key >= 0 else self._nodes[~key]
        if id(key) not in self._arrays:
            self._arrays[id(key)] = key, unflatten_numpy(*key)
        return self._arrays[id(key)][1]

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
            (node.previous and numbering.of_node(node.previous), node.flatten())
            for node in numbering.nodes
        ],
    )
    return numbering.states


def read_entries(file: ZipFile, states: Sequence[State], trusted: bool) -> list[tuple[Any, Any]]:
    """Return the keys with their values."""
    nodes: list[Node] = []

    def read(member: str) -> list[Any]:
        items = []
        opened = open_member(file, file.getinfo(member))
        with io.BufferedReader(opened) as stream:  # type: ignore[type-var]
            while stream.peek(1):
                items += _Reader(stream, states, nodes, trusted).load()
        return items

    for previous, row in read("links"):
        nodes.append(Node.unflatten(row, previous and nodes[~previous]))
    return read("entries")
