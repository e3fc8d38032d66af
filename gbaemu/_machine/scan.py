"""Finding a variable in RAM by how its value changes."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import DTypeLike, NDArray

from gbaemu._base.dtypes import integer_type
from gbaemu._base.integers import integer
from gbaemu._base.memory_map import EWRAM, IWRAM

if TYPE_CHECKING:
    from gbaemu._gba import GBA

_MOST_SHOWN = 8


class Scan:
    """The places in EWRAM and IWRAM where a variable may be, as `mem.scan` returns them.

    Each method drops the places that fail its test, notes the values of the others for the next
    comparison, and returns the scan itself.
    """

    __module__ = "gbaemu"

    def __init__(self, gba: "GBA", dtype: DTypeLike) -> None:
        self._gba = gba
        self._type = integer_type(dtype)
        size = self._type.size
        # Any other type is an array of bytes to the compiler, and can lie anywhere.
        stride = size if self._type.native else 1
        self._places = np.concatenate(  # offsets in the two RAMs, laid end to end
            [
                np.arange(0, EWRAM.size - size + 1, stride),
                np.arange(0, IWRAM.size - size + 1, stride) + EWRAM.size,
            ]
        )
        self._noted = self._read()

    def _read(self) -> NDArray[Any]:
        ram = self._gba._read(*EWRAM) + self._gba._read(*IWRAM)
        size = self._type.size
        if self._type.native:
            return np.frombuffer(ram, str(self._type))[self._places // size]
        windows = sliding_window_view(np.frombuffer(ram, np.uint8), size)
        return self._type.decode(windows[self._places])

    def _keep(self, now: NDArray[Any], passed: NDArray[np.bool_]) -> Self:
        self._places, self._noted = self._places[passed], now[passed]
        return self

    def _moved(self, sign: int, by: int | None) -> Self:
        now = self._read()
        change = sign * (now.astype(np.int64) - self._noted)
        return self._keep(
            now, change > 0 if by is None else change == integer(by, "by", 1, 1 << 62)
        )

    def equal(self, value: int) -> Self:
        """Keep the places that hold `value` now."""
        now = self._read()
        return self._keep(now, now == self._type.check(value))

    def changed(self) -> Self:
        """Keep the places whose value differs from that at the last test."""
        now = self._read()
        return self._keep(now, now != self._noted)

    def unchanged(self) -> Self:
        """Keep the places whose value is the same as at the last test."""
        now = self._read()
        return self._keep(now, now == self._noted)

    def increased(self, by: int | None = None) -> Self:
        """Keep the places whose value has grown since the last test, or by exactly `by`."""
        return self._moved(1, by)

    def decreased(self, by: int | None = None) -> Self:
        """Keep the places whose value has shrunk since the last test, or by exactly `by`."""
        return self._moved(-1, by)

    @property
    def addresses(self) -> list[int]:
        """The places that are left, in rising order."""
        bases = np.where(self._places < EWRAM.size, EWRAM.start, IWRAM.start - EWRAM.size)
        found = bases + self._places
        return list(found.tolist())

    @property
    def values(self) -> list[int]:
        """What each of `addresses` holds now."""
        return list(self._read().tolist())

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        summary = f"Scan of {self._type.name}: {len(self):,} left"
        if not 0 < len(self) <= _MOST_SHOWN:
            return f"<{summary}>"
        places = map(self._gba.symbols._describe, self.addresses)
        pairs = (f"{place} = {value}" for place, value in zip(places, self.values, strict=True))
        return f"<{summary}: {', '.join(pairs)}>"
