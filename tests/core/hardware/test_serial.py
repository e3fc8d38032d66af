"""GBATEK, "SIO Normal Mode", and the six cycles before the first bit that alyosha measured."""

import pytest

from tests.core.hardware.harness import IF, SIOCNT, first_change, read_after_write

INTERNAL_CLOCK, FAST, START, WORD, IRQ = 1, 2, 0x80, 0x1000, 0x4000
SIODATA32, SIODATA8 = 0x04000120, 0x0400012A


def read_after_start(control, address, cycles):
    return read_after_write(SIOCNT, INTERNAL_CLOCK | START | control, address, cycles, RCNT=0)


@pytest.mark.parametrize(
    ("control", "bits", "bit_cycles"),
    [(0, 8, 64), (FAST, 8, 8), (WORD, 32, 64), (WORD | FAST, 32, 8)],
)
def test_a_transfer_ends_after_its_bits_and_the_flag_shows_a_cycle_later(control, bits, bit_cycles):
    def change_in(address):
        return first_change(
            lambda at: read_after_start(IRQ | control, address, at), end - 8, end + 8
        )

    end = 6 + bits * bit_cycles
    assert (change_in(SIOCNT), change_in(IF)) == (end, end + 1)


@pytest.mark.parametrize(
    ("control", "address", "ones"), [(0, SIODATA8, 0xFF), (WORD, SIODATA32, 0xFFFF)]
)
def test_only_ones_arrive_without_a_cable(control, address, ones):
    assert read_after_start(FAST | control, address, 300) == ones
