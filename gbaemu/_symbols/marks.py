"""Marks that say where Thumb code, ARM code and data begin: "$t" in ELF, ".thumb" for no$gba."""

from bisect import bisect_right
from operator import itemgetter

from gbaemu._symbols.rows import Row

_THUMB_MARKS = {"$t", ".thumb"}
_OTHER_MARKS = {"$a", "$d", ".arm"}


def mark_of(name: str) -> bool | None:
    """Return whether the name marks the start of Thumb code, or None if it is no mark."""
    name = name.partition(".")[0] if name[0] == "$" else name.lower()
    return True if name in _THUMB_MARKS else False if name in _OTHER_MARKS else None


def apply_marks(rows: list[Row], marks: dict[int, bool]) -> None:
    """Settle `thumb` in the rows that leave it open, by the last mark before each in its region."""
    starts = sorted(marks)
    for i, (name, address, size, thumb, file) in enumerate(rows if marks else ()):
        if thumb is None and (position := bisect_right(starts, address)):
            start = starts[position - 1]
            if start >> 24 == address >> 24:
                rows[i] = name, address, size, marks[start], file


class CodeMap:
    """What an ELF file's mapping symbols say: "a" for ARM code, "t" for Thumb and "d" for data."""

    def __init__(self, marks: list[tuple[int, int, str]]) -> None:
        """Each mark has an address, the end of its section, and its letter."""
        self._marks = sorted(marks, key=itemgetter(0))

    def at(self, address: int) -> tuple[str, int] | None:
        """Return the letter for an address, and the address at which that ends."""
        position = bisect_right(self._marks, address, key=itemgetter(0))
        if not position or address >= self._marks[position - 1][1]:
            return None
        _, end, letter = self._marks[position - 1]
        return letter, min([end, *(mark[0] for mark in self._marks[position : position + 1])])
