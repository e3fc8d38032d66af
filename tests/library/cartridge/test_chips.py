"""The ROM bus and the save chips, as a guest finds them."""

import pytest

from gbaemu import GBA
from tests.library.cartridge.script import EEPROM, ID_STRINGS, ROM, SAVE, SIZES, Script

DATA = bytes.fromhex("0123456789abcdef")
ERASED = b"\xff" * 8
MIB = 1 << 20

every_chip = pytest.mark.parametrize("chip", SIZES)


def test_past_the_end_of_the_rom_the_address_is_read_back():
    addresses = [ROM + 0x12344, ROM + 0x1FFFFFE, 0x0A0ABCDE, 0x0D123456]
    script = Script()
    for address in addresses:
        script.read16(address)
    assert script.run() == [address >> 1 & 0xFFFF for address in addresses]


@pytest.mark.parametrize(("code", "expected"), [("FZLE", 0x4247), ("AZLE", 0x0050)])
def test_only_a_classic_nes_rom_repeats(code, expected):
    title = ROM + 0xA0  # "GB"
    script = Script().read16(title + MIB).read16(title + 3 * MIB).read16(title + 4 * MIB)
    assert script.run(code=code, size=MIB) == [expected, expected, 0x0050]


@every_chip
@pytest.mark.parametrize("with_id", [True, False])
def test_a_chip_keeps_what_is_stored_at_its_end(chip, with_id):
    last = SIZES[chip] - 8
    script = Script().fetch(chip, last).store(chip, last, DATA).fetch(chip, last).fetch(chip, 0)
    assert script.run(*[ID_STRINGS[chip]] * with_id) == [ERASED, DATA, ERASED]
    cart = script.gba.cart
    assert (cart.save_type, cart.detected_by) == (chip, "ID string" if with_id else "first access")
    assert cart.export_save() == b"\xff" * last + DATA


@every_chip
def test_a_save_outlasts_a_reset(chip):
    script = Script().store(chip, SIZES[chip] - 64, DATA)
    script.run()
    before = script.gba.cart.export_save()
    script.gba.reset()
    assert DATA in before
    assert (script.gba.cart.export_save(), script.gba.cart.save_type) == (before, chip)


@every_chip
def test_a_state_from_the_middle_of_a_command_has_the_same_future(chip):
    script = Script().store(chip, 8, DATA).rtc_read(2, 7).fetch(chip, 8)
    gba = script.start()
    states = []
    while not script.guest["mailbox_finished"]:
        gba.step_instruction(97 if len(states) < 40 else 9973)
        states.append(bytes(gba.save_state()))
    gba.step()
    for state in states:
        other = GBA(script.rom(), save=bytes(SIZES["flash128"]))
        other.load_state(state)
        other.step(gba.frame_count - other.frame_count)
        assert other.save_state().digest == gba.save_state().digest


def test_sram_repeats_every_32_kib():
    script = Script().write8(SAVE + 5, 42).read8(SAVE + 0x8005).read8(0x0FFF0005)
    assert script.run(b"SRAM_F_V102") == [42, 42]


@pytest.mark.parametrize(
    ("id_string", "ids"),
    [
        (b"FLASH_V126", {0xD4BF, 0x1B32, 0x1CC2}),
        (b"FLASH512_V131", {0xD4BF, 0x1B32, 0x1CC2}),
        (b"FLASH1M_V103", {0x09C2, 0x1362}),
    ],
)
def test_flash_shows_its_id_until_it_is_reset(id_string, ids):
    script = Script().flash(0x90).read8(SAVE).read8(SAVE + 1).flash(0xF0).read8(SAVE)
    script.flash(0x90).write8(SAVE + 0x5555, 0xF0).read8(SAVE)
    maker, device, after_command, after_bare_reset = script.run(id_string)
    assert device << 8 | maker in ids
    assert after_command == after_bare_reset == 0xFF


def test_flash_ignores_plain_writes_and_programming_only_clears_bits():
    script = Script().flash(0xF0).write8(SAVE + 9, 0).read8(SAVE + 9)
    script.flash_program(9, 0xF0).flash_program(9, 0x3C).read8(SAVE + 9)
    assert script.run(b"FLASH_V126") == [0xFF, 0x30]


def test_an_erase_takes_one_sector_of_the_selected_bank():
    script = Script().flash_bank(1).flash(0x80).flash(0x30, 0x3000).poll8(SAVE + 0x3000, 0xFF)
    script.run(b"FLASH1M_V103", save=bytes(0x20000))
    assert script.gba.cart.export_save() == bytes(0x13000) + b"\xff" * 0x1000 + bytes(0xC000)


def test_erasing_needs_its_first_command():
    script = Script().flash(0x30, 0x3000).flash(0x10)
    script.run(b"FLASH_V126", save=bytes(0x10000))
    assert script.gba.cart.export_save() == bytes(0x10000)


def test_erasing_flash_shows_a_status_that_no_driver_takes_for_failure():
    script = Script().flash(0x80).flash(0x10).read8(SAVE).read8(SAVE).poll8(SAVE, 0xFF)
    first, second, cycles = script.run(b"FLASH1M_V103", save=bytes(0x20000))
    assert first ^ second == 0x40
    assert not (first | second) & 0xA0  # neither "done" nor "timed out"
    assert 1000 < cycles < 0.040 * 2**24  # the shortest timeout that GBATEK lists
    assert script.gba.cart.export_save() == b"\xff" * 0x20000


def test_flash_of_64_kib_has_no_second_bank():
    script = Script().flash_bank(1).flash_program(0, 7).flash_bank(0).read8(SAVE)
    assert script.run(b"FLASH512_V131") == [7]


def test_the_debugger_sees_the_selected_bank_and_runs_no_command():
    script = Script().flash_bank(1).flash(0x90)
    script.run(b"FLASH1M_V103", save=bytes(0x10000) + b"\1" * 0x10000)
    assert script.gba.mem.read(SAVE, 2) == b"\1\1"


def test_eeprom_is_busy_for_about_108368_cycles():
    (cycles,) = Script().eeprom_write(14, 0, DATA).eeprom_poll().run(b"EEPROM_V124")
    assert cycles == pytest.approx(108368, abs=500)


def test_eeprom_uses_ten_of_its_fourteen_address_bits():
    script = Script().eeprom_write(14, 0x3C05, DATA).wait(2).eeprom_read(14, 5)
    assert script.run(b"EEPROM_V124") == [DATA]


def test_beside_a_rom_above_16_mib_eeprom_takes_only_the_last_256_bytes():
    top = 0x0DFFFF00
    script = Script().read16(EEPROM).eeprom_write(14, 1, DATA, top).wait(2).eeprom_read(14, 1, top)
    assert script.run(b"EEPROM_V124", size=17 * MIB) == [0xFFFF, DATA]


def test_reading_alone_fits_no_chip():
    script = Script().read8(SAVE).read8(SAVE + 0x1000000)
    assert script.run() == [0xFF, 0xFF]
    assert (script.gba.cart.save_type, script.gba.cart.detected_by) == ("none", "default")


def test_an_id_string_off_a_word_boundary_does_not_count():
    assert Script().start(b" SRAM_V113").cart.save_type == "none"


@every_chip
def test_among_several_id_strings_the_first_access_chooses(chip):
    script = Script().store(chip, SIZES[chip] - 8, DATA)
    script.run(b"SRAM_V113", b"EEPROM_V124", ID_STRINGS[chip])
    assert script.gba.cart.save_type == chip


@pytest.mark.parametrize(("chip", "reason"), [("sram", "first access"), ("flash64", "ID string")])
def test_homebrew_that_claims_flash_keeps_its_save_if_it_uses_sram(chip, reason):
    script = Script().store(chip, 0, DATA)
    cart = script.start(b"FLASH_Vnnn").cart
    assert cart.save_type == "flash64"
    script.finish()
    assert (cart.save_type, cart.detected_by) == (chip, reason)
    assert Script().fetch(chip, 0).run(b"FLASH_Vnnn", save=cart.export_save()) == [DATA]


@pytest.mark.parametrize("offset", [0xF8, 0xFC, 0x100, 0x1FC])
@pytest.mark.parametrize("tail", [0, 0x300])
def test_an_id_string_is_found_at_any_word_up_to_the_roms_end(offset, tail):
    assert GBA(bytes(offset) + b"FLASH1M_V" + bytes(tail)).cart.save_type == "flash128"


@pytest.mark.parametrize("code", ["A2YE", "AI2E", "AI2P", "ASLE", "ASLF"])
def test_games_that_look_for_a_chip_to_refuse_find_none(code):
    script = Script().write8(SAVE, 1).read8(SAVE)
    assert script.run(b"SRAM_V113", code=code) == [0xFF]
    assert (script.gba.cart.save_type, script.gba.cart.detected_by) == ("none", "game code")


@pytest.mark.parametrize("code", ["ALFE", "BDBE", "AR8E", "FSME"])
def test_games_with_a_misleading_id_string_get_eeprom_and_no_sram(code):
    script = Script().write8(SAVE, 1).read8(SAVE).store("eeprom512", 0, DATA).fetch("eeprom512", 0)
    assert script.run(b"SRAM_V113", code=code) == [0xFF, DATA]


@pytest.mark.parametrize("chip", [*SIZES, "none"])
def test_save_type_overrides_the_code_the_id_string_and_the_first_access(chip):
    script = Script().write8(SAVE, 1).store("eeprom512", 0, DATA).flash_bank(1)
    script.run(b"SRAM_V113", code="BPEE", save_type=chip)
    assert (script.gba.cart.save_type, script.gba.cart.detected_by) == (chip, "save_type")


def test_an_unknown_save_type_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"flash128.*not 'flash'"):
        Script().start(save_type="flash")
