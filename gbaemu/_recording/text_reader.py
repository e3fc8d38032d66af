"""Reading the text of a recording, which docs/formats.md describes."""

import base64
import re
from itertools import islice
from pathlib import Path

from gbaemu._base.errors import RecordingError
from gbaemu._machine.buttons import Button
from gbaemu._machine.changes import Hold, Reset
from gbaemu._machine.state import State
from gbaemu._recording.kinds import SPELLINGS, Blocks, Spelling, quote
from gbaemu._recording.timeline import MAX_FRAMES, UNFINISHED, Check, Entry, Moment, Timeline

VERSION = 2
MAX_BYTES = 64 << 20
MAX_ENTRIES = 2_000_000

_MAX_LINE_LENGTH = 4096
_MAX_CYCLE = 2 * 280_896  # a frame, and room for the instruction that overruns its end
_SHORT_TEXT = 1 << 16
_TOO_MANY = "there are more than the limit of {:,} entries"

_LINE = re.compile(r"[^\n]+")
_TIMED_LINE = re.compile(r"\n[ \t\"']*+[0-9]")
_END_LINE = re.compile(r"\n[^a-z\n]*end\b", re.IGNORECASE)
# A line that is too long, or begins with a number of MAX_FRAMES or more.
_SUSPECT_LINE = re.compile(
    rf"\n((?=[^\n]{{{_MAX_LINE_LENGTH + 1}}}|[ \t\"']*+(?:[5-9]|[1-9][0-9])[0-9]{{7}})[^\n]*)"
)
_COMMENT = re.compile(r"(?:^|\s)#.*|^\s*//.*")  # further on, // may be Base64
# No button's name is a number, so a separator before three digits can only group thousands.
# A column of floats gives 600.0; but 1.000 may be a thousand, and is refused.
_MOMENT = re.compile(r"([0-9]{1,3}(?:[,_][0-9]{3})+|[0-9]+)(?:\.00?|\+([0-9]+))?(?![^\s,;:=\"'])")
_SEPARATORS = re.compile(r"[\s+,;:=|\"']+")
_HEADER = re.compile(r"([a-z-]+)[\s:=,;\"']*(.*)", re.IGNORECASE)
_TABLE_HEAD = re.compile(r"frames?\W+(?:buttons?|keys?|inputs?)\W*|sep=.?", re.IGNORECASE)
# These would pass for comments, and their rows would be lost.
_FAILED_CELL = re.compile(r"\s*(#(?:N/A|NAME\?|DIV/0!|[A-Z]+!))[,;\t]")
_NO_BUTTONS = {"-", "\N{EN DASH}", "\N{EM DASH}", "none"}
_BUTTONS = {name.lower(): button.value for name, button in Button.__members__.items()}


def parse(text: str, source: str, folder: Path, machines: int = 1) -> Timeline:
    """Read a recording. Errors name `source`; a state's file is looked for from `folder`.

    Its times count the cycles of that many linked `machines` together.
    """
    if len(text) > MAX_BYTES:
        raise RecordingError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes")
    # Every line follows a line feed, for which a pattern can search quickly.
    text = "\n" + text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    reader = _Reader(folder, machines)
    try:
        _check_limits(text, reader)
        for line in _LINE.finditer(text):
            reader.position = line.start()
            try:
                reader.read(line[0])
            except ValueError:
                if UNFINISHED not in reader.notes or text[line.end() :].strip():
                    raise  # a kill can cut only the last line short
        return reader.finish()
    except ValueError as error:
        number = text.count("\n", 0, reader.position)
        raise RecordingError(f"{source}{f', line {number}' * bool(number)}: {error}") from None


def _check_limits(text: str, reader: "_Reader") -> None:
    """Refuse at once what is past a limit, which reading the lines would take seconds to find."""
    if len(text) < _SHORT_TEXT:
        return
    if text.count("\n") > MAX_ENTRIES:
        extra = next(islice(_TIMED_LINE.finditer(text), MAX_ENTRIES, None), None)
        if extra and not _END_LINE.match(text, extra.start()):
            reader.position = extra.end()
            raise ValueError(_TOO_MANY.format(MAX_ENTRIES))
    for suspect in _SUSPECT_LINE.finditer(text):
        reader.position = suspect.start(1)
        _check_length(suspect[1])
        if moment := _MOMENT.search(suspect[1]):
            _parse_moment(moment)


class _Reader:
    """Takes a recording line by line. A bad line raises ValueError."""

    def __init__(self, folder: Path, machines: int) -> None:
        self.position = 0
        """Where in the text the line begins that an error is about, or 0 for none."""
        self.notes: dict[str, str] = {}
        self._folder = folder
        self._max_cycle = machines * _MAX_CYCLE
        self._headers: set[str] = set()
        self._version = 1
        self._rom_sha1: str | None = None
        self._start: State | None = None
        self._embedded: bytearray | None = None
        self._blocks = Blocks(self._read_state_file)
        self._open_block: bytearray | None = None  # where `data` lines go
        self._entries: list[Entry] = []
        # The entries that use a block, which may come further down: index, position and words.
        self._postponed: list[tuple[int, int, Spelling, list[str]]] = []
        self._last_hold: Entry | None = None
        self._last_jump = Moment(0)
        self._now = Moment(0)
        self._ended = False

    def read(self, line: str) -> None:
        _check_length(line)
        if failed := _FAILED_CELL.match(line):
            raise ValueError(f"expected a frame number, not a spreadsheet's {quote(failed[1])}")
        line = _COMMENT.sub("", line).strip().strip("\"',;").strip()
        if not line or _TABLE_HEAD.fullmatch(line):
            return
        if moment := _MOMENT.match(line):
            self._read_entry(_parse_moment(moment), line[moment.end() :], moment[2] is not None)
        elif (header := _HEADER.fullmatch(line)) and header[1].lower() in self._HEADERS:
            self._read_header(header[1].lower(), header[2].strip("\"'"))
        elif line.startswith("gbaemu-recording-link"):
            raise ValueError("this is a recording of linked machines, which LinkRecording reads")
        else:
            raise ValueError(
                f"expected a frame number and buttons, such as '600 A+RIGHT', not {quote(line)}"
            )

    def finish(self) -> Timeline:
        self.position = 0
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
        for index, position, spelling, words in self._postponed:
            self.position = position
            self._entries[index] = Entry(
                self._entries[index].at, spelling.read(words, self._blocks)
            )
        return Timeline(tuple(self._entries), self._now, rom_sha1, self._start, self.notes)

    def _read_entry(self, at: Moment, rest: str, has_cycle: bool) -> None:
        words = [word for word in _SEPARATORS.split(rest.lower()) if word]
        if self._ended:
            raise ValueError(f"the recording has already ended, at frame {self._now}")
        if at < self._now:
            raise ValueError(
                f"frame {at} comes after frame {self._now}: frames count from the start "
                "of the recording, and are listed in order"
            )
        # A reset or a loaded state begins a frame anew.
        if at.cycle > self._max_cycle + (
            self._last_jump.cycle if self._last_jump.frame == at.frame else 0
        ):
            raise ValueError("the number after '+' counts cycles within a frame, which has 280,896")
        if len(self._entries) >= MAX_ENTRIES and words != ["end"]:
            raise ValueError(_TOO_MANY.format(MAX_ENTRIES))
        match words:
            case ["end"]:
                self._ended = True
            case ["check", *digits]:
                if len(digits) != 1 or not re.fullmatch("[0-9a-f]{8}", digits[0]):
                    raise ValueError("expected 8 hexadecimal digits after 'check'")
                self._entries.append(Entry(at, Check(int(digits[0], 16))))
            case [keyword, *arguments] if keyword in SPELLINGS:
                if SPELLINGS[keyword].takes_a_path and arguments:
                    path = rest[rest.lower().index(keyword) + len(keyword) :]
                    arguments = [path.lstrip(" \t\xa0,;:=\"'")]
                self._read_change(at, SPELLINGS[keyword], arguments)
            case _:
                hold, last = Entry(at, Hold(self._parse_buttons(words))), self._last_hold
                if last and last.at == at and last != hold and not has_cycle:
                    raise ValueError(
                        f"frame {at} is listed twice: buttons that are held together "
                        f"go on one line, such as '{at} A+RIGHT'"
                    )
                self._entries.append(hold)
                self._last_hold = hold
        self._now = at

    def _read_change(self, at: Moment, spelling: Spelling, words: list[str]) -> None:
        if any(word.startswith("@") for word in words):
            self._postponed.append((len(self._entries), self.position, spelling, words))
            self._entries.append(Entry(at, Reset()))  # holds its place
        else:
            self._entries.append(Entry(at, spelling.read(words, self._blocks)))
        if spelling.kind.jumps:
            self._last_jump = at

    def _parse_buttons(self, words: list[str]) -> int:
        if not words:
            raise ValueError("expected buttons after the frame number, or '-' to release them all")
        if len(words) == 1 and words[0] in _NO_BUTTONS:
            return 0
        for word in words:
            if word not in _BUTTONS:
                newer = ". If it is a new kind of entry, upgrade gbaemu" * (self._version > 1)
                raise ValueError(
                    f"{quote(word.upper())} is no button: expected "
                    f"{', '.join(Button.__members__)}, or '-' alone{newer}"
                )
        return sum({_BUTTONS[word] for word in words})

    def _read_header(self, name: str, value: str) -> None:
        if name in self._headers and name not in ("data", "block", "note"):
            raise ValueError(f"there is a second '{name}' line")
        self._headers.add(name)
        self._HEADERS[name](self, value)

    def _read_version(self, value: str) -> None:
        if not re.fullmatch("[1-9][0-9]*", value):
            raise ValueError(f"expected a version number, not {quote(value)}")
        if int(value) > VERSION:
            raise ValueError(
                f"the format's version is {value[:20]}, and this gbaemu reads up to {VERSION}: "
                "upgrade gbaemu"
            )
        self._version = int(value)

    def _read_rom(self, value: str) -> None:
        if not re.fullmatch("[0-9a-fA-F]{40}", value):
            raise ValueError(
                f"expected the ROM's SHA-1, as 'gbaemu info' prints it, not {quote(value)}"
            )
        self._rom_sha1 = value.lower()

    def _read_start(self, value: str) -> None:
        if not value:
            raise ValueError("expected a frame number before START, or a state's file after it")
        if value.lower() == "embedded":
            self._embedded = self._open_block = bytearray()
        else:
            self._start = self._read_state_file(value)

    def _read_state_file(self, name: str) -> State:
        path = self._folder / name.replace("\\", "/")
        try:
            if not path.is_file():
                raise ValueError(f"there is no state file {str(path)!r}")
            return State(path)
        except OSError as error:
            raise ValueError(f"cannot read the state {quote(name)}: {error.strerror}") from None

    def _read_note(self, value: str) -> None:
        if not value:
            raise ValueError("expected a name after 'note'")
        name, *words = re.split(r"[\s,;\"']+", value)
        self.notes[name.lower()] = " ".join(words)

    def _read_block(self, value: str) -> None:
        if not re.fullmatch("[1-9][0-9]*", value) or f"@{value}" in self._blocks.contents:
            raise ValueError(f"expected a new number after 'block', not {quote(value)}")
        self._open_block = self._blocks.contents[f"@{value}"] = bytearray()

    def _read_data(self, value: str) -> None:
        if self._open_block is None:
            raise ValueError("'data' needs the line 'start embedded' or 'block' above it")
        try:
            self._open_block += base64.b64decode(value, validate=True)
        except ValueError:
            raise ValueError("the embedded data is damaged: this is not Base64") from None

    _HEADERS = {  # noqa: RUF012
        "gbaemu-recording": _read_version,
        "rom": _read_rom,
        "start": _read_start,
        "note": _read_note,
        "block": _read_block,
        "data": _read_data,
    }


def _parse_moment(match: re.Match[str]) -> Moment:
    moment = Moment(int(match[1].replace(",", "")), int(match[2] or 0))
    if moment.frame > MAX_FRAMES:
        raise ValueError(f"the frame is past the limit of {MAX_FRAMES:,}")
    return moment


def _check_length(line: str) -> None:
    if len(line) > _MAX_LINE_LENGTH:
        raise ValueError(f"it is longer than the limit of {_MAX_LINE_LENGTH:,} characters")
