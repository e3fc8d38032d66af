"""Gathering each picture that the sprites show into a sheet."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.files import StrPath
from gbaemu._graphics import sheets
from gbaemu._graphics.names import HEIGHT
from gbaemu._graphics.picture import ALL_COLORS, Picture, compact, shelve
from gbaemu._graphics.recording import Recording
from gbaemu._graphics.sprites import MODE_WINDOW, decode_sprites
from gbaemu._ripping.gatherer import Gatherer, is_more_vivid

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_SPRITES_ON, _MODE_AND_MAPPING = 0x1000, 0x47  # of DISPCNT
_SPRITE_TILES = 0x10000
_OVERHEAD = 512  # what a picture's objects take, counted in pixels
_GAP = 1

_Key = tuple[int, int, bytes]  # of an image: its first colour, its width and its values


class _Part(NamedTuple):
    """An entry of OAM, as far as it decides the picture and its place in a figure."""

    x: int
    y: int
    width: int
    height: int
    tile: int
    bpp: int
    bank: int
    priority: int
    affine: bool
    hflip: bool
    vflip: bool

    def adjoins(self, other: _Part) -> bool:
        """Return whether the two look alike, and share a stretch of an edge."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        look = slice(self._fields.index("bpp"), None)
        return (
            not self.affine and self[look] == other[look] and min(across, down) == 0 < across + down
        )


def _figures(parts: dict[int, _Part], join: bool) -> list[list[int]]:
    """Group the entries that follow each other in OAM, and adjoin on the screen."""
    figures: list[list[int]] = []
    for number, part in parts.items():
        if join and figures and any(part.adjoins(parts[other]) for other in figures[-1]):
            figures[-1].append(number)
        else:
            figures.append([number])
    return figures


def _assemble(parts: list[_Part], images: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """Return a figure as it is without its flips, which mirror the places of its parts too."""
    if len(parts) == 1:
        return images[0]
    xs = np.array([-part.x - part.width if part.hflip else part.x for part in parts])
    ys = np.array([-part.y - part.height if part.vflip else part.y for part in parts])
    places = list(zip(xs - xs.min(), ys - ys.min(), images, strict=True))
    shape = max(y + len(i) for _, y, i in places), max(x + i.shape[1] for x, _, i in places)
    figure = np.zeros(shape, np.uint8)
    for x, y, image in reversed(places):
        np.copyto(figure[y : y + len(image), x : x + image.shape[1]], image, where=image != 0)
    return figure


class SpriteRecorder(Gatherer):
    """The pictures that the sprites have shown so far, as `GBA.record_sprites` returns it."""

    __module__ = "gbaemu"

    def __init__(self, gba: GBA, join: bool) -> None:
        self._join = join
        self._found: dict[_Key, Picture] = {}
        self._pixels = 0
        # Drawing every sprite of every frame would take longer than running it.
        self._drawn: dict[tuple[int, ...], NDArray[np.uint8]] = {}
        self._drawn_from = b""
        super().__init__(gba)

    def _take(self, recording: Recording) -> None:
        tiles = recording.vram[_SPRITE_TILES:] + recording.changes
        if tiles != self._drawn_from:
            self._drawn, self._drawn_from = {}, tiles
        control = recording.raw_lines()["DISPCNT"]
        versions, lines = np.frombuffer(recording.oam_of, np.uint8), np.arange(HEIGHT)
        for version, table in enumerate(decode_sprites(recording.oams)):
            numbers = np.flatnonzero(table["visible"] & (table["mode"] != MODE_WINDOW))
            top, height = table["y"][numbers, None], table["box_height"][numbers, None]
            shows = (top <= lines) & (lines < top + height)
            shows &= (versions == version) & (control & _SPRITES_ON != 0)
            shown = shows.any(axis=1)
            line_of = dict(
                zip(numbers[shown].tolist(), shows[shown].argmax(axis=1).tolist(), strict=True)
            )
            rows = table[numbers[shown]][list(_Part._fields)].tolist()
            parts = dict(zip(line_of, map(_Part._make, rows), strict=True))
            for figure in _figures(parts, self._join):
                images = [
                    self._image(recording, n, parts[n], line_of[n], int(control[line_of[n]]))
                    for n in figure
                ]
                image = _assemble([parts[n] for n in figure], images)
                self._keep(image, parts[figure[0]], recording.palette_at(line_of[figure[0]]))
        self._check_room(self._pixels)

    def _image(
        self, recording: Recording, number: int, part: _Part, line: int, control: int
    ) -> NDArray[np.uint8]:
        moment = line if recording.changes else 0
        key = part.tile, part.width, part.height, part.bpp, control & _MODE_AND_MAPPING, moment
        if key not in self._drawn:
            self._drawn[key] = sheets.sprite(recording, number, line).indices
        return self._drawn[key]

    def _keep(self, image: NDArray[np.uint8], part: _Part, palette: NDArray[np.uint16]) -> None:
        colors = sheets.sprite_colors(part.bpp, part.bank)
        key = colors.start + part.bpp, image.shape[1], image.tobytes()
        if (known := self._found.get(key)) is None:
            if image.any():
                self._found[key] = Picture(image, palette[colors])
                self._pixels += image.size + _OVERHEAD
        elif is_more_vivid(palette[colors], known.palette, image):
            self._found[key] = Picture(image, palette[colors])

    @property
    def pictures(self) -> list[Picture]:
        """Each distinct picture with its own palette, in the order of their first appearance."""
        distinct: dict[tuple[int, bytes], Picture] = {}
        for each in self._found.values():  # a game may load the same colours into another bank
            distinct.setdefault((len(each.indices), _in_all_colors(each).tobytes()), each)
        return list(distinct.values())

    def sheet(self) -> Picture:
        """Return all pictures in one, a pixel apart, by size and then in their order."""
        blocks = sorted(map(_in_all_colors, self.pictures), key=lambda block: block.shape)
        area = sum((len(block) + _GAP) * (block.shape[1] + _GAP) for block in blocks)
        width = max([math.isqrt(2 * area), *(block.shape[1] for block in blocks)])
        return compact(Picture(shelve(blocks, width, _GAP), ALL_COLORS))

    def save(self, path: StrPath, *, scale: int = 1) -> None:
        """Write the sheet, as `Picture.save` does."""
        if not self._found:
            raise ValueError("there is no sheet to save: no sprite has shown so far")
        self.sheet().save(path, scale=scale)

    def __repr__(self) -> str:
        count = len(self.pictures)
        return f"<SpriteRecorder: {count:,} picture{'s' * (count != 1)}>"


def _in_all_colors(picture: Picture) -> NDArray[np.uint16]:
    return np.where(picture.indices, picture.palette[picture.indices] + 1, 0).astype(np.uint16)
