"""Chooses the fused pairs of ops that the games gain most from, and rewrites pairs.h."""

import ctypes
import subprocess
import tempfile
import textwrap
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import game_parser, parse_games

ROOT = Path(__file__).parents[2]
HEADER = ROOT / "csrc/core/cpu/fast/pairs.h"
PAIRS = 300  # 500 gain no more
BREADTH = 0.6  # a game's share counts to this power, which favours pairs that many games use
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


def shares(core, game):
    counts = np.ctypeslib.as_array((ctypes.c_uint64 * 1024 * 1024).in_dll(core, "pair_counts"))
    counts[:] = 0
    files = game.rom, (ROOT / "gbaemu/_data/bios.bin").read_bytes()
    gba = core.gba_new(*(core.gba_image_new(data, len(data)) for data in files), False)
    core.gba_cart_detect(gba)
    for buttons in game.inputs.tolist():
        core.gba_set_buttons(gba, buttons)
        core.gba_run(gba, ctypes.c_uint64(-1), 0)
    return counts / counts.sum()


def main():
    _, games = parse_games(game_parser(__doc__, mgba="unused"))
    with tempfile.TemporaryDirectory() as folder:
        core = counting_core(folder)
        scores = sum(shares(core, game) ** BREADTH for game in games)
        kinds = ctypes.c_char_p.in_dll(core, "kind_names").value.decode().split()
    ranked = sorted(
        (-scores[i, j], first[1:], second[1:], min(first[0], second[0]))  # T comes before X
        for i, first in enumerate(kinds)
        for j, second in enumerate(kinds)
        if first[1:] not in NO_HALF and second[1:] not in NO_HALF and "ONLY_IF" not in first
    )
    chosen = sorted(pair[1:] for pair in ranked[:PAIRS])
    lines = textwrap.wrap(" ".join(f"P({mark},~{a},~{b})" for a, b, mark in chosen), 94)
    table = " \\\n".join(f"    {line}".replace("~", " ").ljust(98) for line in lines).rstrip()
    head, rest = HEADER.read_text().split("\\\n", 1)
    HEADER.write_text(f"{head}\\\n{table}\n{rest[rest.index('/* clang-format on') :]}")


if __name__ == "__main__":
    main()
