"""A coral reef under shafts of light."""

import math

from .canvas import Picture, Pixel, chance, dither, mix, noise, pick, ramp
from .export import Assets


def light_shafts() -> Picture:
    """Return slanting light, to be added to what is behind it."""
    colors = ramp(9, 0x081010, 0x508878, 0xD8F8C8)

    def shader(x: int, y: int) -> Pixel:
        across = (x + y // 2) * math.tau / 128
        shaft = 0.35 + 0.4 * math.sin(2 * across) + 0.25 * math.sin(5 * across + 1)
        light = max(0, shaft) * (1.1 - y / 96) + max(0, 0.6 - y / 40)
        return dither(colors, light, x, y) if light > 0.05 else None

    return Picture(256, 160, shader)


def far_rocks() -> Picture:
    """Return two ranges of rock, dim in the water."""

    def shader(x: int, y: int) -> Pixel:
        near = 92 + 40 * noise(x % 128, 0, 16, 4) * math.sin(math.pi * (x % 128) / 128)
        far = 66 + 44 * noise(x, 0, 32, 9) + 8 * noise(x, 0, 8)
        if y > near + 8:
            return 0x1868A0 if y < near + 10 else 0x104080
        return None if y < far else 0x2080B8 if y < far + 2 else 0x1860A0

    return Picture(256, 160, shader)


def corals() -> Picture:
    """Return sand, kelp and branching coral."""
    picture = Picture(256, 160)

    def branch(x: float, y: float, angle: float, length: float, inks: tuple[int, int]) -> None:
        end = (x + length * math.sin(angle), y - length * math.cos(angle))
        picture.stroke([(x, y), end], 0.7 + length / 9, inks[length < 6])
        if length > 4.5:
            for turn in (-0.55, 0.5):
                wobble = 0.4 * chance(int(x), int(y)) - 0.2
                branch(*end, angle + turn + wobble, length * 0.72, inks)

    for root, height in ((8, 72), (18, 50), (118, 40), (196, 80), (207, 58)):
        for y in range(144 - height, 144):
            x, width = root + 3 * math.sin(y / 6 + root), 3 + 1.5 * math.sin(y / 2.5)
            picture.box(x, y, width + 1, 1, 0x189868)
            picture.box(x, y, 1, 1, 0x68E088)
    pink, orange, violet = (0xE84888, 0xFF98B8), (0xE87830, 0xFFC860), (0x9050D8, 0xD0A0FF)
    for x, size, inks in ((48, 15, pink), (90, 10, orange), (158, 13, violet), (232, 12, orange)):
        branch(x, 142, 0, size, inks)

    def sand(x: int, y: int) -> Pixel:
        depth = y - 137 - 3 * math.sin(x * math.tau / 64)
        return dither([0xE8D8A0, 0xB8B090, 0x788888], depth / 20, x, y) if depth > 0 else None

    picture.box(0, 128, 256, 32, sand)
    for x, inks in ((28, violet), (72, pink), (132, orange), (180, pink)):
        for dx, radius in ((0, 6), (7, 4)):
            picture.ellipse(x + dx, 146 - radius, radius + 1, radius, inks[0])
            for i in range(2 * radius):
                spot = (
                    x + dx + (chance(i, x) - 0.6) * radius * 1.4,
                    145 - radius * 1.7 * chance(i),
                )
                picture.box(*spot, 1, 1, inks[1])
    return picture


def fish(body: int, stripe: int) -> Picture:
    """Return a striped fish that faces right."""
    scales = ramp(4, mix(body, 0xFFFFFF, 0.4), body, mix(body, 0x401030, 0.4))
    picture = Picture(32, 16)
    picture.polygon([(3, 2), (12, 8), (3, 14), (5, 8)], scales[2])
    picture.polygon([(12, 5), (15, 1), (22, 3), (17, 15), (14, 13)], scales[3])

    def skin(x: int, y: int) -> int:
        return stripe if (x + abs(y - 8) // 3) % 7 < 2 and x < 24 else pick(scales, (y - 3) / 11)

    picture.ellipse(19, 8, 10, 5.4, skin)
    picture.box(24, 6, 2, 2, 0xFFFFFF)
    picture.box(25, 6, 1, 2, 0x182048)
    return picture.outlined(0x182048)


def jellyfish() -> Picture:
    """Return a jellyfish, to be drawn semi-transparent."""
    colors = ramp(6, 0xFFE0F8, 0xFF70C8, 0xA030A8)
    picture = Picture(32, 32)
    for root in range(7, 27, 4):
        for y in range(13, 32 - root % 3 * 2):
            picture.box(root + 1.5 * math.sin(y / 2.2 + root), y, 1, 1, pick(colors, (y - 8) / 24))

    def bell(x: int, y: int) -> Pixel:
        return pick(colors, math.hypot(x - 12, y - 4) / 17) if y < 14 + (x % 4 < 2) else None

    picture.ellipse(16, 13, 13, 12, bell)
    return picture


def bubble() -> Picture:
    """Return a bubble."""
    picture = Picture(8, 8)
    picture.ellipse(4, 4, 4, 4, 0xA0E0F8)
    picture.ellipse(4, 4, 3, 3, 0x48A8D8)
    picture.box(2, 2, 2, 2, 0xFFFFFF)
    return picture


def add_to(assets: Assets) -> None:
    """Add the reef and its animals."""
    assets.gradient("deep_water", ramp(160, 0x28B0D0, 0x1880C0, 0x1050A0, 0x082060))
    assets.layer("light_shafts", light_shafts())
    assets.layer("far_rocks", far_rocks())
    assets.layer("corals", corals())
    assets.sprite("orange_fish", fish(0xFF7820, 0xFFFFFF))
    assets.sprite("yellow_fish", fish(0xFFD828, 0x3048C8))
    assets.sprite("jellyfish", jellyfish())
    assets.sprite("bubble", bubble())
