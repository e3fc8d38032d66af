"""The screen as data: the tile in each cell of 8x8 pixels, and the text that the tiles spell."""

import numpy as np
from numpy.typing import NDArray

from gbaemu._base.tables import TableSource, load_table
from gbaemu._graphics.names import HEIGHT, OBJ, WIDTH, layer_number

GRID_SHAPE = HEIGHT // 8, WIDTH // 8

# GbaCell in the core.
_CELL = np.dtype(
    {
        "names": ["tile", "bank", "hflip", "vflip", "enabled", "pattern"],
        "formats": ["i2", "u1", "?", "?", "?", "i8"],
        "offsets": [0, 2, 3, 4, 5, 8],
    }
)


def background_number(layer: str) -> int:
    """Return the number of a layer that can have a map."""
    if (number := layer_number(layer)) == OBJ:
        raise ValueError("sprites lie on no grid: read them from gba.capture().sprites")
    return number


def grid_of(cells: bytes) -> NDArray[np.void]:
    """Return the core's cells as a new array."""
    return np.frombuffer(bytearray(cells), _CELL).reshape(GRID_SHAPE)


def spell(grid: NDArray[np.void], table: TableSource, unknown: str) -> str:
    """Return a line for each row. A cell is looked up by its pattern, and then by its tile."""
    texts = load_table(table).by_number()

    def letter(tile: int, pattern: int) -> str:
        by_tile = texts.get(tile, unknown)
        return texts.get(pattern, by_tile) if pattern else by_tile

    rows = zip(grid["tile"].tolist(), grid["pattern"].tolist(), strict=True)
    return "\n".join("".join(map(letter, *row)).rstrip(" ") for row in rows)
