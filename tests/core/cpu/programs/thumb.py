"""Thumb encodings, from GBATEK's "THUMB Opcodes"."""

from tests.core.cpu.programs.code import ALWAYS, CHECKSUM, COUNTER, LR, PC, Code, Label, mask_of

EOR, TST, CMP, MUL = 1, 8, 10, 13
ADD_HIGH, CMP_HIGH, MOV_HIGH, BX = range(4)
LOAD = 1 << 11
BY_OFFSET = {4: 0x6000, 1: 0x7000, 2: 0x8000}


def alu(operation, rd, rs):
    return 0x4000 | operation << 6 | rs << 3 | rd


def high(operation, rd, rs):
    return 0x4400 | operation << 8 | (rd & 8) << 4 | rs << 3 | rd & 7


class Thumb(Code):
    size = 2
    data_registers = (0, 1, 2, 3, 4, 5, 6)

    # ---- Particular instructions ----

    def literal_load(self, register, at, literal):
        words = (literal - (at + 4 & ~3)) // 4
        assert 0 <= words < 256
        return 0x4800 | register << 8 | words

    def load(self, rd, rn, size=4):
        self.emit(BY_OFFSET[size] | LOAD | rn << 3 | rd)

    def store(self, rd, rn, size=4):
        self.emit(BY_OFFSET[size] | rn << 3 | rd)

    def store_multiple(self, rn, registers):
        self.emit(0xC000 | rn << 8 | mask_of(registers))

    def push(self, *registers):
        self.emit(0xB400 | mask_of(min(register, 8) for register in registers))

    def pop(self, *registers):
        self.emit(0xBC00 | mask_of(min(register, 8) for register in registers))

    def move(self, rd, rm):
        self.emit(high(MOV_HIGH, rd, rm))

    def add(self, rd, rm):
        self.emit(high(ADD_HIGH, rd, rm))

    def exclusive_or(self, rd, rm):
        self.emit(alu(EOR, rd, rm))

    def keep_low_bits(self, rd, count, then_shift=0):
        self.emit(0x0000 | 32 - count << 6 | rd << 3 | rd)
        self.emit(0x0800 | 32 - count - then_shift << 6 | rd << 3 | rd)

    def subtract(self, rd, number):
        self.emit(0x3800 | rd << 8 | number)

    def compare(self, rn, rm):
        self.emit(alu(CMP, rn, rm))

    def compare_number(self, rn, number):
        self.emit(0x2800 | rn << 8 | number)

    def test(self, rn, rm):
        self.emit(alu(TST, rn, rm))

    def absorb(self, register):
        self.add(CHECKSUM, register)

    def branch_opcode(self, condition, distance):
        limit, form = (2048, 0xE000) if condition == ALWAYS else (256, 0xD000 | condition << 8)
        assert -limit <= distance - 4 < limit
        return form | (distance - 4) // 2 % limit

    def branch(self, label, condition=ALWAYS, far=False):
        if far and condition != ALWAYS:
            self.emit(self.branch_opcode(condition ^ 1, 4))
            condition = ALWAYS
        self.emit(lambda at: self.branch_opcode(condition, label.address - at))

    def exchange(self, register):
        self.emit(high(BX, 0, register))

    def swi(self, number):
        self.emit(0xDF00 | number)

    def _link(self, target):
        distance = target - self.here - 4
        self.emit(0xF000 | distance >> 12 & 0x7FF)
        self.emit(0xF800 | distance >> 1 & 0x7FF)

    def call(self, target):
        if target & 1 and abs(target - self.here) < 0x3FFF00:
            self._link(target - 1)
            return
        register, onwards = self.register(), Label()
        self.constant(register, target)
        self._link(self.here + 6)
        self.branch(onwards)
        self.exchange(register)
        self.place(onwards)

    def leave(self, interworks):
        """Returns from a function that pushed COUNTER and LR."""
        style = 0 if interworks else self.random.randrange(3)
        if style == 1:
            self.pop(COUNTER, PC)
            return
        register = self.register()
        self.pop(COUNTER)
        self.pop(register)
        self.emit(high(MOV_HIGH, PC, register) if style == 2 else high(BX, 0, register))

    # ---- Random ones ----

    def random_alu(self):
        choice, bits = self.random.choice, self.random.getrandbits
        rd, rs = self.register(), bits(3)
        return choice(
            (
                self.random.randrange(3) << 11 | bits(5) << 6 | rs << 3 | rd,  # shifts
                0x1800 | bits(5) << 6 | rs << 3 | rd,  # add and subtract
                0x2000 | bits(2) << 11 | rd << 8 | bits(8),
                alu(bits(4), rd, rs),
                alu(bits(4), rd, rs),
                high(self.random.randrange(3), choice((rd, rd, 8, 9, 10, 12, LR)), bits(4)),
                choice((high(MOV_HIGH, rd, CHECKSUM), 0xA000 | bits(1) << 11 | rd << 8 | bits(8))),
            )
        )

    def multiply(self):
        self.emit(alu(MUL, self.register(), self.register()))

    def status(self):
        """Thumb has no MRS, but ADC reads the carry."""
        register = self.register()
        self.emit(alu(5, register, register))
        self.absorb(register)

    def transfers(self, address, count, stores):
        """Accesses near `address`: each is at most 128 bytes from the one before."""
        random = self.random
        base, index = self.registers(2)
        others = [register for register in self.data_registers if register not in (base, index)]
        self.constant(base, address)
        self.keep_low_bits(index, 4, random.choice((0, 1, 2, 2)))
        for left in reversed(range(count)):
            load = LOAD if not stores or random.random() < 0.5 else 0
            candidates = range(8) if not load else others if left else self.data_registers
            rd = random.choice(candidates)
            style = random.randrange(5)
            if style < 2:
                form = BY_OFFSET[random.choice((1, 2, 4))] | random.getrandbits(5) << 6
                self.emit(form | load | base << 3 | rd)
            elif style < 4:
                operation = random.randrange(3, 8) if load else random.randrange(3)
                self.emit(0x5000 | operation << 9 | index << 6 | base << 3 | rd)
            else:
                registers = random.sample(candidates, random.randint(1, len(candidates)))
                self.emit(0xC000 | load | base << 8 | mask_of(registers))

    def stack_traffic(self):
        count = self.random.randint(1, 6)
        self.push(*self.registers(count))
        for load in (0, LOAD):
            self.emit(0x9000 | load | self.register() << 8 | self.random.randrange(count))
        if self.random.getrandbits(1):
            self.pop(*self.registers(count))
        else:
            self.emit(0xB000 | count)  # add sp

    def computed_jump(self):
        """Goes to one of the next four instructions, by a register."""
        register = self.register()
        self.keep_low_bits(register, 2, 1)
        self.add(PC, register)
        for _ in range(5):
            self.emit(self.random_alu())
