"""A machine's past as a row of chapters, each of which can be replayed from its first state."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gbaemu._base.timing import FRAME_CYCLES
from gbaemu._machine.changes import Call, Change, Hold, Return
from gbaemu._machine.observers import Observer

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

_STRIDE = 12  # frames in a new chapter
# A state shares most of its pages with its neighbours, and takes 0.7 MiB if it shares none.
_MOST_CHAPTERS, _THINNED_TO = 112, 80
_MOST_CHANGE_BYTES = 16 << 20
_CHANGE_OVERHEAD = 160  # bytes, for its objects


@dataclass(slots=True, eq=False)
class Chapter:
    """A state, and what the host did from there until the cycle `end`."""

    state: State
    start: int  # the state's cycle
    end: int
    frame: int  # how many frames the history had seen by the state
    follows: bool  # running the chapter before leads here: no reset or load lies between
    changes: list[tuple[int, Change]] = field(default_factory=list)

    def has_call_at(self, cycle: int) -> bool:
        """A state lacks the registers that `GBA.call` has set aside, so none is taken there."""
        return any(at <= cycle and isinstance(change, Call) for at, change in self.changes)


def _size_of(change: Change) -> int:
    return _CHANGE_OVERHEAD + len(getattr(change, "data", b""))


class Chronicle(Observer):
    """Writes the chapters. The older they are, the longer they grow, which bounds their memory."""

    def __init__(self, gba: GBA) -> None:
        super().__init__(gba)
        self.chapters: list[Chapter] = []
        self.frame = 0
        self.travelling = False
        """While this is set, a loaded state is the history's own doing."""
        self._next_chapter = 0
        self._in_call = False
        self._change_bytes = 0
        self._begin(follows=False)

    def _begin(self, *, follows: bool) -> None:
        now, chapters = self.gba.cycles, self.chapters
        if follows:
            chapters[-1].end = now
        elif chapters and chapters[-1].start == chapters[-1].end:  # nothing ran, so nothing is lost
            chapters.pop()
        chapters.append(Chapter(self.gba._snapshot(), now, now, self.frame, follows))
        self._next_chapter = self.frame + _STRIDE
        if len(chapters) > _MOST_CHAPTERS:
            self.thin()

    def catch_up(self) -> None:
        """Make the last chapter end at the present."""
        if self.left_at is None:
            self.gba._report_views()
            self.chapters[-1].end = self.gba.cycles

    def cut(self, chapter: Chapter, cycle: int, *, changed: bool) -> None:
        """Forget all after a cycle, at which the machine now stands."""
        del self.chapters[self.chapters.index(chapter) + 1 :]
        chapter.changes = [entry for entry in chapter.changes if entry[0] < cycle + changed]
        chapter.end = cycle
        self.frame = chapter.frame + self.gba.frame_count - chapter.state.frame_count
        self._next_chapter = self.frame + 1
        if chapter.has_call_at(cycle):  # the machine itself has no registers set aside
            self._begin(follows=False)
        self.thin()

    def thin(self) -> None:
        """Join the chapters that are shortest for their age, or else drop the oldest."""
        chapters = self.chapters
        while len(chapters) > _MOST_CHAPTERS:
            self._join_some(len(chapters) - _THINNED_TO)

    def _join_some(self, count: int) -> None:
        chapters = self.chapters

        def loss(index: int) -> float:
            length = chapters[index].end - chapters[index - 1].start
            return length / FRAME_CYCLES / (self.frame - chapters[index].frame + _STRIDE)

        joined: set[int] = set()
        for index in sorted((i for i in range(1, len(chapters)) if chapters[i].follows), key=loss):
            if len(joined) < count and not joined & {index - 1, index + 1}:
                joined.add(index)
        for index in sorted(joined, reverse=True):
            later = chapters.pop(index)
            chapters[index - 1].changes += later.changes
            chapters[index - 1].end = later.end
        if not joined:
            self._forget_oldest(count)

    def _forget_oldest(self, count: int) -> None:
        del self.chapters[:count]
        self.chapters[0].follows = False

    def _limit_changes(self) -> None:
        sizes = [sum(_size_of(change) for _, change in c.changes) for c in self.chapters]
        self._change_bytes, count = sum(sizes), 0
        while self._change_bytes > _MOST_CHANGE_BYTES * 3 // 4 and count < len(sizes) - 1:
            self._change_bytes -= sizes[count]
            count += 1
        self._forget_oldest(count)

    def on_frame(self) -> None:
        self.frame += 1
        if self.frame >= self._next_chapter and not self._in_call:
            self._begin(follows=True)
            if self._change_bytes > _MOST_CHANGE_BYTES:
                self._limit_changes()

    def on_leaving(self) -> None:
        if not self.travelling:
            self.chapters[-1].end = self.gba.cycles

    def on_change(self, change: Change) -> None:
        if self.travelling:
            return
        chapter = self.chapters[-1]
        if not change.jumps:
            chapter.end = self.gba.cycles
        if isinstance(change, Hold):
            self._change_bytes += _CHANGE_OVERHEAD
        elif change.jumps or isinstance(change, Return):
            self._in_call = False
            self._begin(follows=False)
            return
        else:
            self._in_call |= isinstance(change, Call)
            self._change_bytes += _size_of(change)
        chapter.changes.append((chapter.end, change))
