"""Games whose ROM misleads about the save chip, or which drive it in unusual ways."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import GBA
from tests.core.games.test_cartridge import MIB, saving
from tests.library.cartridge.script import ID_STRINGS, SAVE, SIZES, Script

DATA, OTHER = b"eighty!!", b"another!"
IDS_OF_128_KIB = {0x09C2, 0x1362}
NOT_SRAM = [chip for chip in SIZES if chip != "sram"]


def pattern(size):
    return bytes(n % 251 for n in range(size))


@pytest.mark.parametrize(("wrong", "chip"), [(6, "eeprom8k"), (14, "eeprom512")])
def test_eeprom_takes_its_address_width_from_each_request(wrong, chip):
    last = SIZES[chip] - 8
    script = Script().eeprom_read(wrong, 5).store(chip, last, DATA).eeprom_read(wrong, 5)
    assert script.fetch(chip, last).run(b"EEPROM_V124")[-1] == DATA
    assert script.gba.cart.export_save()[last : last + 8] == DATA


def test_a_short_request_loses_nothing_of_a_large_save_even_through_a_state():
    script = Script().eeprom_read(6, 1).wait(4).eeprom_read(14, 1000)
    gba = script.start(b"EEPROM_V124", save=pattern(8192))
    gba.step(2)
    assert gba.cart.save_type == "eeprom512"
    state = bytes(gba.save_state())
    script.start(b"EEPROM_V124").load_state(state)
    assert script.finish() == [pattern(16)[8:], pattern(8008)[8000:]]
    assert script.gba.cart.export_save() == pattern(8192)


def test_a_game_that_a_patch_has_grown_past_16_mib_still_finds_its_eeprom():
    script = Script().store("eeprom8k", 64, DATA).fetch("eeprom8k", 64)
    assert script.run(b"EEPROM_V124", size=17 * MIB) == [DATA]


@pytest.mark.parametrize("code", [None, "U3IE", "AWRE"])
@pytest.mark.parametrize("chip", ["eeprom8k", "flash64", "flash128"])
def test_a_game_that_was_patched_for_sram_keeps_its_save(chip, code):
    writer = Script().store("sram", 0x100, DATA).fetch("sram", 0x100)
    assert writer.run(ID_STRINGS[chip], code=code) == [DATA]
    save = writer.gba.cart.export_save()
    assert save[0x100:0x108] == DATA
    again = Script().fetch("sram", 0x100).store("sram", 0x100, OTHER).fetch("sram", 0x100)
    assert again.run(ID_STRINGS[chip], code=code, save=save) == [DATA, OTHER]


def test_a_game_that_was_patched_from_flash_has_64_kib_of_sram():
    script = Script().store("sram", 0x5550, b"\xaa" * 8).store("sram", 0xD550, DATA)
    script.fetch("sram", 0x5550).fetch("sram", 0xD550)
    assert script.run(b"FLASH_V126") == [b"\xaa" * 8, DATA]


@pytest.mark.parametrize("chip", NOT_SRAM)
def test_a_probe_for_sram_leaves_no_mark_once_the_game_uses_its_real_chip(chip):
    save = pattern(SIZES[chip] - 8) + b"\xff" * 8
    script = Script().store("sram", 0, OTHER).store(chip, SIZES[chip] - 8, DATA).fetch(chip, 0)
    assert script.run(ID_STRINGS[chip], save=save) == [save[:8]]
    assert script.gba.cart.export_save() == save[:-8] + DATA


@pytest.mark.parametrize("chip", NOT_SRAM)
def test_a_game_that_has_used_its_chip_finds_no_sram(chip):
    script = Script().store(chip, 8, DATA).write8(SAVE, 1).read8(SAVE)
    assert script.run(ID_STRINGS[chip]) == [0xFF]


@pytest.mark.parametrize(
    ("named", "used"), [("sram", "eeprom8k"), ("flash64", "eeprom512"), ("eeprom8k", "flash64")]
)
def test_the_first_access_overrules_a_wrong_id_string(named, used):
    script = Script().store(used, 8, DATA).fetch(used, 8)
    assert script.run(ID_STRINGS[named]) == [DATA]
    assert (script.gba.cart.save_type, script.gba.cart.detected_by) == (used, "first access")


def test_looking_for_an_eeprom_does_not_cost_a_game_its_sram():
    script = Script().eeprom_read(6, 0).store("sram", 0, DATA)
    script.run(b"SRAM_V113", save=pattern(32768))
    assert script.gba.cart.export_save() == DATA + pattern(32768)[8:]


@pytest.mark.parametrize(
    ("library", "is_large"),
    [
        (b"FLASH_V126\0\0FLASH1M_V103", True),
        (struct.pack("<IIBxH", 0x20000, 0x1000, 12, 32), True),  # Nintendo's table of chips
        (struct.pack("<2I", 0x0E005555, 0x09C2), True),  # the literals of a driver's code
        (struct.pack("<2I", 0x0E005555, 0x1B32), False),
        (bytes(0x1000) + struct.pack("<I", 0x1362), False),
    ],
)
def test_flash_shows_the_id_that_the_roms_driver_knows(library, is_large):
    assert (saving("identify_flash", library=library).run()[0] in IDS_OF_128_KIB) == is_large


@pytest.mark.parametrize("page", [0, 0x5500])
def test_atmels_command_erases_and_writes_a_page(page):
    data = bytes(0xAA ^ n ^ 0x55 for n in range(128))  # it has the first key at 0x5555
    script = Script().flash(0xA0).store("sram", page, data).poll8(SAVE + page + 127, data[-1])
    script.write8(SAVE + page + 128, 0xFF).run(b"FLASH_V121", save=bytes(0x10000))
    assert script.gba.cart.export_save() == (bytes(page) + data).ljust(0x10000, b"\0")


@pytest.mark.parametrize("value", [0x12, 0x92])
def test_programming_a_byte_takes_20_microseconds_and_shows_its_top_bit_inverted(value):
    status, cycles = saving("time_programming", value, library=b"FLASH_V126").run()
    assert status & 0xA0 == ~value & 0x80
    assert cycles == pytest.approx(20e-6 * 2**24, abs=40)


@pytest.mark.parametrize(
    ("code", "chip", "devices"),
    [
        ("BG3E", "eeprom8k", ()),
        ("BGDP", "eeprom8k", ()),
        ("AA2E", "eeprom8k", ()),
        ("BYGE", "sram", ()),
        ("BM5P", "flash64", ()),
        ("BFTJ", "flash128", ()),
        ("BGWJ", "flash128", ()),
        ("B24E", "flash128", ()),
        ("B24J", "flash64", ()),
        ("BLJK", "flash64", ("rtc",)),
        ("U32J", "eeprom8k", ("rtc", "solar")),
        ("2GBP", "sram", ("rumble",)),
    ],
)
def test_special_boards_are_known_by_their_game_code(code, chip, devices):
    cart = GBA(Script().rom(b"FLASH_V126", code=code)).cart
    assert (cart.save_type, cart.devices) == (chip, devices)


@given(
    named=st.lists(st.sampled_from([*ID_STRINGS.values(), b"FLASH_Vnnn"]), max_size=2),
    used=st.lists(st.sampled_from(list(SIZES)), min_size=1, max_size=4),
    reloads=st.booleans(),
)
def test_any_order_of_guesses_leaves_a_state_and_a_save_that_load(named, used, reloads):
    script = Script()
    for index, chip in enumerate(used):
        script.fetch(chip, 0).store(chip, 8 * index, DATA).wait(1)
    gba = script.start(*named)
    for _ in range(3):
        gba.step(3, render=False)
        if reloads:
            gba.cart.load_save(gba.cart.export_save())
        other = GBA(script.rom(*named))
        other.load_state(bytes(gba.save_state()))
        assert other.save_state().digest == gba.save_state().digest
