"""Battery saves going into and out of a machine."""

import pickle
import random

import pytest

from gbaemu import SaveError
from tests.library.cartridge.script import CLOCK_ID, ID_STRINGS, SIZES, Script

every_chip = pytest.mark.parametrize("chip", SIZES)


def contents(chip):
    return random.Random(chip).randbytes(SIZES[chip])


@every_chip
@pytest.mark.parametrize("with_id", [True, False])
@pytest.mark.parametrize("padded_to", [0, 0x20000])
def test_the_game_finds_the_save_and_the_export_is_the_same(chip, with_id, padded_to):
    save = contents(chip)
    script = Script().fetch(chip, len(save) - 8)
    ids = [ID_STRINGS[chip]] * with_id
    assert script.run(*ids, save=save.ljust(padded_to, b"\xff")) == [save[-8:]]
    exported = script.gba.cart.export_save()
    # With neither an ID string nor a write, nothing tells padding from an erased larger chip.
    still_open = padded_to and not with_id and chip in ("sram", "flash64")
    assert exported == (save.ljust(padded_to, b"\xff") if still_open else save)


def test_a_save_tells_the_chip_where_the_rom_does_not():
    cart = Script().start(save=contents("flash128")).cart
    assert (cart.save_type, cart.detected_by) == ("flash128", "save file")


def test_the_save_file_is_only_read(tmp_path):
    path = tmp_path / "game.sav"
    path.write_bytes(contents("sram"))
    script = Script().store("sram", 0, bytes(8))
    script.run(save=path)
    script.gba.close()
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, contents("sram"))]


def test_export_writes_what_it_returns_even_after_close(tmp_path):
    with Script().start(save=contents("sram")) as gba:
        pass
    assert gba.cart.export_save(tmp_path / "out.sav") == contents("sram")
    assert (tmp_path / "out.sav").read_bytes() == contents("sram")


def test_a_refused_save_changes_nothing():
    gba = Script().start(b"SRAM_V113", save=contents("sram"))
    before = gba.save_state().digest
    for wrong in (contents("flash64"), b"too short", bytes(2 << 20)):
        with pytest.raises(SaveError):
            gba.cart.load_save(wrong)
    assert gba.save_state().digest == before


def test_a_cartridge_without_a_chip_takes_only_its_own_empty_save():
    cart = Script().start(save_type="none").cart
    cart.load_save(cart.export_save())
    with pytest.raises(SaveError, match="no save chip"):
        cart.load_save(contents("sram"))


def test_a_missing_or_mistyped_save_is_a_plain_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        Script().start(save=tmp_path / "absent.sav")
    with pytest.raises(TypeError, match="path or bytes, not int"):
        Script().start(save=32768)


def test_the_footer_comes_with_a_clock_unless_asked_otherwise():
    with_clock, without = (Script().start(b"SRAM_V113", *ids).cart for ids in ([CLOCK_ID], []))
    assert len(with_clock.export_save()) == len(with_clock.export_save(rtc_footer=True)) == 32784
    assert len(without.export_save()) == len(with_clock.export_save(rtc_footer=False)) == 32768
    with pytest.raises(SaveError, match="needs a clock"):
        without.export_save(rtc_footer=True)


def test_a_footer_comes_out_as_it_went_in():
    save = contents("sram") + bytes.fromhex("05 06 07 03 08 09 10 40 1122334400000000")
    assert Script().start(save=save).cart.export_save() == save


@pytest.mark.parametrize(
    ("loaded", "chip", "ids"),
    [
        ("flash128", "sram", []),
        ("sram", "eeprom512", []),
        ("eeprom8k", "eeprom512", [b"EEPROM_V124"]),
        ("flash64", "sram", [b"FLASH_Vnnn"]),
    ],
)
def test_what_a_smaller_chip_has_no_room_for_is_exported_too(loaded, chip, ids):
    script = Script().store(chip, 0, b"new data")
    script.run(*ids, save=contents(loaded))
    gba, expected = script.gba, b"new data" + contents(loaded)[8:]
    assert gba.cart.save_type == chip
    gba.load_state(bytes(gba.save_state()))
    gba.reset()
    for machine in gba, gba.copy(), pickle.loads(pickle.dumps(gba)):
        assert machine.cart.export_save() == expected
    assert Script().fetch(chip, 0).run(*ids, save=expected) == [b"new data"]

    gba.cart.load_save(contents(chip))
    assert gba.cart.export_save() == contents(chip)
