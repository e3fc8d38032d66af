"""Save chips, the clock and the sensors, found and driven as games find and drive them."""

from datetime import datetime

import pytest

from tests.roms import Guest, rom_bytes, run

MIB = 1 << 20
EEPROM_WORDS = [0x01234567, 0x89ABCDEF]


def saving(*case, library=b"", code=None, size=0, **options):
    rom = rom_bytes("games/saves", code=code, append=library, size=size)
    return Guest("games/saves", *case, rom=rom, **options)


def with_device(*case, library=b"", code=None, **options):
    rom = rom_bytes("games/devices", code=code, append=library)
    return Guest("games/devices", *case, rom=rom, **options)


@pytest.mark.parametrize(
    ("library", "case", "size"),
    [
        (b"SRAM_V113", ["use_sram"], 32768),
        (b"SRAM_F_V100", ["use_sram"], 32768),
        (b"FLASH_V126", ["identify_flash"], 65536),
        (b"FLASH512_V131", ["identify_flash"], 65536),
        (b"FLASH1M_V103", ["identify_flash"], 131072),
        (b"EEPROM_V124", ["use_eeprom", 0x0D000000, 14, 0], 8192),
    ],
)
def test_the_librarys_id_string_chooses_the_chip(library, case, size):
    guest = saving(*case, library=library)
    guest.run()
    assert guest.gba.cart.detected_by == "ID string"
    assert len(guest.gba.cart.export_save()) == size


def test_without_an_id_string_the_first_access_chooses_the_chip():
    assert saving("use_sram").run() == [0x5A]
    assert saving("identify_flash").run()[0] in (0xD4BF, 0x1B32, 0x1CC2, 0x09C2, 0x1362)
    assert saving("use_eeprom", 0x0D000000, 6, 1).run()[1:] == EEPROM_WORDS


@pytest.mark.parametrize("code", ["A2YE", "AI2E", "AI2P", "ASLE", "ASLF"])
def test_games_that_refuse_to_run_with_a_save_chip_find_none(code):
    assert saving("use_sram", code=code, library=b"SRAM_V112\0\0\0FLASH_V124").run() == [0xFF]


@pytest.mark.parametrize("code", ["ALFE", "BDBE", "AR8E"])
def test_games_with_a_misleading_id_string_get_their_eeprom(code):
    options = {"code": code, "library": b"SRAM_V112\0\0\0FLASH_V124"}
    assert saving("use_sram", **options).run() == [0xFF]
    assert saving("use_eeprom", 0x0D000000, 14, 1, **options).run()[1:] == EEPROM_WORDS


@pytest.mark.parametrize(
    ("library", "ids"),
    [(b"FLASH1M_V103", {0x09C2, 0x1362}), (b"FLASH512_V131", {0xD4BF, 0x1B32, 0x1CC2})],
)
def test_flash_gives_an_id_that_its_library_knows_and_then_data_again(library, ids):
    chip, first_byte = saving("identify_flash", library=library).run()
    assert chip in ids
    assert first_byte == 0xFF


@pytest.mark.parametrize("sector", [0, 5, 16, 31])
def test_pokemon_saves_a_sector_over_an_old_one_and_loads_it_after_a_restart(sector):
    options = {"code": "BPRE", "library": b"FLASH1M_V103"}
    data = bytes(0xAA + i & 0xFF for i in range(4096))  # some bytes look like commands
    old = b"\x11" * 131072
    writer = saving("save_sector", sector, 0xAA, save=old, **options)
    assert writer.run(max_frames=120) == [0]
    save = writer.gba.cart.export_save()
    assert save == old[: sector * 4096] + data + old[(sector + 1) * 4096 :]

    reader = saving("load_sector", sector, save=save, **options)
    reader.run()
    assert reader.gba.mem.read(0x02000000, 4096) == data


@pytest.mark.parametrize(
    ("port", "rom_size", "address_bits", "block", "chip_size"),
    [
        (0x0D000000, 0, 6, 63, 512),
        (0x0D000000, 0, 14, 1023, 8192),
        (0x0DFFFF00, 17 * MIB, 14, 64, 8192),
    ],
)
def test_eeprom_is_sized_by_the_dma_and_busy_after_a_write(
    port, rom_size, address_bits, block, chip_size
):
    guest = saving("use_eeprom", port, address_bits, block, library=b"EEPROM_V124", size=rom_size)
    busy_cycles, *words = guest.run()
    assert busy_cycles == pytest.approx(108_368, rel=0.01)
    assert words == EEPROM_WORDS
    save = guest.gba.cart.export_save()
    assert len(save) == chip_size
    assert save[8 * block : 8 * block + 8].hex() == "0123456789abcdef"


def clock_reading(guest):
    """The status, and the date and time in BCD, without the afternoon flag."""
    status, *fields, hidden_port = guest.run(max_frames=130)
    time, date_and_time = fields[:3], fields[3:]
    assert time == date_and_time[4:]
    assert hidden_port == 0
    date_and_time[4] &= 0x7F
    return status, bytes(date_and_time).hex(" ")


@pytest.mark.parametrize("code", ["AXVE", "AXPE", "BPEE", "HACK"])
def test_ruby_sapphire_and_emerald_find_a_working_24_hour_clock(code):
    guest = with_device("read_clock", 0, code=code, library=b"SIIRTC_V001")
    status, reading = clock_reading(guest)
    assert status == 0x40
    assert reading[:8] + reading[11:] == guest.gba.cart.time.strftime("%y %m %d %H %M %S")


def test_the_clock_runs_on_into_the_next_year():
    start = datetime(2009, 12, 31, 23, 59, 59)
    guest = with_device("read_clock", 90, library=b"SIIRTC_V001", rtc=start)
    assert clock_reading(guest) == (0x40, "10 01 01 05 00 00 00")


def test_a_game_can_reset_and_set_the_clock():
    options = {"library": b"SIIRTC_V001", "rtc": datetime(2020, 5, 6, 17, 8, 9)}
    assert clock_reading(with_device("reset_clock", **options)) == (0x40, "00 01 01 00 00 00 00")
    assert clock_reading(with_device("set_clock", **options)) == (0x40, "24 02 29 04 09 30 15")


def test_firered_has_no_clock():
    assert with_device("read_clock", code="BPRE").gba.cart.time is None


def test_boktai_reads_darkness_and_then_the_sun():
    [dark] = with_device("read_solar", code="U3IE").run()
    assert dark == pytest.approx(0xE8, abs=1)
    guest = with_device("read_solar", code="U3IE")
    guest.gba.cart.solar = 1
    assert guest.run()[0] in range(0x4F, 0x60)


@pytest.mark.parametrize("rumble", [False, True])
def test_warioware_twisted_reads_a_gyro_at_rest_and_drives_the_motor(rumble):
    guest = with_device("read_gyro", rumble, code="RZWE")
    assert guest.run() == [0x6C0]
    assert guest.gba.cart.rumble == rumble


def test_yoshi_reads_a_level_tilt_sensor():
    rom = rom_bytes("games/devices", code="KYGE", append=b"EEPROM_V124")
    assert run("games/devices", "read_tilt", rom=rom) == [0x392, 0x3A0]
