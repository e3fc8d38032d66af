"""Recording the buttons of a machine as it runs."""

from __future__ import annotations

import operator
import weakref
from typing import TYPE_CHECKING, NamedTuple, Self

from gbaemu._base.files import StrPath, check_writable
from gbaemu._machine.observers import observe
from gbaemu._machine.state import State
from gbaemu._recording.recording import Recording
from gbaemu._recording.timeline import Check, Entry, Hold, Moment, Timeline, memory_checksum

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class _Link(NamedTuple):
    """An entry and all before it. Branches of a run share the links of their common past."""

    entry: Entry
    previous: _Link | None


class _Progress(NamedTuple):
    """All that has been recorded up to some moment."""

    start: State
    frame_count: int
    frame_began: int
    last: _Link | None = None


class Recorder:
    """Notes each change of a machine's buttons until it is closed. `GBA.record_input` makes one.

    What happens inside `lookahead` is left out. Loading a state that was saved while recording
    takes the recording back to that moment too. Loading any other state, or a reset, starts it
    afresh from there. Writes to memory and registers, and `call`, are not recorded.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, path: StrPath | None = None, *, check_every: int = 60) -> None:
        if operator.index(check_every) < 0:
            raise ValueError(f"check_every must not be negative, not {check_every}")
        if path is not None:
            check_writable(path)
        self._gba = gba
        self._path = path
        self._check_every = check_every
        self._finished: Recording | None = None
        self._saved: dict[int, tuple[weakref.ref[State], _Progress]] = {}
        self._restart(gba.save_state())
        self._detach = observe(gba, self._notice)

    @property
    def recording(self) -> Recording:
        """What has been recorded so far."""
        if self._finished is not None:
            return self._finished
        end = self._now()
        entries: list[Entry] = []
        link = self._progress.last
        while link is not None:
            entries.append(link.entry)
            link = link.previous
        entries.reverse()
        if self._check_every and not any(isinstance(e, Check) and e.at == end for e in entries):
            entries.append(Check(end, memory_checksum(self._gba)))
        start = self._progress.start
        return Recording._of(Timeline(tuple(entries), end, start.rom_sha1, start))

    def close(self) -> None:
        """Stop recording, and write the file if a path was given."""
        if self._finished is not None:
            return
        self._detach()
        self._finished = self.recording
        self._saved.clear()
        if self._path is not None:
            self._finished.save(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _notice(self, what: str, state: State | None) -> None:
        if what == "frame":
            now = self._now()
            if self._check_every and now.frame % self._check_every == 0:
                self._add(Check(now, memory_checksum(self._gba)))
        elif what == "buttons":
            self._add(Hold(self._now(), int(self._gba.buttons)))
        elif what == "saved" and state is not None:
            self._remember(state)
        elif what == "loaded" and id(state) in self._saved:
            self._progress = self._saved[id(state)][1]
        elif what == "loaded":
            self._restart(self._gba.save_state() if state is None else state)

    def _restart(self, start: State) -> None:
        if start.rom_sha1 != self._gba.cart.sha1:  # it was loaded with check_rom=False
            start = self._gba.save_state()
        self._progress = _Progress(start, self._gba.frame_count, self._gba.cycles)
        if self._gba.buttons:
            self._add(Hold(Moment(0), int(self._gba.buttons)))

    def _remember(self, state: State) -> None:
        """Keep the progress for as long as `state` lives and so can be loaded."""
        self._now()
        saved, key = self._saved, id(state)
        saved[key] = weakref.ref(state, lambda _: saved.pop(key, None)), self._progress

    def _now(self) -> Moment:
        # A callback at the very end of a frame can get here before the frame is announced.
        gba, progress = self._gba, self._progress
        if gba.frame_count != progress.frame_count:
            progress = _Progress(progress.start, gba.frame_count, gba.cycles, progress.last)
            self._progress = progress
        return Moment(
            gba.frame_count - progress.start.frame_count, gba.cycles - progress.frame_began
        )

    def _add(self, entry: Entry) -> None:
        self._progress = self._progress._replace(last=_Link(entry, self._progress.last))
