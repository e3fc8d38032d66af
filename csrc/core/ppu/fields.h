/* The fields of the display registers, by GBATEK's names. */
#ifndef CORE_PPU_FIELDS_H
#define CORE_PPU_FIELDS_H

#include "core/base.h"
#include "core/bus/registers.h"

enum {
    DISPCNT_PAGE = 1 << 4,
    DISPCNT_HBLANK_FREE = 1 << 5,
    DISPCNT_MAP_1D = 1 << 6,
    DISPCNT_BLANK = 1 << 7,
    DISPCNT_WIN0 = 1 << 13,
    DISPCNT_OBJWIN = 1 << 15,

    BGCNT_MOSAIC = 1 << 6,
    BGCNT_8BPP = 1 << 7,
    BGCNT_WRAP = 1 << 13,
    BGCNT_WIDE = 1 << 14, /* of a text background */
    BGCNT_TALL = 1 << 15,

    /* An entry of a text background's map. */
    ENTRY_TILE = 0x3FF,
    ENTRY_HFLIP = 1 << 10,
    ENTRY_VFLIP = 1 << 11,
    ENTRY_BANK_SHIFT = 12,

    /* Sets of layers, as in DISPCNT, the windows and BLDCNT. */
    BACKGROUNDS = 0x0F,
    LAYER_SPRITES = 1 << GBA_LAYER_SPRITES,
    LAYER_BACKDROP = 1 << GBA_LAYER_BACKDROP,
    WINDOW_EFFECTS = 1 << 5,
    WINDOW_ALL = 0x3F,

    OAM_ENTRY_SIZE = 8,
    OAM_MATRIX_OFFSET = 6, /* a matrix takes this spare halfword of four entries */

    FIRST_BITMAP_MODE = 3,
    BITMAP_PAGE_SIZE = 0xA000,
    SPRITE_TILES = 0x10000,        /* where they begin in VRAM, */
    BITMAP_SPRITE_TILES = 0x14000, /* and the first that a bitmap mode leaves them */
    SPRITE_COLORS = 256,           /* where they begin in the palette */
    WHITE = 0x7FFF,
    GREEN = 0x03E0,
    ONE_TEXEL = 256, /* in the fixed point of matrices and reference points */
};

enum { MOSAIC_BACKGROUNDS, MOSAIC_SPRITES };

#define LINE_IO(line, name) ((line)->io[REG_##name / 2])

static inline unsigned dispcnt_mode(u16 dispcnt) {
    return bits(dispcnt, 0, 3);
}

static inline unsigned dispcnt_layers(u16 dispcnt) {
    return bits(dispcnt, 8, 5);
}

/* The backgrounds that the mode has, and those of them that follow a reference point. */
static inline unsigned mode_backgrounds(unsigned mode) {
    static const u8 backgrounds[8] = {0xF, 0x7, 0xC, 0x4, 0x4, 0x4, 0, 0};
    return backgrounds[mode];
}

static inline unsigned mode_transformed(unsigned mode) {
    static const u8 backgrounds[8] = {0, 0x4, 0xC, 0x4, 0x4, 0x4, 0, 0};
    return backgrounds[mode];
}

/* Where the sprites' part of VRAM begins. */
static inline u32 first_sprite_tile(u16 dispcnt) {
    return dispcnt_mode(dispcnt) >= FIRST_BITMAP_MODE ? BITMAP_SPRITE_TILES : SPRITE_TILES;
}

/* The bit of a tile's data at which a texel begins. Rows follow one another, low bits first. */
static inline u32 texel_bit(u32 x, u32 y, u32 bpp) {
    return (y % 8 * 8 + x % 8) * bpp;
}

static inline bool mode_has_direct_colors(unsigned mode) {
    return mode == 3 || mode == 5;
}

static inline u16 bgcnt_of(const u16 *io, unsigned layer) {
    return io[REG_BG0CNT / 2 + layer];
}

static inline unsigned bgcnt_priority(u16 bgcnt) {
    return bits(bgcnt, 0, 2);
}

static inline u32 bgcnt_tiles(u16 bgcnt) {
    return bits(bgcnt, 2, 2) * 0x4000;
}

static inline u32 bgcnt_map(u16 bgcnt) {
    return bits(bgcnt, 8, 5) * 0x800;
}

static inline unsigned bgcnt_size(u16 bgcnt) {
    return bits(bgcnt, 14, 2);
}

/* Of WINxH and WINxV. The end is exclusive. */
static inline unsigned window_start(u16 edges) {
    return bits(edges, 8, 8);
}

static inline unsigned window_end(u16 edges) {
    return bits(edges, 0, 8);
}

static inline unsigned mosaic_width(u16 mosaic, unsigned which) {
    return bits(mosaic, 8 * which, 4) + 1;
}

static inline unsigned mosaic_height(u16 mosaic, unsigned which) {
    return bits(mosaic, 8 * which + 4, 4) + 1;
}

static inline unsigned bldcnt_first(u16 bldcnt) {
    return bits(bldcnt, 0, 6);
}

static inline unsigned bldcnt_effect(u16 bldcnt) {
    return bits(bldcnt, 6, 2);
}

static inline unsigned bldcnt_second(u16 bldcnt) {
    return bits(bldcnt, 8, 6);
}

static inline unsigned line_eva(const GbaLine *line) {
    return MIN(bits(LINE_IO(line, BLDALPHA), 0, 5), 16);
}

static inline unsigned line_evb(const GbaLine *line) {
    return MIN(bits(LINE_IO(line, BLDALPHA), 8, 5), 16);
}

static inline unsigned line_evy(const GbaLine *line) {
    return MIN(bits(LINE_IO(line, BLDY), 0, 5), 16);
}

/* A background reads VRAM if it was on two lines ago, whether or not it still is. */
static inline unsigned fetched_layers(u16 dispcnt, u16 late_dispcnt) {
    return dispcnt_layers(late_dispcnt) & (mode_backgrounds(dispcnt_mode(dispcnt)) | LAYER_SPRITES);
}

/* So a layer goes off at once, but comes on two lines late. Forced blank is the other way around
 * (hw-test's dispcnt-latch). */
static inline unsigned enabled_layers(u16 dispcnt, u16 late_dispcnt) {
    return dispcnt_layers(dispcnt) & fetched_layers(dispcnt, late_dispcnt);
}

static inline unsigned line_layers(const GbaLine *line) {
    return enabled_layers(LINE_IO(line, DISPCNT), line->carry.late_dispcnt);
}

static inline bool line_is_blank(const GbaLine *line) {
    return (LINE_IO(line, DISPCNT) | line->carry.late_dispcnt) & DISPCNT_BLANK;
}

#endif
