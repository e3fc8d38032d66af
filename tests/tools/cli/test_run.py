"""`gbaemu run`."""

import os
import signal
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbaemu import DEMO_ROM, GBA, State
from tests.support.probe import GREEN, PROBE, TONE_HZ, digest, pitch, probe

COMMAND = [sys.executable, "-m", "gbaemu"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals and signals")


def keys(text):
    Path("keys.txt").write_text(text)
    return "--input", "keys.txt"


def test_without_a_rom_it_runs_the_demo_to_a_screenshot(cli):
    assert cli("run", "--frames", 70, "--screenshot", "demo.png").code == 0
    gba = GBA(DEMO_ROM)
    gba.step(70)
    assert np.array_equal(Image.open("demo.png").convert("RGB"), gba.screen())


def test_it_writes_nothing_unless_asked(cli):
    Path("game.gba").write_bytes(PROBE.read_bytes())
    assert cli("run", "game.gba", *keys("2 R\n40 end")).code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["game.gba", "keys.txt"]


@pytest.mark.parametrize(
    ("options", "frames"), [([], 70), (["--frames", 9], 9), (["--frames", 130], 130)]
)
def test_it_runs_to_the_end_of_the_input_unless_told(cli, options, frames):
    cli(
        "run",
        PROBE,
        *keys("5 A\n70 end"),
        *options,
        "--save-state",
        "s",
        "--screenshot",
        "s.png",
        "--scale",
        2,
    )
    gba = probe()
    gba.play([0] * 5 + [1] * (frames - 5))
    assert State("s").digest == digest(gba)
    picture = Image.open("s.png").convert("RGB")
    assert (picture.size, picture.getpixel((0, 0))) == ((480, 320), GREEN)


def test_a_state_continues_the_run(cli):
    cli("run", PROBE, "--frames", 7, "--save-state", "s")
    cli("run", PROBE, "--frames", 5, "--load-state", "s", "--save-state", "s")
    assert State("s").digest == digest(probe(12))


def test_a_battery_save_is_only_read_unless_exported(cli):
    Path("in.sav").write_bytes(bytes([41]) + bytes(0x7FFF))
    cli("run", PROBE, "--save", "in.sav", *keys("2 R\n9 end"), "--export-save", "out.sav")
    assert (Path("in.sav").read_bytes()[0], Path("out.sav").read_bytes()[0]) == (41, 42)


def test_patches_apply_in_order(cli):
    offset = PROBE.read_bytes().index(b"ready").to_bytes(3, "big")
    Path("1.ips").write_bytes(b"PATCH" + offset + b"\0\2he" + b"EOF")
    Path("2.ips").write_bytes(b"PATCH" + offset + b"\0\1b" + b"EOF")
    assert "beady" in cli("run", PROBE, "--frames", 2, "--patch", "1.ips", "--patch", "2.ips").out


@pytest.mark.parametrize("video", [None, "run.gif", "run.mp4"])
def test_the_wav_has_all_the_sound_also_beside_a_video(cli, video):
    if video == "run.mp4":
        pytest.importorskip("av", reason="needs the extra 'video'")
    record = ["--record", video, "--scale", 1] if video else []
    assert cli("run", PROBE, "--frames", 70, "--wav", "run.wav", *record).code == 0
    with wave.open("run.wav") as file:
        assert file.getparams()[:3] == (2, 2, 32_768)
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, 2)
    assert np.array_equal(samples, probe(70, audio=True).read_audio())
    assert pitch(samples[:, 0], 32_768) == pytest.approx(TONE_HZ, abs=2)
    assert video is None or Path(video).stat().st_size > 0


@pytest.mark.parametrize(
    ("condition", "frame"),
    [
        ("on_frame", 1),
        ("Exec: on_frame", 1),
        ("read:red", 1),
        ("write:0x0E000000", None),
        ("frames == 70", 70),
        ("u8:frames=0x0A", 10),
        ("log:alert", 4),
        ("swi:5", 7),
        ("scanline:20", 1),
        ("irq", 1),
    ],
)
def test_until_stops_when_the_condition_is_reached(cli, condition, frame):
    result = cli("run", PROBE, *keys("4 L\n7 UP\n9 R"), "--until", condition, "--save-state", "s")
    assert (result.code, f"reached {condition}" in result.err) == (0, True)
    # The program looks at the keys just after each frame has ended.
    assert State("s").frame_count == (frame or 9)


def test_symbols_come_from_the_named_file(cli):
    Path("names.sym").write_text(f"{probe().symbols['frames'].address:08X} counter\n")
    assert cli("run", PROBE, "--symbols", "names.sym", "--until", "u32:counter==3").code == 0


def test_a_condition_that_is_not_reached_exits_with_1_and_still_writes_the_picture(cli):
    result = cli("run", PROBE, "--until", "log:PASS", "--frames", 5, "--screenshot", "s.png", "-q")
    assert (result.code, result.out) == (1, "")
    assert "log:PASS was not reached in 5 frames" in result.err
    assert Path("s.png").exists()


def test_fail_on_exits_with_1_even_if_until_holds_too(cli):
    result = cli("run", PROBE, *keys("3 L"), "--until", "log:red", "--fail-on", "log:alert")
    assert (result.code, "failed on log:alert" in result.err) == (1, True)


def test_a_crash_exits_with_3_unless_it_is_wanted(cli):
    crash = "run", PROBE, *keys("3 SELECT\n9 end")
    result = cli(*crash)
    assert (result.code, "in frame 3" in result.err, "(crash" in result.err) == (3, True, True)
    assert cli(*crash, "--until", "crash").code == 0
    assert cli(*crash, "--ignore-crash").code == 0


def test_a_recording_that_diverges_exits_with_4(cli):
    result = cli("run", PROBE, *keys("3 check 00000000\n9 end"))
    assert (result.code, "at frame 3" in result.err) == (4, True)
    assert cli("run", PROBE, "--input", "keys.txt", "--no-check").code == 0


def test_the_log_is_printed_as_text(cli):
    result = cli("run", PROBE, *keys("3 L\n5 end"))
    assert result.out == "[frame 0] INFO: ready\n[frame 3] INFO: \\x1b[31mred\\x07 alert\n"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["missing.gba"], "missing.gba"),
        (["empty"], "empty"),
        (["."], "."),
        ([PROBE, "--frames", "-1"], "whole number"),
        ([PROBE, "--frames", "1e99"], "whole number"),
        ([PROBE, "--frame", "1"], "unrecognized"),
        ([PROBE, "--bios", "junk"], "16,384"),
        ([PROBE, "--patch", "junk"], "junk"),
        ([PROBE, "--load-state", "junk"], "not a gbaemu state"),
        ([PROBE, "--input", "junk"], "junk, line 1"),
        ([PROBE, "--until", "on_fram"], "on_frame"),
        ([PROBE, "--until", "wirte:frames"], "exec, read, write"),
        ([PROBE, "--until", "frames>=3"], "only comparison"),
        ([PROBE, "--until", "frames==many"], "no symbol 'many'"),
        ([PROBE, "--until", "scanline:300"], "227"),
        ([PROBE, "--rtc", "noon"], "2004-11-21"),
        ([PROBE, "--record", "run.avi"], ".gif or .mp4"),
        ([PROBE, "--screenshot", "missing/s.png"], "no folder"),
        ([PROBE, "--screenshot", "s.unknown"], "unknown"),
        ([PROBE, "--wav", "s", "--save-state", "s"], "would overwrite"),
        (["junk", "--save-state", "junk"], "would overwrite"),
        ([PROBE, "--wav", "s.wav", "--frames", "9,000,000"], "at most"),
        (["\x1b[2J\n.gba"], "\\x1b[2J"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(cli, arguments, says):
    Path("empty").touch()
    Path("junk").write_bytes(b"\x1b[2Jjunk")
    result = cli("run", *arguments)
    assert (result.code, result.out) == (2, "")
    assert says in result.err
    assert result.err.removesuffix("\n").isprintable()
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "junk"]


@posix
def test_a_terminal_gets_a_progress_bar():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*COMMAND, "run", PROBE, "--frames", "5"], stderr=theirs, check=True, timeout=60)
    assert b"0/5" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


@posix
def test_ctrl_c_ends_the_run_and_keeps_its_outputs(tmp_path):
    arguments = "run", PROBE, "--frames", "50000000", "--save-state", tmp_path / "s"
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"ready" in process.stdout.readline()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.count(b"\n")) == (130, 1)
    assert State(tmp_path / "s").rom_sha1 == probe().cart.sha1
