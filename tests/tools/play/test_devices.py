"""The controls, the speaker and the pace, on SDL's stand-ins for real devices."""

import numpy as np
import pytest

from gbaemu import Button

pygame = pytest.importorskip("pygame", reason="needs the extra 'play'")

from gbaemu._tools.play import app  # noqa: E402
from gbaemu._tools.play.controls import Controls, Shuttle  # noqa: E402
from gbaemu._tools.play.game import Game  # noqa: E402
from tests.support.probe import TONE_HZ, pitch, probe  # noqa: E402


@pytest.fixture(autouse=True)
def _no_devices(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    yield
    pygame.quit()


def send(controls, kind, **attributes):
    controls.notice(pygame.event.Event(kind, instance_id=0, **attributes))


def test_a_tap_between_two_frames_is_not_lost():
    controls = Controls()
    send(controls, pygame.KEYDOWN, key=pygame.K_x)
    send(controls, pygame.KEYUP, key=pygame.K_x)
    assert [controls.take_buttons(), controls.take_buttons()] == [Button.A, 0]


def test_a_gamepad_works_beside_the_keyboard_until_it_is_unplugged():
    controls = Controls()
    send(controls, pygame.KEYDOWN, key=pygame.K_RETURN)
    send(controls, pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_A)
    send(controls, pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-30_000)
    send(controls, pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTY, value=3_000)
    send(
        controls, pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_TRIGGERLEFT, value=32_767
    )
    assert controls.take_buttons() == Button.START | Button.A | Button.LEFT
    assert (controls.holds(Shuttle.REWIND), controls.holds(Shuttle.FAST_FORWARD)) == (True, False)
    send(controls, pygame.CONTROLLERDEVICEREMOVED)
    assert (controls.take_buttons(), controls.holds(Shuttle.REWIND)) == (Button.START, False)


def test_opposite_directions_cancel():
    controls = Controls()
    for key in (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP):
        send(controls, pygame.KEYDOWN, key=key)
    assert controls.take_buttons() == Button.UP


def test_the_pace_is_the_machines_even_when_sleep_is_late(monkeypatch):
    class Clock:
        now = 0.0

        def perf_counter(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds + 0.004

    monkeypatch.setattr("gbaemu._tools.play.pacer.time", clock := Clock())
    pacer = app.Pacer()
    for _ in range(5973):
        pacer.wait()
    assert clock.now == pytest.approx(100, abs=0.02)


def test_the_games_sound_reaches_the_device(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "sound.raw"))
    game = Game(probe(audio=True), tmp_path / "game")
    with app.open_window(game, 1, mute=False, say=pytest.fail) as window:
        window.run(30)
    left = np.fromfile(tmp_path / "sound.raw", np.int16)[::2]
    assert game.gba.frame_count == 30
    assert pitch(left, 32_768) == pytest.approx(TONE_HZ, rel=0.05)


def test_it_plays_on_without_a_sound_device(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    said = []
    game = Game(probe(audio=True), tmp_path / "game")
    with app.open_window(game, 1, mute=False, say=said.append) as window:
        window.run(2)
    assert (game.gba.frame_count, "without sound" in said[0]) == (2, True)
