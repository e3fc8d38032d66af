"""What `GBA.patch` has changed in one machine's ROM.

The patches are a record for each byte that differs from the loaded ROM, in order. So equal ROMs
have equal records, however they came about, and a state can hold and hash them as they are.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbaemu._base.errors import AddressError, PatchError
from gbaemu._base.memory_map import ROM, SAVE_CHIPS

if TYPE_CHECKING:
    from gbaemu._gba import GBA

RECORD = np.dtype([("offset", "<u4"), ("value", "u1")])
PATCHED_LIMIT = 1 << 20  # bytes, whose records fit in a state file


def patch(gba: GBA, address: int, data: bytes) -> None:
    """See `GBA.patch`."""
    offset = _offset_of(gba, address, len(data))
    values = np.frombuffer(data, np.uint8)
    changed = np.flatnonzero(values != np.frombuffer(gba._rom.data, np.uint8, len(data), offset))
    old = np.frombuffer(gba._patches, RECORD)
    first, end = np.searchsorted(old["offset"], [offset, offset + len(data)])
    if (total := len(old) - (end - first) + len(changed)) > PATCHED_LIMIT:
        raise PatchError(
            f"that would make {total:,} patched bytes, and the limit is {PATCHED_LIMIT:,}: "
            "call cart.export_patch(), and go on with a GBA that has the file among its patches="
        )
    new = np.empty(len(changed), RECORD)
    new["offset"], new["value"] = offset + changed, values[changed]
    gba._patch(b"".join(part.tobytes() for part in (old[:first], new, old[end:])), address, data)


def are_valid(records: bytes) -> bool:
    """Return whether records from a file are whole and in order."""
    if not records or len(records) % RECORD.itemsize:
        return False
    offsets = np.frombuffer(records, RECORD)["offset"]
    return bool((offsets[:-1] < offsets[1:]).all())


def _offset_of(gba: GBA, address: int, size: int) -> int:
    if gba._rom.multiboot:
        raise AddressError("a multiboot program has no ROM, but runs from EWRAM: use mem.write")
    rom_size = len(gba._rom.data)
    if not ROM.start <= address < SAVE_CHIPS.start + ROM.size // 2:  # the ROM and its two mirrors
        advice = "mem.write changes RAM"
        if 0 <= address < rom_size:
            advice = f"that offset in the file is the address 0x{ROM.start + address:08X}"
        raise AddressError(f"0x{address:08X} is not in the ROM: {advice}")
    if (offset := address % ROM.size) + size > rom_size:
        raise AddressError(
            f"{size:,} bytes at 0x{address:08X} do not fit in the ROM, which ends at "
            f"0x{ROM.start + rom_size:08X}: to make room, pad its file"
        )
    return offset
