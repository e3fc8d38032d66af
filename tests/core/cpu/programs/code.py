"""Machine code under construction: labels, literal pools, and what ARM and Thumb have in common."""

import struct
from dataclasses import dataclass

SP, LR, PC = 13, 14, 15
EQ, NE, CS, CC, MI, PL, VS, VC, HI, LS, GE, LT, GT, LE, ALWAYS = range(15)

# Random instructions write neither of these.
COUNTER = 7  # of the innermost loop
CHECKSUM = 11  # takes in other registers, so that a wrong value leaves a trace

EDGES = (0, 1, 2, 31, 32, 33, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF, 0xFFFFFF, 0x7FFFFFFF)


def random_word(random):
    """Often a value at which a flag, a shift or a multiplication's length changes."""
    value = random.choice(EDGES) if random.random() < 0.5 else random.getrandbits(32)
    return value ^ random.choice((0, 0, 0xFFFFFFFF))


def mask_of(registers):
    return sum(1 << register for register in set(registers))


@dataclass
class Label:
    address: int | None = None


class Code:
    """A run of code at a known address. `Arm` and `Thumb` add the instructions."""

    size: int  # of an opcode
    data_registers: tuple[int, ...]

    def __init__(self, random, address):
        self.random = random
        self.start = address
        self.thumb = self.size == 2
        self.bytes = bytearray()
        self.literals = []  # (label, value) pairs that wait for a pool
        self.fixups = []

    @property
    def here(self):
        return self.start + len(self.bytes)

    def emit(self, opcode, size=None):
        """`opcode` may be a function of its own address, called once all labels are placed."""
        size = size or self.size
        if callable(opcode):
            self.fixups.append((len(self.bytes), size, opcode))
            opcode = 0
        self.bytes += opcode.to_bytes(size, "little")

    def place(self, label=None):
        label = label or Label()
        label.address = self.here
        return label

    def constant(self, register, value):
        """Loads a number, or what a function returns once all labels are placed."""
        label = Label()
        self.literals.append((label, value))
        self.emit(lambda at: self.literal_load(register, at, label.address))

    def pool(self):
        self.bytes += bytes(-self.here % 4)
        for label, value in self.literals:
            self.place(label)
            self.emit((lambda _, late=value: late()) if callable(value) else value % 2**32, 4)
        self.literals = []

    def finish(self):
        self.pool()
        for offset, size, opcode in self.fixups:
            struct.pack_into(
                "<H" if size == 2 else "<I", self.bytes, offset, opcode(self.start + offset)
            )
        return bytes(self.bytes)

    def register(self):
        return self.random.choice(self.data_registers)

    def registers(self, count):
        return self.random.sample(self.data_registers, count)

    def poke(self, address, value, size=2):
        base, source = self.registers(2)
        self.constant(base, address)
        self.constant(source, value)
        self.store(source, base, size)
