"""Running a loop's turns together leaves what running them one by one would."""

from random import Random

import pytest

from gbaemu import GBA
from gbaemu._scripting.triggers import Cycle
from tests.core.cpu.bench import Bench
from tests.core.cpu.programs import layout
from tests.core.cpu.programs.loops import ROM_SIZE, Loop
from tests.core.cpu.twins import ALL, explain, random_programs, twin

NOISE = Random(0).randbytes(0x40000)
HOMES = {"iwram": 0x03001000, "ewram": 0x02008000, "rom": 0x08001000}


def machine_in_loop(seed, address):
    random, loop = Random(seed), Loop(seed, address)
    code, rom = loop.code.finish(), bytearray(NOISE[:ROM_SIZE])
    rom[:0xC0] = bytes.fromhex("feffffea").ljust(0xC0, b"\0")  # b .
    rom[0x1000 : 0x1000 + len(code)] = code
    gba = GBA(bytes(rom), save_type="sram", rtc=None)
    gba.io.WAITCNT = layout.random_waitcnt(random)
    gba.io.DISPCNT = random.choice((0x0403, 0x0403, 0x80))
    for base, size in (layout.EWRAM, 0x40000), (layout.IWRAM, 0x8000), (layout.VRAM, 0x18000):
        gba.mem.write(base, NOISE[:size])
    if address < layout.ROM:
        gba.mem.write(address, code)
    gba.step()
    gba.run_until(Cycle(gba.cycles + random.choice((1, 70_000, 100_000))))
    gba.cpu.thumb = loop.thumb
    for number, value in enumerate(loop.registers):
        setattr(gba.cpu, f"r{number}", value % 2**32)
    gba.cpu.pc = address
    return gba


def stops_and_picture(gba, lengths):
    digests = []
    for length in lengths:
        gba.run_until(Cycle(gba.cycles + length))
        digests.append(gba.save_state().digest)
    gba.cpu.thumb, gba.cpu.pc = False, layout.ROM
    gba.step(2)
    return digests, gba.screen("bgr555").tobytes()


@pytest.mark.parametrize("home", HOMES)
@random_programs(1.5)
def test_random_loops_run_alike(home, seed):
    start = machine_in_loop(seed, HOMES[home])
    lengths = [Random(seed).randrange(300, 6000), 1500, 20_000]
    expected = stops_and_picture(twin(start, 0), lengths)
    assert stops_and_picture(twin(start, ALL), lengths) == expected, explain(
        start, ALL, start.cycles + sum(lengths)
    )


def test_a_loop_that_has_run_is_planned_anew_once_it_changes():
    bench, words = Bench(ALL), range(0x03002000, 0x03002100, 4)
    for change, value in (0xE2833001, 8), (0xE2433001, 6):  # add r3, #1; sub r3, #1
        for address in words:
            bench.words[address] = 7
        load, store, count, again = 0xE5903000, 0xE4803004, 0xE2522001, 0x1AFFFFFA
        bench.run(load, change, store, count, again, r0=words[0], r2=len(words))
        bench.gba.step(render=False)
        assert {bench.words[address] for address in words} == {value}
