"""Profiles, coverage and history are exact on real games."""

import pytest

import gbaemu
from tests.conformance.corpus import GAMES

FIRST, LAST = 1500, 1800

each_game = pytest.mark.parametrize("game", GAMES, ids=lambda game: game.title)


@each_game
def test_a_profile_sums_to_the_time_and_counts_as_watches_do(game, corpus):
    gba, inputs = gbaemu.GBA(game.rom(corpus)), game.inputs(LAST)
    gba.play(inputs[:FIRST])
    watched, covered, began = gba.copy(), gba.copy(), gba.cycles
    with gba.profile() as profile, covered.coverage() as coverage:
        gba.play(inputs[FIRST:])
        covered.play(inputs[FIRST:])
    own = sum(function.cycles for function in profile.functions.values())
    assert own + profile.halted + profile.dma == gba.cycles - began

    instructions = profile._results.instructions
    addresses = instructions[instructions[:, 1].argsort()[-20:], 0].tolist()
    addresses += [f.address for f in profile.functions.values() if f.address]
    watches = {address: watched.watch(gbaemu.Exec(address), keep=0) for address in addresses}
    watched.play(inputs[FIRST:])
    assert gba.save_state().digest == watched.save_state().digest == covered.save_state().digest
    assert {a: profile.count(a) for a in watches} == {a: w.count for a, w in watches.items()}
    # Only the instruction at which a run starts or ends may be counted by one and not the other.
    differences = [abs(coverage.count(a) - count) for a, count, *_ in instructions.tolist()]
    assert sum(differences) <= 2


@each_game
def test_going_back_meets_the_same_state(game, corpus):
    gba, inputs = gbaemu.GBA(game.rom(corpus)), game.inputs(LAST)
    with gba.history():
        gba.play(inputs)
        gba.step_instruction()
        digest = gba.save_state().digest
        gba.step_instruction(300_000)
        gba.step_back(300_000)
    assert gba.save_state().digest == digest
