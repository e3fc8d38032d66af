"""No guest keeps a frame from ending, or a machine from being saved in the middle of it."""

import struct
from random import Random

import pytest

from gbaemu import GBA
from tests.core.cpu.programs.arm import Arm
from tests.core.cpu.programs.layout import (
    DISPSTAT,
    DMA,
    EWRAM,
    IE,
    IME,
    IO,
    IRQ_HANDLER,
    ROM,
    TIMERS,
    VRAM,
)
from tests.core.cpu.twins import ALL

FRAME_CYCLES = 280896
DATA = 0x200
FIXED_ADDRESSES = 0x140


def dma(code, channel, source, destination, control, count=0):
    code.poke(DMA + 12 * channel, source, 4)
    code.poke(DMA + 12 * channel + 4, destination, 4)
    code.poke(DMA + 12 * channel + 8, control << 16 | count, 4)


def dma_longer_than_its_interval(code):
    for channel in (3, 2, 1, 0):
        dma(code, channel, EWRAM, EWRAM + 0x10000, 0xA600 | FIXED_ADDRESSES)


def dma_from_the_slowest_memory(code):
    code.poke(IO + 0x204, 0x00C)
    dma(code, 3, ROM, 0x0E000000, 0x9600)


def dmas_that_start_each_other(code):
    code.poke(EWRAM, 0x81400000, 4)  # off, then on
    for channel, other in ((2, 3), (3, 2)):
        code.poke(DMA + 12 * channel, EWRAM, 4)
        code.poke(DMA + 12 * channel + 4, DMA + 12 * other + 10, 4)
        code.poke(DMA + 12 * channel + 8, 2)
    code.poke(DMA + 12 * 3 + 10, 0x8040)


def sound_dma_at_every_cycle(code):
    code.poke(IO + 0x84, 0x80)
    code.poke(IO + 0x82, 0x330C)
    dma(code, 1, EWRAM, IO + 0xA0, 0xB640)
    dma(code, 2, EWRAM, IO + 0xA4, 0xB640)
    code.poke(TIMERS, 0x80FFFF, 4)


def interrupts_at_every_cycle(code):
    code.poke(IRQ_HANDLER, 0x138, 4)  # straight back into the BIOS, with nothing acknowledged
    code.poke(IE, 0x78)
    for timer in range(4):
        code.poke(TIMERS + 4 * timer, (0xC4 if timer else 0xC0) << 16 | 0xFFFF, 4)
    code.poke(IME, 1)


def bios_call(number, *arguments):
    def write(code):
        for register, value in enumerate(arguments):
            code.constant(register, value)
        code.swi(number)

    return write


def stop_with_a_vblank_interrupt(code):
    code.poke(DISPSTAT, 8)
    code.poke(IE, 1)
    code.swi(0x03)


def jump_to(address):
    return lambda code: code.constant(15, address)


GUESTS = {
    **{
        write.__name__: write
        for write in (
            dma_longer_than_its_interval,
            dma_from_the_slowest_memory,
            dmas_that_start_each_other,
            sound_dma_at_every_cycle,
            interrupts_at_every_cycle,
            stop_with_a_vblank_interrupt,
        )
    },
    **{
        f"decompression_{number:x}_of_16_mib": bios_call(number, ROM + DATA, VRAM)
        for number in range(0x11, 0x19)
    },
    "halt": bios_call(0x02),
    "stop": bios_call(0x03),
    "wait_for_no_interrupt": bios_call(0x04, 1, 0),
    "division_by_zero": bios_call(0x06, 5, 0),
    "longest_copy": bios_call(0x0B, ROM, VRAM, 0x1FFFFF),
    "undefined_instruction": lambda code: code.emit(0xE7F000F0),
    "unmapped_code": jump_to(0x10000000),
    "code_in_io": jump_to(IO),
}


@pytest.mark.parametrize("shortcuts", [0, ALL], ids=["exact", "fast"])
@pytest.mark.parametrize("guest", GUESTS)
def test_frames_end_on_time(guest, shortcuts):
    code = Arm(Random(0), ROM)
    GUESTS[guest](code)
    code.branch(code.place())
    header = struct.pack("<I", 0xFFFFFF18)
    gba = GBA(code.finish().ljust(DATA, b"\0") + header + bytes(range(256)), audio=True)
    gba._shortcuts = shortcuts
    gba.step()
    start = gba.cycles
    gba.step(2)
    gba.load_state(bytes(gba.save_state()))
    gba.step(2)
    assert gba.frame_count == 5
    assert gba.cycles - start == pytest.approx(4 * FRAME_CYCLES, abs=200)
