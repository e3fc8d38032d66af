"""The arithmetic of rotation, scaling and perspective, in the hardware's fixed point.

A matrix leads from the screen to the image: a step right adds (PA, PC) to the point that is shown,
and a step down adds (PB, PD). All four, and reference points, count in 256ths of a texel.
Angles are in degrees, clockwise.
"""

import math as _math
import typing as _t

import numpy as _np
from numpy.typing import NDArray as _NDArray

from gbaemu._base import integers as _integers
from gbaemu._graphics import names as _names
from gbaemu._graphics import sprites as _sprites

__all__ = [
    "Matrix",
    "decompose",
    "matrix",
    "perspective",
    "read_matrix",
    "reference_point",
    "registers",
    "write_matrix",
    "write_sprite",
]

_ONE = 256
_MATRIX_LIMIT, _POINT_LIMIT = 1 << 15, 1 << 27
_SLOTS = 32
_Point = tuple[float, float]
_AnyMatrix = _t.Iterable[_t.SupportsIndex]


class Matrix(_t.NamedTuple):
    """PA, PB, PC and PD as signed numbers. `Matrix()` changes nothing."""

    pa: int = _ONE
    pb: int = 0
    pc: int = 0
    pd: int = _ONE


def _signed_matrix(values: _AnyMatrix) -> Matrix:
    """Accept the halfwords as registers and OAM hold them, too."""
    parts = [_integers.integer(v, "a matrix's part", -_MATRIX_LIMIT, 0xFFFF) for v in values]
    if len(parts) != len(Matrix._fields):
        raise ValueError(f"a matrix is (pa, pb, pc, pd), not {len(parts)} numbers")
    return Matrix._make((part + _MATRIX_LIMIT) % 0x10000 - _MATRIX_LIMIT for part in parts)


def _fixed(value: float, limit: int, what: str) -> int:
    if not (_math.isfinite(value) and -limit <= round(value) < limit):
        raise ValueError(f"{what} would be {value:.0f}, but holds only {-limit} to {limit - 1}")
    return round(value)


def matrix(angle: float = 0, scale: float | _Point = 1) -> Matrix:
    """Return the matrix that shows an image turned by `angle` and magnified by `scale`.

    `scale` may be a pair, for the image's own x and y. A negative one mirrors.
    """
    scale_x, scale_y = scale if isinstance(scale, _t.Iterable) else (scale, scale)
    if not scale_x or not scale_y:
        raise ValueError("scale must not be 0: the smallest that a matrix holds is about 1/128")
    cos, sin = (_ONE * function(_math.radians(angle)) for function in (_math.cos, _math.sin))
    parts = cos / scale_x, sin / scale_x, -sin / scale_y, cos / scale_y
    return Matrix._make(_fixed(part, _MATRIX_LIMIT, f"at scale {scale}, a part") for part in parts)


def decompose(matrix: _AnyMatrix) -> tuple[float, tuple[float, float]]:
    """Return the angle and the (x, y) scale of a matrix, as `affine.matrix` takes them.

    The angle is from -180 to 180, and a mirror makes the y scale negative. Shear is left out.
    """
    pa, pb, pc, pd = _signed_matrix(matrix)
    if pa * pd == pb * pc:
        raise ValueError(f"{(pa, pb, pc, pd)} shows only a line of texels, so it has no such parts")
    step = _math.hypot(pa, pb)
    return _math.degrees(_math.atan2(pb, pa)), (_ONE / step, _ONE * step / (pa * pd - pb * pc))


def reference_point(
    matrix: _AnyMatrix, texel: _Point, pixel: _Point = (120, 80)
) -> tuple[int, int]:
    """Return the X and Y that make a background show `texel` at `pixel`."""
    pa, pb, pc, pd = _signed_matrix(matrix)
    (u, v), (x, y) = map(float, texel), map(float, pixel)
    return (
        _fixed(_ONE * u - pa * x - pb * y, _POINT_LIMIT, "X"),
        _fixed(_ONE * v - pc * x - pd * y, _POINT_LIMIT, "Y"),
    )


def _register_names(layer: str) -> list[str]:
    if not isinstance(layer, str) or layer.lower() not in ("bg2", "bg3"):
        raise ValueError(f"{layer!r} has no matrix: the layers that have one are 'bg2' and 'bg3'")
    return [layer.upper() + part for part in ("PA", "PB", "PC", "PD", "X", "Y")]


def registers(
    matrix: _AnyMatrix, texel: _Point, pixel: _Point = (120, 80), *, layer: str = "bg2"
) -> dict[str, int]:
    """Return a background's six registers, for `Frame.recompose`, with `texel` at `pixel`."""
    parts = _signed_matrix(matrix)
    values = (*parts, *reference_point(parts, texel, pixel))
    return dict(zip(_register_names(layer), values, strict=True))


def perspective(
    horizon: float,
    height: float,
    *,
    camera: _Point = (0, 0),
    angle: float = 0,
    focal_length: float = 256,
    layer: str = "bg2",
) -> dict[str, _NDArray[_np.int32]]:
    """Return a floor's six registers for each of the 160 lines, for `Frame.recompose`.

    A line shows `height / (line - horizon)` texels a pixel. The camera stands `height` texels above
    the texel `camera`, and looks up the map, turned by `angle`. A `focal_length`, in pixels, that
    is longer narrows the view. Lines that are above the horizon, or too near it for the registers,
    have all zeros: hide them with a window.
    """
    if not _np.isfinite([horizon, height, *camera, angle, focal_length]).all() or height <= 0:
        raise ValueError("height must be above 0, and all numbers finite")
    depth = _np.arange(_names.HEIGHT) - horizon
    step = _ONE * height / _np.where(depth > 0, depth, _np.nan)
    cos, sin = _math.cos(_math.radians(angle)), _math.sin(_math.radians(angle))
    # The rounded steps place the left end, so that the middle column is exact.
    pa, pc = _np.round(step * cos), _np.round(step * sin)
    x = _np.round(_ONE * camera[0] + step * focal_length * sin - pa * _names.WIDTH / 2)
    y = _np.round(_ONE * camera[1] - step * focal_length * cos - pc * _names.WIDTH / 2)
    fits = (step < _MATRIX_LIMIT - 1) & (_np.maximum(abs(x), abs(y)) < _POINT_LIMIT)
    columns = [_np.where(fits, column, 0).astype(_np.int32) for column in (pa, 0, pc, 0, x, y)]
    return dict(zip(_register_names(layer), columns, strict=True))


def _check_oam(oam: _NDArray[_np.uint16]) -> None:
    if not isinstance(oam, _np.ndarray) or oam.dtype != _np.uint16 or oam.shape != (128, 4):
        raise TypeError("oam must be a uint16 array of shape (128, 4), such as gba.mem.oam")


def _matrix_places(oam: _NDArray[_np.uint16], slot: _t.SupportsIndex) -> list[int]:
    _check_oam(oam)
    number = _integers.integer(slot, "slot", 0, _SLOTS - 1)
    return [_sprites.matrix_place(number, part) for part in range(len(Matrix._fields))]


def read_matrix(oam: _NDArray[_np.uint16], slot: _t.SupportsIndex) -> Matrix:
    """Return one of the 32 sprite matrices of `gba.mem.oam`."""
    places = _matrix_places(oam, slot)
    return _signed_matrix(oam.take(places))


def write_matrix(oam: _NDArray[_np.uint16], slot: _t.SupportsIndex, matrix: _AnyMatrix) -> None:
    """Write one of the 32 sprite matrices. The attributes that it lies between are kept."""
    places = _matrix_places(oam, slot)
    oam.put(places, [part & 0xFFFF for part in _signed_matrix(matrix)])


def write_sprite(
    oam: _NDArray[_np.uint16], n: _t.SupportsIndex, **fields: _t.SupportsIndex
) -> None:
    """Write attributes of sprite `n`, by their names in `Frame.sprites`, and keep the others.

    Its fourth halfword, which belongs to a matrix, is kept too.
    """
    _check_oam(oam)
    number = _names.sprite_number(n)
    if fields.keys() & _sprites.MATRIX_FIELDS:
        raise ValueError("pa, pb, pc and pd are not a sprite's own: use write_matrix")
    halfwords = oam.ravel().tolist()
    foreign = _sprites.edit_sprite(halfwords, number, _sprites.check_fields(fields))
    _sprites.refuse_foreign(number, foreign)
    oam[number, :3] = halfwords[4 * number : 4 * number + 3]
