"""Seeded random programs that run for ever: `Program(seed).rom` is a whole cartridge.

A program calls its functions in turn, under interrupts and DMA. Each leaves out a random half of
the kinds of statement, so that the rest meet more often.
"""

from random import Random

from tests.core.cpu.programs import layout
from tests.core.cpu.programs.arm import Arm
from tests.core.cpu.programs.code import LR, SP, Label, random_word
from tests.core.cpu.programs.layout import DMA, EWRAM, IO, IWRAM, ROM, TIMERS, VRAM
from tests.core.cpu.programs.statements import WEIGHTS, Function
from tests.core.cpu.programs.thumb import Thumb

HOMES = {
    "rom": ((ROM, ROM, 0x0A000000, 0x0C000000), layout.ROM_PAGES),
    "iwram": ((IWRAM, IWRAM, IWRAM, IWRAM + 0x8000), layout.IWRAM_PAGES),
    "ewram": ((EWRAM, EWRAM, EWRAM, EWRAM + 0x40000), layout.EWRAM_PAGES),
    "vram": ((VRAM,), layout.VRAM_PAGES),
}
START_UP = 0x7000
STORED_CODE = 0x8000  # what the start-up copies to RAM


class Program:
    """`homes` limits where its functions lie, and `waitcnt` fixes the wait states."""

    def __init__(self, seed, homes=None, waitcnt=None):
        self.random = random = Random(seed)
        self.weights = {name: n for name, n in WEIGHTS.items() if n > 9 or random.getrandbits(1)}
        if waitcnt is not None:
            self.weights.pop("write_waitcnt", None)
        self.waitcnt = layout.random_waitcnt(random) if waitcnt is None else waitcnt
        self.functions = []
        for base, page in self._choose_places(homes):
            kind = random.choice((Arm, Thumb))
            before = random.choice((0x800, 4 * random.randrange(12), 4 * random.randrange(100)))
            code = kind(random, base + page - before)
            self.functions.append(Function(code, self.weights, self.functions))
        self.rom = self._link()

    def _choose_places(self, homes):
        random = self.random
        if homes is None:
            homes = random.choice((["rom"], ["iwram"], ["rom", "iwram", "ewram"], list(HOMES)))
        places = [
            (random.choice(HOMES[home][0]), page) for home in homes for page in HOMES[home][1]
        ]
        return random.sample(places, min(len(places), 7))

    def _link(self):
        rom = bytearray(self.random.randbytes(0x1000)).ljust(0x21000, b"\xff")
        copies, stored = [], STORED_CODE
        handler = self._interrupt_handler()
        for code in (handler, *(function.code for function in self.functions)):
            body = code.finish()
            if code.start >= ROM:
                offset = code.start % 0x2000000
            else:
                offset, stored = stored, stored + len(body)
                copies.append((ROM + offset, code.start, len(body) // 4))
            rom[offset : offset + len(body)] = body
        start_up = self._start_up(copies, handler.start).finish()
        rom[START_UP : START_UP + len(start_up)] = start_up
        entry = Arm(self.random, ROM)
        entry.branch(Label(ROM + START_UP))
        rom[:0xC0] = entry.finish().ljust(0xC0, b"\0")
        return bytes(rom)

    def _interrupt_handler(self):
        """Notes when it was called and what it interrupted, and acknowledges every source."""
        code = Arm(self.random, self.random.choice((IWRAM + 0x100, IWRAM + 0x100, ROM + 0x7C00)))
        code.push(11)
        code.always(0x059DC018)  # ldr r12, [sp, #24]: the address that the BIOS will return to
        for register in (1, 2, 3, 4, 5, 6, 12):
            code.absorb(register)
        code.always(0x014F1000)  # mrs r1, spsr
        code.absorb(1)
        for address in (TIMERS, layout.TRACE):
            code.constant(0, address)
            code.load(1, 0)
            code.absorb(1)
        code.store(11, 0)
        self._count(code, layout.TICKS)
        code.constant(0, layout.IF)
        code.load(1, 0, 2)
        code.store(1, 0, 2)
        code.pop(11)
        code.exchange(LR)
        return code

    @staticmethod
    def _count(code, address):
        code.constant(0, address)
        code.load(1, 0)
        code.always(0x02811001)  # add r1, #1
        code.store(1, 0)

    def _start_up(self, copies, handler):
        random = self.random
        code = Arm(random, ROM + START_UP)
        code.poke(layout.WAITCNT, self.waitcnt)
        noise = [(ROM + 0x100, to, 0x100) for to in (0x05000000, VRAM, 0x07000000, 0x03006300)]
        for source, destination, words in copies + noise:
            code.poke(DMA + 36, source, 4)
            code.poke(DMA + 40, destination, 4)
            code.poke(DMA + 44, 0x84000000 | words, 4)
        code.constant(SP, random.choice(layout.STACKS))
        code.poke(layout.IRQ_HANDLER, handler, 4)
        code.poke(IO, random.getrandbits(16) & ~0x80)
        code.poke(layout.DISPSTAT, random.randrange(228) << 8 | random.getrandbits(3) << 3)
        code.poke(
            TIMERS,
            0xC0 << 16 | 0x10000 - random.choice((1500, 4000, 15000)) - random.randrange(99),
            4,
        )
        code.poke(TIMERS + 4, random.choice((0x80, 0x81, 0x82)) << 16, 4)
        if random.getrandbits(1):  # sampled sound, fed by DMA 1
            code.poke(IO + 0x84, 0x80)
            code.poke(IO + 0x82, 0x0B04)
            code.poke(DMA + 12, random.choice((ROM + 0x100, 0x03006300)), 4)
            code.poke(DMA + 16, IO + 0xA0, 4)
            code.poke(DMA + 22, 0xB640)
        code.poke(layout.IE, random.getrandbits(14) | 1 << 3)
        code.poke(layout.IME, 1)
        for register in code.data_registers:
            code.constant(register, random_word(random))

        top = code.place()
        for function in self.functions:
            self._call(code, function)
        self._count(code, layout.TURNS)
        code.branch(top)
        return code

    def _call(self, code, function):
        if not function.code.thumb or function.interworks:
            code.constant(12, function.entry)
            code.move(LR, 15)
            code.exchange(12)
            return
        # It returns in Thumb state, so it comes back through a `bx pc`.
        back = Label()
        code.constant(12, function.entry)
        code.constant(LR, lambda: back.address | 1)
        code.exchange(12)
        code.place(back)
        code.emit(0x4778)
