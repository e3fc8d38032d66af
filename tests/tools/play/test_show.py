"""`GBA.show` in a real window with real keys, and what taking the controls does to a script."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from tests.support.probe import BLACK, PROBE, TONE_HZ, digest, pitch, probe
from tests.tools.play.test_window import desktop, pytestmark, wait_until  # noqa: F401

pygame = pytest.importorskip("pygame", reason="needs the extra 'play'")

SCRIPT = f"""
import pathlib, gbaemu
gba = gbaemu.GBA({str(PROBE)!r})
show = gba.show(scale=2)
while not show.closed:
    gba.play([0, 0], render=False)
    pathlib.Path("frames").open("a").write(".")
"""


def test_a_person_takes_the_controls_pauses_and_leaves(desktop, tmp_path):  # noqa: F811
    def progress():
        return (tmp_path / "frames").stat().st_size if (tmp_path / "frames").exists() else 0

    def is_still():
        before = progress()
        desktop.do("sleep", "0.3")
        return progress() == before

    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], env=desktop.environment, cwd=tmp_path
    ) as script:
        try:
            wait_until(lambda: progress() > 5)
            desktop.do("mousemove", "320", "240")
            assert desktop.shows(BLACK)
            desktop.do("key", "t", "keydown", "x")
            wait_until(lambda: not desktop.shows(BLACK))
            desktop.do("key", "p")
            wait_until(is_still)
            if folder := os.environ.get("GBAEMU_SCREENSHOTS"):
                ImageGrab.grab(xdisplay=desktop.display).save(Path(folder, "show-window.png"))
            desktop.do("keyup", "x", "key", "t", "key", "p")
            wait_until(lambda: not is_still())
            desktop.do("key", "Escape")
            assert script.wait(60) == 0
        finally:
            script.kill()


@pytest.fixture
def unseen(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "sound.raw"))


def test_the_persons_buttons_replace_the_scripts_also_in_a_recording(unseen):
    gba = probe(5)
    with gba.show(None) as show, gba.record_input() as recorder:
        show.manual = True
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_x))
        gba.play([2, 2, 16, 32])
        show.manual = False
        gba.step(2)
    assert recorder.recording.inputs.tolist() == [2, 1, 1, 1, 1, 32]
    recorder.recording.replay(again := probe())
    assert digest(again) == digest(gba)


def test_it_plays_the_sound_and_sleeps_as_its_speed_asks(unseen, tmp_path, monkeypatch):
    gba = probe(5)
    with gba.show() as show:
        gba.step(30)
        ticks = []
        monkeypatch.setattr("gbaemu._tools.play.pacer.Pacer.wait", lambda _, t: ticks.append(t))
        for show.speed in (4, None):
            gba.step()
    assert ticks == [pytest.approx(1 / 59.7275 / 4)]
    left = np.trim_zeros(np.fromfile(tmp_path / "sound.raw", np.int16)[::2])
    assert pitch(left[:1600], 32768) == pytest.approx(TONE_HZ, abs=25)


def test_an_environment_shows_itself_to_a_human(unseen):
    rl = pytest.importorskip("gbaemu.rl")
    with rl.GBAEnv(PROBE, observation="ram", render_mode="human") as env:
        env.reset()
        env.step(0)
        assert env.render() is None
        assert pygame.display.get_surface().get_size() == (720, 480)
    assert not pygame.display.get_init()
