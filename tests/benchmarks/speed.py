"""Frames per CPU-second on frames 1500-2400 of the games, beside mGBA's."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np
from tqdm import tqdm

from tests.benchmarks.harness import (
    FIRST_FRAME,
    LAST_FRAME,
    game_parser,
    markdown_table,
    other_build,
    parse_games,
    time_in_turns,
)

TURN_FRAMES = 30
RAM_ADDRESS = 0x03000000

# A heading, and the contender whose speed it shows, alone or as a ratio to another's.
COLUMNS = [
    ("Drawn", "drawn", None, "{:,.0f}"),
    ("mGBA", "mgba drawn", None, "{:,.0f}"),
    ("Ratio", "drawn", "mgba drawn", "{:.2f}"),
    ("Undrawn", "undrawn", None, "{:,.0f}"),
    ("mGBA", "mgba undrawn", None, "{:,.0f}"),
    ("Ratio", "undrawn", "mgba undrawn", "{:.2f}"),
    ("To other, drawn", "drawn", "other drawn", "{:.3f}"),
    ("To other, undrawn", "undrawn", "other undrawn", "{:.3f}"),
    ("Sound, drawn", "drawn with sound", "drawn", "{:.0%}"),
    ("Sound, undrawn", "undrawn with sound", "undrawn", "{:.0%}"),
    ("Python loop", "loop", "drawn", "{:.0%}"),
]


def native(game, *, render, audio=False, **options):
    """Run a turn without leaving C."""
    gba = game.gbaemu(audio=audio, **options)
    gba._render_all = render
    if audio:
        gba.read_audio()

    def turn(inputs):
        gba.play(inputs, render=render)
        if audio:
            gba.read_audio()

    return turn


def python_loop(game):
    """Run a turn as a bot would."""
    gba = game.gbaemu()
    picture = np.empty((160, 240, 3), np.uint8)

    def turn(inputs):
        for buttons in inputs.tolist():
            gba.buttons = buttons
            gba.step(1)
            gba.mem.u16[RAM_ADDRESS]
            gba.screen(out=picture)

    return turn


def measure(game, with_mgba, other):
    contenders = {
        "drawn": native(game, render=True),
        "undrawn": native(game, render=False),
    }
    if other:
        contenders["other drawn"] = native(game, render=True, machine=other)
        contenders["other undrawn"] = native(game, render=False, machine=other)
    else:  # they would keep this build's code warm in the host's caches, and not the other's
        contenders["drawn with sound"] = native(game, render=True, audio=True)
        contenders["undrawn with sound"] = native(game, render=False, audio=True)
        contenders["loop"] = python_loop(game)
    if with_mgba:
        contenders["mgba drawn"] = game.mgba().play
        contenders["mgba undrawn"] = game.mgba(picture=False).play
    seconds = time_in_turns(contenders, game.inputs[FIRST_FRAME:].reshape(-1, TURN_FRAMES))
    return {name: (LAST_FRAME - FIRST_FRAME) / total for name, total in seconds.items()}


def table(speeds):
    measured = next(iter(speeds.values()))
    mean = {name: geometric_mean(game[name] for game in speeds.values()) for name in measured}
    columns = [column for column in COLUMNS if {*column[1:3]} <= {*measured, None}]
    rows = [
        [title, *(form.format(speed[name] / speed.get(base, 1)) for _, name, base, form in columns)]
        for title, speed in [*speeds.items(), ("Geometric mean", mean)]
    ]
    return markdown_table(["Game", *(column[0] for column in columns)], rows)


def main():
    parser = game_parser(__doc__)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another installed gbaemu")
    options, games = parse_games(parser)
    other = options.against and other_build(options.against.resolve())
    progress = tqdm(games, disable=None, leave=False)
    print(table({game.name: measure(game, options.mgba, other) for game in progress}))
    print("\nFrames per CPU-second. Percentages are the share of that speed which remains.")


if __name__ == "__main__":
    main()
