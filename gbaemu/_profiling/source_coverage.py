"""From the instructions that ran to lines, functions and branches of the source."""

from __future__ import annotations

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gbaemu._base.text import aligned
from gbaemu._debugging.instructions import decoded
from gbaemu._debugging.snapshot import PC
from gbaemu._profiling.tracer import Table
from gbaemu._symbols import Symbols

if TYPE_CHECKING:
    from gbaemu._symbols.dwarf.lines import Row

_THUMB_BRANCHES = range(0xD0, 0xDE)  # the top byte of a conditional one
_ARM_ALWAYS = 0xE
_MOST_RANGES = 6


@dataclass
class FileCoverage:
    """What ran of one source file."""

    __module__ = "gbaemu"

    name: str
    """As the compiler was given it."""
    lines: dict[int, int] = field(default_factory=dict)
    """How often each line that has code ran."""
    functions: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each function's first line, and how often it was entered."""
    branches: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """By line and number on that line: how often a conditional jump was taken, and not taken."""

    def _add(self, other: FileCoverage) -> None:
        """Take in the counts of the same file in another ROM."""
        for line, count in other.lines.items():
            self.lines[line] = self.lines.get(line, 0) + count
        for name, (line, count) in other.functions.items():
            self.functions[name] = line, self.functions.get(name, (0, 0))[1] + count
        for key, (taken, passed) in other.branches.items():
            before = self.branches.get(key, (0, 0))
            self.branches[key] = before[0] + taken, before[1] + passed

    def _tallies(self) -> list[tuple[int, int]]:
        """How many lines, functions and ways of branches ran, each with how many there are."""
        ways = [count for pair in self.branches.values() for count in pair]
        groups = list(self.lines.values()), [count for _, count in self.functions.values()], ways
        return [(sum(map(bool, counts)), len(counts)) for counts in groups]


Files = dict[str, FileCoverage]


class Counts:
    """How often each instruction ran, from gba_trace_coverage's stretches."""

    def __init__(self, stretches: Table) -> None:
        starts, ends, jumps, times = stretches.T
        self.edges, places = np.unique(np.concatenate([starts & ~1, ends]), return_inverse=True)
        changes = np.zeros(len(self.edges) + 1, np.int64)
        np.add.at(changes, places + 1, np.concatenate([times, -times]))
        self.counts = changes.cumsum()  # [n] holds before edges[n]
        self.taken = Counter[int]()
        for start, end, count in stretches[jumps != 0][:, [0, 1, 3]].tolist():
            self.taken[end - (2 if start & 1 else 4)] += count

    def at(self, address: int) -> int:
        """Return the count of the instruction at an address."""
        return int(self.counts[self.edges.searchsorted(address, "right")])

    def most(self, start: int, end: int) -> int:
        """Return the highest count from `start` up to `end`."""
        first = self.edges.searchsorted(start, "right")
        return int(self.counts[first : max(self.edges.searchsorted(end), first) + 1].max())


class _Code:
    """The ELF file's instructions at the addresses where they run, which may be in RAM."""

    def __init__(self, symbols: Symbols) -> None:
        from elftools.elf.constants import SH_FLAGS
        from elftools.elf.elffile import ELFFile

        self._marks = symbols._source.code_map
        sections = ELFFile(io.BytesIO(symbols._source.content())).iter_sections("SHT_PROGBITS")
        self._sections = [
            (s["sh_addr"], s.data()) for s in sections if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
        ]

    def holds(self, address: int) -> bool:
        """Return whether an instruction is there, and no literal pool or discarded function."""
        letter, _ = self._marks.at(address) or ("", 0)
        return letter != "d" and any(0 <= address - at < len(code) for at, code in self._sections)

    def branches(self, row: Row) -> Iterator[int]:
        """Yield the addresses of a row's conditional jumps."""
        base, code = next(s for s in self._sections if 0 <= row.address - s[0] < len(s[1]))
        address, end = row.address, min(row.end, base + len(code))
        while address < end and (mark := self._marks.at(address)):
            letter, until = mark[0], min(mark[1], end)
            if letter == "t":
                places = range(address, until - 1, 2)
                yield from (at for at in places if code[at - base + 1] in _THUMB_BRANCHES)
            for at in range(address, until - 3, 4) if letter == "a" else ():
                opcode = int.from_bytes(code[at - base : at - base + 4], "little")
                if opcode >> 28 < _ARM_ALWAYS and decoded(opcode, False).writes(PC):
                    yield at
            address = max(until, address + 1)


def source_coverage(symbols: Symbols, counts: Counts) -> Files:
    """Return each source file's coverage, by its full path."""
    debug_info, code = symbols._source.debug_info, _Code(symbols)
    files: Files = {}
    # A line counts as often as its most frequent instruction, in each function that has a copy.
    copies: dict[tuple[str, int, int], int] = defaultdict(int)
    branches = Counter[tuple[str, int]]()
    entered = set()
    for row in (row for unit in debug_info.sections.units for row in debug_info.line_table(unit)):
        is_empty = row.end <= row.address and not row.is_statement
        if not row.file or not row.line or is_empty or not code.holds(row.address):
            continue
        path = row.file.path
        file = files.setdefault(path, FileCoverage(row.file.name))
        symbol, offset = symbols.at(row.address) or (None, 0)
        copy = path, row.line, symbol.address if symbol else 0
        copies[copy] = max(copies[copy], counts.most(row.address, row.end))
        if symbol and symbol.size and not offset and row.address not in entered:
            entered.add(row.address)
            line, before = file.functions.get(symbol.name, (row.line, 0))
            file.functions[symbol.name] = line, before + counts.at(row.address)
        for address in code.branches(row):
            taken = counts.taken[address]
            file.branches[row.line, branches[path, row.line]] = taken, counts.at(address) - taken
            branches[path, row.line] += 1
    for (path, line, _), count in sorted(copies.items()):
        files[path].lines[line] = files[path].lines.get(line, 0) + count
    return dict(sorted(files.items()))


def merged(groups: Iterable[Files]) -> Files:
    """Return the sum of several ROMs' coverage."""
    files: Files = {}
    for group in groups:
        for path, file in group.items():
            files.setdefault(path, FileCoverage(file.name))._add(file)
    return dict(sorted(files.items()))


def percent_of(files: Files) -> float:
    """Return the percentage of lines that ran."""
    counts = [count for file in files.values() for count in file.lines.values()]
    return 100 * sum(map(bool, counts)) / len(counts) if counts else 0.0


def lcov(files: Files) -> str:
    """Return a tracefile, as the manual of lcov's geninfo describes it."""
    text = []
    for path, file in files.items():
        lines, functions, ways = file._tallies()
        text += ["TN:", f"SF:{' '.join(path.splitlines())}"]
        text += [f"FN:{line},{name}" for name, (line, _) in file.functions.items()]
        text += [f"FNDA:{count},{name}" for name, (_, count) in file.functions.items()]
        text += [f"FNF:{functions[1]}", f"FNH:{functions[0]}"]
        for (line, number), pair in sorted(file.branches.items()):
            for way, count in enumerate(pair):
                text.append(
                    f"BRDA:{line},0,{2 * number + way},{count if file.lines[line] else '-'}"
                )
        text += [f"BRF:{ways[1]}", f"BRH:{ways[0]}"]
        text += [f"DA:{line},{count}" for line, count in sorted(file.lines.items())]
        text += [f"LF:{lines[1]}", f"LH:{lines[0]}", "end_of_record"]
    return "".join(f"{line}\n" for line in text)


def _missing(file: FileCoverage) -> str:
    runs: list[list[int]] = []
    in_run = False
    for line, count in sorted(file.lines.items()):
        if not count and in_run:
            runs[-1][1] = line
        elif not count:
            runs.append([line, line])
        in_run = not count
    ranges = [f"{first}-{last}" if last > first else str(first) for first, last in runs]
    return ", ".join(ranges[:_MOST_RANGES] + ["..."] * (len(ranges) > _MOST_RANGES))


def coverage_table(files: Files) -> str:
    """Return a row for each file, and their total. Only all of the lines round to 100%."""

    def row(name: str, tallies: list[tuple[int, int]]) -> list[str]:
        (ran, lines), *others = tallies
        cover = f"{100 * ran // max(lines, 1)}%"
        return [name, str(lines), str(lines - ran), cover, *(f"{a}/{b}" for a, b in others)]

    uses = Counter(file.name for file in files.values())
    cells = [["Name", "Lines", "Miss", "Cover", "Functions", "Branches"]]
    cells += [row(f.name if uses[f.name] == 1 else p, f._tallies()) for p, f in files.items()]
    totals = sum((np.array(file._tallies()) for file in files.values()), np.zeros((3, 2), int))
    cells.append(row("TOTAL", totals.tolist()))
    notes = ["Missing", *map(_missing, files.values()), ""]
    lines = aligned(cells).split("\n")
    return "\n".join(f"{line}  {note}".rstrip() for line, note in zip(lines, notes, strict=True))
