/* When the display reads what, in cycles from the start of the line that it is for. A read sees
 * the writes that ended before its cycle. The patterns are those of NanoBoyAdvance's hw-docs.
 *
 * Drawing uses this to place a write within a line, and the bus to make accesses wait. */
#ifndef CORE_PPU_READ_TIMES_H
#define CORE_PPU_READ_TIMES_H

#include "core/ppu/fields.h"

enum {
    DOT = 4, /* cycles */
    /* DISPCNT is latched. The known tests and games allow 33 to 40, and this is Mesen's choice. The
     * sprite unit can draw no further sprite from here on, so its copy of OAM moves on then too. */
    LATCH_CYCLE = 37,
    HBLANK_START = 1007,
    /* Later than any read: for looking at memory as the line left it. */
    AFTER_THE_LINE = INT16_MAX,
};

/* The first of a series of reads, `period` apart from `first` on, that sees a write at `cycle`. */
static inline i32 first_read_after(i32 cycle, i32 first, i32 period) {
    return cycle < first ? 0 : (cycle - first) / period + 1;
}

/* ---- Backgrounds ---- */

enum {
    /* The reference points step, or take a value that was written (Mesen, from hw-test's bgpd). */
    REFERENCE_CYCLE = 6,
    FETCH_START = 32,
    TILE_CYCLES = 8 * DOT,
    /* A text background that reads a map entry this late does not go on to its tile. */
    LAST_TILE_START = 1003,
};

/* The first read of a text background's map. It starts early by the texels that are scrolled out.
 */
static inline i32 text_fetch_start(unsigned layer, i32 scroll) {
    return FETCH_START + (i32)layer - DOT * (scroll & 7);
}

/* From that read to the one of the halfword with a tile's nth texel on the screen. */
static inline i32 text_data_delay(i32 texel, i32 bpp) {
    return DOT + DOT * (texel & (bpp == 4 ? 4 : 6));
}

/* An affine background reads its map, and its tile in the next cycle, once a dot. A bitmap has
 * only the second of BG2's two reads. */
static inline i32 transformed_fetch_start(unsigned layer, bool bitmap) {
    return FETCH_START + (layer == 2 ? 2 : 0) + bitmap;
}

/* ---- Windows and colours, once a dot ---- */

enum {
    WINDOW_START = 0,
    WINDOW_COLUMNS = 256,
    /* A pixel's layers, effects and colours are chosen. */
    COMPOSE_START = 46,
    /* The palette is then busy with the colour in front, and with the one behind if they blend. */
    FRONT_COLOR_DELAY = 1,
    BEHIND_COLOR_DELAY = 3,
};

/* ---- Sprites ----
 *
 * They are drawn during the line above, in steps of two cycles. The unit has two stages. One goes
 * through OAM, and the other draws the last sprite that it found, at two texels a step or one if
 * the sprite is affine. While a sprite is drawn, OAM is read only in its first and last step. */

enum {
    SPRITE_START = 41 - GBA_LINE_CYCLES,
    SPRITE_STEP = 2,
    MATRIX_READS = 4,
};

static inline i32 sprite_step_cycle(i32 step) {
    return SPRITE_START + SPRITE_STEP * step;
}

/* The step that still reads VRAM, but draws no more (alyosha's Sprite_Last_VRAM_Access tests). */
static inline i32 last_sprite_step(u16 dispcnt) {
    return dispcnt & DISPCNT_HBLANK_FREE ? 479 : 615;
}

/* The steps in which a sprite is drawn. All zeros stands for none yet. */
typedef struct {
    i32 begin, end;
    i32 next_entry; /* the one after the sprite's own */
    bool affine;    /* its first step is idle */
} SpriteTurn;

/* The step of the nth read of OAM, from 0, after the sprite's own. */
static inline i32 oam_read_step(SpriteTurn turn, i32 n) {
    return n == 0 ? turn.begin : MAX(turn.end - 1, turn.begin + 1) + n - 1;
}

/* How many of those reads there have been, up to and including `step`. */
static inline i32 oam_reads_by(SpriteTurn turn, i32 step) {
    return (step >= turn.begin) + MAX(step - oam_read_step(turn, 1) + 1, 0);
}

/* Where drawing starts. What lies left of the screen takes no time, in whole steps. */
static inline i32 sprite_first_column(i32 x, bool affine) {
    return x >= 0 ? x : affine ? 0 : -(x & 1);
}

/* The turn of the next sprite on the line. Each entry before it has cost a read, and it takes one
 * for its first two attributes, one for the third, and those of its matrix. */
static inline SpriteTurn next_sprite_turn(SpriteTurn previous, i32 number,
                                          const GbaSprite *sprite) {
    i32 columns = sprite->x + sprite->box_width - sprite_first_column(sprite->x, sprite->affine);
    i32 begin = oam_read_step(previous, number - previous.next_entry + 1) + 1 +
                (sprite->affine ? MATRIX_READS : 0);
    return (SpriteTurn){begin, begin + (sprite->affine ? 1 + columns : columns / 2), number + 1,
                        sprite->affine};
}

#endif
