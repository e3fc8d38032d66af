"""Seeded random counted loops. Most have independent turns, and the rest nearly do."""

from random import Random

from tests.core.cpu.programs import arm
from tests.core.cpu.programs.arm import BEFORE, BYTE, IMMEDIATE, LOAD, UP, WRITE_BACK, alu, shifted
from tests.core.cpu.programs.code import (
    ALWAYS,
    CC,
    CS,
    GE,
    GT,
    HI,
    LE,
    LS,
    LT,
    MI,
    NE,
    PL,
    mask_of,
    random_word,
)
from tests.core.cpu.programs.thumb import Thumb

SOURCE, DESTINATION, COUNT, FIXED = 0, 1, 2, 3  # the last is never written
# Some are near the end of a region, of the cartridge or of one of its bursts, or in a mirror.
RAM = (0x03002000, 0x03002000, 0x02010000, 0x0203FF00, 0x03007E00, 0x0300A000, 0x02050000)
WRITABLE = (*RAM, *RAM, 0x06004000, 0x06004000, 0x06017F00, 0x05000000, 0x07000000)
READABLE = (*WRITABLE, *[0x08002000] * 8, 0x0801FF00, 0x08020F00, 0x04000200)
ROM_SIZE = 0x21000


class Loop:
    """`code` is the loop, then one that counts in r3 for ever. `registers` are for its start."""

    def __init__(self, seed, address):
        self.random = random = Random(seed)
        self.thumb = random.random() < 0.35
        self.code = code = (Thumb if self.thumb else arm.Arm)(random, address)
        self.temporaries = list(range(4, 8 if self.thumb else 13))
        self.known = [FIXED]  # the registers that hold nothing from the last turn
        self.size = random.choice((1, 2, 4, 4))
        self.up = random.random() < 0.85
        self.registers = [random_word(random) for _ in range(13)]
        self._choose_places(address)

        top = code.place()
        random.choice((self._copy, self._fill, self._mix, self._mix, self._mix))()
        code.branch(top, self._count())
        ever = code.place()
        code.subtract(FIXED, 1)
        code.branch(ever)

    def _choose_places(self, address):
        random = self.random
        source, destination = random.choice(READABLE), random.choice(WRITABLE)
        style = random.random()
        if style < 0.3:
            source = destination + random.choice((0, 0, 4, -4, 8, -8, 32, -32, 400, -400))
        elif style < 0.34:
            destination = address - 400  # it runs into its own code
        self.registers[SOURCE] = source + (random.random() < 0.03)
        self.registers[DESTINATION] = destination + (random.random() < 0.03)
        if random.getrandbits(1):
            self.registers[FIXED] = random.choice((0, 1, 4, 4, 8, 300, 0x123456))

    def _input(self):
        chance = self.random.random()
        pool = (
            self.temporaries if chance < 0.02 else (SOURCE, COUNT) if chance < 0.2 else self.known
        )
        return self.random.choice(pool)

    def _output(self):
        register = self.random.choice(self.temporaries)
        self.known += [register] * 3
        return register

    def _transfer(self, register, base, load, size):
        """With a step of the pointer."""
        code, random = self.code, self.random
        signed = load and size < 4 and random.random() < 0.3
        step = size * random.choice((1, 1, 1, 1, 1, 2, 0))
        if self.thumb:
            (code.load if load else code.store)(register, base, size)
            code.emit((0x3000 if self.up else 0x3800) | base << 8 | step)
            return
        plain = size != 2 and not signed
        kind = 1 if not signed else 1 + size
        form = 1 << 26 | BYTE * (size == 1) | step if plain else arm.half_transfer(kind, step)
        indexing = random.choice((0, 0, BEFORE | WRITE_BACK)) | UP * self.up
        code.always(form | indexing | LOAD * load | base << 16 | register << 12)

    def _multiple(self, registers, base, load):
        if self.thumb:
            self.code.emit(0xC000 | load << 11 | base << 8 | mask_of(registers))
            return
        moves = WRITE_BACK * (self.random.random() < 0.85)
        indexing = self.random.choice((0, 0, 0, BEFORE)) | UP * self.up | moves
        self.code.always(0x08000000 | indexing | LOAD * load | base << 16 | mask_of(registers))

    def _copy(self):
        registers = self.random.sample(self.temporaries, self.random.choice((1, 1, 2, 4)))
        if len(registers) > 1 or self.random.random() < 0.2:
            self._multiple(registers, SOURCE, True)
            self._multiple(registers, DESTINATION, False)
        else:
            self._transfer(registers[0], SOURCE, True, self.size)
            self._transfer(registers[0], DESTINATION, False, self.size)

    def _fill(self):
        if self.random.getrandbits(1):
            count = self.random.randint(1, 4)
            self._multiple(self.random.sample(self.temporaries, count), DESTINATION, False)
        else:
            self._transfer(self.random.choice((FIXED, COUNT)), DESTINATION, False, self.size)

    def _mix(self):
        random = self.random
        pieces = [self._load, self._store, self._look_up, self._multiply, *[self._compute] * 4]
        pieces += [] if self.thumb else [self._clamp]
        for piece in (self._load, *random.choices(pieces, k=random.randrange(10)), self._store):
            piece()

    def _load(self):
        if self.size == 4 and self.random.random() < 0.3:
            self._multiple([self._output() for _ in range(3)], SOURCE, True)
        else:
            self._transfer(self._output(), SOURCE, True, self.size)

    def _store(self):
        if self.size == 4 and self.random.random() < 0.3:
            self._multiple([self._input() for _ in range(3)], DESTINATION, False)
        else:
            self._transfer(self._input(), DESTINATION, False, self.size)

    def _look_up(self):
        """In a table at one of the pointers."""
        index, table = self._input(), self.random.choice((SOURCE, DESTINATION))
        result, amount = self._output(), self.random.choice((24, 27, 30))
        if self.thumb:
            self.code.emit(0x0800 | amount << 6 | index << 3 | result)  # lsr
            self.code.emit(self.random.choice((0x5C00, 0x5600)) | result << 6 | table << 3 | result)
        else:
            offset = shifted(index, arm.LSR, amount)
            self.code.always(0x07D00000 | table << 16 | result << 12 | offset)  # ldrb

    def _multiply(self):
        factor, addend = self._input(), self._input()
        multiplier = FIXED if self.random.random() < 0.9 else self._input()
        result = self._output()
        if self.thumb:
            self.code.emit(multiplier << 3 | result)  # movs
            self.code.emit(0x4340 | factor << 3 | result)
        else:
            accumulates = self.random.choice((0, 1 << 21 | addend << 12))
            self.code.always(0x90 | accumulates | result << 16 | multiplier << 8 | factor)

    def _compute(self):
        random, first, second = self.random, self._input(), self._input()
        if self.thumb:
            shift = random.randrange(3) << 11 | random.randrange(32) << 6
            total = 0x1800 | random.randrange(4) << 9 | second << 6
            result = self._output()
            self.code.emit(random.choice((shift, total)) | first << 3 | result)
            if random.getrandbits(1):
                self.code.emit(
                    0x4000 | random.choice((0, 1, 9, 12, 14, 15)) << 6 | second << 3 | result
                )
            return
        shift = shifted(second, random.choice((0, 0, 1, 2) * 4 + (3,)), random.randrange(32))
        operand = random.choice((second, shift, shift, IMMEDIATE | random.getrandbits(12)))
        operation = random.choice((*range(16), *range(5), *range(5), *range(12, 16)))
        result = self._output() if operation not in range(8, 12) else 0
        self.code.always(alu(operation, result, first, operand, random.random() < 0.2))

    def _clamp(self):
        random, value = self.random, self._input()
        limit = random.choice((self._input(), IMMEDIATE | random.choice((0, 1, 0x80, 0x102))))
        self.code.always(alu(random.choice((arm.CMP, arm.CMN)), 0, value, limit))
        operation = random.choice((arm.MOV, arm.MVN, arm.ADD, arm.EOR))
        result = random.choice([*self.known[1:], 4])
        self.code.emit(random.randrange(ALWAYS) << 28 | alu(operation, result, value, limit))

    def _count(self):
        """Returns the condition on which it goes round."""
        code, random = self.code, self.random
        turns, step = random.choice((3, 20, 70, 70, 300, 1500)), random.choice((1, 1, 3, 4, 32))
        style = random.randrange(4)
        if style == 0:
            self.registers[COUNT] = self.registers[DESTINATION] + (4 if self.up else -4) * turns
            code.compare(DESTINATION, COUNT)
            return random.choice((NE, CC, LT, LS, LE, MI) if self.up else (NE, HI, GT, CS, GE, PL))
        code.subtract(COUNT, step)
        # From some starts the counter changes its sign on the way.
        end = random.choice((0, 5, 0x7FFFFFF0, -20)) if style == 1 else 0
        self.registers[COUNT] = end + turns * step + random.choice((0, 0, 0, 1))
        if style == 1:
            self.registers[FIXED] = end
            code.compare(COUNT, FIXED)
        elif style == 2:
            code.compare_number(COUNT, random.randrange(3))
        return random.choice((NE, GT, GE, HI, CS, PL, random.randrange(ALWAYS)))
