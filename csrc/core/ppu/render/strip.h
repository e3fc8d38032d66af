/* The row of tiles that a text background is on, which the vector kernels keep for its 8 lines. */
#ifndef CORE_PPU_RENDER_STRIP_H
#define CORE_PPU_RENDER_STRIP_H

#include "core/base.h"

enum { STRIP_TILES = 32 };

typedef struct {
    u64 key; /* what it was made from; 0 if nothing */
    bool empty;
    /* A word for each tile: two masks, the bank in each byte, and each of the tile's 8 or 16 words.
     */
    _Alignas(16) u32 hflip[STRIP_TILES];
    u32 vflip[STRIP_TILES], banks[STRIP_TILES];
    u32 words[16][STRIP_TILES];
} Strip;

/* Their owner calls this when VRAM has changed. */
static inline void forget_strips(Strip strips[4]) {
    for (unsigned layer = 0; layer < 4; layer++)
        strips[layer].key = 0;
}

#endif
