"""Recording a machine, and replaying it."""

import pickle
import zlib
from pathlib import Path

import pytest

from gbaemu import (
    GBA,
    Button,
    DivergenceError,
    Recording,
    RecordingError,
    Scanline,
)
from tests.support.probe import BLUE, PROBE, digest, probe


def replayed(recording):
    """A new machine after the recording, which has been through its text."""
    gba = probe()
    Recording.parse(str(recording)).replay(gba)
    return gba


def test_a_replay_ends_in_the_same_state_with_the_same_picture(tmp_path):
    gba = probe(5)
    with gba.record_input(tmp_path / "run.txt"):
        gba.press("A")
        gba.play([2, 2, 3, 0] * 20)
        gba.buttons = "START"
        gba.step(3)
    again = replayed(Recording.load(tmp_path / "run.txt"))
    assert digest(again) == digest(gba)
    assert (again.screen() == gba.screen()).all()


def test_a_recording_of_masks_does_what_play_does():
    gba = probe(4)
    gba.buttons = "B"
    masks = [0, 1, 1, 8, 0, 2]
    recording = Recording(masks, start=gba.save_state())
    gba.play(masks)
    assert digest(replayed(recording)) == digest(gba)


def test_without_a_start_frames_count_from_where_the_machine_stands():
    gba = probe(100)
    Recording.parse("2 START\n5 end").replay(gba)
    assert (gba.frame_count, gba.buttons) == (105, Button.START)
    assert tuple(gba.screen()[0, 0]) == BLUE


def test_inputs_are_the_buttons_as_each_frame_begins():
    gba = probe(1)
    with gba.record_input() as recorder:
        gba.press("A", hold=2, release=1)
        gba.run_until(Scanline(50))
        gba.buttons = "B"
        gba.step(2)
    assert recorder.recording.inputs.tolist() == [1, 1, 0, 0, 2]


def test_buttons_that_a_callback_sets_are_replayed_at_their_cycle():
    gba = probe(2)
    for line, buttons in ((30, "A"), (31, ""), (160, "B")):
        gba.watch(Scanline(line), lambda _, buttons=buttons: setattr(gba, "buttons", buttons))
    with gba.record_input(check_every=1) as recorder:
        gba.step(4)
    assert gba.mem.u32["polls"] > 0
    assert digest(replayed(recorder.recording)) == digest(gba)


def test_going_back_to_a_state_takes_the_recording_back():
    gba = probe(3)
    with gba.record_input() as recorder:
        gba.play([1, 1])
        fork = gba.save_state()
        gba.play([2, 2])
        kept = gba.save_state()
        gba.load_state(fork)
        gba.play([8])
        assert recorder.recording.inputs.tolist() == [1, 1, 8]
        gba.load_state(kept)
        with gba.lookahead():
            gba.play([8, 8])
    assert recorder.recording.inputs.tolist() == [1, 1, 2, 2]


def test_a_state_from_elsewhere_is_part_of_the_recording():
    gba = probe()
    with gba.record_input() as recorder:
        gba.play([1, 1])
        gba.load_state(probe(30).save_state())
        gba.play([2])
    assert (recorder.recording.start.frame_count, recorder.recording.inputs.tolist()) == (
        0,
        [1, 1, 2],
    )
    assert digest(replayed(recorder.recording)) == digest(gba)


def test_recording_changes_nothing_and_stops_on_closing():
    gba, other = probe(), probe()
    with gba.record_input(check_every=1) as recorder:
        gba.press("B")
    gba.step()
    other.press("B")
    other.step()
    assert (digest(gba), recorder.recording.frames) == (digest(other), 4)


def test_the_first_divergence_is_reported_and_the_machine_stays_there():
    gba = probe(1)
    with gba.record_input(check_every=10) as recorder:
        gba.step(25)
        gba.mem.u8[0x02000000] = 1
        gba.step(25)
    edited = Recording.parse(str(recorder.recording).replace("25 write", "# 25 write"))
    with pytest.raises(DivergenceError, match=r"at frame 30.*at frame 20") as error:
        edited.replay(gba)
    copy = pickle.loads(pickle.dumps(error.value))
    assert (copy.frame, copy.last_match, gba.frame_count) == (30, 20, 31)
    edited.replay(gba, check=False)
    assert gba.frame_count == 51


def test_a_check_is_the_crc_of_the_five_rams():
    gba = probe()
    checked = Recording([2] * 5).with_checks(gba, every=2)
    assert gba.frame_count == 0
    gba.play([2] * 5)
    rams = gba.mem.ewram, gba.mem.iwram, gba.mem.palette, gba.mem.vram, gba.mem.oam
    checks = [line for line in str(checked).splitlines() if " check " in line]
    assert [line.split()[0] for line in checks] == ["2", "4", "5"]
    assert checks[-1].endswith(f"{zlib.crc32(b''.join(ram.tobytes() for ram in rams)):08x}")


def test_another_rom_is_refused_unless_asked():
    recording = Recording([0, 0], start=probe(3).save_state())
    other = GBA(PROBE.read_bytes() + b"more")
    with pytest.raises(RecordingError, match=f"{recording.rom_sha1}.*{other.cart.sha1}"):
        recording.replay(other)
    assert other.frame_count == 0
    recording.replay(other, check_rom=False)
    assert other.frame_count == 5


def test_a_path_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        probe().record_input(tmp_path / "missing" / "run.txt")


def test_a_stored_recording_of_version_1_still_replays():
    folder = Path(__file__).parent / "stored"
    gba = GBA(folder / "coins.gba")
    Recording.load(folder / "version-1.txt").replay(gba)
    assert [record.text for record in gba.log] == ["coin", "coin", "you win"]
