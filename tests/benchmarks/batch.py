"""How a Batch scales with threads and members, and the memory of each further member.

The threads' figure is in wall time, so it needs two idle cores. Beside it stands what two threads
that never wait for each other gain at the same time: if that is well below 2, the machine is busy.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean

import numpy as np

from gbaemu import Batch
from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    time_in_turns,
)
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes

FRAME_SKIP, FEW = 4, 8


def stepper(game, gba, n, threads):
    """Return a function that takes `n` members through some of the game's inputs."""
    batch = Batch(gba, n, threads=threads)
    pictures = np.empty((n, 84, 84), np.uint8)

    def run(masks):
        for mask in masks:
            batch.step(mask, FRAME_SKIP)
            batch.screens("gray", size=(84, 84), out=pictures)

    run(game.inputs[FIRST_FRAME:][:1])
    return run


def turns(game, count, steps):
    return game.inputs[FIRST_FRAME + FRAME_SKIP :: FRAME_SKIP][: count * steps].reshape(count, -1)


def thread_gains(game, gba):
    """Of a batch on two threads, and of two halves on a thread each."""
    contenders = {threads: stepper(game, gba, FEW, threads) for threads in (1, 2)}
    first, second = (stepper(game, gba, FEW // 2, 1) for _ in range(2))
    with ThreadPoolExecutor(1) as helper:

        def apart(masks):
            other = helper.submit(first, masks)
            second(masks)
            other.result()

        contenders["apart"] = apart
        seconds = time_in_turns(contenders, turns(game, 10, 10), time.perf_counter)
    return seconds[1] / seconds[2], seconds[1] / seconds["apart"]


def share_with_many(game, gba, many):
    """Small batches run as often as it takes to match the large one's frames, all the same ones."""
    large, small = stepper(game, gba, many, 1), Batch(gba, FEW, threads=1)
    pictures = np.empty((FEW, 84, 84), np.uint8)
    small.step(game.inputs[FIRST_FRAME], FRAME_SKIP)
    seconds_large = seconds_small = 0.0
    for masks in turns(game, 2, 4):
        start = time.thread_time()
        large(masks)
        seconds_large += time.thread_time() - start
        state, repeats = small[0].save_state(), min(8, many // FEW)
        for _ in range(repeats):
            small.load_state(state)
            start = time.thread_time()
            for mask in masks:
                small.step(mask, FRAME_SKIP)
                small.screens("gray", size=(84, 84), out=pictures)
            seconds_small += (time.thread_time() - start) / repeats
    return (many / seconds_large) / (FEW / seconds_small)


def member_bytes(game, many):
    gba = game.gbaemu()
    start = resident_bytes()
    batch = Batch(gba, many)
    for masks in turns(game, 4, 1):
        batch.step(masks[0], FRAME_SKIP)
    return (resident_bytes() - start) / many


def main():
    parser = game_parser(__doc__, mgba="unused")
    parser.add_argument("--many", type=int, default=256, help="the members of the large batch")
    options, games = parse_games(parser)
    results = {}
    for game in games:
        gba = game.gbaemu()
        results[game.name] = (
            *thread_gains(game, gba),
            share_with_many(game, gba, options.many),
            in_new_process(member_bytes, game, options.many) / MIB,
        )
    results["Geometric mean"] = tuple(map(geometric_mean, zip(*results.values(), strict=True)))
    rows = [
        [name, *map(format, row, (".2f", ".2f", ".0%", ".2f"))] for name, row in results.items()
    ]
    header = [
        "Game",
        "2 threads / 1",
        "Apart / 1",
        f"{options.many} members / {FEW}",
        "MiB a member",
    ]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
