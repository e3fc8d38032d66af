"""The picture on the desktop, with a line of status over it."""

import os
import time

import numpy as np
import pygame
from numpy.typing import NDArray

_WIDTH, _HEIGHT = 240, 160
_NOTICE_SECONDS = 2


class Window:
    """A resizable window that keeps the pixels square and equal in size."""

    def __init__(self, title: str, scale: int, screens: int = 1) -> None:
        self._columns = 2 if screens == 4 else screens
        self._size = width, height = _WIDTH * self._columns, _HEIGHT * screens // self._columns
        try:
            pygame.display.init()
            # SDL falls back on a driver that shows nothing, and nobody could close that window.
            unseen = pygame.display.get_driver() in ("offscreen", "dummy")
            if unseen and "SDL_VIDEODRIVER" not in os.environ:
                raise pygame.error("there is no display")
            pygame.display.set_mode((width * scale, height * scale), pygame.RESIZABLE)
        except pygame.error as error:
            raise OSError(f"cannot open a window: {error}; 'gbaemu run' needs none") from None
        pygame.display.set_caption(title)
        pygame.key.stop_text_input()  # or holding a letter opens the system's accent menu
        pygame.font.init()
        self._font = pygame.font.Font(None, max(16, 8 * scale))
        self._picture = pygame.Surface(self._size)
        self._notice = ""
        self._notice_ends = 0.0
        self._size_before_full_screen: tuple[int, int] | None = None

    def set_picture(self, rgb: NDArray[np.uint8], screen: int = 0) -> None:
        """Take the picture that `draw` shows from now on, as one of its screens."""
        row, column = divmod(screen, self._columns)
        place = self._picture.subsurface(column * _WIDTH, row * _HEIGHT, _WIDTH, _HEIGHT)
        pygame.surfarray.blit_array(place, rgb.swapaxes(0, 1))

    def notify(self, text: str) -> None:
        """Show a line for a moment."""
        self._notice, self._notice_ends = text, time.monotonic() + _NOTICE_SECONDS

    def toggle_full_screen(self) -> None:
        """Fill the desktop, or go back to a window."""
        if self._size_before_full_screen:
            pygame.display.set_mode(self._size_before_full_screen, pygame.RESIZABLE)
            self._size_before_full_screen = None
        else:
            self._size_before_full_screen = pygame.display.get_window_size()
            pygame.display.set_mode((0, 0), pygame.FULLSCREEN)

    def draw(self, status: str) -> None:
        """Show the picture, under the latest notice or else `status`."""
        surface = pygame.display.get_surface()
        assert surface is not None
        width, height = self._size
        scale = max(1, min(surface.get_width() // width, surface.get_height() // height))
        picture = pygame.transform.scale(self._picture, (width * scale, height * scale))
        if picture.get_size() != surface.get_size():
            surface.fill("black")
        for x in range(_WIDTH, width, _WIDTH):  # a hairline tells linked screens apart
            picture.fill("gray", (x * scale, 0, 1, height * scale))
        for y in range(_HEIGHT, height, _HEIGHT):
            picture.fill("gray", (0, y * scale, width * scale, 1))
        surface.blit(picture, picture.get_rect(center=surface.get_rect().center))
        if text := self._notice if time.monotonic() < self._notice_ends else status:
            label = self._font.render(f" {text} ", True, "white", "black")
            surface.blit(label, label.get_rect(bottomleft=(4, surface.get_height() - 4)))
        pygame.display.flip()
