"""Do mGBA's states play on here? `python -m tests.conformance.mgba_states FOLDER` prints a table.

Each game is played in mGBA, and a state is taken at 20 moments. Both emulators then run on from it.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from gbaemu import GBA, Crash, StateError
from tests.benchmarks.mgba import Mgba
from tests.conformance.corpus import GAMES

MOMENTS = range(119, 2400, 120)
COMPARED, SURVIVED = 3, 600  # frames


def share_alike(ours, theirs):
    """Of the pixels. mGBA blends on 8 bits, so they may be a level apart, or two in a fade."""
    return (np.abs((ours >> 3).astype(int) - (theirs >> 3)).max(axis=2) <= 2).mean()


def judge(gba, path, inputs, screens):
    try:
        gba.load_state(path)
    except StateError as error:
        return f"refused ({error})"
    with gba.watch(Crash()) as crashes:
        shares = []
        for mask, theirs in zip(inputs, screens, strict=False):
            gba.play([mask])
            shares.append(share_alike(gba.screen(), theirs))
        gba.play(inputs[COMPARED:], render=False)
    if crashes.count:
        return "crashed"
    return "same" if min(shares) >= 0.99 else f"differs ({min(shares):.0%} alike)"


def verdicts(case, folder):
    rom, inputs = case.rom(folder), case.inputs(MOMENTS.stop + COMPARED + SURVIVED)
    peer, gba, played = Mgba(rom), GBA(rom), 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "slot.ss1")
        for number, moment in enumerate(MOMENTS):
            peer.play(inputs[played:moment])
            peer.save_file(path, png=number % 2 == 0)
            played, screens = moment + COMPARED, []
            for mask in inputs[moment:played]:
                peer.play([mask])
                screens.append(peer.screen())
            yield judge(gba, path, inputs[moment : played + SURVIVED], screens)


if __name__ == "__main__":
    total = Counter()
    for case in GAMES:
        found = list(verdicts(case, sys.argv[1]))
        total.update(verdict.split()[0] for verdict in found)
        odd = [f"{at}: {v}" for at, v in zip(MOMENTS, found, strict=True) if v != "same"]
        print(f"{case.title}: {found.count('same')} same", *odd, sep="; ", flush=True)
    print(dict(total))
