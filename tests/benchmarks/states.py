"""The time of saving and loading a state beside mGBA's raw calls, and the cost of keeping many."""

import time
from statistics import geometric_mean

from tests.benchmarks.harness import FIRST_FRAME, game_parser, markdown_table, parse_games
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes

ROUNDS, KEPT = 300, 1000


def median_call(action, before):
    """Microseconds of `action`, timed alone. A frame runs between calls, as in a search."""
    times = []
    for frame in range(ROUNDS):
        before(frame)
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return sorted(times)[ROUNDS // 2] * 1e6


def call_times(machine, game, save):
    def play(frame):
        machine.play(game.inputs[FIRST_FRAME + frame :][:1])

    state = machine.save_state()
    return median_call(save, play), median_call(lambda: machine.load_state(state), play)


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
    buffer = mgba.save_state()
    save, load = call_times(gba, game, gba.save_state)
    their_save, their_load = call_times(mgba, game, lambda: mgba.save_state(buffer))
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
