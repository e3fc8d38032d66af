/* Many DMA units at once, where nothing can tell the difference. */
#ifndef CORE_DMA_BLOCK_H
#define CORE_DMA_BLOCK_H

#include "core/base.h"

/* How a channel's addresses move, in bytes a unit. */
typedef struct {
    unsigned size;
    i32 source_step, destination_step;
} DmaPlan;

/* Moves as many units as it can prove to be plain copies that end before the next event. It always
 * leaves at least one. */
void dma_move_block(Gba *gba, unsigned index, const DmaPlan *plan);
/* Moves all of a sound channel's units and finishes, or else does nothing and returns false. */
bool dma_refill_fifo(Gba *gba, unsigned index);

#endif
