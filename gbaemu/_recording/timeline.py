"""What a recording consists of: moments, and what happens at them."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from gbaemu._base.memory_map import ALL_RAM

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.state import State

MAX_FRAMES = 50_000_000  # nearly ten days


class Moment(NamedTuple):
    """The frames completed since the recording's start, and the cycles since the last of them."""

    frame: int
    cycle: int = 0

    def __str__(self) -> str:
        return f"{self.frame}+{self.cycle}" if self.cycle else str(self.frame)


@dataclass(frozen=True, slots=True)
class Hold:
    """From this moment on, these buttons are held."""

    at: Moment
    buttons: int


@dataclass(frozen=True, slots=True)
class Check:
    """At this moment, memory has this checksum."""

    at: Moment
    checksum: int


Entry = Hold | Check


@dataclass(frozen=True, slots=True)
class Timeline:
    """A recording's content. The entries are in order of time, and none is after the end."""

    entries: tuple[Entry, ...] = ()
    end: Moment = Moment(0)  # noqa: RUF009 (a tuple)
    rom_sha1: str | None = None
    start: State | None = None


def memory_checksum(gba: GBA) -> int:
    """Return the CRC-32 of the five RAMs.

    `State.digest` covers more, but it is comparable only within one version of gbaemu.
    """
    checksum = 0
    for address, size in ALL_RAM:
        checksum = zlib.crc32(gba.mem.read(address, size), checksum)
    return checksum
