"""GBATEK, "GBA Timers"; the single cycles are those of NanoBoyAdvance's and alyosha's tests."""

import pytest

from tests.core.hardware.harness import (
    IF,
    SHORTEST_GAP,
    TIMER_0,
    TIMER_IRQ,
    TIMER_ON,
    first_change,
    measure,
    overflowing_in,
    read_after_write,
)

START_DELAY = 2
TIMER_0_FLAG = 8


def count_after(word, cycles):
    return read_after_write(TIMER_0, word, TIMER_0, cycles)


def write_twice(first, second, cycles):
    """The counter and IF after two writes to timer 0 that are `cycles` apart."""
    return measure("probe", "write_twice", TIMER_0, first, second, cycles - SHORTEST_GAP)


def test_a_timer_starts_two_cycles_late_and_reloads_when_it_overflows():
    counts = [count_after(TIMER_ON | 0xFFF8, START_DELAY + ticks) for ticks in (7, 8, 9)]
    assert counts == [0xFFFF, 0xFFF8, 0xFFF9]


@pytest.mark.parametrize(("setting", "period"), [(1, 64), (2, 256), (3, 1024)])
def test_a_prescaler_divides_the_clock(setting, period):
    def count(cycles):
        return count_after(TIMER_ON | setting << 16, cycles)

    tick = first_change(count, 10, 10 + period)
    assert count(tick + 5 * period - 1) - count(tick) == 4
    assert count(tick + 5 * period) - count(tick) == 5


def test_a_cascade_counts_the_overflows_below_and_ignores_its_prescaler():
    overflows = 50 * 1232 // 1000
    top, middle = divmod(overflows, 16)
    assert measure("devices", "cascade", -1000 & 0xFFFF, 0xFFF0, 50) == [0xFFF0 + middle, top]


@pytest.mark.parametrize(("cycles", "count"), [(8, 0xDEAD), (9, 0xFFF8 + 1)])
def test_a_new_reload_value_must_be_written_two_cycles_before_the_overflow(cycles, count):
    """The timer overflows ten cycles after its start."""
    assert write_twice(TIMER_ON | 0xFFF8, TIMER_ON | 0xDEAD, cycles)[0] == count


def test_a_timer_stops_one_cycle_late_and_keeps_its_count():
    assert write_twice(TIMER_ON, 0x1234, 20)[0] == 20 - START_DELAY + 1


@pytest.mark.parametrize(("cycles", "flags"), [(20, 0), (21, TIMER_0_FLAG)])
def test_a_timer_can_overflow_in_the_cycle_after_it_was_stopped(cycles, flags):
    assert write_twice(overflowing_in(20), TIMER_IRQ, cycles)[1] == flags


def test_the_interrupt_flag_shows_a_cycle_after_the_overflow():
    def flags(cycles):
        return read_after_write(TIMER_0, overflowing_in(20), IF, cycles)

    assert first_change(flags, 10, 40) == START_DELAY + 20 + 1
