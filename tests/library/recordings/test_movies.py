"""Other emulators' movies, written here from their documentation, and cutting and joining."""

import io
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, Recording, RecordingError
from tests.support.damage import damage

KEY = "LogKey:#Tilt X|Tilt Y|Tilt Z|Light Sensor|Up|Down|Left|Right|Start|Select|B|A|L|R|Power|"
BITS = (6, 7, 5, 4, 3, 2, 1, 0, 9, 8, 11)  # of each column; the last is a reset, as in a .vbm
MASKS = st.lists(st.integers(0, 0x3FF), max_size=30)


def bk2(masks, header="Platform GBA", **others):
    rows = (
        "".join(c if m >> b & 1 else "." for c, b in zip("UDLRSsBAlrP", BITS, strict=True))
        for m in masks
    )
    log = ["[Input]", KEY, *(f"|    0,    0,    0,    0,{row}|" for row in rows), "[/Input]"]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        for name, content in {
            "Header.txt": header,
            "Input Log.txt": "\r\n".join(log),
            **others,
        }.items():
            file.writestr(name, content)
    return data.getvalue()


def vbm(masks, start=0, system=1):
    header = struct.pack("<4sIIIIBBB37xI", b"VBM\x1a", 1, 0, len(masks), 0, start, 1, system, 256)
    return header.ljust(256, b"\0") + np.array([*masks, 0], "<u2").tobytes()


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("movies") / "movie"

    def load(data):
        path.write_bytes(data)
        return Recording.load(path)

    return load


@pytest.mark.parametrize("write", [bk2, vbm])
@given(MASKS)
def test_a_movie_has_its_buttons(load, write, masks):
    assert Recording.parse(str(load(write(masks)))).inputs.tolist() == masks


@pytest.mark.parametrize("write", [bk2, vbm])
def test_a_movie_resets(load, write):
    load(write([0] * 5 + [1 << 11, 0])).replay(gba := GBA(DEMO_ROM))
    assert gba.frame_count == 2


def test_a_bk2_names_its_rom_and_brings_its_save(load):
    gba, save = GBA(DEMO_ROM), b"\7" * 0x8000
    header = f"SHA1 {gba.cart.sha1.upper()}\nStartsFromSaveRam True"
    movie = load(bk2([], header, **{"MovieSaveRam.bin": save}))
    movie.replay(gba)
    assert (movie.rom_sha1, gba.cart.export_save()) == (gba.cart.sha1, save)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (vbm([1] * 9)[:-8], "6 of 9 frames"),
        (vbm([], start=1), "starts from a state"),
        (vbm([], system=2), "Game Boy"),
        (bk2([], "Platform NES"), "'nes'"),
        (bk2([], "StartsFromSavestate True"), "starts from a state"),
        (bk2([], **{"Input Log.txt": KEY + "\n|..|"}), "line 2 .* 2 columns"),
        (bk2([1])[:-30], "damaged"),
    ],
    ids=range(7),
)
def test_a_refusal_gives_its_reason(load, data, message):
    with pytest.raises(RecordingError, match=message):
        load(data)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_method_whose_output_has_no_bound_is_refused(load, method):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as file:
        file.writestr("Input Log.txt", KEY)
    with pytest.raises(RecordingError, match="other than Deflate"):
        load(data.getvalue())


@pytest.mark.filterwarnings("ignore:the movie")
@given(
    st.sampled_from([bk2([1, 2]), vbm([1, 2])]),
    damage(reach=500),
    st.text("|.,- 1UP\n#", max_size=40),
)
def test_a_damaged_movie_is_refused_or_a_recording(load, movie, damage, log):
    for damaged in (damage(movie), bk2([], **{"Input Log.txt": f"LogKey:#Light|Up|\n{log}"})):
        try:
            recording = load(damaged)
        except RecordingError:
            continue
        assert len(recording.inputs) == recording.frames


@given(MASKS, st.slices(35), MASKS)
def test_slices_and_sums_are_those_of_the_masks(masks, part, more):
    part = slice(part.start, part.stop)
    joined = Recording(masks)[part] + Recording(more)
    assert Recording.parse(str(joined)).inputs.tolist() == masks[part] + more


@pytest.mark.parametrize("cut", [0, 10, 12, 15, 34])
def test_the_parts_of_a_run_replay_as_the_whole(cut):
    gba = GBA(DEMO_ROM)
    with gba.record_input(check_every=5) as recorder:
        gba.step(10)
        gba.mem.u8[0x0203F000] = 9
        gba.press("START")
        gba.press("LEFT", hold=18)
        gba.step_instruction(5)
    whole, digest = recorder.recording, gba.save_state().digest
    excerpt = whole.excerpt(gba, cut)
    for recording in (whole[:cut] + whole[cut:], whole[:cut] + excerpt, excerpt):
        Recording.parse(str(recording)).replay(again := GBA(DEMO_ROM))
        assert again.save_state().digest == digest
    whole.replay(again, frames=cut)
    assert again.frame_count == cut
