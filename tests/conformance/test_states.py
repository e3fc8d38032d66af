"""A real game's state, taken in mid-frame, has the same future in a new process."""

import multiprocessing
import random

import pytest

import gbaemu
from tests.conformance.corpus import GAMES

START, FRAMES = 1500, 600


def outcome(gba, inputs):
    gba.play(inputs)
    return gba.save_state().digest, gba.screen("bgr555").tobytes()


def outcome_of_file(rom, state, inputs):
    gba = gbaemu.GBA(rom)
    gba.load_state(state)
    return outcome(gba, inputs)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.title)
def test_a_state_from_mid_frame_continues_in_a_new_process(game, corpus, tmp_path):
    rom, inputs, chance = game.rom(corpus), game.inputs(START + FRAMES), random.Random(game.name)
    gba = gbaemu.GBA(rom)
    gba.play(inputs[:START])
    gba.run_until(gbaemu.Scanline(chance.randrange(1, 150)))
    if not gba.cpu.halted:
        gba.step_instruction(chance.randrange(1, 100))
    gba.save_state().save(tmp_path / "game.state")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        there = pool.apply_async(outcome_of_file, (rom, tmp_path / "game.state", inputs[START:]))
        assert outcome(gba, inputs[START:]) == there.get(timeout=300)
