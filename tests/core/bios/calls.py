"""Makes BIOS calls from a guest program, and gives what each left in the registers."""

import struct
from enum import IntEnum
from typing import NamedTuple

from tests.roms import Guest

# Memory that the guest program does not use.
IWRAM = 0x03001000
EWRAM = 0x02010000
VRAM = 0x06000000

NOP = 0xE1A00000
SWI = 0xEF000000
RETURN_ADDRESS = 0x170


class Call(IntEnum):
    REGISTER_RAM_RESET = 0x01
    DIV = 0x06
    DIV_ARM = 0x07
    SQRT = 0x08
    ARC_TAN = 0x09
    ARC_TAN2 = 0x0A
    CPU_SET = 0x0B
    CPU_FAST_SET = 0x0C
    CHECKSUM = 0x0D
    BG_AFFINE_SET = 0x0E
    OBJ_AFFINE_SET = 0x0F
    BIT_UNPACK = 0x10
    LZ77_WRAM = 0x11
    LZ77_VRAM = 0x12
    HUFFMAN = 0x13
    RL_WRAM = 0x14
    RL_VRAM = 0x15
    DIFF8_WRAM = 0x16
    DIFF8_VRAM = 0x17
    DIFF16 = 0x18
    SOUND_BIAS = 0x19
    SOUND_INIT = 0x1A
    SOUND_MODE = 0x1B
    SOUND_MAIN = 0x1C
    SOUND_VSYNC = 0x1D
    SOUND_CHANNEL_CLEAR = 0x1E
    MIDI_KEY_TO_FREQ = 0x1F
    MULTI_BOOT = 0x25
    SOUND_VSYNC_OFF = 0x28
    SOUND_VSYNC_ON = 0x29
    SOUND_JUMP_LIST = 0x2A


class Outcome(NamedTuple):
    r0: int
    r1: int
    r3: int
    cycles: int  # of the SWI instruction, for a caller in IWRAM


def unsigned(value):
    return value & 0xFFFFFFFF


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Caller:
    """One machine for one list of calls. `memory` maps addresses to what they hold beforehand."""

    def __init__(self, memory=None, entry="make_calls", **options):
        self.guest = Guest("bios/calls", entry, **options)
        self.gba = self.guest.gba
        for address, data in (memory or {}).items():
            self.gba.mem.write(address, data)

    def call_each(self, calls):
        """Makes each (number, r0, ...), and checks that it keeps r2, r4-r14 and the flags."""
        requests = [(NOP, 0, 0, 0, 0)]  # to calibrate the stopwatch
        for number, *arguments in calls:
            requests.append((SWI | number << 16, *map(unsigned, [*arguments, 0, 0, 0, 0][:4])))
        self.guest["mailbox_arguments"] = len(requests)
        data = b"".join(struct.pack("<5I", *request) for request in requests)
        self.gba.mem.write(self.guest.symbols["requests"], data)

        words = self.guest.run()
        overhead = words[4] - 1
        outcomes = []
        for index, request in enumerate(requests[1:], 1):
            r0, r1, r2, r3, stopwatch, changed = words[6 * index : 6 * index + 6]
            assert (r2, changed) == (request[3], 0), f"{request[0]:#x} changed a register"
            outcomes.append(Outcome(r0, r1, r3, stopwatch - overhead))
        return outcomes

    def call(self, number, *arguments):
        return self.call_each([(number, *arguments)])[0]

    def read(self, address, size):
        return self.gba.mem.read(address, size)
