"""Recording linked machines, and replaying them.

A link's recording is an ordinary one for each machine, all on the link's clock. A load or a reset
of the whole link begins a new part. docs/formats.md describes the file.
"""

from __future__ import annotations

import heapq
import operator
import re
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from gbaemu._base.errors import AddressError, DivergenceError, RecordingError, StateError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, check_writable, note_input, read_text, write_atomically
from gbaemu._link.state import CABLE, MOST_MACHINES, LinkState, assemble, plugs_in_use
from gbaemu._machine.changes import Change
from gbaemu._machine.observers import Observer
from gbaemu._recording import text_reader
from gbaemu._recording.kinds import MAX_STATES
from gbaemu._recording.text_writer import format_timeline
from gbaemu._recording.timeline import Check, Entry, Moment, Timeline, memory_checksum, own_notes

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._link.link import Link

_VERSION = 1
_FIRST_LINE = re.compile(r"(?:\s|#.*\n)*gbaemu-recording-link[ \t]+([0-9]{1,9})\b", re.IGNORECASE)
_HEADING = re.compile(r"^[ \t]*(cable|machine)\b([^#\n]*).*$", re.IGNORECASE | re.MULTILINE)
_NO_COMMENT = re.compile(r"\n[^\S\n]*[^\s#]")
_MOST_PARTS = MAX_STATES // MOST_MACHINES


class _Part(NamedTuple):
    """A stretch without a load or a reset of the whole link."""

    start: LinkState
    timelines: tuple[Timeline, ...]


class _Clock:
    """Tells a part's time: the link's frames, and the cycles that all machines have run since.

    It has to be read where a frame has ended.
    """

    def __init__(self, link: Link, now: Moment) -> None:
        self._link = link
        self._first_frame = link.frame_count - now.frame
        self._frame_began = link._cable.progress - now.cycle
        self.last = now

    def read(self) -> Moment:
        frame, progress = self._link.frame_count - self._first_frame, self._link._cable.progress
        if frame != self.last.frame:
            self._frame_began = progress
        self.last = Moment(frame, progress - self._frame_began)
        return self.last


class LinkRecording:
    """All that was done to linked machines in a run, with the state that it started from.

    `Link.record_input` makes one, and `LinkRecording.load` reads a file. It is immutable and
    picklable, and `str(recording)` is its file's text.
    """

    __module__ = "gbaemu"
    __slots__ = ("_parts",)

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = tuple(parts)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a recording's file. A bad line is a `RecordingError` that gives its number."""
        text = read_text(path, text_reader.MAX_BYTES, RecordingError)
        recording = cls(_parse(text, str(path), Path(path).parent))
        note_input(path, Kind.RECORDING)
        return recording

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a recording from a string that holds what its file would."""
        return cls(_parse(text, "the recording", Path()))

    def save(self, path: StrPath) -> None:
        """Write one text file, which has its states inside it."""
        write_atomically(path, str(self).encode(), Kind.RECORDING)

    @property
    def frames(self) -> int:
        """How many frames a replay completes."""
        return sum(_end_of(part).frame for part in self._parts)

    @property
    def start(self) -> LinkState:
        """The state that a replay loads first."""
        return self._parts[0].start

    def replay(
        self, link: Link, *, check: bool = True, check_rom: bool = True, render: bool = True
    ) -> None:
        """Load the starting state into `link`, and run it to the recording's end.

        The first check that fails raises `DivergenceError`, and leaves the link there.
        """
        earlier, last_match = 0, None
        for part in self._parts:
            link.load_state(part.start, check_rom=check_rom)
            clock, end = _Clock(link, Moment(0)), _end_of(part)
            drawn_from = end.frame - 2 if render else None
            for at, index, what in _in_order(part):
                _reach(link, clock, at, drawn_from)
                if isinstance(what, Change):
                    _apply(what, link[index], at)
                elif check and memory_checksum(link[index]) != what.checksum:
                    raise DivergenceError(earlier + at.frame, last_match, f"it is link[{index}]'s")
                elif index == len(link) - 1:
                    last_match = earlier + at.frame
            _reach(link, clock, end, drawn_from)
            earlier += end.frame

    def __str__(self) -> str:
        lines = [f"gbaemu-recording-link {_VERSION}\n"]
        for start, timelines in self._parts:
            lines.append(f"cable {' '.join(map(str, CABLE.unpack(start._cable)))}\n")
            lines += [f"machine {i}\n{format_timeline(each)}" for i, each in enumerate(timelines)]
        text = "".join(lines)
        if len(text) > text_reader.MAX_BYTES or len(self._parts) > _MOST_PARTS:
            raise RecordingError(
                f"the recording is past a file's limits of {text_reader.MAX_BYTES:,} bytes and "
                f"{_MOST_PARTS} loaded states"
            )
        return text

    def __repr__(self) -> str:
        return f"<LinkRecording of {len(self.start.machines)} machines and {self.frames} frames>"

    def __reduce__(self) -> tuple[Callable[[str], LinkRecording], tuple[str]]:
        return LinkRecording.parse, (str(self),)


# ---- Replaying ----


def _end_of(part: _Part) -> Moment:
    return max(timeline.end for timeline in part.timelines)


def _in_order(part: _Part) -> Iterator[tuple[Moment, int, Change | Check]]:
    def numbered(index: int) -> Iterator[tuple[Moment, int, Change | Check]]:
        return ((at, index, what) for at, what in part.timelines[index].entries)

    return heapq.merge(*map(numbered, range(len(part.timelines))), key=operator.itemgetter(0))


def _reach(link: Link, clock: _Clock, moment: Moment, drawn_from: int | None) -> None:
    while (now := clock.read()) < moment:
        draws = drawn_from is not None and now.frame >= drawn_from
        if now.frame == moment.frame:
            link._run(1, moment.cycle - now.cycle, draws_all=draws)
        else:
            stop = moment.frame if draws or drawn_from is None else min(moment.frame, drawn_from)
            link._run(stop - now.frame, draws_all=draws)


def _apply(change: Change, gba: GBA, at: Moment) -> None:
    try:
        change.apply(gba)
    except (AddressError, ValueError) as error:
        raise RecordingError(
            f"the replay broke off at frame {at}, whose '{change.keyword}' failed: {error}"
        ) from error


# ---- Reading ----


def _parse(text: str, name: str, folder: Path) -> list[_Part]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not (first := _FIRST_LINE.match(text)):
        raise RecordingError(
            f"{name} is not a recording of a link, which begins with 'gbaemu-recording-link'"
        )
    if int(first[1]) > _VERSION:
        raise RecordingError(
            f"{name} is from a newer gbaemu: its format is version {first[1]}, and this one reads "
            f"up to {_VERSION}"
        )
    headings = list(_HEADING.finditer(text))
    if not headings or len(headings) > _MOST_PARTS * (MOST_MACHINES + 1):
        raise RecordingError(f"{name} must have from 1 to {_MOST_PARTS} 'cable' lines")
    _require_blank(text, first.end(), headings[0].start(), name)
    found: list[tuple[bytes, list[Timeline]]] = []
    line, counted = 1, 0
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), None], strict=True):
        line, counted = line + text.count("\n", counted, heading.start()), heading.start()
        words = heading[2].split()
        if heading[1].lower() == "cable":
            found.append((_cable_of(words, f"{name}, line {line}"), []))
            _require_blank(text, heading.end(), end or len(text), name)
        elif found and words == [str(len(found[-1][1]))]:
            section = text[heading.end() : end]
            found[-1][1].append(_parse_section(section, line, name, folder))
        else:
            expected = f"'machine {len(found[-1][1])}'" if found else "a 'cable' line"
            raise RecordingError(f"{name}, line {line}: expected {expected}")
    return [_part_of(cable, timelines, name) for cable, timelines in found]


def _require_blank(text: str, start: int, end: int, name: str) -> None:
    """Lines that belong to no machine would be lost in silence."""
    if stray := _NO_COMMENT.search(text, start, end):
        line = text.count("\n", 0, stray.end()) + 1
        raise RecordingError(f"{name}, line {line}: entries belong below a 'machine' line")


def _parse_section(text: str, line: int, name: str, folder: Path) -> Timeline:
    """Read one machine's recording, which begins on `line` of the file."""
    try:
        return text_reader.parse(text, name, folder, MOST_MACHINES)
    except RecordingError:  # with blank lines for those above, the error has the file's number
        return text_reader.parse("\n" * (line - 1) + text, name, folder, MOST_MACHINES)


def _cable_of(words: list[str], where: str) -> bytes:
    count = CABLE.size // 8
    if len(words) != count or not all(re.fullmatch("-?[0-9]{1,18}", word) for word in words):
        raise RecordingError(f"{where}: expected {count} numbers after 'cable'")
    return CABLE.pack(*map(int, words))


def _part_of(cable: bytes, timelines: list[Timeline], name: str) -> _Part:
    starts = [timeline.start for timeline in timelines if timeline.start is not None]
    if len(starts) < max(len(timelines), plugs_in_use(cable)):
        raise RecordingError(f"{name} lacks the starting state of a machine: is it cut off?")
    try:
        return _Part(assemble(cable, starts), tuple(timelines))
    except StateError as error:
        raise RecordingError(f"{name}: {error}") from None


# ---- Recording ----


class _Note(NamedTuple):
    """An entry of one machine, and all before it. Saved states share their common past."""

    machine: int
    entry: Entry
    previous: _Note | None


class _Past(NamedTuple):
    """All that led the link to some moment."""

    earlier: tuple[_Past, ...]  # the parts before this one
    start: LinkState
    last: _Note | None = None
    end: Moment = Moment(0)

    def part(self) -> _Part:
        entries: list[list[Entry]] = [[] for _ in self.start.machines]
        note = self.last
        while note:
            entries[note.machine].append(note.entry)
            note = note.previous
        timelines = (
            Timeline(tuple(reversed(own)), self.end, state.rom_sha1, state, own_notes())
            for own, state in zip(entries, self.start.machines, strict=True)
        )
        return _Part(self.start, tuple(timelines))


class _Listener(Observer):
    """Hands one machine's changes to the recorder."""

    def __init__(self, recorder: LinkRecorder, index: int, gba: GBA) -> None:
        super().__init__(gba)
        self._recorder, self._index = recorder, index

    def on_change(self, change: Change) -> None:
        self._recorder._on_change(self._index, change)

    def close(self) -> None:
        self._recorder.close()


class LinkRecorder:
    """Notes all that is done to linked machines until it is closed. See `Link.record_input`.

    What happens inside the link's `lookahead` is left out. Loading a state that was saved while
    recording takes the recording back to that moment too.
    """

    __module__ = "gbaemu"

    def __init__(self, link: Link, path: StrPath | None = None, *, check_every: int = 60) -> None:
        if operator.index(check_every) < 0:
            raise ValueError(f"check_every must not be negative, not {check_every}")
        link._require_idle()
        if path is not None:
            check_writable(path, Kind.RECORDING)
        self._link, self._check_every = link, check_every
        self._path = None if path is None else Path(path).absolute()
        self._past = _Past((), link._snapshot())
        self._clock = _Clock(link, Moment(0))
        self._saved: weakref.WeakKeyDictionary[LinkState, _Past] = weakref.WeakKeyDictionary()
        self._jumping = False
        self._finished: LinkRecording | None = None
        self._listeners = [_Listener(self, index, gba) for index, gba in enumerate(link)]
        for listener in self._listeners:
            listener.attach()
        link._recorders.append(self)

    @property
    def recording(self) -> LinkRecording:
        """What has been recorded so far."""
        if self._finished:
            return self._finished
        past = self._present()
        if self._check_every and self in self._link._recorders:  # not during a lookahead
            past = self._with_checks(past)
        return LinkRecording([each.part() for each in (*past.earlier, past)])

    def _present(self) -> _Past:
        if self in self._link._recorders:
            for gba in self._link:
                gba._report_views()
            self._clock.read()
        return self._past._replace(end=self._clock.last)

    def _with_checks(self, past: _Past) -> _Past:
        last = past.last
        for index, gba in enumerate(self._link):
            last = _Note(index, Entry(self._clock.last, Check(memory_checksum(gba))), last)
        return past._replace(last=last)

    def _note_time(self) -> None:
        now = self._clock.read()
        if now.frame != self._past.end.frame:
            self._past = self._past._replace(end=now)
            if self._check_every and now.frame % self._check_every == 0:
                self._past = self._with_checks(self._present())

    def _on_change(self, machine: int, change: Change) -> None:
        if not self._jumping:
            note = _Note(machine, Entry(self._clock.read(), change), self._past.last)
            self._past = self._past._replace(last=note)

    def _on_saved(self, state: LinkState) -> None:
        self._saved[state] = self._present()

    @contextmanager
    def _jump(self, state: LinkState | None) -> Iterator[None]:
        before = self._present()
        self._jumping = True
        try:
            yield
        finally:
            self._jumping = False
            if state is not None and state in self._saved:
                self._past = self._saved[state]
            else:
                has_run = before.end > Moment(0)
                earlier = (*before.earlier, before._replace(earlier=()))[: None if has_run else -1]
                self._past = _Past(earlier, self._link._snapshot())
            self._clock = _Clock(self._link, self._past.end)

    def close(self) -> None:
        """Stop recording, and write the file if a path was given."""
        if self._finished:
            return
        try:
            self._finished = self.recording
        finally:
            for listener in self._listeners:
                listener.detach()
            if self in self._link._recorders:
                self._link._recorders.remove(self)
        if self._path:
            self._finished.save(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
