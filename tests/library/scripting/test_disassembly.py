"""Disassembly. The expected instructions are those of tests/roms/scripting/accesses.S."""

import struct
from pathlib import Path

import pytest

from gbaemu import GBA, AddressError
from tests.roms import rom_path

pytest.importorskip("capstone", reason="needs the extra 'disasm'")


@pytest.fixture
def gba():
    return GBA(rom_path("scripting/accesses"))


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_lines_have_the_address_the_symbol_and_the_opcode(gba):
    address = gba.symbols["store16"].address
    assert lines(gba.disassemble("store16", 2)) == [
        f"{address:08X} store16 E1C010B0 strh r1, [r0]",
        f"{address + 4:08X} store16+0x4 E1A00001 mov r0, r1",
    ]


def test_every_form_of_instruction_reads_as_it_was_written(gba):
    _, *expected = Path(__file__).with_name("instructions.txt").read_text().splitlines()
    found = []
    for line in expected:
        code = bytes.fromhex(line.split()[0])[::-1]
        gba.mem.write(0x02000000, code)
        found.append(lines(gba.disassemble(0x02000000, thumb=len(code) == 2))[0][9:].lower())
    assert found == [line.lower() for line in expected]


def test_branches_and_literals_are_named(gba):
    first, *_, branch = lines(gba.disassemble("count", 6))
    assert first.endswith(f"; =0x{gba.symbols['counter'].address:08X} (counter)")
    assert " bne " in branch
    assert branch.endswith("; count_loop")


@pytest.mark.parametrize(("name", "mnemonic"), [("count", "ldr"), ("store16", "strh")])
def test_the_instruction_set_is_recognised_without_symbols(gba, name, mnemonic):
    address = gba.symbols[name].address
    gba.symbols = None
    assert gba.disassemble(address).split()[2] == mnemonic


def test_thumbs_long_branch_is_one_instruction_and_later_arms_are_data(gba):
    # bl; cbz, it eq and blx r0, which the ARM7TDMI lacks; movs
    gba.mem.write(0x02000000, struct.pack("<6H", 0xF000, 0xF802, 0xB100, 0xBF08, 0x4780, 0x2001))
    assert [line[9:] for line in lines(gba.disassemble(0x02000000, 5, thumb=True))] == [
        "F000 F802 bl #0x2000008",
        "B100 .hword 0xb100",
        "BF08 .hword 0xbf08",
        "4780 .hword 0x4780",
        "2001 movs r0, #1",
    ]
    gba.mem.u32[0x02000000] = 0xE16F0F11  # clz
    assert ".word" in gba.disassemble(0x02000000, thumb=False)


def test_any_bytes_give_a_line_each_up_to_the_end_of_the_region(gba):
    gba.mem.write(0x03007C00, bytes(i * 89 % 251 for i in range(1024)))
    assert len(lines(gba.disassemble(0x03007C00, 1000, thumb=False))) == 256
    with pytest.raises(AddressError):
        gba.disassemble(0x01000000)
