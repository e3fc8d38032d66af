"""Triggers behind pointers move with them, and Equals takes a symbol."""

import struct

import pytest

from gbaemu import DEMO_ROM, GBA, Equals, Write

POINTER, FIRST, SECOND = 0x02000000, 0x02000100, 0x02000200
PROGRAM = (
    0xE3A00402,  # mov r0, #POINTER
    0xE2801C01,  # add r1, r0, #0x100
    0xE2802C02,  # add r2, r0, #0x200
    0xE3A03007,  # mov r3, #7
    0xE5813004,  # str r3, [r1, #4]    while the pointer is null
    0xE5801000,  # str r1, [r0]
    0xE5812004,  # str r2, [r1, #4]
    0xE5823004,  # str r3, [r2, #4]    before the pointer leads there
    0xE5802000,  # str r2, [r0]
    0xE5813004,  # str r3, [r1, #4]    after it has left
    0xE5821004,  # str r1, [r2, #4]
    0xEAFFFFFE,  # b .
)


@pytest.fixture
def gba():
    return GBA(struct.pack("<12I", *PROGRAM) * 8, symbols={"pointer": POINTER, "second": SECOND})


def test_a_write_is_seen_only_where_the_pointer_leads_at_that_moment(gba):
    start = gba.save_state()
    watch = gba.watch(Write("[pointer]+4", 4))
    for _ in range(2):
        gba.load_state(start)
        gba.step()
    seen = [(event.addr, event.new) for event in watch.events]
    assert seen == [(FIRST + 4, SECOND), (SECOND + 4, FIRST)] * 2


def test_equals_fires_when_the_pointer_turns_to_its_value(gba):
    assert gba.run_until(Equals("[pointer]+4", 7, "u32")).addr == FIRST + 4
    assert gba.cpu.pc == 0x08000018
    gba.step_instruction()
    assert gba.run_until(Equals("[pointer]+4", 7, "u32")).addr == SECOND + 4


def test_a_chain_moves_with_any_of_its_pointers(gba):
    gba.mem.u32[SECOND] = FIRST
    assert gba.run_until(Write("[[pointer]]+4", 4)).pc == 0x08000024


def test_equals_takes_a_symbol(gba):
    assert gba.run_until(Equals("pointer", "second")).pc == 0x08000020


def test_a_pointer_to_a_thumb_function_equals_its_name():
    gba = GBA(DEMO_ROM)
    gba.mem.u32[POINTER] = gba.symbols["lose_life"].address | 1
    assert gba.run_until(Equals(POINTER, "lose_life"), max_frames=0)


def test_a_task_follows_pointers(gba):
    rl = pytest.importorskip("gbaemu.rl")
    env = rl.GBAEnv(gba, rl.Task(variables={"hit": Write("[pointer]+4", 4)}), observation="ram")
    env.reset()
    assert env.step(0)[4]["hit"] == 0
    env.gba.mem.u32[POINTER], env.gba.cpu.pc = FIRST, 0x08000020  # it moves, and then is written
    assert env.step(0)[4]["hit"] == 1
