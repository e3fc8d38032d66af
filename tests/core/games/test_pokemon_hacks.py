"""Hacks of Ruby, FireRed and Emerald get the board and the leniency that mGBA gives them."""

import struct
import zlib

import pytest

from gbaemu import GBA
from tests.core.bios.calls import EWRAM, IWRAM, Call, Caller
from tests.core.bios.test_decompression import lz77_blocks
from tests.library.cartridge.script import GPIO_CONTROL, GPIO_DATA, GPIO_DIRECTION, Script, bits_of
from tests.roms import rom_bytes

FIRERED_CRC32 = 0xDD88761C


def marked(mark, code=b"HACK"):
    return (bytes(0xAC) + code).ljust(0x108, b"\0") + mark.ljust(32, b"\0")


def with_crc32(data, wanted):
    """Appends the four bytes that give that checksum, by running its register backwards."""
    register = ~wanted & 0xFFFFFFFF
    for _ in range(32):
        register = (register ^ 0xEDB88320) << 1 | 1 if register >> 31 else register << 1
    return data + struct.pack("<I", register ^ ~zlib.crc32(data) & 0xFFFFFFFF)


@pytest.mark.parametrize(
    "rom",
    [marked(b"pokemon red version"), marked(b"pokemon emerald version"), marked(b"", b"AXVE")],
    ids=["FireRed", "Emerald", "Ruby"],
)
def test_a_hack_has_the_large_flash_and_a_clock_whatever_its_header_says(rom):
    cart = GBA(rom).cart
    assert (cart.save_type, cart.devices) == ("flash128", ("rtc",))


def test_a_rom_with_the_checksum_of_the_retail_game_is_no_hack():
    rom = with_crc32(marked(b"pokemon red version", b"BPRE"), FIRERED_CRC32)
    assert zlib.crc32(rom) == FIRERED_CRC32
    assert GBA(rom).cart.devices == ()


@pytest.mark.parametrize("call", [Call.LZ77_WRAM, Call.LZ77_VRAM])
@pytest.mark.parametrize(("code", "written"), [("AXVE", 8), ("AXPE", 20)])
def test_only_for_a_hack_does_lz77_stop_at_the_declared_size(call, code, written):
    rom = rom_bytes("bios/calls", code=code)
    caller = Caller({IWRAM: lz77_blocks(8, [1, 1, (18, 2)])}, rom=rom)
    caller.call(call, IWRAM, EWRAM)
    assert caller.read(EWRAM, 32).count(1) == written


@pytest.mark.parametrize(("code", "status"), [("AXVE", 0x40), ("AXPE", 0xFF)])
def test_only_a_hack_reaches_the_clock_without_making_the_pins_outputs(code, status):
    script = Script().write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 0).pins(1, 5)
    for bit in bits_of(0x63, 8):
        script.pins(4 | bit << 1, 5 | bit << 1)
    for _ in range(8):
        script.pins(4, 5).read16(GPIO_DATA)
    assert [pins >> 1 & 1 for pins in script.run(code=code)] == bits_of(status, 8)[::-1]
