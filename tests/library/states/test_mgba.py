"""States that libmgba writes, at frame ends and inside its BIOS, go on here as there."""

import gzip
import struct
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, Crash, State, StateError
from gbaemu._tools.cli import main
from tests.benchmarks.mgba import Mgba, MgbaMissing
from tests.conformance.mgba_states import share_alike
from tests.library.recordings.test_movies import bk2

VARIABLES = ("score", "lives", "player", "random_state")
SAVE = bytes(range(256)) * 128


def peer_on(rom, **options):
    try:
        return Mgba(rom, **options)
    except MgbaMissing as missing:
        pytest.skip(str(missing))


@pytest.fixture
def peer():
    peer = peer_on(DEMO_ROM)
    peer.play([0] * 10 + [8] * 2 + [0] * 20)
    return peer


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    peer, folder = peer_on(DEMO_ROM, save=SAVE), tmp_path_factory.mktemp("mgba")
    peer.step(20)
    for png in (False, True):
        peer.save_file(folder / str(png), png=png)
    return [(folder / str(png)).read_bytes() for png in (False, True)]


def assert_goes_on(peer, state):
    gba, before = GBA(DEMO_ROM), peer.save_state()
    gba.load_state(state)
    with gba.watch(Crash()) as crashes:
        for machine in (gba, peer):
            machine.play([16] * 6)
    assert not crashes.count
    for symbol in map(gba.symbols.__getitem__, VARIABLES):
        assert gba.mem.read(symbol.name) == peer.mem.read(symbol.address, symbol.size)
    assert share_alike(gba.screen(), peer.screen()) > 0.99
    peer.load_state(before)


@pytest.mark.parametrize("png", [False, True])
def test_a_file_goes_on(peer, tmp_path, png):
    peer.save_file(tmp_path / "slot.ss1", png=png)
    assert_goes_on(peer, tmp_path / "slot.ss1")


def test_a_state_from_any_instruction_of_an_interrupt_goes_on(peer):
    peer.buttons, places = 16, set()
    peer.step()
    for _ in range(120):
        state = peer.save_state().raw
        places.add(struct.unpack_from("<I", state, 0x5C)[0] >> 24)
        assert_goes_on(peer, state)
        peer.step_instruction()
    assert len(places) > 1


def arm(*words):
    header = struct.pack("<I", 0xEA00002E).ljust(0xB2, b"\0") + b"\x96" + bytes(13)
    return (header + struct.pack(f"<{len(words)}I", *words)).ljust(0x50000, b"\x5a")


@pytest.mark.parametrize("call", [0x0B, 0x0C])
@pytest.mark.parametrize("mode", [0, 1 << 24, 1 << 26, 5 << 24])
def test_a_copy_is_completed(call, mode):
    # r0 = ROM, r1 = EWRAM, r2 = the count and mode, r4 = 44; the call; then a loop.
    rom = arm(
        *(0xE3A00302, 0xE3A01402, 0xE59F2008, 0xE3A0402C, 0xEF000000 | call << 16, 0xEAFFFFFE),
        *(mode | 800, *range(1, 900)),
    )
    peer, expected = peer_on(rom), GBA(rom)
    expected.step(2)
    peer.step_instruction(100)
    for _ in range(4):
        (gba := GBA(rom)).load_state(peer.save_state().raw)
        gba.step(2)
        assert np.array_equal(gba.mem.ewram, expected.mem.ewram)
        assert (gba.cpu.pc, gba.cpu.r4, gba.cpu.sp) == (0x080000D4, 44, expected.cpu.sp)
        peer.step_instruction()


def test_the_save_the_picture_and_the_clock_come_along(files):
    raw, png = files
    gba = GBA(DEMO_ROM)
    gba.load_state(png)
    assert gba.cart.export_save()[1000:] == SAVE[1000:]
    assert gba.screen().any()
    clocked = bytearray(raw)
    clocked[0x2AC], clocked[0x2B0:0x2B8] = 0x40, bytes.fromhex("2402290413595801")
    gba.load_state(gzip.compress(clocked))
    assert gba.cart.time == datetime(2024, 2, 29, 13, 59, 58)


@pytest.mark.parametrize(
    ("offset", "data", "message"),
    [
        (0, b"\x02", "format 2"),
        (4, struct.pack("<I", 0xBAAE187F), "pass that BIOS"),
        (8, b"\0\0", "another ROM"),
        (0x5C, struct.pack("<I", 0x3000), "middle of BIOS call 0x05"),
        (0x2E1, b"\x01", "save chip"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(files, offset, data, message):
    gba, state = GBA(DEMO_ROM), bytearray(files[0])
    state[offset : offset + len(data)], before = data, gba.save_state().digest
    with pytest.raises(StateError, match=message):
        gba.load_state(state)
    assert gba.save_state().digest == before


@given(
    st.booleans(),
    st.lists(st.tuples(st.integers(-200, 0x610), st.integers(0, 255)), max_size=30),
    st.none() | st.integers(1, 0x69000),
)
def test_a_damaged_file_is_refused_or_runs(files, png, edits, length):
    gba, data = GBA(DEMO_ROM, symbols=None), bytearray(files[png])
    for at, byte in edits:
        data[at] = byte
    try:
        gba.load_state(data[:length], check_rom=False)
    except StateError:
        assert gba.cycles == 0
        return
    frame = gba.frame_count
    gba.step()
    assert gba.frame_count == frame + 1


def test_the_command_line_loads_one(files, tmp_path):
    (tmp_path / "slot.ss1").write_bytes(files[1])
    options = "--load-state", "slot.ss1", "--frames", "1", "--save-state", "end.state"
    subprocess.run(
        [sys.executable, "-m", "gbaemu", "run", DEMO_ROM, *options], cwd=tmp_path, check=True
    )
    assert State(tmp_path / "end.state").frame_count == 21


def test_the_command_line_replays_a_movie_that_starts_from_one(files, tmp_path):
    (movie := tmp_path / "run.bk2").write_bytes(bk2([0, 1], **{"Core.bin": files[0]}))
    assert main(["run", "--input", str(movie), "--save-state", str(tmp_path / "end.state")]) == 0
    assert State(tmp_path / "end.state").frame_count == 22
