"""A script's machine as a live picture in a notebook."""

import threading
from pathlib import Path
from typing import Any

import anywidget
import comm
import numpy as np
import traitlets
from IPython.display import display
from numpy.typing import NDArray

from gbaemu._base.pictures import encode_picture
from gbaemu._machine.buttons import parse_buttons
from gbaemu._tools.play.show import Spectator


class _Screen(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("notebook_view.js").read_text(encoding="utf-8")
    png = traitlets.Bytes().tag(sync=True)
    status = traitlets.Unicode().tag(sync=True)
    target = traitlets.Unicode().tag(sync=True)  # of the comm that the browser opens
    scale = traitlets.Int().tag(sync=True)
    live = traitlets.Bool(True).tag(sync=True)


class NotebookView:
    """The browser's messages come on a thread of their own, if the kernel has subshells."""

    interval = 1 / 30
    audible = False

    def __init__(self, spectator: Spectator, scale: int) -> None:
        self._spectator = spectator
        self._buttons = 0
        self._script_thread = threading.get_ident()
        self._screen = _Screen(scale=scale)
        self._screen.target = f"gbaemu-show-{self._screen.model_id}"
        comm.get_comm_manager().register_target(self._screen.target, self._connect)
        self._screen.on_msg(lambda _, message, __: self._receive(message))
        display(self._screen)  # type: ignore[no-untyped-call]

    def _connect(self, channel: Any, _: object) -> None:
        channel.on_msg(lambda message: self._receive(message["content"]["data"]))

    def _receive(self, message: Any) -> None:
        match message:
            # On the script's own thread, the message that ends a pause could never arrive.
            case {"toggle": "paused"} if threading.get_ident() != self._script_thread:
                self._spectator.paused = not self._spectator.paused
            case {"toggle": "manual"}:
                self._spectator.manual = not self._spectator.manual
            case {"buttons": str(names)}:
                self._buttons = parse_buttons(names)

    def poll(self) -> int:
        return self._buttons

    def draw(self, rgb: NDArray[np.uint8] | None, status: str) -> None:
        if rgb is not None:
            self._screen.png = encode_picture(rgb)
        self._screen.status = status

    def play(self, samples: NDArray[np.int16]) -> None:
        """A notebook has no sound."""

    def close(self) -> None:
        self._screen.live = False
        comm.get_comm_manager().unregister_target(self._screen.target, self._connect)
