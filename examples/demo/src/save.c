#include "save.h"

static const char save_mark[4] = "GLOW";

u32 best_score;

/* SRAM is on an 8-bit bus, so both directions go a byte at a time. */

SCRIPTABLE void load_best_score(void) {
    u32 stored = 0;
    for (int i = 0; i < 4; i++) {
        if (SRAM[i] != save_mark[i])
            return;
        stored |= (u32)SRAM[4 + i] << 8 * i;
    }
    best_score = stored;
}

SCRIPTABLE void save_best_score(void) {
    for (int i = 0; i < 4; i++) {
        SRAM[i] = save_mark[i];
        SRAM[4 + i] = best_score >> 8 * i;
    }
}
