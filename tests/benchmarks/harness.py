"""What the benchmarks share: the games, fair timing and tables."""

import argparse
import importlib
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

import gbaemu
from tests.benchmarks.mgba import Mgba, MgbaMissing, driver
from tests.conformance import corpus

FIRST_FRAME, LAST_FRAME = 1500, 2400


@dataclass
class Game:
    name: str
    rom: bytes
    inputs: np.ndarray  # a mask for each frame up to LAST_FRAME

    def gbaemu(self, machine=gbaemu.GBA, **options):
        """Return a GBA that has played up to FIRST_FRAME."""
        gba = machine(self.rom, **options)
        gba.play(self.inputs[:FIRST_FRAME])
        return gba

    def mgba(self, **options):
        """Return an Mgba that has played up to FIRST_FRAME."""
        mgba = Mgba(self.rom, **options)
        mgba.play(self.inputs[:FIRST_FRAME])
        return mgba


def other_build(folder):
    """Return the GBA class of the gbaemu that `pip install --target` has put in a folder."""
    with mock.patch.dict(sys.modules), mock.patch.object(sys, "path", [str(folder), *sys.path]):
        for name in [name for name in sys.modules if name.partition(".")[0] == "gbaemu"]:
            del sys.modules[name]
        package = importlib.import_module("gbaemu")
        if not Path(package.__file__).is_relative_to(folder):
            raise SystemExit(f"there is no gbaemu in {folder}")
        return package.GBA


def random_inputs(frames, seed):
    """Return masks as a restless player presses them: mostly A and a direction, held briefly."""
    random = np.random.default_rng(seed)
    bit = {name: 1 << index for index, name in enumerate(corpus.KEYS)}
    masks = random.choice([0, bit["LEFT"], bit["RIGHT"]], frames)
    masks |= random.choice([0, bit["UP"], bit["DOWN"]], frames, p=[0.5, 0.25, 0.25])
    for name, chance in {"A": 0.45, "B": 0.15, "L": 0.05, "R": 0.05}.items():
        masks |= bit[name] * (random.random(frames) < chance)
    # START and SELECT come alone: together with A and B, they reset most games.
    menu = random.choice([0, bit["START"], bit["SELECT"]], frames, p=[0.95, 0.04, 0.01])
    masks = np.where(menu, menu, masks)
    return np.repeat(masks, random.integers(2, 20, frames))[:frames].astype(np.uint16)


def game_parser(description, *, mgba="optional"):
    """Return a parser of the options that choose games. `mgba` is also "required" or "unused"."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="the folder of ROMs, as for tests.conformance")
    add("--games", nargs="+", default=[], metavar="NAME", help="only these; part of a name will do")
    add("--roms", nargs="+", default=[], type=Path, metavar="ROM", help="others, on random input")
    parser.set_defaults(mgba=mgba != "unused")
    if mgba == "optional":
        add("--no-mgba", dest="mgba", action="store_false", help="measure gbaemu alone")
    return parser


def parse_games(parser):
    """Return the command line's options and the games that they choose."""
    options = parser.parse_args()
    folder = options.folder or (None if options.roms else corpus.default_folder())
    if not folder and not options.roms:
        parser.error(f"name a folder of ROMs, here or in {corpus.FOLDER_VARIABLE}, or give --roms")
    try:
        if options.mgba:
            driver()
        cases = corpus.select(corpus.GAMES, options.games) if folder else []
        games = [Game(case.title, case.rom(folder), case.inputs(LAST_FRAME)) for case in cases]
        inputs = random_inputs(LAST_FRAME, seed=0)
        games += [Game(path.stem, path.read_bytes(), inputs) for path in options.roms]
    except (OSError, ValueError, MgbaMissing) as error:
        parser.error(str(error))
    return options, games


def time_in_turns(contenders, turns, clock=time.thread_time):
    """Call each of the named functions with each of `turns`, and return each one's total seconds.

    Short turns spread a busy machine's slow spells over all contenders. The order is shuffled, so
    that none always finds the caches warm. The default clock counts this thread's CPU time alone.
    """
    names = list(contenders)
    seconds = dict.fromkeys(names, 0.0)
    random = np.random.default_rng(0)
    for turn in turns:
        random.shuffle(names)
        for name in names:
            start = clock()
            contenders[name](turn)
            seconds[name] += clock() - start
    return seconds


def markdown_table(header, rows):
    """Return a table with its first column aligned left and the others right."""
    lines = [[str(cell) for cell in row] for row in [header, *rows]]
    first, *rest = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in rest)])
    return "\n".join(
        "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, rest)]) + " |"
        for name, *cells in lines
    )
