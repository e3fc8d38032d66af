"""Telling a multiboot image, which runs from EWRAM, from a small cartridge ROM.

No flag says which it is, and both hold pointers into EWRAM. What differs is where the program
thinks that it is itself, and the constants that its start-up code loads show that.
"""

import struct
from collections.abc import Iterator

from gbaemu._base.memory_map import EWRAM, ROM
from gbaemu._cartridge.header import HEADER_SIZE
from gbaemu._cartridge.sources import MULTIBOOT_LIMIT

_START_UP_SIZE = 0x400
_MULTIBOOT_HEADER_END = 0xE0  # after the entry at 0xC0 come fields that the BIOS fills in

_PC = 15
_ARM_B = 0xEA000000
_ARM_BX = 0xE12FFF10
_ARM_LDR_LITERAL = 0x051F0000
_ARM_OFFSET_UP = 0x00800000
_THUMB_BX = 0x4700
_THUMB_LDR_LITERAL = 0x4800


def is_multiboot(image: bytes) -> bool:
    """Whether the image was linked to run at 0x02000000."""
    if not HEADER_SIZE < len(image) <= MULTIBOOT_LIMIT:
        return False
    start = HEADER_SIZE
    for entry in (0, HEADER_SIZE):
        target = _branch_target(image, entry)
        start = max(start, target or 0)
    loads = [*_arm_loads(image, start), *_thumb_loads(image, start)]

    def points_inside(value: int, base: int) -> bool:
        return HEADER_SIZE <= value - base < len(image)

    if any(points_inside(value, ROM.start) for value, _ in loads):
        return False
    # A cartridge's variables may lie at such addresses too, so it takes a jump there or the longer
    # header as well.
    jumps = [is_jump for value, is_jump in loads if points_inside(value, EWRAM.start)]
    return any(jumps) or (bool(jumps) and _has_multiboot_header(image))


def _read(image: bytes, layout: str, offset: int) -> int:
    fits = 0 <= offset <= len(image) - struct.calcsize(layout)
    return int(struct.unpack_from(layout, image, offset)[0]) if fits else 0


def _branch_target(image: bytes, offset: int) -> int | None:
    """Where an ARM branch at `offset` leads, if there is one and it stays in the image."""
    distance = _read(image, "<I", offset) - _ARM_B
    target = offset + 8 + 4 * distance
    return target if distance >= 0 and target < len(image) else None


def _has_multiboot_header(image: bytes) -> bool:
    target = _branch_target(image, HEADER_SIZE)
    fields = image[HEADER_SIZE + 4 : _MULTIBOOT_HEADER_END]
    return target is not None and target >= _MULTIBOOT_HEADER_END and not any(fields)


def _arm_loads(image: bytes, start: int) -> Iterator[tuple[int, bool]]:
    """Yield each constant that ARM code loads, and whether the code then jumps to it."""
    for offset in range(start, start + _START_UP_SIZE, 4):
        opcode = _read(image, "<I", offset)
        if opcode & 0x0F7F0000 == _ARM_LDR_LITERAL:
            register, distance = opcode >> 12 & 0xF, opcode & 0xFFF
            if not opcode & _ARM_OFFSET_UP:
                distance = -distance
            following = (_read(image, "<I", offset + step) for step in (4, 8))
            is_jump = register == _PC or _ARM_BX | register in following
            yield _read(image, "<I", offset + 8 + distance), is_jump


def _thumb_loads(image: bytes, start: int) -> Iterator[tuple[int, bool]]:
    """The same for Thumb code."""
    for offset in range(start, start + _START_UP_SIZE, 2):
        opcode = _read(image, "<H", offset)
        if opcode & 0xF800 == _THUMB_LDR_LITERAL:
            register, distance = opcode >> 8 & 7, 4 * (opcode & 0xFF)
            is_jump = _read(image, "<H", offset + 2) == _THUMB_BX | register << 3
            yield _read(image, "<I", (offset + 4 & ~3) + distance), is_jump
