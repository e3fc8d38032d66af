"""Whether origins are right, by experiment, and what tracking them costs.

For bytes of the tiles or the bitmap on a game's screen, it inverts the byte of the ROM that the
origin names, plays the game again, and looks whether the byte in VRAM has changed.
"""

import time
from collections import Counter
from statistics import geometric_mean, mean

import numpy as np

from gbaemu import GBA
from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    random_inputs,
)
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes

TIMED_FRAMES = 300


def shown_bytes(frame, count):
    """The addresses behind random pixels, of any layer that is opaque there."""
    random, found = np.random.default_rng(0), {}
    for pixel in random.permutation(240 * 160)[:2000]:
        layers = frame.explain(pixel % 240, pixel // 240).layers.values()
        found |= {s.address: None for s in layers if s.address and s.status == "opaque"}
        if len(found) >= count:
            break
    return list(found)[:count]


def replayed(game, inverted=None):
    rom = bytearray(game.rom)
    if inverted:
        rom[inverted % 0x2000000] ^= 0xFF
    gba = GBA(bytes(rom))
    gba.play(game.inputs[:FIRST_FRAME], render=False)
    gba.step(1, render=False)
    return gba.mem.u8


def measure(game, samples):
    gba, plain = GBA(game.rom), game.gbaemu()
    with gba.track_origins():
        gba.play(game.inputs[:FIRST_FRAME], render=False)
        addresses = shown_bytes(gba.capture(), samples)
        found = {address: (gba.origin(address), gba.mem.u8[address]) for address in addresses}
        inputs, began = game.inputs[FIRST_FRAME:][:TIMED_FRAMES], time.thread_time()
        for mask in inputs.reshape(-1, 1):
            gba.play(mask)
        speed = TIMED_FRAMES / (time.thread_time() - began)
    plain.step(1)
    plain.play(inputs)
    assert plain.save_state().digest == gba.save_state().digest, game.name
    control = replayed(game)
    assert all(control[address] == value for address, (_, value) in found.items()), game.name
    counts = Counter(sampled=len(found))
    for address, (origin, value) in found.items():
        counts[origin.kind if origin else "unknown"] += 1
        if origin and origin.address:
            counts["changed"] += replayed(game, origin.address)[address] != value
    return counts, speed


def memory_over_time(game, frames):
    """What tracking has added to the process after each quarter of some random play, in MiB."""
    gba, sizes = GBA(game.rom), []
    before = resident_bytes()
    with gba.track_origins():
        for part in np.array_split(random_inputs(frames, seed=1), 4):
            gba.play(part, render=False)
            sizes.append(round((resident_bytes() - before) / MIB, 1))
    return sizes


def main():
    parser = game_parser(__doc__, mgba="unused")
    parser.add_argument("--memory", type=int, metavar="FRAMES", help="only measure memory")
    parser.add_argument("--samples", type=int, default=50, help="bytes of each game")
    options, games = parse_games(parser)
    if options.memory:
        for game in games:
            print(game.name, in_new_process(memory_over_time, game, options.memory), "MiB")
        return
    results = {game.name: measure(game, options.samples) for game in games}
    speeds = [speed for _, speed in results.values()]
    results["All"] = sum((counts for counts, _ in results.values()), Counter()), mean(speeds)
    columns = ["sampled", "computed", "device", "unknown", "rom", "changed"]
    rows = [
        [name, *(str(counts[column]) for column in columns), f"{speed:.0f}"]
        for name, (counts, speed) in results.items()
    ]
    print(markdown_table(["Game", *map(str.capitalize, columns), "Frames a second"], rows))
    print(f"The geometric mean is {geometric_mean(speeds):.0f} frames a second.")


if __name__ == "__main__":
    main()
