"""A script's machine in a window on the desktop."""

from contextlib import suppress
from typing import ClassVar

import numpy as np
import pygame
from numpy.typing import NDArray

from gbaemu._tools.play.controls import Controls, Shuttle
from gbaemu._tools.play.pacer import TICK
from gbaemu._tools.play.show import Spectator
from gbaemu._tools.play.speaker import Speaker
from gbaemu._tools.play.window import Window


class WindowView:
    """pygame has one window, so a new view takes it from the one before."""

    interval = TICK / 2  # so that a frame that comes a little early is not dropped
    _current: ClassVar["WindowView | None"] = None

    def __init__(self, spectator: Spectator, title: str, scale: int, sound: bool) -> None:
        if WindowView._current:
            WindowView._current.close()
        self._spectator = spectator
        self._window = Window(title, scale)
        self._controls = Controls()
        self._speaker: Speaker | None = None
        self._muted = False
        if sound:
            with suppress(pygame.error):  # there is no sound device
                self._speaker = Speaker()
        self.audible = self._speaker is not None
        WindowView._current = self

    def poll(self) -> int:
        if self._spectator.has_left:
            return 0
        for event in pygame.event.get():
            self._controls.notice(event)
            if event.type == pygame.QUIT:
                self._spectator.has_left = True
            elif event.type == pygame.KEYDOWN:
                self._command(event.key)
        self._spectator.hurries = self._controls.holds(Shuttle.FAST_FORWARD)
        return self._controls.take_buttons()

    def _command(self, key: int) -> None:
        spectator = self._spectator
        match key:
            case pygame.K_ESCAPE:
                spectator.has_left = True
            case pygame.K_p:
                spectator.paused = not spectator.paused
            case pygame.K_n:
                spectator.steps += spectator.paused
                spectator.paused = True
            case pygame.K_t:
                spectator.manual = not spectator.manual
            case pygame.K_m:
                self._muted = not self._muted
                self._window.notify("Sound off" if self._muted else "Sound on")
            case pygame.K_F11:
                self._window.toggle_full_screen()

    def draw(self, rgb: NDArray[np.uint8] | None, status: str) -> None:
        if self._spectator.has_left:
            return
        if rgb is not None:
            self._window.set_picture(rgb)
        self._window.draw(status)

    def play(self, samples: NDArray[np.int16]) -> None:
        if self._speaker and not self._muted:
            self._speaker.play(samples)

    def close(self) -> None:
        self._spectator.has_left = True
        if WindowView._current is self:
            WindowView._current = None
            pygame.quit()
