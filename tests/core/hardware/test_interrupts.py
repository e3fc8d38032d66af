"""When the CPU takes an interrupt, and what ends Halt and Stop.

A request reaches the CPU three cycles after it is made, and is looked at as a CPU cycle begins
(NanoBoyAdvance's irq-delay; alyosha's IRQ_sub, halt_pc and Internal_Cycle_DMA tests).
"""

from math import ceil

import pytest

from tests.core.hardware.harness import DMA_IRQ, DMA_ON, IWRAM, measure, overflowing_in
from tests.roms import Guest

FREE_RAM = {"DMA3SAD": IWRAM + 0x4000, "DMA3DAD": IWRAM + 0x5000}
KEY_IRQ, ALL_KEYS = 0x4000, 0x8000
A_AND_B = 3


def instructions_before_interrupt(case, *arguments):
    return measure("interrupts", case, *arguments, **FREE_RAM)[0]


@pytest.mark.parametrize(("case", "fetch_cycles"), [("in_iwram", 1), ("in_ewram", 6)])
@pytest.mark.parametrize("ticks", [1, 2, 3, 8, 9])
def test_the_last_instruction_is_the_first_whose_fetch_begins_with_the_request_there(
    case, fetch_cycles, ticks
):
    arrival = 2 + ticks + 3
    expected = 1 + ceil((arrival - 1) / fetch_cycles)
    assert instructions_before_interrupt(case, overflowing_in(ticks)) == expected


def test_an_access_that_dma_holds_up_does_not_notice_a_request():
    """Two instructions run before the transfer, the third is held up, and the fourth notices."""
    assert instructions_before_interrupt("during_transfer", overflowing_in(40), DMA_ON | 50) == 4


@pytest.mark.parametrize(("ticks", "expected"), [(2, 0), (3, 1), (4, 2), (40, 2)])
def test_internal_cycles_beside_dma_do_notice(ticks, expected):
    """The multiplication's last cycle is the seventh after the timer's start."""
    case = "during_transfer_and_multiply"
    assert instructions_before_interrupt(case, overflowing_in(ticks), DMA_ON | 50) == expected


def test_a_channel_requests_its_interrupt_as_it_gives_the_bus_back():
    assert instructions_before_interrupt("during_transfer", 0, DMA_ON | DMA_IRQ | 50) == 2 + 3


def test_one_instruction_runs_after_the_cpsr_unmasks_a_waiting_request():
    assert instructions_before_interrupt("after_unmasking", overflowing_in(4)) == 1


def test_halt_returns_from_its_routine_before_the_interrupt_that_ended_it():
    assert measure("interrupts", "while_halted", overflowing_in(500)) == [0, 0x170]


def test_only_the_bios_can_write_haltcnt_and_postflg():
    assert measure("devices", "write_haltcnt") == [1]


@pytest.mark.parametrize(
    ("keycnt", "ignored", "waking", "keyinput"),
    [(KEY_IRQ | A_AND_B, "START", "B", 0x3FD), (KEY_IRQ | ALL_KEYS | A_AND_B, "B", "A+B", 0x3FC)],
)
def test_the_keypad_interrupt_wants_any_or_all_of_its_keys(keycnt, ignored, waking, keyinput):
    guest = Guest("hardware/devices", "halt_until_a_key", keycnt)
    guest.gba.buttons = ignored
    guest.gba.step(3)
    assert guest.gba.cpu.halted
    guest.gba.buttons = waking
    assert guest.run(max_frames=1) == [keyinput]


def test_stop_freezes_the_timers_and_the_display_interrupts_until_a_key_is_pressed():
    guest = Guest("hardware/devices", "stop_until_a_key", KEY_IRQ | A_AND_B)
    guest.gba.step(5)
    assert guest.gba.cpu.halted
    guest.gba.buttons = "A"
    (counted,) = guest.run(max_frames=1)
    assert 0 < counted < 200
