"""Holding values, and adding and saving symbols."""

import pickle
from contextlib import nullcontext

import pytest

from gbaemu import DEMO_ROM, GBA, AddressError, Batch, Exec, Link, Read, Symbol, SymbolError
from tests.support.machines import arm_program

COUNTER = 0x03000000
# Adds 1 to the word at COUNTER for ever, and leaves what it has loaded in r2.
COUNTING = arm_program(0xE3A00403, 0xE5902000, 0xE2821001, 0xE5801000, 0xEAFFFFFB)


@pytest.fixture
def gba():
    return GBA(COUNTING, symbols={"counter": Symbol("counter", COUNTER, 4)})


def run(gba):
    gba.step_instruction(40)
    return gba.cpu.r2


def test_the_game_never_sees_another_value(gba):
    with gba.mem.freeze("counter", -3):
        assert run(gba) == 0xFFFFFFFD
        gba.mem.freeze(COUNTER, 7, "u32")
        assert run(gba) == 7
    assert run(gba) == 7
    gba.mem.unfreeze("counter")
    assert run(gba) > 7


def test_it_holds_across_a_reset_and_a_loaded_state(gba):
    start = gba.save_state()
    gba.mem.freeze("counter", 50)
    for jump in (gba.reset, lambda: gba.load_state(start)):
        jump()
        gba.step_instruction(2)
        assert gba.cpu.r2 == 50


def about_to_load(gba):
    """A state whose very next instruction reads the counter, which is 9 there."""
    gba.run_until(Exec(0x08000004))
    gba.mem.u32["counter"] = 9
    return gba.save_state()


@pytest.mark.parametrize("place", ["alone", "lookahead", "batch", "link"])
def test_not_even_the_first_instruction_after_a_load_sees_another_value(gba, place):
    state, machines = about_to_load(gba), gba
    if place == "batch":
        gba = (machines := Batch(gba, 2))[1]
    elif place == "link":
        machines = Link([gba.copy(), gba])
    gba.mem.freeze("counter", 50)
    reads = gba.watch(Read("counter"), keep=1 << 16)
    with gba.lookahead() if place == "lookahead" else nullcontext():
        if place == "link":
            gba.mem.u32["counter"] = 9
        else:
            gba.load_state(state)
        machines.step("") if place == "batch" else machines.step()
    assert not reads.dropped
    assert {event.new for event in reads.events} == {50}


def test_what_a_script_writes_is_undone_before_the_game_runs(gba):
    about_to_load(gba)
    gba.mem.freeze("counter", 50)
    gba.mem.iwram[0] = 3
    assert gba.mem.u32["counter"] == 3
    gba.step_instruction()
    assert gba.cpu.r2 == 50


def test_recordings_and_history_repeat_it(gba):
    with gba.record_input() as recorder, gba.history():
        gba.mem.freeze("counter", 50)
        run(gba)
        gba.reset()
        run(gba)
        gba.step_back(5)
        assert gba.cpu.r2 == 50
    twin = GBA(COUNTING)
    recorder.recording.replay(twin)
    assert twin.save_state().digest == gba.save_state().digest


def test_a_member_of_a_batch_can_be_frozen(gba):
    batch = Batch(gba, 2)
    batch[0].mem.freeze("counter", 5)
    batch.step("")
    assert batch[0].cpu.r2 == 5 < batch[1].cpu.r2


@pytest.mark.parametrize(
    ("value", "dtype", "stored"),
    [
        (3, None, "03eeeeee"),
        (300, None, "2c01eeee"),
        (-129, None, "7fffeeee"),
        (99, "d2", "9900eeee"),
        (b"abc", None, "616263ee"),
    ],
)
def test_a_bare_address_takes_only_the_bytes_that_it_needs(gba, value, dtype, stored):
    gba.mem.u32[0x02000000] = 0xEEEEEEEE
    gba.mem.freeze(0x02000000, value, dtype)
    assert gba.mem.read(0x02000000, 4).hex() == stored


def test_what_cannot_be_frozen(gba):
    with pytest.raises(AddressError, match="patch"):
        gba.mem.freeze(0x08000000, 1)
    with pytest.raises(ValueError, match="256"):
        gba.mem.freeze("counter", 256, "u8")
    assert run(gba) > 1


def test_an_added_name_works_at_once_and_on_this_machine_alone(gba):
    others = gba.copy(), GBA(COUNTING, symbols=gba.symbols)
    assert (gba.mem.u8["counter+1"], gba.symbols.at(0x02000000)) == (0, None)
    gba.mem.u8[0x02000001] = 9
    gba.symbols["counter"] = 0x02000000
    assert gba.mem.u8["counter+1"] == 9
    assert gba.symbols.at(0x02000000)[0].name == "counter"
    assert [other.symbols["counter"].address for other in others] == [COUNTER, COUNTER]
    assert pickle.loads(pickle.dumps(gba)).symbols == gba.symbols
    del gba.symbols["counter"]
    with pytest.raises(SymbolError):
        gba.mem.u8["counter+1"]


def test_saved_symbols_load_as_they_were(tmp_path):
    gba = GBA(DEMO_ROM, symbols=["auto", {"twice": 0x02000000}, {"twice": 0x02000010}])
    gba.symbols["vies_é"] = 0x030022F1
    gba.symbols["jump"] = Symbol("jump", 0x08100000, 6, True)
    gba.symbols["f(int, char)"] = Symbol("", 0x08100008, 4, False)
    gba.symbols.save(tmp_path / "game.sym")
    loaded = GBA(DEMO_ROM, symbols=tmp_path / "game.sym").symbols
    assert loaded.keys() == gba.symbols.keys()
    for name, symbol in gba.symbols.items():
        assert (loaded[name].address, loaded[name].size) == (symbol.address, symbol.size)
        assert symbol.thumb in (None, loaded[name].thumb)
    gba.symbols["twice"] = 0x02000020
    assert [name for name in gba.symbols if "twice" in name] == ["twice"]


@pytest.mark.parametrize("name", ["", "a\n08000000 b", "a;b", " a", ".thumb", "0", "a,00000004"])
def test_a_name_that_no_file_could_hold_is_refused(gba, name):
    with pytest.raises(ValueError, match="name"):
        gba.symbols[name] = COUNTER
