"""What every reader of symbol files produces, and the limits that they share."""

from collections.abc import Iterator

from gbaemu._base.errors import SymbolError

# Name, address, size (0 if unknown), whether it is Thumb code (None if unknown), and the source
# file ("" if unknown). Plain tuples, because there can be a million.
Row = tuple[str, int, int, bool | None, str]

ADDRESS_SPACE = 1 << 32
SYMBOL_LIMIT = 1_500_000
LINE_LIMIT = 1 << 16
TEXT_LIMIT = 128 << 20


class SymbolFileError(SymbolError, ValueError):
    """A file of symbols cannot be read."""


def check_count(count: int) -> None:
    """Refuse a file with more than `SYMBOL_LIMIT` entries."""
    if count > SYMBOL_LIMIT:
        raise SymbolFileError(f"it has more symbols than the limit of {SYMBOL_LIMIT:,}")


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
