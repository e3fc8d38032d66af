#include "core/bus/access.h"

static const u8 timed_areas[TIMED_AREAS] = {AREA_BIOS, AREA_EWRAM,   AREA_IWRAM,
                                            AREA_ROM,  AREA_ROM + 2, AREA_ROM + 4};

static bool is_quick_enough(const BusTables *bus, unsigned area) {
    return bus->cycles[false][false][area] <= SLOWEST_FIRST_ACCESS &&
           bus->cycles[false][true][area] <= SLOWEST_NEXT_ACCESS;
}

static CodeTiming unbuffered_timing(const BusTables *bus, unsigned area, bool thumb) {
    i32 first = bus->cycles[!thumb][false][area], next = bus->cycles[!thumb][true][area];
    unsigned variant = (bus->cycles[false][false][area] - 1u) * SLOWEST_NEXT_ACCESS +
                       (bus->cycles[false][true][area] - 1u);
    return (CodeTiming){
        .step = next,
        .full = INT32_MAX,
        .refill = first + 2 * next,
        .restart = first - next,
        .gap_penalty = first - next,
        .literal = bus->cycles[true][false][area] + 1 + first - next,
        .size = thumb ? 2 : 4,
        .thumb = thumb,
        .variant = (u8)(4 * variant),
        .area = (u8)area,
    };
}

static void add_prefetcher(CodeTiming *timing, unsigned halfword_cycles, bool drains) {
    timing->prefetches = true;
    timing->drains = drains;
    timing->variant += 1;
    timing->gap_penalty = 0;
    timing->full = drains ? 1 << RESTART_SHIFT : PREFETCH_CAPACITY * (i32)halfword_cycles;
    for (unsigned lead = 0; !drains && lead < timing->full; lead++)
        timing->penalties[lead] = (u8)prefetcher_penalty(lead, halfword_cycles);
}

static void add_transfers(CodeTiming *timing, const BusTables *bus) {
    for (unsigned wide = 0; wide < 2; wide++) {
        for (unsigned area = 0; area < AREA_COUNT; area++) {
            u32 access = bus->cycles[wide][false][area] + (u32)timing->gap_penalty;
            unsigned shift = timing->prefetches && area >= AREA_ROM ? RESTART_SHIFT : 0;
            timing->stores[wide][area] = access;
            timing->loads[wide][area] = (access + 1) << shift;
            timing->next_words[area] = (u32)bus->cycles[true][true][area] << shift;
        }
    }
}

static void make_timings(Gba *gba) {
    const BusTables *bus = &gba->bus;
    FastTables *tables = &gba->fast;
    unsigned traced = gba->debugger.trace.needs;
    for (unsigned i = 0; i < TIMED_AREAS; i++) {
        unsigned area = timed_areas[i];
        tables->usable[i] = is_quick_enough(bus, area) && is_quick_enough(bus, AREA_EWRAM) &&
                            !(traced & TRACE_EXACT);
        for (unsigned variant = 0; variant < 4 && tables->usable[i]; variant++) {
            bool thumb = variant / 2, drains = variant % 2;
            CodeTiming *pair = tables->timings[i][thumb], *timing = &pair[drains];
            *timing = unbuffered_timing(bus, area, thumb);
            if (area_is_rom(area) && bus->prefetch)
                add_prefetcher(timing, bus->cycles[false][true][area], drains);
            add_transfers(timing, bus);
            timing->checks_reads =
                traced || gba->debugger.read_regions & (1 << AREA_EWRAM | 1 << AREA_IWRAM);
            timing->probes = traced & TRACE_INSTRUCTIONS;
            timing->variant += 2 * timing->checks_reads;
            timing->handlers = handlers_for(timing->prefetches, timing->checks_reads);
            timing->called_handlers =
                timing->checks_reads ? timing->handlers : called_handlers_for(timing->prefetches);
            timing->reading = &pair[false];
            timing->draining = &pair[true];
        }
    }
}

static void map_area(DirectMap *map, unsigned area, u32 base, u32 size) {
    map->base[area] = base;
    for (unsigned shift = 0; shift < COUNT_OF(map->units); shift++)
        map->units[shift][area] = (size & ~3u) >> shift;
}

static void map_for_reading(Gba *gba, u32 base, const u8 *bytes, u32 size) {
    unsigned area = base >> 24;
    map_area(&gba->fast.reads, area, base, bits(gba->debugger.read_regions, area, 1) ? 0 : size);
    gba->fast.read_bytes[area] = bytes;
}

/* The ROM spans two areas. Its start is left out, since the cartridge's devices answer there. */
static void map_rom(Gba *gba) {
    enum { AREA_SIZE = 1 << 24 };
    u32 size = is_quick_enough(&gba->bus, AREA_ROM) ? gba->rom_size : 0;
    u32 low = MIN(size, AREA_SIZE), start = MIN(low, CART_PLAIN_START);
    map_for_reading(gba, ROM_BASE + start, gba->rom + start, low - start);
    map_for_reading(gba, ROM_BASE + AREA_SIZE, gba->rom + low, size - low);
}

void fast_map_vram(Gba *gba) {
    unsigned watched = gba->debugger.write_regions | gba->debugger.checks.late_areas;
    gba->fast.vram_size = bits(watched, AREA_VRAM, 1) ? 0 : GBA_VRAM_SIZE;
}

static void make_direct_maps(Gba *gba) {
    for (GbaRegion region = GBA_REGION_EWRAM; region <= GBA_REGION_IWRAM; region++) {
        Storage storage = bus_storage(gba, region);
        map_for_reading(gba, storage.base, storage.bytes, storage.size);
    }
    /* Of I/O, only IE to IME, which interrupt handlers read most. They behave as memory except in
     * the cycle after an interrupt is raised, and the exact stepper always runs that cycle. */
    map_for_reading(gba, IO_BASE + REG_IE, (const u8 *)&IO(gba, IE), REG_IME + 4 - REG_IE);
    map_rom(gba);
    fast_map_vram(gba);

    /* IWRAM's base is lowered so that both give offsets in hw.ram. */
    map_area(&gba->fast.writes, AREA_EWRAM, EWRAM_BASE, GBA_EWRAM_SIZE);
    map_area(&gba->fast.writes, AREA_IWRAM, IWRAM_BASE - RAM_IWRAM, RAM_SIZE);
}

bool fast_tables_refresh(Gba *gba) {
    u64 settings = (u64)gba->debugger.trace.needs << 56 |
                   (u64)gba->bus.cycles[false][false][AREA_EWRAM] << 48 |
                   (u64)gba->debugger.write_regions << 32 | (u64)gba->debugger.read_regions << 16 |
                   IO(gba, WAITCNT);
    if (settings == gba->fast.made_for)
        return false;
    gba->fast.made_for = settings;
    make_timings(gba);
    make_direct_maps(gba);
    return true;
}

const CodeTiming *fast_timing(const Gba *gba, unsigned area, bool thumb) {
    /* An EEPROM may answer in the last area of the cartridge. */
    unsigned timed = area >= AREA_ROM && area != AREA_EEPROM ? area & ~1u : area;
    for (unsigned i = 0; i < TIMED_AREAS; i++)
        if (timed_areas[i] == timed && gba->fast.usable[i])
            return &gba->fast.timings[i][thumb][false];
    return NULL;
}
