import copy
import gc
import pickle
import random
import zlib
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given

from gbaemu import (
    DEMO_ROM,
    GBA,
    Batch,
    BusyError,
    Exec,
    Fault,
    Irq,
    Link,
    LinkState,
    Scanline,
    State,
    StateError,
    SymbolError,
    WaitTimeout,
    Write,
)
from tests.library.link.guests import CHATS, chat, digest
from tests.roms import Guest
from tests.support.damage import damage

every_chat = pytest.mark.parametrize("name", CHATS)


@every_chat
@pytest.mark.parametrize("head_start", [0, 20_000])
def test_slicing_watching_and_shortcuts_change_nothing(name, head_start):
    whole, sliced, watched, plain = (chat(name, head_start=head_start) for _ in range(4))
    whole.step(4, render=False)
    assert all(gba.mem.u32["exchanges"] > 20 for gba in whole)

    rng = random.Random(1)
    while sliced.frame_count < 4:
        sliced._run(1, rng.choice([1, 7, 300, 9000]))
    for trigger in (Write("heard"), Scanline(3), Exec("mailbox_entry"), Fault()):
        watched.watch(trigger, lambda event: None)
    watched.watch_transfers()
    for _ in range(4):
        watched.step()
    for gba in plain:
        gba._shortcuts = 0
    plain.step(4)
    assert digest(sliced) == digest(watched) == digest(plain) == digest(whole)
    assert sliced.transfers == plain.transfers == whole.transfers


@every_chat
def test_states_copies_and_pickles_go_on_from_the_middle_of_a_transfer(name, tmp_path):
    link = chat(name, head_start=5000)
    link.step(2)
    link.step_transfer()
    link._run(1, 40)
    state = link.save_state()
    state.save(tmp_path / "link.state")
    others = [link.copy(), copy.deepcopy(link), pickle.loads(pickle.dumps(link))]
    for source in (state, bytes(state), tmp_path / "link.state", pickle.loads(pickle.dumps(state))):
        others.append(chat(name))
        others[-1].load_state(source)
    for each in (link, *others):
        each.step(2)
    assert {digest(each) for each in others} == {digest(link)}


def test_lookahead_leaves_no_trace():
    link = chat()
    link.step(2)
    before = digest(link), link.transfers
    with suppress(KeyError), link.lookahead():
        link[1].buttons = "A"
        link.step(3)
        raise KeyError
    assert (digest(link), link.transfers) == before


def test_one_machine_s_buttons_reach_the_others():
    quiet, pressed = chat(), chat()
    quiet.step(4)
    pressed.press("A", machine=1)
    assert pressed[0].mem.u32["heard"] != quiet[0].mem.u32["heard"]
    played = chat()
    played.play([[0, 0, 0, 0], ["A", "A", "", ""]])
    assert digest(played) == digest(pressed)


@pytest.mark.parametrize("head_start", [0, 20_000])
def test_a_step_ends_a_frame_and_leaves_a_picture_on_each(head_start):
    link = chat(head_start=head_start)
    link.step(render=False)
    before = np.array([gba.frame_count for gba in link])
    link.step(5)
    assert ([gba.frame_count for gba in link] - before).tolist() == [5, 5]
    assert link.screens().shape == (2, 160, 240, 3)


def test_machines_that_ended_their_frames_alone_stay_in_step():
    machines = [Guest("link/cable", "chat_uart", control).gba for control in (0, 0x400, 0x800)]
    for frames, gba in enumerate(machines, 2):
        gba.step(frames)
    link = Link(machines)
    for frame in range(1, 20):
        link.step()
        assert [(gba.frame_count - frame, gba.scanline) for gba in link] == [
            (2, 160),
            (3, 160),
            (4, 160),
        ]


def test_run_until_says_which_machine():
    link = chat()
    assert link.run_until(Write("heard")).machine == 0
    event = link.run_until(Write("heard"), machine=1)
    assert (event.machine, event.new) == (1, link[1].mem.u32["heard"])
    assert "link[1]" in str(event)
    assert pickle.loads(pickle.dumps(event)).machine == 1
    link.run_until(lambda link: link.frame_count == 3)
    assert link.frame_count == 3
    link.close()
    assert link[1].run_until(Irq()).machine is None


def test_a_name_is_looked_up_in_each_rom():
    link = Link([Guest("link/cable", "finish").gba, GBA(DEMO_ROM)])
    assert link.run_until(Write("score")).machine == 1
    with pytest.raises(SymbolError):
        link.run_until(Write("nowhere"))
    with pytest.raises(WaitTimeout, match=r"(?s)link\[0\]: .*2 frames.*link\[1\]"):
        link.run_until(Write("heard", changed=True), max_frames=2)


def test_transfers_are_listed_and_watched():
    link = chat()
    seen = []
    with link.watch_transfers(lambda t: seen.append(link[1].io.SIOMLT_SEND), keep=3) as watch:
        link.step(3)
    assert [transfer.sent[1] for transfer in link.transfers] == seen
    assert (watch.count, watch.transfers) == (len(seen), link.transfers[-3:])
    last = link.transfers[-1]
    assert (last.mode, last.starter, last.receivers, last.error) == (
        "multiplayer",
        0,
        (0, 1),
        False,
    )
    assert str(last).endswith(f"multiplayer {last.sent[0]:04X} {last.sent[1]:04X}")
    link.step(400, render=False)
    assert (len(link.transfers), watch.count) == (4096, len(seen))


def test_a_member_cannot_run_alone_until_the_cable_is_gone():
    link = chat()
    gba, before = link[1], digest(link)
    for run in (
        gba.step,
        gba.step_instruction,
        gba.capture,
        gba.record_input,
        lambda: gba.run_until(Irq()),
    ):
        with pytest.raises(BusyError, match="part of a Link"):
            run()
    assert digest(link) == before
    gba.copy().step()
    del link
    gc.collect()
    gba.step()


def test_a_member_can_be_profiled_but_keeps_no_history():
    link, plain = chat(), chat()
    with link[1].profile() as profile:
        link.step(3)
    plain.step(3)
    assert digest(link) == digest(plain)
    assert profile.functions["on_chat_interrupt"].calls >= link[1].mem.u32["exchanges"] > 20
    with pytest.raises(BusyError, match="part of a Link"):
        link[1].history()
    link.close()
    with link[1].history(), pytest.raises(ValueError, match="keeps a history"):
        Link(link)


def test_a_batch_cannot_run_a_linked_member():
    batch = Batch(GBA(DEMO_ROM), 2)
    with Link(batch), pytest.raises(BusyError, match="part of a Link"):
        batch.step("")
    batch.step("")


def test_a_callback_may_touch_every_machine_but_not_run_or_pull():
    link = chat()

    def callback(event):
        link[0].buttons = "B"
        link.save_state()
        for forbidden in (link.step, link.close, link.reset, link[0].reset):
            with pytest.raises(BusyError):
                forbidden()
        raise KeyError

    with link[1].watch(Write("exchanges", changed=True), callback), pytest.raises(KeyError):
        link.step(2)
    link.step()
    assert not link.closed


def test_one_machine_can_be_reset_or_loaded_while_the_others_go_on():
    link = chat()
    start = link[1].save_state()
    link.step(3)
    link[1].reset()
    link[1].load_state(start)
    before = link[0].mem.u32["exchanges"]
    link.step(3)
    assert (link[0].frame_count, link[1].frame_count) == (6, 3)
    assert link[0].mem.u32["exchanges"] > before + 20
    assert link[1].mem.u32["exchanges"] > 20


def test_reset_is_like_a_new_link():
    link, fresh = (Link([GBA(DEMO_ROM), GBA(DEMO_ROM)]) for _ in range(2))
    link.step(5)
    link.reset()
    assert digest(link) == digest(fresh)


def test_what_cannot_be_linked():
    gba, other = GBA(DEMO_ROM), GBA(DEMO_ROM)
    for machines in ([gba], [gba, gba], [gba.copy() for _ in range(5)]):
        with pytest.raises(ValueError, match=r"two to four|twice"):
            Link(machines)
    for machines in (gba, [DEMO_ROM, DEMO_ROM]):
        with pytest.raises(TypeError):
            Link(machines)
    with Link([gba, other]) as link, pytest.raises(ValueError, match="another Link"):
        Link([GBA(DEMO_ROM), gba])
    with pytest.raises(ValueError, match="closed"):
        link.step()


def test_a_wrong_state_is_refused_and_changes_nothing():
    link = chat()
    file = bytes(link.save_state())
    link.step()
    before = digest(link)
    mixed = Link([chat()[0].copy(), GBA(DEMO_ROM)])
    for state, message in (
        (chat("four players").save_state(), "4 linked machines"),
        (mixed.save_state(), r"link\[1\]: .*another ROM"),
        (link[0].save_state(), "one machine"),
        (bytes(link[0].save_state()), "one machine"),
        (file[:-1], "cut off"),
        (b"", "not the state of a link"),
    ):
        with pytest.raises(StateError, match=message):
            link.load_state(state)
    assert digest(link) == before
    with pytest.raises(StateError, match="linked machines"):
        State(file)


@cache
def in_a_transfer():
    link = chat()
    link.step_transfer()
    return link, bytes(link.save_state())[:-4]


@given(damage(reach=200))
def test_no_cable_in_a_file_hangs_a_run(damage):
    link, body = in_a_transfer()
    damaged = damage(body)
    try:
        link.load_state(LinkState(damaged + zlib.crc32(damaged).to_bytes(4, "little")))
    except StateError:
        return
    before = link.frame_count
    link.step(render=False)
    assert link.frame_count == before + 1
