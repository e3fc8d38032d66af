"""What a recording consists of: moments, and what happens at them."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.memory_map import ALL_RAM
from gbaemu._base.version import version
from gbaemu._machine.changes import Change, Hold
from gbaemu._machine.state import State, memories_of

if TYPE_CHECKING:
    from gbaemu._gba import GBA

MAX_FRAMES = 50_000_000  # nearly ten days
UNFINISHED = "unfinished"  # the note on a file that is still being written


class Moment(NamedTuple):
    """The frames completed since the recording's start, and the cycles since the last of them.

    Both count what was run, so they go on rising across a reset or a loaded state.
    """

    frame: int
    cycle: int = 0

    def __str__(self) -> str:
        return f"{self.frame}+{self.cycle}" if self.cycle else str(self.frame)


@dataclass(frozen=True, slots=True)
class Check:
    """Memory has this checksum."""

    checksum: int


class Entry(NamedTuple):
    """What happens at a moment."""

    at: Moment
    what: Change | Check


@dataclass(frozen=True, slots=True)
class Timeline:
    """A recording's content. The entries are in order of time, and none is after the end.

    `notes` say how it was made. They can explain a divergence, and never change a replay.
    """

    entries: tuple[Entry, ...] = ()
    end: Moment = Moment(0)  # noqa: RUF009 (a tuple)
    rom_sha1: str | None = None
    start: State | None = None
    notes: Mapping[str, str] = field(default_factory=dict)


def holds_of(masks: NDArray[np.uint16]) -> tuple[Entry, ...]:
    """Return the entries that hold one mask for each frame."""
    changes = np.flatnonzero(np.diff(masks.astype(np.int16), prepend=np.int16(-1)))
    return tuple(map(Entry, map(Moment, changes.tolist()), map(Hold, masks[changes].tolist())))


class Clock:
    """Tells a recording's time from a machine's counters.

    It has to be read where a frame has ended before the machine runs further into the next.
    """

    def __init__(self, gba: GBA, now: Moment) -> None:
        self._gba = gba
        self.set(now)

    def set(self, now: Moment) -> None:
        """Take the machine as it stands to be at `now`."""
        self.last = now
        """The latest reading."""
        self._first_frame = self._gba.frame_count - now.frame
        self._frame_began = self._gba.cycles - now.cycle

    def read(self) -> Moment:
        """Return the present moment."""
        frame, cycles = self._gba.frame_count - self._first_frame, self._gba.cycles
        if frame != self.last.frame:
            self._frame_began = cycles
        self.last = Moment(frame, cycles - self._frame_began)
        return self.last


# Raise it whenever the core or the built-in BIOS is timed otherwise: games may then go other ways.
TIMING = "2"


@functools.cache
def own_notes() -> Mapping[str, str]:
    """Return the notes of a recording that is made now: all that a replay's result depends on."""
    return {"made-by": f"gbaemu {version()}", "timing": TIMING}


def memory_checksum(source: GBA | State) -> int:
    """Return the CRC-32 of the five RAMs.

    `State.digest` covers more, but it is comparable only within one version of gbaemu.
    """
    if isinstance(source, State):
        memories = memories_of(source)
    else:
        memories = [source.mem.read(*region) for region in ALL_RAM]
    return functools.reduce(lambda checksum, memory: zlib.crc32(memory, checksum), memories, 0)
