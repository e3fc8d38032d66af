/* Sound comes in four words at a time, many times a frame. */
#include "core/bus/access.h"
#include "core/dma/block.h"

bool dma_refill_fifo(Gba *gba, unsigned index) {
    Hardware *hw = &gba->hw;
    DmaChannel *channel = &hw->dma.channels[index];
    u32 control = DMA_IO(gba, index, CNT_H), source = channel->source & ~3u;
    u32 port = channel->destination - IO_BASE, offset = ram_offset(source);
    enum { BYTES = 4 * DMA_SOUND_UNITS };
    if (!dma_is_sound(index, control) || dma_source_step(control) != DMA_INCREMENT ||
        channel->count != DMA_SOUND_UNITS || (port != REG_FIFO_A && port != REG_FIFO_B) ||
        !area_is_ram(source >> 24) || source % GBA_IWRAM_SIZE > GBA_IWRAM_SIZE - BYTES ||
        gba->debugger.read_regions | gba->debugger.write_regions | gba->debugger.trace.needs)
        return false;
    Time end = hw->now + DMA_SOUND_UNITS * (bus_cycles(&gba->bus, source, 4, true) + 1);
    if (end >= MIN(gba->scheduler.next, gba->timers_quiet_until) ||
        !io_refill_fifo(gba, port == REG_FIFO_B, hw->ram + offset))
        return false;
    hw->now = end;
    hw->dma.bus_value = channel->latch = load32(hw->ram + offset + BYTES - 4);
    hw->bus.dma_was_last = true;
    channel->source += BYTES;
    dma_finish(gba, index);
    return true;
}
