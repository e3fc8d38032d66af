"""Keeping a machine's battery save in its file, as `GBA(autosave=True)` does."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, check_writable
from gbaemu._cartridge.save_files import descend
from gbaemu._cartridge.saves import is_blank
from gbaemu._machine.changes import Change, Load, LoadBattery
from gbaemu._machine.observers import Observer

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_SETTLING_FRAMES = 10  # a game takes many frames to save, and a half-written save is worth nothing
_LONGEST_WAIT = 600  # for a game that never stops writing, and before a failed write is tried again


class Autosave(Observer):
    """Writes the file when the game has changed the chip. A loaded state alone does not count."""

    def __init__(self, gba: GBA, path: StrPath) -> None:
        super().__init__(gba)
        check_writable(path, Kind.SAVE)
        self._path = Path(path).absolute()
        self._start_from_chip()

    def _start_from_chip(self) -> None:
        self._written = self._seen = self.gba._cart_save()
        self._frames_steady = self._frames_unwritten = 0

    def on_change(self, change: Change) -> None:
        if isinstance(change, Load | LoadBattery):
            self._start_from_chip()
            self.gba._save_ancestry = descend(self.gba._save_ancestry, self._seen)

    def on_frame(self) -> None:
        chip = self.gba._cart_save()
        self._frames_steady = self._frames_steady + 1 if chip == self._seen else 0
        self._seen = chip
        self._frames_unwritten = self._frames_unwritten + 1 if chip != self._written else 0
        if self._frames_steady == _SETTLING_FRAMES or self._frames_unwritten >= _LONGEST_WAIT:
            self._write()

    def close(self) -> None:
        self.detach()
        self._write()

    def __del__(self) -> None:
        # A machine that is dropped unclosed may hold a save that has not settled.
        if hasattr(self, "_written") and not self.gba.closed and self.left_at is None:
            self._write()

    def _write(self) -> None:
        chip = self.gba._cart_save()
        self._frames_unwritten = 0
        # A blank chip also changes when the game's first access settles its size.
        if chip == self._written or (is_blank(chip) and is_blank(self._written)):
            return
        try:
            self.gba.cart.export_save(self._path)
        except SaveError:
            if not is_blank(chip):  # else the game erased another save than the file's
                raise
        self._written = chip
