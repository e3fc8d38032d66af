/* The rules here are those that alyosha's prefetcher tests and the mGBA suite's timing tests show.
 */
#include "core/machine.h"

static unsigned halfword_cycles(const Gba *gba, u32 address) {
    return gba->bus.cycles[false][true][bus_area(address)];
}

/* It cannot begin a new burst. At the end of one it goes on with accesses that bring nothing. */
static u32 halfwords_left_in_burst(u32 address) {
    return (0 - address) % ROM_BURST / 2;
}

/* It stops when its buffer is full, and stays so until the buffer is empty. */
static void stop_if_full(Gba *gba) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    if (prefetcher_is_reading(prefetcher) &&
        gba->hw.now - prefetcher->since >=
            PREFETCH_CAPACITY * halfword_cycles(gba, prefetcher->head) &&
        halfwords_left_in_burst(prefetcher->head) >= PREFETCH_CAPACITY)
        *prefetcher = (Prefetcher){.head = prefetcher->head, .left = PREFETCH_CAPACITY};
}

void prefetcher_abort(Gba *gba) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    stop_if_full(gba);
    if (prefetcher_is_reading(prefetcher))
        gba->hw.now += prefetcher_penalty((unsigned)(gba->hw.now - prefetcher->since),
                                          halfword_cycles(gba, prefetcher->head));
    *prefetcher = (Prefetcher){0};
}

void prefetcher_pause(Gba *gba) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    stop_if_full(gba);
    if (!prefetcher_is_reading(prefetcher))
        return;
    Time read = (gba->hw.now - prefetcher->since) / halfword_cycles(gba, prefetcher->head);
    u8 buffered = (u8)MIN(read, halfwords_left_in_burst(prefetcher->head));
    *prefetcher = (Prefetcher){.head = buffered ? prefetcher->head : 0, .left = buffered};
}

/* False if the opcode has to come from the cartridge itself. */
static bool deliver(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    Time *now = &gba->hw.now;
    unsigned halfwords = size / 2, cycles = halfword_cycles(gba, address);
    stop_if_full(gba);
    if (address != prefetcher->head)
        return false;
    if (prefetcher_is_reading(prefetcher)) {
        prefetcher->has_led |= *now > prefetcher->since;
        if ((kind == FETCH_JUMP && !prefetcher->has_led) || !halfwords_left_in_burst(address))
            return false;
        prefetcher->since += halfwords * cycles;
        prefetcher->head += size;
        *now = MAX(*now + 1, prefetcher->since);
        return true;
    }
    if (prefetcher->left < halfwords)
        return false;
    prefetcher->left -= (u8)halfwords;
    prefetcher->head = prefetcher->left ? prefetcher->head + size : 0;
    *now += 1;
    return true;
}

void prefetcher_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    Bus *bus = &gba->hw.bus;
    bool was_on = bus->prefetcher.head;
    if (was_on && deliver(gba, address, size, kind)) {
        bus->burst_broken = true;
        return;
    }
    if (was_on)
        prefetcher_abort(gba);
    bool sequential = kind == FETCH_SEQUENTIAL && !bus->burst_broken;
    gba->hw.now += bus_cycles(&gba->bus, address, size, sequential);
    bus->burst_broken = gba->bus.prefetch;
    if (gba->bus.prefetch)
        bus->prefetcher = (Prefetcher){.head = address + size, .since = gba->hw.now};
}
