"""Tracking where a machine's bytes come from."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Self

from gbaemu._base.errors import AddressError, NotTrackedError
from gbaemu._base.memory_map import ALL_RAM
from gbaemu._base.origins import Origin, OriginTable
from gbaemu._debugging.reports import describe_address, describe_code

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._machine.memory import Addr


class OriginTracker:
    """Tracks origins until `close` or the end of a `with` block. `GBA.track_origins` returns it."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA) -> None:
        gba._begin_origins()
        self._gba: GBA | None = gba

    def close(self) -> None:
        """Stop tracking, unless another tracker is open. It does no harm to call this twice."""
        if self._gba is not None:
            self._gba._end_origins()
            self._gba = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def origin(gba: GBA, addr: Addr) -> Origin | None:
    """See `GBA.origin`."""
    address = int(gba._address(addr))
    if address >> 24 not in [region.start >> 24 for region in ALL_RAM]:
        raise AddressError(f"only RAM and video memory have origins, not 0x{address:08X}")
    if not (tables := gba._read_origins(address, 1)):
        raise NotTrackedError(
            "origins are not being tracked: run the game, and ask, inside "
            "`with gba.track_origins():`"
        )
    found = OriginTable(*tables).origin(0)
    names = partial(describe_address, gba.symbols), partial(describe_code, gba.symbols)
    return found and found._described(*names)
