"""Showing text that comes from a ROM or a file."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey, such as escapes and line breaks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)
