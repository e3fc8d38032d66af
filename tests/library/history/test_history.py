"""Going back meets the very states that going forward did."""

import logging
import random

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, Crash, Exec, HistoryError, Irq, Log, WaitTimeout, Write
from tests.library.debugging.build import start


def digest(gba):
    return gba.save_state().digest


@pytest.fixture
def gba():
    with GBA(DEMO_ROM) as gba:
        gba.step(20)
        gba.press("START", 2, 10)
        yield gba


@pytest.mark.parametrize("seed", range(3))
def test_forward_and_back_at_random(seed):
    """`passed` has the digest just before each instruction, or None where none was taken."""
    choose = random.Random(seed)
    gba = start("calls.c", "gcc -O2 -g") if seed else GBA(DEMO_ROM)
    gba.step(5)
    gba.step_instruction()
    passed, saved = [], gba.save_state()
    with gba.history():
        for _ in range(120):
            match choose.choice(["step"] * 3 + ["back"] * 3 + ["leap", "change", "change"]):
                case "step":
                    for _ in range(choose.randint(1, 6)):
                        passed.append(digest(gba))
                        gba.step_instruction()
                case "leap":
                    count = choose.choice([50, 3000, 90_000])
                    passed += [digest(gba)] + [None] * (count - 1)
                    gba.step_instruction(count)
                case "back" if passed:
                    known = [n for n, found in enumerate(passed) if found]
                    index = choose.choice(known[-choose.choice([1, 3, 10, 20]) :])
                    gba.step_back(len(passed) - index)
                    assert digest(gba) == passed[index]
                    del passed[index:]
                case "change" if (kind := choose.randrange(7)) == 0:
                    gba.load_state(saved)
                case "change" if kind < 3:
                    gba.buttons = choose.randrange(0x400) & ~0xC
                case "change" if kind < 5:
                    gba.mem.u8[0x02030000 + choose.randrange(9)] = choose.randrange(256)
                case "change":
                    gba.mem.ewram[0x30100] = choose.randrange(256)
        here = digest(gba)
        with pytest.raises(HistoryError, match=f"only {len(passed):,} instructions"):
            gba.step_back(len(passed) + 1)
        assert digest(gba) == here


def test_run_back_until_leaves_what_run_until_did(gba):
    trigger, met = Write("keys_pressed", changed=True), []
    with gba.history():
        for buttons in ("LEFT", "A", "RIGHT"):
            gba.buttons = buttons
            gba.mem.u32["score"] = len(met)
            event = gba.run_until(trigger)
            met.append((event, digest(gba), gba.screen()))
            met.append((gba.run_until(trigger), digest(gba), gba.screen()))
            gba.step(25)
        for event, state, screen in reversed(met):
            found = gba.run_back_until(trigger)
            assert (found, digest(gba)) == (event, state)
            assert np.array_equal(gba.screen(), screen)
        assert found.backtrace[0].function == "read_keys"
        with pytest.raises(WaitTimeout, match="did not happen in the last"):
            gba.run_back_until(trigger)
        assert digest(gba) == state


def test_max_frames_bounds_the_search(gba):
    with gba.history():
        gba.step(2)
        gba.reset()
        gba.step(40)
        with pytest.raises(WaitTimeout):
            gba.run_back_until(Exec("main"), max_frames=30)
        gba.run_back_until(Exec("main"), max_frames=40)
        assert gba.run_back_until(Irq()).frame > 30  # from before the reset


def test_watches_and_the_log_see_no_replay(gba, caplog):
    with gba.history(), caplog.at_level(logging.DEBUG, "gbaemu.log"):
        gba.reset()
        gba.step(30)
        watch, lines = gba.watch(Irq()), (len(gba.log), len(caplog.records))
        gba.run_back_until(Log("boot"))
    assert watch.count == 0
    assert (len(gba.log), len(caplog.records)) == lines


def test_a_call_is_replayed_and_a_lookahead_is_not(gba):
    with gba.history():
        gba.step(3)
        gba.call("enter_scene", 2)
        gba.step(30)
        with gba.lookahead():
            gba.call("enter_scene", 3)
            with pytest.raises(HistoryError, match="outside any lookahead"):
                gba.step_back()
        assert gba.run_back_until(Write("scene")).new == 2
    with pytest.raises(HistoryError, match="needs a history"):
        gba.step_back()


def test_a_recording_goes_back_too(gba):
    with gba.record_input() as recorder, gba.history():
        gba.press("LEFT", 10)
        gba.step_back(5000)
        gba.press("RIGHT", 10)
    other = GBA(DEMO_ROM)
    recorder.recording.replay(other)
    assert digest(other) == digest(gba)


def test_a_long_history_keeps_few_states_and_all_its_frames(gba):
    inputs = np.repeat(np.random.default_rng(0).choice([16, 32, 1], 400), 10)
    with gba.history() as history:
        screens = {}
        for number, part in enumerate(inputs.reshape(-1, 500)):
            gba.play(part)
            screens[500 * number + 499] = gba.screen()
        assert history.frames == range(4000)
        assert len(history._chronicle.chapters) <= 112
        for number, screen in screens.items():
            assert np.array_equal(history.timeline(number).frame.rgb, screen)
        with pytest.raises(WaitTimeout):
            gba.run_back_until(Exec("main"))
        assert len(history._chronicle.chapters) <= 112


def test_the_last_instructions_before_a_crash():
    gba = start("game.c", bug=22)
    with gba.history() as history:
        crash = gba.run_until(Crash())
        here, listed = digest(gba), history.last_instructions(30)
        assert digest(gba) == here
        assert crash.caller in [instruction.pc for instruction in listed[-3:]]
        gba.step_back(30)
    for instruction in listed:
        assert (gba.cpu.pc, gba.cycles) == (instruction.pc, instruction.cycle)
        before = [getattr(gba.cpu, name) for name in instruction.changed]
        gba.step_instruction()
        after = [getattr(gba.cpu, name) for name in instruction.changed]
        assert list(zip(before, after, strict=True)) == list(instruction.changed.values())
    assert sum(bool(instruction.changed) for instruction in listed) > 15
