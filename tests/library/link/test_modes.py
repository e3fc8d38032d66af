"""The cable in each mode. Expected values are from GBATEK, "GBA Communication Ports"."""

import pytest

from gbaemu import Link
from tests.library.link.guests import (
    CTS,
    EIGHT_BITS,
    FAST,
    FIFO,
    MASTER,
    PARITY,
    RECEIVE,
    UART,
    WIDE,
    chat,
    exchange,
)
from tests.roms import Guest

SECOND = 1 << 24
RATES = (9600, 38400, 57600, 115200)
CHILD, READY, ERROR, BUSY, SERIAL_IRQ = 0x04, 0x08, 0x40, 0x80, 0x80
SEND_FULL, RECEIVE_EMPTY = 0x10, 0x20


def idle_link(count=2):
    """Machines whose ports the test works through their registers."""
    link = Link([Guest("link/cable", "finish").gba for _ in range(count)])
    link.step()
    return link


def set_mode(gba, control):
    gba.io.RCNT = 0
    gba.io.SIOCNT = control


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("baud", range(4))
def test_multiplayer_gives_everyone_all_words_in_18_bits_each(count, baud):
    words = [0x1234, 0xABCD, 0x0000, 0x8001][:count]
    for index, results in enumerate(exchange(*(("multiplayer", baud, w) for w in words))):
        cycles, meanwhile, *received, control, flags = results
        timeout = 512 * (count < 4)
        assert cycles == pytest.approx(18 * count * SECOND / RATES[baud] + timeout, abs=40)
        assert meanwhile == 0xFFFF
        assert received == words + [0xFFFF] * (4 - count)
        assert control & 0xFC == index << 4 | READY | (CHILD if index else 0)
        assert flags == SERIAL_IRQ


def test_ready_waits_for_every_machine():
    link = idle_link(3)
    seen = []
    for gba in link:
        set_mode(gba, 0x2003)
        link.step()
        seen.append(bool(link[0].io.SIOCNT & READY))
    assert seen == [False, False, True]


def test_a_child_can_hold_the_parent_up_by_leaving_the_mode():
    results = exchange(*(("multiplayer_with_pauses", word, 10) for word in (100, 200)), frames=4)
    assert results == [list(range(200, 210)), list(range(100, 110))]


def test_a_child_behind_a_gap_gets_an_error_and_is_not_heard():
    first, _, third = exchange(("multiplayer", 3, 0x1111), ("finish",), ("multiplayer", 3, 0x3333))
    assert first[2:6] == third[2:6] == [0x1111, 0xFFFF, 0xFFFF, 0xFFFF]
    assert (first[6] & ERROR, third[6] & ERROR) == (0, ERROR)


def test_a_child_cannot_start_a_transfer():
    link = idle_link()
    for gba in link:
        set_mode(gba, 0x2003)
    link[1].io.SIOCNT |= BUSY
    assert not link[1].io.SIOCNT & BUSY
    link.step()
    assert link.transfers == []


@pytest.mark.parametrize("master", [0, 1])
@pytest.mark.parametrize(("speed", "bit_cycles"), [(0, 64), (FAST, 8)])
@pytest.mark.parametrize(("width", "bits"), [(0, 8), (WIDE, 32)])
def test_normal_mode_swaps_a_stream_of_words(master, speed, bit_cycles, width, bits):
    firsts = (0x12345601, 0xFEDCBA80)
    calls = [("normal", width | speed | (i == master), firsts[i], 50) for i in range(2)]
    results = exchange(*calls)
    for own, other in ((0, 1), (1, 0)):
        assert results[own][:-1] == [(firsts[other] + i) % (1 << bits) for i in range(50)]
    assert results[master][-1] == pytest.approx(bits * bit_cycles, abs=24)


def test_normal_mode_shifts_along_a_chain_and_the_parent_gets_zero():
    results = exchange(*(("normal", WIDE | (i == 0), 0xA0 + i, 1) for i in range(3)))
    assert [words[0] for words in results] == [0, 0xA0, 0xA1]


def test_four_bytes_fill_a_waiting_word():
    link = idle_link()
    set_mode(link[1], WIDE)
    link[1].io.SIODATA32 = 0xA1B2C3D4
    link[1].io.SIOCNT |= BUSY
    got = []
    for byte in (1, 2, 3, 4):
        assert link[1].io.SIOCNT & BUSY
        set_mode(link[0], MASTER)
        link[0].io.SIODATA8 = byte
        link[0].io.SIOCNT |= BUSY
        link.step()
        got.append(link[0].io.SIODATA8)
    assert got == [0xA1, 0xB2, 0xC3, 0xD4]
    assert (link[1].io.SIODATA32, link[1].io.SIOCNT & BUSY) == (0x01020304, 0)


@pytest.mark.parametrize("sender", [0, 1])
@pytest.mark.parametrize(
    ("control", "bits", "waiting"),
    [(UART, 10, 1), (UART | FIFO, 10, 5), (UART | PARITY, 11, 1), (UART & ~EIGHT_BITS, 9, 1)],
)
def test_the_uart_sends_bytes_back_to_back(sender, control, bits, waiting):
    calls = [("uart_send", control, 0x70, 40), ("uart_receive", control, 40, 0)]
    results = exchange(*(calls[::-1] if sender else calls))
    mask = 0xFF if control & EIGHT_BITS else 0x7F
    assert results[1 - sender] == [byte & mask for byte in range(0x70, 0x70 + 40)]
    assert results[sender][0] == pytest.approx((40 - waiting) * bits * SECOND / 115200, rel=0.08)


@pytest.mark.parametrize("fifo", [0, FIFO])
def test_cts_holds_bytes_back_for_a_slow_receiver(fifo):
    control = UART | CTS | fifo
    _, received = exchange(
        ("uart_send", control, 1, 20), ("uart_receive", control, 20, 2), frames=5
    )
    assert received == list(range(1, 21))


@pytest.mark.parametrize(
    ("receiver", "count", "error"), [(UART, 1, 0), (UART, 2, ERROR), (UART - 1, 1, ERROR)]
)
def test_an_overrun_or_another_rate_is_an_error_and_looking_changes_nothing(receiver, count, error):
    link = Link(
        [Guest("link/cable", "uart_send", UART, 9, count).gba, Guest("link/cable", "finish").gba]
    )
    set_mode(link[1], 0x7000 | receiver | RECEIVE)
    link.step(3)
    for _ in range(2):
        assert error == link[1].io.SIOCNT & (SEND_FULL | RECEIVE_EMPTY | ERROR)
        assert link[1].io.SIODATA8 == 9
    assert link[1].io.IF == SERIAL_IRQ


def test_general_purpose_pins():
    link = idle_link()
    for pin, other_end in ((1, 1), (2, 2), (8, 4)):  # SC and SD are shared; SO leads to SI
        link[1].io.RCNT = 0x8000 | pin << 4
        link.step()
        assert 0xF ^ other_end == link[0].io.RCNT & 0xF


def test_a_falling_si_wakes_the_other_machine():
    assert exchange(("pass_on_pulse", 1), ("pass_on_pulse", 0)) == [[0b0011], [0b1011]]


def test_pulling_the_cable_fails_the_transfer_in_progress():
    link = chat()
    link.step(2)
    sent = link.step_transfer().sent
    link.close()
    for index, gba in enumerate(link):
        gba.step(2)
        assert gba.mem.u32["errors"] == 1
        heard = [gba.io.SIOMULTI0, gba.io.SIOMULTI1]
        assert heard == [word if i == index else 0xFFFF for i, word in enumerate(sent)]
    before = link[1].mem.u32["exchanges"]
    Link(list(link)).step(2)
    assert link[1].mem.u32["exchanges"] > before + 20
