"""A batch gives the results of single machines, and survives what a long experiment meets."""

import copy
import multiprocessing
import pickle
import signal
import threading

import numpy as np
import pytest

from gbaemu import (
    GBA,
    AddressError,
    Batch,
    BusyError,
    Button,
    NoFrameError,
    Scanline,
    StateError,
    SymbolError,
)
from tests.support.machines import EWRAM, arm_program, busy, digest, racing


def digests(machines):
    return [digest(gba) for gba in machines]


@pytest.mark.parametrize("threads", [1, 2, 3, 7])
def test_results_equal_single_machines_for_any_number_of_threads(threads):
    gba = busy()
    gba.step_instruction(9000)
    batch, singles = Batch(gba, 5, threads=threads), [gba.copy() for _ in range(5)]
    random = np.random.default_rng(threads)
    for frames in (1, 3, 19):
        buttons = random.integers(0, 1024, 5)
        batch.step(buttons, frames)
        for single, mask in zip(singles, buttons, strict=True):
            single.buttons = mask
            single.step(frames)
        assert digests(batch) == digests(singles)
        assert np.array_equal(batch.screens(), [single.screen() for single in singles])
    assert len(set(digests([gba, *batch]))) == 6


def test_a_batch_is_a_sequence_of_machines_that_share_the_rom():
    batch = Batch(racing(), 3)
    assert len(batch) == 3
    assert list(batch) == [batch[0], *batch[1:]]
    assert batch.index(batch[-1]) == 2
    assert np.shares_memory(batch[0].mem.rom, batch[2].mem.rom)


@pytest.mark.parametrize("frames", [0, 1])
def test_buttons_are_one_for_all_or_one_each_and_stay_held(frames):
    batch = Batch(racing(), 3)
    batch.step("a+left", frames)
    assert [gba.buttons for gba in batch] == [Button.A | Button.LEFT] * 3
    batch.step(["B", 0, Button.R], frames)
    assert [gba.buttons for gba in batch] == [Button.B, 0, Button.R]


@pytest.mark.parametrize("buttons", [[0], [0, 0, 0], [[0], [0]], [0, 1024], [0, "X"], [0.0, 1.0]])
def test_wrong_buttons_are_refused_before_anything_steps(buttons):
    batch = Batch(racing(), 2)
    with pytest.raises((ValueError, TypeError), match="button"):
        batch.step(buttons)
    assert digests(batch) == digests([racing()] * 2)


@pytest.mark.parametrize("format", ["rgb", "rgba", "gray", "bgr555"])
@pytest.mark.parametrize("size", [None, (84, 61)])
def test_screens_are_the_members_screens_in_one_array(format, size):
    batch = Batch(racing(), 3)
    batch.step(["LEFT", "", "RIGHT"], 5)
    expected = np.stack([gba.screen(format, size=size) for gba in batch])
    np.testing.assert_array_equal(batch.screens(format, size=size), expected, strict=True)
    out = np.zeros_like(expected)
    assert batch.screens(format, size=size, out=out) is out
    assert np.array_equal(out, expected)
    with pytest.raises(ValueError, match=r"shape \(3, "):
        batch.screens(format, size=size, out=out[:2])


def test_a_member_without_a_picture_is_named():
    batch = Batch(racing(), 3)
    batch[1].step(render=False)
    with pytest.raises(NoFrameError, match="member 1"):
        batch.screens()


def test_read_gives_a_row_for_each_member():
    batch = Batch(racing(), 3)
    batch.step(["LEFT", "", "RIGHT"], 5)
    x = batch.read("player", "<i2")
    assert (x.dtype, x.tolist()) == (np.int16, [gba.mem.i16["player"] for gba in batch])
    assert x[0] < x[1] < x[2]
    assert np.array_equal(batch.read("player", [("x", "<i2"), ("steering", "<i2")])["x"], x)
    assert np.array_equal(batch.read(0x07000000, "<u2", (128, 4)), [gba.mem.oam for gba in batch])
    assert batch.read(0x04000130, "<u2").tolist() == [0x3DF, 0x3FF, 0x3EF]  # KEYINPUT


def test_each_member_follows_its_own_pointers():
    batch = Batch(GBA(arm_program()), 2)
    for n, gba in enumerate(batch):
        gba.mem.u32[EWRAM] = EWRAM + 0x100 * (n + 1)
        gba.mem.u8[EWRAM + 0x100 * (n + 1) - 4] = 10 + n
    assert batch.read("[0x02000000]-4", "u1").tolist() == [10, 11]
    batch[1].mem.u32[EWRAM] = 0x01000004
    with pytest.raises(AddressError, match=r"member 1.*0x01000000"):
        batch.read("[0x02000000]-4", "u1")
    with pytest.raises(SymbolError):
        batch.read("nothing", "u1")


@pytest.mark.parametrize(
    ("members", "loaded"),
    [(None, [0, 1, 2]), (1, [1]), ([0, -1], [0, 2]), ([False, True, True], [1, 2]), ([], [])],
)
def test_a_state_loads_into_the_chosen_members(members, loaded):
    state, batch = racing().save_state(), Batch(racing(), 3)
    batch.step(0)
    batch.load_state(bytes(state), members)
    assert [n for n, gba in enumerate(batch) if digest(gba) == state.digest] == loaded


def test_a_failed_load_changes_no_member():
    batch = Batch(racing(), 2)
    batch.step(0)
    before = digests(batch)
    with pytest.raises(StateError, match="another ROM"):
        batch.load_state(busy().save_state())
    with pytest.raises(IndexError):
        batch.load_state(racing().save_state(), [0, 2])
    assert digests(batch) == before


def test_the_picture_shows_what_was_written_into_a_member():
    batch = Batch(GBA(arm_program()), 2)
    batch[1].io.DISPCNT = 0
    batch.step(0, 2)
    batch[1].mem.palette[0] = 0x1F
    batch.step(0)
    assert (batch.screens("bgr555")[1] == 0x1F).all()


def test_a_crashed_guest_does_not_stop_the_rest():
    batch, single = Batch(racing(), 3), racing()
    batch[1].cpu.pc = 0x10000000
    batch[1].io.IME = 0
    batch.step(0, 5)
    single.step(5)
    assert digest(batch[0]) == digest(batch[2]) == digest(single) != digest(batch[1])
    assert batch[1].frame_count == single.frame_count


def test_callbacks_of_members_run_on_the_calling_thread():
    batch, single, calls = Batch(racing(), 3, threads=3), racing(), []
    for gba in batch[1:]:
        gba.watch(Scanline(9), lambda *_, g=gba: calls.append((g.io.VCOUNT, threading.get_ident())))
    batch.step(0, 20)
    single.step(20)
    assert calls == [(9, threading.get_ident())] * 40
    assert digests(batch) == digests([single] * 3)


@pytest.mark.parametrize(
    "action", [lambda b: b.step(0), lambda b: b[1].step(), lambda b: b[1].close(), Batch.close]
)
def test_a_callback_cannot_step_or_close_the_batch(action):
    batch = Batch(racing(), 2)
    with batch[0].watch(Scanline(9), lambda *_: action(batch)), pytest.raises(BusyError):
        batch.step(0)
    batch.step(0)


def test_a_closed_member_stops_the_step_before_it_begins():
    with Batch(racing(), 3) as batch:
        batch[2].close()
        with pytest.raises(ValueError, match="closed"):
            batch.step(0)
        assert digest(batch[0]) == digest(racing())
        batch[0].step()
    assert all(gba.closed for gba in batch)


def test_ctrl_c_stops_all_members_at_the_same_frame():
    batch = Batch(racing(), 5, threads=2)
    threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        batch.step(0, 10**9)
    batch.step(0)
    assert len(set(digests(batch))) == 1


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_batch_works_on_both_sides_of_a_fork():
    batch, idle = Batch(racing(), 4, threads=3), Batch(racing(), 2, threads=2)
    batch.step(0)
    idle.step(0)
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        idle.close()  # must not wait for threads that are not there
        batch.step([0, 1, 16, 32], 5)
        sender.send(digests(batch))

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    batch.step([0, 1, 16, 32], 5)
    assert receiver.poll(30)
    assert receiver.recv() == digests(batch)
    process.join()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_of_a_batch_continues_alike(clone):
    batch = Batch(racing(), 3, threads=2)
    batch.step(["LEFT", "", "RIGHT"], 3)
    twin = clone(batch)
    twin.step(0, 3)
    batch.step(0, 3)
    assert (digests(twin), twin.threads) == (digests(batch), 2)
