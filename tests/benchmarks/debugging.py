"""What watching for faults costs, and how soon a large ELF file answers.

python -m tests.benchmarks.debugging FOLDER
"""

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from gbaemu import GBA, Exec, Fault
from tests.benchmarks import harness
from tests.library.debugging.build import GCC, PROGRAMS, RUNTIME

TURN = 30  # frames
UNITS, TYPES, FUNCTIONS = 27, 4000, 60


def fault_cost(game):
    """The time with all faults watched, as a multiple of that without, undrawn."""
    plain, watched = game.gbaemu(), GBA(game.rom)
    watched.watch(Fault())  # from power-on, so that both have decoded their code by the start
    watched.play(game.inputs[: harness.FIRST_FRAME])
    contenders = {
        name: lambda at, gba=gba: gba.play(game.inputs[at : at + TURN], render=False)
        for name, gba in {"plain": plain, "watched": watched}.items()
    }
    turns = range(harness.FIRST_FRAME, harness.LAST_FRAME, TURN)
    seconds = harness.time_in_turns(contenders, turns)
    return seconds["watched"] / seconds["plain"]


def unit_source(unit):
    members = "".join(f"int member{n};" for n in range(14))
    types = (f"struct type{unit}_{n} {{ {members} }};" for n in range(TYPES))
    functions = (
        f"int work{unit}_{n}(int by) {{ return variable{unit}.member3 += by * {n}; }}"
        for n in range(FUNCTIONS)
    )
    return "\n".join([*types, f"struct type{unit}_{TYPES - 1} variable{unit};", *functions])


def large_elf(folder):
    """A program with a little over 20 MiB of debug information, and the same without any."""
    flags = ["-g", "-O1", "-ffreestanding", "-fno-eliminate-unused-debug-types", f"-I{RUNTIME}"]

    def compile_unit(unit):
        source = folder / f"unit{unit}.c"
        source.write_text(unit_source(unit))
        subprocess.run([*GCC, *flags, "-c", source, "-o", source.with_suffix(".o")], check=True)
        return source.with_suffix(".o")

    with ThreadPoolExecutor(2) as pool:
        objects = list(pool.map(compile_unit, range(UNITS)))
    sources = [RUNTIME / "start.S", RUNTIME / "support.c", *objects, PROGRAMS / "types.c"]
    link = ["-nostdlib", "-T", RUNTIME / "link.ld", *sources, "-lgcc"]
    elf, stripped, rom = folder / "game.elf", folder / "stripped.elf", folder / "game.gba"
    subprocess.run([*GCC, *flags, *link, "-o", elf], check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", elf, rom], check=True)
    subprocess.run(["arm-none-eabi-objcopy", "--strip-debug", elf, stripped], check=True)
    (folder / "stripped.gba").write_bytes(rom.read_bytes())
    return rom, folder / "stripped.gba", elf.stat().st_size - stripped.stat().st_size


def seconds_of(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def elf_costs(folder):
    rom, stripped, size = large_elf(folder)

    def in_function():
        gba = GBA(rom)
        gba.step()
        gba.cpu.pc = gba.symbols[f"work{UNITS - 1}_7"].address
        return gba

    yield "Debug information, MiB", size / 2**20
    for name, path in {"GBA(), without it, ms": stripped, "GBA(), with it, ms": rom}.items():
        yield name, 1000 * min(seconds_of(GBA, path) for _ in range(20))
    yield "First typed read, s", seconds_of(lambda g: g.vars.variable9.member3, GBA(rom))
    yield (
        "First backtrace with locals, s",
        seconds_of(lambda g: g.backtrace()[0].locals, in_function()),
    )
    yield "First file:line, s", seconds_of(GBA(rom).watch, Exec("types.c:60"))


def main():
    parser = harness.game_parser(__doc__, mgba="unused")
    parser.add_argument("--no-elf", action="store_true", help="measure the faults alone")
    options, games = harness.parse_games(parser)
    costs = {game.name: fault_cost(game) for game in games}
    costs["Geometric mean"] = geometric_mean(costs.values())
    rows = [(name, f"{100 * (cost - 1):+.1f}%") for name, cost in costs.items()]
    print(harness.markdown_table(["Game", "Watching all faults"], rows))
    if not options.no_elf:
        with tempfile.TemporaryDirectory() as folder:
            rows = [(name, f"{value:.2f}") for name, value in elf_costs(Path(folder))]
        print(harness.markdown_table(["A large ELF file", "Measured"], rows))


if __name__ == "__main__":
    main()
