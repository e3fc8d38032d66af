"""Runs a case of tests/roms/hardware with and without the core's shortcuts."""

from bisect import bisect_left

from tests.roms import Guest, symbols

EWRAM, IWRAM, PALETTE, VRAM, OAM, ROM, SRAM = (area << 24 for area in (2, 3, 5, 6, 7, 8, 14))
DISPSTAT, VCOUNT, IF = 0x04000004, 0x04000006, 0x04000202
TIMER_0, SIOCNT = 0x04000100, 0x04000128

# In the words TMxCNT and DMAxCNT.
TIMER_IRQ, TIMER_ON = 0x40 << 16, 0x80 << 16
DMA_WORDS, DMA_IRQ, DMA_ON = 0x400 << 16, 0x4000 << 16, 0x8000 << 16

# The shortest gap between two accesses that probe.S can make.
SHORTEST_GAP = 7


def address_of(program, name):
    return symbols(f"hardware/{program}")[name]


def measure(program, entry, *arguments, **registers):
    """The case's results. `registers` are I/O registers to write before it starts."""
    fast, plain = (Guest(f"hardware/{program}", entry, *arguments) for _ in range(2))
    plain.gba._shortcuts = 0
    for guest in fast, plain:
        for name, value in registers.items():
            setattr(guest.gba.io, name, value)
        guest.run()
    assert fast.gba.save_state().digest == plain.gba.save_state().digest
    return plain.results


def read_after_write(written, value, read, cycles, **registers):
    """The halfword at `read`, `cycles` after the word `value` went to `written`."""
    gap = cycles - SHORTEST_GAP
    return measure("probe", "write_then_read", written, value, read, gap, **registers)[0]


def first_change(value_at, start, end):
    """The first cycle at which a value that changes once differs from that at `start`."""
    before = value_at(start)
    return start + bisect_left(range(start, end), True, key=lambda at: value_at(at) != before)


def overflowing_in(ticks):
    """The word that starts timer 0 so that it asks for an interrupt after so many ticks."""
    return TIMER_ON | TIMER_IRQ | 0x10000 - ticks
