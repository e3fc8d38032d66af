"""State, lookahead, copy and pickle."""

import copy
import hashlib
import pickle

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, NoFrameError, Scanline, State, StateError
from tests.support.machines import digest, racing


class Player(GBA):
    def __init__(self, notes):
        super().__init__(DEMO_ROM)
        self.notes = notes


def test_a_state_names_its_frame_and_rom():
    gba = racing()
    for state in (gba.save_state(), State(bytes(gba.save_state()))):
        assert state.frame_count == gba.frame_count
        assert state.rom_sha1 == hashlib.sha1(DEMO_ROM.read_bytes()).hexdigest()


@pytest.mark.parametrize("name", ["frame_count", "rom_sha1", "digest", "other"])
def test_a_state_is_immutable(name):
    with pytest.raises(AttributeError):
        setattr(racing().save_state(), name, 0)


def test_states_that_share_pages_stay_independent():
    gba, states, files = racing(), [], []
    for _ in range(12):
        gba.step()
        states.append(gba.save_state())
        files.append(bytes(states[-1]))
    del states[::2], files[::2], gba
    assert [bytes(state) for state in states] == files


def test_load_state_takes_a_state_a_path_or_bytes(tmp_path):
    state, path = racing().save_state(), tmp_path / "race.state"
    state.save(path)
    assert path.read_bytes() == bytes(state)
    unpickled = pickle.loads(pickle.dumps(state))
    for source in (state, path, str(path), bytes(state), bytearray(bytes(state)), unpickled):
        gba = GBA(DEMO_ROM)
        gba.load_state(source)
        assert digest(gba) == state.digest
    with pytest.raises(FileNotFoundError):
        gba.load_state(tmp_path / "none.state")
    with pytest.raises(TypeError, match="State, a path or bytes"):
        gba.load_state(5)


def test_a_state_brings_its_picture_or_the_lack_of_one():
    gba, other = racing(), racing()
    gba.step(5)
    other.load_state(bytes(gba.save_state()))
    assert np.array_equal(other.screen(), gba.screen())
    gba.step(render=False)
    other.load_state(gba.save_state())
    with pytest.raises(NoFrameError):
        other.screen()


def test_lookahead_restores_when_nested_and_after_an_exception():
    gba = racing()
    before, screen = digest(gba), gba.screen()
    with gba.lookahead():
        gba.buttons = "LEFT"
        gba.step(5)
        inner = digest(gba)
        with pytest.raises(ZeroDivisionError), gba.lookahead():
            gba.step(5) or 1 / 0
        assert digest(gba) == inner != before
    assert (digest(gba), gba.buttons) == (before, 0)
    assert np.array_equal(gba.screen(), screen)


def test_lookahead_leaves_no_sound_behind():
    gba, twin = racing(audio=True), racing(audio=True)
    for machine in (gba, twin):
        machine.step(2)
    with gba.lookahead():
        gba.step(5)
    for machine in (gba, twin):
        machine.step(2)
    assert np.array_equal(gba.read_audio(), twin.read_audio())


def pickled(protocol):
    return lambda gba: pickle.loads(pickle.dumps(gba, protocol))


@pytest.mark.parametrize("clone", [GBA.copy, copy.copy, copy.deepcopy, pickled(0), pickled(5)])
def test_a_copy_continues_alike_but_alone_and_without_watches(clone):
    gba = racing(audio=True)
    gba.run_until(Scanline(50))
    watch = gba.watch(Scanline(60))
    twin = clone(gba)
    twin.step(4)
    assert (watch.count, gba.scanline, twin.mem.u8["lives"]) == (0, 50, 3)
    gba.read_audio()
    gba.step(4)
    assert digest(twin) == digest(gba)
    assert np.array_equal(twin.read_audio(), gba.read_audio())
    gba.close()
    twin.reset()
    twin.step(5)


def test_a_copy_shares_the_rom():
    gba = racing()
    assert np.shares_memory(gba.copy().mem.rom, gba.mem.rom)


def test_copies_keep_a_subclass_and_its_attributes():
    player = Player([1])
    shallow, deep, unpickled = player.copy(), copy.deepcopy(player), pickled(5)(player)
    assert {type(shallow), type(deep), type(unpickled)} == {Player}
    assert shallow.notes is player.notes is not deep.notes
    assert deep.notes == unpickled.notes == [1]


def test_a_pickle_of_a_newer_version_says_so():
    newer = racing().__getstate__() | {"version": 99}
    with pytest.raises(StateError, match="newer"):
        GBA.__new__(GBA).__setstate__(newer)
