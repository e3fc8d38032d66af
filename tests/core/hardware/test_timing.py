"""GBATEK, "ARM CPU Instruction Cycle Times", "GBA Memory Map" and "GBA System Control"."""

import pytest

from tests.core.hardware.harness import (
    EWRAM,
    IWRAM,
    OAM,
    PALETTE,
    ROM,
    SRAM,
    VRAM,
    address_of,
    measure,
)

FREE_IWRAM = IWRAM + 0x4000
PREFETCHING = 0x4014  # with wait states of 3 and 1


def cycles(code, name, *operands, waitcnt=0):
    with_it, without = (
        measure("timing", f"{code}_{case}", waitcnt, *operands)[0] for case in (name, "nothing")
    )
    return with_it - without


@pytest.mark.parametrize(
    ("code", "waitcnt", "n", "s"),
    [("iwram", 0, 1, 1), ("thumb", 0, 5, 3), ("thumb", 0x14, 4, 2), ("arm", 0x0C, 12, 6)],
)
def test_instructions_take_their_documented_cycles(code, waitcnt, n, s):
    """Without the prefetcher, the fetch after a data access or internal cycle is nonsequential."""
    expected = {
        "add": s,
        "shift": n + 1,
        "branch": n + 2 * s,
        "load_word": n + 2,
        "store_word": n + 1,
        "load_four": n + 5,
        "store_four": n + 4,
    }
    assert {name: cycles(code, name, FREE_IWRAM, waitcnt=waitcnt) for name in expected} == expected


@pytest.mark.parametrize(
    ("multiplier", "internal"),
    [(0xFF, 1), (0x100, 2), (0xFFFFFF, 3), (0x1000000, 4), (-0x100, 1), (-0x10001, 3)],
)
def test_a_multiplication_takes_a_cycle_for_each_significant_byte(multiplier, internal):
    assert cycles("iwram", "multiply", multiplier, 0x12345678) == 1 + internal


@pytest.mark.parametrize(
    ("address", "waitcnt", "halfword", "word"),
    [
        (EWRAM, 0, 3, 6),
        (PALETTE, 0, 1, 2),
        (VRAM, 0, 1, 2),
        (OAM, 0, 1, 1),
        (ROM, 0, 5, 8),
        (ROM, 0x18, 3, 5),
        (ROM + 0x02000000, 0, 5, 10),
        (ROM + 0x02000000, 0xA0, 4, 6),
        (ROM + 0x04000000, 0, 5, 14),
        (ROM + 0x04000000, 0x700, 9, 11),
    ],
)
def test_each_memory_has_its_own_width_and_wait_states(address, waitcnt, halfword, word):
    assert cycles("iwram", "load_halfword", address, waitcnt=waitcnt) == 2 + halfword
    assert cycles("iwram", "load_word", address, waitcnt=waitcnt) == 2 + word


@pytest.mark.parametrize(("waitcnt", "waits"), [(0, 4), (1, 3), (2, 2), (3, 8)])
def test_the_save_chip_has_its_own_wait_states(waitcnt, waits):
    assert cycles("iwram", "load_byte", SRAM, waitcnt=waitcnt) == 3 + waits


@pytest.mark.parametrize(("offset", "restarts"), [(0x3F8, 0), (0x1FFF0, 0), (0x1FFF8, 1)])
def test_a_cartridge_burst_ends_every_128_kib(offset, restarts):
    assert cycles("iwram", "load_four", ROM + offset) == 2 + 8 + 3 * 6 + 2 * restarts


@pytest.mark.parametrize(
    ("case", "measured"),
    [
        ("fill_2", 29),
        ("fill_3", 38),
        ("fill_4", 47),
        ("fill_5", 56),
        ("full_then_skip_0", 48),
        ("full_then_skip_1", 46),
        ("full_then_skip_2", 39),
        ("to_head_while_ahead", 25),
        ("to_head_after_catching_up", 37),
        ("to_head_never_ahead", 47),
    ],
)
def test_the_prefetcher_fills_and_meets_branches_as_on_hardware(case, measured):
    """The figures are those of alyosha's prefetcher_full_thumb and prefetcher_branch_thumb."""
    assert measure("timing", case, PREFETCHING, EWRAM) == [measured]


@pytest.mark.parametrize(
    ("was_on", "idle_cycles", "measured"),
    [
        *((True, idle, [38, 37, 27, 26]) for idle in (1, 2, 3)),
        (True, 4, [38, 37, 26, 25]),
        *((False, idle, [39, 38, 28, 27]) for idle in (1, 2, 3, 4)),
    ],
)
def test_a_prefetcher_that_is_switched_off_finishes_its_opcode_and_keeps_its_buffer(
    was_on, idle_cycles, measured
):
    """The figures are those of AGBEEG's toggle_prefetcher, for four sets of wait states."""
    multiplier = 0xAAAAAAAA >> 8 * (4 - idle_cycles)

    def time(waitcnt):
        with_it, without = (
            measure("timing", case, waitcnt, waitcnt ^ 0x4000, multiplier)[0]
            for case in ("switch_waitcnt", "switch_nothing")
        )
        return with_it - without

    assert [time(was_on << 14 | waits) for waits in (0, 4, 0x10, 0x14)] == measured


def test_the_prefetcher_reads_on_while_a_short_function_runs_in_ram():
    """As in alyosha's IRQ_sub, a return in a halfword's last cycle costs one until it is full."""
    end = address_of("timing", "iwram_return")
    times = [measure("timing", "call", PREFETCHING, end - 4 * n)[0] - n for n in range(20)]
    penalties = [time - min(times) for time in times]
    assert penalties[:12] in ([0, 1] * 6, [1, 0] * 6)
    assert penalties[14:] == [0] * 6
