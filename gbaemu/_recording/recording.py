"""The public face of an input recording."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gbaemu._base.errors import RecordingError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, decode_text, note_input, read_bytes, write_atomically
from gbaemu._base.integers import integer
from gbaemu._machine.buttons import parse_masks
from gbaemu._machine.changes import Hold
from gbaemu._machine.state import State
from gbaemu._recording import editing, movies, text_reader
from gbaemu._recording.player import Player
from gbaemu._recording.text_writer import format_timeline
from gbaemu._recording.timeline import MAX_FRAMES, Moment, Timeline, holds_of

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Recording:
    """All that was done to a machine in a run, with the ROM and the state that it started from.

    `GBA.record_input` makes one as a machine runs, and `Recording.load` reads a file. The
    constructor takes one mask a frame, as `GBA.play` does. Without a `start`, a replay begins
    wherever the machine stands.

    It is immutable and picklable. `str(recording)` is its file's text.
    """

    __module__ = "gbaemu"
    __slots__ = ("_timeline",)

    def __init__(self, inputs: ArrayLike = (), *, start: State | None = None) -> None:
        if start is not None and not isinstance(start, State):
            raise TypeError(f"start must be a State, not {type(start).__name__}")
        masks = parse_masks(inputs)
        if masks.ndim != 1:
            raise ValueError(f"expected one mask for each frame, not the shape {masks.shape}")
        if len(masks) > MAX_FRAMES:
            raise ValueError(f"{len(masks):,} frames are more than the limit of {MAX_FRAMES:,}")
        rom_sha1 = None if start is None else start.rom_sha1
        self._timeline = Timeline(holds_of(masks), Moment(len(masks)), rom_sha1, start)

    @classmethod
    def load(cls, path: StrPath, *, gba: GBA | None = None) -> Self:
        """Read a recording's file, or a .bk2 or .vbm movie. A bad line is a `RecordingError`.

        `gba` is needed only for a movie that starts from a state of mGBA.
        """
        data = read_bytes(path, text_reader.MAX_BYTES, RecordingError)
        if data.startswith((movies.BK2_MAGIC, movies.VBM_MAGIC)):
            return cls._of(movies.parse_movie(data, str(path), gba))
        timeline = text_reader.parse(decode_text(data), str(path), Path(path).parent)
        note_input(path, Kind.RECORDING)
        return cls._of(timeline)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a recording from a string that holds what its file would."""
        if not isinstance(text, str):
            raise TypeError(f"expected a recording's text, not {type(text).__name__}")
        return cls._of(text_reader.parse(text, "the recording", Path()))

    @classmethod
    def _of(cls, timeline: Timeline) -> Self:
        recording = cls.__new__(cls)
        recording._timeline = timeline
        return recording

    def save(self, path: StrPath) -> None:
        """Write one text file, which has its states inside it."""
        write_atomically(path, str(self).encode(), Kind.RECORDING)

    @property
    def frames(self) -> int:
        """How many frames a replay completes."""
        return self._timeline.end.frame

    @property
    def rom_sha1(self) -> str | None:
        """The SHA-1 of the ROM that it is for, if it names one."""
        return self._timeline.rom_sha1

    @property
    def start(self) -> State | None:
        """The state that a replay loads first, if there is one."""
        return self._timeline.start

    @property
    def inputs(self) -> NDArray[np.uint16]:
        """The buttons that are held as each frame begins, as a new array of masks."""
        holds = [(at, what) for at, what in self._timeline.entries if isinstance(what, Hold)]
        firsts = [min(at.frame + (at.cycle > 0), self.frames) for at, _ in holds]
        masks = np.array([0, *(hold.buttons for _, hold in holds)], np.uint16)
        return np.repeat(masks, np.diff([0, *firsts, self.frames]))

    def __getitem__(self, frames: slice) -> Recording:
        """`recording[a:b]` has those frames. Unless `a` is 0, it has no starting state."""
        if not isinstance(frames, slice) or frames.step not in (None, 1):
            raise TypeError("a recording takes a slice of frames, like [60:120]; see also .inputs")
        first, last, _ = frames.indices(self.frames)
        open_ended = frames.stop is None or frames.stop > self.frames
        return self._of(
            editing.cut(self._timeline, first, None if open_ended else max(first, last))
        )

    def __add__(self, other: Recording) -> Recording:
        """`a + b` plays one after the other, and between them loads `b.start` if there is one."""
        if not isinstance(other, Recording):
            return NotImplemented
        return self._of(editing.join(self._timeline, other._timeline))

    def excerpt(self, gba: GBA, start: int, stop: int | None = None) -> Recording:
        """Return `recording[start:stop]` with a start, from a replay on a copy of `gba`."""
        with gba.copy() as machine:
            self[:start].replay(machine)
            state = machine.save_state()
        part = self[start:stop]._timeline
        return self._of(dataclasses.replace(part, start=state, rom_sha1=state.rom_sha1))

    def replay(
        self,
        gba: GBA,
        *,
        frames: int | None = None,
        check: bool = True,
        check_rom: bool = True,
        render: bool = True,
    ) -> None:
        """Load the starting state into `gba`, and run it to the recording's end, or for `frames`.

        The first check that fails raises `DivergenceError`, and leaves the machine there to be
        looked at. To replay on another build of a game, pass `check_rom=False, check=False`.
        """
        part = self if frames is None else self[: integer(frames, "frames", 0, self.frames)]
        player = Player(part._timeline, gba, check=check, check_rom=check_rom, render=render)
        try:
            player.run()
        finally:
            player.leave_call()

    def with_checks(self, gba: GBA, *, every: int = 60) -> Recording:
        """Replay on a copy of `gba`, and return the recording with a new check `every` frames."""
        with gba.copy() as machine:
            player = Player(self._timeline, machine, check=False, render=False)
            with machine.record_input(check_every=every) as recorder:
                player.run()
        return recorder.recording

    def __str__(self) -> str:
        return format_timeline(self._timeline)

    def __repr__(self) -> str:
        start = "" if self.start is None else f" from frame {self.start.frame_count}"
        return f"<Recording of {self.frames} frames{start}>"

    def __reduce__(self) -> tuple[Callable[[str], Recording], tuple[str]]:
        return Recording.parse, (str(self),)
