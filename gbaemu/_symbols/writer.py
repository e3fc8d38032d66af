"""Writing symbols as a file that listing.py reads back."""

import re
from collections.abc import Iterable
from operator import itemgetter

from gbaemu._symbols.rows import Row

# What a reader would take for the start of a comment, or for the end of a line.
_UNWRITABLE = re.compile(r"^(?:[#\s]|//|$)|\s(?:#|//|$)|[;\x00-\x1f\x7f]")


def check_name(name: str) -> None:
    """Refuse a name that no file of symbols could hold."""
    if _UNWRITABLE.search(name):
        raise ValueError(f"{name!r} cannot be a symbol's name: use one such as 'player_hp'")


def listing_of(rows: Iterable[Row]) -> str:
    """Return a .sym file as no$gba and mGBA read it, with sizes in the manner of armips.

    A name with blanks, which only C++ has, takes the form of `nm -S`.
    """
    lines, mode = [], None
    for name, address, size, thumb, _ in sorted(rows, key=itemgetter(1)):
        name = name.removesuffix(f"@{address:08X}")
        check_name(name)
        # A mark holds until the next one, or until its region of memory ends.
        if thumb is not None and mode != (mode := (thumb, address >> 24)):
            lines.append(f"{address:08X} {'.thumb' if thumb else '.arm'}")
        if re.search(r"\s", name):
            lines.append(f"{address:08X} {size:08X} ? {name}")
        else:
            lines.append(f"{address:08X} {name}" + (f",{size:08X}" if size else ""))
    return "".join(f"{line}\n" for line in lines)
