"""Fixes in mGBA's and NanoBoyAdvance's changelogs that no other test here covers."""

import struct

import pytest

from gbaemu import GBA
from tests.core.bios.calls import Call, Caller
from tests.core.sound import rig
from tests.library.cartridge.script import CLOCK_ID, ROM, RTC_STATUS, Script

MIB = 1 << 20
EWRAM, IWRAM = 0x02000000, 0x03000000
DATA = b"eighty!!"
TIMER_ON, CASCADE = 0x80, 0x04
DMA_ON, AT_VBLANK, REPEAT = 0x8000, 0x1000, 0x200


@pytest.fixture
def gba():
    return GBA(rig.SPIN)


# ---- Fixes that name a game ----


@pytest.mark.parametrize("code", ["AC8E", "BUHJ", "ALUE", "FZLE"])
def test_a_game_that_probes_for_sram_first_finds_only_its_eeprom(code):
    """Crash Bandicoot 2, Ueki no Housoku, Super Monkey Ball Jr. and the Classic NES Zelda."""
    script = Script().store("sram", 0, DATA).fetch("sram", 0)
    script.store("eeprom8k", 800, DATA).fetch("eeprom8k", 800)
    assert script.run(b"SRAM_V112", b"EEPROM_V122", code=code) == [b"\xff" * 8, DATA]


@pytest.mark.parametrize("code", ["AAOJ", "BGDE", "BJBE"])
def test_a_game_with_the_small_eeprom_gets_a_small_save(code):
    """Acrobat Kid, Baldur's Gate: Dark Alliance and 007: Everything or Nothing."""
    script = Script().store("eeprom512", 504, DATA)
    script.run(b"EEPROM_V122", code=code)
    assert script.gba.cart.export_save() == b"\xff" * 504 + DATA


def test_the_japanese_mystery_dungeon_has_the_chip_that_it_names():
    script = Script().store("flash64", 8, DATA).fetch("flash64", 8)
    assert script.run(b"FLASH512_V131", code="B24J") == [DATA]
    assert script.gba.cart.save_type == "flash64"


def test_a_dump_of_super_mario_advance_2_that_was_patched_for_sram_saves():
    script = Script().store("sram", 8, DATA).fetch("sram", 8)
    assert script.run(b"EEPROM_V122", code="AA2P") == [DATA]


def test_the_larger_famicom_mini_roms_do_not_repeat():
    assert Script().read16(ROM + 4 * MIB + 0xA0).run(code="FMRJ", size=4 * MIB) == [0x50]


@pytest.mark.parametrize("code", ["BLJJ", "BLVJ"])
def test_legendz_has_a_clock(code):
    assert Script().start(code=code).cart.devices == ("rtc",)


@pytest.mark.parametrize("code", ["U3IJ", "U32J", "U33J"])
def test_the_japanese_boktais_read_the_sun_between_two_looks_at_the_clock(code):
    script = Script().rtc_read(RTC_STATUS, 1).solar_read().rtc_read(RTC_STATUS, 1)
    assert script.run(code=code) == ["40", 0xE8, "40"]


@pytest.mark.parametrize(("tile", "shows"), [(511, False), (512, True)])
def test_doom_shows_no_sprite_from_tiles_that_the_bitmap_uses(gba, tile, shows):
    gba.mem.write(0x06010000 + 32 * tile, b"\x11" * 32)
    gba.mem.write(0x07000000, struct.pack("<4H", 0, 0, tile, 0) + b"\0\2" * 508)
    gba.mem.u16[0x05000202], gba.io.DISPCNT = 0x1F, 0x1004
    gba.step(2)
    assert gba.screen().any() == shows


def test_sword_of_manas_colours_with_the_top_bit_are_opaque(gba):
    gba.mem.write(0x06000000, b"\1" * 240)
    gba.mem.u16[0x05000000], gba.mem.u16[0x05000002], gba.io.DISPCNT = 0x1F, 0x8000, 0x404
    gba.step(2)
    assert list(gba.screen("bgr555")[:2, 0]) == [0, 0x1F]


# ---- Fixes that name only a cause ----


@pytest.mark.parametrize(
    ("name", "kept"), [("IME", 1), ("IE", 0x3FFF), ("WAITCNT", 0x5FFF), ("DISPCNT", 0xFFF7)]
)
def test_a_register_keeps_only_the_bits_that_a_game_can_set(gba, name, kept):
    setattr(gba.io, name, 0xFFFF)
    assert getattr(gba.io, name) == kept


def test_a_cascade_that_is_switched_off_does_not_count(gba):
    gba.io.TM1CNT_H, gba.io.TM0CNT_H = CASCADE, TIMER_ON
    gba.step(2)
    assert gba.io.TM1CNT_L == 0


def test_a_running_timer_can_become_a_cascade(gba):
    gba.io.TM1CNT_H = TIMER_ON | 3
    gba.step(2)
    gba.io.TM1CNT_H = TIMER_ON | CASCADE
    gba.step()
    count = gba.io.TM1CNT_L
    gba.step()
    assert 0 < count == gba.io.TM1CNT_L


def start_dma(gba, count, control):
    gba.mem.write(IWRAM, b"\1" * 64)
    gba.io.DMA3SAD, gba.io.DMA3DAD, gba.io.DMA3CNT_L = IWRAM, EWRAM, count
    gba.io.DMA3CNT_H = DMA_ON | control


def test_a_waiting_transfer_keeps_the_count_that_it_was_enabled_with(gba):
    start_dma(gba, 2, AT_VBLANK)
    gba.io.DMA3CNT_L = 9
    gba.step(2)
    assert gba.mem.read(EWRAM, 64).count(1) == 4


def test_an_immediate_transfer_does_not_repeat(gba):
    start_dma(gba, 2, REPEAT)
    gba.step(2)
    assert (gba.mem.read(EWRAM, 64).count(1), gba.io.DMA3CNT_H) == (4, REPEAT)


def test_a_transfer_from_the_cartridge_keeps_its_direction_bits(gba):
    gba.io.DMA3SAD, gba.io.DMA3DAD, gba.io.DMA3CNT_L, gba.io.DMA3CNT_H = ROM, EWRAM, 2, 0x8100
    gba.step()
    assert gba.io.DMA3CNT_H == 0x100


def test_a_sound_transfer_without_repeat_switches_itself_off():
    gba = rig.machine()
    rig.stream(gba, "A", [1] * 64)
    gba.io.DMA1CNT_H = rig.FIFO_DMA & ~REPEAT
    rig.start_timer(gba, 0, 512)
    gba.step(2)
    assert not gba.io.DMA1CNT_H & DMA_ON


def test_choosing_the_present_line_raises_the_match_interrupt_once(gba):
    gba.step()
    gba.step_instruction(5)
    control = gba.io.VCOUNT << 8 | 0x20
    flags = []
    for _ in range(2):
        gba.io.IF, gba.io.DISPSTAT = 4, control
        gba.step_instruction(2)
        flags.append(gba.io.IF)
    assert flags == [4, 0]


def test_the_smallest_number_over_minus_one_is_itself():
    assert Caller().call(Call.DIV, -(2**31), -1)[:2] == (2**31, 0)


def test_the_clock_answers_in_a_rom_of_an_odd_size():
    assert Script().rtc_read(RTC_STATUS, 1).run(CLOCK_ID, size=3 * MIB + 2) == ["40"]
