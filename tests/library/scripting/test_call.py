"""Calling the guest's functions."""

import pytest

from gbaemu import GBA, AddressError, Exec, Irq, WaitTimeout, Write
from tests.library.scripting.test_triggers import enter
from tests.roms import rom_path


def registers(gba):
    cpu = gba.cpu
    return [getattr(cpu, f"r{i}") for i in range(16)], cpu.cpsr, cpu.spsr, gba._cpu_halted()


@pytest.mark.parametrize("function", ["thumb_subtract", "arm_subtract"])
def test_a_function_is_called_by_name_or_by_address_even_without_symbols(game, function):
    result = game.call(function, 2, 5)
    assert (result.value, result.signed) == (0xFFFFFFFD, -3)
    symbol = game.symbols[function]
    game.symbols = None
    assert game.call(symbol.address | symbol.thumb, 2, -5).value == 7
    assert game.call(symbol.address, 2, -5).value == 7


def test_arguments_after_the_fourth_go_on_the_stack(game):
    assert game.call("digits", 1, 2, 3, 4, 5, 6, 7).value == 1234567


def test_a_wide_result_is_in_two_registers(game):
    low, high, *_ = game.call("widen", 0x8000_0001, 6).registers
    assert high << 32 | low == 0x8000_0001 * 6


def test_a_name_as_an_argument_is_a_pointer(game):
    assert game.call("apply", "thumb_subtract", 9, 4).value == 5


def test_it_runs_in_system_mode_with_interrupts_masked(game):
    game.run_until(Irq())
    assert game.call("status").value & 0xFF == 0x9F
    before = game.mem.u32["interrupts"], game.frame_count
    game.call("wait_frames", 4)
    assert (game.mem.u32["interrupts"], game.frame_count) == (before[0], before[1] + 3)


def test_cycles_are_the_functions_own(bare):
    # GBATEK: a turn of ldr, adds, str, subs and a taken branch in IWRAM is 3 + 1 + 2 + 1 + 3.
    start = bare.cycles
    once, often = bare.call("count_in_ram", 1), bare.call("count_in_ram", 101)
    assert often.cycles - once.cycles == 100 * 10
    assert bare.cycles - start == once.cycles + often.cycles


@pytest.mark.parametrize("where", [Irq(), Exec("tick"), Write("interrupts"), lambda gba: True])
def test_registers_and_the_halt_come_back_and_memory_effects_stay(game, where):
    game.run_until(where)
    before, frames = registers(game), game.mem.u32["frames"]
    game.call("tick")
    assert registers(game) == before
    game.step(3)
    assert game.mem.u32["frames"] == frames + 1 + 3


def test_a_call_in_the_middle_of_a_dma_lets_it_finish(bare):
    enter(bare, "dma_words", "primes", "buffer", 4)
    bare.run_until(Write("buffer"))
    assert bare.call("bios_divide", 7, 2).value == 3
    bare.load_state(bytes(bare.save_state()))
    bare.run_until(Exec("idle"), max_frames=1)
    assert bare.mem.view("buffer", "<u4", 4).tolist() == [2, 3, 5, 7]


def test_a_function_that_never_returns_times_out_and_the_game_goes_on(game):
    before = registers(game)
    with pytest.raises(WaitTimeout, match=r"'wait_frames' did not return within 2 frames.*wait_"):
        game.call("wait_frames", 100, max_frames=2)
    assert registers(game) == before
    game.run_until(Exec("tick"), max_frames=1)


def test_an_exception_in_a_callback_ends_the_call(game):
    before = registers(game)
    game.watch(Write("frames"), lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        game.call("tick")
    assert registers(game) == before


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("tick", {"x": 1}), TypeError),
        (("tick", 1 << 32), ValueError),
        (("tick", *range(17)), ValueError),
        ((0x01000000,), AddressError),
    ],
)
def test_a_bad_call_leaves_the_machine_as_it_was(arguments, error):
    gba = GBA(rom_path("scripting/game"))
    digest = gba.save_state().digest
    with pytest.raises(error):
        gba.call(*arguments)
    assert gba.save_state().digest == digest
