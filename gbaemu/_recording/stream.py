"""A file that is written frame by frame, and takes its place when it is closed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from gbaemu._machine.observers import Observer

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class Stream(Observer):
    """The base of videos and sound files. `closing` holds what finishes the file."""

    def __init__(self, gba: GBA) -> None:
        super().__init__(gba)
        self.closing = ExitStack()
        self.open = False

    @contextmanager
    def opening(self) -> Iterator[None]:
        """Fill `closing` in this block, at whose end the stream follows the machine."""
        with self.writing():
            yield
            # What came before the first frame would delay the rest. Other listeners have had it.
            if self.listens:
                self.gba.read_audio()
            self.attach()
            self.open = True

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Give the file up if the block fails, so that the machine and other files can go on."""
        try:
            yield
        except Exception:
            self.open = False
            self.detach()
            with self.closing:
                raise

    def close(self) -> None:
        self.open = False
        self.detach()
        self.closing.close()
