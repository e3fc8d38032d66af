"""Sheets of tiles: of any bytes, and of VRAM as the backgrounds and sprites use it."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._base.integers import integer
from gbaemu._graphics import sheets
from gbaemu._graphics.names import BACKGROUNDS, OBJ
from gbaemu._graphics.picture import ALL_COLORS, COLOR_BITS, Picture, compact, shelve
from gbaemu._graphics.recording import Background, Recording
from gbaemu._graphics.sprites import decode_sprites

_SPRITE_TILES, _BITMAP_SPRITE_TILES, _VRAM_SIZE = 0x10000, 0x14000, 0x18000
_UNIT = 32  # bytes in a tile of 4 bits. A sheet has a slot for each, and one of 8 bits takes two
_COLUMNS = 32  # as in the sprites' 2D mapping
_WIDTH = 8 * _COLUMNS
_MAPPING_1D = 0x40  # of DISPCNT
_TILE_NUMBER = 0x3FF  # of a text background's map entry
_SECOND_PAGE = 0xA000
_HALF = 256  # of the palette: the backgrounds' colours, and then the sprites'

Indices = NDArray[np.uint16]


def check_depth(bpp: int) -> int:
    """Return a number of bits for each pixel."""
    if bpp not in (4, 8):
        raise ValueError(f"bpp must be 4 or 8, not {bpp!r}")
    return integer(bpp, "bpp", 4, 8)


def decode(data: bytes, bpp: int) -> Indices:
    """Return the values of some tiles, in the shape (tiles, 8, 8)."""
    values = np.frombuffer(_core.decode_tiles(data, bpp), np.uint8)
    return values.reshape(-1, 8, 8).astype(np.uint16)


def arrange(tiles: Indices, columns: int) -> Indices:
    """Return the tiles as one picture, with so many in a row."""
    padded = np.pad(tiles, ((0, -len(tiles) % columns), (0, 0), (0, 0)))
    return padded.reshape(-1, columns, 8, 8).swapaxes(1, 2).reshape(-1, 8 * columns)


def tiles(
    recording: Recording, layer: int | None, bpp: int | None, bank: int | None, line: int
) -> Picture:
    """See `Frame.tiles`."""
    video, palette = _Video(recording, bank, line), recording.palette_at(line)
    if layer is not None and layer != OBJ:
        bg = sheets.background_of_kind(recording, layer, line, ("text", "affine"), "set of tiles")
        bpp = bpp or bg.bpp
        end = min(bg.tiles + (1024 if bg.kind == "text" else 256) * 8 * bpp, _SPRITE_TILES)
        return Picture(arrange(video.tiles(bg.tiles, end, bpp), _COLUMNS), palette[:_HALF])

    if bpp:
        sprites = arrange(video.tiles(_SPRITE_TILES, _VRAM_SIZE, bpp), _COLUMNS)
    else:
        sprites = video.sprite_sheet()
    if layer == OBJ:
        return Picture(sprites, palette[_HALF:])

    if bpp:
        backgrounds = arrange(video.tiles(0, _SPRITE_TILES, bpp), _COLUMNS)
    else:
        backgrounds = video.bitmap_sheet() if video.bitmap else video.background_sheet()
    sheet = np.vstack([backgrounds, _moved(sprites, _HALF)])
    if sheet.max() >= len(palette):  # a bitmap's own colours
        return compact(Picture(sheet, np.concatenate([palette, ALL_COLORS[1:]])))
    return Picture(sheet, palette)


def _moved(values: Indices, first: int | NDArray[np.uint16]) -> Indices:
    """Return the entries of the palette for values that count from `first`. 0 stays transparent."""
    return np.where(values, values + first, 0).astype(np.uint16)


class _Video:
    """VRAM as one line saw it, and what that line's registers and OAM say about its contents."""

    def __init__(self, recording: Recording, bank: int | None, line: int) -> None:
        self._vram = recording.vram_at(line)
        self._bank = bank
        self._banks = np.frombuffer(_core.tile_banks(recording, line), np.uint8).astype(np.uint16)
        if bank is not None:
            self._banks[:] = bank
        self._backgrounds = [recording.background(n, line) for n in range(len(BACKGROUNDS))]
        self.bitmap = next((bg for bg in self._backgrounds if bg.kind == "bitmap"), None)
        self._one_dimensional = recording.raw_lines()["DISPCNT"][line] & _MAPPING_1D
        table = decode_sprites(recording.oam_at(line))[0]
        self._sprites = table[table["visible"]]

    def tiles(self, start: int, end: int, bpp: int) -> Indices:
        values = decode(self._vram[start:end].tobytes(), bpp)
        if bpp == 8:
            return values
        return _moved(values, 16 * self._banks[start // _UNIT : end // _UNIT, None, None])

    def _slots_used_by(self, bg: Background) -> NDArray[np.intp]:
        entries = np.frombuffer(self._vram[bg.map :], "<u2" if bg.kind == "text" else "u1")
        numbers = entries[: bg.width * bg.height // 64].astype(np.intp) & _TILE_NUMBER
        first = bg.tiles // _UNIT + numbers * (bg.bpp // 4)
        return np.concatenate([first, first + (bg.bpp == 8)])

    def background_sheet(self) -> Indices:
        """A tile of 4 bits keeps its slot. A run of 8-bit ones fills the first half of theirs."""
        count = _SPRITE_TILES // _UNIT
        depths = np.zeros(count, np.uint8)
        # Of two that use a tile, one that is on decides. Unused maps are 4-bit zeros.
        mapped = [bg for bg in self._backgrounds if bg.kind and (bg.enabled or bg.bpp == 8)]
        for bg in sorted(mapped, key=lambda bg: (bg.enabled, bg.bpp)):
            slots = self._slots_used_by(bg)
            depths[slots[slots < count]] = bg.bpp
        # A tile that no map uses is most likely of the same set as the one before it.
        depths = depths[np.maximum.accumulate(np.where(depths, np.arange(count), 0))]
        deep_slots = (depths == 8).reshape(-1, 2).all(axis=1).repeat(2)  # they come in pairs
        sheet, slot = self.tiles(0, _SPRITE_TILES, 4), 0
        for is_deep, run in groupby(deep_slots):
            end = slot + len(list(run))
            if is_deep:
                deep = self.tiles(slot * _UNIT, end * _UNIT, 8)
                sheet[slot:end] = 0
                sheet[slot : slot + len(deep)] = deep
            slot = end
        return arrange(sheet, _COLUMNS)

    def bitmap_sheet(self) -> Indices:
        """The pages, one below the other. Direct colours count from the end of the palette."""
        bg = self.bitmap
        assert bg is not None
        size = bg.width * bg.height * bg.bpp // 8
        sheet = np.zeros((_SPRITE_TILES // _UNIT // _COLUMNS * 8, _WIDTH), np.uint16)
        for page, start in enumerate((0, _SECOND_PAGE) if size <= _SECOND_PAGE else (0,)):
            pixels = np.frombuffer(self._vram[start : start + size], f"<u{bg.bpp // 8}")
            indices = pixels if bg.bpp == 8 else (pixels & COLOR_BITS) + 2 * _HALF
            top = page * (bg.height + 8)
            sheet[top : top + bg.height, : bg.width] = indices.reshape(bg.height, bg.width)
        return sheet

    def sprite_sheet(self) -> Indices:
        first = (_BITMAP_SPRITE_TILES - _SPRITE_TILES) // _UNIT if self.bitmap else 0
        slots = self.tiles(_SPRITE_TILES, _VRAM_SIZE, 4)
        slots[:first] = 0
        sprites = self._sprites[self._sprites["tile"] >= first]
        if self._one_dimensional:
            sheet = shelve(self._blocks(slots, sprites), _WIDTH)
            return np.pad(sheet, ((0, max(_WIDTH - len(sheet), 0)), (0, 0)))
        sheet = arrange(slots, _COLUMNS)
        deep = arrange(self.tiles(_SPRITE_TILES, _VRAM_SIZE, 8), _COLUMNS // 2)
        boxes = [
            (8 * (tile % _COLUMNS & ~1), 8 * (tile // _COLUMNS), width, height)
            for tile, width, height in sprites[sprites["bpp"] == 8][
                ["tile", "width", "height"]
            ].tolist()
        ]
        for x, y, width, height in boxes:
            sheet[y : y + height, x : x + 2 * width] = 0
        for x, y, width, height in boxes:
            image = deep[y : y + height, x // 2 : x // 2 + width]
            sheet[y : y + height, x : x + image.shape[1]] = image
        return sheet

    def _blocks(self, slots: Indices, sprites: NDArray[np.void]) -> list[Indices]:
        """Return each sprite whole, and what lies between them, in the order of memory.

        The tiles after a sprite are cut to its shape, since they are mostly its other poses.
        """
        by_size = sprites[np.argsort(sprites["width"] * sprites["height"], kind="stable")]
        shapes = {
            tile: shape
            for tile, *shape in by_size[["tile", "width", "height", "bpp", "bank"]].tolist()
        }
        blocks, done = [], 0
        starts = sorted(shapes)
        if not starts:
            return list(slots)
        blocks += list(slots[: starts[0]])
        for start, end in zip(starts, [*starts[1:], len(slots)], strict=True):
            width, height, bpp, bank = shapes[start]
            count = width * height // 64 * bpp // 4
            for at in [start, *range(max(start + count, done), end - count + 1, count)]:
                data = self._vram[_SPRITE_TILES:].take(
                    range(at * _UNIT, (at + count) * _UNIT), mode="wrap"
                )
                block = arrange(decode(data.tobytes(), bpp), width // 8)
                first = 16 * (bank if self._bank is None else self._bank) if bpp == 4 else 0
                blocks.append(_moved(block, first))
                done = max(done, at + count)
            blocks += list(slots[done:end])
        return blocks
