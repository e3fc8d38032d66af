"""Watching a script play: `GBA.show`. It needs neither pygame nor a notebook until it opens."""

import math
import sys
import time
from contextlib import suppress
from numbers import Real
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gbaemu import GBA, BusyError, NoFrameError
from gbaemu._base.extras import require
from gbaemu._base.integers import integer
from gbaemu._base.text import printable
from gbaemu._internal import set_audio
from gbaemu._machine.observers import Observer
from gbaemu._tools.play.pacer import TICK, Pacer

_SCALE_LIMIT = 16


class Spectator:
    """What the person who watches has asked for."""

    def __init__(self) -> None:
        self.paused = False
        self.manual = False
        self.hurries = False
        self.has_left = False
        self.steps = 0  # frames to let through although it is paused


class View(Protocol):
    """A window, or a picture in a notebook."""

    interval: float
    """The least time between two pictures, in seconds."""
    audible: bool

    def poll(self) -> int:
        """Tell the spectator what was pressed, and return the buttons that are held."""

    def draw(self, rgb: NDArray[np.uint8] | None, status: str) -> None:
        """Show a new picture, or else the last."""

    def play(self, samples: NDArray[np.int16]) -> None:
        """Queue a frame's sound."""

    def close(self) -> None:
        """Give up the window and the speaker."""


def _open(where: str, spectator: Spectator, title: str, scale: int, sound: bool) -> View:
    if where not in ("auto", "window", "notebook"):
        raise ValueError(f"where is 'auto', 'window' or 'notebook', not {where!r}")
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if where == "notebook" or (where == "auto" and hasattr(shell, "kernel")):
        require("anywidget", "notebook")
        from gbaemu._tools.play.notebook_view import NotebookView

        return NotebookView(spectator, scale)
    require("pygame", "play")
    from gbaemu._tools.play.window_view import WindowView

    return WindowView(spectator, title, scale, sound)


class _Presenter(Observer):
    draws = True

    def __init__(self, gba: GBA, view: View, spectator: Spectator, speed: float | None) -> None:
        super().__init__(gba)
        self.view, self.spectator, self.speed = view, spectator, speed
        self.closed = False
        self.listens = view.audible
        self._had_audio = set_audio(gba, True) if view.audible else None
        self._pacer = Pacer()
        self._drawn_at = -math.inf
        self.draw()

    def draw(self) -> None:
        spectator = self.spectator
        status = ["Paused"] * spectator.paused + ["You have the controls"] * spectator.manual
        try:
            picture = self.gba.screen()
        except (NoFrameError, ValueError):  # none was drawn yet, or the machine is closed
            picture = None
        self.view.draw(picture, " - ".join(status))
        self._drawn_at = time.perf_counter()

    def on_frame(self) -> None:
        spectator = self.spectator
        buttons = self.view.poll()
        if time.perf_counter() - self._drawn_at >= self.view.interval:
            self.draw()
        while spectator.paused and not (spectator.steps or spectator.has_left):
            self.draw()
            time.sleep(max(TICK, self.view.interval))
            buttons = self.view.poll()
        spectator.steps = max(0, spectator.steps - 1)
        self.steer(buttons if spectator.manual else None)
        if spectator.has_left:
            self.close()
        elif self.speed is not None and not spectator.hurries:
            self._pacer.wait(TICK / self.speed)

    def on_sound(self, samples: NDArray[np.int16]) -> None:
        if self.speed == 1 and not (self.closed or self.spectator.hurries):
            self.view.play(samples)

    def close(self) -> None:
        if self.closed:
            return
        if not self.gba.closed:
            self.steer(None)
            if self._had_audio is False:
                with suppress(BusyError):  # in mid-run; the buffer of samples has a limit
                    set_audio(self.gba, False)
        self.closed = True
        self.detach()
        if not self.spectator.has_left:
            self.draw()  # a notebook keeps the last picture
        self.view.close()


def _checked_speed(speed: float | None) -> float | None:
    if speed is not None and not isinstance(speed, Real):
        raise TypeError(f"speed is a number or None, not {type(speed).__name__}")
    if speed is not None and not speed >= 0.01:
        raise ValueError(f"speed is at least 0.01, or None for no limit, not {speed}")
    return speed


class Show:
    """A live view of a machine, until it is closed. `GBA.show` makes one."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, speed: float | None, scale: int, sound: bool, where: str) -> None:
        speed, scale = _checked_speed(speed), integer(scale, "scale", 1, _SCALE_LIMIT)
        title = f"{printable(gba.cart.title) or 'ROM'} - P pauses, T takes the controls"
        self._spectator = Spectator()
        view = _open(where, self._spectator, title, scale, sound)
        self._presenter = _Presenter(gba, view, self._spectator, speed)
        self._presenter.attach()

    @property
    def speed(self) -> float | None:
        """The limit, as a multiple of a console's speed, or None. It can be assigned."""
        return self._presenter.speed

    @speed.setter
    def speed(self, speed: float | None) -> None:
        self._presenter.speed = _checked_speed(speed)

    @property
    def manual(self) -> bool:
        """Whether the person's buttons replace the script's. It can be assigned."""
        return self._spectator.manual and not self.closed

    @manual.setter
    def manual(self, manual: bool) -> None:
        self._spectator.manual = bool(manual)

    @property
    def closed(self) -> bool:
        """Whether the script or the person has closed it."""
        return self._presenter.closed

    def close(self) -> None:
        """Close the view. The machine goes on, with no limit to its speed."""
        self._presenter.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<Show, closed>" if self.closed else f"<Show at speed {self.speed}>"
