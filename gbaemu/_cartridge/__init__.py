"""Cartridges: ROM files, patches, battery saves, the clock and the sensors."""

from gbaemu._cartridge.cart import Cart, ClockSource, set_up
from gbaemu._cartridge.rom import PatchSources, Rom, RomSource, load_rom
from gbaemu._cartridge.saves import SaveSource

__all__ = [
    "Cart",
    "ClockSource",
    "PatchSources",
    "Rom",
    "RomSource",
    "SaveSource",
    "load_rom",
    "set_up",
]
