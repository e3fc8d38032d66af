"""Measure what watches cost, idle and firing, and how fast symbols load."""

import statistics
import struct
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from gbaemu import DEMO_ROM, GBA, Equals, Exec, Read, Write
from tests.benchmarks.harness import (
    FIRST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    time_in_turns,
)
from tests.roms import rom_path

HITS_A_TURN, TURNS = 20_000, 20
SMALL_ELF = Path(__file__).parents[1] / "library/scripting/symbol_files/game.elf"


def idle_triggers(game, start, count):
    """Return triggers of four kinds, all over the ROM and the RAM, that the game never fires."""
    random = np.random.default_rng(0)

    def in_ram():
        base, size = [(0x02000000, 0x40000), (0x03000000, 0x8000)][random.integers(2)]
        return base + 4 * int(random.integers(size // 4))

    makers = [
        lambda: Exec(0x08000000 + 2 * int(random.integers(len(game.rom) // 2))),
        lambda: Read(in_ram(), 4),
        lambda: Write(in_ram(), 4),
        lambda: Equals(in_ram(), 0x12345678, "u4"),
    ]
    trial = start.copy()
    watches = [trial.watch(make(), keep=0) for _ in range(2 * count) for make in makers]
    trial.play(game.inputs[FIRST_FRAME:])
    return [watch.trigger for watch in watches if not watch.count][:count]


def idle_costs(game):
    """Return the times with watches that were removed, 100 and 1,000, beside that with none."""
    start = game.gbaemu()
    triggers = idle_triggers(game, start, 1000)
    machines = {name: start.copy() for name in ("none", "removed", 100, 1000)}
    for trigger in triggers:
        machines["removed"].watch(trigger).remove()
    for count in (100, 1000):
        for trigger in triggers[:count]:
            machines[count].watch(trigger)
    turns = game.inputs[FIRST_FRAME:].reshape(-1, 20)
    seconds = time_in_turns({name: gba.play for name, gba in machines.items()}, turns)
    return [seconds[name] / seconds["none"] for name in ("removed", 100, 1000)]


def hit_costs():
    """Return what one hit adds to a loop of five instructions, in nanoseconds."""

    def nothing(event):
        pass

    def looping(trigger=None, callback=None, others=0, view=False):
        gba = GBA(rom_path("scripting/accesses"))
        gba.mem.u32["mailbox_entry"] = gba.symbols["finish"].address
        gba.step()
        gba.kept_view = gba.mem.iwram if view else None  # the core must look for writes through it
        for i in range(others):
            gba.watch(Write(0x02000000 + 4 * i, 4))
        if trigger:
            gba.watch(trigger, callback)
        return partial(gba.call, "count_in_ram")

    def empty_calls(count):
        for _ in range(count):
            nothing(None)

    write, execute = Write("counter"), Exec("count_in_ram_store")
    plain = looping()
    contenders = {
        "no watch": plain,
        "Write, recorded": looping(write),
        "Write, recorded, among 10,000 watches": looping(write, others=10_000),
        "Read, recorded": looping(Read("counter")),
        "Exec, recorded": looping(execute),
        "Write, callback": looping(write, nothing),
        "Exec, callback": looping(execute, nothing),
        "Write, callback, with a live view": looping(write, nothing, view=True),
        "an empty Python call": empty_calls,
        "gba.call of a short function": lambda count: [plain(1) for _ in range(count // 100)],
    }
    seconds = time_in_turns(contenders, [HITS_A_TURN] * TURNS)
    base = seconds.pop("no watch")
    seconds["an empty Python call"] += base
    seconds["gba.call of a short function"] = 100 * seconds["gba.call of a short function"] + base
    return {name: (total - base) / HITS_A_TURN / TURNS * 1e9 for name, total in seconds.items()}


def elf_with(names):
    """Return the small ELF file with another symbol table at its end."""
    elf = bytearray(SMALL_ELF.read_bytes())
    entries, strings = bytearray(16), bytearray(1)
    for address, name in names:
        entries += struct.pack("<IIIBxH", len(strings), address | 1, 16, 0x12, 1)
        strings += name.encode() + b"\0"
    (table,), (count,) = struct.unpack_from("<I", elf, 0x20), struct.unpack_from("<H", elf, 0x30)
    # The last three sections are .symtab, .strtab and .shstrtab.
    for section, data in ((count - 3, entries), (count - 2, strings)):
        struct.pack_into("<II", elf, table + 40 * section + 16, len(elf), len(data))
        elf += data
    return bytes(elf)


def symbol_files(count):
    names = [(0x08000000 + 16 * i, f"Task_HandleMenuInput_{i}") for i in range(count)]

    def text(line):
        return "".join(line.format(address, name) for address, name in names).encode()

    yield "ELF", elf_with(names)
    yield "pret", text("{0:08x} g 00000010 {1}\n")
    yield "nm", text("{0:08x} 00000010 T {1}\n")
    yield "no$gba", b"08000000 .thumb\n" + text("{0:08X} {1}\n")
    section = f" .text          0x08000000 {16 * count:#x} main.o\n".encode()
    yield "map", section + text(" " * 16 + "0x{0:08x}" + " " * 16 + "{1}\n")


def symbol_costs(count):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "symbols")
        for kind, content in symbol_files(count):
            path.write_bytes(content)
            start = time.process_time()
            assert len(GBA(DEMO_ROM, symbols=path).symbols) == count
            seconds = time.process_time() - start
            yield f"{kind}, {count:,}", f"{seconds:.2f}"


def main():
    parser = game_parser(__doc__, mgba="unused")
    parts = ["idle", "hits", "symbols"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options, games = parse_games(parser)
    if "idle" in options.only:
        rows = [(game.name, *idle_costs(game)) for game in games]
        rows.append(
            ("geometric mean", *map(statistics.geometric_mean, [*zip(*rows, strict=True)][1:]))
        )
        header = ["Time beside no watch", "removed again", "100 idle", "1,000 idle"]
        cells = [(name, *(f"{ratio:.2f}" for ratio in ratios)) for name, *ratios in rows]
        print(markdown_table(header, cells), end="\n\n")
    if "hits" in options.only:
        rows = [(name, f"{cost:,.0f}") for name, cost in hit_costs().items()]
        print(markdown_table(["Cost of", "ns"], rows), end="\n\n")
    if "symbols" in options.only:
        rows = [*symbol_costs(100_000), *symbol_costs(1_000_000)]
        print(markdown_table(["Symbols", "seconds"], rows))


if __name__ == "__main__":
    main()
