"""A frame's art as pictures that keep their palettes."""

from typing import SupportsIndex

from gbaemu._base.integers import integer
from gbaemu._graphics import sheets, tile_sheets
from gbaemu._graphics.names import layer_number, line_number, sprite_number
from gbaemu._graphics.picture import Picture
from gbaemu._graphics.recording import Recording


class IndexedPictures:
    """`Frame.indexed`. Its methods are the frame's, but each returns a `Picture`."""

    __module__ = "gbaemu"

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    def tilemap(self, layer: str, *, line: SupportsIndex = 0) -> Picture:
        """Return a background's whole map, with the backgrounds' 256 colours."""
        return sheets.tilemap(self._recording, layer_number(layer), line_number(line))

    def bitmap(self, *, line: SupportsIndex = 0) -> Picture:
        """Return the page that mode 3, 4 or 5 shows. Only mode 4 has a palette of the game's."""
        return sheets.bitmap(self._recording, line_number(line))

    def sprite(self, n: SupportsIndex, *, line: SupportsIndex = 0) -> Picture:
        """Return the image of OAM entry `n`, with its own 16 or 256 colours."""
        return sheets.sprite(self._recording, sprite_number(n), line_number(line))

    def tiles(
        self,
        layer: str | None = None,
        *,
        bpp: int | None = None,
        bank: SupportsIndex | None = None,
        line: SupportsIndex = 0,
    ) -> Picture:
        """Return the tiles of a layer with its 256 colours, or all of VRAM."""
        return tile_sheets.tiles(
            self._recording,
            None if layer is None else layer_number(layer),
            None if bpp is None else tile_sheets.check_depth(bpp),
            None if bank is None else integer(bank, "bank", 0, 15),
            line_number(line),
        )
