"""Where a background lies under the screen, and turning it or a sprite's matrix from there."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbaemu._graphics import Frame
from gbaemu._graphics.names import HEIGHT, WIDTH, layer_number
from gbaemu._graphics.recording import Background
from gbaemu._tools.inspector.fields import REGION_MASKS

ONE = 256
_MIDDLE = WIDTH // 2
_MATRIX_LIMIT, _POINT_LIMIT = 1 << 15, 1 << 27
_PARTS = ("PA", "PB", "PC", "PD")
Points = NDArray[np.float64]


def pose(pa: int, pc: int) -> tuple[float, float]:
    """Return the angle and zoom of a step to the right, which is all that a floor's line has."""
    return math.degrees(math.atan2(-pc, pa)), ONE / (math.hypot(pa, pc) or ONE)


def _turn(pa: int, pc: int, angle: float | None, zoom: float | None) -> Points:
    """The turn within the image that gives a matrix this pose, and keeps its shear and mirror."""
    old_angle, old_zoom = pose(pa, pc)
    by = 0 if angle is None else math.radians(angle - old_angle)
    shrink = 1 if zoom is None else old_zoom / zoom
    cos, sin = shrink * math.cos(by), shrink * math.sin(by)
    return np.array([[cos, sin], [-sin, cos]])


def _fixed(values: Points, limit: int) -> NDArray[np.int32]:
    return np.asarray(values.round().clip(-limit, limit - 1), np.int32)


def posed_matrix(matrix: Iterable[int], angle: float | None, zoom: float | None) -> list[int]:
    """Return PA to PD turned to `angle` and `zoom`. None keeps the matrix's own."""
    pa, pb, pc, pd = matrix
    turned = _turn(pa, pc, angle, zoom) @ np.array([[pa, pb], [pc, pd]])
    return [int(part) for part in _fixed(turned, _MATRIX_LIMIT).flat]


class Placement:
    """One background of a frame, line by line."""

    def __init__(self, frame: Frame, layer: str) -> None:
        self.frame, self.layer = frame, layer
        number = layer_number(layer)
        self.lines = [frame._recording.background(number, line) for line in range(HEIGHT)]
        exists = np.array([bg.kind is not None for bg in self.lines])
        enabled = exists & [bg.enabled for bg in self.lines]
        shown = enabled & _let_through(frame, number)
        self.shown: list[int] = next(
            (np.flatnonzero(lines).tolist() for lines in (shown, enabled, exists) if lines.any()),
            [],
        )
        """The lines that can show it, or failing those, the lines whose mode has it."""
        # A sky of text above an affine floor can be one layer, in two modes.
        usual = [n for n in self.shown if self.lines[n].kind != "text"] or self.shown
        self.middle = usual[len(usual) // 2] if usual else HEIGHT // 2
        """The line whose pose stands for the layer's. The layer turns about its middle."""

    @property
    def background(self) -> Background:
        return self.lines[self.middle]

    @property
    def has_matrix(self) -> bool:
        return self.background.kind in ("affine", "bitmap")

    def posed(self, angle: float | None, zoom: float | None) -> dict[str, Any]:
        """Return the registers that turn the map, so that a floor keeps its perspective."""
        prefix, lines = self.layer.upper(), self.frame.lines
        matrices = np.stack([lines[prefix + part] for part in _PARTS], -1).reshape(-1, 2, 2)
        starts = np.stack([lines[f"{prefix}{axis}_internal"] for axis in "XY"], -1)
        across, down = np.moveaxis(matrices.astype(float), -1, 0)
        middles = _unwrapped(starts + _MIDDLE * across, across, self)
        pivot = middles[self.middle]

        turn = _turn(self.background.dx, self.background.dy, angle, zoom)
        turned = _fixed(turn @ matrices, _MATRIX_LIMIT)
        if (matrices == matrices[0]).all() and (np.diff(starts, axis=0) == down[0]).all():
            turned, points = turned[0], pivot - turned[0] @ np.array([_MIDDLE, self.middle])
        else:
            points = pivot + (middles - pivot) @ turn.T - _MIDDLE * turned[..., 0].astype(float)
        parts = turned.reshape(*turned.shape[:-2], 4)
        values = [*parts.T, *_fixed(points, _POINT_LIMIT).T]
        return {prefix + name: v for name, v in zip((*_PARTS, "X", "Y"), values, strict=True)}

    def footprint(self) -> Points:
        """Return `Frame.footprint`, in one piece, and with the middle line on the map itself."""
        ends, bg = self.frame.footprint(self.layer), self.background
        if not bg.wraps:
            return ends
        middles, size = ends.mean(1), np.array([bg.width, bg.height])
        joined = _unwrapped(ONE * middles, ends[:, 1] - ends[:, 0], self) / ONE
        moved: Points = ends + (joined - middles - joined[self.middle] // size * size)[:, None]
        return moved


def _let_through(frame: Frame, layer: int) -> NDArray[np.bool_]:
    """For each line, whether the windows allow the layer anywhere on it."""
    masks = [mask.read(frame.lines) >> layer & 1 for mask in REGION_MASKS.values()]
    allowed = np.stack([*masks, np.ones(HEIGHT, int)], -1)
    return np.asarray(np.take_along_axis(allowed, frame.window.astype(np.intp), 1).any(1))


def _unwrapped(points: Points, steps: Points, placement: Placement) -> Points:
    """Undo the jumps by a whole map that games make, outwards from the middle line.

    Near the horizon, neighbours are more than a map apart. But a floor's distance grows with its
    step, which tells where the next line should be.
    """
    bg, shown = placement.background, placement.shown
    joined = points.copy()
    if not bg.wraps:
        return joined
    period, lengths = ONE * np.array([bg.width, bg.height]), np.hypot(*steps.T)
    first = placement.middle
    for side in shown[shown.index(first) :], shown[shown.index(first) :: -1]:
        for last, line in pairwise(side):
            expected = joined[last]
            if abs(grown := lengths[last] - lengths[first]) > lengths[first] / 2:
                slope = (joined[last] - joined[first]) / grown
                expected = expected + slope * (lengths[line] - lengths[last])
            joined[line] += ((expected - joined[line]) / period).round() * period
    return joined
