"""Save files go both ways between gbaemu and mGBA 0.10."""

import os
import struct
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.library.cartridge.script import ID_STRINGS, PROGRAM, RTC_DATE_TIME, SIZES, Script
from tests.roms import symbols

FIRST, LAST = b"8 bytes!", bytes.fromhex("0123456789abcdef")
TIME = datetime(2024, 2, 29, 21, 45, 30)
WITH_CLOCK = {"flash128": "BPEE", "flash64": "BR4J", "eeprom8k": "U3IE"}

every_chip = pytest.mark.parametrize("chip", SIZES)


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    program = tmp_path_factory.mktemp("mgba") / "mgba_play"
    source = Path(__file__).with_name("mgba_play.c")
    try:
        command = ["cc", "-D_GNU_SOURCE", source, "-o", program, "-lmgba"]
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs a C compiler and mGBA 0.10's libmgba-dev")
    return program


@pytest.fixture
def save(tmp_path):
    return tmp_path / "game.sav"


@pytest.fixture
def mgba(player, save):
    def run(script, *id_strings, code=None, now=TIME):
        rom = save.with_suffix(".gba")
        rom.write_bytes(script.rom(*id_strings, code=code))
        numbers = int(now.replace(tzinfo=UTC).timestamp()), symbols(PROGRAM)["results"], 800
        command = [player, rom, save, *map(str, numbers)]
        environment = {**os.environ, "TZ": "UTC"}
        done = subprocess.run(command, check=True, capture_output=True, env=environment, timeout=60)
        return script.decode(struct.unpack("<200I", done.stdout))

    return run


def writer(chip):
    return Script().store(chip, SIZES[chip] - 8, LAST).store(chip, 0, FIRST)


def reader(chip):
    # mGBA takes a plain read for a sign of SRAM, where games begin by asking for the flash ID.
    script = Script().flash(0x90).flash(0xF0) if chip.startswith("flash") else Script()
    return script.fetch(chip, SIZES[chip] - 8).fetch(chip, 0)


@every_chip
def test_we_read_mgbas_save_and_write_the_same_file(mgba, save, chip):
    mgba(writer(chip), ID_STRINGS[chip])
    assert reader(chip).run(ID_STRINGS[chip], save=save) == [LAST, FIRST]
    ours = writer(chip)
    ours.run(ID_STRINGS[chip])
    assert ours.gba.cart.export_save() == save.read_bytes()


@every_chip
def test_mgba_reads_our_save(mgba, save, chip):
    ours = writer(chip)
    ours.run(ID_STRINGS[chip])
    ours.gba.cart.export_save(save)
    assert mgba(reader(chip), ID_STRINGS[chip]) == [LAST, FIRST]


@pytest.mark.parametrize(("chip", "code"), WITH_CLOCK.items())
def test_we_continue_from_the_time_in_mgbas_footer(mgba, save, chip, code):
    (theirs,) = mgba(writer(chip).rtc_read(RTC_DATE_TIME, 7), code=code)
    assert theirs == "24 02 29 04 21 45 30"
    ours = reader(chip).rtc_read(RTC_DATE_TIME, 7)
    with_afternoon_flag = "24 02 29 04 a1 45 30"  # which this version of mGBA leaves out
    assert ours.run(code=code, save=save) == [LAST, FIRST, with_afternoon_flag]
    assert ours.gba.cart.export_save() == save.read_bytes()


@pytest.mark.parametrize(("chip", "code"), WITH_CLOCK.items())
def test_mgba_continues_from_our_footer_by_the_hosts_time(mgba, save, chip, code):
    # A clock that is years behind its host shows whether mGBA took the footer at all.
    host_time = struct.pack("<q", int(TIME.replace(tzinfo=UTC).timestamp()))
    footer = bytes.fromhex("05 06 07 02 08 09 10 40") + host_time
    ours = writer(chip)
    ours.run(code=code, save=b"\xff" * SIZES[chip] + footer)
    ours.gba.step(300, render=False)
    ours.gba.cart.export_save(save)
    script = reader(chip).rtc_read(RTC_DATE_TIME, 7)
    found = mgba(script, code=code, now=TIME + timedelta(hours=1))
    assert found == [LAST, FIRST, "05 06 07 02 09 09 10"]
