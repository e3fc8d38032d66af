"""Pictures of video memory: maps, tiles, sprites and the palette."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._graphics.colors import to_rgba
from gbaemu._graphics.names import BACKGROUNDS, HEIGHT, LAYERS, OBJ, WIDTH, listing
from gbaemu._graphics.recording import Background, Recording
from gbaemu._graphics.sprites import decode_sprites

_OPAQUE = 0x8000
_SPRITE_TILES, _VRAM_SIZE = 0x10000, 0x18000
_TILE_UNIT = 32  # bytes in a tile of 4 bits
_SHEET_TILES = 32  # across, as in the sprites' 2D mapping
_SPRITE_COLORS = 256


def _drawn_to_rgba(drawn: bytes, width: int) -> NDArray[np.uint8]:
    colors = np.frombuffer(drawn, np.uint16).reshape(-1, width)
    return to_rgba(colors, colors >= _OPAQUE)


def _background_of_kind(
    recording: Recording, layer: int, line: int, kinds: Sequence[str], what: str
) -> Background:
    backgrounds = [recording.background(number, line) for number in range(len(BACKGROUNDS))]
    if layer != OBJ and backgrounds[layer].kind in kinds:
        return backgrounds[layer]
    valid = [
        repr(name) for name, bg in zip(BACKGROUNDS, backgrounds, strict=True) if bg.kind in kinds
    ]
    mode = recording.raw_lines()["DISPCNT"][line] & 7
    hint = "; bitmap() shows bg2" if backgrounds[2].kind == "bitmap" else ""
    raise ValueError(
        f"{LAYERS[layer]!r} has no {what} on line {line}, which is in mode {mode}. "
        f"Layers that have one: {listing(valid)}{hint}"
    )


def tilemap(recording: Recording, layer: int, line: int) -> NDArray[np.uint8]:
    background = _background_of_kind(recording, layer, line, ("text", "affine"), "map")
    return _drawn_to_rgba(_core.draw_map(recording, line, layer), background.width)


def bitmap(recording: Recording, line: int) -> NDArray[np.uint8]:
    background = _background_of_kind(recording, 2, line, ("bitmap",), "bitmap")
    return _drawn_to_rgba(_core.draw_map(recording, line, 2), background.width)


def sprite(recording: Recording, number: int, line: int) -> NDArray[np.uint8]:
    width = int(decode_sprites(recording.oam_at(line))["width"][0, number])
    return _drawn_to_rgba(_core.draw_sprite(recording, line, number), width)


def footprint(recording: Recording, layer: int) -> NDArray[np.float64]:
    def ends(layer: int) -> NDArray[np.float64]:
        points = np.full((HEIGHT, 2, 2), np.nan)
        for line in range(HEIGHT if layer != OBJ else 0):
            if (bg := recording.background(layer, line)).kind:
                points[line] = [(bg.x + bg.dx * x, bg.y + bg.dy * x) for x in (0, WIDTH - 1)]
        points /= 256
        return points

    points = ends(layer)
    if np.isnan(points).all():
        valid = [repr(name) for i, name in enumerate(BACKGROUNDS) if not np.isnan(ends(i)).all()]
        raise ValueError(
            f"{LAYERS[layer]!r} has no map in this frame. Layers that have one: {listing(valid)}"
        )
    return points


def palette(recording: Recording, line: int, scale: int) -> NDArray[np.uint8]:
    colors = np.hstack(list(recording.palette_at(line).reshape(2, 16, 16)))
    return to_rgba(colors, np.ones(colors.shape, bool)).repeat(scale, 0).repeat(scale, 1)


def tiles(
    recording: Recording, layer: int | None, bpp: int | None, bank: int | None, line: int
) -> NDArray[np.uint8]:
    if layer is None or layer == OBJ:
        start, end, bpp = (0 if layer is None else _SPRITE_TILES), _VRAM_SIZE, bpp or 4
    else:
        bg = _background_of_kind(recording, layer, line, ("text", "affine"), "set of tiles")
        start, bpp = bg.tiles, bpp or bg.bpp
        end = min(start + (1024 if bg.kind == "text" else 256) * 8 * bpp, _SPRITE_TILES)

    data = recording.vram_at(line)[start:end].tobytes()
    values = np.frombuffer(_core.decode_tiles(data, bpp), np.uint8).reshape(-1, 64)
    offsets = np.arange(start, end, 8 * bpp)
    first_colors = np.where(offsets >= _SPRITE_TILES, _SPRITE_COLORS, 0)
    if bpp == 4:
        in_use = np.frombuffer(_core.tile_banks(recording, line), np.uint8)
        first_colors += 16 * (in_use[offsets // _TILE_UNIT] if bank is None else bank)
    pixels = to_rgba(recording.palette_at(line)[values + first_colors[:, None]], values != 0)
    return pixels.reshape(-1, _SHEET_TILES, 8, 8, 4).swapaxes(1, 2).reshape(-1, _SHEET_TILES * 8, 4)
