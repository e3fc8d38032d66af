"""Waiting, resetting, and the calls that cannot do what the hardware's do."""

import pytest

from gbaemu import Exec
from tests.core.bios.calls import Call, Caller
from tests.roms import Guest, run

VBLANK, KEYPAD = 0x0001, 0x1000
ROM, EWRAM = 0x08000000, 0x02000000


@pytest.mark.parametrize(("discard", "old_flags"), [(1, VBLANK), (1, 0), (0, 0)])
def test_intr_wait_sleeps_through_other_interrupts(discard, old_flags):
    line, flags, ime, irqs = run("bios/system", "wait_for_vblank", discard, old_flags | KEYPAD)
    assert (line, flags, ime) == (160, KEYPAD, 1)
    assert irqs >= 150


def test_intr_wait_returns_at_once_for_an_old_flag_that_it_may_keep():
    line, flags, ime, _ = run("bios/system", "wait_for_vblank", 0, VBLANK)
    assert (line, flags, ime) == (10, 0, 1)


@pytest.mark.parametrize("custom", [False, True])
def test_stop_ends_on_a_key_but_not_on_a_vertical_blank(custom):
    guest = Guest("bios/system", "stop_until_a_is_pressed", custom)
    guest.gba.step(5)
    assert guest.results == []
    guest.gba.buttons = "A"
    assert guest.run() == [0x3FE]


@pytest.mark.parametrize("keycnt", [0x8304, 0xC304])
def test_the_sleep_mode_of_games_ends_on_its_keys_whatever_keycnts_interrupt_bit_says(keycnt):
    guest = Guest("bios/system", "sleep_as_games_do", keycnt)
    for too_few in "A", "L+R":
        guest.gba.buttons = too_few
        guest.gba.step(3)
    assert guest.results == []
    guest.gba.buttons = "L+R+SELECT"
    assert guest.run() == [0x0FB]


def test_a_handler_can_make_calls_while_a_call_is_interrupted():
    root, thirds = run("bios/system", "call_inside_a_call")
    assert root == 17476
    assert thirds >= 3
    assert thirds % 3 == 0


def restarted(hard, to_ram):
    guest = Guest("bios/system", "reset", hard, to_ram, save_type="sram")
    guest.gba.run_until(Exec(guest.symbols["reset"] & ~1), max_frames=2)
    guest.gba.run_until(Exec(ROM), Exec(EWRAM), max_frames=5)
    return guest.gba


@pytest.mark.parametrize(("to_ram", "entry"), [(0, ROM), (1, EWRAM), (0xFF, EWRAM)])
def test_soft_reset_clears_the_registers_and_the_top_of_iwram(to_ram, entry):
    gba = restarted(False, to_ram)
    assert [getattr(gba.cpu, f"r{n}") for n in range(13)] == [0] * 13
    assert (gba.cpu.pc, gba.cpu.lr, gba.cpu.sp, gba.cpu.cpsr) == (entry, entry, 0x03007F00, 0x1F)
    assert gba.mem.read(0x03007DFC, 0x204) == b"UUUU" + bytes(0x200)
    assert gba.mem.palette[0] == 0x1234
    for mode, stack in [(0x12, 0x03007FA0), (0x13, 0x03007FE0)]:
        gba.cpu.cpsr = mode
        assert (gba.cpu.sp, gba.cpu.lr, gba.cpu.spsr & ~0x10) == (stack, 0, 0)


def test_hard_reset_clears_memory_and_starts_the_cartridge():
    gba = restarted(True, 1)
    assert gba.cpu.pc == ROM
    assert not any(memory.any() for memory in (gba.mem.ewram, gba.mem.iwram, gba.mem.palette))


@pytest.mark.parametrize("bit", range(5))
def test_register_ram_reset_clears_one_memory_for_each_flag(bit):
    guest = Guest("bios/system", "reset_registers", 1 << bit)
    gba = guest.gba
    gba.run_until(Exec(guest.symbols["reset_registers"] & ~1), max_frames=2)
    memories = [gba.mem.ewram, gba.mem.iwram[:0x7E00], gba.mem.palette, gba.mem.vram, gba.mem.oam]
    for memory in memories:
        memory[...] = 0x77
    gba.run_until(Exec(guest.symbols["report"] & ~1), max_frames=5)
    assert [int(memory.max()) for memory in memories] == [0x77 * (n != bit) for n in range(5)]
    assert [int(memory.min()) for memory in memories] == [0x77 * (n != bit) for n in range(5)]


@pytest.mark.parametrize("flags", [0x00, 0x20, 0x40, 0x80, 0xE0])
def test_register_ram_reset_clears_one_group_of_registers_for_each_flag(flags):
    dispcnt, rcnt, sound, others = run("bios/system", "reset_registers", flags)
    assert dispcnt == 0x80
    assert rcnt == (0x8000 if flags & 0x20 else 0)
    assert (sound == 0, others == 0) == (bool(flags & 0x40), bool(flags & 0x80))


def test_the_checksum_tells_a_gba_from_a_ds():
    assert Caller().call(Call.CHECKSUM)[:3] == (0xBAAE187F, 1, 0x4000)


def test_multi_boot_fails_without_a_cable():
    assert Caller().call(Call.MULTI_BOOT, 0x03001000, 1).r0 == 1


@pytest.mark.parametrize("number", [0x2B, 0xFF])
def test_a_call_that_does_not_exist_returns_and_warns_with_its_number(number):
    caller = Caller()
    assert caller.call(number, 5, 6, 7, 8)[:3] == (5, 6, 8)
    [record] = caller.gba.log
    assert f"0x{number:02x}" in record.text.lower()
