"""A reader and writer of state files that follows docs/formats.md and shares no code with ours."""

import struct
import zlib
from dataclasses import dataclass

MAGIC = b"\x89GBAEMU\n"


def envelope(body, version=1):
    data = MAGIC + struct.pack("<II", version, len(body) + 20) + body
    return data + struct.pack("<I", zlib.crc32(data))


@dataclass
class StateFile:
    rom_sha1: bytes
    bios_sha1: bytes
    bios: bytes
    fields: dict  # name: (width, data)

    @classmethod
    def parse(cls, data):
        content = zlib.decompress(data[16:-4])
        assert envelope(data[16:-4]) == data
        start = at = 41 + 0x4000 * content[40]
        fields = {}
        while at < len(content):
            name, width, count = struct.unpack_from(f"<x{content[at]}sBI", content, at)
            at += len(name) + 6 + width * count
            assert name.decode() not in fields
            fields[name.decode()] = width, content[at - width * count : at]
        return cls(content[:20], content[20:40], content[41:start], fields)

    def content(self):
        records = [
            struct.pack(f"<B{len(name)}sBI", len(name), name.encode(), width, len(data) // width)
            + data
            for name, (width, data) in self.fields.items()
        ]
        return b"".join(
            [self.rom_sha1, self.bios_sha1, bytes([bool(self.bios)]), self.bios, *records]
        )

    def __bytes__(self):
        return envelope(zlib.compress(self.content(), 0))
