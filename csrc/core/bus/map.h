/* The memory map: which region answers at an address. GBATEK, "GBA Memory Map". */
#ifndef CORE_BUS_MAP_H
#define CORE_BUS_MAP_H

#include "core/base.h"

/* An area is the top byte of an address. */
enum {
    AREA_BIOS = 0x0,
    AREA_UNMAPPED = 0x1,
    AREA_EWRAM = 0x2,
    AREA_IWRAM = 0x3,
    AREA_IO = 0x4,
    AREA_PALETTE = 0x5,
    AREA_VRAM = 0x6,
    AREA_OAM = 0x7,
    AREA_ROM = 0x8, /* to 0xD: two areas for each of three sets of wait states */
    AREA_EEPROM = 0xD,
    AREA_SAVE = 0xE, /* and 0xF */
    AREA_COUNT = 0x10,
};

enum {
    EWRAM_BASE = AREA_EWRAM << 24,
    IWRAM_BASE = AREA_IWRAM << 24,
    IO_BASE = AREA_IO << 24,
    VRAM_BASE = AREA_VRAM << 24,
    ROM_BASE = AREA_ROM << 24,
    /* EWRAM and IWRAM are one array, so that one map of marks serves both. */
    RAM_IWRAM = GBA_EWRAM_SIZE,
    RAM_SIZE = GBA_EWRAM_SIZE + GBA_IWRAM_SIZE,
    /* VRAM's 96 KiB repeat at this distance, with the last 32 twice. */
    VRAM_PERIOD = 0x20000,
    /* The cartridge counts addresses in 16 bits, so no burst crosses a multiple of this. */
    ROM_BURST = 0x20000,
};

static inline unsigned bus_area(u32 address) {
    return address >> 28 ? AREA_UNMAPPED : address >> 24;
}

static inline bool area_is_ram(unsigned area) {
    return area == AREA_EWRAM || area == AREA_IWRAM;
}

static inline bool area_is_video(unsigned area) {
    return area >= AREA_PALETTE && area <= AREA_OAM;
}

static inline bool area_is_rom(unsigned area) {
    return area >= AREA_ROM && area < AREA_SAVE;
}

/* Where an address leads, with mirrors resolved. I/O and the cartridge decode the offset further,
 * and may have nothing there. */
typedef struct {
    GbaRegion region;
    u32 offset;
} Route;

ALWAYS_INLINE Route bus_route(u32 address) {
    switch (bus_area(address)) {
    case AREA_BIOS:
        return (Route){address < GBA_BIOS_SIZE ? GBA_REGION_BIOS : GBA_REGION_NONE, address};
    case AREA_UNMAPPED: return (Route){GBA_REGION_NONE, address};
    case AREA_EWRAM: return (Route){GBA_REGION_EWRAM, address % GBA_EWRAM_SIZE};
    case AREA_IWRAM: return (Route){GBA_REGION_IWRAM, address % GBA_IWRAM_SIZE};
    case AREA_IO: return (Route){GBA_REGION_IO, address - IO_BASE};
    case AREA_PALETTE: return (Route){GBA_REGION_PALETTE, address % GBA_PALETTE_SIZE};
    case AREA_VRAM: {
        u32 offset = address % VRAM_PERIOD;
        return (Route){GBA_REGION_VRAM,
                       offset < GBA_VRAM_SIZE ? offset : offset - (VRAM_PERIOD - GBA_VRAM_SIZE)};
    }
    case AREA_OAM: return (Route){GBA_REGION_OAM, address % GBA_OAM_SIZE};
    case AREA_SAVE:
    case AREA_SAVE + 1: return (Route){GBA_REGION_SAVE, address % 0x10000};
    default: return (Route){GBA_REGION_ROM, address % GBA_ROM_LIMIT};
    }
}

/* Where a route to EWRAM or IWRAM ends in hw.ram. */
ALWAYS_INLINE u32 ram_offset_of(Route route) {
    return route.offset + (route.region == GBA_REGION_IWRAM ? RAM_IWRAM : 0);
}

/* The same for an address that is known to lie in one of the two. */
ALWAYS_INLINE u32 ram_offset(u32 address) {
    u32 within = address % (1u << 24);
    return address >> 24 == AREA_IWRAM ? ram_offset_of(bus_route(IWRAM_BASE + within))
                                       : ram_offset_of(bus_route(EWRAM_BASE + within));
}

#endif
