"""Stepping, buttons, counters, reset and close."""

import gc
import signal
import threading
import weakref

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, Button, RomError, WaitTimeout
from gbaemu._base.paths import BUILTIN_BIOS
from tests.support.machines import FRAME_CYCLES, ROM, arm_program, busy, digest, racing

MOV_R0_1, ADD_R0_1, SWI_HALT = 0xE3A00001, 0xE2800001, 0xEF020000


def keys_by_frame(gba):
    """A list that gains the buttons held in each frame that ends."""
    held = []
    gba._hook = lambda event, _: event == "frame" and held.append(gba.buttons)
    return held


def test_the_machine_boots_on_line_126_and_frames_end_on_line_160():
    gba = GBA(arm_program())
    assert (gba.frame_count, gba.scanline) == (0, 126)
    gba.step()
    assert (gba.frame_count, gba.scanline) == (1, 160)
    start = gba.cycles
    gba.step(10)
    assert (gba.frame_count, gba.scanline) == (11, 160)
    assert gba.cycles - start == pytest.approx(10 * FRAME_CYCLES, abs=30)  # one instruction


def test_step_from_the_middle_of_a_frame_runs_to_that_frames_end():
    gba = GBA(arm_program())
    gba.step()
    gba.step_instruction(8000)
    assert 0 < gba.scanline < 160
    gba.step()
    assert (gba.frame_count, gba.scanline) == (2, 160)


def test_zero_frames_or_instructions_do_nothing():
    gba = racing()
    before = digest(gba)
    gba.step(0)
    gba.step_instruction(0)
    gba.play([])
    gba.press("A", hold=0, release=0)
    assert digest(gba) == before


def test_step_instruction_executes_exactly_n():
    gba = GBA(arm_program(MOV_R0_1, *[ADD_R0_1] * 9))
    gba.step_instruction()
    assert (gba.cpu.r0, gba.cpu.pc) == (1, ROM + 4)
    gba.step_instruction(5)
    assert (gba.cpu.r0, gba.cpu.pc) == (6, ROM + 24)


def test_step_instruction_waits_for_a_halted_cpu():
    gba = racing()
    assert gba.cpu.halted
    gba.step_instruction()
    assert not gba.cpu.halted


def test_step_instruction_gives_up_on_a_cpu_that_nothing_wakes():
    gba = GBA(arm_program(SWI_HALT))
    with pytest.raises(WaitTimeout, match="3 frames"):
        gba.step_instruction(1000, max_frames=3)
    assert gba.frame_count == 3


def test_max_frames_does_not_limit_a_cpu_that_is_working():
    gba = GBA(arm_program())
    gba.step_instruction(50_000, max_frames=1)
    assert gba.frame_count > 1


def test_buttons_follow_keyinput_with_one_for_pressed():
    assert [b.name for b in Button] == [
        *"AB",
        "SELECT",
        "START",
        "RIGHT",
        "LEFT",
        "UP",
        "DOWN",
        *"RL",
    ]
    assert [b.value for b in Button] == [1 << bit for bit in range(10)]
    gba = GBA(arm_program())
    gba.buttons = Button.A | Button.L
    assert gba.io.KEYINPUT == 0x3FF & ~0x201


@pytest.mark.parametrize(
    "value", ["A+RIGHT", "a+Right", " right + A ", "A+A+RIGHT", 17, np.uint16(17), Button(17)]
)
def test_buttons_can_be_written_in_many_ways(value):
    gba = GBA(arm_program())
    gba.buttons = value
    assert gba.buttons is Button.A | Button.RIGHT
    gba.buttons = ""
    assert gba.buttons == 0


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        ("A+X", ValueError, "'X'.*SELECT"),
        ("A+", ValueError, "unknown button"),
        (1024, ValueError, "0 to 1023"),
        (-1, ValueError, "0 to 1023"),
        (1.0, TypeError, "float"),
        (None, TypeError, "NoneType"),
    ],
)
def test_wrong_buttons_are_refused_and_change_nothing(value, error, message):
    gba = GBA(arm_program())
    gba.buttons = "B"
    with pytest.raises(error, match=message):
        gba.buttons = value
    with pytest.raises(error, match=message):
        gba.press(value)
    with pytest.raises(error, match=message):
        gba.play([0, value])
    assert (gba.buttons, gba.frame_count) == (Button.B, 0)


def test_press_adds_to_what_is_held_and_releases_all_of_its_own():
    gba = GBA(arm_program())
    gba.buttons = "LEFT+B"
    held = keys_by_frame(gba)
    gba.press("A+B", hold=3, release=1)
    assert held == [Button.LEFT | Button.A | Button.B] * 3 + [Button.LEFT]
    assert gba.buttons == Button.LEFT


@pytest.mark.parametrize(("hold", "release"), [(2, 2), (1, 0), (0, 1)])
def test_press_leaves_a_picture(hold, release):
    gba = racing()
    gba.step(render=False)
    gba.press("A", hold, release)
    assert gba.screen().any()


def test_play_holds_one_mask_a_frame_and_keeps_the_last():
    gba = GBA(arm_program())
    held = keys_by_frame(gba)
    gba.play([1, "B+UP", Button.START, Button.START])
    assert held == [1, 0x42, 8, 8]
    assert gba.buttons == Button.START


def test_play_equals_setting_buttons_and_stepping():
    masks = np.random.default_rng(0).integers(0, 1024, 20)
    played, stepped = busy(), busy()
    played.play(masks[::2])
    for mask in masks[::2]:
        stepped.buttons = mask
        stepped.step()
    assert digest(played) == digest(stepped)
    assert np.array_equal(played.screen(), stepped.screen())


@pytest.mark.parametrize("inputs", [3, "A", [[1, 2]], np.array([65537]), np.array([0.5])])
def test_play_refuses_what_is_no_list_of_masks(inputs):
    gba = GBA(arm_program())
    with pytest.raises((ValueError, TypeError), match="mask"):
        gba.play(inputs)
    assert gba.frame_count == 0


def test_lagged_tells_whether_the_game_read_the_keys():
    deaf = GBA(arm_program())
    deaf.step(2)
    assert deaf.io.KEYINPUT  # the host's look does not count
    deaf.step()
    assert deaf.lagged
    assert not racing().lagged


def test_reset_is_a_power_cycle():
    gba, fresh = GBA(DEMO_ROM), GBA(DEMO_ROM)
    gba.step(3)
    gba.mem.ewram[5] = 1
    gba.reset()
    assert (gba.frame_count, gba.cycles, digest(gba)) == (0, fresh.cycles, digest(fresh))


def test_reset_keeps_the_battery_save():
    gba = GBA(DEMO_ROM, save=b"kept".ljust(0x8000, b"\xff"))
    gba.reset()
    assert gba.cart.export_save().startswith(b"kept")


def test_the_context_manager_closes():
    with GBA(DEMO_ROM) as gba:
        gba.step()
    assert gba.closed
    assert gba.frame_count == 1
    with pytest.raises(ValueError, match="closed"):
        gba.step()
    gba.close()


def test_a_dropped_machine_is_freed_without_the_garbage_collector():
    gba = racing()
    gba.mem.u8["lives"], gba.cpu.pc, gba.io.DISPCNT, gba.cart.title, gba.log, gba.save_state()
    reference = weakref.ref(gba)
    gc.disable()
    try:
        del gba
        assert reference() is None
    finally:
        gc.enable()


def test_a_users_bios_is_the_one_that_runs(tmp_path):
    bios = bytearray(0x4000)
    bios[8:16] = arm_program(0xE3A0002A)[:8]  # at the SWI vector: mov r0, #42
    (tmp_path / "bios.bin").write_bytes(bios)
    for source in (bytes(bios), tmp_path / "bios.bin"):
        gba = GBA(arm_program(SWI_HALT), bios=source)
        gba.step()
        assert (gba.cpu.r0, gba.cpu.pc) == (42, 12)


@pytest.mark.parametrize("size", [0, 256, 0x4001, 1 << 20])
def test_a_bios_of_the_wrong_size_says_so(size, tmp_path):
    (tmp_path / "bios.bin").write_bytes(BUILTIN_BIOS.read_bytes().ljust(size)[:size])
    with pytest.raises(RomError, match=f"16,384 bytes.* has {size:,}"):
        GBA(DEMO_ROM, bios=tmp_path / "bios.bin")


def test_a_missing_bios_is_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        GBA(DEMO_ROM, bios=tmp_path / "none.bin")


def test_ctrl_c_stops_a_long_run_at_a_frames_end():
    """The timer's thread can only fire if the run has released the GIL."""
    gba, twin = racing(), racing()
    threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        gba.step(10**9)
    twin.step(gba.frame_count - twin.frame_count + 1)
    gba.step()
    assert digest(gba) == digest(twin)
