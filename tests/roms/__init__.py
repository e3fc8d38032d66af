"""Runs the guest test programs that the Makefile here builds from TOPIC/NAME.c or TOPIC/NAME.S.

Any global function of a program can be its entry, so that one program holds many small cases and
each starts from power-on:

    quotient, remainder = run("examples/in_c", "divide", 7, 2)
"""

import struct
from functools import cache
from pathlib import Path

from gbaemu import GBA

FOLDER = Path(__file__).parent
GAME_CODE = slice(0xAC, 0xB0)
CHECKSUM = 0xBD


def rom_path(program):
    """The built ROM of a program such as "games/memory". Its symbols are beside it."""
    return FOLDER / f"{program}.gba"


def rom_bytes(program, *, code=None, append=b"", size=0):
    """A program's ROM with another game code, with data added at a word, or padded to a size."""
    rom = bytearray(rom_path(program).read_bytes())
    if code is not None:
        rom[GAME_CODE] = code.encode()
        rom[CHECKSUM] = -(sum(rom[0xA0:CHECKSUM]) + 0x19) & 0xFF
    return bytes(rom + bytes(-len(rom) % 4) + append).ljust(size, b"\xff")


@cache
def symbols(program):
    """Each symbol's address, which is odd for a Thumb function."""
    lines = rom_path(program).with_suffix(".sym").read_text().splitlines()
    return {name: int(address, 16) for address, _, _, name in map(str.split, lines)}


def cases(program):
    """The names of a program's own functions."""
    runtime = symbols("examples/in_c").keys() & symbols("examples/in_assembly").keys() - {"main"}
    lines = rom_path(program).with_suffix(".sym").read_text().splitlines()
    return [name for *_, kind, name in map(str.split, lines) if kind == "T" and name not in runtime]


class Guest:
    """A machine at power-on that will call `entry` with up to four integer arguments.

    `rom` replaces the program's ROM with a variant from `rom_bytes`; other options go to `GBA`.
    """

    def __init__(self, program, entry="main", *arguments, rom=None, **options):
        self.symbols = symbols(program)
        self.gba = GBA(rom or rom_path(program), **options)
        self["mailbox_entry"] = self.symbols[entry]
        words = struct.pack(f"<{len(arguments)}I", *(value & 0xFFFFFFFF for value in arguments))
        self.gba.mem.write(self.symbols["mailbox_arguments"], words)

    def __getitem__(self, name):
        """The word at a symbol."""
        return self.gba.mem.u32[self.symbols[name]]

    def __setitem__(self, name, value):
        self.gba.mem.u32[self.symbols[name]] = value

    def read(self, name, size):
        """The bytes at a symbol."""
        return self.gba.mem.read(self.symbols[name], size)

    @property
    def results(self):
        """The words that the program has passed to `report` so far."""
        count = self["result_count"]
        return list(struct.unpack(f"<{count}I", self.read("results", 4 * count)))

    def run(self, max_frames=60):
        """Runs whole frames until the entry function has returned, and gives the results."""
        for _ in range(max_frames):
            self.gba.step()
            if self["mailbox_finished"]:
                return self.results
        raise AssertionError(
            f"still running at {self.gba.cpu.pc:#010x} after {max_frames} frames, "
            f"having reported {[hex(word) for word in self.results]}"
        )


def run(program, entry="main", *arguments, max_frames=60, **options):
    """The results of one entry function of a program, run from power-on."""
    return Guest(program, entry, *arguments, **options).run(max_frames)
