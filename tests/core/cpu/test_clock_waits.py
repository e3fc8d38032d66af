"""Waits on the beam or a timer are skipped ahead, and end in the cycle that they should."""

import pytest

from gbaemu._scripting.triggers import Cycle
from tests.core.cpu.bench import CODE, DATA, Bench
from tests.core.cpu.twins import ALL

DISPSTAT, TM3CNT_L = 0x04000004, 0x0400010C
EQ, NE, CC, MI, HI, LS = 0, 1, 3, 4, 8, 9

# Thumb code, with r0 at DISPSTAT and r1 at DATA. Each has the condition on which it goes round.
LOOPS = {
    "until a line": ([0x8843, 0x2B64], NE),  # ldrh r3, [r0, #2]; cmp r3, #100
    "while above": ([0x7883, 0x2B9F], HI),  # ldrb r3, [r0, #2]; cmp r3, #159
    "while below": ([0x8843, 0x2BDC], LS),
    "unoptimised": ([0x8843, 0x041B, 0x0C1B, 0x2B05], NE),  # ...; lsl #16; lsr #16; ...
    "a line in RAM": ([0x8843, 0x780A, 0x429A], NE),  # ...; ldrb r2, [r1]; cmp r2, r3
    "while in VBlank": ([0x8803, 0x07DB], MI),  # ldrh r3, [r0]; lsl r3, #31
    "until a match": ([0x8803, 0x08DB], CC),  # ...; lsr r3, #3
    "both as a word": ([0x6803, 0x0C1B, 0x2B32], NE),
    "for ever": ([0x8843, 0x2BFF], NE),
    # These must not be skipped so.
    "two reads": ([0x8843, 0x8842, 0x429A], EQ),
    "an address from the line": ([0x8843, 0x09DB, 0x061B, 0x58CA, 0x2B05], NE),  # ldr [r1, r3]
    "a carry from the last turn": ([0x8843, 0x415B, 0x2B01], NE),  # ...; adc r3, r3
}


def run_alike(code, prepare, *, step=200_003, **registers):
    """Run Thumb code with and without shortcuts, and return the r4 on which they agree."""
    seen = []
    for shortcuts in (0, ALL):
        bench = Bench(shortcuts)
        gba = bench.gba
        gba.step(render=False)
        prepare(gba)
        bench.run(*code, thumb=True, **registers)
        digests = []
        for _ in range(12):
            gba.run_until(Cycle(gba.cycles + step), render=False)
            digests.append(gba.save_state().digest)
        seen.append((gba.cpu.r4, digests))
    assert seen[0] == seen[1]
    return seen[0][0]


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("at", [CODE, DATA + 0x1000])
def test_a_wait_leaves_what_running_every_turn_would(name, at):
    body, condition = LOOPS[name]
    branch = 0xD000 | condition << 8 | (-len(body) - 2) & 0xFF
    counting = 0x3401, 0xE7FD  # add r4, #1, for ever: so the end of the wait shows in r4

    def set_match(gba):
        gba.io.DISPSTAT = 70 << 8

    code = *body, branch, *counting
    counted = run_alike(code, set_match, step=37_003, at=at, r0=DISPSTAT, r1=DATA, r4=0)
    if name != "two reads":  # which ends only if the line changes between them
        assert (counted == 0) == (name in ("for ever", "an address from the line"))


@pytest.mark.parametrize("line_is_in", ["a register", "RAM"])
@pytest.mark.parametrize("mask", [0x00, 0x40, 0x7F])
def test_a_wait_that_comes_again_heeds_its_new_line(line_is_in, mask):
    fetch = 0x780A if line_is_in == "RAM" else 0x1C2A  # ldrb r2, [r1], or mov r2, r5
    code = [
        *(0x8843, fetch, 0x429A, 0xD1FB),  # until VCOUNT is r2
        *(0x8843, 0x2BC8, 0xD1FC),  # until line 200
        *(0x3401, 0x356B, 0x4035, 0x700D),  # r4 counts; r5 = r5 + 107 & r6, and goes to RAM
        0xE7F3,
    ]
    turns = run_alike(code, lambda gba: None, r0=DISPSTAT, r1=DATA, r4=0, r5=0x80, r6=mask)
    assert turns == 8


@pytest.mark.parametrize(
    ("lower", "upper", "shift"),
    [(0, 0x81, 10), (0, 0x82, 8), (0, 0x83, 6), (0x80, 0x84, 7), (0x81, 0x84, 1)],
)
@pytest.mark.parametrize("reload", [0, 0xF700])
def test_a_wait_on_a_timer_ends_in_its_cycle(lower, upper, shift, reload):
    def start_timers(gba):
        gba.io.TM2CNT_L, gba.io.TM3CNT_L = 0xFE00, reload
        gba.io.TM2CNT_H, gba.io.TM3CNT_H = lower, upper

    code = [
        *(0x8803, 0x081B | shift << 6, 0x42AB, 0xD0FB),  # while the counter >> shift is r5
        *(0x1C1D, 0x3401, 0xE7F8),  # which it then becomes, and r4 counts
    ]
    assert run_alike(code, start_timers, r0=TM3CNT_L, r4=0, r5=0) > 30
