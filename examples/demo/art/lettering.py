"""The font and the large lettering."""

from .canvas import Picture, Pixel, Point, pick, star_points
from .export import Assets

# Each block is a line of characters over their glyphs, six columns to a glyph.
_FONT = """
A      B      C      D      E      F      G      H      I      J      K      L      M
.####. #####. .####. #####. ###### ###### .####. ##..## ###### ....## ##..## ##.... #....#
##..## ##..## ##..## ##..## ##.... ##.... ##.... ##..## ..##.. ....## ##.##. ##.... ##..##
##..## #####. ##.... ##..## #####. #####. ##.### ###### ..##.. ....## ####.. ##.... ######
###### ##..## ##.... ##..## ##.... ##.... ##..## ##..## ..##.. ....## ####.. ##.... ######
##..## ##..## ##..## ##..## ##.... ##.... ##..## ##..## ..##.. ##..## ##.##. ##.... ##..##
##..## #####. .####. #####. ###### ##.... .##### ##..## ###### .####. ##..## ###### ##..##

N      O      P      Q      R      S      T      U      V      W      X      Y      Z
##..## .####. #####. .####. #####. .##### ###### ##..## ##..## ##..## ##..## ##..## ######
###.## ##..## ##..## ##..## ##..## ##.... ..##.. ##..## ##..## ##..## .####. ##..## ...##.
###### ##..## ##..## ##..## ##..## .####. ..##.. ##..## ##..## ###### ..##.. .####. ..##..
##.### ##..## #####. ##..## #####. ....## ..##.. ##..## ##..## ###### .####. ..##.. .##...
##..## ##..## ##.... ##.##. ##.##. ....## ..##.. ##..## .####. ##..## ##..## ..##.. ##....
##..## .####. ##.... .##.## ##..## #####. ..##.. .####. ..##.. #....# ##..## ..##.. ######

0      1      2      3      4      5      6      7      8      9      :      /      !
.####. ..##.. #####. #####. ##..## ###### .####. ###### .####. .####. ...... ....## ..##..
##..## .###.. ....## ....## ##..## ##.... ##.... ....## ##..## ##..## ..##.. ...##. ..##..
##.### ..##.. .####. .####. ##..## #####. #####. ...##. .####. ##..## ...... ..##.. ..##..
###.## ..##.. ##.... ....## ###### ....## ##..## ..##.. ##..## .##### ...... .##... ..##..
##..## ..##.. ##.... ....## ....## ....## ##..## ..##.. ##..## ....## ..##.. ##.... ......
.####. ###### ###### #####. ....## #####. .####. ..##.. .####. .####. ...... ...... ..##..
"""

# The large letters as pen strokes: each pair of digits is a point (x, y) of a small grid.
_STROKES = {
    "A": "06 01 10 30 41 46, 04 44",
    "F": "06 00 40, 03 33",
    "T": "00 40, 20 26",
    "E": "40 00 06 46, 03 33",
    "R": "06 00 30 41 42 33 03, 23 46",
    "G": "40 10 01 05 16 46 43 33",
    "L": "00 06 46",
    "O": "10 01 05 16 36 45 41 30 10",
    "W": "00 06 33 66 60",
    "M": "06 00 33 60 66",
    "V": "00 03 26 43 40",
}
_ADVANCES = {" ": 12, "F": 22.5, "T": 22.5, "L": 22, "M": 30.5}

INK = 0x180830


def _glyphs() -> dict[str, list[str]]:
    glyphs = {}
    for block in _FONT.strip().split("\n\n"):
        for character, *rows in zip(*(line.split() for line in block.splitlines()), strict=True):
            glyphs[character] = rows
    return glyphs


def glyph(character: str, colors: list[int]) -> Picture:
    """Return a character in an 8x8 tile, shaded from top to bottom and outlined."""
    tile = Picture(8, 8)
    for y, row in enumerate(_glyphs().get(character, [])):
        for x, mark in enumerate(row):
            if mark == "#":
                tile.box(x + 1, y + 1, 1, 1, pick(colors, y / 6))
    return tile.outlined(INK)


def font() -> Picture:
    """Return ASCII 32 to 95 twice: white on nothing, then gold on a dark band."""
    white = [glyph(chr(code), [0xFFFFFF, 0xFFFFFF, 0xA8F0FF]) for code in range(32, 96)]
    gold = [glyph(chr(code), [0xFFF8D0, 0xFFE070, 0xFFB050]) for code in range(32, 96)]

    def shader(x: int, y: int) -> Pixel:
        return white[x // 8].at(x % 8, y) if y < 8 else gold[x // 8].at(x % 8, y - 8) or INK

    return Picture(512, 16, shader)


def chrome_text(text: str, left: float) -> Picture:
    """Return a line of large, slanted chrome letters."""
    chrome = [0x3858E8, 0x4890F8, 0x78C8F8, 0xB8ECFF, 0xFFFFFF]
    chrome += [0x581878, 0xB82898, 0xF858A8, 0xFFA0A8, 0xFFE8B8]
    letters = Picture(240, 40)
    for letter in text:
        for stroke in _STROKES.get(letter, "").split(","):
            grid = [(int(pair[0]), int(pair[1])) for pair in stroke.split()]
            points: list[Point] = [(left + 3.5 * x + 6 - y, 8 + 3.5 * y) for x, y in grid]
            letters.stroke(points, 2.55, lambda _, y: pick(chrome, (y - 5) / 27))
        left += _ADVANCES.get(letter, 23.5)
    face = letters.outlined(0xFFFFFF).outlined(INK)
    logo = Picture(240, 40, lambda x, y: face.at(x - 1, y - 2) and 0x701880).outlined(INK)
    logo.box(0, 0, 240, 40, face.at)
    return logo


def title() -> Picture:
    """Return the game's name, with glints."""
    logo = chrome_text("AFTERGLOW", 11)
    for x, y, size in ((18, 7, 5), (224, 6, 5)):
        logo.polygon(star_points(x + 0.5, y + 0.5, size + 1, 1.4, 4), 0xFFFFFF)
    return logo


def add_to(assets: Assets) -> None:
    """Add the font and the large lettering."""
    assets.sprite("font", font())
    assets.layer("title", title())
    assets.layer("game_over", chrome_text("GAME OVER", 16))
