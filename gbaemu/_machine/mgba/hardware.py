"""From mGBA's hardware to ours.

What a debugger can write goes through a spare machine. The rest, such as the time and the devices'
counters, is then put into the fields of its state (docs/formats.md).
"""

from __future__ import annotations

import struct
import zlib
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from gbaemu._base.errors import AddressError, SaveError, StateError, hint
from gbaemu._base.memory_map import EWRAM, IO, IWRAM, OAM, PALETTE, VRAM
from gbaemu._base.timing import FRAME_RATE
from gbaemu._cartridge.cart import Field
from gbaemu._cartridge.saves import is_blank, parse_footer
from gbaemu._machine.mgba.calls import LR, PC, SP, Registers, carry_over
from gbaemu._machine.mgba.file import CLOCK, CREATED, SAVE, MgbaState, damaged
from gbaemu._machine.state import Fields, State

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MEMORIES = {PALETTE: 0x800, OAM: 0xC00, VRAM: 0x1000, IWRAM: 0x19000, EWRAM: 0x21000}
_MODES = (0x1F, 0x11, 0x12, 0x13, 0x17, 0x1B)  # of the banks, whose order is the same in both
_USER_MODE, _THUMB, _FIQ_BANK = 0x10, 0x20, 1
_CPSR, _SPSR = 16, 17

_LINE, _LINES, _HBLANK_START = 1232, 228, 1008
_BOOT_POSITION = 126 * _LINE + 847  # where the beam is at our cycle 0

_DISPSTAT, _VCOUNT, _SOUNDCNT_X, _SIOCNT, _IE, _IF, _IME = 4, 6, 0x84, 0x128, 0x200, 0x202, 0x208
_DMA, _TIMERS, _WAVE_CONTROL, _WAVE_RAM = 0xB0, 0x100, 0x70, 0x90
_TONE_RESTARTS = (0x64, 0x6C, 0x74, 0x7C)
_ENABLED = 1 << 15


def convert(state: MgbaState, loader: GBA, check_rom: bool) -> State:
    """Return it as a state of `loader`, whose battery save stays if the file has none."""
    if check_rom and (theirs := state.number(8)) != (ours := zlib.crc32(loader._rom.data)):
        title = state.block[0x10:0x1C].rstrip(b"\0").decode("ascii", "replace")
        error = StateError(
            f"this state of mGBA is of another ROM, {title!r}: its CRC-32 is {theirs:08x}, and "
            f"this ROM's is {ours:08x}"
        )
        raise hint(error, "check_rom=False")
    with loader._twin() as gba:
        gba.buttons = 0
        gba.reset()
        for region, offset in _MEMORIES.items():
            gba.mem.write(region.start, state.block[offset : offset + region.size])
        _load_save(state, gba)
        _write_registers(state, gba)
        cpu = _read_cpu(state)
        try:
            carry_over(state, cpu, gba)
        except AddressError as error:
            raise damaged(f"its stacks lead nowhere ({error})") from None
        _write_cpu(state, cpu, gba)

        fields = Fields(gba._snapshot())
        now = _set_time(state, fields)
        _set_interrupts(state, fields, gba, now)
        _set_dma(state, fields, now)
        _set_timers(state, fields)
        _set_picture(state, fields)
        _set_sound(state, fields)
        _set_cartridge(state, fields, gba)
        ancestry = gba._save_ancestry
        gba._restore(fields.state())
        gba._save_ancestry = ancestry
        _set_clock(state, gba)
        return gba._snapshot()


def _load_save(state: MgbaState, gba: GBA) -> None:
    if state.block[0x2E1] or state.block[0x2E2] & 3:
        raise StateError(
            "this state of mGBA cannot be carried over: it was taken in the middle of a command "
            "to the save chip. Save it again a moment later"
        )
    if save := state.extras.get(SAVE):
        try:
            gba.cart.load_save(save)
        except SaveError as error:
            if not is_blank(save):
                raise StateError(
                    f"this state of mGBA has a save that does not fit: {error}"
                ) from None


def _write_registers(state: MgbaState, gba: GBA) -> None:
    def write(*offsets: int, without: int = 0) -> None:
        for offset in offsets:
            gba.mem.u16[IO.start + offset] = state.io(offset) & ~without

    write(*range(0, 0x56, 2), _SOUNDCNT_X)
    for bank in (0, 1):  # the CPU reaches the bank that is not playing
        gba.mem.u16[IO.start + _WAVE_CONTROL] = (1 - bank) << 6
        gba.mem.write(IO.start + _WAVE_RAM, state.block[0x154 + 16 * bank :][:16])
    write(*(at for at in range(0x60, 0x8A, 2) if at not in _TONE_RESTARTS))
    for tone, offset in enumerate(_TONE_RESTARTS):
        playing = state.io(_SOUNDCNT_X) >> tone & 1
        gba.mem.u16[IO.start + offset] = state.io(offset) & ~_ENABLED | playing * _ENABLED
    write(0x134, 0x120, 0x122, 0x124, 0x126, 0x12A, 0x132, 0x140, _IE, 0x204, _IME)
    write(_SIOCNT, without=1 << 7)  # a transfer in progress is taken to be over


def _read_cpu(state: MgbaState) -> Registers:
    *r, cpsr, spsr = struct.unpack_from("<18I", state.block, 0x20)
    mode = cpsr & 0x1F
    if mode not in (*_MODES, _USER_MODE):
        raise damaged(f"its CPU is in the mode {mode:#x}, which does not exist")
    bank = _MODES.index(mode) if mode in _MODES else 0
    sp, lr = ([state.number(0x70 + 28 * i + at) for i in range(len(_MODES))] for at in (0, 4))
    spsrs = list(struct.unpack_from("<6I", state.block, 0x118))
    sp[bank], lr[bank], spsrs[bank] = r[SP], r[LR], spsr
    r[PC] = (r[PC] - (2 if cpsr & _THUMB else 4)) % (1 << 32)  # mGBA's is one instruction ahead
    return Registers(dict(enumerate(r)), cpsr, bank, sp, lr, spsrs)


def _write_cpu(state: MgbaState, cpu: Registers, gba: GBA) -> None:
    def put(index: int, value: int) -> None:
        gba._cpu_set(index, value % (1 << 32))

    for bank, mode in enumerate(_MODES):
        put(_CPSR, mode)
        put(SP, cpu.sp[bank])
        put(LR, cpu.lr[bank])
        if bank:
            put(_SPSR, cpu.spsr[bank])
        if bank <= _FIQ_BANK:
            for i in range(5):
                put(8 + i, state.number(0x78 + 28 * bank + 4 * i))
    put(_CPSR, cpu.cpsr)
    for index in (*range(SP), PC):
        put(index, cpu.r[index])


def _set_time(state: MgbaState, fields: Fields) -> int:
    line, frames = state.io(_VCOUNT), state.number(0x1FC)
    if line >= _LINES:
        raise damaged(f"its display is on line {line}")
    until_event = state.number(0x1F4 if state.version >= 7 else 0x1E0, signed=True)
    event = _LINE if state.io(_DISPSTAT) & 2 else _HBLANK_START
    # mGBA has raised a line's interrupts as it begins, and we would in its first cycles.
    position = line * _LINE + min(max(event - until_event, 3), _LINE - 1)
    frame = _LINE * _LINES
    now = (position - _BOOT_POSITION) % frame + max(frames - 1, 0) * frame
    fields["now"] = fields["apu.synced"] = now
    fields["display.frame_count"] = frames
    fields["bus.bios_latch"] = state.number(0x2F4)
    return now


def _set_interrupts(state: MgbaState, fields: Fields, gba: GBA, now: int) -> None:
    flags = fields.array("io").view("<u2")[_IF // 2] = state.io(_IF) & 0x3FFF
    requested = bool(flags & state.io(_IE))
    fields["irq.requested"] = requested  # from this cycle on
    fields["irq.asserted"] = requested and gba.io.IME & 1
    fields["irq.just_raised"] = 0
    if state.number(0x31C) & 1:
        fields["cpu.sleep"], fields["cpu.sleeps_from"] = 1, now


def _set_dma(state: MgbaState, fields: Fields, now: int) -> None:
    span = slice(_DMA, _DMA + 48)
    fields.array("io").view("u1")[span] = np.frombuffer(state.block, "u1", offset=0x400)[span]
    for channel in range(4):
        source, destination, left = struct.unpack_from("<3I", state.block, 0x250 + 16 * channel)
        count, control = (state.io(_DMA + 12 * channel + at) for at in (8, 10))
        most = 0x10000 if channel == 3 else 0x4000
        feeds_sound = channel in (1, 2) and control >> 12 & 3 == 3
        left = left & 0x1FFFF if control & _ENABLED else 0
        name = f"dma.channel{channel}."
        fields[name + "source"], fields[name + "destination"] = source, destination
        fields[name + "count"] = left or (4 if feeds_sound else count % most or most)
        if left:
            fields[name + "starts_at"] = now + 1


def _set_timers(state: MgbaState, fields: Fields) -> None:
    io = fields.array("io").view("<u2")
    for timer in range(4):
        at, register = 0x200 + 20 * timer, _TIMERS + 4 * timer
        reload, counter = state.number(at, 2), state.io(register)
        control = state.io(register + 2) & (0xC7 if timer else 0xC3)
        if control & 0x84 == 0x80:  # it counts cycles, and the counter is as of its last event
            counter += max(0, -state.number(at + 4, signed=True)) >> (0, 6, 8, 10)[control & 3]
        name = f"timers.timer{timer}."
        fields[name + "counter"] = min(counter, 0xFFFF)
        fields[name + "reload"] = io[register // 2] = reload
        fields[name + "control"] = io[register // 2 + 1] = control


def _set_picture(state: MgbaState, fields: Fields) -> None:
    fields["ppu.late_dispcnt"] = fields["ppu.dispcnt_queue"] = state.io(0)
    fields["ppu.line_oam"] = fields["ppu.next_oam"] = fields.array("oam").view("u1")
    fields["ppu.lines_drawn"] = fields["ppu.late_count"] = 0
    fields["ppu.has_screen"] = state.screen is not None
    if state.screen is not None:
        red, green, blue = np.moveaxis(state.screen.astype("<u2") >> 3, 2, 0)
        fields.add("ppu.screen", red | green << 5 | blue << 10)


def _set_sound(state: MgbaState, fields: Fields) -> None:
    for tone, offset in {1: 0x1DC, 2: 0x1DD, 4: 0x1DE}.items():
        fields[f"apu.tone{tone}.volume"] = state.block[offset] & 15
    if state.version >= 7:  # in older ones, the FIFOs fill again within a millisecond
        for fifo, shift in enumerate((7, 2)):
            fields[f"apu.fifo{fifo}.bytes"] = list(state.block[0x18C + 32 * fifo :][:32])
            fields[f"apu.fifo{fifo}.size"] = 4 * (state.number(0x1DA, 2) >> shift & 7)
            fields[f"apu.fifo{fifo}.next"] = 0


def _set_cartridge(state: MgbaState, fields: Fields, gba: GBA) -> None:
    fields["cart.gpio.data"] = state.block[0x290] & 15
    fields["cart.gpio.direction"] = state.block[0x292] & 15
    fields["cart.gpio.readable"] = state.block[0x2BE] & 1
    fields["cart.flash.bank"] = gba.cart.save_type == "flash128" and state.block[0x2E2] >> 4 & 1


def _set_clock(state: MgbaState, gba: GBA) -> None:
    """Take the time that the game last read, which is in the player's zone, or else the file's."""
    if not state.block[0x2B7] & 1:
        return
    status = state.block[0x2AC]
    read = parse_footer(state.block[0x2B0:0x2B7] + bytes([status]) + bytes(8))
    with suppress(ValueError, OverflowError):  # outside the clock's century
        if time := read.time if read else _time_of_file(state):
            gba.cart.time = time
            gba._cart_set(Field.CLOCK_STATUS, status)


def _time_of_file(state: MgbaState) -> datetime | None:
    fixed, from_power_on, offset = 1, 2, 3
    source, value = struct.unpack_from("<i4xq", state.extras.get(CLOCK, b"").ljust(16, b"\0"))
    created = int.from_bytes(state.extras.get(CREATED, b"")[:8], "little") / 1e6
    seconds = {
        fixed: value / 1000,
        from_power_on: value / 1000 + state.number(0x1FC) / float(FRAME_RATE),
        offset: created and created + value / 1000,
    }.get(source, created)
    return datetime(1970, 1, 1) + timedelta(seconds=seconds) if seconds else None
