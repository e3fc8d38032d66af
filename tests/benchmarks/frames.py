"""What a capture and a recomposition cost in drawn frames, and a frame's memory."""

import tracemalloc
from statistics import geometric_mean

import numpy as np
from tqdm import tqdm

from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    time_in_turns,
)

FRAMES, TURN_FRAMES = 300, 10
HEADER = ["Game", "Frame, µs", "Capture", "Recompose", "KiB", "KiB, all arrays"]


def each_frame(gba, action):
    def turn(inputs):
        for buttons in inputs.tolist():
            gba.buttons = buttons
            action(gba)

    return turn


def all_arrays(frame):
    arrays = [frame.rgb, frame.top, frame.lines, frame.palette, frame.sprites]
    return arrays + [layer.rgba for layer in frame.layers.values()]


def memory(gba):
    """Return the KiB of a new frame, and of one whose arrays have all been looked at."""
    tracemalloc.start()
    frame = gba.capture()
    fresh = tracemalloc.get_traced_memory()[0]
    all_arrays(frame)
    full = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return fresh / 1024, full / 1024


def measure(game):
    gba = game.gbaemu()
    all_arrays(gba.copy().capture())  # tables that are made once are no frame's memory
    latest = [gba.copy().capture()]

    def capture(gba):
        latest[0] = gba.capture()
        return latest[0].rgb

    def move_a_slider(inputs):
        for step in range(len(inputs)):
            np.asarray(latest[0].recompose(registers={"BLDALPHA": 0x0800 | step}))

    contenders = {
        "step": each_frame(gba.copy(), lambda gba: gba.step()),
        "capture": each_frame(gba.copy(), capture),
        "recompose": move_a_slider,
    }
    seconds = time_in_turns(contenders, game.inputs[FIRST_FRAME:][:FRAMES].reshape(-1, TURN_FRAMES))
    ratios = [seconds[name] / seconds["step"] for name in ("capture", "recompose")]
    return [seconds["step"] / FRAMES * 1e6, *ratios, *memory(gba)]


def main():
    _, games = parse_games(game_parser(__doc__, mgba="unused"))
    rows = {game.name: measure(game) for game in tqdm(games, disable=None, leave=False)}
    rows["Geometric mean"] = [geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    formats = [".0f", ".2f", ".2f", ",.0f", ",.0f"]
    print(
        markdown_table(HEADER, [[name, *map(format, row, formats)] for name, row in rows.items()])
    )


if __name__ == "__main__":
    main()
