"""The file of an mGBA state. Offsets are as its header internal/gba/serialize.h lists them.

The hardware is one block. Extras such as the battery save follow it in a raw file. In a PNG file,
which shows the screen, each is a private chunk.
"""

import io
import struct
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.errors import StateError

BLOCK_SIZE = 0x61000
OLDEST, NEWEST = 3, 11  # the versions of mGBA 0.8, and of 0.11 in development
SAVE, CLOCK, CREATED = 2, 4, 0x101  # the tags of extras

_PNG, _GZIP = b"\x89PNG", b"\x1f\x8b"
_EXTRA = struct.Struct("<IIq")  # tag, size, offset
_UNPACKED_LIMIT = 2 << 20


class MgbaState(NamedTuple):
    """What a file holds."""

    block: bytes
    extras: dict[int, bytes]
    screen: NDArray[np.uint8] | None = None

    def number(self, offset: int, size: int = 4, *, signed: bool = False) -> int:
        """Return an integer of the block."""
        return int.from_bytes(self.block[offset : offset + size], "little", signed=signed)

    def io(self, offset: int) -> int:
        """Return a halfword of the I/O registers."""
        return self.number(0x400 + offset, 2)

    @property
    def version(self) -> int:
        """Of the format."""
        return self.block[0]


def _is_block(data: bytes) -> bool:
    return data[1:4] == b"\0\0\1"


def parse(data: bytes) -> MgbaState | None:
    """Return the state in a file, or None if it is not mGBA's."""
    if data.startswith(_GZIP):  # as stable-retro keeps them
        try:
            if not _is_block(zlib.decompressobj(31).decompress(data, 4)):
                return None
        except zlib.error:
            return None
        data = _inflate(data, 31)
    if data.startswith(_PNG):
        state = _parse_png(data)
    elif _is_block(data):
        state = MgbaState(data[:BLOCK_SIZE], _raw_extras(data))
    else:
        return None
    if state.block[1:4] == b"\0\x40\0":
        raise StateError("this state of mGBA is of a Game Boy game")
    if len(state.block) != BLOCK_SIZE or not _is_block(state.block):
        raise damaged(f"its hardware has {len(state.block):,} of {BLOCK_SIZE:,} bytes")
    if not OLDEST <= state.version <= NEWEST:
        raise StateError(
            f"this state of mGBA has the format {state.version}, and gbaemu reads {OLDEST} (mGBA "
            f"0.8) to {NEWEST}: load it in mGBA 0.10, and save it again"
        )
    return state


def damaged(reason: str) -> StateError:
    """Return the error for a file that mGBA cannot have written."""
    return StateError(f"this state of mGBA is damaged: {reason}")


def _inflate(data: bytes, window: int = zlib.MAX_WBITS) -> bytes:
    stream = zlib.decompressobj(window)
    try:
        content = stream.decompress(data, _UNPACKED_LIMIT)
    except zlib.error as error:
        raise damaged(str(error)) from None
    if not stream.eof:
        raise damaged("a compressed part is cut short, or too long")
    return content


def _raw_extras(data: bytes) -> dict[int, bytes]:
    extras = {}
    for at in range(BLOCK_SIZE, len(data), _EXTRA.size):
        if at + _EXTRA.size > len(data):
            raise damaged("its list of extras is cut short")
        tag, size, offset = _EXTRA.unpack_from(data, at)
        if not tag:
            break
        if not BLOCK_SIZE <= offset <= len(data) - size:
            raise damaged("an extra, such as the battery save, is cut short")
        if tag in (SAVE, CLOCK, CREATED) and tag not in extras:
            extras[tag] = data[offset : offset + size]
    return extras


def _parse_png(data: bytes) -> MgbaState:
    from PIL import Image

    if b"gbAs" not in data:
        raise StateError(
            "not a gbaemu state, but a PNG picture with no state of mGBA in it. Editors and chat "
            "programs strip that"
        )
    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as whole:
            whole.verify()  # loading alone passes over a file that is cut short between chunks
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if image.width * image.height > 1 << 24:
                raise ValueError("its picture is too large")
            pixels = np.asarray(image.convert("RGB"))
            chunks = [chunk[:2] for chunk in image.private_chunks]  # type: ignore[attr-defined]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise damaged(f"its PNG file cannot be read ({error})") from None
    packed = {int.from_bytes(c[:4], "little"): c[8:] for name, c in chunks if name == b"gbAx"}
    extras = {tag: _inflate(packed[tag]) for tag in (SAVE, CLOCK, CREATED) if tag in packed}
    block = _inflate(dict(chunks).get(b"gbAs", b""))
    return MgbaState(block, extras, pixels if pixels.shape[:2] == (160, 240) else None)
