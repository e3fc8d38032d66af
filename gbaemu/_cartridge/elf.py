"""The ROM image that an ELF file describes."""

import io
from typing import NamedTuple

from gbaemu._base.errors import RomError
from gbaemu._cartridge.sources import MULTIBOOT_LIMIT, ROM_LIMIT

ELF_MAGIC = b"\x7fELF"
SEGMENT_LIMIT = 256

_CARTRIDGE = range(0x08000000, 0x08000000 + ROM_LIMIT)
_EWRAM = range(0x02000000, 0x02000000 + MULTIBOOT_LIMIT)


class _Segment(NamedTuple):
    address: int
    offset: int
    size: int


def image_from_elf(data: bytes, name: str) -> tuple[bytes, bool]:
    """Lay out the loaded segments as `objcopy -O binary` does; also say if they are multiboot."""
    segments = _read_segments(data, name)
    multiboot = not any(segment.address in _CARTRIDGE for segment in segments)
    space = _EWRAM if multiboot else _CARTRIDGE
    image = bytearray()
    for address, offset, size in sorted(segments):
        if address not in space or address + size > space.stop:
            raise RomError(
                f"{name} loads {size:,} bytes at 0x{address:08X}, but a GBA program is stored "
                "either within 32 MiB at 0x08000000 or within 256 KiB at 0x02000000"
            )
        if offset + size > len(data):
            raise RomError(f"{name} is cut short: it should have at least {offset + size:,} bytes")
        start = address - space.start
        if start < len(image):
            raise RomError(f"{name} loads two segments at 0x{address:08X}")
        image += bytes(start - len(image))
        image += memoryview(data)[offset : offset + size]
    if not image:
        raise RomError(f"{name} is an ELF file with nothing to load: is it linked?")
    return bytes(image), multiboot


def _read_segments(data: bytes, name: str) -> list[_Segment]:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(io.BytesIO(data))
        if elf["e_machine"] != "EM_ARM" or not elf.little_endian:
            raise RomError(f"{name} is an ELF file for {elf['e_machine']}, not little-endian ARM")
        if elf["e_phnum"] > SEGMENT_LIMIT:
            raise RomError(f"{name} has more segments than the limit of {SEGMENT_LIMIT}")
        return [
            _Segment(segment["p_paddr"], segment["p_offset"], segment["p_filesz"])
            for segment in elf.iter_segments("PT_LOAD")
            if segment["p_filesz"]
        ]
    except (ELFError, OverflowError) as error:
        raise RomError(f"{name} is a damaged ELF file: {error}") from error
