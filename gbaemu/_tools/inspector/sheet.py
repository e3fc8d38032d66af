"""A frame's layers side by side, as one picture with captions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from gbaemu._graphics import Frame
from gbaemu._graphics.names import HEIGHT, LAYERS, REGIONS, SOURCES, WIDTH, listing
from gbaemu._tools.inspector.subject import Subject

_COLUMNS = 3
# As in static/layout.css.
_GROUND, _INK, _FAINT = "#14151d", "#e9eaf2", "#9da1b8"
_CHECKS = np.array([(0x2B, 0x2D, 0x3B), (0x20, 0x22, 0x2D)], np.uint8)
_SOURCE_TONES = ("#ff8a80", "#ffc266", "#6fe0a0", "#6cc7ff", "#dd9bff", "#6b7089", "#ffffff")
_REGION_TONES = ("#38d0ff", "#ffc440", "#ff5ca8", "#6b7089", "#6b7089")
_REGION_NAMES = dict(zip(REGIONS, ("win0", "win1", "sprite", "outside", "none is on"), strict=True))

Words = list[tuple[str, str]]  # each with its colour


class _Cell(NamedTuple):
    caption: Words
    pixels: NDArray[np.uint8]


def _over_checks(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    checks = _CHECKS[(np.indices((HEIGHT, WIDTH)) // 4).sum(0) % 2]
    return np.where(rgba[..., 3:] > 0, rgba[..., :3], checks)


def _false_color(
    title: str, numbers: NDArray[np.uint8], names: Sequence[str], tones: Sequence[str]
) -> _Cell:
    colors = np.array([list(bytes.fromhex(tone[1:])) for tone in tones], np.uint8)
    return _Cell(
        [(title, _INK), *((names[n], tones[n]) for n in np.unique(numbers))], colors[numbers]
    )


def _cells(frame: Frame) -> Iterator[_Cell]:
    subject = Subject(frame)
    yield _Cell([("Screen", _INK), (subject.heading, _FAINT)], frame.rgb)
    for name, tone in zip(LAYERS, _SOURCE_TONES, strict=False):
        layer, text = frame.layers[name], subject.describe(name)
        if layer.mask.any():
            text += f", priority {listing(np.unique(layer.priority[layer.mask]))}"
        yield _Cell([(name, tone), (text, _FAINT)], _over_checks(layer.rgba))
    yield _Cell([("Sprite outlines", _INK)], frame.outlined())
    yield _false_color("In front", frame.top, SOURCES, _SOURCE_TONES)
    yield _false_color("Windows", frame.window, list(_REGION_NAMES.values()), _REGION_TONES)


def cell_corner(index: int, scale: int) -> tuple[int, int]:
    """Return where the picture of a cell begins on the sheet."""
    gap, caption = 6 * scale, 14 * scale
    row, column = divmod(index, _COLUMNS)
    return gap + column * (WIDTH * scale + gap), caption + row * (HEIGHT * scale + caption)


def draw_sheet(
    frame: Frame, scale: int, marks: Sequence[tuple[int, int]] = ()
) -> NDArray[np.uint8]:
    """Return the sheet as RGB, with a ring around each marked pixel."""
    cells = list(_cells(frame))
    right, bottom = cell_corner(len(cells) - 1, scale)
    margin = cell_corner(0, scale)[0]
    size = right + WIDTH * scale + margin, bottom + HEIGHT * scale + margin
    sheet = Image.new("RGB", size, _GROUND)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(max(9, 7 * scale))
    for index, (caption, pixels) in enumerate(cells):
        left, top = cell_corner(index, scale)
        cell = Image.fromarray(pixels.repeat(scale, 0).repeat(scale, 1))
        for x, y in marks:
            for reach, color in (4, "black"), (3, "white"):
                box = [scale * v for v in (x - reach, y - reach, x + reach + 1, y + reach + 1)]
                ImageDraw.Draw(cell).ellipse(box, outline=color, width=scale)
        sheet.paste(cell, (left, top))
        for text, color in caption:
            pen.text((left, top - 3 * scale), text, color, font, anchor="ls")
            left += round(pen.textlength(text, font)) + 4 * scale
    return np.asarray(sheet)
