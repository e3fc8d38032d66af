/* The system bus: what is where, and how long an access takes. */
#ifndef CORE_BUS_BUS_H
#define CORE_BUS_BUS_H

#include "core/base.h"
#include "core/bus/prefetcher.h"
#include "core/state/walk.h"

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
    /* The cartridge counts addresses in 16 bits, so no burst crosses a multiple of this. */
    ROM_BURST = 0x20000,
};

enum { MARK_CODE = 1, MARK_WRITE = 2, MARK_READ = 4 };

typedef struct {
    Prefetcher prefetcher;
    u32 bios_latch;     /* the last word fetched from the BIOS, which is all that outsiders see */
    u32 memory_control; /* the undocumented register at 0x04000800 */
    u8 burst_broken;    /* the CPU has lost the cartridge bus since its last fetch */
    u8 dma_was_last;    /* DMA made the last access, and its data is still on the bus */
} Bus;

/* What WAITCNT makes of each area. */
typedef struct {
    u8 cycles[2][2][AREA_COUNT]; /* [32-bit][sequential][area] */
    bool prefetch;
} BusTables;

static inline unsigned bus_area(u32 address) {
    return address >> 28 ? AREA_UNMAPPED : address >> 24;
}

static inline bool area_is_rom(unsigned area) {
    return area >= AREA_ROM && area < AREA_SAVE;
}

/* VRAM's 96 KiB repeat every 128 KiB, with the last 32 twice. */
static inline u32 vram_offset(u32 address) {
    u32 offset = address & 0x1FFFF;
    return offset < GBA_VRAM_SIZE ? offset : offset - 0x8000;
}

/* Where an address of EWRAM or IWRAM is in hw.ram. */
static inline u32 ram_offset(u32 address) {
    if (address >> 24 == AREA_IWRAM)
        return RAM_IWRAM + (address & (GBA_IWRAM_SIZE - 1));
    return address & (GBA_EWRAM_SIZE - 1);
}

/* How long an access takes without the prefetcher. */
static inline unsigned bus_cycles(const BusTables *tables, u32 address, unsigned size,
                                  bool sequential) {
    unsigned area = bus_area(address);
    sequential &= (address & (ROM_BURST - size)) != 0;
    return tables->cycles[size == 4][sequential][area];
}

void bus_reset(Gba *gba);
void bus_refresh_tables(Gba *gba);
void bus_write_waitcnt(Gba *gba, u16 value);
void bus_write_memory_control(Gba *gba, u32 value);

/* Timed accesses of 1, 2 or 4 bytes by `master`. The bus ignores the low address bits, except at
 * the save chip. */
u32 bus_read(Gba *gba, u32 address, unsigned size, bool sequential, unsigned master);
void bus_write(Gba *gba, u32 address, u32 value, unsigned size, bool sequential, unsigned master);
u32 bus_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind);
/* The same accesses once their time has passed, and without the watches. */
u32 bus_load(Gba *gba, u32 address, unsigned size);
void bus_store(Gba *gba, u32 address, u32 value, unsigned size);
/* The opcode that a fetch would bring, in no time. */
u32 bus_peek_opcode(Gba *gba, u32 address, unsigned size);
/* The word left on the bus, which is read where nothing answers. */
u32 bus_open(const Gba *gba);

void bus_walk(StateWalk *walk, Bus *bus, Time now);

#endif
