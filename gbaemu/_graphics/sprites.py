"""OAM as a table of sprites, and edits to that table as changes to OAM."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._base.integers import integer
from gbaemu._graphics.names import SPRITES, listing

_Halfwords = list[int] | memoryview

MATRIX_FIELDS = ("pa", "pb", "pc", "pd")
MODE_SEMI, MODE_WINDOW = 1, 2
_FLAGS = ("affine", "double_size", "hidden", "hflip", "vflip", "mosaic", "visible")

# gba.h's GbaSprite.
SPRITE_DTYPE = np.dtype(
    [(name, "<i2") for name in ("x", "y", "width", "height", "box_width", "box_height")]
    + [(name, "<i2") for name in MATRIX_FIELDS]
    + [("tile", "<u2")]
    + [(name, "u1") for name in ("priority", "bank", "bpp", "mode", "shape", "size", "matrix")]
    + [(name, "?") for name in _FLAGS]
)

# Each field's attribute, lowest bit and width.
_BITS = {
    "y": (0, 0, 8),
    "affine": (0, 8, 1),
    "double_size": (0, 9, 1),
    "hidden": (0, 9, 1),
    "mode": (0, 10, 2),
    "mosaic": (0, 12, 1),
    "bpp": (0, 13, 1),
    "shape": (0, 14, 2),
    "x": (1, 0, 9),
    "matrix": (1, 9, 5),
    "hflip": (1, 12, 1),
    "vflip": (1, 13, 1),
    "size": (1, 14, 2),
    "tile": (2, 0, 10),
    "priority": (2, 10, 2),
    "bank": (2, 12, 4),
}
_EDITABLE = (*_BITS, "width", "height", *MATRIX_FIELDS)
# These share their bits, so each belongs to one kind of sprite. The values are what the table
# shows for the other kind.
_AFFINE_ONLY = {"double_size": 0, "matrix": 0, "pa": 256, "pb": 0, "pc": 0, "pd": 256}
_REGULAR_ONLY = {"hidden": 0, "hflip": 0, "vflip": 0}

_WIDE = [(16, 8), (32, 8), (32, 16), (64, 32)]
_DIMENSIONS = [[(8 << size,) * 2 for size in range(4)], _WIDE, [(h, w) for w, h in _WIDE]]
_SHAPE_AND_SIZE = {
    dimensions: (shape, size)
    for shape, sizes in enumerate(_DIMENSIONS)
    for size, dimensions in enumerate(sizes)
}


def decode_sprites(oam: bytes | NDArray[Any]) -> NDArray[np.void]:
    """Return read-only tables of shape (n, 128) for the contents of n OAMs."""
    data = oam if isinstance(oam, bytes) else oam.tobytes()
    return np.frombuffer(_core.decode_sprites(data), SPRITE_DTYPE).reshape(-1, SPRITES)


def matrix_place(slot: int, part: int) -> int:
    """Return which of OAM's halfwords is PA, PB, PC or PD of a matrix."""
    return 16 * slot + 4 * part + 3


def check_fields(fields: Mapping[str, SupportsIndex]) -> dict[str, int]:
    """Return the edits to one sprite as plain numbers."""
    if not isinstance(fields, Mapping):
        raise TypeError(f"a sprite's edits are a dict such as {{'x': 40}}, not {fields!r}")
    checked = {}
    for name, value in fields.items():
        if name not in _EDITABLE:
            raise ValueError(
                f"cannot set {name!r} of a sprite: the fields are {listing(_EDITABLE)}"
            )
        if name in MATRIX_FIELDS:
            low, high = -0x8000, 0xFFFF
        elif name in ("bpp", "width", "height"):
            low, high = (4, 8) if name == "bpp" else (8, 64)
        else:
            high = (1 << _BITS[name][2]) - 1
            low = -high - 1 if name in ("x", "y") else 0
        checked[name] = integer(
            int(value) if isinstance(value, np.bool_) else value, name, low, high
        )
    if checked.get("bpp", 4) not in (4, 8):
        raise ValueError(f"bpp must be 4 or 8, not {checked['bpp']}")
    return checked


def _get(oam: _Halfwords, number: int, name: str) -> int:
    attribute, shift, width = _BITS[name]
    return oam[4 * number + attribute] >> shift & (1 << width) - 1


def _set(oam: _Halfwords, number: int, name: str, value: int) -> None:
    attribute, shift, width = _BITS[name]
    mask = (1 << width) - 1 << shift
    oam[4 * number + attribute] = oam[4 * number + attribute] & ~mask | value << shift & mask


def with_priority(oams: bytes, priority: int) -> bytes:
    """Return whole OAMs in which all sprites have one priority."""
    attribute, shift, width = _BITS["priority"]
    entries = np.frombuffer(oams, np.uint16).reshape(-1, 4).copy()
    entries[:, attribute] &= 0xFFFF ^ (1 << width) - 1 << shift
    entries[:, attribute] |= priority << shift
    return entries.tobytes()


def _resize(oam: _Halfwords, number: int, fields: Mapping[str, int]) -> None:
    shape, size = _get(oam, number, "shape"), _get(oam, number, "size")
    width, height = _DIMENSIONS[shape][size] if shape < len(_DIMENSIONS) else (8, 8)
    wanted = fields.get("width", width), fields.get("height", height)
    if wanted not in _SHAPE_AND_SIZE:
        sizes = listing(f"{w}x{h}" for w, h in _SHAPE_AND_SIZE)
        raise ValueError(f"no sprite is {wanted[0]}x{wanted[1]}: the sizes are {sizes}")
    if wanted != (width, height):
        for name, value in zip(("shape", "size"), _SHAPE_AND_SIZE[wanted], strict=True):
            _set(oam, number, name, value)


def edit_sprite(oam: _Halfwords, number: int, fields: Mapping[str, int]) -> set[str]:
    """Apply checked fields to OAM's 512 halfwords, and return those that its kind of sprite lacks.

    Only the matrix's fields touch a fourth halfword.
    """
    affine = fields.get("affine", _get(oam, number, "affine")) and not fields.get("hidden")
    if affine != _get(oam, number, "affine"):
        # The shared bits would mean something else now.
        for name, value in {"affine": int(affine), "hidden": 0, "matrix": 0}.items():
            _set(oam, number, name, value)
    foreign = _REGULAR_ONLY if affine else _AFFINE_ONLY
    own = {name: value for name, value in fields.items() if name not in (*foreign, "affine")}

    for name in own.keys() & _BITS:
        _set(oam, number, name, own[name] // 8 if name == "bpp" else own[name])
    if "width" in own or "height" in own:
        _resize(oam, number, own)
    for part, name in enumerate(MATRIX_FIELDS):
        if name in own:
            oam[matrix_place(_get(oam, number, "matrix"), part)] = own[name] & 0xFFFF
    return {name for name in foreign if fields.get(name, foreign[name]) != foreign[name]}


def refuse_foreign(number: int, names: set[str]) -> None:
    """Raise for the fields that edit_sprite could not apply, if there are any."""
    if names:
        affine = not names & _AFFINE_ONLY.keys()
        raise ValueError(
            f"sprite {number} is {'' if affine else 'not '}affine, so it has no "
            f"{listing(sorted(names))}: also set affine={not affine}"
        )
