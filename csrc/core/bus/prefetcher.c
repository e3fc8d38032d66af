/* The rules here are those that alyosha's prefetcher and IRQ_sub tests, AGBEEG and the mGBA suite's
 * timing tests show.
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
    else
        gba->hw.now += gba->hw.now + 1 == prefetcher->ends_at;
    *prefetcher = (Prefetcher){0};
}

void prefetcher_pause(Gba *gba) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    stop_if_full(gba);
    if (!prefetcher_is_reading(prefetcher))
        return;
    unsigned cycles = halfword_cycles(gba, prefetcher->head);
    unsigned per_opcode = cpu_opcode_size(&gba->hw.cpu) / 2, opcode_cycles = per_opcode * cycles;
    Time opcodes = (gba->hw.now - prefetcher->since + opcode_cycles - 1) / opcode_cycles;
    u8 buffered = (u8)MIN(opcodes * per_opcode, halfwords_left_in_burst(prefetcher->head));
    Prefetcher paused = {.head = prefetcher->head,
                         .left = buffered,
                         .ends_at = prefetcher->since + buffered * cycles};
    *prefetcher = buffered ? paused : (Prefetcher){0};
}

/* The halfwords that it has read stay read. */
void prefetcher_retime(Gba *gba, unsigned old_cycles) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    gba->hw.bus.coasts_until = 0;
    if (!prefetcher_is_reading(prefetcher))
        return;
    Time cycles = halfword_cycles(gba, prefetcher->head), lead = gba->hw.now - prefetcher->since;
    lead = lead / old_cycles * cycles + MIN(lead % old_cycles, cycles - 1);
    prefetcher->since = MAX(gba->hw.now - lead, 0);
}

void prefetcher_leave(Gba *gba) {
    Prefetcher *prefetcher = &gba->hw.bus.prefetcher;
    if (prefetcher_is_reading(prefetcher))
        prefetcher_coast(&gba->hw.bus, prefetcher->head, prefetcher->since,
                         halfword_cycles(gba, prefetcher->head));
    *prefetcher = (Prefetcher){0};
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
    prefetcher->head += size;
    *now += 1;
    if (!prefetcher->left) {
        *now = MAX(*now, prefetcher->ends_at);
        *prefetcher = (Prefetcher){0};
    }
    return true;
}

void prefetcher_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind) {
    Bus *bus = &gba->hw.bus;
    if (gba->hw.now < bus->coasts_until)
        bus->prefetcher = prefetcher_coasting(bus);
    bus->coasts_until = 0;
    /* It does not recognise the addresses of ARM code whose PC has bit 1 set. */
    bool follows = gba->hw.cpu.r[PC] % size == 0, was_on = bus->prefetcher.head;
    if (was_on && follows && deliver(gba, address, size, kind)) {
        bus->burst_broken = true;
        return;
    }
    if (was_on)
        prefetcher_abort(gba);
    bool sequential = kind == FETCH_SEQUENTIAL && !bus->burst_broken;
    gba->hw.now += bus_cycles(&gba->bus, address, size, sequential);
    bus->burst_broken = gba->bus.prefetch && follows;
    if (bus->burst_broken)
        bus->prefetcher = (Prefetcher){.head = address + size, .since = gba->hw.now};
}
