"""What makes the core fast, and what it shows, changes nothing in a real game."""

import numpy as np
import pytest

import gbaemu
from tests.conformance.corpus import GAMES

FRAMES, STRIDE = 2400, 50

each_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.title)


@each_game
def test_shortcuts_change_no_state_pixel_or_cycle(game, corpus):
    fast, plain = gbaemu.GBA(game.rom(corpus)), gbaemu.GBA(game.rom(corpus))
    plain._shortcuts = 0
    for inputs in game.inputs(FRAMES).reshape(-1, STRIDE):
        # Several frames in a row are drawn, so that lines can be reused.
        for part in np.split(inputs, [STRIDE - 2, STRIDE - 1]):
            fast.play(part)
            plain.play(part)
            where = f"at frame {plain.frame_count}"
            assert fast.cycles == plain.cycles, where
            assert np.array_equal(fast.screen("bgr555"), plain.screen("bgr555")), where
        assert fast.save_state().digest == plain.save_state().digest, where


@each_game
def test_picture_and_sound_change_no_state(game, corpus):
    shown, hidden = gbaemu.GBA(game.rom(corpus), audio=True), gbaemu.GBA(game.rom(corpus))
    for inputs in game.inputs(FRAMES).reshape(-1, STRIDE):
        shown.play(inputs)
        hidden.play(inputs, render=False)
        assert shown.save_state().digest == hidden.save_state().digest, shown.frame_count
