"""A battery save is kept, and is never lost to one that does not descend from it."""

import gc
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import GBA, SaveError, SaveWritten
from tests.library.cartridge.script import SIZES
from tests.support.damage import damage
from tests.support.machines import arm_program
from tests.support.probe import PROBE, probe

pytestmark = pytest.mark.filterwarnings("error")


def sram(count):
    return bytes([count]).ljust(0x8000, b"\0")


def save_in_game(gba):
    """The probe adds one to the first byte."""
    gba.press("R", release=20)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "game.sav").write_bytes(sram(5))
    return tmp_path / "game.sav"


def saves(path):
    return {file.name: file.read_bytes()[0] for file in path.parent.glob("*.sav")}


def test_an_autosave_creates_the_file_once_the_game_has_saved(tmp_path):
    gba = probe(30, save=tmp_path / "new.sav", autosave=True)
    assert not list(tmp_path.iterdir())
    gba.buttons = "R"
    gba.run_until(SaveWritten())
    assert (tmp_path / "new.sav").read_bytes() == gba.cart.export_save()


@pytest.mark.parametrize("closes", [True, False])
def test_a_save_that_has_not_settled_is_written_at_the_end(path, closes):
    gba = probe(3, save=path, autosave=True)
    gba.press("R")
    assert saves(path) == {"game.sav": 5}
    if closes:
        gba.close()
    del gba
    gc.collect()
    assert saves(path) == {"game.sav": 6}


def test_a_lookahead_and_a_copy_never_write(path):
    with probe(3, save=path, autosave=True) as gba:
        with gba.copy() as twin:
            save_in_game(twin)
        with gba.lookahead():
            save_in_game(gba)
            assert saves(path) == {"game.sav": 5}
        gba.step(30)
        with gba.lookahead():
            save_in_game(gba)
            gba.close()
    assert saves(path) == {"game.sav": 5}


@pytest.mark.parametrize("keep", [lambda state: state, bytes], ids=["memory", "file"])
def test_saving_after_an_older_state_keeps_the_newer_save(path, keep):
    with probe(3, save=path, autosave=True) as gba:
        older = keep(gba.save_state())
        for _ in range(3):
            save_in_game(gba)
        latest = keep(gba.save_state())
        gba.load_state(older)
        gba.step(30)
        assert saves(path) == {"game.sav": 8}
        gba.load_state(latest)
        save_in_game(gba)
        assert saves(path) == {"game.sav": 9}
        gba.load_state(older)
        with pytest.warns(UserWarning, match=r"kept as .*game\.old-1\.sav"):
            save_in_game(gba)
        save_in_game(gba)
    assert saves(path) == {"game.sav": 7, "game.old-1.sav": 9}


def test_what_another_program_wrote_meanwhile_is_kept(path):
    with probe(3, save=path, autosave=True) as gba:
        for number, count in enumerate((40, 50), 1):
            path.write_bytes(sram(count))
            with pytest.warns(UserWarning, match=f"old-{number}"):
                save_in_game(gba)
    assert saves(path) == {"game.sav": 7, "game.old-1.sav": 40, "game.old-2.sav": 50}


def test_an_export_replaces_only_what_the_chip_descends_from(path):
    gba = probe(3, save=path.read_bytes())
    save_in_game(gba)
    gba.copy().cart.export_save(path)
    assert saves(path) == {"game.sav": 6}
    with pytest.warns(UserWarning, match="old-1"):
        probe(save=sram(1)).cart.export_save(path)
    assert saves(path) == {"game.sav": 1, "game.old-1.sav": 6}


@pytest.mark.parametrize(
    ("rom", "says"),
    [(PROBE, "not written"), (arm_program(), "no save chip")],
    ids=["blank", "none"],
)
def test_a_chip_that_the_game_never_wrote_replaces_no_save(path, rom, says):
    with pytest.raises(SaveError, match=says):
        GBA(rom).cart.export_save(path)
    assert saves(path) == {"game.sav": 5}


def test_an_autosave_needs_a_path():
    with pytest.raises(ValueError, match="path"):
        probe(save=sram(1), autosave=True)


# ---- The files of other emulators ----

DATA = (b"SAVE" + b"\7" * 300 + bytes(range(100))).ljust(0x8000, b"\xff")
EEPROM = bytes(range(256)) * 32
NOCASH = b"NocashGbaBackupMediaSavDataFile\x1a".ljust(0x40, b"\0") + b"SRAM"


def counted(data):
    return struct.pack("<I", len(data)) + data


def sharkport(data):
    texts = b"".join(map(counted, (b"TITLE", b"today", b"")))
    return counted(b"SharkPortSave") + b"\0\0\x0f\0" + texts + counted(bytes(28) + data) + bytes(4)


def retroarch(data):
    chunks = (counted(zlib.compress(data[i : i + 0x20000])) for i in range(0, len(data), 0x20000))
    return b"#RZIPv\1#" + struct.pack("<IQ", 0x20000, len(data)) + b"".join(chunks)


RUNS = b"\x04SAVE" + b"\x80\7\x22\1" + b"\x8a\7" + b"\x64" + bytes(range(100)) + b"\0"
TURNED = b"".join(EEPROM[i : i + 8][::-1] for i in range(0, len(EEPROM), 8))
FOREIGN = {
    "vba-next": (DATA.ljust(0x22000, b"\xff"), DATA),
    "vba-next-eeprom": (b"\xff" * 0x20000 + EEPROM, EEPROM),
    "nocash": (NOCASH + bytes(4) + counted(DATA) + b"STOP", DATA),
    "nocash-packed": (NOCASH + struct.pack("<III", 1, len(RUNS) + 4, 404) + RUNS + b"STOP", DATA),
    "sharkport": (sharkport(DATA), DATA),
    "sharkport-eeprom": (sharkport(TURNED), EEPROM),
    "gameshark-sp": ((b"ADVSAVEG".ljust(0x1C, b"\0") + b"\2").ljust(0x430, b"\0") + DATA, DATA),
    "retroarch": (retroarch(DATA), DATA),
    "retroarch-vba-next": (retroarch(DATA.ljust(0x22000, b"\xff")), DATA),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_the_saves_of_other_emulators_are_read(name):
    content, chip = FOREIGN[name]
    gba = GBA(arm_program(), save=content, save_type="sram" if chip is DATA else "eeprom8k")
    assert gba.cart.export_save() == chip


@pytest.mark.parametrize(
    ("name", "says"),
    [("nocash-packed", r"no\$gba"), ("sharkport", "SharkPort"), ("retroarch", "RetroArch")],
)
def test_a_damaged_one_is_named(name, says):
    with pytest.raises(SaveError, match=f"{says}.*cut short"):
        probe(save=FOREIGN[name][0][:-20])


@given(st.sampled_from(list(FOREIGN)), st.sampled_from(["auto", *SIZES]), damage(reach=120))
def test_any_damage_gives_a_whole_chip_or_a_save_error(name, chip, damage):
    gba = GBA(arm_program(), save_type=chip)
    before = gba.cart.export_save()
    try:
        gba.cart.load_save(damage(FOREIGN[name][0]))
    except SaveError:
        assert gba.cart.export_save() == before
    else:
        assert len(gba.cart.export_save(rtc_footer=False)) == SIZES.get(gba.cart.save_type, 0)


@pytest.mark.parametrize("name", ["nocash", "retroarch"])
def test_one_is_kept_when_a_raw_save_takes_its_place(path, name):
    path.write_bytes(FOREIGN[name][0])
    with pytest.warns(UserWarning, match="old-1"), probe(3, save=path, autosave=True) as gba:
        save_in_game(gba)
    assert path.with_suffix(".old-1.sav").read_bytes() == FOREIGN[name][0]


def test_a_state_is_not_taken_for_a_save():
    with pytest.raises(SaveError, match="is a gbaemu state"):
        probe(save=bytes(probe().save_state()))
