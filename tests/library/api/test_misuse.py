"""No misuse from Python crashes the process or harms the machine."""

import contextlib
import copy
import gc
import pickle
import threading
import weakref

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, AddressError, Batch, BusyError, Memory, Scanline, State, _core
from tests.support.machines import EWRAM, arm_program, digest, racing

RUNS = {
    "step": lambda gba: gba.step(),
    "step_instruction": lambda gba: gba.step_instruction(),
    "press": lambda gba: gba.press("A"),
    "play": lambda gba: gba.play([1]),
    "run_until": lambda gba: gba.run_until(Scanline(5)),
    "call": lambda gba: gba.call(0x08000000),
    "capture": lambda gba: gba.capture(),
    "reset": lambda gba: gba.reset(),
    "load_state": lambda gba: gba.load_state(racing().save_state()),
    "lookahead": lambda gba: gba.lookahead().__enter__(),
}
ACCESSES = {
    "buttons": lambda gba: setattr(gba, "buttons", 0),
    "write": lambda gba: gba.mem.write(EWRAM + 0x3FFFF, b"\0"),
    "cpu": lambda gba: gba.cpu.pc,
    "io": lambda gba: gba.io.VCOUNT,
    "screen": lambda gba: gba.screen(),
    "save_state": lambda gba: gba.save_state(),
    "copy": lambda gba: gba.copy(),
    "pickle": pickle.dumps,
    "watch": lambda gba: gba.watch(Scanline(1)),
}


def each(actions):
    return pytest.mark.parametrize("action", actions.values(), ids=actions)


@contextlib.contextmanager
def running_elsewhere(gba):
    """Another thread is in the middle of a frame of `gba`, and finishes it afterwards."""
    reached, release = threading.Event(), threading.Event()
    gba.watch(Scanline(80), lambda *_: (reached.set(), release.wait()))
    thread = threading.Thread(target=gba.step)
    thread.start()
    reached.wait()
    try:
        yield
    finally:
        release.set()
        thread.join()


def a_frame_on():
    gba = racing()
    gba.step()
    return digest(gba)


@each(RUNS | {"close": GBA.close})
def test_a_callback_cannot_run_load_or_close(action):
    gba = racing()
    with gba.watch(Scanline(80), lambda *_: action(gba)), pytest.raises(BusyError):
        gba.step()
    gba.step()
    assert digest(gba) == a_frame_on()


@each(ACCESSES)
def test_a_callback_may_read_write_and_save(action):
    gba = racing()
    watch = gba.watch(Scanline(80), lambda *_: action(gba))
    gba.step()
    assert watch.count == 1
    assert digest(gba) == a_frame_on()


@each(RUNS | ACCESSES | {"close": GBA.close})
def test_another_thread_is_refused_during_a_run(action):
    gba = racing()
    with running_elsewhere(gba), pytest.raises(BusyError, match="another thread"):
        action(gba)
    assert digest(gba) == a_frame_on()


def test_another_thread_may_read_ram_and_counters_during_a_run():
    gba = racing()
    with running_elsewhere(gba):
        assert (gba.scanline, gba.mem.u8["lives"]) == (80, 3)
        assert "running" in gba._repr_mimebundle_()["text/plain"]


def test_threads_that_fight_over_a_machine_each_get_whole_frames():
    gba, twin = racing(), racing()
    stepped = []

    def fight():
        while len(stepped) < 40:
            with contextlib.suppress(BusyError):
                gba.step()
                stepped.append(1)
                gba.save_state()

    threads = [threading.Thread(target=fight) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    twin.step(len(stepped))
    assert digest(gba) == digest(twin)


@each(RUNS | ACCESSES)
def test_a_closed_machine_refuses(action):
    gba = racing()
    gba.close()
    with pytest.raises(ValueError, match="closed"):
        action(gba)


class Forgetful(GBA):
    def __init__(self):
        pass


@each(RUNS | ACCESSES)
def test_a_subclass_that_skips_init_gets_an_error(action):
    with pytest.raises((ValueError, AttributeError)):
        action(Forgetful())


def test_no_attribute_of_a_machine_without_a_rom_crashes():
    names = [name for name in dir(_core.Machine) if not name.startswith("__")]
    assert "step" in names
    for name in names:
        for arguments in [(), (0,), (0, 0), (EWRAM, b"a")]:
            with contextlib.suppress(ValueError, TypeError, AttributeError):
                getattr(Forgetful(), name)(*arguments)


def test_init_cannot_run_twice():
    gba = racing()
    before = digest(gba)
    with pytest.raises(ValueError, match="already has a ROM"):
        gba.__init__(arm_program())
    assert (digest(gba), gba.cart.title) == (before, "AFTERGLOW")


@pytest.mark.parametrize("kind", [GBA, Memory, State, _core.Span, _core.Crew, _core.Image])
def test_no_object_can_be_made_empty(kind):
    with pytest.raises(TypeError):
        object.__new__(kind)


@pytest.mark.parametrize("number", [-1, 2**62, 2**64, -(2**64), 10**5000], ids=lambda _: "")
def test_huge_and_negative_numbers_are_refused_at_once(number):
    gba = racing()
    batch = Batch(gba, 1)
    before = digest(gba)
    for action in (
        lambda: gba.step(number),
        lambda: gba.step_instruction(number),
        lambda: gba.step_instruction(max_frames=number),
        lambda: gba.press("A", hold=number),
        lambda: gba.press("A", release=number),
        lambda: gba.play([number]),
        lambda: gba.screen(size=(number, 1)),
        lambda: gba.mem.u8[number],
        lambda: gba.mem.read(number, 1),
        lambda: gba.mem.read(EWRAM, number),
        lambda: gba.mem.view(EWRAM, "u4", number),
        lambda: gba.mem.view(EWRAM, "u1", (number, number)),
        lambda: Batch(gba, number),
        lambda: Batch(gba, 1, threads=number),
        lambda: batch.step(0, number),
        lambda: batch.read(number, "u1"),
        lambda: batch.read(EWRAM, "u1", number),
    ):
        with pytest.raises((ValueError, AddressError)):
            action()
    assert digest(gba) == digest(batch[0]) == before


@pytest.mark.parametrize("value", [1.5, "1", None, [1]])
def test_a_count_must_be_an_integer(value):
    with pytest.raises(TypeError, match="frames must be an integer"):
        racing().step(value)


def test_an_argument_that_closes_the_machine_as_it_is_converted():
    class Closing:
        def __index__(self):
            gba.close()
            return 1

    gba = racing()
    with pytest.raises(ValueError, match="closed"):
        gba.step(Closing())


def test_nothing_can_be_deleted():
    gba = racing()
    with pytest.raises(TypeError):
        del gba.buttons
    with pytest.raises(TypeError):
        del gba.mem.u8[EWRAM]


def test_parts_keep_their_machine_alive():
    accessor, cpu = racing().mem.u8, racing().cpu
    gc.collect()
    assert (accessor["lives"], cpu.halted) == (3, True)


def test_a_machine_in_a_cycle_with_its_own_view_is_collected():
    gba = GBA(DEMO_ROM)
    gba.kept = view = gba.mem.ewram
    gba.watch(Scanline(0), lambda *_, gba=gba, view=view: None)
    reference = weakref.ref(gba)
    del gba, view
    gc.collect()
    assert reference() is None


def test_the_screen_can_be_written_into_the_machines_own_memory():
    gba = racing()
    out = gba.mem.view(EWRAM, np.uint8, (160, 240, 3))
    assert np.array_equal(gba.screen(out=out), gba.screen())


def test_copying_a_part_is_refused_or_harmless():
    gba = racing()
    with pytest.raises(TypeError):
        copy.copy(gba.mem)
    assert copy.copy(gba.io).VCOUNT == 160
