"""The road game: a sunset, a neon floor and its traffic."""

import math

from .canvas import Picture, Pixel, chance, dither, mix, noise, pick, ramp, star_points, text_art
from .export import Assets

HORIZON = 76  # as in src/floor.h
NIGHT = 0x100820


def sky() -> list[int]:
    """Return the backdrop of each line. Below the horizon it is haze, added to the floor."""
    above = ramp(HORIZON + 1, 0x100838, 0x281068, 0x681890, 0xC82890, 0xFF6070, 0xFFB060)
    haze = ramp(36, 0xFF8088, 0xB02880, 0x581058, 0x280838, 0x100018, 0x000000)
    return above + haze + [0x000000] * (160 - len(above) - len(haze))


def haze_weights() -> list[int]:
    """Return BLDALPHA for each line: all of the haze, and less of the floor in the distance."""
    floor_weights = [min(16, below * 3 // 4) for below in range(1, 161 - HORIZON)]
    return [16 << 8 | weight for weight in [16] * (HORIZON + 1) + floor_weights]


def skyline() -> Picture:
    """Return stars, streaks of cloud, mountains and a city, with a gap for the sun."""
    picture = Picture(256, 80)
    for i in range(46):
        x, y = int(256 * chance(i, 1)), int(40 * chance(i, 2) ** 1.5)
        picture.box(x, y, 1, 1, 0xFFFFFF if i % 3 == 0 else 0xA890E8)
    for x, y, length in ((36, 44, 30), (58, 48, 22), (186, 41, 26), (204, 46, 34), (158, 52, 14)):
        picture.ellipse(x, y + 1, length, 1.4, 0xFF9088)
        picture.ellipse(x + 3, y, length * 0.8, 1.4, 0x982890)

    peaks = ((6, 25), (68, 15), (36, 31), (92, 7), (240, 28), (176, 17), (208, 24), (152, 7))
    for x, height in peaks:
        top, spread = HORIZON + 1 - height, height * 1.5
        ridge = [(x, top), (x + 3, top + height * 0.4), (x - 2, top + height * 0.6), (x + 4, 77)]
        sunward = 1 if x < 120 else -1

        def lit(x: int, y: int) -> int:
            return dither([0xF868A8, 0xB840A0, 0x783098], (y - 46) / 30, x, y)

        picture.polygon([*ridge, (x - sunward * spread, 77)], 0x482080)
        picture.polygon([*ridge, (x + sunward * spread, 77)], lit)

    def tower(x: int, y: int) -> int:
        if x % 2 and y % 3 == 0 and chance(x, y) < 0.45:
            return 0xFFD878 if chance(y, x) < 0.7 else 0x68E8F8
        return 0x281058

    for i, x in enumerate([*range(-8, 72, 7), *range(172, 248, 7)]):
        height = 3 + int(chance(i, 5) * min(abs(x - 120) - 38, 70) / 5)
        picture.box(x, HORIZON + 1 - height, 6, height, tower)
        picture.box(x, HORIZON - height, 6, 1, 0x783098)
    return picture


def floor() -> Picture:
    """Return a strip of the ground from above, with three lanes of 32 texels in the middle."""
    ground = ramp(8, 0x601088, 0x380868, 0x200850, 0x180840)

    def shader(x: int, y: int) -> Pixel:
        side = abs(x - 511.5)
        if 15 < side < 17 and y < 28:
            return 0xF8E8C8
        if side < 48:
            worn = 5 < (side + 16) % 32 < 11 or 21 < (side + 16) % 32 < 27
            return ((0x282850, 0x242448), (0x202048, 0x1C1C40))[y // 32][worn]
        if side < 56:
            kerb = 0xFF3890 if y // 16 % 2 else 0xF8E8F8
            return (0x2070A8, 0x58F8FF, 0x58F8FF, 0x184878, kerb, kerb, kerb, kerb)[int(side) - 48]
        from_line = abs((side + 8) % 32 - 16)
        if from_line < 1 or y >= 60:
            return 0xF838D8
        return 0x8018A0 if from_line < 2 else pick(ground, 1 - y / 60)

    return Picture(1024, 64, shader)


def half_sun() -> Picture:
    """Return the sun's left half; a flipped sprite shows the right."""
    colors = ramp(15, 0xFFFFB0, 0xFFE850, 0xFFA840, 0xFF5878, 0xF82898)

    def shader(_: int, y: int) -> Pixel:
        slit = y > 34 and y % 6 < (y - 28) / 14
        return None if slit else pick(colors, (y - 16) / 48)

    picture = Picture(64, 64)
    picture.box(
        0, 0, 64, 64, lambda x, y: shader(x, y) if math.hypot(x - 63.5, y - 55) < 39 else None
    )
    return picture


def half_halo() -> Picture:
    """Return the left half of the light around the sun, to be added to the sky."""
    colors = ramp(12, 0x986030, 0x502018, 0x200808, 0x080000)

    def shader(x: int, y: int) -> Pixel:
        beyond = (math.hypot(x - 63.5, (y - 55) * 1.1) - 39) / 22
        return dither(colors, beyond, x, y) if beyond < 1 else None

    return Picture(64, 64, shader)


def glow() -> Picture:
    """Return the pool of light under the player's car."""
    colors = ramp(10, 0x20D8F8, 0x0870B8, 0x001020)

    def shader(x: int, y: int) -> Pixel:
        distance = math.hypot((x - 31.5) / 32, (y - 15.5) / 11)
        return dither(colors, distance * 1.8 - 0.8, x, y) if distance < 1 else None

    return Picture(64, 32, shader)


def _vehicle(picture: Picture, paint: int) -> Picture:
    """Finish the left half of a cabin with wheels, a tail and lights."""
    light, dark = mix(paint, 0xFFFFFF, 0.55), mix(paint, 0x200840, 0.5)
    picture.box(12, 23, 8, 8, 0x202030)
    picture.box(13, 28, 6, 1, 0x484860)
    picture.polygon([(32, 15), (15, 15), (11, 18), (10, 22), (11, 27), (32, 27)], paint)
    picture.box(14, 15, 18, 1, light)
    picture.box(11, 24, 21, 3, dark)
    picture.box(19, 26, 13, 3, 0x202030)
    picture.box(13, 19, 19, 4, NIGHT)
    picture.box(13, 19, 11, 3, 0xFF3040)
    picture.box(14, 20, 9, 1, 0xFFD890)
    picture.box(28, 23, 4, 3, 0xF0F0F8)
    picture.box(21, 27, 3, 2, 0x90F8FF)
    return picture


def coupe(paint: int, *, wing: bool = False) -> Picture:
    """Return a low car from behind."""
    light, dark = mix(paint, 0xFFFFFF, 0.55), mix(paint, 0x200840, 0.5)
    picture = Picture(64, 32)
    picture.polygon([(32, 5), (22, 5), (20, 6), (15, 16), (32, 16)], paint)
    picture.box(22, 5, 10, 1, light)
    glass = [0x9858B8, 0x503888, 0x282058]
    picture.polygon([(32, 7), (22, 7), (18, 14), (32, 14)], lambda _, y: pick(glass, (y - 7) / 6))
    picture.ellipse(26.5, 12, 2.5, 2.5, NIGHT)
    picture.box(12, 11, 4, 2, dark)
    _vehicle(picture, paint)
    if wing:
        picture.box(17, 15, 15, 2, dark)
        picture.box(10, 14, 22, 1, 0xF0F0F8)
        picture.box(10, 15, 22, 1, light)
        picture.box(9, 12, 2, 5, paint)
    return picture.mirrored().outlined(NIGHT)


def van(paint: int) -> Picture:
    """Return a tall van from behind."""
    picture = Picture(64, 32)
    picture.polygon([(32, 1), (16, 1), (13, 4), (12, 18), (32, 18)], 0xF0F0F8)
    picture.box(13, 13, 19, 2, 0xB8A8D8)
    picture.box(17, 4, 14, 8, lambda _, y: pick([0x9858B8, 0x503888, 0x282058], (y - 4) / 7))
    return _vehicle(picture, paint).mirrored().outlined(NIGHT)


def palm() -> Picture:
    """Return a palm against the light."""
    picture = Picture(64, 64)
    for row in range(17, 64):
        left = 31 + 4 * math.sin((row - 17) / 15) - (row - 17) / 30
        width = 3 + (row > 42)
        picture.box(left, row, width, 1, 0x281048 if row % 4 else 0x502070)
        picture.box(left + width, row, 1, 1, 0xF868A0)
    fronds = ((-1, 0.0), (1, 0.1), (-0.45, 1.4), (0.5, 1.35), (-1, 0.85), (1, 0.8), (-0.5, -0.3))
    for reach, lift in (*fronds, (0.55, -0.25)):
        for t in (step / 28 for step in range(29)):
            x, y = 32 + 25 * reach * t, 17 - 26 * lift * t + (13 + 7 * lift) * t * t
            leaf = 1 + 4.5 * math.sin(math.pi * t) * (1 if int(x) % 2 else 0.55)
            picture.box(x, y, 1, leaf + 1, 0x103050)
            picture.box(x, y, 1, 2, 0x107880)
            picture.box(x, y, 1, 1, 0x38D8B8)
    return picture


def gem() -> Picture:
    """Return a cut stone, floating."""
    picture = Picture(32, 32)
    picture.polygon([(6, 11), (11, 5), (21, 5), (26, 11), (16, 25)], 0xFFB020)
    picture.polygon([(6, 11), (12, 11), (16, 25)], 0xE87018)
    picture.polygon([(12, 11), (20, 11), (16, 25)], 0xFFE048)
    picture.polygon([(6, 11), (11, 5), (21, 5), (26, 11)], 0xFFE880)
    picture.polygon([(12, 11), (16, 5), (20, 11)], 0xFFFFF0)
    picture = picture.outlined(0x783010)
    picture.polygon(star_points(23.5, 5.5, 5.5, 1.2, 4), 0xFFFFF0)
    return picture


def burst() -> Picture:
    """Return a flash, for a crash or a gem."""
    colors = ramp(10, 0xFFFFFF, 0xFFE060, 0xF86020, 0x601020)

    def shader(x: int, y: int) -> int:
        return pick(colors, math.hypot(x - 15.5, y - 15.5) / 15 + 0.3 * noise(x, y, 2) - 0.2)

    picture = Picture(32, 32)
    picture.polygon(star_points(16, 16, 15.5, 6, 8), shader)
    return picture


_HEART = """
    ........
    .oo.oo..
    o#+o++o.
    o+++++o.
    o++++-o.
    .o++-o..
    ..o-o...
    ...o....
"""


def add_to(assets: Assets) -> None:
    """Add all that the title and the game show."""
    assets.gradient("sunset_sky", sky())
    assets.table("u16", "haze_weights", haze_weights())
    assets.layer("skyline", skyline())
    assets.affine_layer("floor", floor())
    assets.sprite("half_sun", half_sun())
    assets.sprite("half_halo", half_halo())
    assets.sprite("glow", glow())
    assets.sprite("red_car", coupe(0xF02858, wing=True))
    assets.sprite("gold_car", coupe(0xF8C020, wing=True))
    assets.sprite("blue_car", coupe(0x3888F8), sizes=3)
    assets.sprite("green_car", coupe(0x30D088), sizes=3)
    assets.sprite("van", van(0xF88830), sizes=3)
    assets.sprite("palm", palm(), sizes=3)
    assets.sprite("gem", gem(), sizes=3)
    assets.sprite("burst", burst())
    inks = {"o": 0xFFE8F0, "#": 0xFFFFFF, "+": 0xFF3868, "-": 0xC01850}
    assets.sprite("heart", text_art(_HEART, inks))
