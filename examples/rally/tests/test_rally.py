"""The fixture gba_link comes with gbaemu: two linked machines with the ROM of pytest.ini."""

import pytest

from gbaemu import Equals, Link, Write

SHARED = ("bats", "ball_x", "ball_y", "scores", "tick")


def world(gba):
    return [gba.mem.read(name) for name in SHARED]


def test_each_player_sees_their_own_bat_in_green(gba_link, gba_snapshot):
    gba_link.step(20)
    for gba in gba_link:
        assert gba_snapshot == gba.screen()


@pytest.mark.parametrize("player", [0, 1])
def test_a_move_shows_on_the_other_console(gba_link, player):
    gba_link.step(5)
    gba_link.press("UP", hold=10, release=3, machine=player)
    assert gba_link[1 - player].mem.i16[f"bats+{2 * player}"] == 64 - 20


def test_the_keys_travel_with_the_tick(gba_link):
    gba_link[1].buttons = "DOWN"
    gba_link.step(5)
    tick = gba_link[0].mem.u16["tick"]
    assert gba_link.step_transfer().sent == (tick << 8, tick << 8 | 0x80)


def test_a_miss_is_the_other_player_s_point(gba_link):
    hit = gba_link.run_until(Write("their_score", changed=True), max_frames=120)
    assert (hit.machine, hit.new) == (1, 1)


def test_both_consoles_agree_through_a_whole_match(gba_link):
    gba_link[0].buttons = "UP"
    gba_link.run_until(Equals("my_score", 3))
    gba_link.step()
    assert world(gba_link[0]) == world(gba_link[1])
    gba_link.press("START", machine=1)
    assert gba_link[0].mem.read("scores") == b"\0\0"


def test_the_game_waits_while_the_cable_is_out(gba_link):
    gba_link.step(30)
    gba_link.step_transfer()
    gba_link.close()  # in the middle of that transfer
    parent, child = gba_link
    before = world(parent)
    parent.step(60)
    child.step(7)
    assert world(parent) == world(child) == before

    with Link([parent, child]) as link:
        link.step(30)
        assert world(parent) == world(child) != before
