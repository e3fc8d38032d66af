"""Islands from the air, and a plane to fly over them."""

import math

from .canvas import Picture, Pixel, noise, pick, text_art
from .export import Assets

# Two colours to a level, from the deep sea to the hilltops.
_TERRAIN = [0x1048A0, 0x1858B0, 0x1870C0, 0x2090D0, 0x30B8D8, 0x70E0D8, 0xF8F0C0]
_TERRAIN += [0xE8D088, 0x88D050, 0x58B048, 0x389848, 0x287840, 0x789058, 0xC8C098]
_ISLANDS = ((112, 116, 66), (176, 182, 44), (196, 52, 46), (44, 206, 48), (30, 44, 36))

_TREE = """
    ........
    ..++#...
    .++###..
    .+####-.
    .####--.
    ..##---.
    ...---..
    ........
"""


def _level(x: int, y: int) -> int:
    """Return the height at a tile's corner. Whole levels keep the distinct tiles under 256."""
    rise = max(
        1 - math.hypot((x - cx + 128) % 256 - 128, (y - cy + 128) % 256 - 128) / radius
        for cx, cy, radius in _ISLANDS
    )
    return max(0, min(6, round(1.1 + 5.4 * rise + 2.6 * (noise(x, y, 32, 2) - 0.5))))


def islands() -> Picture:
    """Return a map of 256x256 that repeats without a seam."""
    levels = [[_level(8 * column, 8 * row) for column in range(33)] for row in range(33)]
    tree = text_art(_TREE, {"+": 0xA8E868, "#": 0x308840, "-": 0x185838})

    def shader(x: int, y: int) -> Pixel:
        (column, u), (row, v) = divmod(x, 8), divmod(y, 8)
        a, b, c, d = corners = (
            levels[row][column : column + 2] + levels[row + 1][column : column + 2]
        )
        if min(corners) >= 4 and sum(corners) in (16, 17, 19, 20) and tree.at(u, v):
            return tree.at(u, v)
        if max(corners) == 0 and (3 * column + 5 * row) % 7 == 0 and v == 3 + (u in (1, 2, 5, 6)):
            return 0x2090D0
        s, t = (u + 0.5) / 8, (v + 0.5) / 8
        height = (a + (b - a) * s) * (1 - t) + (c + (d - c) * s) * t
        return pick(_TERRAIN, (height + 0.25) / 7)

    return Picture(256, 256, shader)


def plane() -> Picture:
    """Return a plane from above, flying up the screen."""
    picture = Picture(32, 32)
    picture.stroke([(4, 12), (16, 11)], 3, lambda x, y: 0xF03848 if 4 < x < 8 else 0xFFF8F0)
    picture.box(3, 14, 13, 1, 0xC0B8D0)
    picture.stroke([(11, 27), (16, 26)], 1.8, 0xFFF8F0)
    picture.ellipse(16, 14, 3, 12, 0xF03848)
    picture.box(15, 20, 1, 10, 0xB02040)
    picture.ellipse(16, 12, 1.6, 3, 0x70E0F8)
    picture.box(11, 2, 5, 1, 0xC0B8D0)
    return picture.mirrored().outlined(0x282048)


def add_to(assets: Assets) -> None:
    """Add the map, the plane and its shadow."""
    assets.affine_layer("islands", islands())
    assets.sprite("plane", plane())
    assets.sprite("plane_shadow", plane().tinted(0x000818))
