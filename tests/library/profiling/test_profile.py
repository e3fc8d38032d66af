"""Profiles account for every cycle, and know who called whom."""

import json
import pickle

import numpy as np
import pytest

import gbaemu
from gbaemu import DEMO_ROM, GBA, Exec, Irq
from tests.library.debugging.build import build, line_of, start

FRAME = 280_896


def accounted(profile):
    return sum(f.cycles for f in profile.functions.values()) + profile.halted + profile.dma


def stacks(profile, tmp_path):
    """The cycles of each stack, by speedscope's file."""
    profile.save(tmp_path / "profile.json")
    content = json.loads((tmp_path / "profile.json").read_text())
    names = [frame["name"] for frame in content["shared"]["frames"]]
    (saved,) = content["profiles"]
    assert sum(saved["weights"]) == saved["endValue"] == profile.cycles
    pairs = zip(saved["samples"], saved["weights"], strict=True)
    return {tuple(names[n] for n in sample): weight for sample, weight in pairs}


@pytest.mark.parametrize("how", ["gcc -O2 -g", "gcc -O0 -g", "gcc -Os"])
def test_cycles_sum_and_calls_equal_watches(how):
    gba = start("calls.c", how)
    twin, names = gba.copy(), ("update", "tail_callee", "recurse", "thrower", "spin", "on_timer")
    watches = {name: twin.watch(Exec(name), keep=0) for name in names}
    interrupts = twin.watch(Irq(), keep=0)
    with gba.profile() as profile:
        gba.step(9)
    twin.step(9)
    assert gba.save_state().digest == twin.save_state().digest
    assert accounted(profile) == profile.cycles == gba.cycles
    for name, watch in watches.items():
        assert profile.functions[name].calls == profile.count(name) == watch.count > 0, name
    assert profile.functions["(interrupt)"].calls == interrupts.count


def test_it_survives_tail_calls_longjmp_and_nested_interrupts(gba, tmp_path):
    with gba.profile() as profile:
        gba.step(8)
    assert gba.vars.deepest == 2
    found = stacks(profile, tmp_path)
    callers = {name: {s for s in found if s[-1] == name} for name in profile.functions}
    assert {s[-4:] for s in callers["tail_callee"]} == {
        ("update", "__tail_caller_from_thumb", "tail_caller", "tail_callee")
    }
    assert {s[-3:] for s in callers["after_the_jump"]} == {("update", "catcher", "after_the_jump")}
    assert {s[0] for s in callers["on_timer"]} == {"(interrupt)"}
    assert not any("on_vblank" in s for s in callers["on_timer"])
    functions = profile.functions
    assert functions["recurse"].total == functions["recurse"].cycles
    assert (
        functions["main"].total + profile.interrupts
        == profile.cycles - profile.halted - profile.dma
    )


def test_without_symbols_functions_are_the_targets_of_calls(gba):
    bare = GBA(build("calls.c", "gcc -O2 -g"), symbols=None)
    bare.load_state(gba.save_state())
    with gba.profile() as named, bare.profile() as unnamed:
        gba.step(8)
        bare.step(8)
    for name in ("recurse", "after_the_jump", "on_timer", "wait_for_line"):
        ours = unnamed.functions[f"0x{gba.symbols[name].address:08X}"]
        assert (ours.cycles, ours.calls) == (
            named.functions[name].cycles,
            named.functions[name].calls,
        )


def test_waits_are_what_iwram_would_gain(gba):
    with gba.profile() as profile:
        gba.step(4)
    slow, quick = profile.functions["sum_in_rom"], profile.functions["sum_in_iwram"]
    assert (slow.memory, quick.memory) == ("ROM", "IWRAM")
    assert slow.cycles - slow.waits == quick.cycles - quick.waits
    assert slow.waits > slow.cycles / 2
    assert quick.waits < quick.cycles / 50  # its return fetches from the ROM


def test_lines_sum_to_their_function(gba):
    with gba.profile() as profile:
        gba.step(4)
    line = line_of("calls.c", "spin")
    own = [p for p in profile.lines.values() if p.file == "calls.c" and abs(p.line - line) <= 2]
    assert sum(p.cycles for p in own) == profile.functions["spin"].cycles
    assert profile.lines[f"calls.c:{line}"].count == 4 * (200 + 40)
    assert f"calls.c:{line}" in profile.table(lines=True)


@pytest.mark.parametrize("rom", ["calls.c", DEMO_ROM])
def test_shortcuts_and_stops_change_nothing(rom):
    results = []
    for shortcuts, stride in ((None, 0), (0, 0), (None, 997)):
        gba = GBA(rom if rom is DEMO_ROM else build(rom, "gcc -O2 -g"))
        gba._shortcuts = gba._shortcuts if shortcuts is None else shortcuts
        with gba.profile() as profile, gba.coverage() as coverage:
            while stride and gba.frame_count < 10:
                gba.step_instruction(stride)
            gba.step(12 - gba.frame_count)
        ran = coverage.executed.tobytes(), coverage.read.tobytes()
        results.append((profile.functions, profile.halted, profile.dma, list(profile.load), ran))
    assert results[0] == results[1] == results[2]


def test_load_and_budget():
    gba = GBA(DEMO_ROM)
    gba.step(30)
    with gba.profile() as profile:
        gba.step(10)
        assert len(profile.load) == 10  # it can be read while it is open
        profile.assert_budget(0.5)
        gba.press("START", 1, 9)
    assert np.isclose(profile.load.sum() * FRAME, profile.cycles - profile.halted, rtol=1e-3)
    with pytest.raises(AssertionError, match=r"the worst is frame 1\d of the profile"):
        profile.assert_budget(0.5)
    assert profile.functions["load_best_score"].calls == 0
    with pytest.raises(gbaemu.SymbolError):
        profile.functions["nothing"]


def test_it_counts_all_that_runs_and_outlives_its_machine(gba):
    state, began = gba.save_state(), gba.cycles
    profile = gba.profile()
    gba.step(2)
    passed = gba.cycles - began
    gba.load_state(state)
    gba.call("spin", 10)
    gba.step(2)
    passed += gba.cycles - began
    gba.close()
    assert accounted(profile) == passed
    assert pickle.loads(pickle.dumps(profile)).functions == profile.functions


def test_names_stay_text_in_a_notebook():
    address = GBA(DEMO_ROM).symbols["main"].address
    gba = GBA(DEMO_ROM, symbols={"<script>": address})
    with gba.profile() as profile:
        gba.step(20)
    page = profile._repr_mimebundle_()["text/html"]
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_a_call_through_a_pointer_goes_straight_to_its_function(tmp_path):
    gba = GBA(DEMO_ROM)
    gba.step(30)
    with gba.profile() as profile:
        gba.step(2)
    assert ("main", "update_scene", "update_title") in {s[-3:] for s in stacks(profile, tmp_path)}
    assert profile.functions["update_title"].calls == 2
