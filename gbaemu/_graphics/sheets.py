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
_DISPCNT_1D = 1 << 6
_ENTRY_TILE, _ENTRY_BANK_SHIFT = 0x3FF, 12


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


def _banks_in_use(recording: Recording, vram: NDArray[np.uint8], line: int) -> NDArray[np.uint16]:
    """For each 32 bytes of VRAM, a bank that a sprite or a map shows them in, or else 0."""
    banks = np.zeros(_VRAM_SIZE // _TILE_UNIT, np.uint16)
    first_sprite_tile = _SPRITE_TILES // _TILE_UNIT
    backgrounds = [recording.background(layer, line) for layer in range(len(BACKGROUNDS))]
    for bg in sorted(backgrounds, key=lambda bg: bg.enabled):
        if bg.kind == "text" and bg.bpp == 4:
            entries = vram[bg.map : bg.map + bg.width * bg.height // 32].view(np.uint16)
            tiles = bg.tiles // _TILE_UNIT + (entries & _ENTRY_TILE)
            reachable = tiles < first_sprite_tile
            banks[tiles[reachable]] = entries[reachable] >> _ENTRY_BANK_SHIFT

    sprites = decode_sprites(recording.oam_at(line))[0]
    one_dimension = recording.raw_lines()["DISPCNT"][line] & _DISPCNT_1D
    for entry in sprites[sprites["visible"] & (sprites["bpp"] == 4)][::-1]:
        rows, columns = np.indices((entry["height"] // 8, entry["width"] // 8))
        tiles = entry["tile"] + rows * (rows.shape[1] if one_dimension else _SHEET_TILES) + columns
        banks[first_sprite_tile + tiles % 1024] = entry["bank"]
    return banks


def tiles(
    recording: Recording, layer: int | None, bpp: int | None, bank: int | None, line: int
) -> NDArray[np.uint8]:
    if layer is None or layer == OBJ:
        start, end, bpp = (0 if layer is None else _SPRITE_TILES), _VRAM_SIZE, bpp or 4
    else:
        bg = _background_of_kind(recording, layer, line, ("text", "affine"), "set of tiles")
        start, bpp = bg.tiles, bpp or bg.bpp
        end = min(start + (1024 if bg.kind == "text" else 256) * 8 * bpp, _SPRITE_TILES)

    vram = recording.vram_at(line)
    data = vram[start:end].astype(np.uint16)
    values = (np.stack([data & 15, data >> 4], -1) if bpp == 4 else data).reshape(-1, 64)
    offsets = np.arange(start, end, 8 * bpp)
    first_colors = np.where(offsets >= _SPRITE_TILES, _SPRITE_COLORS, 0)
    if bpp == 4:
        banks = (
            _banks_in_use(recording, vram, line)[offsets // _TILE_UNIT] if bank is None else bank
        )
        first_colors += 16 * banks
    pixels = to_rgba(recording.palette_at(line)[values + first_colors[:, None]], values != 0)
    return pixels.reshape(-1, _SHEET_TILES, 8, 8, 4).swapaxes(1, 2).reshape(-1, _SHEET_TILES * 8, 4)
