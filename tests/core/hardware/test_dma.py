"""GBATEK, "GBA DMA Transfers", and the DMA tests of NanoBoyAdvance and alyosha."""

from itertools import pairwise

import pytest

from tests.core.hardware.harness import (
    DMA_ON,
    DMA_WORDS,
    EWRAM,
    IWRAM,
    ROM,
    TIMER_0,
    TIMER_ON,
    VRAM,
    address_of,
    measure,
    read_after_write,
)

# In DMAxCNT_H.
TO_DOWN, TO_FIXED, TO_RELOAD, FROM_DOWN, FROM_FIXED, REPEAT = 0x20, 0x40, 0x60, 0x80, 0x100, 0x200
AT_VBLANK, AT_HBLANK, SPECIAL, ENABLED = 0x1000, 0x2000, 0x3000, 0x8000
FREE_IWRAM = IWRAM + 0x4000


def stolen_cycles(source, destination, control, case="transfer_during_nops"):
    with_it, without = (
        measure("probe", case, source, destination, word)[0] for word in (DMA_ON | control, 0)
    )
    return with_it - without


@pytest.mark.parametrize(
    ("source", "destination", "control", "accesses"),
    [
        (FREE_IWRAM, FREE_IWRAM, 1, 2),
        (EWRAM, VRAM, 100, 100 * (3 + 1)),
        (EWRAM, VRAM, DMA_WORDS | 100, 100 * (6 + 2)),
        (ROM, EWRAM, 100, 5 + 99 * 3 + 100 * 3),
    ],
)
def test_a_transfer_takes_its_accesses_and_two_cycles(source, destination, control, accesses):
    assert stolen_cycles(source, destination, control) == accesses + 2


@pytest.mark.parametrize(
    ("source", "step", "measured"),
    [
        (ROM - 8, 0, 22),
        (ROM + 0x1FFF0, 0, 32),
        (ROM + 0x1FFF8, 0, 34),
        (ROM + 8, FROM_DOWN, 27),
        (ROM + 0x20000, FROM_DOWN, 34),
        (ROM + 0x20008, FROM_DOWN, 32),
    ],
)
def test_a_burst_ends_after_the_last_address_of_128_kib_in_either_direction(source, step, measured):
    """The figures are those of the 128kb-boundary test, less its own instructions."""
    assert stolen_cycles(source, FREE_IWRAM, DMA_WORDS | step << 16 | 4) == measured


def test_the_cpus_internal_cycles_go_on_beside_a_transfer():
    """Of the multiplication's five cycles, two pass before the transfer starts."""
    assert stolen_cycles(FREE_IWRAM, FREE_IWRAM, 10, "transfer_during_multiply") == 22 - 3


@pytest.mark.parametrize(
    ("table", "control", "expected"),
    [
        ("counting", 0, [0, 0, 4, 5, 6]),
        ("counting", FROM_DOWN, [0, 0, 4, 3, 2]),
        ("counting", FROM_FIXED, [0, 0, 4, 4, 4]),
        ("counting", TO_DOWN, [6, 5, 4, 0, 0]),
        ("counting", TO_FIXED, [0, 0, 6, 0, 0]),
        ("counting_in_rom", FROM_DOWN, [0, 0, 4, 5, 6]),
        ("counting_in_rom", FROM_FIXED, [0, 0, 4, 5, 6]),
    ],
)
def test_addresses_step_as_set_but_the_cartridge_counts_upwards(table, control, expected):
    assert measure("devices", "copy", address_of("devices", table) + 6, control) == expected


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        (0, [0, 1, 2, 0, 0]),
        (REPEAT, [ENABLED, 1, 2, 3, 4]),
        (REPEAT | TO_RELOAD, [ENABLED, 3, 4, 0, 0]),
    ],
)
def test_a_repeating_channel_stays_on_and_may_reload_its_destination(control, expected):
    assert measure("devices", "copy_in_two_blanks", control) == expected


def test_a_vertical_blank_channel_runs_once_a_frame():
    assert measure("devices", "lines_of_transfers", 1, AT_VBLANK | REPEAT) == [ENABLED, 160, 160]


def test_video_capture_runs_on_lines_2_to_161_of_one_frame():
    assert measure("devices", "lines_of_transfers", 3, SPECIAL | REPEAT) == [0, *range(2, 162)]


def test_the_two_blanks_start_their_channels_225_cycles_apart():
    """status-irq-dma measures 1137 and 1362."""
    at_hblank, at_vblank = measure("devices", "clock_at_the_blanks")
    assert (at_vblank - at_hblank) % 0x10000 == 1362 - 1137


@pytest.mark.parametrize(("at_blank", "at_once", "gaps"), [(0, 3, [4 + 2]), (3, 0, [])])
def test_only_a_lower_channel_breaks_in_and_the_change_is_free(at_blank, at_once, gaps):
    *times, other = measure("devices", "two_channels", at_blank, at_once)
    steps = [(later - earlier) % 0x10000 for earlier, later in pairwise(times)]
    assert [step for step in steps if step != 4] == gaps
    before = times[steps.index(gaps[0])] if gaps else times[-1]
    assert (other - before) % 0x10000 == 4


def test_a_fifo_takes_the_bus_four_cycles_after_its_timer_overflows():
    """The channel copies that timer's count four times, and the last one stays."""
    channel = {
        "DMA1SAD": TIMER_0,
        "DMA1DAD": FREE_IWRAM,
        "DMA1CNT_H": ENABLED | SPECIAL | FROM_FIXED,
    }
    count = read_after_write(
        TIMER_0, TIMER_ON | 0xFF00, FREE_IWRAM, 300, SOUNDCNT_X=0x80, **channel
    )
    assert count == 0xFF00 + 4 + 1 + 3 * 2
