"""Time and memory at the usual size of each large input, and at ten times that."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from gbaemu import DEMO_ROM, GBA, Batch, Recording, Write
from tests.benchmarks.harness import markdown_table
from tests.benchmarks.memory import MIB, in_new_process, resident_bytes


def load_symbols(count, path):
    with path.open("w") as file:
        file.writelines(
            f"{0x08000000 + 16 * i:08x} g 00000010 Task_HandleMenuInput_{i}\n" for i in range(count)
        )
    return lambda: GBA(DEMO_ROM, symbols=path)


def load_recording(count, path):
    with path.open("w") as file:
        file.writelines(f"{6 * i} {('A+RIGHT', 'LEFT', '-')[i % 3]}\n" for i in range(count))
    return lambda: Recording.load(path).inputs


def add_watches(count, _):
    def work():
        gba = GBA(DEMO_ROM)
        for i in range(count):
            gba.watch(Write(0x02010000 + 7919 * i % 0x30000))
        gba.step(60)

    return work


def make_batch(count, _):
    return lambda: Batch(GBA(DEMO_ROM), count, threads=1).step(0, 4)


WORK = {
    "Symbols, loaded": (load_symbols, 100_000),
    "Lines of a recording, loaded": (load_recording, 36_000),  # an hour of restless play
    "Watches, added and run for 60 frames": (add_watches, 1_000),
    "Members of a batch, made and run for 4 frames": (make_batch, 256),
}


def cost(prepare, count):
    """CPU seconds, and the peak of added MiB."""
    GBA(DEMO_ROM).step()
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(count, Path(folder, "input"))
        start, before = time.process_time(), resident_bytes()
        work()
        seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return seconds, (peak - before) / MIB


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = []
    for name, (prepare, usual) in WORK.items():
        row = [name, f"{usual:,}"]
        for count in (usual, 10 * usual):
            seconds, mebibytes = in_new_process(cost, prepare, count)
            row += [f"{seconds:.2f}", f"{mebibytes:,.0f}"]
        rows.append(row)
    print(markdown_table(["Input", "Usual", "Seconds", "MiB", "Ten times: seconds", "MiB"], rows))


if __name__ == "__main__":
    main()
