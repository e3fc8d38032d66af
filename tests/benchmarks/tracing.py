"""What a profile, coverage and a history cost, and how long a step back takes."""

import time
from functools import partial
from statistics import geometric_mean

import numpy as np

from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    random_inputs,
    time_in_turns,
)
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes

TEN_MINUTES = 35_837  # frames
STEPS_BACK = 20


def play_drawn(gba, inputs):
    for mask in inputs.reshape(-1, 1):
        gba.play(mask)


def speeds(game, play):
    """The share of its speed that a machine keeps with each."""
    plain = game.gbaemu()
    machines = {"plain": plain} | {
        name: plain.copy() for name in ("profile", "coverage", "history")
    }
    for name, gba in list(machines.items())[1:]:
        getattr(gba, name)()
    contenders = {name: partial(play, gba) for name, gba in machines.items()}
    seconds = time_in_turns(contenders, game.inputs[FIRST_FRAME:].reshape(-1, 50))
    return {name: seconds["plain"] / seconds[name] for name in list(machines)[1:]}


def long_history(game, frames):
    """The bytes of a history, and the mean and the longest time of a step back after play."""
    gba, inputs, times = game.gbaemu(), random_inputs(frames, seed=1), []
    with gba.lookahead():  # decoded code is not the history's
        gba.play(inputs[:2000], render=False)
    before = resident_bytes()
    with gba.history():
        for part in np.array_split(inputs, STEPS_BACK):
            gba.play(part)
            began = time.thread_time()
            gba.step_back()
            times.append(time.thread_time() - began)
        return resident_bytes() - before, np.mean(times), max(times)


def measure(game, frames):
    drawn = speeds(game, play_drawn)
    undrawn = speeds(game, lambda gba, inputs: gba.play(inputs, render=False))
    size, mean, longest = in_new_process(long_history, game, frames)
    return {
        **{name.capitalize(): share for name, share in drawn.items()},
        **{f"{name.capitalize()}, undrawn": share for name, share in undrawn.items()},
        "History, MiB": max(size / MIB, 0.1),
        "Step back, ms": 1000 * mean,
        "Longest, ms": 1000 * longest,
    }


def main():
    parser = game_parser(__doc__, mgba="unused")
    parser.add_argument("--history", type=int, default=TEN_MINUTES, metavar="FRAMES")
    options, games = parse_games(parser)
    results = {game.name: measure(game, options.history) for game in games}
    columns = list(results[games[0].name])
    mean = {column: geometric_mean(r[column] for r in results.values()) for column in columns}
    rows = [
        [name, *(f"{v:.1f}" if key.endswith(("ms", "MiB")) else f"{v:.0%}" for key, v in r.items())]
        for name, r in (results | {"Geometric mean": mean}).items()
    ]
    print(markdown_table(["Game", *columns], rows))


if __name__ == "__main__":
    main()
