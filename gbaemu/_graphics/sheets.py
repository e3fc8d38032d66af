"""Pictures of video memory: maps, sprites and the palette."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._graphics.colors import to_rgba
from gbaemu._graphics.names import BACKGROUNDS, HEIGHT, LAYERS, OBJ, WIDTH, listing
from gbaemu._graphics.picture import ALL_COLORS, Picture, compact
from gbaemu._graphics.recording import Background, Recording
from gbaemu._graphics.sprites import decode_sprites

_OPAQUE = 0x8000
_SPRITE_COLORS = 256
_OWN_NUMBERS = np.arange(512, dtype="<u2").tobytes()


def _for_indices(recording: Recording) -> Recording:
    """Return it with a palette whose every colour is its own number, so drawing gives indices."""
    return recording._replace(palettes=_OWN_NUMBERS, palette_of=bytes(HEIGHT), late_writes=b"")


def _values(drawn: bytes, width: int) -> NDArray[np.uint16]:
    """Transparent pixels are 0."""
    return np.frombuffer(drawn, np.uint16).reshape(-1, width) & np.uint16(_OPAQUE - 1)


def background_of_kind(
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


def _map(recording: Recording, layer: int, line: int, background: Background) -> Picture:
    values = _values(_core.draw_map(_for_indices(recording), line, layer), background.width)
    if background.bpp == 16:
        return compact(Picture(values + 1, ALL_COLORS))
    return Picture(values, recording.palette_at(line)[:_SPRITE_COLORS])


def tilemap(recording: Recording, layer: int, line: int) -> Picture:
    background = background_of_kind(recording, layer, line, ("text", "affine"), "map")
    return _map(recording, layer, line, background)


def bitmap(recording: Recording, line: int) -> Picture:
    return _map(recording, 2, line, background_of_kind(recording, 2, line, ("bitmap",), "bitmap"))


def sprite_colors(bpp: int, bank: int) -> slice:
    """Return the entries of the palette that a sprite can use."""
    first = _SPRITE_COLORS + (16 * bank if bpp == 4 else 0)
    return slice(first, first + (1 << bpp))


def sprite(recording: Recording, number: int, line: int) -> Picture:
    entry = decode_sprites(recording.oam_at(line))[0, number]
    width, bpp, bank = (int(entry[name]) for name in ("width", "bpp", "bank"))
    values = _values(_core.draw_sprite(_for_indices(recording), line, number), width)
    return Picture(values % (1 << bpp), recording.palette_at(line)[sprite_colors(bpp, bank)])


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
