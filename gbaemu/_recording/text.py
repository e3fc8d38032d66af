"""The text format of recordings, which docs/formats.md describes."""

import base64
import functools
import re
from collections.abc import Iterator
from pathlib import Path

from gbaemu._base.errors import RecordingError
from gbaemu._machine.buttons import Button
from gbaemu._machine.state import State
from gbaemu._recording.timeline import MAX_FRAMES, Check, Entry, Hold, Moment, Timeline

VERSION = 1
MAX_BYTES = 64 << 20
MAX_ENTRIES = 2_000_000

_MAX_LINE_LENGTH = 4096
_MAX_CYCLE = 2 * 280_896  # a frame, and room for the instruction that overruns its end
_DATA_WIDTH = 92

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_COMMENT = re.compile(r"(?:^|\s)#.*|^\s*//.*")  # further on, // may be Base64
# No button's name is a number, so a separator before three digits can only group thousands.
# A column of floats gives 600.0; but 1.000 may be a thousand, and is refused.
_MOMENT = re.compile(r"([0-9]{1,3}(?:[,_][0-9]{3})+|[0-9]+)(?:\.00?|\+([0-9]+))?(?![^\s,;:=\"'])")
_SEPARATORS = re.compile(r"[\s+,;:=|\"']+")
_HEADER = re.compile(r"([a-z-]+)[\s:=]*(.*)", re.IGNORECASE)
_TABLE_HEAD = re.compile(r"frames?\W+(?:buttons?|keys?|inputs?)\W*|sep=.?", re.IGNORECASE)
# These would pass for comments, and their rows would be lost.
_FAILED_CELL = re.compile(r"\s*(#(?:N/A|NAME\?|DIV/0!|[A-Z]+!))[,;\t]")
_NO_BUTTONS = {"-", "\N{EN DASH}", "\N{EM DASH}", "NONE"}


def parse(text: str, source: str, folder: Path) -> Timeline:
    """Read a recording. Errors name `source`; a state's file is looked for from `folder`."""
    if len(text) > MAX_BYTES:
        raise RecordingError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes")
    reader = _Reader(folder)
    for number, line in enumerate(_LINE.finditer(text.removeprefix("\ufeff")), 1):
        try:
            reader.read(line[1])
        except ValueError as error:
            raise RecordingError(f"{source}, line {number}: {error}") from None
    try:
        return reader.finish()
    except ValueError as error:
        raise RecordingError(f"{source}: {error}") from None


def lines(timeline: Timeline) -> Iterator[str]:
    """Yield the lines that `parse` reads back as `timeline`."""
    yield f"gbaemu-recording {VERSION}"
    if timeline.rom_sha1:
        yield f"rom {timeline.rom_sha1}"
    if timeline.start is not None:
        yield "start embedded"
    last_hold = None
    for entry in timeline.entries:
        if isinstance(entry, Check):
            yield f"{entry.at} check {entry.checksum:08x}"
            continue
        # A press that takes no time can still raise the keypad's interrupt, so it is kept.
        moment = f"{entry.at.frame}+{entry.at.cycle}" if entry.at == last_hold else entry.at
        yield f"{moment} {_button_names(entry.buttons)}"
        last_hold = entry.at
    yield f"{timeline.end} end"
    if timeline.start is not None:
        data = base64.b64encode(bytes(timeline.start)).decode()
        for offset in range(0, len(data), _DATA_WIDTH):
            yield f"data {data[offset : offset + _DATA_WIDTH]}"


class _Reader:
    """Takes a recording line by line. A bad line raises ValueError."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._headers: set[str] = set()
        self._rom_sha1: str | None = None
        self._start: State | None = None
        self._embedded: bytearray | None = None
        self._entries: list[Entry] = []
        self._last_hold: Hold | None = None
        self._now = Moment(0)
        self._ended = False

    def read(self, line: str) -> None:
        if len(line) > _MAX_LINE_LENGTH:
            raise ValueError(f"it is longer than the limit of {_MAX_LINE_LENGTH:,} characters")
        if failed := _FAILED_CELL.match(line):
            raise ValueError(f"expected a frame number, not a spreadsheet's {_quote(failed[1])}")
        line = _COMMENT.sub("", line).strip().strip("\"',;").strip()
        if not line or _TABLE_HEAD.fullmatch(line):
            return
        if moment := _MOMENT.match(line):
            words = [word for word in _SEPARATORS.split(line[moment.end() :].upper()) if word]
            self._read_entry(_parse_moment(moment), words, has_cycle=moment[2] is not None)
        elif (header := _HEADER.fullmatch(line)) and header[1].lower() in self._HEADERS:
            self._read_header(header[1].lower(), header[2].strip("\"'"))
        else:
            raise ValueError(
                f"expected a frame number and buttons, such as '600 A+RIGHT', not {_quote(line)}"
            )

    def finish(self) -> Timeline:
        if not (self._headers or self._entries or self._ended):
            raise ValueError("it is empty: expected lines such as '600 A+RIGHT'")
        if self._embedded is not None:
            if not self._embedded:
                raise ValueError("it says 'start embedded' but has no 'data' lines: is it cut off?")
            self._start = State(bytes(self._embedded))
        rom_sha1 = self._rom_sha1
        if self._start is not None:
            if rom_sha1 not in (None, self._start.rom_sha1):
                raise ValueError(
                    f"it names the ROM {rom_sha1}, but starts from a state of "
                    f"the ROM {self._start.rom_sha1}"
                )
            rom_sha1 = self._start.rom_sha1
        return Timeline(tuple(self._entries), self._now, rom_sha1, self._start)

    def _read_entry(self, at: Moment, words: list[str], *, has_cycle: bool) -> None:
        if self._ended:
            raise ValueError(f"the recording has already ended, at frame {self._now}")
        if at < self._now:
            raise ValueError(
                f"frame {at} comes after frame {self._now}: frames count from the start "
                "of the recording, and are listed in order"
            )
        if len(self._entries) >= MAX_ENTRIES and words != ["END"]:
            raise ValueError(f"there are more than the limit of {MAX_ENTRIES:,} entries")
        self._now = at
        match words:
            case ["END"]:
                self._ended = True
            case ["CHECK", *rest]:
                if len(rest) != 1 or not re.fullmatch("[0-9A-F]{8}", rest[0]):
                    raise ValueError("expected 8 hexadecimal digits after 'check'")
                self._entries.append(Check(at, int(rest[0], 16)))
            case _:
                hold, last = Hold(at, _parse_buttons(words)), self._last_hold
                if last and last.at == at and last != hold and not has_cycle:
                    raise ValueError(
                        f"frame {at} is listed twice: buttons that are held together "
                        f"go on one line, such as '{at} A+RIGHT'"
                    )
                self._entries.append(hold)
                self._last_hold = hold

    def _read_header(self, name: str, value: str) -> None:
        if name in self._headers and name != "data":
            raise ValueError(f"there is a second '{name}' line")
        self._headers.add(name)
        self._HEADERS[name](self, value)

    def _read_version(self, value: str) -> None:
        if not re.fullmatch("[1-9][0-9]*", value):
            raise ValueError(f"expected a version number, not {_quote(value)}")
        if int(value) > VERSION:
            raise ValueError(
                f"the format's version is {value[:20]}, and this gbaemu reads up to {VERSION}: "
                "upgrade gbaemu"
            )

    def _read_rom(self, value: str) -> None:
        if not re.fullmatch("[0-9a-fA-F]{40}", value):
            raise ValueError(
                f"expected the ROM's SHA-1, as 'gbaemu info' prints it, not {_quote(value)}"
            )
        self._rom_sha1 = value.lower()

    def _read_start(self, value: str) -> None:
        if not value:
            raise ValueError("expected a frame number before START, or a state's file after it")
        if value.lower() == "embedded":
            self._embedded = bytearray()
            return
        path = self._folder / value.replace("\\", "/")
        try:
            if not path.is_file():
                raise ValueError(f"there is no state file {str(path)!r}")
            self._start = State(path)
        except OSError as error:
            raise ValueError(f"cannot read the state {_quote(value)}: {error.strerror}") from None

    def _read_data(self, value: str) -> None:
        if self._embedded is None:
            raise ValueError("'data' needs the line 'start embedded' above it")
        try:
            self._embedded += base64.b64decode(value, validate=True)
        except ValueError:
            raise ValueError("the embedded state is damaged: this is not Base64") from None

    _HEADERS = {  # noqa: RUF012
        "gbaemu-recording": _read_version,
        "rom": _read_rom,
        "start": _read_start,
        "data": _read_data,
    }


def _parse_moment(match: re.Match[str]) -> Moment:
    moment = Moment(int(match[1].replace(",", "")), int(match[2] or 0))
    if moment.frame > MAX_FRAMES:
        raise ValueError(f"the frame is past the limit of {MAX_FRAMES:,}")
    if moment.cycle > _MAX_CYCLE:
        raise ValueError("the number after '+' counts cycles within a frame, which has 280,896")
    return moment


def _parse_buttons(words: list[str]) -> int:
    if not words:
        raise ValueError("expected buttons after the frame number, or '-' to release them all")
    if len(words) == 1 and words[0] in _NO_BUTTONS:
        return 0
    mask = 0
    for word in words:
        if word not in Button.__members__:
            names = ", ".join(Button.__members__)
            raise ValueError(f"{_quote(word)} is no button: expected {names}, or '-' alone")
        mask |= Button[word].value
    return mask


@functools.cache
def _button_names(mask: int) -> str:
    return "+".join(name for name, bit in Button.__members__.items() if mask & bit) or "-"


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")
