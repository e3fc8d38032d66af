/* Where each region's bytes are kept. */
#ifndef CORE_BUS_STORAGE_H
#define CORE_BUS_STORAGE_H

#include "core/machine.h"

/* A region's storage, and its address outside any mirror. */
typedef struct {
    u8 *bytes;
    u32 size, base;
} Storage;

ALWAYS_INLINE Storage bus_storage(const Gba *gba, GbaRegion region) {
    Hardware *hw = (Hardware *)&gba->hw;
    switch (region) {
    case GBA_REGION_BIOS: return (Storage){(u8 *)gba->bios, GBA_BIOS_SIZE, 0};
    case GBA_REGION_EWRAM: return (Storage){hw->ram, GBA_EWRAM_SIZE, EWRAM_BASE};
    case GBA_REGION_IWRAM: return (Storage){hw->ram + RAM_IWRAM, GBA_IWRAM_SIZE, IWRAM_BASE};
    case GBA_REGION_IO: return (Storage){NULL, IO_SIZE, IO_BASE};
    case GBA_REGION_PALETTE: return (Storage){hw->palette, GBA_PALETTE_SIZE, AREA_PALETTE << 24};
    case GBA_REGION_VRAM: return (Storage){hw->vram, GBA_VRAM_SIZE, VRAM_BASE};
    case GBA_REGION_OAM: return (Storage){hw->oam, GBA_OAM_SIZE, AREA_OAM << 24};
    case GBA_REGION_ROM: return (Storage){(u8 *)gba->rom, gba->rom_size, ROM_BASE};
    case GBA_REGION_SAVE: return (Storage){hw->save, cart_save_size(&hw->cart), AREA_SAVE << 24};
    default: return (Storage){0};
    }
}

/* For a route that ends inside its region's storage. */
ALWAYS_INLINE u8 *bus_memory(const Gba *gba, Route route) {
    return bus_storage(gba, route.region).bytes + route.offset;
}

#endif
