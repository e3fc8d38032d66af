"""A state has exactly one future, wherever it was taken and whatever came before loading it."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbaemu import Exec, Irq, NoFrameError, Scanline, Swi, Write
from tests import roms
from tests.support.machines import busy, digest

SYMBOLS = roms.symbols("states/busy")
FLASH = 0x0E000000

# Each leaves the machine in the middle of something.
STOPS = {
    "line": lambda gba, n: gba.run_until(Scanline(n % 228)),
    "instruction": lambda gba, n: gba.step_instruction(n),
    "dma": lambda gba, n: gba.run_until(Write(SYMBOLS["dma_target"] + 4 * (n % 4096), 4)),
    "hblank dma": lambda gba, n: gba.run_until(Write(0x05000000, 2)),
    "bios call": lambda gba, n: gba.run_until(Write(SYMBOLS["bios_target"] + 4 * (n % 512), 4)),
    "swi": lambda gba, n: gba.run_until(Swi()),
    "flash command": lambda gba, n: gba.run_until(Write(FLASH + (0x2AAA, 0x5555)[n % 2], 1)),
    "interrupt": lambda gba, n: gba.run_until(Irq()),
    "patched code": lambda gba, n: gba.run_until(Exec(SYMBOLS["patched_code"])),
    "frame": lambda gba, n: gba.step(),
}

stops = st.lists(st.tuples(st.sampled_from(list(STOPS)), st.integers(0, 5000)), max_size=5)
masks = st.integers(0, 1023)
brief = settings(max_examples=max(25, settings().max_examples // 4))


def travel(gba, route):
    for kind, number in route:
        STOPS[kind](gba, number)
    return gba


def picture(gba):
    try:
        return gba.screen("bgr555").tobytes()
    except NoFrameError:
        return None


def future(gba):
    """What is seen now, at the end of this frame, and two frames after that."""
    seen = [gba.cycles, gba.buttons, digest(gba), picture(gba)]
    for frames in (1, 2):
        gba.step(frames)
        seen += [gba.cycles, gba.lagged, digest(gba), picture(gba)]
    return seen


@brief
@given(route=stops, detour=stops, buttons=masks, through_file=st.booleans())
def test_a_loaded_state_continues_as_the_original(route, detour, buttons, through_file):
    original = busy()
    original.buttons = buttons
    state = travel(original, route).save_state()
    other = travel(busy(), detour)
    other.load_state(bytes(state) if through_file else state)
    expected = future(original)
    assert future(other) == expected
    original.load_state(state)
    assert future(original) == expected


@brief
@given(route=stops, audio=st.booleans(), render=st.booleans())
def test_slicing_picture_and_sound_do_not_change_a_run(route, audio, render):
    sliced = travel(busy(audio=audio), route)
    sliced.step()
    whole = busy()
    whole.step(sliced.frame_count, render=render)
    assert (sliced.cycles, digest(sliced)) == (whole.cycles, digest(whole))


@brief
@given(route=stops)
def test_a_state_is_the_same_with_and_without_shortcuts(route):
    plain = busy()
    plain._shortcuts = 0
    assert future(travel(plain, route)) == future(travel(busy(), route))


@brief
@given(route=stops)
def test_samples_continue_exactly(route):
    original, other = travel(busy(audio=True), route), busy(audio=True)
    other.load_state(bytes(original.save_state()))
    original.read_audio()
    original.step(3)
    other.step(3)
    samples = original.read_audio()
    assert samples.any()
    assert np.array_equal(other.read_audio(), samples)


def test_a_new_process_continues_a_pickle_from_each_kind_of_stop():
    machines = [travel(busy(), [("frame", 0), (kind, 1234)]) for kind in STOPS]
    script = (
        "import pickle, sys; from tests.library.states.test_futures import future; "
        "pickle.dump([future(gba) for gba in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(machines),
        stdout=subprocess.PIPE,
        cwd=roms.FOLDER.parents[1],
        check=True,
    )
    assert pickle.loads(result.stdout) == [future(gba) for gba in machines]


@pytest.mark.parametrize(
    "change",
    [
        lambda gba: gba.mem.write(0x0203FFFF, b"\1"),
        lambda gba: gba.mem.write(0x06017FFF, b"\1"),
        lambda gba: gba.mem.write(FLASH + 0xFFFF, b"\1"),
        lambda gba: setattr(gba.cpu, "r12", 12345),
        lambda gba: setattr(gba.io, "BG3PD", 5),
        lambda gba: setattr(gba.io, "FIFO_B", 5),
        lambda gba: setattr(gba, "buttons", "L"),
    ],
    ids=["ewram", "vram", "save", "cpu", "register", "fifo", "buttons"],
)
def test_the_digest_covers_what_the_guest_can_observe(change):
    gba = busy()
    gba.step(2)
    before = digest(gba)
    change(gba)
    assert digest(gba) != before
