"""Turns pictures into the GBA's tiles, maps and palettes, written out as C."""

import struct
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .canvas import Picture, Pixel

Tile = tuple[tuple[int, ...], ...]

AFFINE_FIRST_COLOR = 128  # as in src/video.h: the banks below belong to the text layers
FLIP_X, FLIP_Y = 1 << 10, 1 << 11


def bgr555(color: int) -> int:
    """Convert 0xRRGGBB to the GBA's 15-bit colour."""
    red, green, blue = (channel >> 3 for channel in color.to_bytes(3))
    return red | green << 5 | blue << 10


def _palette(name: str, picture: Picture, size: int) -> list[Pixel]:
    colors = sorted({pixel for row in picture.rows for pixel in row if pixel is not None})
    if len(colors) >= size:
        raise ValueError(f"{name} has {len(colors)} colours, and {size - 1} fit")
    return [None, *colors, *[None] * (size - 1 - len(colors))]


def _cut(picture: Picture, palette: list[Pixel], first: int = 0) -> Iterator[Tile]:
    index = {color: first + i for i, color in enumerate(palette)} | {None: 0}
    for top in range(0, picture.height, 8):
        for left in range(0, picture.width, 8):
            rows = picture.rows[top : top + 8]
            yield tuple(tuple(index[pixel] for pixel in row[left : left + 8]) for row in rows)


def _pack_4bpp(tiles: Iterable[Tile]) -> bytes:
    return bytes(row[x] | row[x + 1] << 4 for tile in tiles for row in tile for x in (0, 2, 4, 6))


def _halfwords(values: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(values)}H", *values)


class Assets:
    """Collects the definitions of assets.c and the declarations of assets.h."""

    def __init__(self) -> None:
        self._header = ["#pragma once", '#include "video.h"']
        self._source = ['#include "assets.h"']

    def table(self, c_type: str, name: str, values: Sequence[int]) -> None:
        """Add an array of numbers."""
        declaration = f"const {c_type} {name}[{len(values)}]"
        body = textwrap.fill(", ".join(map(str, values)), 100)
        self._header.append(f"extern {declaration};")
        self._source.append(f"_Alignas(4) {declaration} = {{\n{body}}};")

    def gradient(self, name: str, colors: Sequence[int]) -> None:
        """Add a colour for each line, and one more that the last HBlank's DMA reads."""
        self.table("u16", name, [bgr555(color) for color in [*colors, colors[-1]]])

    def sprite(self, name: str, picture: Picture, *, sizes: int = 1) -> None:
        """Add 16-colour tiles in 1D order, then each further size at half the one before."""
        palette = _palette(name, picture, 16)
        tiles, smaller = b"", picture
        for _ in range(sizes):
            tiles += _pack_4bpp(_cut(smaller, palette))
            smaller = smaller.halved()
        self._art(name, picture, palette, tiles)

    def layer(self, name: str, picture: Picture) -> None:
        """Add a 16-colour text background. Tiles that repeat, even flipped, are stored once."""
        palette = _palette(name, picture, 16)
        blank: Tile = ((0,) * 8,) * 8
        tiles, entries, cells = [blank], {blank: 0}, []
        for tile in _cut(picture, palette):
            if tile not in entries:
                mirror = tuple(row[::-1] for row in tile)
                entries[mirror[::-1]] = len(tiles) | FLIP_X | FLIP_Y
                entries[tile[::-1]] = len(tiles) | FLIP_Y
                entries[mirror] = len(tiles) | FLIP_X
                entries[tile] = len(tiles)
                tiles.append(tile)
            cells.append(entries[tile])
        if len(tiles) > 448:
            raise ValueError(f"{name} has {len(tiles)} tiles, and 448 fit below its map")
        self._art(name, picture, palette, _pack_4bpp(tiles), _halfwords(cells))

    def affine_layer(self, name: str, picture: Picture) -> None:
        """Add an affine background: a byte for each texel, and a byte for each map entry."""
        palette = _palette(name, picture, 64)
        numbers: dict[Tile, int] = {}
        cells = bytes(
            numbers.setdefault(tile, len(numbers))
            for tile in _cut(picture, palette, AFFINE_FIRST_COLOR)
        )
        tiles = bytes(texel for tile in numbers for row in tile for texel in row)
        self._art(name, picture, palette, tiles, cells)

    def _art(
        self, name: str, picture: Picture, palette: list[Pixel], tiles: bytes, cells: bytes = b""
    ) -> None:
        self.table("u16", f"{name}_palette", [bgr555(color or 0) for color in palette])
        self.table("u8", f"{name}_tiles", tiles)
        if cells:
            self.table("u8", f"{name}_map", cells)
        self._header.append(f"extern const Art {name}_art;")
        self._source.append(
            f"const Art {name}_art = {{.width = {picture.width}, .height = {picture.height}, "
            f".palette = {name}_palette, .palette_size = sizeof {name}_palette, "
            f".tiles = {name}_tiles, .tiles_size = sizeof {name}_tiles, "
            f".map = {f'{name}_map' if cells else 0}}};"
        )

    def write(self, folder: Path) -> None:
        """Write assets.h and assets.c."""
        (folder / "assets.h").write_text("\n".join(self._header) + "\n", encoding="ascii")
        (folder / "assets.c").write_text("\n".join(self._source) + "\n", encoding="ascii")
