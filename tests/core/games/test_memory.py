"""Stray reads, mirrors, code in RAM, and the checks that games make for emulators."""

import struct

import pytest

from gbaemu import GBA
from tests.roms import rom_bytes, run

MIB = 1 << 20
FRAME_CYCLES = 280896


def test_unmapped_memory_gives_arm_code_the_opcode_two_ahead():
    assert run("games/cpu", "open_bus_in_arm") == [0x12345678]


def test_unmapped_memory_gives_thumb_code_in_rom_that_halfword_twice():
    assert run("games/cpu", "open_bus_in_rom") == [0xAAAAAAAA]


@pytest.mark.parametrize(
    ("address", "value"),
    [
        (0x02001000, 0xAAAAAAAA),
        (0x02001002, 0xAAAAAAAA),
        (0x03001000, 0x4770AAAA),
        (0x03001002, 0xAAAA4770),
        (0x06001000, 0xAAAAAAAA),
        (0x07000100, 0xBBBBAAAA),
        (0x07000102, 0xAAAA4770),
    ],
    ids=hex,
)
def test_what_thumb_code_reads_from_unmapped_memory_depends_on_its_bus(address, value):
    assert run("games/cpu", "open_bus_in_thumb", address) == [value]


@pytest.mark.parametrize(("offset", "value"), [(0, 0x46C01111), (2, 0x46C0E7FE)])
def test_iwram_keeps_the_last_data_on_the_half_of_its_bus_that_no_fetch_has_used(offset, value):
    gba = GBA(bytes(0x200))
    ldrh, ldr, stay, nop = 0x8808, 0x681A, 0xE7FE, 0x46C0  # ldrh r0, [r1]; ldr r2, [r3]
    gba.mem.write(0x03001000, struct.pack("<4H", ldrh, ldr, stay, nop))
    gba.mem.u32[0x03002000] = 0x22221111
    gba.cpu.thumb, gba.cpu.pc = True, 0x03001000
    gba.cpu.r1, gba.cpu.r3 = 0x03002000 + offset, 0x40000000
    gba.step()
    assert gba.cpu.r2 == value


@pytest.mark.parametrize("offset", [0x010, 0x020, 0x040, 0x04C, 0x054, 0x0B0, 0x0D8], ids=hex)
def test_a_write_only_register_reads_as_the_open_bus(offset):
    value, opcode = run("games/memory", "read_back_register", 0x04000000 + offset, 0x0101)
    assert value == opcode


@pytest.mark.parametrize(
    ("offset", "value"), [(0x0B8, 0), (0x0DC, 0), (0x048, 0x3F3F), (0x04A, 0x3F3F)], ids=hex
)
def test_dma_counts_read_as_zero_and_the_window_masks_read_back(offset, value):
    assert run("games/memory", "read_back_register", 0x04000000 + offset, 0xFFFF)[0] == value


@pytest.mark.parametrize("address", [0x08123450, 0x09FFFFFC, 0x0A123450], ids=hex)
def test_past_the_roms_end_each_halfword_is_its_own_address(address):
    low = address >> 1 & 0xFFFF
    assert run("games/memory", "read_word", address) == [low + 1 << 16 | low]


@pytest.mark.parametrize("base", [0x0A000000, 0x0C000000], ids=hex)
def test_the_rom_repeats_for_each_wait_state(base):
    assert run("games/memory", "read_word", base + 0xA0) == [int.from_bytes(b"GBAE", "little")]


@pytest.mark.parametrize(
    ("mode", "write_at", "read_at", "arrives"),
    [
        (0, 0x06020004, 0x06000004, True),
        (0, 0x06018000, 0x06010000, True),
        (3, 0x06018000, 0x06010000, False),
        (3, 0x0601C000, 0x06014000, True),
        (0, 0x02F01000, 0x02001000, True),
        (0, 0x03F01000, 0x03001000, True),
    ],
    ids=hex,
)
def test_a_write_to_a_mirror_arrives_except_below_a_bitmaps_sprites(
    mode, write_at, read_at, arrives
):
    assert run("games/memory", "write_then_read", mode, write_at, read_at) == [0x12345678 * arrives]


@pytest.mark.parametrize(
    ("address", "mirror"),
    [(0x03001000, 0x03009000), (0x02001000, 0x02F01000), (0x06001000, 0x06021000)],
    ids=hex,
)
def test_code_in_ram_changes_with_stores_dma_and_calls(address, mirror):
    assert run("games/memory", "reload_code", address, mirror) == [1, 2, 3, 4]


def test_a_mixer_can_patch_its_own_loop():
    assert run("games/cpu", "patch_while_playing") == [1000 * (1 + 2 + 1 + 7)]


def test_the_second_half_of_bl_is_a_call_by_itself():
    assert run("games/cpu", "half_of_bl") == [1]  # the next instruction, with the Thumb bit


def test_bit_4_of_the_mode_cannot_be_cleared():
    assert run("games/cpu", "write_a_26_bit_mode") == [0x1F]


def test_two_fetched_opcodes_survive_being_overwritten():
    assert run("games/cpu", "overwrite_the_pipeline") == [0, 0, 1]


def test_stmda_writes_upwards():
    assert run("games/cpu", "dma_by_stmda") == [0xC0FFEE]


def test_a_classic_nes_cartridge_has_no_sram_and_repeats_its_rom():
    rom = rom_bytes("games/memory", code="FSME", append=b"EEPROM_V124\0", size=MIB)
    assert run("games/memory", "write_then_read_byte", 0x0E000000, rom=rom) == [0xFF]
    for copy in range(4):
        [code] = run("games/memory", "read_word", 0x080000AC + copy * MIB, rom=rom)
        assert code.to_bytes(4, "little") == b"FSME"


@pytest.mark.parametrize("ticks", [8, 9, 20])
def test_a_few_instructions_run_between_a_request_and_its_interrupt(ticks):
    [instructions] = run("games/cpu", "race_an_interrupt", ticks)
    assert 3 <= instructions - ticks <= 7


@pytest.mark.parametrize(
    ("waitcnt", "first", "next_"), [(0x0000, 5, 3), (0x0014, 4, 2), (0x4014, 4, 2)]
)
def test_code_in_rom_runs_at_the_chosen_wait_states(waitcnt, first, next_):
    [short], [long] = (run("games/cpu", "time_rom_code", waitcnt, turns) for turns in (10, 110))
    assert (long - short) / 100 == first + 11 * next_  # nine instructions, and a branch of 2S + 1N


def test_a_main_loop_that_spins_keeps_time_with_the_display():
    cycles, waitcnt = run("games/memory", "spin_for_frames", 30)
    assert cycles == pytest.approx(30 * FRAME_CYCLES, abs=80)
    assert waitcnt == 0x4014
