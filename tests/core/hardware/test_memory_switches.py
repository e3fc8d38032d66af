"""The undocumented register at 0x04000800: GBATEK, and png183's memcnt test."""

import pytest

from tests.core.hardware.harness import EWRAM, IWRAM, measure

USUAL, WITHOUT_EWRAM, SWAPPED = 0x0D000020, 0x0D000000, 0x0D000021
OFFSET = 0x4000
IN_EWRAM, IN_IWRAM, BIOS_AFTER_BOOT = 0x1111, 0x2222, 0xE129F000


@pytest.mark.parametrize(
    ("switches", "address", "value", "cycles"),
    [
        (USUAL, EWRAM + OFFSET, IN_EWRAM, 6),
        (WITHOUT_EWRAM, EWRAM + OFFSET, IN_IWRAM, 1),
        (WITHOUT_EWRAM, EWRAM + 0x8000 + OFFSET, IN_IWRAM, 1),
        (SWAPPED, OFFSET, IN_EWRAM, 6),
        (SWAPPED, 0x01000000 + OFFSET, IN_IWRAM, 1),
        (SWAPPED, EWRAM, BIOS_AFTER_BOOT, 1),
        (SWAPPED & ~0x20, OFFSET, IN_IWRAM, 1),
    ],
)
def test_the_switches_move_the_rams_and_the_bios(switches, address, value, cycles):
    _, in_iwram, _ = measure("switches", "read_switched", USUAL, IWRAM + OFFSET)
    found = measure("switches", "read_switched", switches, address)
    assert found == [value, in_iwram + cycles - 1, IN_EWRAM]


def test_stores_and_dma_follow_the_switches():
    assert measure("switches", "copy_without_ewram") == [7, 7, 0]
