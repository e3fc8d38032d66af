"""`gba.mem`: memory as a debugger sees it."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gbaemu import _core
from gbaemu._base.dtypes import array_dtype
from gbaemu._base.errors import AddressError
from gbaemu._base.integers import integer
from gbaemu._base.memory_map import EWRAM, IWRAM, OAM, PALETTE, ROM, VRAM
from gbaemu._base.tables import TableSource, load_table
from gbaemu._machine.scan import Scan

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._graphics.picture import Picture
    from gbaemu._scripting.freeze import Freeze

STRING_LIMIT = 4096
TILE_LIMIT = 1 << 16

Addr = int | str
Data = bytes | bytearray | memoryview | NDArray[Any] | Sequence[int]
Shape = SupportsIndex | Sequence[SupportsIndex]


def parse_shape(shape: Shape) -> tuple[int, ...]:
    """Return the axes' lengths as a tuple."""
    lengths = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    if min(lengths, default=0) < 0:
        raise ValueError(f"a shape has no negative lengths, but this is {lengths}")
    return lengths


def placed(gba: "GBA", addr: Addr, data: Data, for_numbers: str) -> tuple[Addr, bytes]:
    """Return where to write, and what. `for_numbers` shows the user how to write a number."""
    if isinstance(data, np.ndarray | np.generic):
        return gba._address(addr, array_dtype(data.dtype).itemsize), data.tobytes()
    if isinstance(data, int | str):  # bytes(5) would be five zeros
        raise TypeError(
            f"data must be bytes or an array, not {type(data).__name__}; a number is written "
            f"like {for_numbers}"
        )
    return addr, bytes(data)


def _bytes_of(buffer: Any) -> NDArray[np.uint8]:
    return np.frombuffer(buffer, np.uint8)


class Memory(_core.MemoryBase):
    """Reads and writes that take no time, fire no watch and send no command to a save chip.

    Mirrors resolve, and a name works wherever an address does. Arrays are live views, which stay
    valid across `step`, `reset`, `load_state` and `close`.
    """

    __module__ = "gbaemu"
    __slots__ = ()

    @property
    def ewram(self) -> NDArray[np.uint8]:
        """The 256 KiB at 0x02000000."""
        return _bytes_of(self._gba._span(*EWRAM))

    @property
    def iwram(self) -> NDArray[np.uint8]:
        """The 32 KiB at 0x03000000."""
        return _bytes_of(self._gba._span(*IWRAM))

    @property
    def palette(self) -> NDArray[np.uint16]:
        """The 512 BGR555 colours at 0x05000000: 256 for backgrounds, then 256 for sprites."""
        return self.view(PALETTE.start, np.uint16, 512)

    @property
    def vram(self) -> NDArray[np.uint8]:
        """The 96 KiB at 0x06000000."""
        return _bytes_of(self._gba._span(*VRAM))

    @property
    def oam(self) -> NDArray[np.uint16]:
        """The four halfwords of each of the 128 sprites, at 0x07000000."""
        return self.view(OAM.start, np.uint16, (128, 4))

    @property
    def rom(self) -> NDArray[np.uint8]:
        """The ROM, after any patches so far. It is read-only, and does not follow later ones."""
        return _bytes_of(self._gba._rom_image)

    def read(self, addr: Addr, size: int | None = None) -> bytes:
        """Return `size` bytes, by default as many as the symbol has."""
        if size is None:
            size = self._gba._size_of(addr)
            if not size:
                raise ValueError(f"give a size: none is known for {describe(addr)}")
        return self._gba._read(addr, size)

    def write(self, addr: Addr, data: Data) -> None:
        """Write bytes, a list of byte values, or the memory of an array."""
        self._gba._write(*placed(self._gba, addr, data, "mem.u16[addr] = 5"))

    def view(self, addr: Addr, dtype: DTypeLike = "u8", shape: Shape | None = None) -> NDArray[Any]:
        """Return a live array over memory; `dtype` may be structured.

        Without a `shape` it has as many elements as fit in the symbol, or at a bare address one.
        A pointer in `addr` is followed once, now. Views of the ROM and the BIOS are read-only.
        """
        element = array_dtype(dtype)
        address = self._gba._address(addr, element.itemsize)
        if shape is None:
            shape = max(1, (self._gba._size_of(addr) or 0) // element.itemsize)
        lengths = parse_shape(shape)
        span = self._gba._span(address, math.prod(lengths) * element.itemsize)
        return np.ndarray(lengths, element, _bytes_of(span))

    def string(
        self, addr: Addr, table: TableSource | None = None, *, size: int | None = None
    ) -> str:
        """Return the text at `addr`, decoded by a .tbl file or a dict, or else as UTF-8.

        It ends at the table's end code or, if that names none, at a 0x00 or 0xFF that it lacks;
        and after `size` bytes, by default the symbol's or 4,096. An unknown byte reads as "<7F>".
        """
        if size is None:
            _, remaining = self._gba._locate(self._gba._address(addr))
            size = min(self._gba._size_of(addr) or STRING_LIMIT, remaining)
        data = self.read(addr, size)
        if table is None:
            return data.partition(b"\0")[0].decode(errors="replace")
        return load_table(table).decode(data)

    def find(
        self, data: bytes | bytearray | memoryview | NDArray[Any], *, limit: int = 100_000
    ) -> list[int]:
        """Return the addresses in EWRAM, IWRAM and the ROM at which `data` lies, in order.

        More than `limit` of them are a ValueError.
        """
        if not isinstance(data, bytes | bytearray | memoryview | np.ndarray | np.generic):
            raise TypeError(f"find takes bytes, such as b'HERO', not {type(data).__name__}")
        if not (wanted := memoryview(data).tobytes()):  # type: ignore[arg-type]
            raise ValueError("find needs at least one byte")
        memories = {region.start: self.read(*region) for region in (EWRAM, IWRAM)}
        if not self._gba._rom.multiboot:
            memories[ROM.start] = self.rom.tobytes() if self._gba._patches else self._gba._rom.data
        found = []
        for start, memory in memories.items():
            at = -1
            while (at := memory.find(wanted, at + 1)) >= 0:
                found.append(start + at)
                if len(found) > limit:
                    raise ValueError(f"it is in more than {limit:,} places: raise limit=")
        return found

    def freeze(self, addr: Addr, value: Any, dtype: DTypeLike | None = None) -> "Freeze":
        """Hold a number or some bytes, until `remove()`, `unfreeze` or the end of a `with` block.

        The value is written back after each write of the game's, before its next instruction.
        `dtype` defaults to the variable's type or size, or else to the least that holds `value`.
        """
        return self._gba._freeze(addr, value, dtype)

    def unfreeze(self, addr: Addr | None = None) -> None:
        """Let go of the value that is held at `addr`, or of all."""
        self._gba._unfreeze(addr)

    def tiles(
        self,
        addr: Addr,
        count: int | None = None,
        *,
        bpp: int = 4,
        palette: Addr | Sequence[int] | NDArray[Any] | None = None,
        columns: int = 16,
    ) -> "Picture":
        """Return `count` tiles at any address as a `Picture`; by default the symbol's, or 256.

        `palette` is the address of its 16 or 256 colours, or those as BGR555. Without it, the
        picture is gray.
        """
        from gbaemu._graphics import picture, tile_sheets

        bpp, address = tile_sheets.check_depth(bpp), self._gba._address(addr)
        if count is None:
            size = self._gba._size_of(addr) or min(256 * 8 * bpp, self._gba._locate(address)[1])
            count = max(size // (8 * bpp), 1)
        count = integer(count, "count", 1, TILE_LIMIT)
        columns = min(integer(columns, "columns", 1, TILE_LIMIT), count)
        indices = tile_sheets.arrange(
            tile_sheets.decode(self.read(address, 8 * bpp * count), bpp), columns
        )
        if palette is None:
            return picture.Picture(indices, picture.grays(1 << bpp))
        if isinstance(palette, str | int | np.integer):
            size = min(self._gba._size_of(palette) or 2 << bpp, 2 << bpp)
            palette = np.frombuffer(self.read(palette, size & ~1), "<u2")
        colors = np.asarray(palette)[: 1 << bpp]
        if colors.ndim != 1 or colors.dtype.kind not in "ui":
            raise ValueError("palette must be an address, or a list of colours as BGR555")
        return picture.Picture(indices, np.pad(colors, (0, (1 << bpp) - len(colors))))

    def scan(self, dtype: DTypeLike) -> Scan:
        """Begin a search of EWRAM and IWRAM for a variable of an integer `dtype`, such as "u16"."""
        return Scan(self._gba, dtype)

    def __repr__(self) -> str:
        return f"<Memory of {self._gba!r}>"


_core.bind(Memory=Memory, AddressError=AddressError)


def describe(addr: Addr) -> str:
    """Return an address as a message shows it."""
    return repr(addr) if isinstance(addr, str) else f"0x{addr:08X}"
