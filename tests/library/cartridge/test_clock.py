from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.library.cartridge.script import (
    CLOCK_ID,
    GPIO_CONTROL,
    GPIO_DATA,
    GPIO_DIRECTION,
    RTC_DATE_TIME,
    RTC_IRQ,
    RTC_RESET,
    RTC_STATUS,
    RTC_TIME,
    Script,
)

EVENING = datetime(2024, 2, 29, 21, 45, 30)
FOOTER = bytes.fromhex("05 06 07 02 08 09 10 40") + bytes(8)
IF = 0x04000202

times = st.datetimes(datetime(2000, 1, 1), datetime(2099, 12, 31, 23, 59, 59)).map(
    lambda time: time.replace(microsecond=0)
)


def digits(time):
    """The hour's top bit marks the afternoon."""
    hour = int(f"{time:%H}", 16) | (time.hour >= 12) << 7
    return f"{time:%y %m %d 0%w} {hour:02x} {time:%M %S}"


@given(times, times)
def test_the_game_reads_and_sets_dates_as_pythons_calendar_has_them(first, second):
    script = Script().rtc_read(RTC_DATE_TIME, 7)
    script.rtc_write(RTC_DATE_TIME, bytes.fromhex(digits(second)))
    assert script.run(rtc=first) == [digits(first)]
    assert script.gba.cart.time == second


def test_a_new_clock_is_healthy_and_in_24_hour_mode():
    script = Script().rtc_read(RTC_STATUS, 1).rtc_read(RTC_TIME, 3)
    assert script.run(rtc=EVENING) == ["40", "a1 45 30"]


def test_in_12_hour_mode_the_top_bit_marks_the_afternoon():
    script = Script().rtc_write(RTC_STATUS, b"\0").rtc_read(RTC_TIME, 3)
    script.rtc_write(RTC_TIME, b"\x83\x04\x05")
    assert script.run(rtc=EVENING) == ["89 45 30"]
    assert script.gba.cart.time == datetime(2024, 2, 29, 15, 4, 5)


def test_the_reset_command_clears_status_and_date():
    script = Script().rtc_write(RTC_RESET).rtc_read(RTC_STATUS, 1).rtc_read(RTC_DATE_TIME, 7)
    assert script.run(rtc=EVENING) == ["00", "00 01 01 00 00 00 00"]


def test_nonsense_written_to_the_clock_leaves_a_real_date():
    script = Script().rtc_write(RTC_DATE_TIME, b"\xff" * 7).rtc_read(RTC_DATE_TIME, 7)
    assert script.run(CLOCK_ID) == ["00 01 01 00 00 00 00"]


def test_the_clock_can_raise_the_cartridge_interrupt():
    assert Script().read16(IF).rtc_write(RTC_IRQ).read16(IF).run(CLOCK_ID) == [0, 0x2000]


def test_the_clock_runs_on_emulated_cycles_and_carries_into_the_year():
    script = Script().wait(62).rtc_read(RTC_DATE_TIME, 7)
    assert script.run(rtc=datetime(2023, 12, 31, 23, 59, 59)) == ["24 01 01 01 00 00 00"]


def test_the_clock_keeps_going_through_resets():
    gba = Script().start(rtc=EVENING)
    for _ in range(3):
        gba.step(45, render=False)
        gba.reset()
    assert gba.cart.time == EVENING + timedelta(seconds=2)


def test_without_a_stored_time_the_clock_starts_at_a_fixed_date():
    assert Script().start(CLOCK_ID).cart.time == datetime(2010, 1, 1, 12)
    assert Script().start(code="AXVE").cart.time == datetime(2010, 1, 1, 12)


@pytest.mark.parametrize(
    ("rtc", "expected"),
    [("auto", datetime(2005, 6, 7, 8, 9, 10)), (EVENING, EVENING), (None, None)],
)
def test_the_saves_time_counts_unless_rtc_says_otherwise(rtc, expected):
    assert Script().start(CLOCK_ID, save=bytes(512) + FOOTER, rtc=rtc).cart.time == expected


def test_host_starts_at_the_hosts_local_time():
    before = datetime.now().replace(microsecond=0)
    assert before <= Script().start(rtc="host").cart.time <= datetime.now()


def test_an_aware_time_is_taken_as_it_reads():
    aware = EVENING.replace(tzinfo=timezone(timedelta(hours=9)))
    assert Script().start(rtc=aware).cart.time == EVENING


def test_homebrew_without_an_id_string_gets_a_clock_by_addressing_it():
    script = Script().rtc_read(RTC_STATUS, 1)
    assert script.start().cart.time is None
    assert script.finish() == ["40"]
    assert script.gba.cart.devices == ("rtc",)


def test_with_rtc_none_the_game_finds_no_clock():
    script = Script().rtc_read(RTC_STATUS, 1)
    assert script.run(CLOCK_ID, rtc=None) == ["00"]
    assert script.gba.cart.time is None


@pytest.mark.parametrize(("ids", "expected"), [([CLOCK_ID], [0, 5, 7, 1]), ([], [0, 0, 0, 0])])
def test_the_port_hides_the_rom_only_when_it_exists_and_is_readable(ids, expected):
    script = Script().write16(GPIO_DIRECTION, 7).pins(5).read16(GPIO_DATA).write16(GPIO_CONTROL, 1)
    script.read16(GPIO_DATA).read16(GPIO_DIRECTION).read16(GPIO_CONTROL)
    assert script.run(*ids) == expected


@pytest.mark.parametrize(
    ("rtc", "error"), [("now", ValueError), (datetime(1999, 1, 1), ValueError), (5, TypeError)]
)
def test_a_time_that_the_clock_cannot_take_is_refused(rtc, error):
    with pytest.raises(error):
        Script().start(rtc=rtc)
