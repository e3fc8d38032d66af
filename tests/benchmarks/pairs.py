"""Chooses the fused pairs of ops that the games gain most from, and rewrites pairs.h."""

import ctypes
import subprocess
import tempfile
import textwrap
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import LAST_FRAME, game_parser, parse_games

ROOT = Path(__file__).parents[2]
HEADER = ROOT / "csrc/core/cpu/fast/pairs.h"
PAIRS = 360  # 600 gain 1% more, and take a minute longer to compile
LONGEST = 3  # kinds in one op: a pair's first half may be a pair
BATCH = 20  # pairs that are chosen before the code is divided anew
BREADTH = 0.7  # a game's share counts to this power, which favours pairs that many games use
SAMPLED_FRAMES = range(600, LAST_FRAME, 37)
NO_HALF = ("UNDECODED", "STEPPER", "PAGE_END", "CHECKPOINT", "BRANCH_IN_WAIT")


def counting_core(folder):
    """Compile the core without any pairs, and with the counter."""
    sources = [path for path in ROOT.glob("csrc/core/**/*.c") if path.name != "switch.c"]
    flags = ["-O1", "-shared", "-fPIC", "-Icsrc", "-Icsrc/include", "-DGBA_SWITCH_DISPATCH"]
    flags += ["-DCORE_CPU_FAST_PAIRS_H", "-DPAIRS(P,X,T)=", "tests/benchmarks/pair_counter.c"]
    subprocess.run(["cc", *flags, *sources, "-o", f"{folder}/core.so"], cwd=ROOT, check=True)
    core = ctypes.CDLL(f"{folder}/core.so")
    core.gba_image_new.restype = core.gba_new.restype = ctypes.POINTER(ctypes.c_char)
    return core


def straight_runs(core, game):
    """Return how often each run of kinds occurs, as a share of all ops. A kind is a character."""
    log = np.ctypeslib.as_array((ctypes.c_uint16 * (1 << 20)).in_dll(core, "kind_log"))
    logged = ctypes.c_uint.in_dll(core, "logged")
    files = game.rom, (ROOT / "gbaemu/_data/bios.bin").read_bytes()
    gba = core.gba_new(*(core.gba_image_new(data, len(data)) for data in files), False)
    core.gba_cart_detect(gba)
    runs = Counter()
    for frame, buttons in enumerate(game.inputs.tolist()):
        logged.value = 0
        core.gba_set_buttons(gba, buttons)
        core.gba_run(gba, ctypes.c_uint64(-1), 0)
        if frame in SAMPLED_FRAMES:
            runs.update("".join(map(chr, log[: logged.value].tolist())).split("\0"))
    ops = sum(len(run) * count for run, count in runs.items())
    return {run: count / ops for run, count in runs.items() if run}


def fuse(run, chosen):
    """Divide a run into ops, as optimize.c does."""
    ops = [run[0]]
    for kind in run[1:]:
        if ops[-1] + kind in chosen:
            ops[-1] += kind
        else:
            ops.append(kind)
    return ops


def choose(weighted_runs, names):
    """Return the runs of kinds to fuse. Each batch takes those that save most after the last."""

    def can_join(first, second):
        usable = all(names[kind] not in NO_HALF for kind in first + second)
        fits = len(second) == 1 and len(first) < LONGEST
        return usable and fits and "ONLY_IF" not in names[first[-1]]

    chosen = set()
    while len(chosen) < PAIRS:
        scores = Counter()
        for weight, runs in weighted_runs:
            shares = Counter()
            for run, share in runs.items():
                for halves in pairwise(fuse(run, chosen)):
                    shares[halves] += share
            for halves, share in shares.items():
                if can_join(*halves):
                    scores["".join(halves)] += weight * share**BREADTH
        chosen.update(kinds for kinds, _ in scores.most_common(BATCH))
    return chosen


def main():
    options, games = parse_games(game_parser(__doc__, mgba="unused"))
    # Random input often stays in menus, so all those games count as much as the recorded ones.
    groups = len(games) - len(options.roms), len(options.roms)
    weights = [1 / size for size in groups for _ in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        core = counting_core(folder)
        runs = [straight_runs(core, game) for game in games]
        kinds = ctypes.c_char_p.in_dll(core, "kind_names").value.decode().split()
    marks = {chr(number): kind[0] for number, kind in enumerate(kinds)}
    names = {chr(number): kind[1:] for number, kind in enumerate(kinds)}
    chosen = sorted(
        # A pair sorts before those that begin with it, and the mark T before X.
        ("_THEN_".join(map(names.get, run[:-1])), names[run[-1]], min(map(marks.get, run)))
        for run in choose(list(zip(weights, runs, strict=True)), names)
    )
    lines = textwrap.wrap(" ".join(f"P({mark},~{a},~{b})" for a, b, mark in chosen), 94)
    table = " \\\n".join(f"    {line}".replace("~", " ").ljust(98) for line in lines).rstrip()
    head, rest = HEADER.read_text().split("\\\n", 1)
    HEADER.write_text(f"{head}\\\n{table}\n{rest[rest.index('/* clang-format on') :]}")


if __name__ == "__main__":
    main()
