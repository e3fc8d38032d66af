"""Recording a machine as it runs."""

from __future__ import annotations

import operator
import weakref
from typing import TYPE_CHECKING, Self

from gbaemu._base.errors import BusyError
from gbaemu._base.files import StrPath
from gbaemu._machine.changes import Change, Load
from gbaemu._machine.state import State, when_serialized
from gbaemu._recording.journal import Journal
from gbaemu._recording.recording import Recording
from gbaemu._recording.track import Past, Track

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Recorder:
    """Notes all that is done to a machine until it is closed. `GBA.record_input` makes one.

    That is buttons, writes to memory and registers, calls, sensors, resets and loaded states. What
    happens inside `lookahead` is left out. Loading a state that was saved while recording, also
    from its file, takes the recording back to that moment too.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, path: StrPath | None = None, *, check_every: int = 60) -> None:
        if operator.index(check_every) < 0:
            raise ValueError(f"check_every must not be negative, not {check_every}")
        if gba._link_position is not None:
            raise BusyError(
                "this GBA is part of a Link, and could not replay its recording alone: call the "
                "link's record_input()"
            )
        self._take = _Take(gba, check_every, None if path is None else Journal(path))
        self._take.attach()

    @property
    def recording(self) -> Recording:
        """What has been recorded so far."""
        return self._take.recording()

    def close(self) -> None:
        """Stop recording, and finish the file if a path was given."""
        self._take.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Take(Track):
    """A track that goes back with the states that were saved on it, and that keeps a file."""

    def __init__(self, gba: GBA, check_every: int, journal: Journal | None) -> None:
        super().__init__(gba, check_every)
        self._journal = journal
        self._finished: Recording | None = None
        # A state is known by its identity while it lives. A digest takes far longer than saving,
        # so only those that were written to a file or a pickle are known by that.
        self._by_identity: dict[int, tuple[weakref.ref[State], Past]] = {}
        self._by_digest: dict[str, Past] = {}

    def recording(self) -> Recording:
        return self._finished or Recording._of(self.past.timeline(self.checksum()))

    def close(self) -> None:
        if self._finished is not None:
            return
        try:
            self._finished = self.recording()
        finally:
            self.detach()
            self._by_identity.clear()
            self._by_digest.clear()
        if self._journal:
            self._finished.save(self._journal.path)

    def on_frame(self) -> None:
        super().on_frame()
        if self._journal and self._journal.count_frame():
            self._journal.update(self.past, int(self.gba.buttons))

    def on_saved(self, state: State) -> None:
        if self._in_call:  # the state lacks the registers that the call has set aside
            return
        by_identity, by_digest, key = self._by_identity, self._by_digest, id(state)
        by_identity[key] = weakref.ref(state, lambda _: by_identity.pop(key, None)), self.past

        def remember(state: State) -> None:
            if key in by_identity:
                by_digest[state.digest] = by_identity[key][1]

        when_serialized(state, remember)

    def on_change(self, change: Change) -> None:
        if isinstance(change, Load) and (past := self._past_of(change.state)):
            self.resume(past)
        else:
            super().on_change(change)

    def _past_of(self, state: State) -> Past | None:
        if id(state) in self._by_identity:
            return self._by_identity[id(state)][1]
        return self._by_digest.get(state.digest) if self._by_digest else None
