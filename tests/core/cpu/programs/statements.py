"""The pieces that a random function is made of. Each ends, whatever the registers hold."""

from tests.core.cpu.programs import layout
from tests.core.cpu.programs.code import (
    ALWAYS,
    CHECKSUM,
    COUNTER,
    EQ,
    GT,
    LR,
    NE,
    Label,
    random_word,
)
from tests.core.cpu.programs.layout import DISPSTAT, DMA, IME, IO, TIMERS, VCOUNT, WAITCNT

FUNCTION_BYTES = 1500  # no statement begins after this many, so that a Thumb branch spans them all
POOL_INTERVAL = 300
DMA_ON, DMA_IRQ, DMA_WORDS, DMA_REPEATS = 0x8000, 0x4000, 0x400, 0x200


class Function:
    """Writes one function into `code`. It may call `callees`, which are Functions already."""

    def __init__(self, code, weights, callees):
        self.code, self.random, self.weights = code, code.random, weights
        self.entry = code.here | code.thumb
        self.interworks = self.random.random() < 0.6
        self.callees = [f for f in callees if f.interworks or f.code.thumb == code.thumb]
        self.depth = 0
        self.repeats = 1  # how often the statement in hand runs in one call
        self.cost = 0  # roughly, the statements that one call runs
        self.last_pool = code.here
        self.variable_label = Label()

        code.push(COUNTER, LR)
        self.block(self.random.choice((3, 10, 40)))
        code.leave(self.interworks)
        code.pool()
        code.place(self.variable_label)
        code.emit(0, 4)

    def block(self, count):
        code = self.code
        for statement in self.random.choices(list(self.weights), self.weights.values(), k=count):
            if len(code.bytes) > FUNCTION_BYTES:
                return
            if code.here - self.last_pool > POOL_INTERVAL:
                onwards = Label()
                code.branch(onwards)
                code.pool()
                self.last_pool = code.place(onwards).address
            self.cost += self.repeats
            getattr(self, statement)()
            if self.random.random() < 0.5:
                code.absorb(code.register())

    def straight(self, count):
        for _ in range(count):
            self.code.emit(self.code.random_alu())

    # ---- Computing ----

    def arithmetic(self):
        self.straight(self.random.choice((1, 2, 3, 5, 8, 30)))

    def new_value(self):
        self.code.constant(self.code.register(), random_word(self.random))

    def multiply(self):
        for _ in range(self.random.randint(1, 4)):
            self.code.multiply()
            self.straight(self.random.randrange(3))

    def status(self):
        self.code.status()

    # ---- Memory ----

    def _transfers(self, places, stores):
        address = self.random.choice(places) + self.random.choice((0, 0, 0, 0, 4, 8, 1, 2))
        self.code.transfers(address, self.random.randint(1, 6), stores)

    def ram(self):
        self._transfers(layout.RAM_DATA, True)

    def video(self):
        self._transfers(layout.VIDEO_DATA, True)

    def cartridge(self):
        self._transfers(layout.ROM_DATA, False)

    def odd_reads(self):
        self._transfers((*layout.ODD_READS, self.code.here), False)

    def odd_writes(self):
        self._transfers(layout.ODD_WRITES, True)

    def stack(self):
        self.code.stack_traffic()

    def own_variable(self):
        """Data that lies right after the code."""
        code = self.code
        base = code.register()
        code.constant(base, lambda: self.variable_label.address)
        code.store(code.register(), base)
        code.load(code.register(), base)

    def patch_own_code(self):
        """Flips an instruction between two opcodes: just before the store, or in the pipeline."""
        code, random = self.code, self.random
        skip = code.branch_opcode(random.randrange(ALWAYS + 1), 2 * code.size)
        opcodes = code.random_alu(), random.choice((code.random_alu(), code.random_alu(), skip))
        slot, behind = Label(), random.random() < 0.3

        def write_slot():
            code.place(slot)
            code.emit(opcodes[0])
            self.straight(1)

        if behind:
            write_slot()
        base, opcode, change = code.registers(3)
        code.constant(base, lambda: slot.address)
        code.constant(change, opcodes[0] ^ opcodes[1])
        code.load(opcode, base, code.size)
        code.exclusive_or(opcode, change)
        style = random.randrange(5)
        if style == 0:
            code.constant(base, layout.PATCH)
            code.store(opcode, base, code.size)
            self._start_dma(3, layout.PATCH, lambda: slot.address, 1, DMA_WORDS * (not code.thumb))
        elif style == 1 and not code.thumb:
            code.store_multiple(base, [opcode])
        else:
            code.store(opcode, base, code.size)
        if not behind:
            self.straight(random.randrange(5))
            write_slot()

    # ---- Control flow ----

    def _random_test(self):
        code = self.code
        style = self.random.randrange(3)
        if style == 0:
            code.compare(*code.registers(2))
        elif style == 1:
            code.compare_number(code.register(), self.random.choice((0, 1, 128)))
        return self.random.randrange(ALWAYS + 1)

    def skip(self):
        onwards = Label()
        self.code.branch(onwards, self._random_test())
        self.straight(self.random.randrange(5))
        self.code.place(onwards)

    def ladder(self):
        """Many branches in a row, of which none is taken if the first is not."""
        onwards, condition = Label(), self._random_test()
        for _ in range(self.random.choice((3, 40))):
            self.code.branch(onwards, condition)
        self.code.place(onwards)

    def conditional(self):
        if self.depth < 3:
            onwards = Label()
            self.code.branch(onwards, self._random_test(), far=True)
            self.depth += 1
            self.block(self.random.randint(1, 4))
            self.depth -= 1
            self.code.place(onwards)

    def loop(self):
        code, turns = self.code, self.random.choice((2, 3, 5, 12))
        if self.depth >= 3 or self.repeats * turns > 40:
            return
        code.push(COUNTER)
        code.constant(COUNTER, turns)
        top = code.place()
        self.depth, self.repeats = self.depth + 1, self.repeats * turns
        self.block(self.random.randrange(5))
        self.depth, self.repeats = self.depth - 1, self.repeats // turns
        code.subtract(COUNTER, 1)
        if self.random.getrandbits(1):
            code.compare_number(COUNTER, 0)
        code.branch(top, self.random.choice((NE, GT)), far=code.here - top.address > 240)
        code.pop(COUNTER)

    def call(self):
        affordable = [callee for callee in self.callees if callee.cost * self.repeats < 300]
        if affordable:
            callee = self.random.choice(affordable)
            self.cost += callee.cost * self.repeats
            self.code.call(callee.entry)

    def computed_jump(self):
        self.code.computed_jump()

    def bios_call(self):
        code, random = self.code, self.random
        number = random.choice((0x06, 0x08, 0x09, 0x0B, 0x0C))  # arithmetic and copies
        if number == 0x06:
            code.constant(1, random_word(random) | 1)
        elif number >= 0x0B:
            code.constant(0, random.choice(layout.RAM_DATA + layout.ROM_DATA))
            code.constant(1, random.choice(layout.RAM_DATA + layout.VIDEO_DATA))
            code.constant(2, random.randint(1, 24) | random.choice((0, 1 << 24, 1 << 26)))
        code.swi(number)

    # ---- Waiting ----

    def _wait_for_change(self, address, size, mask=None):
        code = self.code
        base, first, latest, bits = code.registers(4)
        code.constant(base, address)
        code.constant(bits, mask or 0)
        code.load(first, base, size)
        top, done = code.place(), Label()
        if self.random.random() < 0.3:
            code.constant(base, address)
        code.load(latest, base, size)
        if self.random.random() < 0.2:
            code.absorb(latest)  # it looks like a wait, but no turn may be skipped
        if mask:
            code.exclusive_or(latest, first)
            code.test(latest, bits)
        else:
            code.compare(latest, first)
        if self.random.getrandbits(1):
            code.branch(top, EQ)
        else:
            code.branch(done, NE)
            code.branch(top)
        code.place(done)
        self.cost += 20 * self.repeats

    def wait_on_ram(self):
        self._wait_for_change(layout.TICKS, self.random.choice((1, 2, 4)))

    def wait_on_io(self):
        waits = (VCOUNT, 2), (VCOUNT, 1), (DISPSTAT, 2, 2), (DISPSTAT, 4), (TIMERS, 2, 0x100)
        self._wait_for_change(*self.random.choice((*waits, (TIMERS + 4, 2))))

    def halt(self):
        self.code.swi(0x02)
        self.cost += 20 * self.repeats

    # ---- Devices ----

    def read_io(self):
        self._transfers((IO, IO + 0x60, DMA, TIMERS, IO + 0x130, IO + 0x200), False)

    def _write_any(self, first, end):
        code, size = self.code, self.random.choice((1, 2, 2, 4))
        base, value = code.registers(2)
        code.constant(base, IO + self.random.randrange(first, end, size))
        code.move(value, CHECKSUM)
        code.store(value, base, size)

    def write_display(self):
        self._write_any(*self.random.choice(((0, 8), (8, 0x58), (8, 0x58))))

    def write_sound(self):
        self._write_any(0x60, 0xA8)

    def write_timer(self):
        """Timers 0 and 1 keep running, since waits rely on them."""
        random = self.random
        control = random.choice((0, 0x80, 0x80, 0x81, 0x82, 0x84))
        period = random.choice((1, 2, 7, 100, 3000))
        if period > 2000 or control == 0x84:
            control |= random.choice((0, 0x40))
            period = max(period, 7)
        self.code.poke(TIMERS + random.choice((8, 12)), control << 16 | 0x10000 - period, 4)

    def write_waitcnt(self):
        self.code.poke(WAITCNT, layout.random_waitcnt(self.random))

    def mask_interrupts(self):
        code = self.code
        if code.thumb or self.random.getrandbits(1):
            code.poke(IME, 0)
        else:
            base, value = code.registers(2)
            code.constant(base, IME)
            code.constant(value, 0)
            code.swap(value, value, base, self.random.choice((1, 4)))
            code.absorb(value)
        self.arithmetic()
        code.poke(IME, 1)

    def _start_dma(self, channel, source, destination, count, control):
        code, registers = self.code, DMA + 12 * channel
        code.poke(registers + 10, 0)
        if self.random.getrandbits(1):
            for register, value in enumerate(
                (source, destination, (DMA_ON | control) << 16 | count, registers)
            ):
                code.constant(register, value)
            code.store_multiple(3, [0, 1, 2])
        else:
            code.poke(registers, source, 4)
            code.poke(registers + 4, destination, 4)
            code.poke(registers + 8, (DMA_ON | control) << 16 | count, 4)

    def dma(self):
        random = self.random
        source = random.choice(layout.RAM_DATA + layout.ROM_DATA + layout.VIDEO_DATA + (TIMERS,))
        destination = random.choice(layout.RAM_DATA + layout.VIDEO_DATA)
        control = random.choice((0, DMA_WORDS)) | random.choice((0, DMA_IRQ))
        control |= random.choice((0, 0, 1, 2)) << 7  # how the source moves
        if random.random() < 0.7:
            control |= random.choice((0, 0, 1, 2, 3)) << 5
            self._start_dma(
                random.choice((0, 3, 3)),
                source,
                destination,
                random.choice((1, 2, 9, 100)),
                control,
            )
            return
        # At each HBlank or VBlank, with a destination that starts anew.
        control |= (
            random.choice((0x1000, 0x2000, 0x2000)) | random.choice((0, DMA_REPEATS)) | 3 << 5
        )
        destination = random.choice((destination, IO + 0x10, IO + 0x28))
        self._start_dma(random.choice((0, 2)), source, destination, random.randint(1, 4), control)


# How often each is chosen, in a program that has it at all.
WEIGHTS = {
    "arithmetic": 12,
    "new_value": 4,
    "multiply": 4,
    "status": 3,
    "ram": 10,
    "video": 3,
    "cartridge": 4,
    "odd_reads": 2,
    "odd_writes": 1,
    "stack": 3,
    "own_variable": 1,
    "patch_own_code": 3,
    "skip": 6,
    "ladder": 2,
    "conditional": 3,
    "loop": 4,
    "call": 4,
    "computed_jump": 2,
    "bios_call": 1,
    "wait_on_ram": 0.5,
    "wait_on_io": 0.7,
    "halt": 0.3,
    "read_io": 2,
    "write_display": 1,
    "write_sound": 1,
    "write_timer": 1,
    "write_waitcnt": 0.5,
    "mask_interrupts": 1,
    "dma": 1.5,
}
