"""The time and memory of a StateArchive: `python -m tests.benchmarks.archive ROM COUNT`."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gbaemu import GBA, StateArchive


def resident():
    """In MiB, on Linux."""
    return int(Path("/proc/self/statm").read_text().split()[1]) / 256


def measured(what, work):
    memory, wall, cpu = resident(), time.perf_counter(), time.process_time()
    result = work()
    seconds = f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
    print(f"{what}: {seconds}, {resident() - memory:.0f} MiB", flush=True)
    return result


def explore(gba, count):
    """As Go-Explore does: return to a cell, and go on at random."""
    archive, chance = StateArchive({0: gba.save_state()}), random.Random(0)
    for cell in range(1, count):
        if cell % 20 == 0:
            gba.load_state(archive[chance.randrange(cell)])
        gba.buttons = chance.choice([0, 16, 32, 64, 128])
        gba.step(render=False)
        archive[cell] = gba.save_state()
    return archive


if __name__ == "__main__" and len(sys.argv) == 2:  # in a process whose heap has no room to reuse
    load = StateArchive.load
    measured("load", lambda: load(sys.argv[1]))
elif __name__ == "__main__":
    gba = GBA(sys.argv[1])
    gba.step(600)
    gba.press("START")
    archive = measured("live", lambda: explore(gba, int(sys.argv[2])))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cells")
        measured("save", lambda: archive.save(path))
        print(f"file: {path.stat().st_size / 2**20:.0f} MiB", flush=True)
        archive.clear()
        subprocess.run([sys.executable, "-m", "tests.benchmarks.archive", path], check=True)
