"""A profile's tables, summed by function and by line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gbaemu._base.memory_map import BIOS, EWRAM, IWRAM, ROM, VRAM
from gbaemu._profiling.functions import BIOS_CALL, INTERRUPT, UNKNOWN, function_name
from gbaemu._profiling.tracer import table
from gbaemu._symbols import Symbols

_MEMORIES = {"BIOS": BIOS, "EWRAM": EWRAM, "IWRAM": IWRAM, "VRAM": VRAM, "ROM": ROM}


@dataclass(frozen=True, slots=True)
class FunctionProfile:
    """What one function took. No figure includes the interrupts, DMA or halts that fell into it."""

    __module__ = "gbaemu"

    name: str
    address: int | None
    """None for the BIOS's calls and interrupts, and for code whose function is unknown."""
    memory: str
    """Where its code is, such as "ROM" or "IWRAM"."""
    cycles: int = 0
    """Of its own instructions."""
    total: int = 0
    """With those of all that it called."""
    calls: int = 0
    waits: int = 0
    """How many of `cycles` were wait states. Moving it and its data to IWRAM would save these."""


@dataclass(frozen=True, slots=True)
class LineProfile:
    """What one line of source took. `count` is that of its most frequent instruction."""

    __module__ = "gbaemu"

    file: str
    line: int
    cycles: int
    waits: int
    count: int


@dataclass(slots=True)
class Node:
    """A function as it was reached through its callers."""

    function: int
    cycles: int
    total: int
    children: list[Node] = field(default_factory=list)


class Visit(NamedTuple):
    """A node, and the functions from the outermost one down to it."""

    node: Node
    path: tuple[int, ...]


class Functions(dict[str, FunctionProfile]):
    """The functions that ran, costliest first. Any name of one works, and so does its address."""

    def __init__(self, profiles: list[FunctionProfile], symbols: Symbols) -> None:
        super().__init__((profile.name, profile) for profile in profiles)
        self._symbols = symbols

    def __missing__(self, key: str | int) -> FunctionProfile:
        address = self._symbols[key].address if isinstance(key, str) else key & ~1
        ran = (profile for profile in self.values() if profile.address == address)
        name = function_name(self._symbols, address)
        return next(ran, FunctionProfile(name, address, _memory_of(address)))


def _memory_of(function: int) -> str:
    if function == INTERRUPT or BIOS_CALL <= function < EWRAM.start:
        return "BIOS"
    return next((name for name, region in _MEMORIES.items() if region.holds(function)), "")


class CallTree:
    """The results of gba_trace_profile."""

    def __init__(self, symbols: Symbols, tables: tuple[bytes, ...]) -> None:
        self.symbols = symbols
        self._nodes = table(tables[0], 5)
        self.instructions = table(tables[1], 4)
        self.frames = table(tables[2], 2)
        self.halted, self.dma = table(tables[3], 2)[0].tolist()
        self.cycles = int(self._nodes[:, 3].sum()) + self.halted + self.dma

    def __getstate__(self) -> dict[str, object]:
        """A deep tree is more than pickle's recursion can take."""
        return {k: v for k, v in vars(self).items() if k not in ("root", "functions", "lines")}

    @cached_property
    def root(self) -> Node:
        """Its children are the outermost functions, and the interrupts."""
        rows = self._nodes.tolist()
        nodes = [Node(function, cycles, cycles) for _, function, _, cycles, _ in rows]
        for index in reversed(range(1, len(nodes))):
            if nodes[index].total:
                parent = nodes[rows[index][0]]
                parent.total += nodes[index].total
                parent.children.append(nodes[index])
        for node in nodes:
            node.children.sort(key=lambda child: -child.total)
        return nodes[0]

    def walk(self) -> Iterator[Visit]:
        """Yield every node before its children."""
        stack = [Visit(child, (child.function,)) for child in reversed(self.root.children)]
        while stack:
            yield (visit := stack.pop())
            stack += [Visit(c, (*visit.path, c.function)) for c in reversed(visit.node.children)]

    @cached_property
    def names(self) -> dict[int, str]:
        """Each function's name. Those that several have get the address too."""
        names = {f: function_name(self.symbols, f) for f in set(self._nodes[1:, 1].tolist())}
        uses = Counter(names.values())
        return {f: name if uses[name] == 1 else f"{name}@{f:08X}" for f, name in names.items()}

    @cached_property
    def functions(self) -> Functions:
        """See `Profile.functions`."""
        calls, cycles, least, totals = (Counter[int]() for _ in range(4))
        for _, function, called, own, fewest in self._nodes[1:].tolist():
            calls[function] += called
            cycles[function] += own
            least[function] += fewest
        under_way, stack = Counter[int](), [(child, True) for child in self.root.children]
        while stack:
            node, enters = stack.pop()
            if not under_way[node.function]:  # else it is in that outer call's total already
                totals[node.function] += node.total
            under_way[node.function] += 1 if enters else -1
            if enters:
                stack += [(node, False), *((child, True) for child in node.children)]
        profiles = [
            FunctionProfile(
                self.names[f],
                None if UNKNOWN <= f < EWRAM.start else f,
                _memory_of(f),
                own,
                totals[f],
                calls[f],
                max(own - least[f], 0),
            )
            for f, own in cycles.most_common()
            if totals[f] or calls[f]
        ]
        return Functions(profiles, self.symbols)

    @cached_property
    def lines(self) -> dict[str, LineProfile]:
        """See `Profile.lines`."""
        debug_info = self.symbols._source.debug_info
        cycles, least, counts = (Counter[tuple[str, int]]() for _ in range(3))
        for address, count, own, fewest in self.instructions.tolist():
            if (row := debug_info.line_at(address)) and row.file and row.line:
                key = row.file.name, row.line
                cycles[key] += own
                least[key] += fewest
                counts[key] = max(counts[key], count)
        return {
            "{}:{}".format(*key): LineProfile(*key, own, max(own - least[key], 0), counts[key])
            for key, own in cycles.most_common()
        }
