import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu._base.errors import PatchError
from gbaemu._cartridge import load_rom
from gbaemu._cartridge.patch_export import _make_bps, _make_ips
from tests.library.cartridge import patch_writers as write

BASE = bytes(range(64))
CHANGED = BASE[:10] + b"hack" + BASE[14:] + b"more"

# The first byte is no other format's.
roms = st.binary(max_size=300).map(lambda rest: b"." + rest)
checked_formats = pytest.mark.parametrize("encode", [write.ups, write.bps])


def patched(rom, *patches):
    return load_rom(rom, patches).data


@pytest.mark.parametrize("encode", [write.ips, write.ups, write.bps])
@given(base=roms, result=roms)
def test_a_patch_turns_its_base_into_its_result(encode, base, result):
    assert patched(base, encode(base, result)) == result


@given(base=roms, data=st.data())
def test_bps_copies_equal_copying_byte_by_byte(base, data):
    result, actions, cursors = bytearray(b"!"), write.bps_action(write.TARGET_READ, 1) + b"!", {}
    for action in data.draw(st.lists(st.sampled_from([0, 2, 3]), max_size=12)):
        origin = result if action == write.TARGET_COPY else base
        start = len(result)
        if action != write.SOURCE_READ:
            start = data.draw(st.integers(0, len(origin) - 1))
        room = 200 if action == write.TARGET_COPY else len(base) - start
        if room < 1:
            continue
        count = data.draw(st.integers(1, room))
        actions += write.bps_action(action, count)
        if action != write.SOURCE_READ:
            actions += write.signed(start - cursors.get(action, 0))
            cursors[action] = start + count
        for offset in range(start, start + count):
            result.append(origin[offset])
    assert patched(base, write.bps_from_actions(base, result, actions, b"<notes/>")) == result


numbers = st.one_of(st.integers(0, 300), st.integers(0, 1 << 70)).map(write.number)
records = st.lists(st.one_of(numbers, st.binary(max_size=8))).map(b"".join)


@given(magic=st.sampled_from([b"UPS1", b"BPS1"]), size=st.integers(0, 400), body=records)
def test_nonsense_behind_a_good_checksum_gives_its_result_or_a_patch_error(magic, size, body):
    patch = write.seal(magic + write.number(len(BASE)) + write.number(size) + body, BASE, BASE)
    with suppress(PatchError):
        assert patched(BASE, patch) == BASE


@given(body=st.binary(max_size=60), end=st.sampled_from([b"", b"EOF", b"EOF\0\0\x10"]))
def test_any_ips_gives_a_rom_within_its_reach_or_a_patch_error(body, end):
    with suppress(PatchError):
        assert 0 < len(patched(BASE, b"PATCH" + body + end)) <= 0xFFFFFF + 0xFFFF


@pytest.mark.parametrize("encode", [write.ips, write.ups, write.bps])
def test_a_patch_cut_short_anywhere_is_refused(encode):
    patch = encode(BASE, CHANGED)
    for size in range(len(patch)):
        with pytest.raises(PatchError):
            patched(BASE, patch[:size])


@checked_formats
@given(data=st.data())
def test_any_flipped_bit_is_noticed(encode, data):
    patch = bytearray(encode(BASE, CHANGED))
    patch[data.draw(st.integers(0, len(patch) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    with pytest.raises(PatchError):
        patched(BASE, patch)


def test_ips_runs_fill_and_gaps_are_zero():
    patch = b"PATCH" + write.ips_run(66, 3, 7) + b"EOF"
    assert patched(BASE, patch) == BASE + bytes([0, 0, 7, 7, 7])


def test_an_ips_record_can_lie_at_the_offset_that_spells_eof():
    patch = b"PATCH" + write.ips_record(0x454F46, b"x") + b"EOF"
    assert patched(BASE, patch)[0x454F46:] == b"x"


def test_patches_apply_in_order_from_paths_and_bytes(tmp_path):
    first = tmp_path / "first.UPS"
    first.write_bytes(write.ups(BASE, CHANGED))
    second = write.bps(CHANGED, b"final")
    assert patched(BASE, first, second) == b"final"
    with pytest.raises(PatchError, match="patch in position 1"):
        patched(BASE, second, first)


def test_one_patch_needs_no_list(tmp_path):
    path = tmp_path / "hack.ips"
    path.write_bytes(write.ips(BASE, CHANGED))
    for patch in (path, str(path), path.read_bytes()):
        assert load_rom(BASE, patch).data == CHANGED


@checked_formats
def test_the_wrong_base_is_told_with_both_checksums(encode):
    other = BASE[::-1]
    with pytest.raises(PatchError, match=f"{zlib.crc32(BASE):08x}.*{zlib.crc32(other):08x}"):
        patched(other, encode(BASE, CHANGED))


@checked_formats
def test_a_rom_that_is_patched_already_is_told_so(encode):
    with pytest.raises(PatchError, match="patched already"):
        patched(CHANGED, encode(BASE, CHANGED))


def test_a_result_with_the_wrong_checksum_is_refused():
    actions = write.bps_action(write.TARGET_READ, 4) + b"evil"
    with pytest.raises(PatchError, match="its result should have"):
        patched(BASE, write.bps_from_actions(BASE, b"good", actions))


def test_a_file_of_another_kind_is_named(tmp_path):
    path = tmp_path / "readme.txt"
    path.write_text("Apply this with Flips")
    with pytest.raises(PatchError, match=r"readme\.txt is not an IPS, UPS or BPS patch"):
        patched(BASE, path)


@pytest.mark.parametrize("make", [_make_bps, _make_ips])
@given(base=roms, result=roms)
def test_an_exported_patch_turns_its_base_into_its_result(make, base, result):
    assert patched(base, make(base, result)) == result
