"""Machines for the tests of the API, of states and of batches."""

import functools
import struct

from gbaemu import DEMO_ROM, GBA
from tests import roms

EWRAM, IWRAM, ROM = 0x02000000, 0x03000000, 0x08000000
FRAME_CYCLES = 228 * 1232
SPIN = 0xEAFFFFFE  # b .


def arm_program(*opcodes):
    """A ROM that begins with these ARM instructions and then spins."""
    return struct.pack(f"<{len(opcodes) + 1}I", *opcodes, SPIN).ljust(0x200, b"\0")


def busy(**options):
    """A machine at power-on whose program keeps every device busy."""
    return roms.Guest("states/busy", **options).gba


@functools.cache
def _race_state():
    gba = GBA(DEMO_ROM)
    gba.step(10)
    gba.press("START")
    gba.step(20)
    return gba.save_state()


def racing(**options):
    """The demo, in its road game."""
    gba = GBA(DEMO_ROM, **options)
    gba.load_state(_race_state())
    return gba


def digest(gba):
    return gba.save_state().digest
