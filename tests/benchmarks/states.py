"""The time of saving and loading a state beside mGBA's raw calls, and the cost of keeping many."""

import time
from statistics import geometric_mean, median

from tests.benchmarks.harness import FIRST_FRAME, game_parser, markdown_table, parse_games
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes

ROUNDS, KEPT = 300, 1000


def median_times(game, calls):
    """Microseconds of each (machine, action), in turns and after a frame, as in a search."""
    times = [[] for _ in calls]
    for frame in range(ROUNDS):
        for (machine, action), taken in zip(calls, times, strict=True):
            machine.play(game.inputs[FIRST_FRAME + frame :][:1])
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [median(taken) * 1e6 for taken in times]


def keep_many(game):
    """Microseconds and bytes for each of the states of successive frames."""
    gba, states, seconds = game.gbaemu(), [], 0.0
    start = resident_bytes()
    for frame in range(KEPT):
        gba.play(game.inputs[FIRST_FRAME + frame % 900 :][:1])
        before = time.thread_time()
        states.append(gba.save_state())
        seconds += time.thread_time() - before
    return seconds / KEPT * 1e6, resident_bytes() - start


def measure(game):
    gba, mgba = game.gbaemu(), game.mgba()
    state, buffer = gba.save_state(), mgba.save_state()
    saves = [(gba, gba.save_state), (mgba, lambda: mgba.save_state(buffer))]
    save, their_save = median_times(game, saves)
    loads = [(gba, lambda: gba.load_state(state)), (mgba, lambda: mgba.load_state(buffer))]
    load, their_load = median_times(game, loads)
    kept_time, kept_bytes = in_new_process(keep_many, game)
    return {
        "Save, µs": save,
        "mGBA's save": their_save,
        "Save ratio": save / their_save,
        "Load, µs": load,
        "mGBA's load": their_load,
        "Load ratio": load / their_load,
        "Save and keep, µs": kept_time,
        f"{KEPT:,} kept, MiB": kept_bytes / MIB,
    }


def main():
    _, games = parse_games(game_parser(__doc__, mgba="required"))
    results = {game.name: measure(game) for game in games}
    columns = list(results[games[0].name])
    mean = {column: geometric_mean(r[column] for r in results.values()) for column in columns}
    rows = [
        [name, *(f"{value:.2f}" if "ratio" in key else f"{value:.0f}" for key, value in r.items())]
        for name, r in (results | {"Geometric mean": mean}).items()
    ]
    print(markdown_table(["Game", *columns], rows))


if __name__ == "__main__":
    main()
