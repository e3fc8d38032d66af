"""What each tab needs beyond the values of its controls."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.memory_map import OAM
from gbaemu._graphics import Frame
from gbaemu._graphics.names import HEIGHT, LAYERS
from gbaemu._graphics.recording import Background
from gbaemu._tools.inspector.fields import FIELDS
from gbaemu._tools.inspector.geometry import ONE, Placement
from gbaemu._tools.inspector.scene import Scene

_SPRITE_TILES, _SHEET_TILES = 1024, 32
# The windows' tints, by Frame.window's numbers. static/layout.css has the same colours.
REGION_COLORS = np.array(
    [(56, 208, 255, 255), (255, 196, 64, 255), (255, 92, 168, 255), (0, 0, 0, 0), (0, 0, 0, 0)],
    np.uint8,
)


class Picture(NamedTuple):
    """A picture that is drawn and sent only when its key is new."""

    key: Hashable
    draw: Callable[[], NDArray[np.uint8]]

    @classmethod
    def of(cls, pixels: NDArray[np.uint8]) -> "Picture":
        return cls((pixels.shape, pixels.tobytes()), lambda: pixels)


class Panel(NamedTuple):
    data: dict[str, Any]
    sheet: Picture | None = None
    detail: Picture | None = None


def _memory_key(frame: Frame, line: int) -> Hashable:
    # Without the backdrop's colour, which is in no picture, and which games change on every line.
    return frame._recording.vram_at(line).tobytes(), frame.palette[line, 1:].tobytes()


def _layers(scene: Scene) -> Panel:
    subject = scene.subject
    rows = [
        {"name": name, "text": subject.describe(name), "usable": subject.can_show(name)}
        for name in LAYERS
    ]
    # A layer that is switched off keeps its picture, and one that is switched on gets one.
    woken = tuple(
        n for n in LAYERS if scene.request.edits.get(f"{n}.show") and not subject.is_on(n)
    )
    sources = [scene.frame if name in woken else subject.frame for name in LAYERS]

    def draw() -> NDArray[np.uint8]:
        return np.vstack([f.layers[name].rgba for f, name in zip(sources, LAYERS, strict=True)])

    return Panel({"layers": rows}, Picture(("layers", woken), draw))


def sprite_tiles(sprite: np.void, mapping_1d: bool) -> list[list[int]]:
    """Return the numbers of a sprite's tiles, row by row."""
    rows, columns = np.indices((sprite["height"] // 8, sprite["width"] // 8))
    units, first = int(sprite["bpp"]) // 4, int(sprite["tile"])
    if mapping_1d:
        numbers = first + (rows * rows.shape[1] + columns) * units
    else:
        row, column = divmod(first - first % units, _SHEET_TILES)
        numbers = (row + rows) * _SHEET_TILES + (column + columns * units) % _SHEET_TILES
    tiles: list[list[int]] = (numbers % _SPRITE_TILES).tolist()
    return tiles


def _sprites(scene: Scene) -> Panel:
    frame, number, line = scene.frame, scene.sprite, scene.request.y
    if number is None:
        return Panel({"sprite": None})
    sprite = frame.sprites_at(line)[number]
    oam = frame._recording.oam_at(line)
    users = frame.shared_matrices(line=line).get(sprite["matrix"], []) if sprite["affine"] else []
    data = {
        "sprite": {
            **dict(zip(sprite.dtype.names, sprite.item(), strict=True)),
            "number": number,
            "address": OAM.start + 8 * number,
            "attributes": np.frombuffer(oam, np.uint16, 3, 8 * number).tolist(),
            "tiles": sprite_tiles(sprite, FIELDS["mapping_1d"].read(frame.lines)[line]),
            "sharers": [user for user in users if user != number],
        },
        "boxes": sorted(scene.subject.outlines.items()),
        "ids": frame.sprite_ids.tobytes(),
    }
    bpp = int(sprite["bpp"])
    memory = Picture(
        ("tiles", bpp, _memory_key(frame, line)),
        lambda: scene.subject.frame.tiles("obj", bpp=bpp, line=line),
    )
    return Panel(data, memory, Picture.of(frame.sprite(number, line=line)))


def _windows(scene: Scene) -> Panel:
    return Panel({}, Picture.of(REGION_COLORS[scene.frame.window]))


def _controls_only(scene: Scene) -> Panel:
    return Panel({})


def _layout(bg: Background) -> Hashable:
    return bg.kind, bg.width, bg.height, bg.bpp, bg.map, bg.tiles


def _map(scene: Scene) -> Panel:
    subject, layer = scene.subject, scene.layer
    if layer is None:
        return Panel({"layer": None})
    frame, y = scene.frame, scene.request.y
    placement = Placement(frame, layer) if scene.changes else subject.placements[layer]
    line = y if y in placement.shown else placement.middle
    bg, ends = placement.lines[line], placement.footprint().round(2)
    on_this_map = [n for n in placement.shown if _layout(placement.lines[n]) == _layout(bg)]
    data = {
        "layer": layer,
        "layers": [name for name, other in subject.placements.items() if other.shown],
        "text": subject.describe(layer),
        "kind": bg.kind,
        "turns": subject.placements[layer].has_matrix,
        "size": [bg.width, bg.height],
        "wraps": bool(bg.wraps),
        "middle": on_this_map[len(on_this_map) // 2],
        "paths": [ends[n].tolist() if n in on_this_map else None for n in range(HEIGHT)],
        **_line_numbers(placement, y),
    }
    sheet = Picture(
        (_layout(bg), _memory_key(frame, line)),
        lambda: frame.bitmap(line=line) if bg.kind == "bitmap" else frame.tilemap(layer, line=line),
    )
    return Panel(data, sheet)


def _line_numbers(placement: Placement, line: int) -> dict[str, Any]:
    bg, prefix = placement.lines[line], placement.layer.upper()
    registers = placement.frame.lines[line]
    if bg.kind not in ("affine", "bitmap"):
        return {"matrix": None, "start": [bg.x / ONE, bg.y / ONE] if bg.kind else None}
    matrix = [int(registers[f"{prefix}P{part}"]) for part in "ABCD"]
    return {"matrix": matrix, "start": [bg.x / ONE, bg.y / ONE]}


def _lines(scene: Scene) -> Panel:
    """The map, and a curve for the layer's scale and for all that changes down the screen."""
    panel, frame = _map(scene), scene.frame
    curves: list[tuple[str, list[Any]]] = []
    if panel.data["layer"] and panel.data["kind"] != "text":
        prefix = panel.data["layer"].upper()
        steps = np.hypot(*(frame.lines[prefix + part] / ONE for part in ("PA", "PC"))).tolist()
        shown = zip(steps, panel.data["paths"], strict=True)
        curves.append(("texels a pixel", [step if path else None for step, path in shown]))
    columns = {name: frame.lines[name] for name in frame.lines.dtype.names or ()}
    for name, values in (columns | {"backdrop colour": frame.palette[:, 0]}).items():
        if (values != values[0]).any() and not name.endswith("_internal"):
            curves.append((name, values.tolist()))
    return panel._replace(data=panel.data | {"curves": curves})


TABS: dict[str, Callable[[Scene], Panel]] = {
    "layers": _layers,
    "sprites": _sprites,
    "windows": _windows,
    "blending": _controls_only,
    "mosaic": _controls_only,
    "map": _map,
    "lines": _lines,
}
