"""The format of battery saves, apart from any machine."""

import struct
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import identify_content
from gbaemu._cartridge.saves import ClockRecord, Save, format_footer, parse_save
from tests.library.cartridge.script import SIZES

chips = st.sampled_from(list(SIZES))
# Hypothesis tries the constants that it finds in the source, but a signature makes another format.
seeds = st.binary(min_size=1, max_size=40).filter(lambda seed: not identify_content(seed * 16))
clocks = st.builds(
    ClockRecord,
    time=st.datetimes(datetime(2000, 1, 1), datetime(2099, 12, 31)).map(
        lambda time: time.replace(microsecond=0)
    ),
    weekday=st.integers(0, 6),
    status=st.sampled_from([0x00, 0x40, 0x6A]),
    lag=st.integers(-(1 << 63), (1 << 63) - 1),
)


def filled(seed, size):
    return (seed * (size // len(seed) + 1))[:size]


@given(chip=chips, seed=seeds, clock=st.none() | clocks, padding=st.sampled_from([b"\0", b"\xff"]))
def test_a_save_reads_the_same_with_any_padding(chip, seed, clock, padding):
    data = filled(seed, SIZES[chip])
    footer = format_footer(clock) if clock else b""
    for size in (size for size in (*SIZES.values(), 1 << 18) if size >= len(data)):
        assert parse_save(data.ljust(size, padding) + footer, [chip], "") == Save(chip, data, clock)


@given(
    possible=st.lists(chips | st.just("none"), min_size=1, unique=True),
    size=st.sampled_from([0, *SIZES.values(), 1 << 18]) | st.integers(0, 140_000),
    marks=st.dictionaries(st.integers(0, 1 << 18), st.integers(1, 254), max_size=4),
    footer=st.just(b"") | st.binary(min_size=16, max_size=16),
)
def test_a_save_is_refused_or_keeps_all_its_data(possible, size, marks, footer):
    data = bytearray(b"\xff" * size)
    marks = {offset: byte for offset, byte in marks.items() if offset < size}
    for offset, byte in marks.items():
        data[offset] = byte
    try:
        save = parse_save(bytes(data) + footer, possible, "")
    except SaveError:
        return
    assert save.save_type in possible
    assert len(save.data) == SIZES.get(save.save_type, 0)
    if size % 512 == 0:  # else the last bytes were a footer
        assert all(save.data[offset % len(save.data)] == byte for offset, byte in marks.items())


def test_the_footer_is_bcd_status_and_unix_time():
    footer = bytes.fromhex("24 02 29 04 23 59 58 40") + struct.pack("<q", 1709251198 + 5)
    clock = ClockRecord(datetime(2024, 2, 29, 23, 59, 58), weekday=4, status=0x40, lag=5)
    assert parse_save(bytes(512) + footer, ["eeprom512"], "").clock == clock
    assert format_footer(clock) == footer


@pytest.mark.parametrize(("bcd", "hour"), [(0x83, 15), (0x95, 15), (0x80, 12), (0x03, 3)])
def test_a_dumped_hour_may_carry_the_afternoon_flag(bcd, hour):
    footer = bytes([0x24, 1, 1, 1, bcd, 0, 0, 0x40]) + bytes(8)
    assert parse_save(bytes(512) + footer, ["eeprom512"], "").clock.time.hour == hour


def test_a_footer_without_a_date_leaves_the_save_usable():
    assert parse_save(bytes(512 + 16), ["eeprom512"], "") == Save("eeprom512", bytes(512))


def test_a_dump_through_mirrors_is_the_chip_once():
    data = filled(b"mirror!", 32768)
    assert parse_save(data * 2, ["sram"], "").data == data


@pytest.mark.parametrize(("chip", "size"), [("flash128", 65536), ("eeprom8k", 512)])
def test_the_first_part_of_a_larger_chip_is_filled_as_erased(chip, size):
    assert parse_save(bytes(size), [chip], "").data == bytes(size).ljust(SIZES[chip], b"\xff")


def test_one_byte_of_data_in_the_padding_is_refused():
    with pytest.raises(SaveError, match="65,536 bytes, with data past the 32,768"):
        parse_save(bytes(65535) + b"\1", ["sram"], "")


@pytest.mark.parametrize("size", [0, 512, 1000, 32767, 32769, 40000])
def test_a_size_that_does_not_fit_is_told_with_the_right_one(size):
    with pytest.raises(SaveError, match=rf"{size:,} bytes, but .* 32,768 \(sram\)"):
        parse_save(bytes(size), ["sram"], "")
