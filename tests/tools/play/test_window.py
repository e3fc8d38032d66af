"""`gbaemu play` as a user has it: a real window on an X server of its own, and real keys."""

import os
import shutil
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab

from gbaemu import Button, Recording, State
from tests.support.probe import BLACK, BLUE, GREEN, PROBE, digest, probe

pytest.importorskip("pygame", reason="needs the extra 'play'")
pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
PLAY = [sys.executable, "-m", "gbaemu", "play", PROBE]


class Desktop:
    def __init__(self, display):
        self.display = display
        self.environment = os.environ | {
            "DISPLAY": display,
            "SDL_VIDEODRIVER": "x11",
            "SDL_AUDIODRIVER": "dummy",
        }

    def do(self, *command):
        subprocess.run(["xdotool", *command], env=self.environment, check=True, timeout=60)

    def shows(self, colour):
        return ImageGrab.grab(xdisplay=self.display).getpixel((320, 240)) == colour


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def desktop():
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "640x480x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Desktop(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()


def test_a_session_with_keys_states_rewind_and_a_recording(desktop, tmp_path):
    options = [
        "--scale",
        "2",
        "--record-input",
        "run.txt",
        "--save",
        "kept.sav",
        "--save-state",
        "end",
    ]
    with subprocess.Popen([*PLAY, *options], cwd=tmp_path, env=desktop.environment) as window:

        def frame_now(slot):
            desktop.do("key", str(slot), "F5")
            wait_until((tmp_path / f"probe-{slot}.state").exists)
            return State(tmp_path / f"probe-{slot}.state").frame_count

        try:
            desktop.do(
                "search", "--sync", "--onlyvisible", "--class", "gbaemu", "windowfocus", "--sync"
            )
            desktop.do("key", "F7", "keydown", "x")  # an empty slot does no harm
            wait_until(lambda: desktop.shows(GREEN))
            desktop.do("keyup", "x", "keydown", "Tab", "keydown", "Return")
            wait_until(lambda: desktop.shows(BLUE))
            desktop.do("keyup", "Tab", "key", "p", "keyup", "Return")
            paused_at = frame_now(1)
            desktop.do("key", "n", "n", "n")
            assert frame_now(2) == paused_at + 3
            assert desktop.shows(BLACK)

            desktop.do("keydown", "r")
            wait_until(lambda: not desktop.shows(BLACK))
            desktop.do("keyup", "r")
            assert frame_now(3) < paused_at + 3
            desktop.do("key", "2", "F7")
            assert frame_now(4) == paused_at + 3

            desktop.do("key", "s", "n", "n", "F12", "Escape")
            assert window.wait(60) == 0
        finally:
            window.kill()

    recording = Recording.load(tmp_path / "run.txt")
    assert recording.frames == paused_at + 5
    assert {Button.A, Button.START, Button.R} <= set(recording.inputs)
    gba = probe()
    recording.replay(gba)
    assert digest(gba) == State(tmp_path / "end").digest
    assert (tmp_path / "kept.sav").read_bytes()[:2] == b"\0\xff"
    assert (tmp_path / "probe-1.png").exists()
    assert not list(PROBE.parent.glob("*.sav"))


def test_without_a_display_it_says_so_in_one_line(tmp_path):
    names = "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"
    environment = {name: value for name, value in os.environ.items() if name not in names}
    environment["XDG_RUNTIME_DIR"] = str(tmp_path)
    (tmp_path / "run.txt").write_text("5 A")
    result = subprocess.run(
        [*PLAY, "--record-input", tmp_path / "run.txt"],
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "cannot open a window" in result.stderr
    assert (tmp_path / "run.txt").read_text() == "5 A"
