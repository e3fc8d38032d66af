#include "core/dma/block.h"

#include "core/bus/access.h"

enum { SHORTEST_BLOCK = 4 /* units; below this, finding the spans costs more than it saves */ };

/* Plain memory from an address on. */
typedef struct {
    Route route;
    u8 *bytes;
    u32 units; /* that stay inside it; 0 where there is no such memory */
} Span;

static Span writable_span(const Gba *gba, u32 address, i32 step, unsigned size) {
    unsigned area = bus_area(address);
    Route route = bus_route(address);
    if (!(area_is_ram(area) || area_is_video(area)) ||
        (area == AREA_VRAM && address % VRAM_PERIOD >= GBA_VRAM_SIZE))
        return (Span){0};
    u32 room = step > 0 ? bus_storage(gba, route.region).size - route.offset : route.offset;
    return (Span){route, bus_memory(gba, route), step ? room / size : UINT32_MAX};
}

/* The rest of a burst that is under way, so that every access is sequential. */
static Span rom_span(const Gba *gba, u32 address, i32 step, unsigned size) {
    u32 offset = address - ROM_BASE;
    if (gba->hw.dma.burst != address || step <= 0 || offset < CART_PLAIN_START ||
        offset >= gba->rom_size || offset % ROM_BURST == 0 || gba->hw.bus.prefetcher.head)
        return (Span){0};
    u32 bytes = MIN(gba->rom_size - offset, ROM_BURST - offset % ROM_BURST);
    return (Span){.bytes = bus_memory(gba, bus_route(address)), .units = bytes / size};
}

ALWAYS_INLINE void copy_units(u8 *to, const u8 *from, u32 units, const DmaPlan *plan,
                              unsigned size) {
    for (; units; units--, to += plan->destination_step, from += plan->source_step)
        store_sized(to, load_sized(from, size), size);
}

/* False if the destination is known to have stayed as it was. */
static bool copy(u8 *to, const u8 *from, u32 units, const DmaPlan *plan) {
    size_t bytes = (size_t)units * plan->size;
    bool ascends = plan->source_step > 0 && plan->destination_step > 0;
    if (ascends && (uintptr_t)to - (uintptr_t)from >= bytes) {
        if (memcmp(to, from, bytes) == 0)
            return false;
        memmove(to, from, bytes);
    } else if (plan->size == 4) {
        copy_units(to, from, units, plan, 4);
    } else {
        copy_units(to, from, units, plan, 2);
    }
    return true;
}

static bool is_watched(const Gba *gba, u32 source, u32 destination, const DmaPlan *plan,
                       u32 units) {
    if (LIKELY(!(gba->debugger.read_regions | gba->debugger.write_regions)))
        return false;
    u32 last_source = source + (units - 1) * (u32)plan->source_step;
    u32 last_destination = destination + (units - 1) * (u32)plan->destination_step;
    u32 from = MIN(source, last_source), to = MIN(destination, last_destination);
    return debug_watches_reads_in(gba, from, MAX(source, last_source) - from + plan->size) ||
           debug_watches_writes_in(gba, to, MAX(destination, last_destination) - to + plan->size);
}

static unsigned unit_cycles(const Gba *gba, u32 source, u32 destination, unsigned size) {
    return bus_cycles(&gba->bus, source, size, true) +
           bus_cycles(&gba->bus, destination, size, true);
}

/* Raster effects set several registers in each HBlank. Those from BG0CNT to BLDY cause no event. */
static bool are_picture_registers(u32 address, u32 units, const DmaPlan *plan) {
    u32 offset = address - IO_BASE;
    return offset >= REG_BG0CNT && offset <= REG_BLDY && plan->destination_step > 0 &&
           units * plan->size <= REG_BLDY + 2 - offset;
}

/* Moves up to `units` that all take the same time and end before `limit`. Returns how many. */
static u32 move_at_once(Gba *gba, Span to, Span from, u32 units, const DmaPlan *plan,
                        unsigned cycles, Time limit) {
    units = (u32)MIN(units, MAX(limit - gba->hw.now - 1, 0) / cycles);
    if (units == 0)
        return 0;
    u32 reach = (units - 1) * (plan->destination_step ? plan->size : 0);
    Route lowest = {to.route.region, to.route.offset - (plan->destination_step < 0 ? reach : 0)};
    if (copy(to.bytes, from.bytes, units, plan))
        bus_block_written(gba, lowest, reach + plan->size);
    gba->hw.now += (Time)units * cycles;
    return units;
}

/* The same into video memory while the display is at work, so that each unit waits for it and may
 * need a record. A read takes `cycles`. */
ALWAYS_INLINE u32 move_beside_display(Gba *gba, Span to, Span from, u32 units, const DmaPlan *plan,
                                      unsigned cycles, unsigned size) {
    Time limit = MIN(gba->scheduler.next, gba->contention.until);
    u32 base = bus_storage(gba, to.route.region).base, moved = 0;
    for (; moved < units; moved++) {
        Time end = video_access_end(gba, to.route, size, gba->hw.now + cycles);
        if (end >= limit)
            break;
        gba->hw.now = end;
        video_store(gba, base + to.route.offset, to.route, load_sized(from.bytes, size), size);
        to.route.offset += (u32)plan->destination_step;
        from.bytes += plan->source_step;
    }
    return moved;
}

/* The same into those registers, where each unit takes `cycles`. */
static u32 move_to_registers(Gba *gba, u32 offset, Span from, u32 units, const DmaPlan *plan,
                             unsigned cycles) {
    u32 moved = 0;
    for (; moved < units && gba->hw.now + cycles < gba->scheduler.next; moved++) {
        gba->hw.now += cycles;
        for (unsigned at = 0; at < plan->size; at += 2, offset += 2)
            io_write_halfword(gba, offset, load16(from.bytes + at), 0xFFFF);
        from.bytes += plan->source_step;
    }
    return moved;
}

void dma_move_block(Gba *gba, unsigned index, const DmaPlan *plan) {
    Hardware *hw = &gba->hw;
    DmaChannel *channel = &hw->dma.channels[index];
    unsigned size = plan->size;
    if (channel->count == 1)
        return;
    u32 source = channel->source & (0 - size), destination = channel->destination & (0 - size);
    unsigned source_area = bus_area(source);
    bool to_registers =
        are_picture_registers(destination, channel->count - 1, plan) && !area_is_video(source_area);
    u32 shortest = to_registers ? 1 : SHORTEST_BLOCK;
    if (channel->count <= shortest)
        return;
    Span from = area_is_rom(source_area) ? rom_span(gba, source, plan->source_step, size)
                                         : writable_span(gba, source, plan->source_step, size);
    Span to = to_registers ? (Span){.units = channel->count}
                           : writable_span(gba, destination, plan->destination_step, size);
    u32 units = MIN(MIN(from.units, to.units), channel->count);
    if (units <= shortest || is_watched(gba, source, destination, plan, --units))
        return;

    Time limit = gba->scheduler.next;
    if (area_is_video(bus_area(destination)) || area_is_video(source_area)) {
        video_catch_up(gba, hw->now);
        limit = MIN(limit, video_quiet_until(gba));
    }
    unsigned read_cycles = bus_cycles(&gba->bus, source, size, true);
    unsigned cycles = unit_cycles(gba, source, destination, size);
    if (to_registers)
        units = move_to_registers(gba, destination - IO_BASE, from, units, plan, cycles);
    else if (limit > hw->now || !area_is_video(bus_area(destination)) || area_is_video(source_area))
        units = move_at_once(gba, to, from, units, plan, cycles, limit);
    else if (size == 4)
        units = move_beside_display(gba, to, from, units, plan, read_cycles, 4);
    else
        units = move_beside_display(gba, to, from, units, plan, read_cycles, 2);
    if (UNLIKELY(gba->debugger.trace.needs) && units)
        trace_on_access(gba, STEP_READ, source, units * size, 0, index);
    channel->source += units * (u32)plan->source_step;
    channel->destination += units * (u32)plan->destination_step;
    if (area_is_rom(source_area))
        hw->dma.burst += units * size;
    channel->count -= units;
}
