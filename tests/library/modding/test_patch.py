"""Patching the ROM of a running machine, and exporting the patches."""

import pickle
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given

from gbaemu import (
    DEMO_ROM,
    GBA,
    AddressError,
    Batch,
    Exec,
    PatchError,
    Recording,
    State,
    StateArchive,
    StateError,
)
from gbaemu._machine.state import seal, unseal
from tests.support.damage import damage

ROM = 0x08000000
MOVE, LITERAL, FAR = ROM + 0x200, ROM + 0x214, ROM + 0x2000


def program(size=0x4000):
    """Loops for ever: r0 = 1, r1 = a literal, r3 = the word at FAR."""
    rom = bytearray(size)
    struct.pack_into("<I", rom, 0, 0xEA00007E)
    code = 0xE3A00001, 0xE59F1008, 0xE59F2008, 0xE5923000, 0xEAFFFFFA, 7, FAR
    struct.pack_into("<7I", rom, MOVE - ROM, *code)
    return bytes(rom)


def move(value):
    return struct.pack("<I", 0xE3A00000 | value)


def results(gba):
    gba.step()
    return gba.cpu.r0, gba.cpu.r1, gba.cpu.r3


@pytest.fixture
def gba():
    machine = GBA(program())
    assert results(machine) == (1, 7, 0)
    return machine


def test_code_literals_and_data_change_on_this_machine_alone(gba):
    other = GBA(program())
    for value in (2, 3):  # the second time, the machine's own copy is changed in place
        gba.patch(MOVE, move(value))
        gba.patch(LITERAL, [value + 10])
        gba.patch(FAR + 0x02000000, np.uint16(value + 20))
        assert results(gba) == (value, value + 10, value + 20)
    assert results(other) == results(GBA(program())) == (1, 7, 0)
    assert gba.mem.find(move(3)) == [MOVE]


def test_the_instruction_at_a_breakpoint_changes(gba):
    gba.run_until(Exec(MOVE))
    gba.patch(MOVE, move(9))
    gba.step_instruction()
    assert gba.cpu.r0 == 9


def test_a_callback_can_patch_while_coverage_runs(gba):
    with gba.coverage(), gba.on_frame(lambda g: g.patch(MOVE, move(g.frame_count))):
        gba.step(5)
    assert gba.cpu.r0 == gba.frame_count - 1


def test_copies_and_views_keep_what_they_had(gba):
    gba.patch(MOVE, move(2))
    twin, view, batch = gba.copy(), gba.mem.rom, Batch(gba, 2)
    assert np.shares_memory(twin.mem.rom, view)
    gba.patch(MOVE, move(3))
    batch[1].patch(MOVE, move(4))
    batch.step("")
    assert [results(gba)[0], results(twin)[0], view[MOVE - ROM]] == [3, 2, 2]
    assert [member.cpu.r0 for member in batch] == [2, 4]


def test_states_and_pickles_carry_patches(gba, tmp_path):
    plain = gba.save_state()
    gba.patch(FAR, [5])
    patched = gba.save_state()
    assert patched.digest != plain.digest
    assert (bytes(plain)[8], bytes(patched)[8]) == (1, 2)
    StateArchive({0: patched}).save(tmp_path / "cells")
    for state in (patched, bytes(patched), StateArchive.load(tmp_path / "cells")[0]):
        fresh = GBA(program())
        fresh.load_state(state)
        assert results(fresh)[2] == 5
    assert results(pickle.loads(pickle.dumps(gba)))[2] == 5
    gba.patch(FAR, [0])
    assert gba.save_state().digest == plain.digest
    gba.load_state(patched)
    gba.reset()
    with gba.lookahead():
        gba.patch(LITERAL, [1])
    assert results(gba) == (1, 7, 5)
    gba.load_state(plain)
    assert results(gba) == (1, 7, 0)


def test_another_build_keeps_its_own_patches(gba):
    gba.patch(FAR, [5])
    other = GBA(program(0x8000))
    other.patch(LITERAL, [6])
    other.load_state(gba.save_state(), check_rom=False)
    assert results(other) == (1, 6, 0)


def test_damaged_patches_in_a_state_are_refused(gba):
    gba.patch(FAR, [5, 6])
    content, first = unseal(bytes(gba.save_state())), struct.pack("<IB", FAR - ROM, 5)
    with pytest.raises(StateError, match="out of order"):
        State(seal(content.replace(first, struct.pack("<IB", 0x3000, 5), 1)))
    last = struct.pack("<IB", FAR - ROM + 1, 6)
    with pytest.raises(StateError, match="past the end"):
        gba.load_state(seal(content.replace(last, struct.pack("<IB", 0x4000, 6), 1)))
    assert results(gba)[2] == 0x605


def test_recordings_carry_patches(gba, tmp_path):
    gba.patch(LITERAL, [2])
    with gba.record_input(tmp_path / "run.txt"):
        gba.step(2)
        gba.patch(FAR, bytes(range(1, 100)))
        gba.step(2)
    fresh = GBA(program())
    Recording.load(tmp_path / "run.txt").replay(fresh)
    assert fresh.save_state().digest == gba.save_state().digest
    assert fresh.mem.u8[FAR + 98] == 99


def test_history_goes_back_through_a_patch(gba):
    with gba.history():
        gba.step()
        gba.patch(FAR, [5])
        gba.step_instruction(20)
        gba.step_back(5)
        assert (gba.mem.u8[FAR], gba.cpu.r3) == (5, 5)
        gba.step_back(30)
        assert (gba.mem.u8[FAR], gba.cpu.r3) == (0, 0)


@pytest.mark.parametrize(
    ("addr", "data", "error", "message"),
    [
        (0x200, b"a", AddressError, "0x08000200"),
        (0x03000000, b"a", AddressError, "mem.write"),
        (ROM + 0x3FFF, b"ab", AddressError, "ends at 0x08004000"),
        (ROM, 5, TypeError, "bytes or an array"),
    ],
)
def test_a_bad_patch_changes_nothing(gba, addr, data, error, message):
    with pytest.raises(error, match=message):
        gba.patch(addr, data)
    assert gba.mem.rom.tobytes() == program()


def test_as_much_as_the_limit_allows_fits_in_a_state():
    gba = GBA(program(2 << 20))
    gba.patch(FAR, np.random.default_rng(0).integers(1, 256, 1 << 20, np.uint8))
    assert State(bytes(gba.save_state())).digest == gba.save_state().digest
    with pytest.raises(PatchError, match="limit"):
        gba.patch(LITERAL, [1])


def test_the_files_follow_their_formats(gba, tmp_path):
    gba.patch(ROM + 0x10, b"hi")
    gba.cart.export_patch(tmp_path / "a.ips")
    assert (tmp_path / "a.ips").read_bytes() == b"PATCH\0\0\x10\0\2hiEOF"
    gba.cart.export_patch(tmp_path / "a.BPS")
    body = b"BPS1\0\xff\0\xff\x80\xbc\x85hi\x34\x7e\x82"
    body += struct.pack("<II", zlib.crc32(program()), zlib.crc32(gba.mem.rom))
    assert (tmp_path / "a.BPS").read_bytes() == body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize("name", ["hack.bps", "hack.ips"])
@pytest.mark.parametrize(
    "earlier", [b"PATCH\x50\0\x10\0\1xEOF", b"PATCHEOF\x48\0\0"], ids=["longer", "shorter"]
)
def test_an_exported_patch_includes_the_earlier_ones(tmp_path, name, earlier):
    rom, path = program(5 << 20), tmp_path / name
    gba = GBA(rom, patches=earlier)
    gba.patch(ROM + 0x454F46, b"\1" * 70_000)  # in IPS, this offset spells the end mark
    pickle.loads(pickle.dumps(gba)).cart.export_patch(path)
    assert b"EOF" not in path.read_bytes()[:-6]
    assert np.array_equal(GBA(rom, patches=path).mem.rom, gba.mem.rom)


def test_what_cannot_be_exported(tmp_path):
    gba = GBA(program(17 << 20))
    gba.patch(ROM + (16 << 20), b"x")
    with pytest.raises(PatchError, match="16 MiB"):
        gba.cart.export_patch(tmp_path / "a.ips")
    with pytest.raises(ValueError, match=r"\.bps or \.ips"):
        gba.cart.export_patch(tmp_path / "a.gba")
    (tmp_path / "rom.bps").write_bytes(DEMO_ROM.read_bytes())
    GBA(tmp_path / "rom.bps")
    with pytest.raises(FileExistsError):
        gba.cart.export_patch(tmp_path / "rom.bps")


@given(damage(reach=60))
def test_damaged_patches_in_a_state_are_refused_or_applied(damage):
    gba = GBA(program())
    gba.patch(ROM + 0x10, b"some text")
    before, content = gba.save_state().digest, unseal(bytes(gba.save_state()))
    at = content.index(b"rom.patches") + len("rom.patches") + 1
    damaged = content[:at] + damage(content[at : at + 49]) + content[at + 49 :]
    try:
        gba.load_state(seal(damaged, 2))
    except StateError:
        assert gba.save_state().digest == before
        return
    twin = GBA(program())
    twin.load_state(bytes(gba.save_state()))
    assert np.array_equal(twin.mem.rom, gba.mem.rom)
