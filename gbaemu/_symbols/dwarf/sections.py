"""The DWARF sections of an ELF file, and searches in them that decode next to nothing."""

import io
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from operator import itemgetter
from typing import Any, Generic, TypeVar, cast

import numpy as np
from elftools.elf.elffile import ELFFile

from gbaemu._symbols.dwarf.damage import DebugInfoError, damaged, decoding
from gbaemu._symbols.dwarf.entries import LINKED, Entry, Unit
from gbaemu._symbols.dwarf.outline import Abbreviations, Shape

T = TypeVar("T")
Wanted = Callable[[Shape], object]

_UNPACKED_LIMIT = 1 << 30
_ARANGES_HEADER = 16


class AddressMap(Generic[T]):
    """Values by ranges of addresses that do not overlap."""

    def __init__(self, items: Iterable[tuple[range, T]]) -> None:
        rows = [(span.start, span.stop, value) for span, value in items if span]
        self._rows = sorted(rows, key=itemgetter(0, 1))

    def get(self, address: int) -> T | None:
        """Return the value whose range holds `address`."""
        position = bisect_right(self._rows, address, key=itemgetter(0))
        if position and address < self._rows[position - 1][1]:
            return self._rows[position - 1][2]
        return None


def records(section: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each part of a section whose parts begin with their length."""
    start = 0
    while start + 4 <= len(section):
        end = start + 4 + struct.unpack_from("<I", section, start)[0]
        if end > len(section):
            return
        yield start, end
        start = end


def _occurrences(data: bytes, needle: bytes, start: int = 0, end: int = -1) -> Iterator[int]:
    end = len(data) if end < 0 else end
    while (start := data.find(needle, start, end)) >= 0:
        yield start
        start += 1


def _words_in(data: bytes, words: list[int]) -> list[int]:
    """Return where any of the 32-bit numbers stands, at any alignment."""
    if len(words) == 1:
        return list(_occurrences(data, struct.pack("<I", words[0])))
    if not words or len(data) < 4:
        return []
    everywhere = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))
    return [int(at) for at in np.flatnonzero(np.isin(everywhere, words))]


class Sections:
    """The debug information of one ELF file."""

    def __init__(self, elf: bytes) -> None:
        with decoding():
            file = ELFFile(io.BytesIO(elf))
            if sum(s.data_size for s in file.iter_sections() if s.compressed) > _UNPACKED_LIMIT:
                raise damaged("it unpacks to more than 1 GiB")
            self.dwarf = cast(Any, file.get_dwarf_info(False, follow_links=False))
            self.range_lists = self.dwarf.range_lists()
            self.location_lists = self.dwarf.location_lists()
        abbreviations, structs = self.data("abbrev"), self.dwarf.structs
        self.dwarf.get_abbrev_table = cache(lambda at: Abbreviations(abbreviations, at, structs))
        self._starts = [start for start, _ in records(self.data("info"))]
        self._units: dict[Any, Unit] = {}

    def data(self, name: str) -> bytes:
        """Return the content of the section ".debug_NAME"."""
        section = getattr(self.dwarf, f"debug_{name}_sec")
        return bytes(section.stream.getvalue()) if section else b""

    # ---- Units ----

    def unit_of(self, cu: Any) -> Unit:
        """Return our unit for one of pyelftools."""
        return self._units.get(cu) or self._units.setdefault(cu, Unit(self, cu))

    def _unit_around(self, offset: int) -> Unit:
        with decoding():
            start = self._starts[bisect_right(self._starts, offset) - 1]
            return self.unit_of(self.dwarf.get_CU_at(start))

    def _readable(self, starts: Iterable[int]) -> Iterator[Unit]:
        for start in starts:
            with suppress(DebugInfoError):
                yield self._unit_around(start).top.unit

    @cached_property
    def units(self) -> list[Unit]:
        """All units that can be read."""
        return list(self._readable(self._starts))

    @cached_property
    def _listed_code(self) -> tuple[AddressMap[int], set[int]]:
        """The units' offsets by address, and all that are listed, from .debug_aranges."""
        section, spans, listed = self.data("aranges"), list[tuple[range, int]](), set[int]()
        for start, end in records(section):
            pairs = section[start + _ARANGES_HEADER : end]
            if pairs and len(pairs) % 8 == 0:
                (unit,) = struct.unpack_from("<I", section, start + 6)
                listed.add(unit)
                for low, size in struct.iter_unpack("<II", pairs):
                    if low in LINKED:
                        spans.append((range(low, low + size), unit))
        return AddressMap(spans), listed

    @cached_property
    def _unlisted_code(self) -> AddressMap[Unit]:
        """clang writes no .debug_aranges."""
        spans: list[tuple[range, Unit]] = []
        for unit in self._readable(sorted(set(self._starts) - self._listed_code[1])):
            with suppress(DebugInfoError):
                spans += [(span, unit) for span in unit.top.code]
        return AddressMap(spans)

    def unit_at(self, address: int) -> Unit | None:
        """Return the unit that the instruction at `address` was compiled from."""
        offset = self._listed_code[0].get(address)
        return self._unlisted_code.get(address) if offset is None else self._unit_around(offset)

    # ---- Entries. These yield candidates, which the caller has yet to check ----

    def _around(self, offsets: Iterable[int], wanted: Wanted) -> Iterator[Entry]:
        for offset in offsets:
            unit = self._unit_around(offset)
            start, shape = unit.outline.around(offset)
            if wanted(shape):
                yield unit.entry(start)

    def _through_table(self, offsets: list[int], base: str, wanted: Wanted) -> Iterator[Entry]:
        """DWARF 5 can keep a unit's addresses and strings in tables, which its entries index."""
        if offsets:
            owners = {at: unit for unit in self.units if (at := unit.top.number(base))}
            starts = sorted(owners)
            for position in dict.fromkeys(bisect_right(starts, offset) for offset in offsets):
                if position:
                    unit = owners[starts[position - 1]]
                    yield from map(unit.entry, unit.outline.select(wanted))

    def holding(self, unit: Unit, address: int, wanted: Wanted) -> Iterator[Entry]:
        """Yield the entries of a unit in which the address itself stands."""
        start, needle = unit.cu.cu_offset, struct.pack("<I", address)
        found = _occurrences(self.data("info"), needle, start, start + unit.cu.size)
        return self._around(found, wanted)

    def located_at(self, address: int, wanted: Wanted) -> Iterator[Entry]:
        """Yield the entries that may have `address` as their location."""
        operation = struct.pack("<BI", 3, address)  # DW_OP_addr
        yield from self._around(_occurrences(self.data("info"), operation), wanted)
        yield from self._through_table(_words_in(self.data("addr"), [address]), "addr_base", wanted)

    def named(self, name: str, wanted: Wanted) -> Iterator[Entry]:
        """Yield the entries that may have this name."""
        text = name.encode(errors="replace") + b"\0"
        info, strings = self.data("info"), list(_occurrences(self.data("str"), text))
        yield from self._around(_words_in(info, strings), wanted)
        yield from self._around(_occurrences(info, text), wanted)
        in_tables = _words_in(self.data("str_offsets"), strings)
        yield from self._through_table(in_tables, "str_offsets_base", wanted)
