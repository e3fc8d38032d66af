"""Games looking for a cable or an adapter that is not there."""

import pytest

from tests.roms import run

PROGRAM = "games/link"
INTERNAL_CLOCK, FAST, SI, SD, BUSY, BITS_32, IRQ_ON = 1, 2, 4, 8, 0x80, 0x1000, 0x4000
SERIAL_IRQ = 0x80


@pytest.mark.parametrize("irq", [0, IRQ_ON])
@pytest.mark.parametrize(
    ("control", "cycles"),
    [(0, 8 * 64), (FAST, 8 * 8), (BITS_32, 32 * 64), (BITS_32 | FAST, 32 * 8)],
)
def test_a_transfer_on_the_internal_clock_ends_after_its_bits(control, cycles, irq):
    si, measured, busy, request = run(PROGRAM, "transfer", INTERNAL_CLOCK | control | irq)
    assert (si, busy, request) == (SI, 0, SERIAL_IRQ if irq else 0)
    assert 0 <= measured - cycles < 45  # the polling


def test_a_transfer_on_the_external_clock_never_ends():
    _, _, busy, request = run(PROGRAM, "transfer", BITS_32 | IRQ_ON)
    assert (busy, request) == (BUSY, 0)


def test_rcnt_starts_in_general_purpose_mode_and_reads_back():
    assert run(PROGRAM, "read_rcnt") == [0x8000, 0x80F5]


def test_the_wireless_probe_gets_only_ones_and_gives_up():
    assert run(PROGRAM, "probe_wireless", 240) == [240, 0xFFFFFFFF, 0]


def test_the_cable_club_waits_as_a_child_that_nobody_calls():
    assert run(PROGRAM, "open_cable_link") == [SD | SI, 0]


def test_no_gamecube_calls_during_the_copyright_screen():
    assert run(PROGRAM, "listen_for_gamecube") == [0x40, 0]
