"""Tables from a game's codes to text: dictionaries, and the .tbl files of ROM hackers."""

import functools
import operator
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gbaemu._base.errors import TableError
from gbaemu._base.files import StrPath, read_text

SIZE_LIMIT = 4 << 20
CODE_LIMIT = 16  # bytes

TableSource = Mapping[Any, str] | StrPath

_ENTRY = re.compile(
    rf"[ \t]*([/*$]?)(?:0x)?([0-9a-f]{{1,{2 * CODE_LIMIT}}})[ \t]*(?:=(.*))?", re.IGNORECASE
)
_NO_ENTRY = re.compile(r"\s*($|#|;|//|@|[(\[{])")  # comments, the table's name and bookmarks


class Table(NamedTuple):
    """The text of each code, and the codes that end a string."""

    texts: Mapping[bytes, str]
    ends: frozenset[bytes] = frozenset()

    def by_number(self) -> dict[int, str]:
        """Return the texts by the numbers that their codes spell, as tiles need them."""
        return {int.from_bytes(code): text for code, text in self.texts.items()}

    def decode(self, data: bytes) -> str:
        """Return the string at the start of `data`. The longest code that matches is taken."""
        # A table that names no end leaves out the byte that the game uses for one.
        ends = self.ends or {b"\0", b"\xff"} - self.texts.keys()
        lengths = sorted({*map(len, self.texts), *map(len, ends)}, reverse=True)
        pieces, at = [], 0
        while at < len(data):
            codes = (data[at : at + length] for length in lengths)
            code = next((c for c in codes if c in ends or c in self.texts), data[at : at + 1])
            if code in ends:
                break
            pieces.append(self.texts.get(code, f"<{code.hex().upper()}>"))
            at += len(code)
        return "".join(pieces)


def load_table(source: TableSource) -> Table:
    """Return the table that a dictionary or a file gives."""
    if isinstance(source, Mapping):
        return Table({_code(key): _text(key, text) for key, text in source.items()})
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a table is a dict or a .tbl file's path, not {type(source).__name__}")
    return parse_table(read_text(source, SIZE_LIMIT, TableError), os.fspath(source))


def _code(key: Any) -> bytes:
    if isinstance(key, bytes) and key:
        return key
    if not hasattr(key, "__index__") or key < 0:
        raise TypeError(f"a table's keys are the game's codes, as numbers or bytes, not {key!r}")
    number = operator.index(key)
    return number.to_bytes(max(1, (number.bit_length() + 7) // 8))


def _text(key: object, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a table's values are text, but that of {key!r} is {text!r}")
    return text


@functools.lru_cache(maxsize=8)  # a bot reads the screen in every frame
def parse_table(content: str, name: str) -> Table:
    """Return the table in a file's text."""
    texts: dict[bytes, str] = {}
    ends = set()
    for number, line in enumerate(re.split(r"\r\n|\r|\n", content.rstrip("\x1a")), 1):
        if _NO_ENTRY.match(line):
            continue
        where, entry = f"{name}, line {number}", _ENTRY.fullmatch(line)
        if not entry or (entry[3] is None and entry[1] not in ("/", "*")):
            raise TableError(f"{where}: expected an entry like 41=A, not {line[:40]!r}")
        mark, digits, text = entry[1], entry[2], (entry[3] or "").replace("\\n", "\n")
        if "\ufffd" in text:
            raise TableError(f"{where}: the file is in another encoding: save it as UTF-8")
        code = bytes.fromhex(digits.zfill(len(digits) + len(digits) % 2))
        if mark == "/":
            ends.add(code)
            continue
        if mark == "*" and not text.endswith("\n"):
            text += "\n"
        if texts.setdefault(code, text) != text:
            raise TableError(f"{where}: {digits} is both {texts[code]!r} and {text!r}")
    if not texts:
        raise TableError(f"{name} has no entries like 41=A")
    return Table(texts, frozenset(ends))
