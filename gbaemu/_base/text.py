"""Showing text that comes from a ROM or a file."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, such as escapes and line breaks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def aligned(rows: list[list[str]]) -> str:
    """Return a table of printable text, with its first column to the left and the rest right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
