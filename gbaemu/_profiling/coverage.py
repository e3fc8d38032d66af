"""`Coverage`: what has run, and what was read."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._base.memory_map import ROM
from gbaemu._machine.memory import Addr
from gbaemu._profiling.source_coverage import (
    Counts,
    FileCoverage,
    Files,
    coverage_table,
    lcov,
    percent_of,
    source_coverage,
)
from gbaemu._profiling.tracer import Table, Tracer, table
from gbaemu._symbols import Symbols, parse_address
from gbaemu._symbols.dwarf.damage import DebugInfoError

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Stretches:
    """The results of gba_trace_coverage."""

    def __init__(self, symbols: Symbols, rom_size: int, tables: tuple[bytes, ...]) -> None:
        self.symbols, self.rom_size = symbols, rom_size
        self.ran, self.read = table(tables[0], 4), table(tables[1], 2)

    def plus(self, other: Stretches) -> Stretches:
        """Return the sum with another run of the same ROM."""
        rows = np.concatenate([self.ran, other.ran])
        keys, places = np.unique(rows[:, :3], axis=0, return_inverse=True)
        times = np.zeros(len(keys), np.int64)
        np.add.at(times, places.ravel(), rows[:, 3])
        read = _joined(np.concatenate([self.read, other.read]))
        tables = np.column_stack([keys, times]).tobytes(), read.tobytes()
        return Stretches(self.symbols, self.rom_size, tables)

    @cached_property
    def counts(self) -> Counts:
        """How often each instruction ran."""
        return Counts(self.ran)

    @cached_property
    def files(self) -> Files:
        """See `Coverage.files`."""
        return source_coverage(self.symbols, self.counts)

    @property
    def has_source(self) -> bool:
        """Whether there is debug information."""
        try:
            return bool(self.symbols._source.debug_info)
        except DebugInfoError:
            return False

    @property
    def code(self) -> Table:
        """The start and the end of each stretch of memory that ran."""
        return _joined(self.ran[:, :2] & ~1)

    def in_rom(self, ranges: Table) -> NDArray[np.bool_]:
        """Return for each byte of the ROM whether it lies in one of the ranges."""
        flags = np.zeros(self.rom_size, np.bool_)
        for start, end in (ranges[ranges[:, 0] >= ROM.start] - ROM.start).tolist():
            flags[start:end] = True
        return flags

    def describe_bytes(self) -> str:
        """Return the sentence that stands for a table where there is no source."""
        ran, read = (int(self.in_rom(ranges).sum()) for ranges in (self.code, self.read))
        return f"Of the ROM's {self.rom_size:,} bytes, {ran:,} ran and {read:,} were read."


def _joined(ranges: Table) -> Table:
    """Return the fewest ranges that cover the same addresses, in order."""
    if not len(ranges):
        return ranges
    starts, ends = ranges[ranges[:, 0].argsort()].T
    reach = np.maximum.accumulate(ends)
    begins = np.concatenate([[True], starts[1:] > reach[:-1]])
    return np.column_stack([starts[begins], reach[np.roll(begins, -1)]])


class Coverage(Tracer[Stretches]):
    """Notes what runs until it is closed. `GBA.coverage` makes one."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA) -> None:
        size = 0 if gba._multiboot else len(gba._rom.data)
        super().__init__(gba, gba._trace_coverage(), partial(Stretches, gba.symbols, size))

    @property
    def files(self) -> dict[str, FileCoverage]:
        """Each source file's lines, functions and branches, by its path. It needs an ELF file."""
        return self._results.files

    @property
    def percent(self) -> float:
        """How many of a hundred lines ran. It needs an ELF file."""
        return percent_of(self.files)

    @property
    def executed(self) -> NDArray[np.bool_]:
        """For each byte of the ROM, whether it ran there."""
        results = self._results
        return results.in_rom(results.code)

    @property
    def read(self) -> NDArray[np.bool_]:
        """For each byte of the ROM, whether the CPU or DMA read it as data."""
        results = self._results
        return results.in_rom(results.read)

    def count(self, addr: Addr) -> int:
        """Return how often the instruction at `addr` ran, in any memory."""
        results = self._results
        address = parse_address(results.symbols, addr).base if isinstance(addr, str) else addr
        return results.counts.at(int(address))

    def save(self, path: StrPath) -> None:
        """Write lcov's format or, without an ELF file, the bytes that ran or were read."""
        results = self._results
        if results.has_source:
            text = lcov(results.files)
        else:
            text = "# No debug information, so no lines: each range of bytes, up to its end.\n"
            for what, ranges in (("ran", results.code), ("read", results.read)):
                text += "".join(f"{what} {a:08X} {b:08X}\n" for a, b in ranges.tolist())
        write_atomically(path, text.encode(), Kind.OTHER)

    def __str__(self) -> str:
        results = self._results
        return coverage_table(results.files) if results.has_source else results.describe_bytes()

    def __repr__(self) -> str:
        return f"<Coverage of {int(np.diff(self._results.code).sum()):,} bytes of code>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": str(self)}


def stretches_of(coverage: Coverage) -> Stretches:
    """Return what a coverage has found, in the form that can be summed."""
    return coverage._results
