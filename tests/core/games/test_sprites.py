"""Scenes that depend on how the hardware really draws sprites."""

import pytest

from tests.roms import Guest

RED, GREEN, BLUE = 0x001F, 0x03E0, 0x7C00
HBLANK_FREE = 0x20


def line_40(*case):
    guest = Guest("games/sprites", *case)
    guest.run()
    return guest.gba.screen("bgr555")[40].tolist()


def test_a_transparent_sprite_lends_its_priority_to_the_one_below():
    assert line_40("lend_priority")[:96] == [BLUE] * 32 + [RED] * 32 + [BLUE] * 32


@pytest.mark.parametrize(
    ("before_it", "dispcnt", "colour"),
    [(17, 0, GREEN), (20, 0, BLUE), (13, HBLANK_FREE, GREEN), (16, HBLANK_FREE, BLUE)],
)
def test_sprites_past_the_lines_budget_are_hidden(before_it, dispcnt, colour):
    """A line has 1,210 cycles, or 954 with a free horizontal blank, and each of these takes 64."""
    assert line_40("crowd_a_line", before_it, dispcnt)[100:164] == [colour] * 64
