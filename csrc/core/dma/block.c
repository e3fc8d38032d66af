#include "core/dma/block.h"

#include "core/bus/io.h"
#include "core/bus/video.h"
#include "core/machine.h"

enum { SHORTEST_BLOCK = 4 /* units; below this, finding the spans costs more than it saves */ };

/* Plain memory from an address on. */
typedef struct {
    u8 *bytes;
    u32 offset; /* in its region */
    u32 units;  /* that stay inside it; 0 where there is no such memory */
} Span;

static Span span_in(u8 *region, u32 region_size, u32 offset, i32 step, unsigned size) {
    u32 units = step == 0 ? UINT32_MAX : step > 0 ? (region_size - offset) / size : offset / size;
    return (Span){region + offset, offset, units};
}

static Span writable_span(Hardware *hw, u32 address, i32 step, unsigned size) {
    switch (bus_area(address)) {
    case AREA_EWRAM: return span_in(hw->ram, GBA_EWRAM_SIZE, address % GBA_EWRAM_SIZE, step, size);
    case AREA_IWRAM:
        return span_in(hw->ram + RAM_IWRAM, GBA_IWRAM_SIZE, address % GBA_IWRAM_SIZE, step, size);
    case AREA_PALETTE:
        return span_in(hw->palette, GBA_PALETTE_SIZE, address % GBA_PALETTE_SIZE, step, size);
    case AREA_OAM: return span_in(hw->oam, GBA_OAM_SIZE, address % GBA_OAM_SIZE, step, size);
    case AREA_VRAM:
        if (vram_offset(address) == (address & 0x1FFFF))
            return span_in(hw->vram, GBA_VRAM_SIZE, vram_offset(address), step, size);
        return (Span){0};
    default: return (Span){0};
    }
}

/* The rest of a burst that is under way, so that every access is sequential. */
static Span rom_span(const Gba *gba, u32 address, i32 step, unsigned size) {
    u32 offset = address - ROM_BASE;
    if (gba->hw.dma.burst != address || step <= 0 || offset < CART_PLAIN_START ||
        offset >= gba->rom_size || offset % ROM_BURST == 0 || gba->hw.bus.prefetcher.head)
        return (Span){0};
    u32 bytes = MIN(gba->rom_size - offset, ROM_BURST - offset % ROM_BURST);
    return (Span){(u8 *)gba->rom + offset, offset, bytes / size};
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

static void announce_change(Gba *gba, unsigned area, u32 offset, u32 bytes) {
    if (area == AREA_VRAM)
        ppu_vram_written(&gba->renderer, offset, bytes);
    else if (area == AREA_PALETTE)
        ppu_palette_written(&gba->renderer, offset, bytes);
    else if (area == AREA_OAM)
        ppu_oam_written(&gba->renderer, offset, bytes);
    else
        code_cache_check(gba, offset + (area == AREA_IWRAM ? RAM_IWRAM : 0), bytes);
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

/* Sound comes in four words at a time from RAM, many times a frame. */
static void feed_fifo(Gba *gba, unsigned index, const DmaPlan *plan) {
    Hardware *hw = &gba->hw;
    DmaChannel *channel = &hw->dma.channels[index];
    u32 source = channel->source & ~3u, offset = channel->destination - IO_BASE,
        units = channel->count - 1;
    unsigned cycles = gba->bus.cycles[true][true][bus_area(source)] + 1;
    Span from = writable_span(hw, source, plan->source_step, 4);
    if ((offset != REG_FIFO_A && offset != REG_FIFO_B) || from.units <= units ||
        hw->now + units * cycles >= MIN(gba->scheduler.next, gba->timers_quiet_until) ||
        is_watched(gba, source, channel->destination, plan, units))
        return;
    for (u32 i = 0; i < units; i++, from.bytes += plan->source_step)
        io_write_fifo(gba, offset == REG_FIFO_B, load32(from.bytes), ~0u);
    channel->source += units * (u32)plan->source_step;
    channel->count -= units;
    hw->now += units * cycles;
}

void dma_move_block(Gba *gba, unsigned index, const DmaPlan *plan) {
    Hardware *hw = &gba->hw;
    DmaChannel *channel = &hw->dma.channels[index];
    unsigned size = plan->size;
    if (channel->count <= SHORTEST_BLOCK) {
        if (channel->count > 1 && size == 4 && !plan->destination_step)
            feed_fifo(gba, index, plan);
        return;
    }
    u32 source = channel->source & (0 - size), destination = channel->destination & (0 - size);
    unsigned source_area = bus_area(source), area = bus_area(destination);
    Span from = area_is_rom(source_area) ? rom_span(gba, source, plan->source_step, size)
                                         : writable_span(hw, source, plan->source_step, size);
    Span to = writable_span(hw, destination, plan->destination_step, size);
    u32 units = MIN(MIN(from.units, to.units), channel->count);
    if (units <= SHORTEST_BLOCK)
        return;

    Time limit = gba->scheduler.next;
    if (area >= AREA_PALETTE) {
        video_catch_up(gba, hw->now);
        limit = MIN(limit, hw->display.draw_at);
    }
    unsigned cycles =
        gba->bus.cycles[size == 4][true][source_area] + gba->bus.cycles[size == 4][true][area];
    units = (u32)MIN(units - 1, (limit - hw->now - 1) / cycles);
    if (units == 0)
        return;
    u32 reach = (units - 1) * (plan->destination_step ? size : 0);
    u32 lowest = plan->destination_step < 0 ? to.offset - reach : to.offset;
    if (is_watched(gba, source, destination, plan, units))
        return;

    if (copy(to.bytes, from.bytes, units, plan))
        announce_change(gba, area, lowest, reach + size);
    channel->source += units * (u32)plan->source_step;
    channel->destination += units * (u32)plan->destination_step;
    if (area_is_rom(source_area))
        hw->dma.burst += units * size;
    channel->count -= units;
    hw->now += (Time)units * cycles;
}
