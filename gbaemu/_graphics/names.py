"""The names and ranges of the picture's parts, and the errors that list them."""

from collections.abc import Iterable
from typing import SupportsIndex

from gbaemu._base.integers import integer

WIDTH, HEIGHT = 240, 160
SPRITES = 128

BACKGROUNDS = ("bg0", "bg1", "bg2", "bg3")
LAYERS = (*BACKGROUNDS, "obj")
OBJ = LAYERS.index("obj")
# What the numbers in Frame.top and Frame.window, and BLDCNT's effects, are called.
SOURCES = (*LAYERS, "backdrop", "blank")
REGIONS = ("win0", "win1", "obj", "outside", "none")
EFFECTS = ("none", "alpha", "brighten", "darken")


def listing(names: Iterable[object]) -> str:
    """Return "a, b and c"."""
    *rest, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else last


def line_number(line: SupportsIndex) -> int:
    return integer(line, "line", 0, HEIGHT - 1)


def sprite_number(number: SupportsIndex) -> int:
    return integer(number, "a sprite's number", 0, SPRITES - 1)


def unknown_layer(name: object) -> str:
    return f"there is no layer {name!r}: the layers are {listing(map(repr, LAYERS))}"


def layer_number(name: str) -> int:
    """Return the number of a layer whose name is in any letter case."""
    if not isinstance(name, str):
        raise TypeError(unknown_layer(name))
    if name.lower() not in LAYERS:
        raise ValueError(unknown_layer(name))
    return LAYERS.index(name.lower())


def layer_mask(names: str | Iterable[str]) -> int:
    """Return a bit for each named layer."""
    return sum({1 << layer_number(name) for name in ([names] if isinstance(names, str) else names)})
