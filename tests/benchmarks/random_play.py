"""Play the games on random input beside mGBA, and report what goes wrong only in gbaemu."""

import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from tqdm import tqdm

import gbaemu
from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    random_inputs,
)
from tests.benchmarks.mgba import Mgba
from tests.conformance.isolation import ProcessFailed, isolated

STRIDE = 50  # frames between two looks at the screen
PATIENCE = 600  # frames that a screen may stay still or blank, beyond twice mGBA's longest
SHEET_PAIRS, SHEET_COLUMNS = 24, 3


@dataclass
class Outcome:
    still: tuple[int, int]  # the longest stretch's length and first frame
    blank: tuple[int, int]
    pictures: dict[int, np.ndarray]
    crash: str


def longest_stretch(flags):
    longest, position = (0, 0), 0
    for flag, run in groupby(flags):
        length = len(list(run)) * STRIDE
        if flag and length > longest[0]:
            longest = length, position
        position += length
    return longest


def play(emulator, rom, inputs):
    machine = emulator(rom)
    crashes = machine.watch(gbaemu.Crash()) if emulator is gbaemu.GBA else None
    parts = np.split(inputs, range(STRIDE, len(inputs), STRIDE))
    shown = np.linspace(0, len(parts) - 1, SHEET_PAIRS + 1).round()[1:]
    still, blank, pictures, last = [], [], {}, None
    for index, part in enumerate(parts):
        machine.play(part)
        screen = machine.screen()
        still.append(np.array_equal(screen, last))
        blank.append((screen == screen[0, 0]).all())
        if index in shown:
            pictures[machine.frame_count] = screen
        last = screen
    crash = ""
    if crashes is not None and crashes.count:
        event = crashes.events[0]
        crash = f"the guest crashed at 0x{event.pc:08X} in frame {event.frame}"
    return Outcome(longest_stretch(still), longest_stretch(blank), pictures, crash)


def findings(ours, theirs):
    found = [ours.crash] if ours.crash else []
    for kind in ("still", "blank"):
        length, start = getattr(ours, kind)
        if length > PATIENCE + 2 * getattr(theirs, kind)[0]:
            found.append(f"{kind} for {length} frames from {start}")
    return found


def contact_sheet(ours, theirs):
    width, height, caption = 2 * 240 + 16, 160 + 16, 14
    sheet = Image.new("RGB", (SHEET_COLUMNS * width, SHEET_PAIRS // SHEET_COLUMNS * height), "gray")
    draw = ImageDraw.Draw(sheet)
    for side, (name, outcome) in enumerate([("gbaemu", ours), ("mGBA", theirs)]):
        for index, (frame, picture) in enumerate(outcome.pictures.items()):
            row, column = divmod(index, SHEET_COLUMNS)
            x, y = column * width + side * 242, row * height
            draw.text((x, y + 1), f"{name}, frame {frame}")
            sheet.paste(Image.fromarray(picture), (x, y + caption))
    return sheet


def compare(game, options):
    """Return a row of the table. The game's key script first takes it past its menus."""
    inputs = np.concatenate(
        [game.inputs[:FIRST_FRAME], random_inputs(options.frames, options.seed)]
    )
    outcomes = []
    for emulator in (gbaemu.GBA, Mgba):
        try:
            outcomes.append(isolated(play, emulator, game.rom, inputs, timeout=options.timeout))
        except ProcessFailed as error:
            return [game.name, "", "", f"{emulator.__name__}: {error}"]
    ours, theirs = outcomes
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)
        contact_sheet(ours, theirs).save(options.sheets / f"{game.name}.png")
    return [
        game.name,
        f"{ours.still[0]} / {theirs.still[0]}",
        f"{ours.blank[0]} / {theirs.blank[0]}",
        "; ".join(findings(ours, theirs)),
    ]


def main():
    parser = game_parser(__doc__, mgba="required")
    add = parser.add_argument
    add("--frames", type=int, default=20_000, help="of random input, after the key script")
    add("--seed", type=int, default=1)
    add("--sheets", type=Path, metavar="DIR", help="save pictures of both, side by side")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for one game")
    options, games = parse_games(parser)
    rows = [compare(game, options) for game in tqdm(games, disable=None, leave=False)]
    print(markdown_table(["Game", "Still, ours / mGBA", "Blank, ours / mGBA", "Look into"], rows))
    print("\nThe longest stretches, in frames. Timing changes random numbers, so the runs diverge.")
    return int(any(row[-1] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
