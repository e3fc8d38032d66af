"""Line tables: from an instruction to its line of source, and back."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from elftools.dwarf.lineprogram import LineProgram

from gbaemu._symbols.dwarf.damage import decoding
from gbaemu._symbols.dwarf.entries import LINKED, Unit
from gbaemu._symbols.dwarf.outline import LEB128

# The opcodes of a line program, as far as it takes to find where each sequence ends.
_PLAIN = rb"[^\0\x02-\x05\x09\x0c]|[\x02-\x05\x0c]%b|\x09..|\0\x02..|\0\x03..." % LEB128
_SET_ADDRESS = rb"\0\x05\x02"
_SEQUENCE = re.compile(
    rb"(?:%b)*+%b(....)(?:%b|%b....)*+\0\x01\x01" % ((_PLAIN, _SET_ADDRESS) * 2), re.DOTALL
)
_USUAL_OPCODE_BASE = 13


class SourceFile(NamedTuple):
    """A file as the compiler was given it, and with the folder that the compiler ran in."""

    name: str
    path: str


class Row(NamedTuple):
    """The instructions from `address` up to `end` come from one line."""

    address: int
    end: int
    file: SourceFile | None
    line: int
    is_statement: bool


def _path(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace").replace("\\", "/")


def _join(folder: str, name: str) -> str:
    has_drive = name[1:3] == ":/"
    return posixpath.normpath(name if has_drive else posixpath.join(folder, name))


class LineTable:
    """The lines of one unit. A sequence, which is often one function, is decoded when needed."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._decoded: dict[int, list[Row]] = {}
        with decoding():
            self._program: Any = unit.sections.dwarf.line_program_for_CU(unit.cu)

    @cached_property
    def files(self) -> dict[int, SourceFile]:
        """The source files by their numbers."""
        if self._program is None:
            return {}
        home = self._unit.top.text("comp_dir").replace("\\", "/")
        files = {}
        with decoding():
            header = self._program.header
            first = 0 if header.version >= 5 else 1
            folders = [""] * first + [_path(folder) for folder in header.include_directory]
            folders[:1] = [""]  # the compiler's own
            for number, file in enumerate(header.file_entry, first):
                name = _join(folders[file.dir_index or 0], _path(file.name))
                files[number] = SourceFile(name.removeprefix(home + "/"), _join(home, name))
        return files

    @cached_property
    def _sequences(self) -> list[tuple[int, int, int]]:
        """The first address of each, and where it starts and ends in the section."""
        if self._program is None:
            return []
        start, end = self._program.program_start_offset, self._program.program_end_offset
        section, found = self._unit.sections.data("line"), []
        while self._program.header.opcode_base == _USUAL_OPCODE_BASE and start < end:
            if not (match := _SEQUENCE.match(section, start, end)):
                break
            if (address := int.from_bytes(match[1], "little")) in LINKED:
                found.append((address, start, match.end()))
            start = match.end()
        return sorted([(0, start, end), *found])  # the rest, which is rarely more than nothing

    def _rows(self, start: int, end: int) -> list[Row]:
        if start not in self._decoded:
            whole, rows = self._program, []
            with decoding():
                part = LineProgram(whole.header, whole.stream, whole.structs, start, end)
                states = [entry.state for entry in part.get_entries() if entry.state]
            for state, after in pairwise(states):
                if not state.end_sequence and state.address in LINKED:
                    file, is_statement = self.files.get(state.file), bool(state.is_stmt)
                    rows.append(Row(state.address, after.address, file, state.line, is_statement))
            self._decoded[start] = sorted(rows, key=attrgetter("address"))
        return self._decoded[start]

    def _near(self, address: int) -> Iterator[list[Row]]:
        position = bisect_right(self._sequences, address, key=itemgetter(0))
        for _, start, end in self._sequences[position - 1 : position] + self._sequences[:1]:
            yield self._rows(start, end)

    def at(self, address: int) -> Row | None:
        """Return the row of the instruction at `address`."""
        for rows in self._near(address):
            index = bisect_right(rows, address, key=attrgetter("address"))
            if index and address < rows[index - 1].end:
                return rows[index - 1]
        return None

    def within(self, span: range) -> list[Row]:
        """Return the rows of a stretch of one function."""
        return [row for rows in self._near(span.start) for row in rows if row.address in span]

    def __iter__(self) -> Iterator[Row]:
        for _, start, end in self._sequences:
            yield from self._rows(start, end)
