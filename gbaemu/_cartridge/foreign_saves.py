"""Taking the chip's bytes out of the files that other emulators and cheat devices wrap it in."""

import struct
import zlib
from collections.abc import Sequence

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import (
    GAMESHARK_SP_MAGIC,
    NOCASH_SAVE_MAGIC,
    RZIP_MAGIC,
    SHARKPORT_MAGIC,
    VBA_NEXT_SAVE_SIZE,
    identify_content,
)

_EEPROM_SIZES = (0x200, 0x2000)
_LARGEST_CHIP = 0x20000
_UNPACKED_LIMIT = 1 << 20


def unwrap(content: bytes, sizes: Sequence[int], name: str) -> bytes:
    """Return a save as a raw file, which `content` may be already. The chip has one of `sizes`."""
    try:
        data = _retroarch(content) if content.startswith(RZIP_MAGIC) else content
        if data.startswith(NOCASH_SAVE_MAGIC):
            return _fill(_nocash(data), sizes)
        if data.startswith(SHARKPORT_MAGIC):
            return _turn_eeprom(_sharkport(data))
        if data.startswith(GAMESHARK_SP_MAGIC):
            return _turn_eeprom(_gameshark_sp(data))
    except (ValueError, IndexError, struct.error, zlib.error) as error:
        identity = identify_content(content)
        assert identity is not None
        reason = error if type(error) is ValueError else "it is damaged or cut short"
        raise SaveError(f"{name} is {identity.description}, but {reason}") from None
    return _vba_next(data, sizes) if len(data) == VBA_NEXT_SAVE_SIZE else data


def _take(data: bytes, offset: int, size: int) -> bytes:
    if offset + size > len(data):
        raise ValueError("it is cut short")
    return data[offset : offset + size]


def _number(data: bytes, offset: int) -> int:
    return int.from_bytes(_take(data, offset, 4), "little")


def _fill(data: bytes, sizes: Sequence[int]) -> bytes:
    """Extend what ends at the last byte written to the smallest chip that holds it."""
    size = min((size for size in sizes if size >= len(data)), default=0)
    return data.ljust(size, b"\xff")


def _retroarch(data: bytes) -> bytes:
    """A header of 20 bytes, and then zlib streams, each after its length."""
    version, total = struct.unpack_from("<6xB5xQ", data)
    if version != 1:
        raise ValueError("it is not packed with zlib: turn off SaveRAM Compression, and save again")
    if total > _UNPACKED_LIMIT:
        raise ValueError("it is too large for a save")
    unpacked, offset = bytearray(), 20
    while len(unpacked) < total:
        chunk, stream = _take(data, offset + 4, _number(data, offset)), zlib.decompressobj()
        unpacked += stream.decompress(chunk, total + 1 - len(unpacked))
        if not stream.eof or len(unpacked) > total:
            raise ValueError("it is damaged")
        offset += 4 + len(chunk)
    return bytes(unpacked)


def _nocash(data: bytes) -> bytes:
    """At 0x40 come "SRAM", a method and a size; the packed methods also give the unpacked size."""
    block, method, size = struct.unpack_from("<4sII", data, 0x40)
    if block != b"SRAM" or method > 1:
        raise ValueError("it is packed in an unknown way: set no$gba's SAV/SNA format to Raw")
    if method == 0:
        return _take(data, 0x4C, size)
    unpacked, offset, total = bytearray(), 0x50, _number(data, 0x4C)
    while (code := data[offset]) and len(unpacked) <= min(total, _UNPACKED_LIMIT):
        if code < 0x80:  # so many bytes follow
            piece, length = _take(data, offset + 1, code), 1 + code
        elif code > 0x80:  # a short run of one byte
            piece, length = _take(data, offset + 1, 1) * (code - 0x80), 2
        else:  # a long one
            byte, count = struct.unpack_from("<cH", data, offset + 1)
            piece, length = byte * count, 4
        unpacked += piece
        offset += length
    if len(unpacked) != total:
        raise ValueError("it is damaged")
    return bytes(unpacked)


def _sharkport(data: bytes) -> bytes:
    """The console, a title, a date and notes, and then the save after 28 bytes about its game."""
    offset = len(SHARKPORT_MAGIC)
    if _number(data, offset) != 0x000F0000:
        raise ValueError("it is not of a Game Boy Advance")
    offset += 4
    for _ in ("title", "date", "notes"):
        offset += 4 + _number(data, offset)
    return _take(data, offset + 4, _number(data, offset))[28:]


def _gameshark_sp(data: bytes) -> bytes:
    """A header of 0x430 bytes, in which a number names the chip."""
    sizes = {2: 0x8000, 3: 0x200, 4: 0x2000, 5: 0x10000, 6: _LARGEST_CHIP}
    return _take(data, 0x430, sizes.get(_number(data, 0x1C), len(data) - 0x430))


def _turn_eeprom(data: bytes) -> bytes:
    """The cheat devices store each 64-bit word of an EEPROM with its bytes in the other order."""
    if len(data) not in _EEPROM_SIZES:
        return data
    return b"".join(data[start : start + 8][::-1] for start in range(0, len(data), 8))


def _vba_next(data: bytes, sizes: Sequence[int]) -> bytes:
    """The room for any SRAM or flash, and then that for any EEPROM. What is unused is erased."""
    flash, eeprom = data[:_LARGEST_CHIP], data[_LARGEST_CHIP:]
    only_eeprom = all(size in (0, *_EEPROM_SIZES) for size in sizes)
    if only_eeprom and eeprom.strip(b"\xff"):
        return eeprom
    return eeprom if eeprom.strip(b"\0\xff") and not flash.strip(b"\0\xff") else flash
