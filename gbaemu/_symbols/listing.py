"""Files with one symbol a line: those of no$gba, of `nm`, and of the pret decompilations."""

import re

from gbaemu._symbols.marks import apply_marks, mark_of
from gbaemu._symbols.rows import ADDRESS_SPACE, Row, SymbolFileError, check_count, lines_of

_HEX = r"(?:0[xX])?[0-9a-fA-F]{1,16}"
_SIZE = r"[0-9a-fA-F]{8}(?:[0-9a-fA-F]{8})?"
_ENTRY = re.compile(
    rf"""(?P<address>{_HEX}) \s+
    (?: [lgu!w] \s+ (?P<pret_size>{_SIZE}) \s+                 # 08000000 g 00000010 main
      | (?:(?P<nm_size>{_HEX}) \s+)? (?P<kind>[A-Za-z?-]) \s+  # 08000000 00000010 T main
    )?                                                         # 08000000 main
    (?P<name>(?![;\#]|//)\S.*)""",
    re.VERBOSE,
)
# `objdump -t`, from which pret's files are made. They keep this form for hidden symbols.
_OBJDUMP_ENTRY = re.compile(
    rf"(?P<address>{_SIZE}) (?P<flags>[lgu! ][w ][C ][W ][Ii ][dD ][FfO ]) (?P<section>\S+)\s+"
    rf"(?P<size>{_SIZE})(?:\s+\.(?:hidden|protected|internal))?\s*(?P<name>.*)"
)
# Comments, undefined symbols, and the headings of nm and objdump.
_IGNORED = re.compile(r"[;#]|//|[Uwv]\s+\S+$|.*:$|.*: +file format ")
_COMMENT = re.compile(r"[;\t]|\s(?:#|//)")  # `nm -l` puts a tab before the place in the source
_NOCASH_DATA = re.compile(r"\.(?:byt|wrd|dbl|asc):([0-9a-f]{1,8})|\.pool", re.IGNORECASE)
_ARMIPS_SIZED = re.compile(r"(\S+),([0-9a-fA-F]{8})")


def read_listing(text: str) -> list[Row]:
    """Return the symbols of a listing, whose lines may be in any mixture of the forms."""
    listing = _Listing()
    for number, line in enumerate(lines_of(text), 1):
        line = line.strip()
        if line and not listing.add_line(line) and not _IGNORED.match(line):
            raise SymbolFileError(
                f"line {number} is {line[:80]!r}, but a symbol has a hexadecimal address and a "
                "name, as in '03000010 score' or '03000010 00000002 B score'"
            )
    return listing.finish()


class _Listing:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.marks: dict[int, bool] = {}
        self.data_sizes: dict[int, int] = {}
        self.code: list[int] = []  # the rows that nm calls text
        self.entries = 0

    def add_line(self, line: str) -> bool:
        """Return whether the line is an entry."""
        if dumped := _OBJDUMP_ENTRY.match(line):
            is_place = not {"d", "f"} & set(dumped["flags"]) and dumped["section"] != "*UND*"
            if is_place and dumped["name"]:
                return self.add(dumped["name"], dumped["address"], dumped["size"], None)
            return True
        entry = _ENTRY.match(line)
        if not entry:
            return False
        address, pret_size, nm_size, kind, name = entry.groups()
        if not name.isidentifier():
            name = _COMMENT.split(name, maxsplit=1)[0].rstrip()
            if sized := _ARMIPS_SIZED.fullmatch(name):
                name, nm_size = sized.groups()
            # Only a C++ name has blanks, and only nm writes those.
            if not name or (" " in name and not kind):
                return False
        return self.add(name, address, pret_size or nm_size or "0", kind)

    def add(self, name: str, hex_address: str, hex_size: str, kind: str | None) -> bool:
        address, size = int(hex_address, 16), int(hex_size, 16)
        if address >= ADDRESS_SPACE or size >= ADDRESS_SPACE:
            return False
        self.entries += 1
        check_count(self.entries)
        if name[0] in ".$":
            if (mark := mark_of(name)) is not None:
                self.marks[address] = mark
                return True
            if data := _NOCASH_DATA.fullmatch(name):
                self.data_sizes[address] = int(data[1] or "0", 16)
                return True
        if name == "0" or kind in ("U", "N", "-"):  # armips's first line; no place in memory
            return True
        if kind in ("T", "t", "W"):
            self.code.append(len(self.rows))
        is_data = kind is not None and kind in "BbCDdGgRrSsVv"
        self.rows.append((name, address, size, False if is_data else None, ""))
        return True

    def finish(self) -> list[Row]:
        apply_marks(self.rows, self.marks)
        self.take_thumb_bits()
        for i, (name, address, size, _, file) in enumerate(self.rows if self.data_sizes else ()):
            if address in self.data_sizes:
                self.rows[i] = name, address, size or self.data_sizes[address], False, file
        return self.rows

    def take_thumb_bits(self) -> None:
        """ARM's nm clears bit 0 of a Thumb function; that of another target leaves it set.

        An odd address may also be bytes of data among the code. The marks tell if there are any;
        otherwise, such data is rare and Thumb functions are not.
        """
        odd = [i for i in self.code if self.rows[i][1] & 1 and not self.rows[i][2] & 1]
        if self.marks:
            odd = [i for i in odd if self.rows[i][3]]
        elif 4 * len(odd) < len(self.code):
            return
        else:
            for i in self.code:
                self.rows[i] = *self.rows[i][:3], False, ""
        for i in odd:
            name, address, size, _, _ = self.rows[i]
            self.rows[i] = name, address - 1, size, True, ""
