"""IPS, UPS and BPS patches."""

import struct
import zlib

import numpy as np

from gbaemu._base.errors import PatchError
from gbaemu._cartridge.sources import ROM_LIMIT

PATCH_LIMIT = 2 * ROM_LIMIT
IPS, UPS, BPS = b"PATCH", b"UPS1", b"BPS1"

IPS_END = b"EOF"
# Records may overlap, and eight bytes of one fill 64 KiB.
_IPS_OUTPUT_LIMIT = 8 * ROM_LIMIT
_CHECKSUMS = struct.Struct("<III")  # of the base ROM, the result and the patch up to here
SOURCE_READ, TARGET_READ, SOURCE_COPY, TARGET_COPY = range(4)


def apply_patch(rom: bytes, patch: bytes, name: str) -> bytes:
    """Return the patched ROM. `name` stands for the patch in errors."""
    if patch.startswith(IPS):
        result = _apply_ips(rom, _Reader(patch, name, len(IPS), len(patch)))
    elif patch.startswith((UPS, BPS)):
        result = _apply_checked(rom, patch, name)
    else:
        found = f"it begins with {patch[:5]!r}" if patch else "it is empty"
        raise PatchError(f"{name} is not an IPS, UPS or BPS patch: {found}")
    if not result:
        raise PatchError(f"{name} leaves nothing of the ROM")
    return bytes(result)


class _Reader:
    """A position in a patch's records."""

    def __init__(self, data: bytes, name: str, position: int, end: int) -> None:
        self.data, self.name, self.position, self.end = data, name, position, end

    def damaged(self, cause: str) -> PatchError:
        return PatchError(f"{self.name} is damaged at byte {self.position:,}: {cause}")

    def remaining(self) -> int:
        return self.end - self.position

    def take(self, count: int) -> bytes:
        if count > self.end - self.position:
            raise self.damaged(f"expected {count:,} more bytes, found {self.remaining():,}")
        self.position += count
        return self.data[self.position - count : self.position]

    def take_through_zero(self) -> bytes:
        zero = self.data.find(0, self.position, self.end)
        if zero < 0:
            raise self.damaged("a record has no end")
        return self.take(zero + 1 - self.position)

    def big_endian(self, size: int) -> int:
        return int.from_bytes(self.take(size), "big")

    def number(self) -> int:
        """Seven bits a byte, lowest first, with no two spellings; the last byte's top is set."""
        value = 0
        for shift in range(0, 70, 7):
            (byte,) = self.take(1)
            value += (byte & 0x7F) << shift
            if byte & 0x80:
                return value
            value += 0x80 << shift
        raise self.damaged("a number has no end")

    def signed_number(self) -> int:
        magnitude, negative = divmod(self.number(), 2)
        return -magnitude if negative else magnitude


def _apply_ips(rom: bytes, reader: _Reader) -> bytearray:
    result = bytearray(rom)
    written = 0
    while True:
        head = reader.take(3)
        # The end mark, perhaps with a new size after it, is also how offset 0x454F46 is spelt.
        if head == IPS_END and reader.remaining() <= 5:
            break
        offset, size = int.from_bytes(head, "big"), reader.big_endian(2)
        data = reader.take(size) if size else reader.big_endian(2) * reader.take(1)
        written += len(data)
        if written > _IPS_OUTPUT_LIMIT:
            raise reader.damaged(f"it writes more than the limit of {_IPS_OUTPUT_LIMIT:,} bytes")
        if offset > len(result):
            result += bytes(offset - len(result))
        result[offset : offset + len(data)] = data
    if reader.remaining() == 3:
        del result[reader.big_endian(3) :]
    return result


def _apply_checked(rom: bytes, patch: bytes, name: str) -> bytearray:
    """UPS and BPS have the same sizes at their start and the same checksums at their end."""
    records_end = len(patch) - _CHECKSUMS.size
    if records_end < 4:
        raise PatchError(f"{name} is cut short: it has only {len(patch)} bytes")
    base_crc, result_crc, patch_crc = _CHECKSUMS.unpack_from(patch, records_end)
    if (found := zlib.crc32(memoryview(patch)[:-4])) != patch_crc:
        raise PatchError(
            f"{name} is damaged or cut short: its CRC32 should be {patch_crc:08x}, "
            f"but is {found:08x}"
        )
    reader = _Reader(patch, name, 4, records_end)
    base_size, size = reader.number(), reader.number()
    if (found := zlib.crc32(rom)) != base_crc or len(rom) != base_size:
        hint = ", which is the patch's result: it is patched already" if found == result_crc else ""
        raise PatchError(
            f"{name} is for a ROM with CRC32 {base_crc:08x} ({base_size:,} bytes), "
            f"but this one has {found:08x} ({len(rom):,} bytes){hint}"
        )
    if size > ROM_LIMIT:
        raise PatchError(f"{name} would make a ROM of {size:,} bytes; the limit is 32 MiB")
    result = (_apply_ups if patch.startswith(UPS) else _apply_bps)(rom, size, reader)
    if (found := zlib.crc32(result)) != result_crc:
        raise PatchError(
            f"{name} is faulty: its result should have CRC32 {result_crc:08x}, but has {found:08x}"
        )
    return result


def _apply_ups(rom: bytes, size: int, reader: _Reader) -> bytearray:
    result = bytearray(size)
    offset = 0
    while reader.remaining():
        offset += reader.number()
        difference = reader.take_through_zero()
        # Records go on to the end of the longer ROM, so that a patch can be undone.
        if offset < size:
            result[offset : offset + len(difference)] = difference[: size - offset]
        offset += len(difference)
    shared = min(size, len(rom))
    np.frombuffer(result, np.uint8)[:shared] ^= np.frombuffer(rom, np.uint8)[:shared]
    return result


def _apply_bps(rom: bytes, size: int, reader: _Reader) -> bytearray:
    reader.take(reader.number())  # notes for people
    result = bytearray()
    source = target = 0
    while reader.remaining():
        count, action = divmod(reader.number(), 4)
        count += 1
        end = len(result) + count
        if end > size:
            raise reader.damaged(f"it writes past the {size:,} bytes that it announced")
        if action == SOURCE_READ:
            result += rom[len(result) : end]
        elif action == TARGET_READ:
            result += reader.take(count)
        elif action == SOURCE_COPY:
            source += reader.signed_number()
            result += rom[source : source + count] if source >= 0 else b""
            source += count
        else:
            target += reader.signed_number()
            if 0 <= target < len(result):
                # A copy that overlaps its own output repeats the part that is there already.
                period = result[target : target + count]
                repeats, rest = divmod(count, len(period))
                result += period * repeats + period[:rest]
            target += count
        if len(result) != end:
            raise reader.damaged("it copies from outside the ROM")
    if len(result) != size:
        raise reader.damaged(f"it announced {size:,} bytes, but wrote {len(result):,}")
    return result
