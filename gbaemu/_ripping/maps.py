"""Stitching a level together from what a background shows as the camera moves."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._base.files import StrPath
from gbaemu._graphics.grid import background_number
from gbaemu._graphics.layer import PLANES_DTYPE
from gbaemu._graphics.names import BACKGROUNDS, HEIGHT, WIDTH
from gbaemu._graphics.picture import ALL_COLORS, Picture, compact
from gbaemu._graphics.recording import Background, Recording
from gbaemu._ripping.gatherer import Gatherer, is_more_vivid

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_ONE_TEXEL = 256
_FARTHEST_MOVE = 64  # pixels in one frame; more is a cut
_MOST_MISMATCH = 0.4  # of the known detail; more is a cut
_GOOD_FIT = 0.02  # with less mismatch, the scroll registers are believed without a search
_SEARCH_STEPS = 4  # each way, in tiles; in a bitmap, in twice as many pixels
_SAMPLES = 400
_SHORTEST_PIECE = 4  # frames; what a cut ends sooner is part of a transition
_LARGEST_PIECE = 16 << 20  # pixels
_MARGIN = 256  # by which a canvas grows at least
_TALLEST_BAR = 48  # lines

Indices = NDArray[np.uint16]


class _View(NamedTuple):
    """What a layer shows in one frame. Lines that have a camera of their own are transparent."""

    indices: Indices
    lines: NDArray[np.bool_]  # those that `indices` has
    covered: Indices  # what lies under a status bar, where games leave stale tiles
    palette: NDArray[np.uint16]
    bg: Background  # with the point at the screen's top left corner, in texels


def _view_of(recording: Recording, layer: int) -> _View | None:
    """Return None if the layer is off, empty, rotated or scaled."""
    raw, name = recording.raw_lines(), f"BG{layer}"
    planes = np.frombuffer(_core.redraw_layer(recording, layer), PLANES_DTYPE)[0]
    shown = np.flatnonzero(planes["mask"].any(axis=1))
    if not len(shown):
        return None
    settings = [raw[f"{name}CNT"], raw["DISPCNT"] & 7]
    if recording.background(layer, int(shown[len(shown) // 2])).kind == "text":
        settings += [raw[f"{name}HOFS"] % 512, raw[f"{name}VOFS"] % 512]
        matrix = None
    else:
        matrix = [raw[f"{name}P{part}"] for part in "ABCD"]
        top = raw[f"{name}Y_internal"] - _ONE_TEXEL * np.arange(HEIGHT)
        settings += [raw[f"{name}X_internal"], top, *matrix]
    # The camera is the one that most lines share. The others are a status bar, or an effect.
    table = np.stack(settings, axis=1).astype(np.int64)
    rows = table[shown].view(f"V{table[0].nbytes}").ravel()
    _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
    line = int(shown[firsts[counts.argmax()]])
    if matrix and [part[line] for part in matrix] != [_ONE_TEXEL, 0, 0, _ONE_TEXEL]:
        return None
    bg = recording.background(layer, line)
    lines = (table == table[line]).all(axis=1)
    if bg.mosaic and raw["MOSAIC"][line] & 0xFF:
        return None
    direct = bg.bpp == 16
    values = planes["color"] + 1 if direct else planes["index"]
    values = values * (planes["mask"] & lines[:, None])
    covered = _under_bars(recording, layer, shown)
    return _View(
        values * ~covered[:, None],
        lines & ~covered,
        values * covered[:, None],
        ALL_COLORS if direct else recording.palette_at(line)[:256].copy(),
        bg._replace(x=bg.x // _ONE_TEXEL, y=bg.y // _ONE_TEXEL - line),
    )


def _under_bars(recording: Recording, layer: int, shown: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return the lines at the top and the bottom on which other layers hide all of this one."""
    top = np.frombuffer(_core.redraw_sources(recording), np.uint8, HEIGHT * WIDTH)
    hidden = np.zeros(HEIGHT, bool)
    hidden[shown] = (top.reshape(HEIGHT, WIDTH)[shown] != layer).all(axis=1)
    bars = np.zeros(HEIGHT, bool)
    for inwards in (slice(None), slice(None, None, -1)):
        if (height := hidden[inwards].argmin()) <= _TALLEST_BAR:
            bars[inwards][:height] = True
    return bars


def _detail(indices: Indices) -> NDArray[np.bool_]:
    """Return the opaque pixels at edges. A plain floor looks alike in any room and at any place."""
    edges = np.zeros(indices.shape, bool)
    edges[:, 1:] = indices[:, 1:] != indices[:, :-1]
    edges[1:] |= indices[1:] != indices[:-1]
    edges &= indices != 0
    return edges


class _Piece:
    """A canvas that grows. Each pixel keeps what it first showed.

    One that has only been covered so far is negative, and gives way to what is seen there later.
    """

    def __init__(self, view: _View) -> None:
        self.canvas = view.indices.astype(np.int32) - view.covered
        self.frames = 1
        self._palette, self._bg = view.palette, view.bg
        self._x = self._y = 0  # the screen's corner, on the canvas
        self._seen = [0, 0, WIDTH, HEIGHT]  # left, top, right and bottom

    def picture(self) -> Picture:
        left, top, right, bottom = self._seen
        picture = Picture(abs(self.canvas[top:bottom, left:right]), self._palette)
        return compact(picture) if self._palette is ALL_COLORS else picture

    def extend(self, view: _View) -> bool:
        """Add a view, or return False if it does not continue this piece."""
        old, new = self._bg, view.bg
        dx, dy = new.x - old.x, new.y - old.y
        if new.wraps:
            # Games wrap the registers at the map's size, or at the smallest that a map can have.
            period = min(new.width, 256)
            dx, dy = ((d + period // 2) % period - period // 2 for d in (dx, dy))
        if (new.kind, new.bpp) != (old.kind, old.bpp) or max(abs(dx), abs(dy)) > _FARTHEST_MOVE:
            return False
        place = self._locate(view, self._x + dx, self._y + dy)
        if place is None or not self._move_to(*place):
            return False
        under = self.canvas[self._y : self._y + HEIGHT, self._x : self._x + WIDTH]
        np.copyto(under, view.indices, where=(under <= 0) & view.lines[:, None])
        np.subtract(under, view.covered, out=under, where=under == 0)
        if is_more_vivid(view.palette, self._palette, view.indices):
            self._palette = view.palette
        self._bg = new
        self.frames += 1
        return True

    def _around(self, x: int, y: int, reach: int = 0) -> Indices:
        """Return what is known of the screen at a place, with a border of `reach`."""
        known = np.zeros((HEIGHT + 2 * reach, WIDTH + 2 * reach), np.uint16)
        x, y = x - reach, y - reach
        part = self.canvas[max(y, 0) : y + len(known), max(x, 0) : x + known.shape[1]]
        known[max(-y, 0) :, max(-x, 0) :][: len(part), : part.shape[1]] = part.clip(0)
        return known

    def _mismatch(self, view: _View, x: int, y: int) -> float:
        known = self._around(x, y)
        known[~view.lines] = 0
        if not ((known != view.indices) & (known != 0)).any():
            return 0
        telling = _detail(known) | _detail(view.indices) & (known != 0)
        wrong = np.count_nonzero(telling & (known != view.indices))
        return int(wrong) / int(np.count_nonzero(telling)) if telling.any() else 1

    def _locate(self, view: _View, x: int, y: int) -> tuple[int, int] | None:
        """Return where the view fits, given where the scroll registers put it."""
        mismatch = self._mismatch(view, x, y)
        moved = self._search(view, x, y) if mismatch > _GOOD_FIT else (x, y)
        if moved != (x, y) and (better := self._mismatch(view, *moved)) < mismatch / 3:
            mismatch, (x, y) = better, moved
        return (x, y) if mismatch <= _MOST_MISMATCH else None

    def _search(self, view: _View, x: int, y: int) -> tuple[int, int]:
        """Some games scroll by drawing the map again, a whole tile further on."""
        step, steps = (1, 2 * _SEARCH_STEPS) if view.bg.kind == "bitmap" else (8, _SEARCH_STEPS)
        reach = step * steps
        known = self._around(x, y, reach)
        rows, columns = np.nonzero(_detail(view.indices))
        every = len(rows) // _SAMPLES + 1
        rows, columns = rows[::every], columns[::every]
        shifts = np.arange(-reach, reach + 1, step)
        dy, dx = (axis.ravel() for axis in np.meshgrid(shifts, shifts, indexing="ij"))
        under = known[rows + reach + dy[:, None], columns + reach + dx[:, None]]
        wrong = ((under != view.indices[rows, columns]) & (under != 0)).sum(axis=1)
        compared = (under != 0).sum(axis=1)
        share = np.where(2 * compared > len(rows), wrong / np.maximum(compared, 1), 1)
        best = np.lexsort((abs(dx) + abs(dy), share))[0]
        return x + int(dx[best]), y + int(dy[best])

    def _move_to(self, x: int, y: int) -> bool:
        """Make room for the screen at a place, or return False if the piece would be too large."""
        height, width = self.canvas.shape

        def growth(lacking: int, size: int) -> int:
            return max(_MARGIN, size // 2) if lacking > 0 else 0

        left, right = growth(-x, width), growth(x + WIDTH - width, width)
        top, bottom = growth(-y, height), growth(y + HEIGHT - height, height)
        if (width + left + right) * (height + top + bottom) > _LARGEST_PIECE:
            return False
        if left or right or top or bottom:
            self.canvas = np.pad(self.canvas, ((top, bottom), (left, right)))
        x0, y0, x1, y1 = self._seen
        corners = min(x0, x), min(y0, y), max(x1, x + WIDTH), max(y1, y + HEIGHT)
        self._seen = [at + by for at, by in zip(corners, (left, top) * 2, strict=True)]
        self._x, self._y = x + left, y + top
        return True


class MapRecorder(Gatherer):
    """The level that a background has shown so far, as `GBA.record_map` returns it."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, layer: str) -> None:
        self._layer = background_number(layer)
        self._finished: list[Picture] = []
        self._pixels = 0
        self._piece: _Piece | None = None
        super().__init__(gba)

    def _take(self, recording: Recording) -> None:
        view, piece = _view_of(recording, self._layer), self._piece
        if view is None or (piece and piece.extend(view)):
            return
        if piece and piece.frames >= _SHORTEST_PIECE:
            self._finished.append(piece.picture())
            self._pixels += self._finished[-1].indices.size
        self._piece = _Piece(view)
        self._check_room(self._pixels)

    @property
    def pieces(self) -> list[Picture]:
        """A picture for each stretch between two cuts, in order. What was not seen is clear."""
        return [*self._finished, *([self._piece.picture()] if self._piece else [])]

    def save(self, path: StrPath, *, scale: int = 1) -> list[Path]:
        """Write each piece as `Picture.save` does, and return the files.

        For "level.png", the first is "level.png", the second "level-2.png", and so on.
        """
        if not (pieces := self.pieces):
            raise ValueError(
                f"there is no map to save: {BACKGROUNDS[self._layer]} was off, empty, rotated or "
                "scaled in every frame so far"
            )
        first = Path(path)
        paths = [first, *(first.with_stem(f"{first.stem}-{n + 1}") for n in range(1, len(pieces)))]
        for piece, each in zip(pieces, paths, strict=True):
            piece.save(each, scale=scale)
        return paths

    def __repr__(self) -> str:
        count = len(self._finished) + bool(self._piece)
        return f"<MapRecorder of {BACKGROUNDS[self._layer]}: {count} piece{'s' * (count != 1)}>"
