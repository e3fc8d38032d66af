"""The guest programs that ship with the package."""

from pathlib import Path

_DATA = Path(__file__).parents[1] / "_data"

BUILTIN_BIOS = _DATA / "bios.bin"
DEMO_ROM = _DATA / "demo.gba"
