"""Booting machines without a cartridge. GBATEK, "BIOS Multi Boot"."""

import pickle
import random
import struct

import pytest

from gbaemu import GBA, Crash, Fault, Link
from tests.roms import Guest

RAM = 0x02000000
SLOW_NORMAL, MULTIPLAYER, FAST_NORMAL = range(3)
# At 0xC0: a branch over the extended header, to `mov r7, #42` and a loop.
PROGRAM = bytearray(random.Random(1).randbytes(0x400))
PROGRAM[0xC0:0xC4] = struct.pack("<I", 0xEA000006)
PROGRAM[0xE0:0xE8] = struct.pack("<II", 0xE3A0702A, 0xEAFFFFFE)


def start(mode, clients=1, wrong_data=0):
    master = Guest("link/multiboot", "boot_clients", mode, len(PROGRAM), wrong_data)
    master.gba.mem.write("program", PROGRAM)
    return master, Link([master.gba, *(GBA(None) for _ in range(clients))])


@pytest.mark.parametrize(
    ("mode", "clients"), [(MULTIPLAYER, 1), (MULTIPLAYER, 3), (SLOW_NORMAL, 1), (FAST_NORMAL, 1)]
)
def test_clients_run_the_program_that_the_master_sends(mode, clients):
    master, link = start(mode, clients)
    trouble = [link.watch(each, machine=range(1, len(link))) for each in (Crash(), Fault())]
    link.step(40)
    found = (2 << clients) - 2
    assert master.results == [found, found, 0]
    for number, client in enumerate(link[1:], 1):
        expected = bytearray(PROGRAM)
        expected[0xC4:0xC6] = 3 if mode == MULTIPLAYER else 2, number
        assert client.mem.read(RAM, len(PROGRAM)) == expected
        assert (client.cpu.r7, client.cpu.pc, client.cpu.sp) == (42, RAM + 0xE4, 0x03007F00)
    assert [watch.events for watch in trouble] == [[], []]


@pytest.mark.parametrize("mode", [MULTIPLAYER, SLOW_NORMAL])
def test_the_words_on_the_cable_follow_gbatek_s_pseudo_code(mode):
    _, link = start(mode)
    link.step(40)
    shift = 0 if mode == MULTIPLAYER else 16
    words = [(each.sent[0], (each.sent[1] or 0) >> shift) for each in link.transfers]
    at = next(i for i, (sent, _) in enumerate(words) if i > 114 and sent >> 8 == 0x64)
    (_, cc), (hh, _), (length, rr) = words[at - 1 : at + 2]
    assert length == (len(PROGRAM) - 0xC0) // 4 - 0x34

    c, x, k = (0xFFF8, 0xA517, 0x6465646F) if mode == MULTIPLAYER else (0xC387, 0xC37B, 0x43202F2F)
    m, expected = 0xFFFF00D1 | (cc & 0xFF) << 8, []

    def checksum(c):
        for _ in range(32):
            c = c >> 1 ^ x * (c & 1)
        return c

    for pointer in range(0xC0, len(PROGRAM), 4):
        (data,) = struct.unpack_from("<I", PROGRAM, pointer)
        c, m = checksum(c ^ data), (0x6F646573 * m + 1) % 2**32
        word = (data ^ (-0x2000000 - pointer) ^ m ^ k) % 2**32
        halves = [(word & 0xFFFF, pointer), (word >> 16, pointer + 2)]
        expected += halves if mode == MULTIPLAYER else [(word, pointer)]
    c = checksum(c ^ (0xFFFF0000 | (rr & 0xFF) << 8 | hh & 0xFF))
    assert words[at + 2 : at + 2 + len(expected)] == expected
    assert words[-3:] == [(0x65, 0x75), (0x66, 0x75), (c, c)]


def test_a_wrong_checksum_fails_and_the_client_waits_for_another_try():
    master, link = start(MULTIPLAYER, wrong_data=1)
    link.step(40)
    assert master.results[-1] == 1
    assert link[1].cpu.pc < 0x4000
    link.close()
    _, other = start(SLOW_NORMAL)
    other.close()
    Link([other[0], link[1]]).step(40)
    assert link[1].cpu.r7 == 42


def test_pulling_the_cable_fails_the_call():
    master, link = start(MULTIPLAYER)
    link.run_until(lambda link: len(link.transfers) > 200)
    link.close()
    assert master.run()[-1] == 1


def test_an_empty_machine_waits_and_can_be_stored():
    gba = GBA(None)
    gba.step(40)
    assert gba.cpu.pc < 0x4000
    assert (gba.screen() == 255).all()
    assert pickle.loads(pickle.dumps(gba)).save_state().digest == gba.save_state().digest
