"""Sprites whose shapes show what mapping, windows and matrices do."""

import math

from .canvas import Picture, Pixel, Point, mix, ramp, star_points
from .export import Assets
from .lettering import INK, glyph

RAINBOW = [0xF84058, 0xFF9030, 0xFFD838, 0x58D058, 0x38B8F0, 0x9060F0]


def lettered_tiles() -> Picture:
    """Return sixteen tiles marked A to P, a colour to a row."""
    letters = [glyph(letter, [0xFFFFFF]) for letter in "ABCDEFGHIJKLMNOP"]
    colors = [RAINBOW[0], RAINBOW[1], RAINBOW[3], RAINBOW[4]]

    def shader(x: int, y: int) -> Pixel:
        letter = letters[y // 8 * 4 + x // 8].at(x % 8, y % 8)
        tile = mix(colors[y // 8], INK, 0.25 * ((x // 8 + y // 8) % 2))
        return letter if letter == 0xFFFFFF else tile

    return Picture(32, 32, shader)


def star() -> Picture:
    """Return the shape of the sprite window."""
    picture = Picture(64, 64)
    picture.polygon(star_points(32, 32, 31, 17, 5), 0xFFFFFF)
    return picture


def pinwheel(colors: list[int]) -> Picture:
    """Return a pinwheel with a folded blade for each colour."""
    picture = Picture(64, 64)

    def corner(blade: float, radius: float) -> Point:
        angle = math.tau * blade / len(colors)
        return 32 + radius * math.sin(angle), 32 - radius * math.cos(angle)

    for i, color in enumerate(colors):
        picture.polygon([(32, 32), corner(i, 30), corner(i + 0.5, 20)], color)
        picture.polygon([(32, 32), corner(i, 30), corner(i - 0.5, 15)], mix(color, INK, 0.3))
    picture.ellipse(32, 32, 4, 4, INK)
    picture.ellipse(32, 32, 3, 3, 0xFFFFFF)
    return picture.outlined(INK)


def quilt() -> Picture:
    """Return a square that fills its sprite, so that lost corners are plain to see."""
    rings = ramp(11, *RAINBOW[::-1])[::-1]

    def shader(x: int, y: int) -> Pixel:
        across, down = abs(x - 31.5), abs(y - 31.5)
        if max(across, down) > 30:
            return 0xFFFFFF
        return INK if max(across, down) > 29 else rings[int(across + down) // 4 % len(rings)]

    picture = Picture(64, 64, shader)
    picture.polygon(star_points(32, 32, 14, 6.5, 5), INK)
    picture.polygon(star_points(32, 32, 11, 5, 5), 0xFFFFFF)
    return picture


def add_to(assets: Assets) -> None:
    """Add the toys."""
    assets.gradient("night_sky", ramp(160, 0x080828, 0x182068, 0x483098, 0xB850A8, 0xFF9888))
    assets.sprite("lettered_tiles", lettered_tiles())
    assets.sprite("star", star())
    assets.sprite("rainbow_pinwheel", pinwheel(RAINBOW))
    assets.sprite("candy_pinwheel", pinwheel([0xFF4888, 0xFFF8F0] * 2))
    assets.sprite(
        "stick", Picture(8, 32, lambda x, _: {2: INK, 3: 0xF8E0B0, 4: 0xC89860, 5: INK}.get(x))
    )
    assets.sprite("quilt", quilt())
    assets.sprite("corner", Picture(8, 8, lambda x, y: 0x78F0FF if x == 0 or y == 0 else None))
