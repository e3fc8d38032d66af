"""gba.mem, gba.cpu and gba.io. Addresses, sizes and mirrors are GBATEK's."""

import gc

import numpy as np
import pytest

from gbaemu import GBA, AddressError
from tests.support.machines import EWRAM, IWRAM, ROM, SPIN, arm_program, busy, digest, racing

MOV_R0 = 0xE3A00000


@pytest.fixture
def gba():
    return GBA(arm_program())


@pytest.mark.parametrize(
    ("name", "address", "mirror", "dtype", "shape"),
    [
        ("ewram", 0x02000000, 0x02FC0000, np.uint8, (0x40000,)),
        ("iwram", 0x03000000, 0x03FF8000, np.uint8, (0x8000,)),
        ("palette", 0x05000000, 0x05000400, np.uint16, (512,)),
        ("vram", 0x06000000, 0x06020000, np.uint8, (0x18000,)),
        ("oam", 0x07000000, 0x07000400, np.uint16, (128, 4)),
    ],
)
def test_views_are_live_in_both_directions(gba, name, address, mirror, dtype, shape):
    view = getattr(gba.mem, name)
    assert (view.dtype, view.shape) == (dtype, shape)
    view.flat[0] = 7
    assert gba.mem.u8[address] == gba.mem.u8[mirror] == 7
    gba.mem.u8[mirror] = 9
    assert view.flat[0] == 9


def test_accessors_are_little_endian_at_any_alignment(gba):
    mem = gba.mem
    mem.write(EWRAM + 1, b"\x80\xfe\x34\x92")
    at = EWRAM + 1
    assert (mem.u8[at], mem.u16[at], mem.u32[at]) == (0x80, 0xFE80, 0x9234FE80)
    assert (mem.i8[at], mem.i16[at], mem.i32[at]) == (-128, -384, 0x9234FE80 - 2**32)


@pytest.mark.parametrize("name", ["u8", "u16", "u32", "i8", "i16", "i32"])
def test_an_accessor_takes_its_types_range_and_no_more(gba, name):
    accessor, limits = getattr(gba.mem, name), np.iinfo(f"{name[0]}{int(name[1:]) // 8}")
    for value in (limits.min, limits.max):
        accessor[np.uint32(IWRAM)] = value
        assert accessor[IWRAM] == value
    for value in (limits.min - 1, limits.max + 1, 2**100):
        with pytest.raises(ValueError, match=f"{limits.min} to {limits.max}"):
            accessor[IWRAM] = value
    assert gba.mem.read(IWRAM, 5) == int(limits.max).to_bytes(5, "little")


@pytest.mark.parametrize("address", [0x4000, 0x01000000, 0x10000000, 0xFFFFFFFF])
def test_an_unmapped_address_is_named(gba, address):
    with pytest.raises(AddressError, match=f"0x{address:08X}"):
        gba.mem.u8[address]


def test_no_access_crosses_a_regions_end(gba):
    last = IWRAM + 0x7FFF
    for access in (
        lambda: gba.mem.u16[last],
        lambda: gba.mem.read(last, 2),
        lambda: gba.mem.write(last, b"ab"),
        lambda: gba.mem.view(last, "u1", 2),
    ):
        with pytest.raises(AddressError, match="0x03007FFF crosses"):
            access()
    assert gba.mem.u8[last] == 0


def test_the_rom_is_read_only(gba):
    assert gba.mem.rom.tobytes() == arm_program()
    assert gba.mem.u32[ROM] == gba.mem.u32[0x0A000000] == SPIN
    with pytest.raises(AddressError, match="patches="):
        gba.mem.u8[ROM] = 0
    for view in (gba.mem.rom, gba.mem.view(ROM, "<u4", 4), gba.mem.view(0, "u1", 4)):
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.flags.writeable = True


def test_write_takes_bytes_lists_and_arrays(gba):
    gba.mem.write(EWRAM, [1, 2])
    gba.mem.write(EWRAM + 2, np.array([0x0403, 0, 0x0605], "<u2")[::2])
    gba.mem.write(EWRAM + 1, memoryview(gba.mem.ewram[:6]))  # overlapping
    assert gba.mem.read(EWRAM, 7) == bytes([1, 1, 2, 3, 4, 5, 6])
    for data in (5, "text", np.array([None])):
        with pytest.raises(TypeError):
            gba.mem.write(EWRAM, data)


def test_a_structured_view_reads_and_writes_fields(gba):
    party = gba.mem.view(EWRAM, [("hp", "<u2"), ("name", "S3"), ("moves", "u1", 2)], 2)
    party[1] = (0x1234, b"Bob", (7, 8))
    assert gba.mem.read(EWRAM + 7, 7) == b"\x34\x12Bob\x07\x08"
    gba.mem.u16[EWRAM] = 99
    assert party["hp"].tolist() == [99, 0x1234]


def test_a_view_refuses_object_pointers_and_registers(gba):
    for dtype in (object, [("a", object)], "S"):
        with pytest.raises(TypeError, match="guest memory"):
            gba.mem.view(EWRAM, dtype, 1)
    with pytest.raises(AddressError, match=r"gba\.io"):
        gba.mem.view(0x04000000, "<u2", 1)


def test_sizes_default_to_the_symbols():
    gba = racing()
    assert len(gba.mem.read("player")) == 16
    assert gba.mem.view("player", "<u2").shape == (8,)
    with pytest.raises(ValueError, match="give a size"):
        gba.mem.read(EWRAM)


def test_views_stay_valid_whatever_happens_to_the_machine():
    gba = racing()
    counter, rom = gba.mem.view("frame_counter", "<u4"), gba.mem.rom
    start, state = int(counter[0]), gba.save_state()
    gba.step(3)
    assert counter[0] == start + 3
    gba.reset()
    assert counter[0] == 0
    gba.load_state(state)
    gba.close()
    del gba, state
    gc.collect()
    GBA(arm_program()).step()  # would reuse freed memory
    assert counter[0] == start
    assert rom[0xA0:0xA9].tobytes() == b"AFTERGLOW"


@pytest.mark.parametrize("how", ["kept view", "passing view", "accessor"])
def test_the_guest_runs_code_that_the_host_replaced(gba, how):
    view = gba.mem.view(IWRAM, "<u4", 4) if how == "kept view" else None
    gba.mem.write(IWRAM, np.array([MOV_R0 | 1, MOV_R0 | 1, MOV_R0 | 1, 0xEAFFFFFB], "<u4"))
    gba.cpu.pc = IWRAM
    gba.step()
    if how == "kept view":
        view[:3] = MOV_R0 | 2
    elif how == "passing view":
        gba.mem.iwram[0:12:4] = 2
    else:
        gba.mem.u8[IWRAM] = gba.mem.u8[IWRAM + 4] = gba.mem.u8[IWRAM + 8] = 2
    gba.step()
    assert gba.cpu.r0 == 2


def test_the_picture_shows_what_was_written_through_a_view(gba):
    palette = gba.mem.palette
    gba.io.DISPCNT = 0
    for colour in (0x001F, 0x03E0):
        gba.step(2)
        palette[0] = colour
        gba.step()
        assert (gba.screen("bgr555") == colour).all()


def test_looking_changes_nothing():
    looked, left = busy(), busy()
    for _ in range(20):
        looked.step_instruction(777)
        left.step_instruction(777)
        repr(looked.io), repr(looked.cpu), looked.mem.read(0x0E000000, 64), looked.mem.read(0, 64)
        assert digest(looked) == digest(left)


def test_cpu_registers_read_back_unsigned(gba):
    for n in range(15):
        setattr(gba.cpu, f"r{n}", -n)
    assert [getattr(gba.cpu, f"r{n}") for n in range(15)] == [-n % 2**32 for n in range(15)]
    assert (gba.cpu.sp, gba.cpu.lr, gba.cpu.pc) == (gba.cpu.r13, gba.cpu.r14, ROM)
    with pytest.raises(ValueError, match="4294967295"):
        gba.cpu.r0 = 2**32
    with pytest.raises(AttributeError):
        gba.cpu.r16 = 0


def test_assigning_pc_and_thumb_refills_the_pipeline(gba):
    gba.mem.u16[EWRAM + 2] = 0x2007  # movs r0, #7
    gba.cpu.thumb = True
    gba.cpu.pc = EWRAM + 2
    gba.step_instruction()
    assert (gba.cpu.r0, gba.cpu.pc, gba.cpu.cpsr & 0x20) == (7, EWRAM + 4, 0x20)


def test_the_mode_chooses_the_banked_registers(gba):
    assert (gba.cpu.mode, gba.cpu.sp) == (0x1F, 0x03007F00)
    gba.cpu.mode = "IRQ"
    assert (gba.cpu.mode, gba.cpu.sp) == (0x12, 0x03007FA0)
    gba.cpu.spsr = 0x8000001F
    gba.cpu.mode = 0x13
    assert gba.cpu.sp == 0x03007FE0
    assert gba.cpu.spsr != 0x8000001F
    with pytest.raises(ValueError, match="svc"):
        gba.cpu.mode = 0


def test_write_only_registers_give_what_was_last_written(gba):
    gba.io.BG2PA = -256
    gba.io.BG0HOFS = 0x123
    gba.io.DMA3SAD = 0x08001234
    assert (gba.io.BG2PA, gba.io.BG0HOFS, gba.io.DMA3SAD) == (0xFF00, 0x123, 0x08001234)
    assert gba.mem.u16[0x04000010] == 0x123


def test_write_only_registers_keep_the_bits_that_the_hardware_drops(gba):
    gba.io.BG0HOFS = 0xFFFB
    gba.io.BG2X = -256
    gba.mem.u32[0x040000A0] = 0x11223344
    copy = gba.copy()
    assert (copy.io.BG0HOFS, copy.io.BG2X) == (0xFFFB, 0xFFFFFF00)
    assert copy.mem.u32[0x040000A0] == 0x11223344


def test_assigning_a_register_is_a_real_write(gba):
    gba.io.DMA3SAD, gba.io.DMA3DAD, gba.io.DMA3CNT_L = ROM, EWRAM, 1
    gba.io.DMA3CNT_H = 0x8400
    gba.step()
    assert (gba.mem.u32[EWRAM], gba.io.DMA3CNT_H, gba.io.VCOUNT) == (SPIN, 0x0400, 160)


def test_a_wrong_register_or_value_is_explained(gba):
    with pytest.raises(AttributeError, match="did you mean DISPCNT"):
        gba.io.dispcnt = 0
    with pytest.raises(ValueError, match="16 bits"):
        gba.io.DISPCNT = 0x10000
    assert {"DISPCNT", "BG3Y", "HALTCNT"} <= set(dir(gba.io))


@pytest.mark.parametrize("channel", range(4))
def test_a_dma_register_gives_all_that_was_last_written(channel):
    gba = GBA(arm_program())
    for name, value in (("SAD", 0x18000100), ("DAD", 0x0E000000), ("CNT_L", 0xC001)):
        setattr(gba.io, f"DMA{channel}{name}", value)
        assert getattr(gba.io, f"DMA{channel}{name}") == value
