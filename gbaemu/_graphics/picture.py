"""Pictures as the hardware keeps them: a palette, and an index into it for each pixel."""

import io
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._base.integers import integer
from gbaemu._base.pictures import SCALE_LIMIT, notebook_bundle, save_picture
from gbaemu._graphics.colors import frozen, to_rgba
from gbaemu._graphics.layer import as_array

PNG_COLORS = 256
COLOR_BITS = 0x7FFF
# For bitmaps that have no palette: the index is the colour plus one, since 0 is transparent.
ALL_COLORS = np.arange(-1, COLOR_BITS + 1).clip(0).astype(np.uint16)


class Picture:
    """Art with its palette. Index 0 is transparent, and `np.asarray(picture)` is `picture.rgba`."""

    __module__ = "gbaemu"

    def __init__(self, indices: NDArray[Any], palette: NDArray[Any]) -> None:
        if indices.ndim != 2 or not 0 <= indices.min(initial=0) <= indices.max(initial=0) < len(
            palette
        ):
            raise ValueError("a picture needs rows of indices, all of which are in its palette")
        self._indices = frozen(
            indices.astype(np.uint8 if len(palette) <= PNG_COLORS else np.uint16)
        )
        self._palette = frozen(palette.astype(np.uint16) & COLOR_BITS)

    @property
    def indices(self) -> NDArray[Any]:
        """Each pixel's entry of `palette`, indexed [y, x]."""
        return self._indices

    @property
    def palette(self) -> NDArray[np.uint16]:
        """The colours, as BGR555."""
        return self._palette

    @cached_property
    def rgba(self) -> NDArray[np.uint8]:
        """The pixels, all 0 where they are transparent."""
        return frozen(to_rgba(self._palette[self._indices], self._indices != 0))

    def save(self, path: StrPath, *, scale: int = 1) -> None:
        """Write an indexed PNG with the palette in its order, or RGBA under another suffix.

        A palette of more than 256 entries is cut down to the colours in use. If there are still
        too many, the PNG is RGBA.
        """
        from PIL import Image

        scale = integer(scale, "scale", 1, SCALE_LIMIT)
        if not self._indices.size:
            raise ValueError("the picture is empty")
        fitted = self if len(self._palette) <= PNG_COLORS else compact(self)
        if len(fitted.palette) > PNG_COLORS or Path(path).suffix.lower() not in ("", ".png"):
            save_picture(path, self.rgba, scale)
            return
        image = Image.fromarray(fitted.indices.repeat(scale, 0).repeat(scale, 1))
        image.putpalette(to_rgba(fitted.palette, np.ones(1, bool))[:, :3].tobytes())
        file = io.BytesIO()
        image.save(file, "PNG", transparency=0)
        write_atomically(path, file.getvalue(), Kind.PICTURE)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return as_array(self.rgba, dtype, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, (self._indices, self._palette)

    def __repr__(self) -> str:
        height, width = self._indices.shape
        return f"<Picture of {width}x{height} pixels, with {len(self._palette):,} colours>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        if not self._indices.size:
            return {"text/plain": repr(self)}
        return notebook_bundle(self.rgba, repr(self))


def grays(count: int) -> NDArray[Any]:
    """Return a palette from black to white."""
    return np.arange(count) * 31 // (count - 1) * 0x421


def compact(picture: Picture) -> Picture:
    """Return the same pixels, with a palette of just the colours that they use."""
    used = np.zeros(len(picture.palette), bool)
    used[picture.indices] = True
    used[0] = False
    colors = np.unique(picture.palette[used])
    renumbered = np.where(used, np.searchsorted(colors, picture.palette) + 1, 0).astype(np.uint16)
    return Picture(renumbered[picture.indices], np.concatenate([[0], colors]))


def shelve(blocks: Sequence[NDArray[Any]], width: int, gap: int = 0) -> NDArray[np.uint16]:
    """Return a sheet with the blocks in their order, in rows from left to right."""
    places, x, y, bottom = [], 0, 0, 0
    for block in blocks:
        if x + block.shape[1] > width:
            x, y = 0, bottom + gap
        places.append((x, y))
        x, bottom = x + block.shape[1] + gap, max(bottom, y + len(block))
    sheet = np.zeros((bottom, width), np.uint16)
    for block, (x, y) in zip(blocks, places, strict=True):
        sheet[y : y + len(block), x : x + block.shape[1]] = block
    return sheet
