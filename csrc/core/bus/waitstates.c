/* How long each area takes to answer. GBATEK, "GBA System Control". */
#include "core/machine.h"

enum {
    WAITCNT_PREFETCH = 1 << 14,
    BOOT_BIOS_LATCH = 0xE129F000,
    BOOT_MEMORY_CONTROL = 0x0D000020,
    MEMORY_CONTROL_BITS = 0xFF00002F,
};

static void set_area(BusTables *tables, unsigned area, unsigned first, unsigned next, bool wide) {
    tables->cycles[false][false][area] = (u8)first;
    tables->cycles[false][true][area] = (u8)next;
    /* On a 16-bit bus a word is two accesses. */
    tables->cycles[true][false][area] = (u8)(wide ? first : first + next);
    tables->cycles[true][true][area] = (u8)(wide ? next : 2 * next);
}

static void set_cartridge(BusTables *tables, u32 waitcnt) {
    static const u8 first_waits[4] = {4, 3, 2, 8}, slow_next_waits[3] = {2, 4, 8};
    for (unsigned set = 0; set < 3; set++) {
        unsigned first = 1 + first_waits[bits(waitcnt, 2 + 3 * set, 2)];
        unsigned next = 1 + (bits(waitcnt, 4 + 3 * set, 1) ? 1 : slow_next_waits[set]);
        set_area(tables, AREA_ROM + 2 * set, first, next, false);
        set_area(tables, AREA_ROM + 2 * set + 1, first, next, false);
    }
    unsigned save = 1 + first_waits[bits(waitcnt, 0, 2)];
    set_area(tables, AREA_SAVE, save, save, true);
    set_area(tables, AREA_SAVE + 1, save, save, true);
    tables->prefetch = waitcnt & WAITCNT_PREFETCH;
}

void bus_refresh_tables(Gba *gba) {
    BusTables *tables = &gba->bus;
    for (unsigned area = 0; area < AREA_ROM; area++)
        set_area(tables, area, 1, 1, area != AREA_PALETTE && area != AREA_VRAM);
    /* No wait at all locks a real machine up. */
    unsigned ewram = 1 + MAX(15 - bits(gba->hw.bus.memory_control, 24, 4), 1);
    set_area(tables, AREA_EWRAM, ewram, ewram, false);
    tables->switched =
        (gba->hw.bus.memory_control & (MEMORY_SWAPS_BIOS | MEMORY_HAS_EWRAM)) != MEMORY_HAS_EWRAM;
    set_cartridge(tables, IO(gba, WAITCNT));
    code_cache_settings_changed(gba);
}

void bus_write_waitcnt(Gba *gba, u16 value) {
    BusTables before = gba->bus;
    if (!(value & WAITCNT_PREFETCH))
        prefetcher_pause(gba);
    IO(gba, WAITCNT) = value;
    bus_refresh_tables(gba);
    prefetcher_retime(gba, before.cycles[false][true][bus_area(gba->hw.bus.prefetcher.head)]);
}

void bus_write_memory_control(Gba *gba, u32 value) {
    gba->hw.bus.memory_control = value & MEMORY_CONTROL_BITS;
    bus_refresh_tables(gba);
}

void bus_reset(Gba *gba) {
    gba->hw.bus = (Bus){.bios_latch = BOOT_BIOS_LATCH, .memory_control = BOOT_MEMORY_CONTROL};
}

void bus_walk(StateWalk *walk, Bus *bus, Time now) {
    Prefetcher *prefetcher = &bus->prefetcher;
    WALK(walk, "prefetch_head", prefetcher->head);
    WALK(walk, "prefetch_left", prefetcher->left);
    /* The stepper notes a lead only at the next fetch, and the fast path at once. */
    prefetcher->has_led |= prefetcher_is_reading(prefetcher) && now > prefetcher->since;
    WALK(walk, "prefetch_has_led", prefetcher->has_led);
    WALK(walk, "prefetch_since", prefetcher->since);
    WALK(walk, "prefetch_ends_at", prefetcher->ends_at);
    /* What can no longer matter is left out, since the stepper and the fast path drop it at
     * different times. */
    if (bus->coasts_until <= now)
        bus->coasts_until = 0;
    WALK(walk, "coasts_until", bus->coasts_until);
    if (!bus->coasts_until)
        bus->coasting_head = bus->coasting_cycles = 0;
    WALK(walk, "coasting_head", bus->coasting_head);
    WALK(walk, "coasting_cycles", bus->coasting_cycles);
    WALK(walk, "floats", bus->floats);
    if (!bus->floats)
        bus->floating_value = 0;
    WALK(walk, "floating_value", bus->floating_value);
    WALK(walk, "bios_latch", bus->bios_latch);
    WALK(walk, "memory_control", bus->memory_control);
    WALK(walk, "burst_broken", bus->burst_broken);
    WALK(walk, "dma_was_last", bus->dma_was_last);
    enum { LONGEST_PREFETCH = PREFETCH_CAPACITY * 9 };
    walk_require(walk, prefetcher->ends_at >= 0 && prefetcher->ends_at - LONGEST_PREFETCH <= now,
                 "prefetch_ends_at");
    walk_require(walk, bus->coasts_until >= 0 && bus->coasts_until - LONGEST_PREFETCH <= now,
                 "coasts_until");
    Time coasts_since = prefetcher_coasting(bus).since;
    walk_require(walk,
                 coasts_since >= 0 && coasts_since <= now &&
                     (bus->coasting_cycles || !bus->coasts_until),
                 "coasting_cycles");
    walk_require(walk, prefetcher->left <= PREFETCH_CAPACITY, "prefetch_left");
    walk_require(walk, prefetcher->since >= 0 && prefetcher->since <= now, "prefetch_since");
}
