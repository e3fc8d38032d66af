"""What games assume about the BIOS and the state that it leaves."""

import struct

import numpy as np
import pytest

from tests.roms import Guest, rom_bytes, run

PROGRAM = "games/bios_use"
EWRAM = 0x02000000
WORDS = 1 << 26


def test_the_cartridge_starts_in_the_state_that_the_bios_leaves():
    guest = Guest(PROGRAM, "boot_state")
    assert (guest.gba.cpu.cpsr, guest.gba.cpu.sp, guest.gba.scanline) == (0x1F, 0x03007F00, 126)
    assert guest.run() == [0x80, 0x200, 0x8000, 1, 0x03007FA0, 0x03007FE0]


def test_a_bitmap_shows_unscaled_without_setting_the_matrix():
    guest = Guest(PROGRAM, "bitmap_at_boot")
    guest.run()
    assert np.argwhere(guest.gba.screen("bgr555")).tolist() == [[100, 200]]


def test_null_pointers_read_the_last_opcode_fetched_from_the_bios():
    after_boot, after_call, halfword, byte, in_irq, after_irq = run(PROGRAM, "null_pointers")
    assert (after_boot, after_call, halfword, byte) == (0xE129F000, 0xE3A02004, 0xE3A0, 0x20)
    assert (in_irq, after_irq) == (0xE25EF004, 0xE55EC002)


def test_the_calls_that_firered_links_load_a_scene():
    guest = Guest(PROGRAM, "load_a_scene")
    assert guest.run() == [160, 142, 31, 0x4000]
    gba = guest.gba
    assert gba.mem.read(0x06000000, 8) == gba.mem.read(0x05000000, 8) == b"\x12\x34" * 4
    assert gba.mem.oam[:4, 3].astype(np.int16).tolist() == [0, -0x100, 0x200, 0]
    assert (gba.io.BG2X, gba.io.BG2Y) == (0x1000 - 8 * 0x100, 0x2000 - 4 * 0x100)
    assert not gba.log


def test_interrupts_go_on_during_a_call_which_runs_in_system_mode():
    last_line, interrupts, interrupted_mode = run(PROGRAM, "effect_during_a_long_call", 0x1F)
    assert last_line > 150
    assert interrupts == pytest.approx(last_line, abs=1)
    assert interrupted_mode == 0x1F


def test_a_call_keeps_its_callers_interrupts_masked():
    assert run(PROGRAM, "effect_during_a_long_call", 0x9F)[1] == 0


def test_a_call_saves_four_words_on_the_supervisor_stack():
    *stack, return_address = run(PROGRAM, "supervisor_stack")
    assert stack == [0x1F, 11, 12, return_address]


def test_divisions_take_their_time():
    [cycles] = run(PROGRAM, "time_divisions", 1000)
    assert 330 <= cycles / 1000 < 345  # the measured call, and the loop around it


def test_unpacking_a_screen_takes_more_than_a_frame():
    blocks = b"\x7f\x00" + b"\xf0\x00" * 7 + (b"\xff" + b"\xf0\x00" * 8) * 266
    rom = rom_bytes(PROGRAM, append=struct.pack("<I", 38400 << 8 | 0x10) + blocks)
    [cycles] = run(PROGRAM, "time_unpacking", 0x08000000 + len(rom_bytes(PROGRAM)), rom=rom)
    assert 13 <= cycles / 38400 <= 18


def test_halt_ends_without_ime_and_intr_wait_sets_it():
    line, registers, still_pending, ime, wait_flags = run(PROGRAM, "halt_without_ime")
    assert (line, registers, still_pending) == (160, 0x0A0B0C0D, 1)
    assert (ime, wait_flags) == (1, 0)


def test_register_ram_reset_blanks_the_screen_and_spares_the_bias_and_the_stacks():
    assert run(PROGRAM, "reset_everything") == [0x80, 0x200, 0, 1]


@pytest.mark.parametrize(
    ("source", "mode", "advance", "destination"),
    [(EWRAM, 4, 0, 0x22222222), (EWRAM, WORDS | 4, 16, 0x22222222), (0, WORDS | 4, 0, 0x11111111)],
    ids=["halfwords", "words", "from the BIOS"],
)
def test_cpu_set_leaves_the_registers_that_injected_code_uses(source, mode, advance, destination):
    expected = [source + advance, EWRAM + 0x100 + advance, 0x170, destination]
    assert run(PROGRAM, "registers_after_cpu_set", source, mode) == expected


def test_cpu_fast_set_writes_past_a_short_count():
    assert run(PROGRAM, "fast_set_of_three_words") == [1, 0]


@pytest.mark.parametrize(
    ("number", "divisor", "expected"),
    [(-1234, 10, [-123, -4, 123]), (0, 0, [1, 0, 1]), (1, 0, [1, 1, 1]), (-1, 0, [-1, -1, 1])],
)
def test_division_survives_the_smallest_numbers_over_zero(number, divisor, expected):
    assert run(PROGRAM, "divide", number, divisor) == [n & 0xFFFFFFFF for n in expected]


def test_dividing_anything_else_by_zero_hangs_the_guest():
    guest = Guest(PROGRAM, "divide", 2, 0)
    guest.gba.step(5)
    assert guest.results == []
    assert guest.gba.cpu.pc < 0x4000


def test_arc_tan2_gives_the_hardwares_inexact_angle():
    assert run(PROGRAM, "angle", 0xC000, 0x4000) == [0xD1B, 0x170]  # the mGBA suite's figures


@pytest.mark.parametrize("to_vram", [False, True])
def test_the_last_lz77_block_runs_past_the_declared_size(to_vram):
    assert run(PROGRAM, "unpack_too_much", to_vram) == [0x34123412] * 3 + [0]


def test_the_sound_calls_give_a_pitch_move_the_bias_and_list_36_functions():
    assert run(PROGRAM, "sound_calls") == [2 * 13379, 0, 0x200, 36]
