"""The ROM's debug prints, as `gba.log` and in Python's `logging`."""

import logging
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, overload

from gbaemu import _core

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_logger = logging.getLogger("gbaemu.log")
_logger.addHandler(logging.NullHandler())  # or else Python would print warnings unasked

_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"]
_ESCAPES = {code: f"\\x{code:02x}" for code in _CONTROLS}


class LogLevel(IntEnum):
    """mGBA's five levels, with the numbers that `logging` gives them."""

    __module__ = "gbaemu"

    FATAL = logging.CRITICAL
    ERROR = logging.ERROR
    WARNING = logging.WARNING
    INFO = logging.INFO
    DEBUG = logging.DEBUG


_LEVELS = tuple(LogLevel)  # in the order of GbaLogLevel


class LogRecord(NamedTuple):
    """A line that the ROM printed, and the `frame_count` at the time."""

    level: LogLevel
    text: str
    frame: int

    def __str__(self) -> str:
        return f"[frame {self.frame}] {self.level.name}: {_printable(self.text)}"


LogRecord.__module__ = "gbaemu"


def _printable(text: str) -> str:
    """A ROM must not be able to send commands to a terminal."""
    return text.translate(_ESCAPES)


def _record(gba: "GBA", number: int) -> LogRecord:
    level, text, frame = gba._log_line(number)
    return LogRecord(_LEVELS[level], text, frame)


def forward_log(gba: "GBA", first: int, end: int) -> None:
    """Pass the lines with these numbers on to `logging`."""
    for number in range(max(first, end - _core.LOG_LINES), end):
        level, text, frame = gba._log_line(number)
        if _logger.isEnabledFor(_LEVELS[level]):
            _logger.log(int(_LEVELS[level]), "%s", _printable(text), extra={"frame": frame})


class GuestLog(Sequence[LogRecord]):
    """A live view of the latest lines that the ROM printed."""

    __slots__ = ("_gba",)

    def __init__(self, gba: "GBA") -> None:
        self._gba = gba

    def _numbers(self) -> range:
        return range(self._gba._log_count())[-_core.LOG_LINES :]

    def __len__(self) -> int:
        return len(self._numbers())

    @overload
    def __getitem__(self, index: int) -> LogRecord: ...
    @overload
    def __getitem__(self, index: slice) -> list[LogRecord]: ...
    def __getitem__(self, index: int | slice) -> LogRecord | list[LogRecord]:
        numbers = self._numbers()
        if isinstance(index, slice):
            return [_record(self._gba, number) for number in numbers[index]]
        if not -len(numbers) <= index < len(numbers):
            raise IndexError(f"there is no line {index} in a log of {len(numbers)}")
        return _record(self._gba, numbers[index])

    def __iter__(self) -> Iterator[LogRecord]:
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        return self[:] == list(other) if isinstance(other, list | tuple | GuestLog) else False

    def __repr__(self) -> str:
        return repr(self[:])

    def __str__(self) -> str:
        return "\n".join(map(str, self))
