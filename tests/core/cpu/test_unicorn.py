"""Random instructions against Unicorn's ARMv4T, the TI925T.

Left out is what the architecture leaves to each CPU, which test_corners.py has: unaligned access,
the base in a register list, a stored PC, and the carry of a multiplication.
"""

from dataclasses import dataclass, field
from random import Random

import pytest
from hypothesis import settings

from gbaemu import GBA
from gbaemu._scripting.triggers import Cycle
from tests.core.cpu.programs import arm
from tests.core.cpu.programs.arm import BEFORE, BYTE, IMMEDIATE, LOAD, UP, WRITE_BACK
from tests.core.cpu.programs.code import LR, PC, SP, mask_of, random_word
from tests.core.cpu.twins import ALL

unicorn = pytest.importorskip("unicorn")
names = unicorn.arm_const

# Each instruction lies in a sea of branches to themselves, so the CPU stays where it leads.
ARM_SEA, THUMB_SEA, SEA_SIZE = 0x02000000, 0x02010000, 0x10000
SEAS = bytes.fromhex("feffffea") * (SEA_SIZE // 4) + bytes.fromhex("fee7") * (SEA_SIZE // 2)
DATA, DATA_SIZE = 0x02020000, 0x2400
THUMB, CARRY = 0x20, 1 << 29
CASES = 400


@dataclass
class Case:
    opcode: int
    registers: dict = field(default_factory=dict)  # those that cannot be random
    memory: dict = field(default_factory=dict)  # words, by address
    undefined_flags: int = 0


def pointer(random, alignment=4):
    return DATA + DATA_SIZE // 2 + random.randrange(-64, 64, alignment)


def landing(random, thumb):
    return (THUMB_SEA + 1 if thumb else ARM_SEA) + random.randrange(0, 0x400, 2 if thumb else 4)


def arm_alu(random):
    bits = random.getrandbits
    rd, rn, rm, rs = (random.randrange(15) for _ in range(4))
    if bits(2):
        rn, operand = bits(4), random.choice((IMMEDIATE | bits(12), bits(7) << 5 | bits(4)))
    else:
        operand = rs << 8 | bits(2) << 5 | 0x10 | rm
    operation = bits(4)
    rd *= not arm.TST <= operation <= arm.CMN
    rn *= operation not in (arm.MOV, arm.MVN)
    return Case(arm.alu(operation, rd, rn, operand, bits(1)))


def arm_multiply(random):
    form = random.choice((0, 1, 4, 5, 6, 7))
    rd, rn, rm = random.sample(range(15), 3)
    fields = rd << 16 | (rn if form else 0) << 12 | random.randrange(15) << 8 | rm
    return Case(form << 21 | random.getrandbits(1) << 20 | fields | 0x90, undefined_flags=CARRY)


def arm_transfer(random):
    rd, rn, rm = random.sample(range(15), 3)
    load = random.choice((0, LOAD))
    indexing = random.choice((BEFORE, BEFORE | WRITE_BACK, 0)) | random.choice((0, UP))
    if load and indexing & BEFORE and not indexing & WRITE_BACK:
        rd = random.choice((rd, rn, rm))
    kind = random.randint(1, 3) if load else 1
    half, up, down = 2 if kind != 2 else 1, random.randrange(6), random.randrange(1, 24)
    size, form, index = random.choice(
        (
            (4, 1 << 26 | random.randrange(0, 0x1000, 4), 0),
            (1, 1 << 26 | BYTE | random.getrandbits(12), 0),
            (4, 3 << 25 | arm.shifted(rm, arm.LSL, up), random.randrange(-64, 64, 4)),
            (4, 3 << 25 | arm.shifted(rm, arm.ASR, down), random.randrange(-64, 64, 4) << down),
            (1, 3 << 25 | BYTE | arm.shifted(rm, arm.LSR, 24), random.getrandbits(32)),
            (1, 3 << 25 | BYTE | arm.shifted(rm, arm.ROR, 30), random.getrandbits(8) | 1 << 31),
            (1, 3 << 25 | BYTE | arm.shifted(rm, random.choice((arm.LSR, arm.ASR)), 0), -5),
            (half, arm.half_transfer(kind, random.randrange(0, 256, half)), 0),
            (half, 0x90 | kind << 5 | rm, random.randrange(-256, 256, half)),
        )
    )
    opcode = form | indexing | load | rn << 16 | rd << 12
    return Case(opcode, {rn: pointer(random, size), rm: index})


def arm_multiple(random):
    rn, *others = random.sample(range(15), random.randint(2, 15))
    options = sum(random.choice((0, bit)) for bit in (BEFORE, UP, WRITE_BACK, LOAD))
    return Case(1 << 27 | options | rn << 16 | mask_of(others), {rn: pointer(random)})


def arm_swap(random):
    rn, rd, rm = random.sample(range(15), 3)
    byte = random.choice((0, BYTE))
    opcode = 0x01000090 | byte | rn << 16 | rd << 12 | random.choice((rd, rm))
    return Case(opcode, {rn: pointer(random, 1 if byte else 4)})


def arm_status(random):
    register = random.randrange(15)
    return random.choice(
        (
            Case(0x010F0000 | register << 12),
            Case(0x0128F000 | register, {register: random.getrandbits(4) << 28}),
            Case(0x0328F200 | random.getrandbits(4)),
        )
    )


def arm_jump(random):
    rn, place, target = random.randrange(15), pointer(random), landing(random, False)
    return random.choice(
        (
            Case(0x0A000000 | random.getrandbits(1) << 24 | random.randrange(-1500, 1500) % 2**24),
            Case(0x012FFF10 | rn, {rn: landing(random, random.getrandbits(1))}),
            Case(arm.alu(arm.ADD, PC, rn, IMMEDIATE | 8), {rn: target}),
            Case(0x0590F000 | rn << 16, {rn: place}, {place: target}),  # ldr pc, [rn]
            Case(0x08B08000 | rn << 16, {rn: place}, {place: target}),  # ldmia rn!, {pc}
        )
    )


def thumb_alu(random):
    opcode = random.choice((random.randrange(0x4000), random.randrange(0x4000, 0x4400)))
    return Case(opcode, undefined_flags=CARRY if opcode >> 6 == 0x10D else 0)


def thumb_high_registers(random):
    rd, rs = random.choice(((random.randrange(8, 15), random.randrange(16)), (3, PC), (5, LR)))
    return random.choice(
        (
            Case(0x4400 | random.randrange(3) << 8 | (rd & 8) << 4 | rs << 3 | rd & 7),
            Case(0xA000 | random.getrandbits(12)),
            Case(0xB000 | random.getrandbits(8)),
        )
    )


def thumb_transfer(random):
    bits = random.getrandbits
    rn, rm = random.sample(range(8), 2)
    operation = bits(3)
    size = (4, 2, 1, 1, 4, 2, 1, 2)[operation]
    indexed = {rn: pointer(random, size), rm: random.randrange(-256, 256, size)}
    form = random.choice((0x6000, 0x7000, 0x8000))
    return random.choice(
        (
            Case(0x4800 | bits(11)),
            Case(0x5000 | operation << 9 | rm << 6 | rn << 3 | bits(3), indexed),
            Case(form | bits(6) << 6 | rn << 3 | bits(3), {rn: pointer(random)}),
            Case(0x9000 | bits(12), {SP: pointer(random)}),
        )
    )


def thumb_multiple(random):
    rn, *others = random.sample(range(8), random.randint(2, 8))
    form, base = random.choice(
        ((0xC000 | rn << 8, rn), (0xC800 | rn << 8, rn), (0xB400, SP), (0xB500, SP), (0xBC00, SP))
    )
    return Case(form | mask_of(others), {base: pointer(random)})


def thumb_jump(random):
    rm, place, target = random.randrange(15), pointer(random), landing(random, True)
    distance = random.randrange(2, 3000) * random.choice((1, -1))
    return random.choice(
        (
            Case(0xD000 | random.randrange(14) << 8 | random.getrandbits(8)),
            Case(0xE000 | random.getrandbits(11)),
            Case((0xF800 | distance & 0x7FF) << 16 | 0xF000 | distance >> 11 & 0x7FF),  # bl
            Case(0x4700 | rm << 3, {rm: landing(random, random.getrandbits(1))}),
            Case(0x4687 | rm << 3, {rm: target}),  # mov pc, rm
            Case(0xBD00, {SP: place}, {place: target}),  # pop {pc}
        )
    )


class Reference:
    REGISTERS = tuple(getattr(names, f"UC_ARM_REG_R{n}") for n in range(16))

    def __init__(self, memory):
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
        self.cpu.ctl_set_cpu_model(names.UC_CPU_ARM_TI925T)
        self.cpu.mem_map(ARM_SEA, 0x40000)
        self.cpu.mem_write(ARM_SEA, memory)

    def write(self, address, data):
        self.cpu.mem_write(address, data)
        self.cpu.ctl_remove_cache(address, address + len(data))

    def run(self, registers, cpsr, count):
        self.cpu.reg_write(names.UC_ARM_REG_CPSR, cpsr)
        for name, value in zip(self.REGISTERS, registers, strict=True):
            self.cpu.reg_write(name, value)
        self.cpu.emu_start(registers[PC] | bool(cpsr & THUMB), 0, count=count)
        after = [self.cpu.reg_read(name) for name in (*self.REGISTERS, names.UC_ARM_REG_CPSR)]
        return after, bytes(self.cpu.mem_read(DATA, DATA_SIZE))


class Ours:
    def __init__(self, memory, shortcuts):
        self.gba = GBA(SEAS[:0x200])
        self.gba._shortcuts = shortcuts
        self.write = self.gba.mem.write
        self.write(ARM_SEA, memory)

    def run(self, registers, cpsr, count):
        gba = self.gba
        gba.cpu.cpsr = cpsr
        for index, value in enumerate(registers):
            gba._cpu_set(index, value)
        if gba._shortcuts:  # single steps never take the fast path
            gba.run_until(Cycle(gba.cycles + 400), render=False)
        else:
            gba.step_instruction(count)
        return [gba._cpu_get(index) for index in range(17)], gba.mem.read(DATA, DATA_SIZE)


KINDS = (
    *(arm_alu, arm_multiply, arm_transfer, arm_multiple, arm_swap, arm_status, arm_jump),
    *(thumb_alu, thumb_high_registers, thumb_transfer, thumb_multiple, thumb_jump),
)


def compare(kind, random):
    thumb = kind.__name__.startswith("thumb")
    memory = SEAS + random.randbytes(DATA_SIZE)
    machines = Reference(memory), Ours(memory, 0), Ours(memory, ALL)
    for number in range(CASES):
        pc = (THUMB_SEA + 6 * number if thumb else ARM_SEA + 4 * number) + SEA_SIZE // 2 - 0x100
        case = kind(random)
        opcode = (
            case.opcode if thumb else case.opcode | random.choice((14, random.randrange(15))) << 28
        )
        code = opcode.to_bytes(2 if thumb and opcode < 0x10000 else 4, "little")
        registers = [case.registers.get(n, random_word(random)) % 2**32 for n in range(15)] + [pc]
        cpsr = random.getrandbits(4) << 28 | 0x1F | THUMB * thumb

        results = []
        for machine in machines:
            for address, word in case.memory.items():
                machine.write(address, word.to_bytes(4, "little"))
            machine.write(pc, code)
            after, data = machine.run(registers, cpsr, len(code) // 2 if thumb else 1)
            after[-1] &= 0xF00000FF & ~case.undefined_flags
            results.append((after, data))
            machine.write(pc, SEAS[pc - ARM_SEA :][: len(code)])
        expected, exact, fast = results
        context = f"{opcode:08x} with cpsr={cpsr:08x} and {[hex(value) for value in registers]}"
        assert exact == expected, context
        assert fast == expected, context


@pytest.mark.parametrize("kind", KINDS)
def test_instructions_agree_with_unicorn(kind):
    for seed in range(settings().max_examples // 100):
        compare(kind, Random(seed))
