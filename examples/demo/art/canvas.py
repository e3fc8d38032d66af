"""A small paint box. Colours are 0xRRGGBB, and None is transparent."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

Pixel = int | None
Shader = Callable[[int, int], Pixel]
Paint = int | Shader
Point = tuple[float, float]

_BAYER = ((0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5))


class Picture:
    """A grid of pixels. Shapes are painted over what is there, in a colour or by a shader."""

    def __init__(self, width: int, height: int, shader: Shader | None = None) -> None:
        self.width, self.height = width, height
        self.rows: list[list[Pixel]] = [
            [shader(x, y) if shader else None for x in range(width)] for y in range(height)
        ]

    def at(self, x: int, y: int) -> Pixel:
        """Return a pixel; outside the picture all is transparent."""
        return self.rows[y][x] if 0 <= x < self.width and 0 <= y < self.height else None

    def box(self, left: float, top: float, width: float, height: float, paint: Paint) -> None:
        """Paint a rectangle. It wraps from side to side, as a scrolling layer does."""
        for y in range(max(0, int(top)), min(self.height, int(top + height))):
            for x in range(math.floor(left), math.floor(left + width)):
                color = paint if isinstance(paint, int) else paint(x, y)
                if color is not None:
                    self.rows[y][x % self.width] = color

    def _shape(
        self, corners: Sequence[Point], inside: Callable[[float, float], bool], paint: Paint
    ) -> None:
        def shader(x: int, y: int) -> Pixel:
            if not inside(x + 0.5, y + 0.5):
                return None
            return paint if isinstance(paint, int) else paint(x, y)

        xs, ys = [x for x, _ in corners], [y for _, y in corners]
        self.box(min(xs), min(ys), max(xs) - min(xs) + 2, max(ys) - min(ys) + 2, shader)

    def ellipse(self, cx: float, cy: float, rx: float, ry: float, paint: Paint) -> None:
        """Paint an ellipse from its centre and radii."""
        corners = [(cx - rx, cy - ry), (cx + rx, cy + ry)]
        self._shape(corners, lambda x, y: math.hypot((x - cx) / rx, (y - cy) / ry) <= 1, paint)

    def polygon(self, points: Sequence[Point], paint: Paint) -> None:
        """Paint a polygon."""
        edges = list(pairwise([*points, points[0]]))

        def inside(x: float, y: float) -> bool:
            crossings = sum(
                (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
                for (x0, y0), (x1, y1) in edges
            )
            return crossings % 2 == 1

        self._shape(points, inside, paint)

    def stroke(self, points: Sequence[Point], radius: float, paint: Paint) -> None:
        """Paint a line through the points with a round pen."""
        for (x0, y0), (x1, y1) in pairwise(points):
            steps = max(1, round(2 * math.hypot(x1 - x0, y1 - y0)))
            for t in (step / steps for step in range(steps + 1)):
                self.ellipse(x0 + (x1 - x0) * t, y0 + (y1 - y0) * t, radius, radius, paint)

    def mirrored(self) -> "Picture":
        """Return the left half with its mirror image on the right."""
        return Picture(self.width, self.height, lambda x, y: self.at(min(x, self.width - 1 - x), y))

    def outlined(self, color: int) -> "Picture":
        """Return the picture with a line of one pixel around everything opaque."""

        def shader(x: int, y: int) -> Pixel:
            if self.at(x, y) is not None:
                return self.at(x, y)
            near = (self.at(x - 1, y), self.at(x + 1, y), self.at(x, y - 1), self.at(x, y + 1))
            return color if any(pixel is not None for pixel in near) else None

        return Picture(self.width, self.height, shader)

    def tinted(self, color: int) -> "Picture":
        """Return the picture's shape in one colour."""
        return Picture(self.width, self.height, lambda x, y: self.at(x, y) and color)

    def halved(self) -> "Picture":
        """Return the picture at half size, without inventing colours."""

        def shader(x: int, y: int) -> Pixel:
            block = [self.at(2 * x + dx, 2 * y + dy) for dy in (0, 1) for dx in (0, 1)]
            opaque = [pixel for pixel in block if pixel is not None]
            return max(opaque, key=opaque.count) if len(opaque) >= 2 else None

        return Picture(self.width // 2, self.height // 2, shader)


def text_art(text: str, inks: dict[str, int]) -> Picture:
    """Turn rows of characters into a picture. A character without an ink is transparent."""
    rows = text.split()
    return Picture(len(rows[0]), len(rows), lambda x, y: inks.get(rows[y][x]))


def mix(a: int, b: int, t: float) -> int:
    """Return the colour a fraction `t` of the way from `a` to `b`."""
    channels = zip(a.to_bytes(3), b.to_bytes(3), strict=True)
    return int.from_bytes(bytes(round(p + (q - p) * t) for p, q in channels))


def ramp(count: int, *stops: int) -> list[int]:
    """Return `count` colours that pass evenly through the stops."""
    places = (i * (len(stops) - 1) / (count - 1) for i in range(count))
    return [mix(stops[int(p)], stops[math.ceil(p)], p % 1) for p in places]


def pick(colors: Sequence[int], t: float) -> int:
    """Return the colour at `t`, from 0 to 1."""
    return colors[max(0, min(len(colors) - 1, int(t * len(colors))))]


def threshold(x: int, y: int) -> float:
    """Return the ordered-dither threshold of a pixel, between -0.5 and 0.5."""
    return (_BAYER[y % 4][x % 4] + 0.5) / 16 - 0.5


def dither(colors: Sequence[int], t: float, x: int, y: int) -> int:
    """Like `pick`, with a dithered seam between neighbouring colours."""
    return pick(colors, t + 0.6 * threshold(x, y) / len(colors))


def chance(*keys: int) -> float:
    """Return a number from 0 to 1 that looks random and depends only on the keys."""
    value = 0x9E3779B9
    for key in keys:
        value = (value ^ key) * 0x85EBCA6B & 0xFFFFFFFF
        value = (value ^ value >> 15) * 0xC2B2AE35 & 0xFFFFFFFF
        value ^= value >> 13
    return value / 2**32


def noise(x: float, y: float, cell: int, seed: int = 0) -> float:
    """Return smooth noise from 0 to 1 with bumps `cell` pixels apart. It repeats every 256."""
    (column, u), (row, v), cells = divmod(x / cell, 1), divmod(y / cell, 1), 256 // cell
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    return sum(
        chance(int(column + i) % cells, int(row + j) % cells, seed) * across * down
        for i, across in enumerate((1 - u, u))
        for j, down in enumerate((1 - v, v))
    )


def star_points(cx: float, cy: float, outer: float, inner: float, rays: int) -> list[Point]:
    """Return the corners of a star that points up."""
    polar = (((outer, inner)[i % 2], math.pi * i / rays) for i in range(2 * rays))
    return [(cx + r * math.sin(angle), cy - r * math.cos(angle)) for r, angle in polar]
