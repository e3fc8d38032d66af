"""Encodings that ARM calls unpredictable, the coprocessors, and code where there is no memory.

The expected values are those of png183's, alyosha's and ladystarbreeze's tests, and GBATEK's.
"""

import random
import struct

import pytest

from gbaemu import GBA
from tests.core.cpu.bench import (
    CODE,
    DATA,
    FIQ,
    NO_IRQ,
    NOP,
    STAY,
    SYSTEM,
    THUMB,
    THUMB_STAY,
    UNDEFINED,
    enter,
)
from tests.core.cpu.twins import assert_shortcuts_change_nothing

TARGET = CODE + 0x20
UNMAPPED = 0x01000000


@pytest.mark.parametrize("opcode", [0xE12FFF30, 0xE12FFF50, 0xE10FFF10, 0xE129FF10])
def test_bx_ignores_most_of_its_fixed_bits(bench, opcode):
    bench.words[TARGET + 0x40] = THUMB_STAY
    cpu = bench.run(opcode, r0=TARGET + 0x41)
    assert (cpu.pc, cpu.cpsr) == (TARGET + 0x40, SYSTEM | THUMB)


@pytest.mark.parametrize(
    ("opcode", "cpsr"),
    [(0xE120FF10, 0xF0000000 | SYSTEM), (0xE128FF10, SYSTEM), (0xE121FF10, 0xF0000000 | FIQ)],
    ids=["no field", "flags", "control"],
)
def test_bx_with_other_fields_writes_the_cpsr_as_msr_does(bench, opcode, cpsr):
    cpu = bench.run(opcode, r0=CODE + 0x11, cpsr=0xF0000000 | SYSTEM)
    assert (cpu.pc, cpu.cpsr) == (CODE + 0x10, cpsr)


def test_bx_of_the_spsr_sets_the_thumb_bit_there(bench):
    cpu = bench.run(enter(FIQ), 0xE16FFF10, r0=TARGET + 1)
    assert (cpu.pc, cpu.thumb, cpu.spsr & THUMB) == (TARGET, False, THUMB)


@pytest.mark.parametrize(
    ("opcode", "r1"), [(0xE12F1F10, 1), (0xE321F03F, 0)], ids=["bx into r1", "msr"]
)
def test_thumb_state_without_a_jump_begins_one_instruction_late(bench, opcode, r1):
    add_arm, add_2_then_4, add_8_then_stay = 0xE2822001, 0x32043202, THUMB_STAY << 16 | 0x3208
    cpu = bench.run(opcode, add_arm, add_2_then_4, add_8_then_stay, r0=1, r1=0, r2=0)
    assert (cpu.r1, cpu.r2, cpu.thumb, cpu.pc) == (r1, 1 + 2 + 8, True, CODE + 14)


@pytest.mark.parametrize(
    "jump", [0xE12FFF11, 0xE1A0F001, 0xE59DF000], ids=["bx", "mov pc", "ldr pc"]
)
def test_the_pc_keeps_bit_1_in_arm_state(bench, jump):
    bench.words[DATA] = CODE + 10
    assert bench.run(jump, STAY, 0xE1A0000F, r1=CODE + 10, sp=DATA).r0 == CODE + 18


@pytest.mark.parametrize(
    ("opcode", "value", "flags"),
    [(0xE128FF82, 1, 8), (0xE128F162, 1, 4), (0xE128F062, 0xF << 28, 7)],
)
def test_msr_shifts_its_register(bench, opcode, value, flags):
    assert bench.run(opcode, r2=value, cpsr=SYSTEM).cpsr >> 28 == flags


def test_an_immediate_mrs_copies_a_register(bench):
    assert bench.run(0xE34031F2, r0=0xFE).r3 == 0xFE


def test_a_mode_that_does_not_exist_has_no_sp_lr_or_spsr(bench):
    write_sp, write_spsr = 0xE3A0D0FF, 0xE169F00C
    read_sp, read_lr, read_spsr, read_r12 = 0xE1A0000D, 0xE1A0100E, 0xE14F2000, 0xE1A0300C
    reads = read_sp, read_lr, read_spsr, read_r12
    cpu = bench.run(enter(0x1C), write_sp, write_spsr, *reads, enter(SYSTEM), sp=8, lr=9, r12=0xFF)
    assert (cpu.r0, cpu.r1, cpu.r2, cpu.r3, cpu.sp, cpu.lr) == (0, 0, 0x10, 0xFF, 8, 9)


@pytest.mark.parametrize("opcode", [0xE021339F, 0xE0213F93], ids=["multiplicand", "multiplier"])
def test_mla_reads_the_pc_8_ahead(bench, opcode):
    assert bench.run(opcode, r3=2).r1 == 2 * (CODE + 8) + 2


@pytest.mark.parametrize("opcode", [0xE00F0190, 0xE082F190, 0xE08F2190], ids=["mul", "low", "high"])
def test_a_multiplication_cannot_write_the_pc(bench, opcode):
    assert bench.run(opcode, r0=TARGET, r1=1).pc == CODE + 4


@pytest.mark.parametrize(
    ("opcode", "lands"),
    [(0xE1FF00B4, 16), (0xE0FF00F4, 16), (0xE17F00F4, 8), (0xE4AF0004, 12)],
    ids=["ldrh", "ldrsh after", "ldrsh down", "str"],
)
def test_a_load_writes_back_to_the_pc_a_cycle_later_than_a_store(bench, opcode, lands):
    assert bench.run(opcode, r0=STAY).pc == CODE + lands


def test_coprocessor_14_reads_as_the_last_opcode_fetched(bench):
    cpu = bench.run(0xEE100E10, NOP, 0xE3A01007)
    assert (cpu.r0, cpu.r1) == (0xE3A01007, 7)


@pytest.mark.parametrize("opcode", [0xEE010E10, 0xEE123040], ids=["mcr p14", "the Wii U's cdp p0"])
def test_two_coprocessor_instructions_do_nothing(bench, opcode):
    cpu = bench.run(opcode)
    assert (cpu.pc, cpu.cpsr) == (CODE + 4, SYSTEM)


@pytest.mark.parametrize(
    "opcode", [0xEE000E00, 0xED900E00, 0xEE100010], ids=["cdp p14", "ldc p14", "mrc p0"]
)
def test_the_other_coprocessor_instructions_are_undefined(bench, opcode):
    assert bench.run(opcode).cpsr == NO_IRQ | UNDEFINED


@pytest.mark.parametrize("load_pc", [0xE598F000, 0xE8988000], ids=["ldr", "ldm"])
def test_a_word_loaded_into_the_pc_runs_as_code_if_it_points_nowhere(bench, load_pc):
    bench.words[DATA] = 0xE12FFF19  # bx r9
    assert bench.run(load_pc, r8=DATA, r9=TARGET).pc == TARGET


def test_after_a_jump_to_nowhere_the_last_opcode_fetched_runs(bench):
    assert bench.run(0xE12FFF18, STAY, 0xE12FFF19, r8=UNMAPPED, r9=TARGET).pc == TARGET


def test_thumb_code_in_unmapped_memory_is_both_halves_of_that_opcode(bench):
    add_then_bx = 0x4748_3001
    cpu = bench.run(0xE12FFF18, STAY, add_then_bx, r0=0, r8=UNMAPPED + 1, r9=TARGET)
    assert (cpu.r0, cpu.pc) == (1, TARGET)


def test_code_in_unmapped_memory_goes_on_with_the_data_that_it_loads(bench):
    bench.words[DATA] = 0xE12FFF19
    cpu = bench.run(0xE12FFF18, STAY, 0xE5910000, r1=DATA, r8=UNMAPPED, r9=TARGET)
    assert cpu.pc == TARGET


@pytest.mark.parametrize("seed", [*range(40), 1391, 1618, 1638])
def test_random_opcodes_run_alike_with_and_without_shortcuts(seed):
    """A fifth are status instructions. Every exception returns to the next opcode."""
    rng = random.Random(seed)

    def opcode():
        kind, anything = rng.random(), rng.getrandbits(28) | 0xE0000000
        if kind < 0.2:
            return 0xE1000000 | rng.getrandbits(23) & ~0x100080
        return 0xE12FFF10 | rng.randrange(15) if kind < 0.23 else anything

    code = struct.pack("<400I", *(opcode() for _ in range(400)))
    gba = GBA(code * 4, bios=struct.pack("<I", 0xE1B0F00E) * 4096, save_type="sram")
    gba.mem.write(0x03000000, code)
    gba.io.WAITCNT = rng.choice([0, 0x4000, 0x4014, 0x4317])
    places = [0x08000000, 0x03000000, 0x03000000, UNMAPPED, 0x04000800 - 600]
    for index in range(15):
        setattr(gba.cpu, f"r{index}", rng.choice(places) + rng.randrange(1600))
    assert_shortcuts_change_nothing(gba, 1)
