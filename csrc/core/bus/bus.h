/* The system bus. map.h says what is where, and access.h what a load or store does there. */
#ifndef CORE_BUS_BUS_H
#define CORE_BUS_BUS_H

#include "core/bus/map.h"
#include "core/bus/prefetcher.h"
#include "core/state/walk.h"

/* Why the fast path must not simply access a word of RAM: it holds decoded code, or is watched. */
enum { MARK_CODE = 1, MARK_WRITE = 2, MARK_READ = 4 };

typedef struct {
    Prefetcher prefetcher;
    u32 bios_latch;     /* the last word fetched from the BIOS, which is all that outsiders see */
    u32 memory_control; /* the undocumented register at 0x04000800 */
    u8 burst_broken;    /* the CPU has lost the cartridge bus since its last fetch */
    u8 dma_was_last;    /* DMA made the last access, and its data is still on the bus */
    u8 floats;          /* nothing answered the last fetch, or will answer the next */
    u32 floating_value; /* what the bus then still holds */
    /* After a jump out of the cartridge the prefetcher reads on, until its buffer is full. */
    Time coasts_until;
    u32 coasting_head;
    u8 coasting_cycles; /* for each halfword */
} Bus;

/* In memory_control (GBATEK, and png183's memcnt test). */
enum { MEMORY_SWAPS_BIOS = 1 << 0, MEMORY_HAS_EWRAM = 1 << 5 };

/* What WAITCNT makes of each area. */
typedef struct {
    u8 cycles[2][2][AREA_COUNT]; /* [32-bit][sequential][area] */
    bool prefetch;
    bool switched; /* memory_control has changed the map, which only the plain paths follow */
} BusTables;

/* How long an access takes without the prefetcher. */
static inline unsigned bus_cycles(const BusTables *tables, u32 address, unsigned size,
                                  bool sequential) {
    unsigned area = bus_area(address);
    if (area == AREA_BIOS || area == AREA_IWRAM || area == AREA_IO)
        return 1; /* as in the table, but known to the compiler */
    sequential &= (address & (ROM_BURST - size)) != 0; /* else a new burst begins */
    return tables->cycles[size == 4][sequential][area];
}

/* The prefetcher, which began on `head` at `since`, reads on though the CPU has left. */
static inline void prefetcher_coast(Bus *bus, u32 head, Time since, unsigned halfword_cycles) {
    bus->coasting_head = head;
    bus->coasts_until = since + PREFETCH_CAPACITY * halfword_cycles;
    bus->coasting_cycles = (u8)halfword_cycles;
}

/* As it is, if the CPU comes back before `coasts_until`. */
static inline Prefetcher prefetcher_coasting(const Bus *bus) {
    return (Prefetcher){.head = bus->coasting_head,
                        .has_led = true,
                        .since = bus->coasts_until - PREFETCH_CAPACITY * bus->coasting_cycles};
}

void bus_reset(Gba *gba);
void bus_refresh_tables(Gba *gba);
void bus_write_waitcnt(Gba *gba, u16 value);
void bus_write_memory_control(Gba *gba, u32 value);

/* Accesses of 1, 2 or 4 bytes by `master`, which take their time and tell the watches. */
u32 bus_read(Gba *gba, u32 address, unsigned size, bool sequential, unsigned master);
void bus_write(Gba *gba, u32 address, u32 value, unsigned size, bool sequential, unsigned master);
u32 bus_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind);
/* An aligned access, split up for the cartridge's 16-bit bus. */
u32 bus_load_cartridge(Gba *gba, u32 address, unsigned size);
void bus_store_cartridge(Gba *gba, u32 address, u32 value, unsigned size);
/* The opcode that a fetch would bring, in no time. */
u32 bus_peek_opcode(Gba *gba, u32 address, unsigned size);
/* The word left on the bus, which is read where nothing answers. */
u32 bus_open(const Gba *gba);

void bus_walk(StateWalk *walk, Bus *bus, Time now);

#endif
