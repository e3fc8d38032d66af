"""The map that GNU ld writes with `-Map`.

It lists the sections of each object file, and under each the global symbols in it:

     .bss           0x03000000        0x8 main.o
                    0x03000000                score
"""

import re
from dataclasses import dataclass, field

from gbaemu._symbols.rows import ADDRESS_SPACE, Row, check_count, lines_of

_HEX = r"0x([0-9a-fA-F]{1,16})"
# A long section name has a line of its own.
_SECTION = re.compile(rf"(\S+)?\s+{_HEX}\s+{_HEX}(?:\s+(.*))?$")
_SYMBOL = re.compile(rf"\s+{_HEX}\s+(\S.*)")
_ASSIGNMENT = re.compile(r"(?:(?:PROVIDE|HIDDEN|PROVIDE_HIDDEN) \()?([^\s(]+) \S{0,2}= ")
_NOT_A_SYMBOL = re.compile(r"ASSERT \(|\[!provide\]|\. |\(size before")
# With -ffunction-sections or -fdata-sections, a section is named for the one symbol in it.
_OWN_SECTION = re.compile(
    r"\.(?:text(?:\.startup|\.unlikely|\.hot)?|data|bss|rodata)\."
    r"(?!(?:startup|unlikely|hot|exit|str[0-9]+\.[0-9]+|cst[0-9]+|rel|rel\.ro)$)"
    r"([A-Za-z_]\w*(?:\.[0-9]+)?)$"
)
_DATA_SECTION = re.compile(r"\.(?:s?bss|data|rodata)\b|COMMON$")
_SIGNS = re.compile(
    rf"Linker script and memory map|^ ?\.\S+[ \t]+{_HEX}[ \t]+{_HEX}|^ {{16}}{_HEX} +\S",
    re.MULTILINE,
)


def is_linker_map(text: str) -> bool:
    """Return whether the text is a map. Its headings are not enough: ld translates them."""
    return "0x" in text and _SIGNS.search(text) is not None


@dataclass
class _Section:
    name: str = ""
    start: int = 0
    end: int = 0
    file: str = ""
    symbols: list[tuple[int, str]] = field(default_factory=list)

    def rows(self) -> list[Row]:
        """A map has no sizes: a symbol is taken to reach to the next, or to its section's end."""
        symbols = self.symbols
        own = _OWN_SECTION.match(self.name)
        # A static symbol shows only as such a section. Discarded ones are listed at address 0.
        if own and not symbols and 0 < self.start < self.end:
            symbols = [(self.start, own[1])]
        starts = sorted({address for address, _ in symbols if self.start <= address < self.end})
        ends = dict(zip(starts, [*starts[1:], self.end], strict=False))
        thumb = False if _DATA_SECTION.match(self.name) else None
        return [(name, at, ends.get(at, at) - at, thumb, self.file) for at, name in symbols]


def read_linker_map(text: str) -> list[Row]:
    """Return the symbols of the object files, and those that the linker script assigns."""
    rows: list[Row] = []
    section = _Section()
    previous = ""
    for line in lines_of(text):
        line = line.rstrip()
        if "0x" not in line:
            previous = line.strip() or previous
        elif header := _SECTION.match(line.removeprefix(" ")):
            name, start, size, file = header.groups()
            if file != "(size before relaxing)":
                rows += section.rows()
                first = int(start, 16)
                end = first + int(size, 16)
                section = _Section(name or previous, first, end, file or "")
                if end > ADDRESS_SPACE:
                    section = _Section()
            previous = ""
        elif (entry := _SYMBOL.match(line)) and not _NOT_A_SYMBOL.match(entry[2]):
            address = int(entry[1], 16)
            if address >= ADDRESS_SPACE:
                continue
            if assignment := _ASSIGNMENT.match(entry[2]):
                rows.append((assignment[1], address, 0, None, ""))
            else:
                section.symbols.append((address, entry[2]))
        check_count(len(rows) + len(section.symbols))
    return rows + section.rows()
