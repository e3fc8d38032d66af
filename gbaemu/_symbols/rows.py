"""What every reader of symbol files produces, and the limits that they share."""

import re
from collections.abc import Iterator
from itertools import islice

from gbaemu._base.errors import SymbolError

# Name, address, size (0 if unknown), whether it is Thumb code (None if unknown), and the source
# file ("" if unknown). Plain tuples, because there can be a million.
Row = tuple[str, int, int, bool | None, str]

ADDRESS_SPACE = 1 << 32
SYMBOL_LIMIT = 1_500_000
LINE_LIMIT = 1 << 16
TEXT_LIMIT = 128 << 20

# A line that begins with an address, unless it is a map's line for a section or for padding.
_ENTRY = re.compile(r"\n(?! {16}0x\w++ ++(?:0x|\. |\())[ \t]*+[0-9a-fA-FxX]++[ \t]")


class SymbolFileError(SymbolError, ValueError):
    """A file of symbols cannot be read."""


def check_count(count: int) -> None:
    """Refuse a file with more than `SYMBOL_LIMIT` entries."""
    if count > SYMBOL_LIMIT:
        raise SymbolFileError(f"it has more symbols than the limit of {SYMBOL_LIMIT:,}")


def check_text(text: str) -> None:
    """Refuse a map or listing with too many entries, without the seconds that parsing takes."""
    if text.count("\n") >= SYMBOL_LIMIT:
        entries = _ENTRY.finditer("\n" + text)
        if next(islice(entries, SYMBOL_LIMIT, None), None):
            check_count(SYMBOL_LIMIT + 1)


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines of text whose line ends are LF, splitting only a part at a time."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + (1 << 20))
        end = len(text) if end < 0 else end
        lines = text[start:end].split("\n")
        if max(map(len, lines)) > LINE_LIMIT:
            raise SymbolFileError(f"it has a line of more than {LINE_LIMIT:,} characters")
        yield from lines
        start = end + 1
