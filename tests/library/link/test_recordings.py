import pickle

import pytest

from gbaemu import DivergenceError, LinkRecording, Recording, RecordingError, Write
from tests.library.link.guests import CHATS, chat, digest


def replayed(recording, name="multiplayer"):
    link = chat(name)
    LinkRecording.parse(str(recording)).replay(link)
    return link


@pytest.mark.parametrize("name", CHATS)
def test_changes_in_mid_frame_and_mid_transfer_replay_exactly(name, tmp_path):
    link = chat(name, head_start=7000)
    link.step_transfer()
    with link.record_input(tmp_path / "run.txt", check_every=2):
        link.press("A", machine=1)
        link.run_until(Write("heard"), machine=1)
        link[0].buttons = "B"
        link[1].mem.u32["heard"] = 5
        with link[0].watch(Write("exchanges"), lambda e: setattr(link[1], "buttons", e.new % 8)):
            link.step(2)
        link.step_transfer()
        link[0].io.SIOCNT ^= 0x4000
        link[1].mem.view("heard", "u32")[0] = 9
        with link.lookahead():
            link.press("START")
        link.run_until(Write("heard"), machine=1)
    recording = pickle.loads(pickle.dumps(LinkRecording.load(tmp_path / "run.txt")))
    assert recording.frames == 6
    again = replayed(recording, name)
    assert digest(again) == digest(link)
    assert (again.screens() == link.screens()).all()


def test_loads_and_resets():
    link = chat()
    elsewhere = link.save_state()
    with link.record_input() as recorder:
        link.press("A")
        saved = link.save_state()
        link.step(9)
        link.load_state(saved)  # which takes those frames back
        link[1].reset()
        link.step(2)
        link.reset()
        link.step()
        link.load_state(elsewhere)
        link.press("B", machine=0)
    assert recorder.recording.frames == 4 + 2 + 1 + 4
    assert digest(replayed(recorder.recording)) == digest(link)


@pytest.fixture
def text():
    link = chat()
    with link.record_input(check_every=2) as recorder:
        link.step(2)
        link.press("A", machine=1)
    return str(recorder.recording)


def test_an_edit_is_found_at_the_next_check(text):
    with pytest.raises(DivergenceError, match="frame 4; it still matched at frame 2"):
        LinkRecording.parse(text.replace("\n2 A\n", "\n2 B\n")).replay(chat())


def test_a_file_from_windows_reads_the_same(text, tmp_path):
    (tmp_path / "run.txt").write_text("# mine\n" + text, "utf-8-sig", newline="\r\n")
    assert str(LinkRecording.load(tmp_path / "run.txt")) == text


def test_bad_files_name_the_cause(text):
    with pytest.raises(RecordingError, match="of linked machines"):
        Recording.parse(text)
    line = text[: text.index("\n2 A\n")].count("\n") + 2
    for bad, message in (
        (text.replace("\n2 A\n", "\n2 Q\n"), f"line {line}:"),
        (text[: text.index("machine 1")], "cut off"),
        (text.replace("machine 1", "machine 2"), "expected 'machine 1'"),
        (text.replace("cable 0", "cable"), "22 numbers"),
        (text.replace("machine 0", "5 A\nmachine 0"), "line 3: entries belong"),
        (text.replace("cable 0", "# note\n5 A\ncable 0"), "line 3: entries belong"),
        (text.replace("link 1", "link 2"), "newer"),
        ("600 START", "not a recording of a link"),
    ):
        with pytest.raises(RecordingError, match=message):
            LinkRecording.parse(bad)


def test_a_frozen_value_replays_across_a_load_and_a_lookahead():
    link = chat()
    with link.record_input() as recorder:
        link.step(2)
        earlier = link.save_state()
        link[1].mem.freeze("exchanges", 7, "u32")
        link.step()
        link.load_state(earlier)
        with link.lookahead():
            link.step()
        link.step(2)
    assert link[1].mem.u32["exchanges"] == 7
    assert digest(replayed(recorder.recording)) == digest(link)
