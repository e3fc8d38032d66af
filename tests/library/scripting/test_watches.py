"""Watches, callbacks and waits."""

import gc
import threading
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbaemu import (
    DEMO_ROM,
    GBA,
    BusyError,
    Crash,
    Equals,
    Exec,
    Irq,
    Log,
    NoFrameError,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    WaitTimeout,
    Write,
    _core,
)
from tests.library.scripting.test_triggers import enter
from tests.roms import rom_path


def test_a_read_watch_sees_a_literal_of_code_that_has_run_in_ram(bare):
    function, literal = 0x03004000, 0x03004008
    load_literal, return_ = 0xE59F0000, 0xE12FFF1E  # ldr r0, [pc]; bx lr
    bare.mem.view(function, "u4", 3)[:] = load_literal, return_, 1234
    bare.watch(Read(0x03005000, 4))  # so that the next watch changes only one word's mark
    assert bare.call(function).value == 1234
    watch = bare.watch(Read(literal, 4))
    assert bare.call(function).value == 1234
    assert [(event.pc, event.addr) for event in watch.events] == [(function, literal)]


def test_a_watch_keeps_the_latest_events_and_counts_the_rest(bare):
    watch = bare.watch(Write("counter"), keep=100)
    bare.call("count", 250)
    assert (watch.count, watch.dropped) == (250, 150)
    assert [event.new for event in watch.events] == list(range(151, 251))
    watch.clear()
    bare.call("count", 1)
    assert (watch.count, watch.dropped, watch.events[0].new) == (1, 0, 251)


def test_a_watch_lasts_until_it_is_removed_and_its_events_last_longer(game):
    state = game.save_state()
    game.watch(Exec("tick"))  # one that nobody holds on to
    with game.watch(Write("frames")) as watch:
        game.step(2)
        game.load_state(state)
        game.step(2)
    game.step(2)
    watch.remove()
    game.close()
    assert [event.new for event in watch.events] == [2, 3, 2, 3]


def test_a_watch_survives_a_reset(game):
    watches = [game.watch(trigger) for trigger in (Exec("tick"), Scanline(10), Read("frames"))]
    game.reset()
    game.step(4)
    assert [watch.count for watch in watches] == [3, 3, 3]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 300), st.booleans()), max_size=12))
def test_overlapping_watches_each_see_their_own_words(spans):
    gba = GBA(rom_path("scripting/accesses"))
    watches = [gba.watch(Write(0x02000000 + start, size)) for start, size, _ in spans]
    for watch, (_, _, removed) in zip(watches, spans, strict=True):
        if removed:
            watch.remove()
    gba.call("dma_words", 0x08000000, 0x02000000, 160)
    gba.call("bios_copy", 0x08000000, 0x02000000, 160 | 1 << 26)
    for watch, (start, size, removed) in zip(watches, spans, strict=True):
        words = {byte // 4 for byte in range(start, start + size)}
        assert watch.count == (0 if removed else 2 * len(words))


def test_thousands_of_watches_fire_once_each(bare):
    watches = [bare.watch(Write(0x02000000 + 4 * i, 4)) for i in range(3000)]
    bare.call("dma_words", 0x08000000, 0x02000000, 2000)
    assert [watch.count for watch in watches] == [1] * 2000 + [0] * 1000


@pytest.mark.parametrize("callback", [None, lambda event: None], ids=["recorded", "called"])
def test_watches_never_change_a_run(callback):
    plain, watched = GBA(DEMO_ROM), GBA(DEMO_ROM)
    triggers = [
        *(Exec("random_next"), Exec(0x18), Swi(), Irq(), Scanline(77), Log()),
        *(Write(0x03000000, 0x8000), Read("floor_lines"), Read(0x08000000, 0x400)),
        *(Write(0x04000000, 0x300), Read("KEYINPUT"), Write(0x07000000, 0x400)),
        *(Equals("scene", 1), Equals("VCOUNT", 3)),
    ]
    watches = [watched.watch(trigger, callback) for trigger in triggers]
    watched.watch(Crash(), callback)
    watched.watch(SaveWritten(), callback)
    watched.watch(Equals("TM0CNT_L", 1), callback)
    for gba in (plain, watched):
        gba.step(5)
        gba.press("START")
        gba.step(5)
    assert [watch for watch in watches if not watch.count] == []
    assert watched.save_state().digest == plain.save_state().digest
    assert (watched.screen() == plain.screen()).all()


def test_shortcuts_never_change_an_event():
    triggers = [
        *(Write(0x03000000, 0x8000), Read("floor_lines"), Equals("scene", 1), Write(0x07000000)),
        *(Exec("random_next"), Swi(), Irq(), Scanline(77), Log()),
    ]

    def events(shortcuts):
        gba = GBA(DEMO_ROM)
        gba._shortcuts = shortcuts
        watches = [gba.watch(trigger, keep=3000) for trigger in triggers]
        gba.step(5)
        gba.press("START")
        return [(watch.count, watch.events) for watch in watches]

    assert events(_core.SHORTCUT_ALL) == events(0)


# ---- Callbacks ----


def test_a_callback_sees_and_changes_the_machine_at_that_instruction(bare):
    def double(event):
        assert bare.cpu.pc == event.pc
        bare.cpu.r2 *= 2

    bare.watch(Exec("count_store"), double)
    bare.call("count", 3)
    assert bare.mem.u32["counter"] == ((0 + 1) * 2 + 1) * 2 * 2 + 2


def test_a_callback_may_write_code_set_buttons_and_save_a_state(bare):
    states = []

    def once(event):
        watch.remove()
        bare.mem.view("count_in_ram_loop+2", "<u2")[0] = 0x320A  # adds r2, #10
        bare.buttons = "A"
        states.append(bare.save_state())

    watch = bare.watch(Equals("counter", 50), once)
    enter(bare, "count_in_ram", 100)
    bare.step()
    assert (bare.mem.u32["counter"], bare.buttons) == (550, 1)
    bare.load_state(states[0])
    assert bare.mem.u32["counter"] == 50


def test_an_exception_comes_out_of_the_running_call_and_the_machine_goes_on(game):
    twin, seen = game.copy(), []
    failing = game.watch(Exec("tick"), lambda event: 1 / 0)
    game.watch(Exec("tick"), seen.append)
    with pytest.raises(ZeroDivisionError):
        game.step(5)
    assert game.cpu.pc == game.symbols["tick"].address
    failing.remove()
    game.step(5)
    twin.step(5)
    assert len(seen) == 5
    assert game.save_state().digest == twin.save_state().digest


@pytest.mark.parametrize(
    "forbidden",
    [
        lambda gba: gba.step(),
        lambda gba: gba.run_until(Equals("text", 0, "u1")),
        lambda gba: gba.call("tick"),
        lambda gba: gba.load_state(gba.save_state()),
        GBA.reset,
        GBA.close,
    ],
)
def test_a_callback_cannot_run_load_or_close(game, forbidden):
    with game.watch(Exec("tick"), lambda event: forbidden(game)), pytest.raises(BusyError):
        game.step()
    game.step()
    assert game.frame_count == 3


def test_another_thread_cannot_touch_the_watches_during_a_run(game):
    refused = []

    def meddle():
        for action in (watch.remove, lambda: watch.events, lambda: game.watch(Irq()), game.step):
            with pytest.raises(BusyError):
                action()
            refused.append(action)

    def start_thread(event):
        thread = threading.Thread(target=meddle)
        thread.start()
        thread.join()

    watch = game.watch(Exec("tick"), start_thread)
    game.step()
    assert len(refused) == 4


def test_a_watch_that_a_callback_removes_is_not_called_for_the_same_instruction(game):
    seen = []
    game.watch(Exec("tick"), lambda event: second.remove())
    second = game.watch(Exec("tick"), seen.append)
    game.step(2)
    assert seen == []


def test_watches_do_not_keep_a_machine_alive():
    gba = GBA(DEMO_ROM)
    watch, reference = gba.watch(Scanline(0)), weakref.ref(gba)
    gba.step(2)
    del gba
    assert reference() is None
    assert len(watch.events) == 1

    gba = GBA(DEMO_ROM)
    gba.watch(Scanline(0), lambda event, gba=gba: gba.cycles)
    reference = weakref.ref(gba)
    del gba
    gc.collect()
    assert reference() is None


# ---- run_until ----


def test_the_first_of_several_conditions_ends_the_wait(game):
    hit = game.run_until(Scanline(10), lambda gba: True, Scanline(200))
    assert hit.trigger == Scanline(200)


def test_of_triggers_that_fire_together_the_first_argument_wins(game):
    triggers = [Write("frames"), Equals("frames", game.mem.u32["frames"] + 1), Write("frames+1")]
    for first in range(3):
        with game.lookahead():
            assert game.run_until(*triggers[first:], *triggers[:first]).trigger == triggers[first]


def test_a_function_is_tested_at_the_end_of_each_frame(game):
    lines = []

    def fifth_frame(gba):
        lines.append(gba.scanline)
        return gba.frame_count == 5

    hit = game.run_until(fifth_frame)
    assert (hit.trigger, hit.frame, hit.addr, hit.new) == (fifth_frame, 5, None, None)
    assert lines == [160] * 3


def test_every_frame_is_drawn_unless_render_is_off(game):
    game.run_until(Equals("frames", 4))
    assert game.screen().shape == (160, 240, 3)
    game.run_until(Equals("frames", 8), render=False)
    with pytest.raises(NoFrameError):
        game.screen()


def test_a_timeout_names_the_frame_the_bios_caller_and_the_last_log_lines(game):
    game.call("mgba_print_many", 7)
    with pytest.raises(WaitTimeout) as caught:
        game.run_until(Exec("digits"), max_frames=10)
    message = str(caught.value)
    assert game.frame_count == 12
    for part in ("Exec('digits')", "10 frames", "frame 12", f"0x{game.cpu.pc:08X}", "(main+0x"):
        assert part in message
    assert "INFO: 0006" in message
    assert "INFO: 0001" not in message


def test_a_timeout_tells_of_a_crash_on_the_way(bare):
    enter(bare, "undefined")
    with pytest.raises(WaitTimeout, match=r"crashed meanwhile.*undefined instruction"):
        bare.run_until(Write("hp"), max_frames=1)
