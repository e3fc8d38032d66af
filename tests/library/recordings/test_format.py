"""The text of recordings: what is read, what is refused, and what is written."""

import codecs
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import Button, Recording, RecordingError
from gbaemu._recording import text_reader
from tests.support.probe import probe

A_RIGHT = Button.A | Button.RIGHT
CLEAN = "2 A+RIGHT\n4 -\n5 end\n"
CLEAN_INPUTS = [0, 0, A_RIGHT, A_RIGHT, 0]


def test_a_line_holds_its_buttons_once_that_many_frames_have_completed():
    assert Recording.parse(CLEAN).inputs.tolist() == CLEAN_INPUTS


def test_without_an_end_it_lasts_until_its_last_line():
    recording = Recording.parse("600 START\n606 -")
    assert (recording.frames, recording.start, recording.rom_sha1) == (606, None, None)


@pytest.mark.parametrize(
    "text",
    [
        "2 a+right\r\n4 -\r\n5 END",
        "2 A+RIGHT\r4 -\r5 end\r",
        "\n  2\tA + Right  \n\n4   none\n5 end\n\n",
        "# title\n2 A RIGHT  # jump\n// rest\n4 \N{EN DASH}\n5 end",
        "2: RIGHT, A\n4: -\n5: end",
        'frame,buttons\n2,"A,RIGHT"\n4,-\n,\n5,end',
        '"2";"A|RIGHT"\n"4";"-"\n"5";"end"',
        "sep=;\nframe;buttons\n2;A+RIGHT\n4;-\n5;end",
        "#TODO!\n2.0,A+RIGHT\n4.00,-\n5.0,end",
        "002\N{NO-BREAK SPACE}A+RIGHT\n2 A+RIGHT\n004 -\n005 end",
        "\ufeffGBAEMU-Recording: 1\n" + CLEAN,
    ],
)
def test_it_reads_as_people_type_it(text):
    assert Recording.parse(text).inputs.tolist() == CLEAN_INPUTS


def test_thousands_may_be_grouped():
    assert Recording.parse("1,200 A\n1_500 -").frames == 1500


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        codecs.BOM_UTF16_LE + CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
        ("# café\n" + CLEAN).encode("cp1252"),
    ],
)
def test_it_reads_as_windows_saves_it(data, tmp_path):
    (tmp_path / "keys.txt").write_bytes(data)
    assert Recording.load(tmp_path / "keys.txt").inputs.tolist() == CLEAN_INPUTS


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("20 STRAT", "'STRAT' is no button: expected A, B, SELECT"),
        ("20", "or '-' to release"),
        ("20 A -", "'-' is no button"),
        ("A 20", "expected a frame number"),
        ("-20 A", "expected a frame number"),
        ("20.5 A", "expected a frame number"),
        ("20.000 A", "expected a frame number"),
        ("#DIV/0!,START", "not a spreadsheet's '#DIV/0!'"),
        ("#REF!;A", "not a spreadsheet's '#REF!'"),
        ("#N/A\tA", "not a spreadsheet's '#N/A'"),
        (",START", "expected a frame number before START"),
        ("20-30 A", "expected a frame number"),
        ("5 A", "frame 5 comes after frame 10"),
        ("10 B", "listed twice"),
        ("20 check 12", "8 hexadecimal digits"),
        ("20+999999 A", "cycles within a frame"),
        ("50000001 A", "past the limit of 50,000,000"),
        ("rom game.gba", "SHA-1"),
        ("gbaemu-recording 3", "upgrade gbaemu"),
        ("start missing.state", "there is no state file"),
        ("data AAAA", "needs the line 'start embedded'"),
        ("x" * 5000, "longer than the limit"),
    ],
)
def test_a_bad_line_is_reported_by_its_number(line, says, tmp_path):
    (tmp_path / "keys.txt").write_text(f"# comment\n10 A\n\n{line}\n")
    with pytest.raises(RecordingError, match=r"keys\.txt, line 4: ") as error:
        Recording.load(tmp_path / "keys.txt")
    assert says in str(error.value)


def test_an_empty_file_is_not_taken_for_a_run_of_no_frames():
    with pytest.raises(RecordingError, match="it is empty"):
        Recording.parse("# nothing\n")


def test_nothing_follows_the_end():
    with pytest.raises(RecordingError, match="line 2: the recording has already ended"):
        Recording.parse("5 end\n6 A")


def test_a_starting_state_is_found_beside_the_file(tmp_path):
    (tmp_path / "my states").mkdir()
    probe(7).save_state().save(tmp_path / "my states" / "boss 2.state")
    (tmp_path / "keys.txt").write_text('start "my states\\boss 2.state"\n3 A')
    recording = Recording.load(tmp_path / "keys.txt")
    assert (recording.start.frame_count, recording.rom_sha1) == (7, probe().cart.sha1)


def test_a_file_that_is_cut_off_is_refused():
    text = str(Recording([1, 2], start=probe(1).save_state()))
    with pytest.raises(RecordingError, match="cut off"):
        Recording.parse(text[: text.index("data ")])
    with pytest.raises(RecordingError, match="truncated"):
        Recording.parse(text[: text.rindex("data ")])


def test_base64_that_looks_like_a_comment_is_data():
    with pytest.raises(RecordingError, match=r"begins with b'\\xff\\xff\\xff'"):
        Recording.parse("start embedded\ndata ////")


def test_the_rom_and_the_state_must_agree():
    gba = probe(1)
    text = str(Recording([1], start=gba.save_state())).replace(gba.cart.sha1, "0" * 40)
    with pytest.raises(RecordingError, match="but starts from a state of"):
        Recording.parse(text)


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(1 << 32)
    with pytest.raises(RecordingError, match="larger than the limit"):
        Recording.load(tmp_path / "huge.txt")


def test_what_could_not_be_read_back_is_not_written(monkeypatch, tmp_path):
    monkeypatch.setattr(text_reader, "MAX_ENTRIES", 3)
    assert Recording.parse(str(Recording([1, 2, 3]))).frames == 3
    with pytest.raises(RecordingError, match="4 entries"):
        Recording([1, 2, 3, 4]).save(tmp_path / "keys.txt")
    with pytest.raises(RecordingError, match="line 4: there are more than the limit"):
        Recording.parse("1 A\n2 B\n3 A\n4 B")


def test_only_changes_are_written():
    text = str(Recording(["", "", "a+right", A_RIGHT, 0]))
    assert text == "gbaemu-recording 1\n0 -\n" + CLEAN


@pytest.mark.parametrize("inputs", [[1024], [-1], [0.5], [[1, 2]], 3, ["JUMP"]])
def test_inputs_are_one_mask_a_frame(inputs):
    with pytest.raises((TypeError, ValueError)):
        Recording(inputs)


def test_a_pickle_carries_the_state():
    recording = Recording([1, 2], start=probe(3).save_state())
    copy = pickle.loads(pickle.dumps(recording))
    assert (copy.start.digest, copy.inputs.tolist()) == (recording.start.digest, [1, 2])


def test_the_key_scripts_of_the_conformance_suite_read_as_they_are():
    scripts = list(Path(__file__).parents[2].glob("conformance/keys/*.txt"))
    assert scripts
    for script in scripts:
        inputs = Recording.load(script).inputs
        for frame, names in map(str.split, script.read_text().splitlines()[:-1]):
            assert inputs[int(frame)] == sum(Button[n] for n in names.split("+") if n != "-")


@given(st.lists(st.tuples(st.integers(0, 1023), st.integers(1, 50)), max_size=30))
def test_any_inputs_survive_the_text(runs):
    masks = [mask for mask, length in runs for _ in range(length)]
    assert np.array_equal(Recording.parse(str(Recording(masks))).inputs, masks)


WORDS = st.sampled_from(
    [
        *["A", "b", "Start", "-", "none", "end", "check", "deadbeef", "rom", "start", "embedded"],
        *["write", "0x10", "reset", "load", "@1", "block", "note", "call", "cart", "gyro"],
        *["data", "gbaemu-recording", "frame", "buttons", "ab" * 20, "QUJD", "..", "/", "\0"],
        *[" ", " ", " ", "\n", "\n", "\r", "\t", "+", ",", ":", ";", "#", '"', "_", "=", "1,000"],
    ]
)
NUMBERS = st.integers(0, 300).map(str) | st.integers(0).map(str)
JUNK = st.lists(WORDS | NUMBERS | st.text(max_size=3), max_size=12).map("".join)
ENTRY = st.builds(
    "{}{} {}".format,
    st.integers(0, 9),
    st.sampled_from(["", "", "+0", "+77"]),
    st.sampled_from(
        ["A", "B+L", "-", "check 0000abcd", "end", "reset", "write 0x10 00", "call 1 2"]
    ),
)


@given(st.lists(ENTRY, max_size=6).map(sorted), st.lists(JUNK, max_size=2), st.integers(0, 6))
def test_any_text_is_refused_in_one_line_or_written_back_with_the_same_meaning(entries, junk, at):
    try:
        recording = Recording.parse("\n".join(entries[:at] + junk + entries[at:]))
    except RecordingError as error:
        message = str(error)
    else:
        message = ""
        assert Recording.parse(str(recording))._timeline == recording._timeline
        assert recording.frames > 10_000 or len(recording.inputs) == recording.frames
    assert message.isprintable()
