"""A machine's past as it grows: what recorders and episodes have in common."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import RecordingError
from gbaemu._machine.changes import CHANGES, Call, Change, Hold, Load, Return
from gbaemu._machine.observers import Observer, audience_of
from gbaemu._machine.state import State
from gbaemu._recording.timeline import (
    MAX_FRAMES,
    Check,
    Clock,
    Entry,
    Moment,
    Timeline,
    memory_checksum,
    own_notes,
)

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MASK = np.dtype("<u2")


@dataclasses.dataclass(frozen=True, slots=True)
class Masks:
    """The buttons of consecutive frames, at two bytes each, where entries would take a hundred."""

    data: bytes


_KEYWORDS = {Check: "check", Masks: "masks"}
_KINDS: dict[str, Any] = {keyword: kind for kind, keyword in _KEYWORDS.items()}


class Node(NamedTuple):
    """An entry and all before it. Branches of a run share the nodes of their common past."""

    at: Moment
    what: Change | Check | Masks
    previous: Node | None
    depth: int  # how many nodes come before it

    def flatten(self) -> tuple[Any, ...]:
        """Return this one node in plain values and states."""
        what = self.what
        keyword = what.keyword if isinstance(what, Change) else _KEYWORDS[type(what)]
        fields = dataclasses.fields(what)  # type: ignore[arg-type]
        return *self.at, keyword, *(getattr(what, field.name) for field in fields)

    @staticmethod
    def unflatten(row: tuple[Any, ...], previous: Node | None) -> Node:
        """Return the node that `flatten` described."""
        frame, cycle, keyword, *fields = row
        kind = _KINDS.get(keyword) or CHANGES[keyword]
        return _node(Moment(frame, cycle), kind(*fields), previous)

    def entries(self) -> Iterator[Entry]:
        """Yield what this one node stands for."""
        if not isinstance(self.what, Masks):
            yield Entry(self.at, self.what)
            return
        masks = np.frombuffer(self.what.data, _MASK).astype(np.int16)
        for index in np.flatnonzero(np.diff(masks, prepend=np.int16(-1))).tolist():
            yield Entry(
                Moment(self.at.frame + index) if index else self.at, Hold(int(masks[index]))
            )


def _node(at: Moment, what: Change | Check | Masks, previous: Node | None) -> Node:
    return Node(at, what, previous, previous.depth + 1 if previous else 0)


class Past(NamedTuple):
    """All that led a machine from a state to some moment. It is immutable, and cheap to keep."""

    start: State
    last: Node | None = None
    end: Moment = Moment(0)

    def nodes(self) -> list[Node]:
        """Return the nodes, oldest first."""
        nodes, node = [], self.last
        while node is not None:
            nodes.append(node)
            node = node.previous
        return nodes[::-1]

    def timeline(self, checksum: int | None) -> Timeline:
        """Return it as a recording's content, which ends on a check if there is a `checksum`."""
        if self.end.frame > MAX_FRAMES:
            raise RecordingError(f"the run is longer than a recording's {MAX_FRAMES:,} frames")
        entries = [entry for node in self.nodes() for entry in node.entries()]
        if checksum is not None and entries[-1:] != [final := Entry(self.end, Check(checksum))]:
            entries.append(final)
        return Timeline(tuple(entries), self.end, self.start.rom_sha1, self.start, own_notes())

    def flatten(self) -> tuple[Any, ...]:
        """Return it in plain values and states, for a pickle."""
        return self.start, [node.flatten() for node in self.nodes()], tuple(self.end)

    @staticmethod
    def unflatten(start: State, rows: list[tuple[Any, ...]], end: tuple[int, int]) -> Past:
        """Return the past that `flatten` described."""
        last = None
        for row in rows:
            last = Node.unflatten(row, last)
        return Past(start, last, Moment(*end))


class Track(Observer):
    """Notes each change of a machine, and a check each `check_every` frames unless that is 0."""

    def __init__(self, gba: GBA, check_every: int, past: Past | None = None) -> None:
        super().__init__(gba)
        self._check_every = check_every
        self._clock = Clock(gba, Moment(0))
        self._in_call = False
        self._masks = bytearray()  # of the latest frames, which are not yet a node
        self._masks_began = Moment(0)
        self._muted_at: Moment | None = None
        if past is None:
            self._begin(gba._snapshot())
        else:
            self.resume(past)

    def _begin(self, start: State) -> None:
        self.resume(Past(start))
        if self.gba.buttons:
            self._add(Hold(int(self.gba.buttons)))

    def resume(self, past: Past) -> None:
        """Go on from `past`, at whose end the machine stands."""
        self._start, self._last = past.start, past.last
        self._masks.clear()
        self._clock.set(past.end)

    @property
    def past(self) -> Past:
        """All that has happened so far."""
        if self.left_at is None:
            self.gba._report_views()
            self._clock.read()
        self._flush_masks()
        return Past(self._start, self._last, self._clock.last)

    def checksum(self) -> int | None:
        """Return the checksum on which a recording of `past` ends, if it has checks."""
        return memory_checksum(self.left_at or self.gba) if self._check_every else None

    def _add(self, what: Change | Check) -> None:
        self._flush_masks()
        self._last = _node(self._clock.last, what, self._last)

    def _flush_masks(self) -> None:
        if self._masks:
            self._last = _node(self._masks_began, Masks(bytes(self._masks)), self._last)
            self._masks.clear()

    def on_frame(self) -> None:
        self._flush_masks()
        frame = self._clock.read().frame
        if self._check_every and frame % self._check_every == 0:
            self._add(Check(memory_checksum(self.gba)))

    def on_leaving(self) -> None:
        self._clock.read()

    def on_change(self, change: Change) -> None:
        if change.jumps:
            self._clock.set(self._clock.last)
        else:
            self._clock.read()
        if isinstance(change, Return) and not self._in_call:  # the track began inside the call
            change = Load(self.gba._snapshot())
        if isinstance(change, Call | Return):
            self._in_call = isinstance(change, Call)
        if isinstance(change, Load):
            self._add_load(change.state)
        else:
            self._add(change)

    def _add_load(self, state: State) -> None:
        if state.rom_sha1 != self._start.rom_sha1:  # it was loaded with check_rom=False
            state = self.gba._snapshot()
        if self._clock.last == Moment(0):  # nothing has run, so nothing is lost
            self._begin(state)
        else:
            self._add(Load(state))
            self._add(Hold(int(self.gba.buttons)))

    # ---- Runs on a batch's threads, which a call for each frame would hold up ----

    def begin_run(self) -> None:
        """Let the machine run unobserved until `end_run`, unless someone else is watching."""
        self._muted_at = self._clock.read() if audience_of(self.gba).mute(self) else None

    def end_run(self, masks: NDArray[np.uint16]) -> None:
        """Note that the run held `masks`, one for each frame, as far as it got."""
        if (began := self._muted_at) is None:
            return
        audience_of(self.gba).connect()
        frame = self._clock.read().frame
        if began.cycle or not self._masks:
            self._flush_masks()
            self._masks_began = began
        self._masks += masks[: frame - began.frame].astype(_MASK, copy=False).tobytes()
        if self._check_every and frame // self._check_every > began.frame // self._check_every:
            self._add(Check(memory_checksum(self.gba)))
