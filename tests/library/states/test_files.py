"""The state file: its documented layout, its refusals, and the BIOS that it carries."""

import functools
import gzip
import hashlib
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, StateError
from gbaemu._base.paths import BUILTIN_BIOS
from tests.library.states.layout import StateFile, envelope
from tests.support.machines import arm_program, busy, digest, racing


@functools.cache
def race_file():
    return bytes(racing().save_state())


@functools.cache
def busy_file():
    gba = busy()
    gba.step(2)
    gba.step_instruction(5000)
    return bytes(gba.save_state())


def refused(data, message, gba=None):
    gba = gba or GBA(DEMO_ROM)
    before = bytes(gba.save_state())
    with pytest.raises(StateError, match=message):
        gba.load_state(data)
    assert bytes(gba.save_state()) == before


def test_the_file_has_the_documented_layout():
    gba, file = racing(), StateFile.parse(race_file())
    assert file.rom_sha1 == hashlib.sha1(DEMO_ROM.read_bytes()).digest()
    assert file.bios == BUILTIN_BIOS.read_bytes()
    assert file.bios_sha1 == hashlib.sha1(file.bios).digest()
    assert file.fields["now"] == (8, gba.cycles.to_bytes(8, "little"))
    assert file.fields["iwram"] == (1, gba.mem.iwram.tobytes())


def test_fields_may_come_in_any_order_and_unknown_ones_are_skipped():
    file = StateFile.parse(race_file())
    file.fields = {"from.the.future": (2, b"abcd"), **dict(reversed(file.fields.items()))}
    gba = GBA(DEMO_ROM)
    gba.load_state(bytes(file))
    assert bytes(gba.save_state()) == race_file()


def test_a_missing_field_gets_its_default_not_the_machines_value():
    file = StateFile.parse(race_file())
    del file.fields["palette"]
    gba = racing()
    assert gba.mem.palette.any()
    gba.load_state(bytes(file))
    assert not gba.mem.palette.any()


@pytest.mark.parametrize("size", [1, 8, 19, 20, 1000, -1])
def test_a_truncated_state(size):
    refused(race_file()[:size], "truncated")


@pytest.mark.parametrize("offset", [0, 8, 16, 5000, -1])
def test_a_damaged_state(offset):
    data = bytearray(race_file())
    data[offset] ^= 0x10
    refused(data, "damaged")


def test_a_state_with_bytes_after_it():
    refused(race_file() + b"\n", "damaged")


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "empty.state").touch()
    refused(tmp_path / "empty.state", r"empty\.state: the state is empty")


def test_a_newer_state():
    refused(envelope(b"anything", version=3), "newer.*version 3")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "mGBA"),
        (gzip.compress(bytes(100)), "VisualBoyAdvance"),
        (b"\xff" * 0x8000, "save="),
    ],
    ids=["png", "gzip", "battery save"],
)
def test_a_state_of_another_emulator(data, name):
    refused(data, f"not a gbaemu state.*{name}")


def test_a_state_that_unpacks_past_the_limit():
    refused(envelope(zlib.compress(bytes(20 << 20), 1)), "limit")


@pytest.mark.parametrize(
    ("name", "field", "message"),
    [
        ("now", (8, b"\xff" * 8), "now has an impossible value"),
        ("now", (4, bytes(8)), "now has the wrong size"),
        ("oam", (1, bytes(0x401)), "oam has the wrong size"),
    ],
)
def test_an_impossible_field_is_named(name, field, message):
    file = StateFile.parse(race_file())
    file.fields[name] = field
    refused(bytes(file), message)


def test_a_state_of_countless_fields():
    file = StateFile.parse(race_file())
    file.fields |= {str(n): (1, b"") for n in range(10_000)}
    refused(bytes(file), "too many fields")


def test_a_state_of_another_rom_gives_both_hashes_and_can_be_forced():
    state, gba = racing().save_state(), GBA(DEMO_ROM.read_bytes() + b"rebuilt!")
    for source in (state, bytes(state)):
        refused(source, f"another ROM.*{state.rom_sha1}.*{gba.cart.sha1}", gba)
    gba.load_state(state, check_rom=False)
    assert (digest(gba), gba.save_state().rom_sha1) == (state.digest, gba.cart.sha1)


def test_a_state_brings_its_builtin_bios_until_the_next_reset():
    file = StateFile.parse(race_file())
    file.bios = file.bios[:-4] + b"old!"
    gba = GBA(DEMO_ROM)
    gba.load_state(bytes(file))
    gba.step(2)
    assert gba.mem.read(0x3FFC, 4) == gba.copy().mem.read(0x3FFC, 4) == b"old!"
    assert StateFile.parse(bytes(gba.save_state())).bios == file.bios
    gba.reset()
    assert gba.mem.read(0, 0x4000) == BUILTIN_BIOS.read_bytes()


def test_a_users_bios_is_named_by_hash_and_never_stored():
    own, other = b"\1" * 0x4000, b"\2" * 0x4000
    state = GBA(arm_program(), bios=own).save_state()
    assert StateFile.parse(bytes(state)).bios == b""
    for source in (state, bytes(state)):
        GBA(arm_program(), bios=own).load_state(source)
        for bios in (None, other):
            message = f"another BIOS.*{hashlib.sha1(own).hexdigest()}"
            refused(source, message, GBA(arm_program(), bios=bios))


def load_and_run(data):
    gba = busy(audio=True)
    before = digest(gba)
    try:
        gba.load_state(data)
    except StateError:
        assert digest(gba) == before
    else:
        frame = gba.frame_count
        gba.step(2)
        assert gba.frame_count == frame + 2
        gba.load_state(bytes(gba.save_state()))


@given(st.data())
def test_any_values_in_the_fields_are_refused_or_run(data):
    file = StateFile.parse(busy_file())
    small = [name for name, (_, value) in file.fields.items() if 0 < len(value) <= 0x400]
    for name in data.draw(st.lists(st.sampled_from(small), min_size=1, max_size=3)):
        width, value = file.fields[name]
        at = width * data.draw(st.integers(0, len(value) // width - 1))
        old = int.from_bytes(value[at : at + width], "little")
        near = st.integers(-300_000, 300_000).map(old.__add__)
        number = data.draw(st.integers(-(1 << 8 * width - 1), 1 << 8 * width - 1) | near)
        element = (number % (1 << 8 * width)).to_bytes(width, "little")
        file.fields[name] = width, value[:at] + element + value[at + width :]
    load_and_run(bytes(file))


@given(at=st.integers(0, 6000), removed=st.integers(0, 40), added=st.binary(max_size=40))
def test_any_damage_behind_a_valid_checksum_is_refused_or_runs(at, removed, added):
    content = zlib.decompress(busy_file()[16:-4])
    at += 0x4000 * (at > 50)  # past the BIOS, where the fields are small
    load_and_run(envelope(zlib.compress(content[:at] + added + content[at + removed :], 0)))
