"""The first 192 bytes of a ROM (GBATEK, "GBA Cartridge Header")."""

from dataclasses import dataclass

HEADER_SIZE = 0xC0

_TITLE = slice(0xA0, 0xAC)
_CODE = slice(0xAC, 0xB0)
_MAKER = slice(0xB0, 0xB2)
_FIXED_BYTE, _FIXED_VALUE = 0xB2, 0x96
_VERSION = 0xBC
_CHECKSUM = 0xBD


@dataclass(frozen=True)
class Header:
    """What a ROM says about itself. Nothing here decides whether it runs."""

    title: str
    code: str
    maker: str
    version: int
    checksum: int
    expected_checksum: int


def parse_header(rom: bytes) -> Header:
    """Read the header, taking whatever a short ROM lacks for zeros."""
    raw = rom[:HEADER_SIZE].ljust(HEADER_SIZE, b"\0")
    return Header(
        title=_text(raw[_TITLE]),
        code=_text(raw[_CODE]),
        maker=_text(raw[_MAKER]),
        version=raw[_VERSION],
        checksum=raw[_CHECKSUM],
        expected_checksum=-(sum(raw[_TITLE.start : _CHECKSUM]) + 0x19) & 0xFF,
    )


def has_header(rom: bytes) -> bool:
    """Return whether the header's fixed byte and its checksum are right, as in no other file."""
    header = parse_header(rom)
    fixed = rom[_FIXED_BYTE : _FIXED_BYTE + 1] == bytes([_FIXED_VALUE])
    return fixed and header.checksum == header.expected_checksum


def _text(field: bytes) -> str:
    # Only printable ASCII gets through, so that no ROM can send a terminal commands.
    return "".join(chr(c) if 0x20 <= c < 0x7F else "?" for c in field.split(b"\0")[0]).rstrip()
