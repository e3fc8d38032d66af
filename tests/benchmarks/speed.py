"""Frames per CPU-second on frames 1500-2400 of the games, beside mGBA's."""

from statistics import geometric_mean

import numpy as np
from tqdm import tqdm

from tests.benchmarks.harness import (
    FIRST_FRAME,
    LAST_FRAME,
    game_parser,
    markdown_table,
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
    ("Sound, drawn", "drawn with sound", "drawn", "{:.0%}"),
    ("Sound, undrawn", "undrawn with sound", "undrawn", "{:.0%}"),
    ("Python loop", "loop", "drawn", "{:.0%}"),
]


def native(game, *, render, audio=False):
    """Run a turn without leaving C."""
    gba = game.gbaemu(audio=audio)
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


def measure(game, with_mgba):
    contenders = {
        "drawn": native(game, render=True),
        "undrawn": native(game, render=False),
        "drawn with sound": native(game, render=True, audio=True),
        "undrawn with sound": native(game, render=False, audio=True),
        "loop": python_loop(game),
    }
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
    options, games = parse_games(game_parser(__doc__))
    progress = tqdm(games, disable=None, leave=False)
    print(table({game.name: measure(game, options.mgba) for game in progress}))
    print("\nFrames per CPU-second. Percentages are the share of that speed which remains.")


if __name__ == "__main__":
    main()
