"""Small ROM images and ELF files, built from their formats' descriptions."""

import io
import struct
import zipfile

EWRAM, CARTRIDGE = 0x02000000, 0x08000000
MARK = 0x600DF00D
MARK_ADDRESS = 0x03000000


def branch(start, target):
    return struct.pack("<I", 0xEA000000 | (target - start - 8) // 4)


def program(base, *, title=b"TINY", code=b"ATNY"):
    """Copies MARK to MARK_ADDRESS through a pointer, so it works only at its base."""
    header = branch(0, 0xC0).ljust(0xA0, b"\0") + title.ljust(12, b"\0") + code
    start_up = struct.pack(
        "<8I",
        0xE59F000C,  # ldr r0, =mark
        0xE59F100C,  # ldr r1, =MARK_ADDRESS
        0xE5900000,  # ldr r0, [r0]
        0xE5810000,  # str r0, [r1]
        0xEAFFFFFE,  # b .
        base + 0xFC,
        MARK_ADDRESS,
        MARK,
    )
    return header.ljust(0xC0, b"\0") + branch(0xC0, 0xE0).ljust(0x20, b"\0") + start_up


def elf(*segments, machine=40):
    """Each segment is its load address, its address when running, and its bytes."""
    ident = b"\x7fELF\1\1\1".ljust(16, b"\0")
    entry = segments[0][0] if segments else 0
    fields = 2, machine, 1, entry, 52, 0, 0x5000200, 52, 32, len(segments), 40, 0, 0
    table, body = b"", b""
    for stored_at, runs_at, data in segments:
        offset = 52 + 32 * len(segments) + len(body)
        table += struct.pack("<8I", 1, offset, runs_at, stored_at, len(data), len(data) + 4, 7, 4)
        body += data
    return ident + struct.pack("<2H5I6H", *fields) + table + body


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
