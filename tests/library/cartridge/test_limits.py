"""Oversized input is refused, and the largest that is allowed loads, within 1 GiB of memory."""

import gzip
import struct
import zlib

from tests.library.cartridge import patch_writers as write
from tests.library.cartridge.images import zipped
from tests.support.capped import needs_a_cap, outcomes_under_the_cap

MIB = 1 << 20
BASE = bytes(256)

PROGRAM = """
import pathlib, sys
from gbaemu import GBA, GBAError
for path in pathlib.Path(sys.argv[1]).iterdir():
    argument = {".sav": "save", ".patch": "patches"}.get(path.suffix, "rom")
    try:
        print(path.name, GBA(**{"rom": bytes(256), argument: path}).cart.size)
    except GBAError as error:
        print(path.name, type(error).__name__, error)
"""


def zip_that_lies():
    """2 GiB of zeros in an entry that declares one kilobyte."""
    deflate = zlib.compressobj(wbits=-15)
    stream = (deflate.compress(bytes(MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)) * 2048
    file = bytearray(zipped({"a.gba": stream}, method=0))
    for method_offset in (8, file.rindex(b"PK\1\2") + 10):
        struct.pack_into("<H", file, method_offset, 8)
        struct.pack_into("<I", file, method_offset + 14, 1024)
    return file


def bps_of_zeros(size, result):
    actions = write.bps_action(write.SOURCE_READ, 1)
    actions += write.bps_action(write.TARGET_COPY, size - 1) + write.signed(0)
    sizes = write.number(len(BASE)) + write.number(size) + write.number(0)
    return write.seal(b"BPS1" + sizes + actions, BASE, result)


@needs_a_cap
def test_limits_hold_under_a_cap_of_one_gib(tmp_path):
    largest = bytes(32 * MIB)
    loads = str(len(largest))
    cases = {
        "largest.gba": (len(largest), loads),
        "largest.zip": (zipped({"a.gba": largest}), loads),
        "largest.patch": (bps_of_zeros(len(largest), largest), loads),
        "one_more.gba": (len(largest) + 1, "RomError 33,554,433 bytes"),
        "huge.gba": (8 << 30, "RomError 32 MiB"),
        "huge.sav": (8 << 30, "SaveError limit"),
        "huge.patch": (8 << 30, "PatchError limit"),
        "bomb.zip": (zipped({"a.gba": largest + b"\0"}), "RomError would unpack"),
        "liar.zip": (zip_that_lies(), "RomError cannot be unpacked"),
        "crowd.zip": (b"PK\3\4" + b"PK\1\2" * 10_001, "RomError more files"),
        "bomb.gz": (gzip.compress(largest + b"\0", 1), "RomError would unpack"),
        "members.gz": (gzip.compress(bytes(MIB)) * 2048, "RomError would unpack"),
        "bps.patch": (bps_of_zeros(1 << 40, b""), "PatchError limit"),
        "ips.patch": (b"PATCH" + write.ips_run(0, 0xFFFF, 1) * MIB + b"EOF", "PatchError limit"),
    }
    for name, (content, _) in cases.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)

    outcomes = outcomes_under_the_cap(PROGRAM, tmp_path)
    for name, (_, expected) in cases.items():
        kind, _, words = expected.partition(" ")
        assert outcomes[name].startswith(kind), outcomes[name]
        assert words in outcomes[name]
