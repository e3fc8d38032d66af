"""Writing symbols as a file that listing.py reads back."""

import re
from collections.abc import Iterable
from operator import itemgetter

from gbaemu._symbols.listing import read_listing
from gbaemu._symbols.rows import Row, SymbolFileError

# What a reader would take for the start of a comment, or for the end of a line.
_UNWRITABLE = re.compile(r"^(?:[#\s]|//|$)|\s(?:#|//|$)|[;\x00-\x1f\x7f]")


def _line(name: str, address: int, size: int) -> str:
    """A name with blanks, which only C++ has, takes the form of `nm -S`."""
    if re.search(r"\s", name):
        return f"{address:08X} {size:08X} ? {name}"
    return f"{address:08X} {name}" + (f",{size:08X}" if size else "")


def _reads_back(name: str) -> bool:
    """Some names mean something else to a reader, as ".thumb" does."""
    try:
        return [row[0] for row in read_listing(_line(name, 0, 0))] == [name]
    except SymbolFileError:
        return False


def check_name(name: str) -> None:
    """Refuse a name that no file of symbols could hold."""
    if not name.isidentifier() and (_UNWRITABLE.search(name) or not _reads_back(name)):
        raise ValueError(f"{name!r} cannot be a symbol's name: use one such as 'player_hp'")


def listing_of(rows: Iterable[Row]) -> str:
    """Return a .sym file as no$gba and mGBA read it, with sizes in the manner of armips."""
    lines, mode = [], None
    for name, address, size, thumb, _ in sorted(rows, key=itemgetter(1)):
        name = name.removesuffix(f"@{address:08X}")
        check_name(name)
        # A mark holds until the next one, or until its region of memory ends.
        if thumb is not None and mode != (mode := (thumb, address >> 24)):
            lines.append(f"{address:08X} {'.thumb' if thumb else '.arm'}")
        lines.append(_line(name, address, size))
    return "".join(f"{line}\n" for line in lines)
