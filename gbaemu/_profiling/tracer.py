"""The life of one of the core's tracers (csrc/include/gba/trace.h)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from gbaemu._gba import GBA

Table = NDArray[np.int64]
Results = TypeVar("Results")


def table(cells: bytes, columns: int) -> Table:
    """Return one of a tracer's tables."""
    return np.frombuffer(cells, np.int64).reshape(-1, columns)


class Tracer(Generic[Results]):
    """It follows all that its machine runs, until it is closed, and can be read at any time."""

    def __init__(
        self, gba: GBA, number: int, interpret: Callable[[tuple[bytes, ...]], Results]
    ) -> None:
        self._open: tuple[GBA, int, Callable[[tuple[bytes, ...]], Results]] | None = (
            gba,
            number,
            interpret,
        )

    @property
    def _results(self) -> Results:
        if self._open is None:
            return self._final
        gba, number, interpret = self._open
        return interpret(gba._read_tracer(number))

    def close(self) -> None:
        """Stop measuring. The results stay, and it does no harm to call this twice."""
        if self._open is not None:
            self._final = self._results
            gba, number, _ = self._open
            gba._free_tracer(number)
            self._open = None

    def __getstate__(self) -> dict[str, object]:
        return {"_open": None, "_final": self._results}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
