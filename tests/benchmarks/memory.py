"""Whether memory stays flat over long use of the demo, and what importing gbaemu costs."""

import argparse
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import gbaemu
from tests.benchmarks.harness import markdown_table

MIB = 1 << 20
IMPORTS = {
    "import gbaemu": "import gbaemu",
    "import numpy": "import numpy",
    "from gbaemu import GBA, after NumPy": "import numpy; start = clock(); from gbaemu import GBA",
}


def resident_bytes():
    """Linux only."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def in_new_process(function, *arguments):
    """Memory that an earlier measurement freed would hide this one's growth."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def frame(gba, n):
    gba.buttons = "START" if n % 600 == 0 else ""
    gba.step(render=n % 50 == 0)


def state(gba, n):
    saved = gba.save_state()
    frame(gba, n)
    if n % 2:
        gba.load_state(saved if n % 1000 > 1 else bytes(saved))


def machine(gba, n):
    other = gba.copy() if n % 2 else gbaemu.GBA(gbaemu.DEMO_ROM)
    other.watch(gbaemu.Write("score"), lambda event: None)
    view = other.mem.iwram
    other.step()
    del other, view


WORK = {"frames": (frame, 1_000_000), "states": (state, 100_000), "machines": (machine, 10_000)}


def tenths(name, share):
    """The resident MiB after each tenth of the work. Sound is on, and nobody drains it."""
    action, total = WORK[name]
    gba, tenth, sizes = gbaemu.GBA(gbaemu.DEMO_ROM, audio=True), int(total * share) // 10, []
    for n in range(10 * tenth):
        action(gba, n)
        if (n + 1) % tenth == 0:
            sizes.append(resident_bytes() / MIB)
    return 10 * tenth, sizes


def import_milliseconds(statement):
    code = f"from time import process_time as clock; start = clock(); {statement}; "
    command = [sys.executable, "-c", code + "print(clock() - start)"]
    return 1000 * min(float(subprocess.check_output(command)) for _ in range(5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="do only this part of the work")
    share = parser.parse_args().share
    rows = []
    for name in WORK:
        count, sizes = in_new_process(tenths, name, share)
        rows.append([f"{count:,} {name}", *(f"{sizes[tenth]:.1f}" for tenth in (0, 4, 9))])
    print(markdown_table(["Resident MiB", "After a tenth", "Half", "All"], rows), end="\n\n")
    rows = [[name, f"{import_milliseconds(code):.0f}"] for name, code in IMPORTS.items()]
    print(markdown_table(["Import", "CPU ms"], rows))


if __name__ == "__main__":
    main()
