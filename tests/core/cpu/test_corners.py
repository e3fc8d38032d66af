"""What the ARM7TDMI does where the architecture is silent, and its modes and exceptions.

The expected values are GBATEK's, from "ARM CPU Memory Alignments", "ARM CPU Exceptions" and the
pages of each opcode. Every test runs on the exact stepper and on the fast path.
"""

import pytest

from tests.core.cpu.bench import (
    ABORT,
    CODE,
    DATA,
    FIQ,
    IRQ,
    NO_IRQ,
    NOP,
    SUPERVISOR,
    SYSTEM,
    THUMB,
    THUMB_STAY,
    UNDEFINED,
    USER,
    enter,
)


@pytest.mark.parametrize(
    ("opcode", "offset", "expected"),
    [
        (0xE5910000, 1, 0x80838281),  # ldr r0, [r1]
        (0xE5910000, 2, 0x81808382),
        (0xE5910000, 3, 0x82818083),
        (0xE1D100B0, 1, 0x80000081),  # ldrh
        (0xE1D100F0, 1, 0xFFFFFF81),  # ldrsh, which loads a signed byte
        (0xE1010092, 1, 0x80838281),  # swp r0, r2, [r1]
        (0xE8910001, 3, 0x83828180),  # ldmia r1, {r0}, which does not rotate
    ],
)
def test_unaligned_loads_rotate(bench, opcode, offset, expected):
    assert bench.run(opcode, r1=DATA + offset).r0 == expected


@pytest.mark.parametrize(
    ("opcode", "expected"),
    [(0xE5810000, 0x11223344), (0xE1C100B0, 0x33448180), (0xE8810001, 0x11223344)],
    ids=["str", "strh", "stm"],
)
def test_unaligned_stores_round_down(bench, opcode, expected):
    bench.run(opcode, r0=0x11223344, r1=DATA + 3)
    assert bench.words[DATA] == expected


def test_write_back_keeps_an_unaligned_base(bench):
    assert bench.run(0xE8B10005, r1=DATA + 1).r1 == DATA + 9  # ldmia r1!, {r0, r2}


@pytest.mark.parametrize(
    ("opcode", "stored_at", "moved"),
    [
        (0xE8A10000, 0, 0x40),
        (0xE9A10000, 4, 0x40),
        (0xE8210000, -0x3C, -0x40),
        (0xE9210000, -0x40, -0x40),
    ],
    ids=["ia", "ib", "da", "db"],
)
def test_an_empty_list_stores_the_pc_and_moves_the_base_by_16_words(
    bench, opcode, stored_at, moved
):
    assert bench.run(opcode, r1=DATA).r1 == DATA + moved
    assert bench.words[DATA + stored_at] == CODE + 12


@pytest.mark.parametrize(("opcode", "thumb"), [(0xE8B10000, False), (0xC900, True)])
def test_an_empty_list_loads_the_pc(bench, opcode, thumb):
    bench.words[DATA] = CODE + 16
    cpu = bench.run(opcode, thumb=thumb, r1=DATA)
    assert (cpu.pc, cpu.r1) == (CODE + 16, DATA + 0x40)


@pytest.mark.parametrize(("stmia_r1", "thumb"), [(0xE8A10000, False), (0xC100, True)])
def test_a_stored_base_is_old_only_if_it_comes_first(bench, stmia_r1, thumb):
    bench.run(stmia_r1 | 0b110, thumb=thumb, r1=DATA)
    assert bench.words[DATA] == DATA
    bench.run(stmia_r1 | 0b011, thumb=thumb, r1=DATA)
    assert bench.words[DATA + 4] == DATA + 8


@pytest.mark.parametrize(
    ("opcode", "thumb", "expected"),
    [
        (0xE8B10006, False, 0x83828180),  # ldmia r1!, {r1, r2}
        (0xE8B10003, False, 0x87868584),  # ldmia r1!, {r0, r1}
        (0xC903, True, 0x87868584),
        (0xE4911004, False, 0x83828180),  # ldr r1, [r1], #4
        (0xE5B11004, False, 0x87868584),  # ldr r1, [r1, #4]!
    ],
)
def test_a_loaded_base_is_not_written_back(bench, opcode, thumb, expected):
    assert bench.run(opcode, thumb=thumb, r1=DATA).r1 == expected


@pytest.mark.parametrize("opcode", [0xE581F000, 0xE8818000], ids=["str", "stm"])
def test_a_stored_pc_is_12_ahead(bench, opcode):
    bench.run(opcode, r1=DATA)
    assert bench.words[DATA] == CODE + 12


@pytest.mark.parametrize(
    "opcode", [0xE1A0021F, 0xE08F0211], ids=["mov r0, pc, lsl r2", "add r0, pc, r1, lsl r2"]
)
def test_the_pc_is_12_ahead_beside_a_shift_by_a_register(bench, opcode):
    assert bench.run(opcode, r1=0, r2=0).r0 == CODE + 12


@pytest.mark.parametrize(
    ("opcode", "thumb", "target"),
    [(0xE59DF000, False, CODE + 17), (0xE8BD8000, False, CODE + 17), (0xBD00, True, CODE + 16)],
    ids=["ldr", "ldm", "pop"],
)
def test_loading_the_pc_never_changes_state(bench, opcode, thumb, target):
    bench.words[DATA] = target
    cpu = bench.run(opcode, thumb=thumb, sp=DATA)
    assert (cpu.pc, cpu.thumb) == (CODE + 16, thumb)


def test_the_condition_never_holds_never(bench):
    assert bench.run(0xF3A00001, r0=7).r0 == 7


def test_the_second_half_of_bl_works_alone(bench):
    cpu = bench.run(0xF804, thumb=True, lr=CODE + 8)
    assert (cpu.pc, cpu.lr) == (CODE + 16, CODE + 3)


@pytest.mark.parametrize("mode", [FIQ, IRQ, SUPERVISOR, ABORT, UNDEFINED])
def test_each_mode_has_its_own_registers(bench, mode):
    names = ["r7", "r8", "r12", "r13", "r14"]
    fill = [0xE3A00001 | int(name[1:]) << 12 for name in names]  # mov rd, #1
    cpu = bench.run(enter(mode), *fill, enter(SYSTEM), **dict.fromkeys(names, 2))
    assert [getattr(cpu, name) for name in names] == (
        [1, 2, 2, 2, 2] if mode == FIQ else [1, 1, 1, 2, 2]
    )
    cpu = bench.run(enter(mode))
    assert [getattr(cpu, name) for name in names] == [1] * 5


def test_user_mode_changes_only_the_flags(bench):
    cpu = bench.run(enter(USER), 0xE129F000, r0=0xF00000DF)  # msr cpsr_fc, r0
    assert cpu.cpsr == 0xF0000000 | USER


def test_a_caret_moves_the_registers_of_user_mode(bench):
    stm, ldm = 0xE8C02100, 0xE8D12100  # stmia r0, {r8, sp}^ and ldmia r1, {r8, sp}^
    cpu = bench.run(enter(FIQ), stm, ldm, NOP, enter(SYSTEM), r0=DATA + 8, r1=DATA, r8=8, sp=13)
    assert (bench.words[DATA + 8], bench.words[DATA + 12]) == (8, 13)
    assert (cpu.r8, cpu.sp) == (0x83828180, 0x87868584)


@pytest.mark.parametrize("opcode", [0xE1B0F00E, 0xE8D08000], ids=["movs pc, lr", "ldm {pc}^"])
def test_a_return_from_an_exception_restores_the_cpsr(bench, opcode):
    bench.cpu.mode = IRQ
    bench.words[DATA], bench.words[CODE + 0x100] = CODE + 0x102, THUMB_STAY << 16
    cpu = bench.run(opcode, spsr=0x60000000 | THUMB | USER, r0=DATA, lr=CODE + 0x102)
    assert (cpu.pc, cpu.cpsr) == (CODE + 0x102, 0x60000000 | THUMB | USER)


@pytest.mark.parametrize(
    ("opcode", "thumb", "vector", "mode"),
    [
        (0xEF050000, False, 0x08, SUPERVISOR),
        (0xDF05, True, 0x08, SUPERVISOR),
        (0xE7F000F0, False, 0x04, UNDEFINED),
        (0xEE000F10, False, 0x04, UNDEFINED),  # mcr, which no coprocessor takes
        (0xDE00, True, 0x04, UNDEFINED),
    ],
)
def test_an_exception_saves_the_cpsr_and_the_next_address(bench, opcode, thumb, vector, mode):
    before = 0x90000000 | SYSTEM | THUMB * thumb
    cpu = bench.run(opcode, thumb=thumb, cpsr=before)
    assert (cpu.pc, cpu.cpsr) == (vector, 0x90000000 | NO_IRQ | mode)
    assert (cpu.spsr, cpu.lr) == (before, CODE + (2 if thumb else 4))


@pytest.mark.parametrize("thumb", [False, True])
@pytest.mark.parametrize("masked", [False, True])
def test_an_interrupt_returns_to_4_before_its_lr_unless_masked(bench, thumb, masked):
    io = bench.gba.io
    io.IE, io.IME, io.TM0CNT_L, io.TM0CNT_H = 8, 1, 0xFF80, 0xC0
    before = SYSTEM | THUMB * thumb | NO_IRQ * masked
    cpu = bench.run(thumb=thumb, cpsr=before)
    if masked:
        assert (cpu.pc, cpu.cpsr) == (CODE, before)
    else:
        assert (cpu.pc, cpu.cpsr, cpu.spsr, cpu.lr) == (0x18, NO_IRQ | IRQ, before, CODE + 4)


@pytest.mark.parametrize(("ahead", "runs"), [(1, False), (2, False), (3, True), (4, True)])
@pytest.mark.parametrize("thumb", [False, True])
def test_a_store_misses_the_two_opcodes_in_the_pipeline(bench, thumb, ahead, runs):
    size, store, nop, set_r2 = (
        (2, 0x8008, 0x46C0, 0x2201) if thumb else (4, 0xE5810000, NOP, 0xE3A02001)
    )
    page_end = 0x03001000
    for at in (CODE, *range(page_end - 5 * size, page_end, size)):
        for _ in range(2):  # the second time, what was decoded is out of date
            cpu = bench.run(
                store, *[nop] * 4, thumb=thumb, at=at, r0=set_r2, r1=at + size * ahead, r2=0
            )
            assert cpu.r2 == runs


def test_a_loop_runs_what_it_wrote_over_itself(bench):
    cpu = bench.run(
        0xE2800000,  # add r0, r0, #0, whose number becomes 10, 9, 8 and so on
        0xE5C12000,  # strb r2, [r1]
        0xE2522001,  # subs r2, r2, #1
        0x1AFFFFFB,  # bne to the start
        r0=0,
        r1=CODE,
        r2=10,
    )
    assert cpu.r0 == sum(range(2, 11))
