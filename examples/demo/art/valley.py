"""A mountain valley in three layers, with balloons."""

import math
from functools import partial

from .canvas import Picture, Pixel, chance, dither, mix, noise, pick, ramp
from .export import Assets


def clouds() -> Picture:
    """Return heaps of cloud with flat bases."""
    picture = Picture(256, 160)
    colors = [0xFFFFFF, 0xFFFFFF, 0xF0F0FF, 0xD0DCF8, 0xB0C4F0]

    def puff(top: float, base: int, x: int, y: int) -> Pixel:
        return dither(colors, (y - top) / (base - top + 2), x, y) if y < base else None

    for left, base, puffs in ((8, 44, 6), (104, 32, 4), (160, 60, 7), (70, 68, 4)):
        for i in range(puffs):
            radius = 4 + 8 * math.sin(math.pi * (i + 0.5) / puffs) * (0.6 + 0.5 * chance(i, left))
            y = base - radius * 0.6
            picture.ellipse(left + 9 * i, y, radius * 1.2, radius, partial(puff, y - radius, base))
    return picture


def mountains() -> Picture:
    """Return snowy peaks over a lake."""
    sunny, shady = ramp(4, 0x9088D0, 0xA8C0E8), ramp(4, 0x585CB0, 0x88A8E0)
    water = ramp(4, 0x88D8F0, 0x3898D8)

    def rock(peak: int, top: int, x: int, y: int) -> Pixel:
        depth = y - top
        if abs(x - peak) > depth * 1.15 + 9 * noise(x, y, 8) - 5:
            return None
        lit = x - peak < (noise(x, y, 8, top) - 0.5) * (4 + depth * 0.9) + depth * 0.15
        if y < 66 + 16 * noise(x * 2, y, 8, 3) + (top - 46) / 3:
            return 0xFFF8F0 if lit else 0xB8C0F0
        return pick(sunny if lit else shady, (y - 72) / 40)

    picture = Picture(256, 160)
    for peak, top in ((88, 62), (228, 66), (36, 48), (176, 44), (130, 72)):
        picture.box(peak - 90, top - 4, 180, 116 - top, partial(rock, peak, top))

    def lake(x: int, y: int) -> int:
        ripple = y % 3 == 0 and chance((x % 64 + 5 * y) // 9, y) < 0.22
        return 0xFFF8F0 if ripple else pick(water, (y - 112) / 26)

    picture.box(0, 112, 256, 48, lake)
    return picture


def meadow() -> Picture:
    """Return a flowering bank with firs."""
    picture = Picture(256, 160)
    grass = ramp(5, 0xB8E858, 0x58B848, 0x207848)

    def bank(x: float) -> float:
        return 131 + 5 * math.sin(x * math.tau / 128) + 3 * math.sin(x * math.tau / 256 + 1)

    def turf(x: int, y: int) -> Pixel:
        return dither(grass, (y - bank(x)) / 26, x, y) if y > bank(x) - chance(x) * 1.5 else None

    def needles(trunk: int, bottom: float, x: int, y: int) -> int:
        shade = (x - trunk) / 16 + (y - bottom) / 24 + 0.6
        return dither([0x50B060, 0x288858, 0x186050, 0x104048], shade, x, y)

    picture.box(0, 112, 256, 48, turf)
    for x, height in ((14, 44), (32, 62), (50, 34), (138, 30), (204, 40), (222, 56), (238, 32)):
        ground = bank(x) + 5
        picture.box(x - 1, ground - 8, 3, 8, 0x684030)
        for tier in range(5):
            bottom, half = ground - 5 - tier * height / 6, height * (5.4 - tier) / 20
            tip = (x + 0.5, bottom - height / 3)
            skirt = [(x - half, bottom - 1), (x, bottom + 1), (x + half + 1, bottom - 1)]
            picture.polygon([tip, *skirt], partial(needles, x, bottom))
    for i in range(56):
        x = int(256 * chance(i, 7))
        y = bank(x) + 6 + 14 * chance(i, 8)
        picture.ellipse(x + 0.5, int(y) + 0.5, 1.2, 1.2, (0xFFFFFF, 0xFF78A8, 0xC890FF)[i % 3])
        picture.box(x, y, 1, 1, 0xFFE040)
    return picture


def balloon(first: int, second: int) -> Picture:
    """Return a balloon with gores in two colours."""
    gores = [ramp(5, mix(c, 0xFFFFFF, 0.5), c, mix(c, 0x301860, 0.5)) for c in (first, second)]

    def envelope(x: int, y: int) -> Pixel:
        half = math.sqrt(max(0, 225 - (y - 19.5) ** 2)) if y < 28 else 12.6 - (y - 28) * 0.68
        if abs(x - 15.5) >= half:
            return None
        gore = round(math.asin((x - 15.5) / half) * 2.2)
        return dither(gores[gore % 2], math.hypot(x - 10, y - 13) / 25, x, y)

    picture = Picture(32, 64)
    picture.box(0, 4, 32, 37, envelope)
    picture.box(12, 47, 8, 6, lambda x, y: 0xC88848 if (x + y) % 2 else 0x986030)
    picture = picture.outlined(0x382858)
    picture.box(12, 42, 1, 4, 0x382858)
    picture.box(19, 42, 1, 4, 0x382858)
    picture.box(15, 42, 2, 3, 0xFFE040)
    return picture


def add_to(assets: Assets) -> None:
    """Add the valley and its balloons."""
    assets.gradient("day_sky", ramp(112, 0x2868D8, 0x58B0F8, 0xB8E8F8, 0xFFF0D0) + [0xFFF0D0] * 48)
    assets.gradient("dawn_sky", ramp(112, 0x5050B8, 0xC880C8, 0xFFB898, 0xFFF0A8) + [0xFFF0A8] * 48)
    assets.layer("clouds", clouds())
    assets.layer("mountains", mountains())
    assets.layer("meadow", meadow())
    assets.sprite("red_balloon", balloon(0xF03848, 0xFFE8C8))
    assets.sprite("gold_balloon", balloon(0xFFC020, 0xF06820))
    assets.sprite("violet_balloon", balloon(0x9848E0, 0x40E0D0))
