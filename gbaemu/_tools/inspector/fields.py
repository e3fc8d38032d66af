"""The bits of the display registers that the inspector has controls for, by the controls' keys."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._graphics.names import BACKGROUNDS, LAYERS


class Field(NamedTuple):
    register: str
    shift: int
    width: int = 1

    @property
    def largest(self) -> int:
        return (1 << self.width) - 1

    def read(self, lines: NDArray[Any]) -> NDArray[Any]:
        """Return the field on each of `Frame.lines`."""
        return np.asarray(lines[self.register] >> self.shift & self.largest)

    def written(self, register: NDArray[Any], value: int) -> NDArray[Any]:
        """Return the register's values with this field replaced."""
        return np.asarray(register & (0xFFFF ^ self.largest << self.shift) | value << self.shift)


# In the order of Frame.window's numbers: each region's byte of WININ or WINOUT.
REGION_MASKS = {
    "win0": Field("WININ", 0, 6),
    "win1": Field("WININ", 8, 6),
    "objwin": Field("WINOUT", 8, 6),
    "outside": Field("WINOUT", 0, 6),
}


def _layers() -> Iterator[tuple[str, Field]]:
    yield "mode", Field("DISPCNT", 0, 3)
    yield "mapping_1d", Field("DISPCNT", 6)
    for number, layer in enumerate(LAYERS):
        yield f"{layer}.on", Field("DISPCNT", 8 + number)
    for layer in BACKGROUNDS:
        control = f"{layer.upper()}CNT"
        yield f"{layer}.priority", Field(control, 0, 2)
        yield f"{layer}.mosaic", Field(control, 6)
        yield f"{layer}.wrap", Field(control, 13)


def _windows() -> Iterator[tuple[str, Field]]:
    for number, window in enumerate(("win0", "win1", "objwin")):
        yield f"{window}.on", Field("DISPCNT", 13 + number)
    for window in "win0", "win1":
        for axis, start, end in ("H", "left", "right"), ("V", "top", "bottom"):
            yield f"{window}.{start}", Field(window.upper() + axis, 8, 8)
            yield f"{window}.{end}", Field(window.upper() + axis, 0, 8)
    for region, mask in REGION_MASKS.items():
        for bit, name in enumerate((*LAYERS, "effects")):
            yield f"{region}.{name}", Field(mask.register, mask.shift + bit)


def _effects() -> Iterator[tuple[str, Field]]:
    yield "effect", Field("BLDCNT", 6, 2)
    for bit, name in enumerate((*LAYERS, "backdrop")):
        yield f"first.{name}", Field("BLDCNT", bit)
        yield f"second.{name}", Field("BLDCNT", 8 + bit)
    yield "eva", Field("BLDALPHA", 0, 5)
    yield "evb", Field("BLDALPHA", 8, 5)
    yield "evy", Field("BLDY", 0, 5)
    for number, name in enumerate(("bg_width", "bg_height", "obj_width", "obj_height")):
        yield f"mosaic.{name}", Field("MOSAIC", 4 * number, 4)


FIELDS = dict([*_layers(), *_windows(), *_effects()])
