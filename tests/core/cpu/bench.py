"""Runs a few opcodes on a bare machine."""

import struct

from gbaemu import GBA
from gbaemu._scripting.triggers import Cycle

CODE, DATA = 0x03000100, 0x02000100
STAY, THUMB_STAY, NOP = 0xEAFFFFFE, 0xE7FE, 0xE1A00000
USER, FIQ, IRQ, SUPERVISOR, ABORT, UNDEFINED, SYSTEM = 0x10, 0x11, 0x12, 0x13, 0x17, 0x1B, 0x1F
NO_IRQ, THUMB = 0x80, 0x20


class Bench:
    """A machine whose every vector stays put, with the bytes 0x80, 0x81 and so on at DATA."""

    def __init__(self, shortcuts):
        stay = struct.pack("<I", STAY)
        self.gba = GBA(stay * 64, bios=stay * 0x1000)
        self.gba._shortcuts = shortcuts
        self.cpu, self.words = self.gba.cpu, self.gba.mem.u32
        self.gba.mem.write(DATA, bytes(range(0x80, 0x100)))

    def run(self, *opcodes, thumb=False, at=CODE, **registers):
        layout, stay = ("H", THUMB_STAY) if thumb else ("I", STAY)
        self.gba.mem.write(at, struct.pack(f"<{len(opcodes) + 16}{layout}", *opcodes, *[stay] * 16))
        self.cpu.thumb = thumb
        for name, value in {**registers, "pc": at}.items():
            setattr(self.cpu, name, value)
        self.gba.run_until(Cycle(self.gba.cycles + 500), render=False)
        return self.cpu


def enter(mode):
    return 0xE321F000 | mode  # msr cpsr_c, #mode
