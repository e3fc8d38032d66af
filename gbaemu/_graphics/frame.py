"""A captured frame. All but its picture is worked out from its recording when first asked for."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu import _core
from gbaemu._base.extras import require
from gbaemu._base.files import StrPath
from gbaemu._base.integers import integer
from gbaemu._base.origins import OriginTable
from gbaemu._base.pictures import SCALE_LIMIT, notebook_bundle, save_picture
from gbaemu._base.tables import TableSource
from gbaemu._graphics import grid, sheets
from gbaemu._graphics.colors import frozen
from gbaemu._graphics.edits import Hidden, OamEdits, Priorities, Registers, edit
from gbaemu._graphics.explain import explain
from gbaemu._graphics.indexed import IndexedPictures
from gbaemu._graphics.layer import Immutable, Layer, Layers, as_array
from gbaemu._graphics.names import (
    HEIGHT,
    OBJ,
    SPRITES,
    WIDTH,
    layer_number,
    line_number,
)
from gbaemu._graphics.origins import VideoOrigins, read_origins, with_origins
from gbaemu._graphics.outlines import draw_outlines, find_outlines
from gbaemu._graphics.pickles import pack, unpack
from gbaemu._graphics.recording import PALETTE_SIZE, Recording
from gbaemu._graphics.report import PixelReport
from gbaemu._graphics.sprites import decode_sprites

if TYPE_CHECKING:
    from gbaemu._tools.inspector.widget import Inspector


class Frame(Immutable):
    """A picture and how it was drawn, from `GBA.capture`.

    It is immutable and picklable, and outlives its machine. Its arrays are read-only and indexed
    [y, x]. `np.asarray(frame)` is `frame.rgb`.
    """

    __module__ = "gbaemu"
    _frame_count: int
    _origins: VideoOrigins
    _picture: bytes
    _recording: Recording

    def __init__(self) -> None:
        raise TypeError("frames come from gba.capture()")

    @property
    def frame_count(self) -> int:
        """The machine's `frame_count` when this frame had ended."""
        return self._frame_count

    # ---- Pixels ----

    @cached_property
    def color(self) -> NDArray[np.uint16]:
        """The screen as BGR555, of shape (160, 240)."""
        return np.frombuffer(self._picture, np.uint16).reshape(HEIGHT, WIDTH)

    @cached_property
    def rgb(self) -> NDArray[np.uint8]:
        """The screen, of shape (160, 240, 3)."""
        return np.frombuffer(_core.screen_to_rgb(self._picture), np.uint8).reshape(HEIGHT, WIDTH, 3)

    @cached_property
    def _sources(self) -> NDArray[np.uint8]:
        drawn = _core.redraw_sources(self._recording)
        return np.frombuffer(drawn, np.uint8).reshape(3, HEIGHT, WIDTH)

    @property
    def top(self) -> NDArray[np.uint8]:
        """What is in front: 0-3 a background, 4 a sprite, 5 the backdrop, 6 forced blank."""
        return self._sources[0, ...]

    @property
    def window(self) -> NDArray[np.uint8]:
        """The region: window 0 or 1, 2 the sprite window, 3 outside, 4 if no window is on."""
        return self._sources[1, ...]

    @property
    def sprite_ids(self) -> NDArray[np.int8]:
        """The OAM entry in `layers["obj"]`, or -1. It is in front where `top` is 4."""
        return self._sources[2, ...].view(np.int8)

    @cached_property
    def layers(self) -> Mapping[str, Layer]:
        """The layers "bg0" to "bg3" and "obj", before windows and blending."""
        return Layers(self._recording)

    # ---- What the lines were drawn from ----

    @cached_property
    def lines(self) -> NDArray[np.void]:
        """Each line's display registers by name, and "BG2X_internal" and the like.

        Those are the reference points that the line really started from. Matrices and reference
        points are signed, in 256ths of a texel. A register that is among the line's `late_writes`
        has its last value.
        """
        return self._recording.public_lines()

    @cached_property
    def palette(self) -> NDArray[np.uint16]:
        """Each line's 256 background and 256 sprite colours, of shape (160, 512)."""
        versions = np.frombuffer(self._recording.palettes, np.uint16).reshape(-1, PALETTE_SIZE // 2)
        return frozen(versions[list(self._recording.palette_of)])

    @cached_property
    def late_writes(self) -> NDArray[np.void]:
        """The writes that came while the display was at work on a line, as a structured array.

        Each has its "line" and "cycle", and the "address" of a halfword with its "old" and "new"
        value. A negative cycle lies in the line above, during which the line's sprites are drawn.
        """
        return self._recording.public_late_writes()

    @cached_property
    def _sprite_tables(self) -> NDArray[np.void]:
        return decode_sprites(self._recording.oams)

    @property
    def sprites(self) -> NDArray[np.void]:
        """OAM as line 0 used it: a structured array of 128 sprites, each with its matrix."""
        return self.sprites_at(0)

    def sprites_at(self, line: SupportsIndex) -> NDArray[np.void]:
        """Return `sprites` as a line used them, since games rewrite OAM between lines."""
        return self._sprite_tables[self._recording.oam_of[line_number(line)], ...]

    # ---- Asking why, and what if ----

    def explain(self, x: SupportsIndex, y: SupportsIndex) -> PixelReport:
        """Return why a pixel has its colour and, if origins were tracked, where its bytes began."""
        report = explain(
            self._recording, integer(x, "x", 0, WIDTH - 1), integer(y, "y", 0, HEIGHT - 1)
        )
        return with_origins(report, self._recording, self._origins)

    def recompose(
        self,
        *,
        hide: Hidden = (),
        priority: Priorities | None = None,
        registers: Registers | None = None,
        oam: OamEdits | None = None,
    ) -> "Frame":
        """Draw the frame again from its recording, with changes. The CPU does not run.

        Args:
            hide: Layer names and OAM numbers. Hiding sprites leaves the sprite window in place.
            priority: From 0 to 3, by layer name or OAM number. "obj" stands for all sprites.
            registers: By name, a number or one for each line. Reference points are stepped anew.
            oam: By OAM number, new values for fields of `sprites`, such as `{5: {"x": 40}}`.
                "pa" to "pd" change the sprite's matrix for all that share it.
        """
        recording = edit(self._recording, hide, priority, registers, oam)
        return _make_frame(self._frame_count, _core.redraw(recording), recording, self._origins)

    # ---- Pictures of video memory: new RGBA arrays, as `line` saw it ----

    @property
    def indexed(self) -> IndexedPictures:
        """The same pictures with their palettes, to save as indexed PNG."""
        return IndexedPictures(self._recording)

    def tilemap(self, layer: str, *, line: SupportsIndex = 0) -> NDArray[np.uint8]:
        """Return a text or affine background's whole map as RGBA."""
        return self.indexed.tilemap(layer, line=line).rgba.copy()

    def bitmap(self, *, line: SupportsIndex = 0) -> NDArray[np.uint8]:
        """Return the page that mode 3, 4 or 5 shows as RGBA, before its matrix."""
        return self.indexed.bitmap(line=line).rgba.copy()

    def tiles(
        self,
        layer: str | None = None,
        *,
        bpp: int | None = None,
        bank: SupportsIndex | None = None,
        line: SupportsIndex = 0,
    ) -> NDArray[np.uint8]:
        """Return the tiles that a layer can use, or all of VRAM, as RGBA with 32 in a row.

        Each has the depth and the bank that a map or a sprite gives it, and sprites are whole.
        With `bpp`, all have that depth and lie in a plain grid. `bank` is for those of 4 bits.
        """
        return self.indexed.tiles(layer, bpp=bpp, bank=bank, line=line).rgba.copy()

    def sprite(self, n: SupportsIndex, *, line: SupportsIndex = 0) -> NDArray[np.uint8]:
        """Return the image of OAM entry `n` as RGBA, before its flips and its matrix."""
        return self.indexed.sprite(n, line=line).rgba.copy()

    def swatches(self, *, line: SupportsIndex = 0, scale: SupportsIndex = 8) -> NDArray[np.uint8]:
        """Return the palette as RGBA squares: a bank in each row, the sprites' on the right."""
        side = integer(scale, "scale", 1, SCALE_LIMIT)
        return sheets.palette(self._recording, line_number(line), side)

    # ---- Where things are ----

    def tile_grid(self, layer: str) -> NDArray[np.void]:
        """Return `GBA.tile_grid`, with each row as its middle line was drawn."""
        number = grid.background_number(layer)
        return frozen(grid.grid_of(_core.recorded_tile_grid(self._recording, number)))

    def text(self, layer: str, table: TableSource, *, unknown: str = " ") -> str:
        """Return what a background's tiles spell, as `GBA.text` does."""
        return grid.spell(self.tile_grid(layer), table, unknown)

    def footprint(self, layer: str) -> NDArray[np.float64]:
        """Return where each line's first and last pixel lie on a background, in texels.

        The shape is (160, 2, 2): line, end, and x and y. The points are not wrapped. A line whose
        mode lacks the layer has NaN.
        """
        return sheets.footprint(self._recording, layer_number(layer))

    def outlines(self) -> NDArray[np.void]:
        """Return a structured array with a row for each place in which a sprite shows.

        "sprite" is its number. "box" is the x, y, width and height that it can draw in, which
        double size doubles. "corners" is where its image's four corners land, from the top left
        one clockwise; NaN if the matrix has no inverse.
        """
        bits = int.from_bytes(self._recording.hidden_sprites, "little")
        all_hidden = self._recording.hidden_layers >> OBJ & 1
        hidden = [n for n in range(SPRITES) if all_hidden or bits >> n & 1]
        return find_outlines(self._sprite_tables, self._recording.oam_of, hidden)

    def outlined(self) -> NDArray[np.uint8]:
        """Return a copy of `rgb` with the `outlines` drawn on it."""
        return draw_outlines(self.rgb, self.outlines())

    def shared_matrices(self, *, line: SupportsIndex = 0) -> dict[int, list[int]]:
        """Return, for each matrix slot in use, the affine sprites that use it."""
        sprites = self.sprites_at(line)
        slots = np.unique(sprites["matrix"][sprites["affine"]]).tolist()
        return {
            slot: np.flatnonzero(sprites["affine"] & (sprites["matrix"] == slot)).tolist()
            for slot in slots
        }

    # ---- Showing and storing ----

    def inspect(
        self,
        tab: str = "layers",
        *,
        pixel: tuple[SupportsIndex, SupportsIndex] = (WIDTH // 2, HEIGHT // 2),
        title: str = "",
    ) -> "Inspector":
        """Return a Jupyter widget that takes the frame apart. It needs the extra `notebook`.

        Args:
            tab: "layers", "sprites", "windows", "blending", "mosaic", "map" or "lines".
            pixel: The (x, y) that is selected at first, and with it the line and the sprite.
            title: Shown above the picture, as plain text.
        """
        require("anywidget", "notebook")
        from gbaemu._tools.inspector.widget import Inspector

        return Inspector(self, tab, pixel, title)

    def screenshot(self, path: StrPath, *, scale: int = 1) -> None:
        """Write the picture as a PNG file, or in the format of another suffix."""
        save_picture(path, self.rgb, scale)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return as_array(self.rgb, dtype, copy)

    def __repr__(self) -> str:
        return f"<Frame {self._frame_count}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self.rgb, repr(self))

    def __getstate__(self) -> dict[str, Any]:
        # The picture is kept, so that it is the same under any later renderer.
        pickled = pack(self._recording)
        if self._origins:
            pickled["origins"] = {start: table._asdict() for start, table in self._origins.items()}
        return {**pickled, "frame_count": self._frame_count, "picture": self._picture}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        recording, picture = unpack(pickled), pickled["picture"]
        if not isinstance(picture, bytes) or len(picture) != 2 * WIDTH * HEIGHT:
            raise ValueError("the frame's picture is damaged")
        origins = {at: OriginTable(**table) for at, table in pickled.get("origins", {}).items()}
        vars(self).update(vars(_make_frame(pickled["frame_count"], picture, recording, origins)))


def _make_frame(
    frame_count: int, picture: bytes, recording: Recording, origins: VideoOrigins
) -> Frame:
    frame = Frame.__new__(Frame)
    vars(frame).update(
        _frame_count=frame_count, _picture=picture, _recording=recording, _origins=origins
    )
    return frame


def capture(machine: _core.Machine) -> Frame:
    frame_count, picture, recording = machine._capture()
    return _make_frame(frame_count, picture, Recording._make(recording), read_origins(machine))
