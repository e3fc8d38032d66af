/* DMA on the bus, a unit at a time. The timing follows the DMA tests of NanoBoyAdvance and of the
 * mGBA suite. */
#include "core/dma/block.h"
#include "core/machine.h"

static i32 step_bytes(DmaStep step, unsigned size) {
    return step == DMA_FIXED ? 0 : step == DMA_DECREMENT ? -(i32)size : (i32)size;
}

static DmaPlan plan_of(const Gba *gba, unsigned index) {
    u32 control = DMA_IO(gba, index, CNT_H);
    bool sound = dma_is_sound(index, control);
    unsigned size = sound || control & DMA_WORDS ? 4 : 2;
    return (DmaPlan){
        .size = size,
        .source_step = step_bytes(dma_source_step(control), size),
        .destination_step = sound ? 0 : step_bytes(dma_destination_step(control), size),
    };
}

typedef struct {
    u32 address;
    bool sequential;
} Access;

/* Within a burst the cartridge ignores DMA's address and counts upwards by itself, through reads
 * and writes alike. DMA ends the burst when its own address is the last of a 128 KiB block
 * (NanoBoyAdvance's 128kb-boundary and burst-into-tears tests). */
static Access access_at(Dma *dma, u32 address, unsigned size) {
    if (!area_is_rom(bus_area(address)))
        return (Access){address, false};
    Access access = {address, dma->burst != 0};
    if (access.sequential)
        access.address = merge_bits(address, dma->burst, ROM_BURST - 1);
    dma->burst = (address + size) % ROM_BURST ? access.address + size : 0;
    return access;
}

static void move_unit(Gba *gba, unsigned index, const DmaPlan *plan) {
    Dma *dma = &gba->hw.dma;
    DmaChannel *channel = &dma->channels[index];
    u32 source = channel->source & (0 - plan->size);
    u32 destination = channel->destination & (0 - plan->size);
    if (source >= EWRAM_BASE) {
        Access read = access_at(dma, source, plan->size);
        u32 value = bus_read(gba, read.address, plan->size, read.sequential, index);
        dma->bus_value = channel->latch = plan->size == 4 ? value : value * 0x10001;
    } else { /* DMA cannot read the BIOS, and repeats what it last had */
        gba->hw.now += 1;
    }
    gba->hw.bus.dma_was_last = true;
    gba->debugger.dma_origin = source;
    /* The write may change this very channel, so it comes last. */
    channel->source += (u32)plan->source_step;
    channel->destination += (u32)plan->destination_step;
    Access write = access_at(dma, destination, plan->size);
    bus_write(gba, write.address, channel->latch >> 8 * (destination & 2), plan->size,
              write.sequential, index);
    if (--channel->count == 0)
        dma_finish(gba, index);
}

/* Taking the bus and giving it back cost a cycle each. */
static void hand_over_bus(Gba *gba, bool to_dma) {
    Dma *dma = &gba->hw.dma;
    gba->hw.now += 1;
    dma->owns_bus = to_dma;
    dma->burst = 0;
    gba->hw.cpu.nonsequential = true;
    machine_run_due_events(gba);
}

void dma_run(Gba *gba) {
    Dma *dma = &gba->hw.dma;
    if (!dma->owns_bus)
        hand_over_bus(gba, true);
    while (dma->active && !gba->stops) {
        unsigned index = lowest_bit(dma->active);
        if (index != dma->current)
            dma->burst = 0;
        dma->current = (u8)index;
        bool in_blocks = machine_takes_shortcut(gba, GBA_SHORTCUT_BLOCK_DMA) &&
                         !gba->bus.switched && !(gba->debugger.trace.needs & TRACE_EXACT);
        if (in_blocks && dma_refill_fifo(gba, index))
            continue;
        DmaPlan plan = plan_of(gba, index);
        if (in_blocks)
            dma_move_block(gba, index, &plan);
        move_unit(gba, index, &plan);
        machine_run_due_events(gba);
    }
    if (!gba->stops)
        hand_over_bus(gba, false);
}
