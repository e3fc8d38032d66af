"""The ROM image that an ELF file describes."""

import io
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gbaemu._base.errors import RomError
from gbaemu._base.memory_map import EWRAM, ROM, Region
from gbaemu._cartridge.header import HEADER_SIZE

ELF_MAGIC = b"\x7fELF"
SEGMENT_LIMIT = 256


class _Segment(NamedTuple):
    address: int
    offset: int
    size: int


def image_from_elf(data: bytes, name: str) -> tuple[bytes, bool]:
    """Lay out the loaded segments as `objcopy -O binary` does; also say if they are multiboot."""
    segments = _read_segments(io.BytesIO(data), name)
    space = _space_of(segments)
    image = bytearray()
    for address, offset, size in sorted(segments):
        if not space.holds(address) or address + size > space.end:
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
    return bytes(image), space == EWRAM


def compare_with_elf(image: bytes, path: Path) -> str:
    """Return where an ELF file's program differs from a ROM image, or "" if it does not.

    What tools do to a ROM after linking is allowed for: filling in the header, appending files,
    padding and trimming.
    """
    with path.open("rb") as file:
        try:
            segments = _read_segments(file, "it")
        except RomError as error:
            return str(error)
        space = _space_of(segments)
        stored = [segment for segment in segments if space.holds(segment.address)]
        for address, offset, size in sorted(stored):
            start = address - space.start
            skipped = min(size, max(0, HEADER_SIZE - start))
            file.seek(offset + skipped)
            linked = file.read(min(size, space.size) - skipped)
            found = image[start + skipped : start + size]
            if not linked.startswith(found) or linked[len(found) :].strip(b"\0\xff"):
                pairs = enumerate(zip(linked, found, strict=False))
                same = next((i for i, (ours, theirs) in pairs if ours != theirs), len(found))
                return f"they differ at 0x{address + skipped + same:08X}"
    return "" if stored else "it holds no program"


def _space_of(segments: list[_Segment]) -> Region:
    return ROM if any(ROM.holds(segment.address) for segment in segments) else EWRAM


def _read_segments(file: BinaryIO, name: str) -> list[_Segment]:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(file)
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
