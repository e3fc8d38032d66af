"""Where each kind of memory lies in the address space (GBATEK, "GBA Memory Map")."""

from typing import NamedTuple


class Region(NamedTuple):
    """A stretch of addresses, outside any mirror. It unpacks into `mem.read(*region)`."""

    start: int
    size: int

    @property
    def end(self) -> int:
        """The first address past it."""
        return self.start + self.size

    def holds(self, address: int) -> bool:
        """Return whether `address` lies in it."""
        return self.start <= address < self.end


BIOS = Region(0x00000000, 0x4000)
EWRAM = Region(0x02000000, 0x40000)
IWRAM = Region(0x03000000, 0x8000)
IO = Region(0x04000000, 0x400)
PALETTE = Region(0x05000000, 0x400)
VRAM = Region(0x06000000, 0x18000)
OAM = Region(0x07000000, 0x400)
ROM = Region(0x08000000, 0x2000000)
SAVE_CHIPS = Region(0x0D000000, 0x3000000)  # where EEPROM, and then SRAM and flash, answer

REGIONS = (BIOS, EWRAM, IWRAM, IO, PALETTE, VRAM, OAM, ROM, SAVE_CHIPS)  # by the core's GbaRegion
WORK_RAM = (EWRAM, IWRAM)
ALL_RAM = (*WORK_RAM, PALETTE, VRAM, OAM)
