"""The clock's serial bus, edge by edge. The values are those that gba-rtc-test measured."""

import pytest

from tests.library.cartridge.script import (
    CLOCK_ID,
    GPIO_CONTROL,
    GPIO_DATA,
    GPIO_DIRECTION,
    RTC_STATUS,
    RTC_TIME,
    Script,
    bits_of,
)

CLOCK, DATA, SELECT = 1, 2, 4
WRITE_STATUS, READ_STATUS = bits_of(0x62, 8), bits_of(0x63, 8)
STATUS = 0x6A  # every bit that can be set


def low_first(byte):
    return bits_of(byte, 8)[::-1]


def sending(bits, status=STATUS):
    script = Script().rtc_write(RTC_STATUS, bytes([status])).pins(0)
    for bit in bits:
        script.pins(SELECT | DATA * bit, SELECT | DATA * bit | CLOCK)
    return script


def received(script):
    """The next byte, read after each falling edge."""
    script.write16(GPIO_DIRECTION, SELECT | CLOCK)
    for _ in range(8):
        script.pins(SELECT | CLOCK, SELECT).read16(GPIO_DATA)
    return sum(bool(pins & DATA) << n for n, pins in enumerate(script.run(CLOCK_ID)))


def test_with_every_pin_an_input_only_the_data_line_is_high():
    script = Script().write16(GPIO_CONTROL, 1).write16(GPIO_DIRECTION, 15).pins(15)
    assert script.write16(GPIO_DIRECTION, 0).read16(GPIO_DATA).run(CLOCK_ID) == [DATA]


@pytest.mark.parametrize("bits", [[0, 1, 1], READ_STATUS, [*WRITE_STATUS, 0, 0]])
def test_the_data_line_is_high_until_the_chip_sends(bits):
    script = sending(bits).write16(GPIO_DIRECTION, SELECT | CLOCK).read16(GPIO_DATA)
    assert script.run(CLOCK_ID) == [SELECT | DATA | CLOCK]


@pytest.mark.parametrize(("junk", "works"), [(0, True), (3, False), (8, True), (9, False)])
def test_a_byte_that_is_no_command_is_skipped(junk, works):
    assert (received(sending([1] * junk + READ_STATUS)) == STATUS) == works


def test_a_read_goes_round_its_register():
    script = Script().rtc_write(RTC_TIME, b"\x01\x02\x03").rtc_read(RTC_TIME, 7)
    assert script.rtc_read(RTC_STATUS, 2).run(CLOCK_ID) == ["01 02 03 01 02 03 01", "40 40"]


@pytest.mark.parametrize(("edge", "second_round"), [(1, 0x6A), (2, 0x68), (4, 0x62), (7, 0x2A)])
def test_pulling_the_line_low_during_a_read_clears_the_last_bit_sent(edge, second_round):
    script = sending(READ_STATUS)
    for n in range(8):
        script.pins(SELECT | CLOCK | DATA, SELECT | DATA * (n != edge))
    assert received(script) == second_round


@pytest.mark.parametrize(
    ("bits", "status"),
    [
        (low_first(STATUS)[:7], "00"),
        (low_first(STATUS), "6a"),
        (low_first(0x60) + low_first(0x0A), "0a"),
        ([1, *low_first(STATUS)], "6a"),
        ([1, *low_first(STATUS), 0, 0, 0], "6a"),
    ],
)
def test_the_status_is_taken_after_each_whole_byte_and_one_bit_later(bits, status):
    script = sending(WRITE_STATUS + bits, status=0).pins(0).rtc_read(RTC_STATUS, 1)
    assert script.run(CLOCK_ID) == [status]
