/* DMA on the bus, a unit at a time. The timing follows the DMA tests of NanoBoyAdvance and of the
 * mGBA suite. */
#include "core/io/dma_block.h"
#include "core/machine.h"

static i32 step_bytes(DmaStep step, unsigned size) {
    return step == DMA_FIXED ? 0 : step == DMA_DECREMENT ? -(i32)size : (i32)size;
}

static DmaPlan plan_of(const Gba *gba, unsigned index) {
    u32 control = DMA_IO(gba, index, CNT_H);
    bool sound = dma_is_sound(index, control);
    unsigned size = sound || control & DMA_WORDS ? 4 : 2;
    DmaStep source_step = dma_source_step(control);
    /* In a burst the cartridge counts addresses itself, and only upwards. */
    if (area_is_rom(bus_area(gba->hw.dma.channels[index].source)))
        source_step = DMA_INCREMENT;
    return (DmaPlan){
        .size = size,
        .source_step = step_bytes(source_step, size),
        .destination_step = sound ? 0 : step_bytes(dma_destination_step(control), size),
    };
}

/* Only a transfer's first access to the cartridge is nonsequential, even if it then goes back and
 * forth between two addresses there. */
static bool continues_burst(Dma *dma, u32 address) {
    bool was_in_burst = dma->in_burst;
    dma->in_burst |= address >= ROM_BASE;
    return was_in_burst;
}

static void move_unit(Gba *gba, unsigned index, const DmaPlan *plan) {
    Dma *dma = &gba->hw.dma;
    DmaChannel *channel = &dma->channels[index];
    u32 source = channel->source & (0 - plan->size);
    u32 destination = channel->destination & (0 - plan->size);
    if (source >= EWRAM_BASE) {
        u32 value = bus_read(gba, source, plan->size, continues_burst(dma, source), index);
        dma->bus_value = channel->latch = plan->size == 4 ? value : value * 0x10001;
    } else { /* DMA cannot read the BIOS, and repeats what it last had */
        gba->hw.now += 1;
    }
    gba->hw.bus.dma_was_last = true;
    /* The write may change this very channel, so it comes last. */
    channel->source += (u32)plan->source_step;
    channel->destination += (u32)plan->destination_step;
    bus_write(gba, destination, channel->latch >> 8 * (destination & 2), plan->size,
              continues_burst(dma, destination), index);
    if (--channel->count == 0)
        dma_finish(gba, index);
}

/* Taking the bus and giving it back cost a cycle each. */
static void hand_over_bus(Gba *gba, bool to_dma) {
    Dma *dma = &gba->hw.dma;
    gba->hw.now += 1;
    dma->owns_bus = to_dma;
    dma->in_burst = false;
    gba->hw.cpu.nonsequential = true;
    machine_run_due_events(gba);
}

void dma_run(Gba *gba) {
    Dma *dma = &gba->hw.dma;
    if (!dma->owns_bus)
        hand_over_bus(gba, true);
    while (dma->active && !gba->stops) {
        unsigned index = lowest_bit(dma->active);
        dma->in_burst &= index == dma->current;
        dma->current = (u8)index;
        DmaPlan plan = plan_of(gba, index);
        if (machine_takes_shortcut(gba, GBA_SHORTCUT_BLOCK_DMA))
            dma_move_block(gba, index, &plan);
        move_unit(gba, index, &plan);
        machine_run_due_events(gba);
    }
    if (!gba->stops)
        hand_over_bus(gba, false);
}
