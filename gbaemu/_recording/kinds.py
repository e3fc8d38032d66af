"""How each kind of entry is spelled in a recording's file, after its time (docs/formats.md).

A new kind needs a line in `SPELLINGS`, and no new version of the format: a reader that does not
know its keyword refuses the file, and says to upgrade.
"""

import dataclasses
import re
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gbaemu._base.integers import WORD
from gbaemu._cartridge.cart import Field
from gbaemu._cartridge.saves import SAVE_SIZES
from gbaemu._machine import changes
from gbaemu._machine.state import State

MAX_STATES = 1000
MAX_UNPACKED = 256 << 20  # of all blocks of bytes together

_MOST_INLINE = 16  # bytes, which keeps a line short enough for no editor to wrap it
_MOST_ARGUMENTS = 16


def quote(text: str) -> str:
    """Return a word of a file as a message shows it."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


class Attachments:
    """The states and long strings of bytes that a writer's entries refer to, as "@1" and so on."""

    def __init__(self) -> None:
        self._numbers: dict[str | bytes, int] = {}
        self._values: list[State | bytes] = []

    def __len__(self) -> int:
        return len(self._values)

    def label(self, value: State | bytes) -> str:
        """Return the word that stands for `value`."""
        key = value.digest if isinstance(value, State) else value
        if key not in self._numbers:
            self._values.append(value)
            self._numbers[key] = len(self._values)
        return f"@{self._numbers[key]}"

    def keep_first(self, count: int) -> None:
        """Forget the later ones."""
        while len(self._values) > count:
            self._values.pop()
            self._numbers.popitem()

    def within_limits(self) -> bool:
        """Return whether a reader would take them all."""
        sizes = [len(value) for value in self._values if isinstance(value, bytes)]
        return len(self) - len(sizes) <= MAX_STATES and sum(sizes) <= MAX_UNPACKED

    def blocks(self, skipped: int) -> Iterator[tuple[int, bytes]]:
        """Yield the number and the content of each block but the first `skipped`."""
        for number, value in enumerate(self._values[skipped:], skipped + 1):
            yield number, bytes(value) if isinstance(value, State) else zlib.compress(value)


class Blocks:
    """The same for a reader. Each block is unpacked once, however many entries use it."""

    def __init__(self, read_state: Callable[[str], State]) -> None:
        self.contents: dict[str, bytearray] = {}
        self._read_state = read_state
        self._states: dict[str, State] = {}
        self._bytes: dict[str, bytes] = {}
        self._room = MAX_UNPACKED

    def _content(self, label: str) -> bytes:
        if not self.contents.get(label):
            raise ValueError(f"there is no block {quote(label[1:])}: is the file cut off?")
        return bytes(self.contents[label])

    def state(self, label: str) -> State:
        """Return the state in a block, or in a file."""
        if label not in self._states:
            if len(self._states) >= MAX_STATES:
                raise ValueError(f"it loads more than the limit of {MAX_STATES:,} states")
            embedded = label.startswith("@")
            self._states[label] = (
                State(self._content(label)) if embedded else self._read_state(label)
            )
        return self._states[label]

    def unpack(self, label: str) -> bytes:
        """Return the bytes in a block."""
        if label not in self._bytes:
            stream = zlib.decompressobj()
            try:
                data = stream.decompress(self._content(label), self._room + 1)
            except zlib.error:
                data = b""
            self._room -= len(data)
            if self._room < 0:
                raise ValueError(f"its blocks unpack to more than {MAX_UNPACKED:,} bytes")
            if not stream.eof:
                raise ValueError(f"the block {quote(label[1:])} is damaged or cut off")
            self._bytes[label] = data
        return self._bytes[label]


class _Argument(NamedTuple):
    """One field of a change as a word, both ways. `read` returns None for a wrong word."""

    expected: str
    read: Callable[[str, Blocks], Any]
    write: Callable[[Any, Attachments], str]


def _number(expected: str, low: int, high: int, form: str) -> _Argument:
    def read(word: str, _: Blocks) -> int | None:
        # Decimal with leading zeros would be hexadecimal that has lost its 0x.
        if re.fullmatch(r"-?(?:0x[0-9a-f]{1,16}|0|[1-9][0-9]{0,18})", word):
            return int(word, 0) if low <= int(word, 0) < high else None
        return None

    return _Argument(expected, read, lambda number, _: form.format(number))


def _name(names: Sequence[str]) -> _Argument:
    numbers = {name: number for number, name in enumerate(names)}
    return _Argument(
        f"one of {', '.join(names)}", lambda word, _: numbers.get(word), lambda i, _: names[i]
    )


def _read_bytes(word: str, blocks: Blocks) -> bytes | None:
    if word.startswith("@"):
        return blocks.unpack(word)
    return bytes.fromhex(word) if re.fullmatch("(?:[0-9a-f]{2})+", word) else None


def _write_bytes(data: bytes, attachments: Attachments) -> str:
    return data.hex() if 0 < len(data) <= _MOST_INLINE else attachments.label(data)


_ADDRESS = _number("an address such as 0x03000000", 0, WORD, "0x{:08X}")
_WORD = _number("a number of 32 bits", 0, WORD, "0x{:X}")
_INTEGER = _number("a number", -(1 << 63), 1 << 63, "{}")
_BYTES = _Argument("bytes in hexadecimal, such as 0a00", _read_bytes, _write_bytes)
_STATE = _Argument(
    "a state's file", lambda word, blocks: blocks.state(word), lambda state, to: to.label(state)
)
_REGISTER = _name([*(f"r{number}" for number in range(13)), "sp", "lr", "pc", "cpsr", "spsr"])
_CART_FIELD = _name([field.name.lower().replace("_", "-") for field in Field])


class Spelling(NamedTuple):
    """A change's fields, in order. The last may hold 32-bit words, each spelled as `more`."""

    kind: type[changes.Change]
    arguments: tuple[_Argument, ...] = ()
    more: _Argument | None = None

    @property
    def takes_a_path(self) -> bool:
        """Whether the rest of the line is one word, with its blanks and its letter case."""
        return self.arguments == (_STATE,)

    def read(self, words: Sequence[str], blocks: Blocks) -> changes.Change:
        """Return the change that the words after the keyword stand for."""
        extra = min(len(words) - len(self.arguments), _MOST_ARGUMENTS)
        expected = [*self.arguments, *([self.more] * extra if self.more else [])]
        if len(words) != len(expected):
            wanted = ", and then ".join(each.expected for each in self.arguments) or "nothing"
            raise ValueError(f"expected {wanted} after '{self.kind.keyword}'")
        values = []
        for word, argument in zip(words, expected, strict=True):
            values.append(argument.read(word, blocks))
            if values[-1] is None:
                raise ValueError(f"expected {argument.expected}, not {quote(word)}")
        fixed = len(self.arguments)
        more = b"".join(word.to_bytes(4, "little") for word in values[fixed:])
        return self.kind(*values[:fixed], *([more] if self.more else []))

    def write(self, change: Any, attachments: Attachments) -> str:
        """Return the keyword and the words after it."""
        values = [getattr(change, field.name) for field in dataclasses.fields(change)]
        pairs = list(zip(self.arguments, values, strict=False))
        if self.more:
            pairs += [(self.more, word) for (word,) in struct.iter_unpack("<I", values[-1])]
        return " ".join(
            [change.keyword, *(each.write(value, attachments) for each, value in pairs)]
        )


SPELLINGS = {
    spelling.kind.keyword: spelling
    for spelling in (
        Spelling(changes.WriteMemory, (_ADDRESS, _BYTES)),
        Spelling(changes.Patch, (_ADDRESS, _BYTES)),
        Spelling(changes.WriteChip, (_WORD, _BYTES)),
        Spelling(changes.SetRegister, (_REGISTER, _WORD)),
        Spelling(changes.SetCart, (_CART_FIELD, _INTEGER)),
        Spelling(changes.LoadBattery, (_name(list(SAVE_SIZES)), _BYTES)),
        Spelling(changes.Call, (_ADDRESS,), more=_WORD),
        Spelling(changes.Return),
        Spelling(changes.Reset),
        Spelling(changes.Load, (_STATE,)),
    )
}
