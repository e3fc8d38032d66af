"""ARM encodings, from GBATEK's "ARM Opcodes"."""

from tests.core.cpu.programs.code import ALWAYS, CHECKSUM, COUNTER, LR, PC, SP, Code, Label, mask_of

AND, EOR, SUB, RSB, ADD, ADC, SBC, RSC, TST, TEQ, CMP, CMN, ORR, MOV, BIC, MVN = range(16)
LSL, LSR, ASR, ROR = range(4)
IMMEDIATE = 1 << 25
BEFORE, UP, BYTE, USER_BANK, WRITE_BACK, LOAD = 1 << 24, 1 << 23, 1 << 22, 1 << 22, 1 << 21, 1 << 20
AL = ALWAYS << 28
SYSTEM_MODE, NO_IRQ = 0x1F, 0x80


def alu(operation, rd, rn, operand, flags=False):
    flags |= TST <= operation <= CMN
    return operation << 21 | flags << 20 | rn << 16 | rd << 12 | operand


def shifted(rm, shift, amount):
    return amount << 7 | shift << 5 | rm


def half_transfer(kind, offset):
    """`kind` is 1 for a halfword, 2 for a signed byte and 3 for a signed halfword."""
    return 1 << 22 | 0x90 | kind << 5 | (offset & 0xF0) << 4 | offset & 0xF


class Arm(Code):
    size = 4
    data_registers = (0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12)

    def always(self, opcode):
        self.emit(AL | opcode)

    def condition(self):
        return self.random.randrange(16) << 28 if self.random.random() < 0.25 else AL

    def sometimes(self, opcode):
        self.emit(self.condition() | opcode)

    # ---- Particular instructions ----

    def literal_load(self, register, at, literal):
        distance = literal - at - 8
        return 0xE51F0000 | UP * (distance >= 0) | register << 12 | abs(distance)

    def _plain_transfer(self, rd, rn, size, load):
        form = {1: 1 << 26 | BYTE, 2: half_transfer(1, 0), 4: 1 << 26}[size]
        self.always(form | BEFORE | UP | load | rn << 16 | rd << 12)

    def load(self, rd, rn, size=4):
        self._plain_transfer(rd, rn, size, LOAD)

    def store(self, rd, rn, size=4):
        self._plain_transfer(rd, rn, size, 0)

    def store_multiple(self, rn, registers):
        self.always(0x08800000 | rn << 16 | mask_of(registers))

    def swap(self, rd, rm, rn, size=4):
        self.always(0x01000090 | BYTE * (size == 1) | rn << 16 | rd << 12 | rm)

    def push(self, *registers):
        self.always(0x092D0000 | mask_of(registers))

    def pop(self, *registers):
        self.always(0x08BD0000 | mask_of(registers))

    def move(self, rd, rm):
        self.always(alu(MOV, rd, 0, rm))

    def add(self, rd, rm):
        self.always(alu(ADD, rd, rd, rm))

    def exclusive_or(self, rd, rm):
        self.always(alu(EOR, rd, rd, rm))

    def keep_low_bits(self, rd, count):
        self.always(alu(AND, rd, rd, IMMEDIATE | (1 << count) - 1))

    def subtract(self, rd, number):
        self.always(alu(SUB, rd, rd, IMMEDIATE | number, True))

    def compare(self, rn, rm):
        self.always(alu(CMP, 0, rn, rm))

    def compare_number(self, rn, number):
        self.always(alu(CMP, 0, rn, IMMEDIATE | number))

    def test(self, rn, rm):
        self.always(alu(TST, 0, rn, rm))

    def absorb(self, register):
        self.always(alu(ADD, CHECKSUM, register, shifted(CHECKSUM, ROR, 7)))

    def branch_opcode(self, condition, distance):
        return condition << 28 | 0x0A000000 | (distance - 8) // 4 & 0xFFFFFF

    def branch(self, label, condition=ALWAYS, far=False):
        self.emit(lambda at: self.branch_opcode(condition, label.address - at))

    def exchange(self, register):
        self.always(0x012FFF10 | register)

    def swi(self, number):
        self.always(0x0F000000 | number << 16)

    def set_control(self, control):
        self.always(0x0321F000 | control)

    def call(self, target):
        distance = target - self.here
        if not target & 1 and abs(distance) < 0x1FFFF00 and self.random.random() < 0.7:
            self.sometimes(1 << 24 | self.branch_opcode(0, distance))
            return
        register = self.register()
        self.constant(register, target)
        self.move(LR, PC)
        self.sometimes(0x012FFF10 | register)

    def leave(self, interworks):
        """Returns from a function that pushed COUNTER and LR."""
        style = 0 if interworks else self.random.randrange(4)
        if style == 1:
            self.pop(COUNTER, PC)
        elif style == 2:
            self.pop(COUNTER)
            self.always(0x049D0004 | PC << 12)  # ldr pc, [sp], #4
        else:
            self.pop(COUNTER, LR)
            self.always(alu(MOV, PC, 0, LR) if style == 3 else 0x012FFF10 | LR)

    # ---- Random ones ----

    def source(self):
        rare = self.random.random() < 0.2
        return (
            self.random.choice((PC, SP, LR, CHECKSUM, CHECKSUM, COUNTER))
            if rare
            else self.register()
        )

    def random_operand(self):
        choice, bits = self.random.choice, self.random.getrandbits
        return choice(
            (
                IMMEDIATE | bits(8),
                IMMEDIATE | bits(12),
                self.source(),
                shifted(self.source(), bits(2), choice((0, 1, 31, bits(5), bits(5)))),
                self.register() << 8 | bits(2) << 5 | 0x10 | self.source(),
            )
        )

    def random_alu(self):
        bits = self.random.getrandbits
        return self.condition() | alu(
            bits(4), self.register(), self.source(), self.random_operand(), bits(1)
        )

    def multiply(self):
        form = self.random.choice((0, 0, 1, 4, 5, 6, 7)) << 21 | self.random.getrandbits(1) << 20
        rd, rn = self.register(), self.register()
        self.sometimes(form | rd << 16 | rn << 12 | self.source() << 8 | 0x90 | self.source())

    def status(self):
        random = self.random
        style = random.randrange(4)
        if style == 0:
            register = self.register()
            self.sometimes(0x010F0000 | random.getrandbits(1) << 22 | register << 12)  # mrs
            self.absorb(register)
        elif style == 1:  # msr cpsr_f
            self.sometimes(
                0x0128F000
                | random.choice((self.register(), IMMEDIATE | 0x400 | random.getrandbits(8)))
            )
        else:
            mode = random.choice((0x11, 0x12, 0x13, 0x17, 0x1B, SYSTEM_MODE, SYSTEM_MODE))
            self.set_control(mode | random.choice((0, NO_IRQ)))
            for _ in range(random.randrange(12)):
                self.emit(self.random_alu())
            if style == 3 and mode not in (0x12, SYSTEM_MODE):
                self._return_from_exception()
            else:
                self.set_control(SYSTEM_MODE)

    def _return_from_exception(self):
        self.always(0x0361F000 | SYSTEM_MODE)  # msr spsr_c
        self.always(0x0168F000 | self.register())  # msr spsr_f
        self.move(LR, PC)
        self.always(alu(MOV, PC, 0, LR, True))

    def transfers(self, address, count, stores):
        """Accesses near `address`: each is at most 128 bytes from the one before."""
        random = self.random
        base, index = self.registers(2)
        others = [register for register in self.data_registers if register not in (base, index)]
        self.constant(base, address)
        self.keep_low_bits(index, 4)
        for left in reversed(range(count)):
            load = LOAD if not stores or random.random() < 0.5 else 0
            rd = random.choice(others if left else self.data_registers)
            if not load and random.random() < 0.3:
                rd = self.source()
            indexing = random.choice((BEFORE, BEFORE, BEFORE, BEFORE | WRITE_BACK, 0, WRITE_BACK))
            common = indexing | random.choice((UP, UP, 0)) | load | base << 16
            offset = random.randrange(64) & random.choice((~3, ~3, ~1, ~0))
            style = random.randrange(9)
            if style < 2:
                form = 1 << 26 | offset | random.choice((0, 0, BYTE))
            elif style < 4:
                shift = random.choice(
                    ((LSL, 0), (LSL, 2), (LSL, 2), (LSL, 3), (LSR, 1), (ASR, 2), (LSR, 0))
                )
                form = 3 << 25 | shifted(index, *shift) | random.choice((0, 0, BYTE))
            elif style < 7:
                kind = random.randint(1, 3) if load else 1
                form = half_transfer(kind, offset) if style < 6 else 0x90 | kind << 5 | index
            elif style == 7 or not stores:
                self._transfer_multiple(base, load, others if left else self.data_registers)
                continue
            else:  # swp
                swapped = random.choice(others) << 12 | self.register()
                self.sometimes(0x01000090 | random.choice((0, BYTE)) | base << 16 | swapped)
                continue
            self.sometimes(common | form | rd << 12)

    def _transfer_multiple(self, base, load, candidates):
        random = self.random
        candidates = candidates if load else range(16)
        registers = random.sample(candidates, random.randint(1, len(candidates)))
        options = (
            random.choice((0, BEFORE)) | random.choice((0, UP)) | random.choice((0, WRITE_BACK))
        )
        if random.random() < 0.1:
            options |= USER_BANK
        self.sometimes(1 << 27 | options | load | base << 16 | mask_of(registers))

    def stack_traffic(self):
        count = self.random.randint(1, len(self.data_registers))
        self.push(*self.registers(count))
        self.emit(self.random_alu())
        self.pop(*self.registers(count))

    def computed_jump(self):
        """Goes to one of the next four instructions, by a register."""
        register = self.register()
        self.keep_low_bits(register, 2)
        cases = [Label() for _ in range(4)]
        style = self.random.randrange(3)
        if style == 0:
            self.sometimes(alu(ADD, PC, PC, shifted(register, LSL, 2)))
            self.emit(self.random_alu())
        elif style == 1:  # every other target is misaligned
            self.always(alu(ADD, register, PC, shifted(register, LSL, 1)))
            self.exchange(register)
        else:
            self.sometimes(0x0790F000 | PC << 16 | shifted(register, LSL, 2))  # ldr pc
            self.branch(cases[0])
            for case in cases:
                self.emit(lambda _, case=case: case.address)
        for case in cases:
            self.place(case)
            self.emit(self.random_alu())
        if style == 1:
            self.always(alu(BIC, PC, PC, 1 << 25 | 3))  # or no later literal would be found
            self.emit(self.random_alu())
