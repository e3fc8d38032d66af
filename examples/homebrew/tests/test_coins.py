"""The fixtures gba, gba_scene and gba_snapshot come with gbaemu; pytest.ini names the ROM."""

from pathlib import Path

import pytest

from gbaemu import Equals, Recording, Write

LAMP = (232, 0, 8, 8)  # it blinks, so pictures are compared without it


def won(gba):
    """A scene: played once, and loaded as a state by every test that asks for it."""
    Recording.load(Path(__file__).with_name("win.txt")).replay(gba)


def test_the_first_screen(gba, gba_snapshot):
    gba.step(5)
    assert gba_snapshot(ignore=[LAMP]) == gba.screen()


def test_the_player_stops_at_the_edge(gba):
    gba.press("LEFT", hold=100)
    assert gba.mem.i16["player"] == 0


def test_a_coin_is_counted_and_logged(gba):
    gba.buttons = "RIGHT"
    gba.run_until(Equals("score", 1), max_frames=60)
    gba.step()
    assert gba.log[-1].text == "coin"


def test_only_collect_coin_changes_the_score(gba):
    gba.step()  # past the start-up code, which clears it
    gba.buttons = "RIGHT"
    hit = gba.run_until(Write("score"), max_frames=60)
    function, _ = gba.symbols.at(hit.pc)
    assert (function.name, hit.old, hit.new) == ("collect_coin", 0, 1)


@pytest.mark.parametrize(("value", "expected"), [(-5, 0), (7, 7), (99, 10)])
def test_clamp(gba, value, expected):
    assert gba.call("clamp", value, 0, 10).value == expected


def test_three_coins_win(gba, gba_scene, gba_snapshot):
    gba_scene(won)
    assert gba.mem.i32["score"] == 3
    assert gba_snapshot(ignore=[LAMP]) == gba.screen()


def test_the_score_stays_after_winning(gba, gba_scene):
    gba_scene(won)
    gba.press("RIGHT+DOWN", hold=120)
    assert gba.mem.i32["score"] == 3
