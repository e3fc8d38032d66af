"""`gba.io`: the I/O registers by name."""

import difflib
import operator
from typing import TYPE_CHECKING

from gbaemu._base.registers import REGISTERS

if TYPE_CHECKING:
    from gbaemu._gba import GBA


def _find(name: str) -> tuple[int, int]:
    if name not in REGISTERS:
        near = difflib.get_close_matches(name.upper(), REGISTERS)
        hint = f"did you mean {' or '.join(near)}?" if near else "dir(gba.io) lists them"
        raise AttributeError(f"there is no I/O register {name!r}: {hint}")
    return REGISTERS[name]


class IO:
    """Every register under its name in GBATEK, such as `io.DISPCNT`.

    Reading has no side effect and gives an unsigned number; a write-only register gives what was
    last written, the display's in the bits that they use. Assigning is a real bus write, which can
    start a DMA, and takes negative numbers.
    """

    __module__ = "gbaemu"
    __slots__ = ("_gba",)
    _gba: "GBA"

    def __init__(self, gba: "GBA") -> None:
        self._gba = gba

    def __getattr__(self, name: str) -> int:
        address, size = _find(name)
        return int.from_bytes(self._gba._read(address, size), "little")

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__slots__:
            return super().__setattr__(name, value)
        address, size = _find(name)
        number = operator.index(value)  # type: ignore[arg-type]
        values = 1 << 8 * size
        if not -values // 2 <= number < values:
            raise ValueError(f"{name} has {8 * size} bits, so it cannot hold {number}")
        return self._gba._write(address, (number % values).to_bytes(size, "little"))

    def __dir__(self) -> list[str]:
        return list(REGISTERS)

    def __repr__(self) -> str:
        return "\n".join(
            f"{address:08X} {name:<12}{getattr(self, name):0{2 * size}X}"
            for name, (address, size) in REGISTERS.items()
        )
