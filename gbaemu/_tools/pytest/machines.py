"""What the tests of one process share: loaded ROMs, and the states of scenes."""

import functools
import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from gbaemu import GBA, State

_LOADED_ROMS = 4


class Machines:
    """Hands out fresh machines without reading the ROM and its symbols for each."""

    def __init__(self) -> None:
        self.scenes: dict[Hashable, State] = {}
        self._template = functools.lru_cache(_LOADED_ROMS)(_build)

    def fresh(self, setup: "Setup") -> GBA:
        """Return a new machine at power-on."""
        return self._template(setup).copy()


class Setup:
    """A ROM and the arguments of `GBA`. Two are equal while their files have not changed."""

    def __init__(self, rom: Path | bytes | None, options: dict[str, Any]) -> None:
        self.rom = rom
        self.options = options
        self._identity = _identity([rom, sorted(options.items())])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setup) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)


def anchor_paths(options: dict[str, Any], root: Path) -> dict[str, Any]:
    """Make the paths among the arguments of `GBA` start at `root`, wherever pytest is started."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [anchor(item) for item in value]
        return root / value if isinstance(value, str | os.PathLike) and value != "auto" else value

    paths = options.keys() & {"bios", "save", "patches", "symbols"}
    return options | {name: anchor(options[name]) for name in paths}


def _build(setup: Setup) -> GBA:
    return GBA(setup.rom, **setup.options)


def _identity(value: object) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(map(_identity, value))
    if isinstance(value, Path) and value.exists():
        return value, value.stat().st_mtime_ns, value.stat().st_size
    return value if isinstance(value, Hashable) else object()  # which equals nothing else
