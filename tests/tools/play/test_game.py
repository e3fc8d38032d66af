"""What the window's keys do to the machine and to files. None of it needs pygame."""

import pytest

from gbaemu import GBA, Button, Recording, StateError
from gbaemu._tools.play.game import Game
from tests.support.probe import PROBE, digest, probe


def advance(game, frames, buttons=0):
    for _ in range(frames):
        game.advance(buttons)


def test_rewinding_stops_at_the_oldest_moment_and_takes_the_recording_along(tmp_path):
    gba = probe()
    game = Game(gba, tmp_path / "game")
    with gba.record_input() as recorder:
        advance(game, 35, Button.B)
        game.rewind()
        game.rewind()
        assert gba.frame_count == 21
        advance(game, 4, Button.A)
        assert recorder.recording.inputs.tolist() == [Button.B] * 21 + [Button.A] * 4
        for _ in range(9):
            game.rewind()
    assert gba.frame_count == 1
    again = probe()
    Recording.parse(str(recorder.recording)).replay(again)
    assert digest(again) == digest(gba)


def test_slots_outlive_the_window(tmp_path):
    game = Game(probe(), tmp_path / "game")
    advance(game, 5)
    game.slot = 2
    assert game.save_slot() == tmp_path / "game-2.state"
    later = Game(probe(), tmp_path / "game")
    with pytest.raises(FileNotFoundError):
        later.load_slot()
    later.slot = 2
    later.load_slot()
    assert later.gba.frame_count == 5


def test_two_roms_of_one_name_have_their_own_slots(tmp_path):
    first = Game(probe(5), tmp_path / "game")
    second = Game(GBA(PROBE.read_bytes() + b"more"), tmp_path / "game")
    first.save_slot()
    with pytest.raises(StateError, match="another ROM"):
        second.load_slot()
    assert second.save_slot().name == f"game-{second.gba.cart.sha1[:8]}-1.state"
    for game, frame in ((first, 5), (second, 0)):
        advance(game, 3)
        game.load_slot()
        assert game.gba.frame_count == frame


def test_screenshots_do_not_overwrite_each_other(tmp_path):
    game = Game(probe(2), tmp_path / "game")
    assert [game.screenshot().name for _ in range(2)] == ["game-1.png", "game-2.png"]


def test_the_battery_is_kept_once_the_game_has_saved_and_an_older_state_does_not_undo_it(tmp_path):
    battery = tmp_path / "game.sav"
    game = Game(probe(save=battery, autosave=True), tmp_path / "game")
    advance(game, 3)
    game.save_slot()
    assert not battery.exists()
    advance(game, 90, Button.R)
    assert battery.read_bytes()[0] == 0
    game.load_slot()
    advance(game, 90)
    game.gba.close()
    assert battery.read_bytes()[0] == 0
