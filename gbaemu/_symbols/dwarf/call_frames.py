"""Call frame information: where a function keeps its caller's registers."""

import io
import struct
from typing import Any, NamedTuple

from elftools.dwarf.callframe import CallFrameInfo

from gbaemu._symbols.dwarf.damage import decoding
from gbaemu._symbols.dwarf.entries import LINKED
from gbaemu._symbols.dwarf.sections import AddressMap, Sections, records

_FDE_HEADER = struct.Struct("<4xIII")  # its CIE, and the address and size of its code
_IS_CIE = 0xFFFFFFFF


class FrameRules(NamedTuple):
    """The caller's sp, which DWARF calls the CFA, is the register `base` plus `offset`."""

    base: int
    offset: int
    saved: dict[int, int]  # registers that are on the stack, by their offsets from the CFA
    moved: dict[int, int]  # registers that are in other registers


class CallFrames:
    """The entries of .debug_frame by address."""

    def __init__(self, sections: Sections) -> None:
        self._structs = sections.dwarf.structs
        self._section = sections.data("frame")
        self._ends = dict(records(self._section))
        self._tables: dict[int, list[dict[Any, Any]]] = {}
        spans = []
        for start, end in self._ends.items():
            if end - start >= _FDE_HEADER.size:
                cie, low, size = _FDE_HEADER.unpack_from(self._section, start)
                if cie != _IS_CIE and low in LINKED:
                    spans.append((range(low & ~1, low + size), start))
        self._by_address = AddressMap(spans)

    def function_start(self, address: int) -> int | None:
        """Return where the function around `address` begins."""
        start = self._by_address.get(address)
        return None if start is None else _FDE_HEADER.unpack_from(self._section, start)[1]

    def _table(self, start: int) -> list[dict[Any, Any]]:
        if start not in self._tables:
            section = self._section
            cie = _FDE_HEADER.unpack_from(section, start)[0]
            # pyelftools decodes whole sections, so it gets one with just this FDE and its CIE.
            fde = section[start : start + 4] + bytes(4) + section[start + 8 : self._ends[start]]
            pair = section[cie : self._ends[cie]] + fde
            entry: Any = CallFrameInfo(io.BytesIO(pair), len(pair), 0, self._structs)
            self._tables[start] = entry.get_entries()[1].get_decoded().table
        return self._tables[start]

    def rules_at(self, address: int) -> FrameRules | None:
        """Return the rules that hold before the instruction at `address` executes."""
        start = self._by_address.get(address)
        if start is None:
            return None
        with decoding():
            rows = [row for row in self._table(start) if row["pc"] & ~1 <= address]
            if not rows or rows[-1]["cfa"].reg not in range(16):
                return None
            cfa = rows[-1]["cfa"]
            rules = [(number, rule) for number, rule in rows[-1].items() if number in range(16)]
            return FrameRules(
                cfa.reg,
                int(cfa.offset),
                {number: rule.arg for number, rule in rules if rule.type == "OFFSET"},
                {n: rule.arg for n, rule in rules if rule.type == "REGISTER" and rule.arg < 16},
            )
