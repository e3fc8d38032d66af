"""Where sprites lie on the screen."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gbaemu._graphics.names import HEIGHT, WIDTH

OUTLINE_DTYPE = np.dtype([("sprite", "u1"), ("box", "<i2", 4), ("corners", "<f8", (4, 2))])

_BOX_COLOR, _AFFINE_BOX_COLOR, _IMAGE_COLOR = (255, 0, 255), (0, 255, 255), (255, 255, 0)
_UNIT_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def _image_corners(sprite: np.void) -> NDArray[np.float64]:
    """The matrix leads from the screen to the image, so its inverse places the corners."""
    pa, pb, pc, pd = (int(sprite[name]) for name in ("pa", "pb", "pc", "pd"))
    if pa * pd == pb * pc:
        return np.full((4, 2), np.nan)
    inverse = np.array([[pd, -pb], [-pc, pa]]) * 256 / (pa * pd - pb * pc)
    flips = [-1 if sprite["hflip"] else 1, -1 if sprite["vflip"] else 1]
    center = [sprite["x"] + sprite["box_width"] / 2, sprite["y"] + sprite["box_height"] / 2]
    corners = _UNIT_CORNERS * [sprite["width"], sprite["height"]] * flips
    return np.asarray(corners @ inverse.T + center, np.float64)


def find_outlines(
    tables: NDArray[np.void], version_of_line: bytes, hidden: Iterable[int]
) -> NDArray[np.void]:
    """Return a row for each place in which some line shows a sprite's box."""
    lines = np.arange(HEIGHT)[:, None]
    versions = np.frombuffer(version_of_line, np.uint8)
    tops, heights = tables["y"][versions], tables["box_height"][versions]
    shown = tables["visible"][versions] & (tops <= lines) & (lines < tops + heights)
    shown[:, list(hidden)] = False

    places = {}
    for version in np.unique(versions):
        for number in np.flatnonzero(shown[versions == version].any(0)).tolist():
            sprite = tables[version, number]
            box = sprite[["x", "y", "box_width", "box_height"]].item()
            if (number, box) not in places:
                places[number, box] = _image_corners(sprite)
    return np.array([(*key, places[key]) for key in sorted(places)], OUTLINE_DTYPE)


def draw_outlines(rgb: NDArray[np.uint8], outlines: NDArray[np.void]) -> NDArray[np.uint8]:
    from PIL import Image, ImageDraw

    image = Image.fromarray(rgb)
    pen = ImageDraw.Draw(image)
    for _, (x, y, width, height), corners in outlines[::-1].tolist():
        box = np.array([(x, y), (x + width, y + height)])
        fills_box = (
            np.array_equal([corners.min(0), corners.max(0)], box) and np.isin(corners, box).all()
        )
        # A matrix near zero puts the corners too far away to be worth drawing.
        if not fills_box and (abs(corners) < 16 * WIDTH).all():
            pen.polygon([tuple(corner) for corner in corners.tolist()], outline=_IMAGE_COLOR)
        color = _BOX_COLOR if fills_box else _AFFINE_BOX_COLOR
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=color)
    return np.array(image)
