"""Replaying chapters on a twin of the machine, so that its watches, log and sound see nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._base.timing import FRAME_CYCLES
from gbaemu._history.chapters import Chapter
from gbaemu._machine.changes import Change

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_DRAWN = 2 * FRAME_CYCLES  # so much holds the last completed frame
_LONGEST_PIECE = 16 * FRAME_CYCLES
_AGE_PER_LENGTH = 8


class Replayer:
    """Drives the twin through a list of chapters, which it may split."""

    def __init__(self, gba: GBA, chapters: list[Chapter]) -> None:
        self.twin = gba._twin()
        self.twin._audio = False
        vars(self.twin)["_forward_log"] = lambda first, end: None
        self._chapters = chapters
        self._chapter = chapters[0]
        self._applied = 0

    def open(self, chapter: Chapter) -> None:
        """Put the twin at a chapter's start."""
        self.twin._end_call()
        self.twin.load_state(chapter.state, check_rom=False)
        self._chapter, self._applied = chapter, 0

    def run_to(
        self,
        cycle: int,
        *,
        draw: bool = False,
        changed: bool = False,
        on_stop: Callable[[], None] | None = None,
    ) -> None:
        """Go on to `cycle`, and with `changed` also through what the host did at that cycle."""
        changes = self._chapter.changes
        while self._applied < len(changes) and changes[self._applied][0] < cycle + changed:
            at, change = changes[self._applied]
            self._advance(at, draw, on_stop)
            change.apply(self.twin)
            self._applied += 1
        self._advance(cycle, draw, on_stop)

    def run_frames(self, frames: int) -> None:
        """Go on until so many frames have ended."""
        twin, changes = self.twin, self._chapter.changes
        last = twin.frame_count + frames
        while twin.frame_count < last:
            if self._applied < len(changes) and changes[self._applied][0] <= twin.cycles:
                self.run_to(twin.cycles, changed=True)
            until = changes[self._applied][0] if self._applied < len(changes) else 0
            twin._run(last - twin.frame_count, False, until=until)

    def changes_left(self) -> list[tuple[int, Change]]:
        """Return the open chapter's changes that the twin has not come to."""
        return self._chapter.changes[self._applied :]

    def _advance(self, cycle: int, draw: bool, on_stop: Callable[[], None] | None) -> None:
        twin = self.twin
        while twin.cycles < cycle:
            twin._run(_core.MAX_COUNT, draw, until=cycle)
            if on_stop:
                on_stop()

    def seek(self, chapter: Chapter, cycle: int, *, changed: bool) -> None:
        """Put the twin at a cycle of a chapter, with the picture that it would have there."""
        last = first = self._chapters.index(chapter)
        while self._chapters[first].follows and self._chapters[first].start > cycle - _DRAWN:
            first -= 1
        self.open(self._chapters[first])
        for current in self._chapters[first : last + 1]:
            if current is not self._chapter:
                self._chapter, self._applied = current, 0
            end = cycle if current is chapter else current.end
            self.run_to(min(end, cycle - _DRAWN))
            self.run_to(end, draw=True, changed=changed or current is not chapter)

    def backwards(self) -> Iterator[Chapter]:
        """Yield the chapters from the last to the first, split so that each is quick to replay."""
        chapters = self._chapters
        index, longest = len(chapters), FRAME_CYCLES
        while index:
            pieces = self._split(chapters[index - 1], longest)
            chapters[index - 1 : index] = pieces
            index += len(pieces) - 2
            chapter = chapters[index]
            yield chapter
            longest = min(longest + chapter.end - chapter.start, _LONGEST_PIECE)
            self._join_later(index)

    def _join_later(self, index: int) -> None:
        """A long search must not keep a state for each piece that it has been through."""
        chapters = self._chapters
        while len(chapters) > index + 1 and chapters[index + 1].follows:
            later = chapters[index + 1]
            age = (chapters[-1].frame - later.frame) * FRAME_CYCLES
            if later.end - chapters[index].start > age // _AGE_PER_LENGTH:
                return
            chapters[index].changes += later.changes
            chapters[index].end = later.end
            del chapters[index + 1]

    def _split(self, chapter: Chapter, longest: int) -> list[Chapter]:
        """Return pieces that double in length backwards, from a last one of `longest` cycles."""
        cuts, length = [], longest
        while chapter.end - length > chapter.start + length // 2:
            cuts.append(chapter.end - length)
            length *= 2
        cuts = [cut for cut in reversed(cuts) if not chapter.has_call_at(cut + FRAME_CYCLES)]
        if not cuts:
            return [chapter]
        twin, changes = self.twin, chapter.changes
        pieces = [
            Chapter(chapter.state, chapter.start, chapter.end, chapter.frame, chapter.follows)
        ]
        self.open(chapter)
        taken = 0
        for cut in cuts:
            self.run_to(cut)
            if not pieces[-1].start < twin.cycles < chapter.end:
                continue
            pieces[-1].changes, pieces[-1].end = changes[taken : self._applied], twin.cycles
            taken = self._applied
            frame = chapter.frame + twin.frame_count - chapter.state.frame_count
            pieces.append(Chapter(twin._snapshot(), twin.cycles, chapter.end, frame, True))
        pieces[-1].changes = changes[taken:]
        return pieces

    def instruction_times(self, chapter: Chapter) -> NDArray[np.uint64]:
        """Return the cycle at which each of a chapter's instructions began."""
        self.open(chapter)
        tracer = self.twin._trace_instructions()
        try:
            self.run_to(chapter.end)
            return np.frombuffer(self.twin._read_tracer(tracer)[0], np.uint64)
        finally:
            self.twin._free_tracer(tracer)
