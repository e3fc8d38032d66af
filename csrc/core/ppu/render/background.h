/* Where a background keeps its texels. */
#ifndef CORE_PPU_RENDER_BACKGROUND_H
#define CORE_PPU_RENDER_BACKGROUND_H

#include "core/ppu/carry.h"
#include "core/ppu/render/scene.h"

enum { MAP_BLOCK_SIZE = 0x800, MAP_BLOCK_TEXELS = 256, MAP_ROW_SIZE = 64 };

/* The texel that a text background shows in column 0 of line `y`, before wrapping. */
static inline i32 text_left(const GbaLine *line, unsigned layer) {
    return (&LINE_IO(line, BG0HOFS))[2 * layer];
}

static inline i32 text_top(const GbaLine *line, unsigned y, unsigned layer) {
    bool mosaic = bgcnt_of(line->io, layer) & BGCNT_MOSAIC;
    return (&LINE_IO(line, BG0VOFS))[2 * layer] + (i32)y -
           (mosaic ? line->carry.mosaic_rows[MOSAIC_BACKGROUNDS] : 0);
}

ALWAYS_INLINE GbaBackground describe_background(const GbaLine *line, unsigned y, unsigned layer) {
    u16 dispcnt = LINE_IO(line, DISPCNT), bgcnt = bgcnt_of(line->io, layer);
    unsigned mode = dispcnt_mode(dispcnt);
    GbaBackground bg = {
        .layer = layer,
        .priority = (i32)bgcnt_priority(bgcnt),
        .map = bgcnt_map(bgcnt),
        .tiles = bgcnt_tiles(bgcnt),
        .enabled = line_layers(line) >> layer & 1,
        .mosaic = bgcnt & BGCNT_MOSAIC,
    };
    if (mode_transformed(mode) >> layer & 1) {
        const u16 *matrix = affine_registers(line->io, layer);
        bg.x = sign_extend((u32)line->carry.reference[2 * (layer - 2)], REFERENCE_BITS);
        bg.y = sign_extend((u32)line->carry.reference[2 * (layer - 2) + 1], REFERENCE_BITS);
        bg.dx = (i16)matrix[0];
        bg.dy = (i16)matrix[2];
        if (mode < FIRST_BITMAP_MODE) {
            bg.kind = GBA_BACKGROUND_AFFINE;
            bg.width = bg.height = 128 << bgcnt_size(bgcnt);
            bg.bpp = 8;
            bg.wraps = bgcnt & BGCNT_WRAP;
        } else {
            bg.kind = GBA_BACKGROUND_BITMAP;
            bg.width = mode == 5 ? 160 : GBA_WIDTH;
            bg.height = mode == 5 ? 128 : GBA_HEIGHT;
            bg.bpp = mode == 4 ? 8 : 16;
            bg.tiles = mode != 3 && dispcnt & DISPCNT_PAGE ? BITMAP_PAGE_SIZE : 0;
        }
    } else if (mode_backgrounds(mode) >> layer & 1) {
        bg.kind = GBA_BACKGROUND_TEXT;
        bg.width = bgcnt & BGCNT_WIDE ? 512 : 256;
        bg.height = bgcnt & BGCNT_TALL ? 512 : 256;
        bg.bpp = bgcnt & BGCNT_8BPP ? 8 : 4;
        bg.wraps = true;
        bg.x = text_left(line, layer) * ONE_TEXEL;
        bg.y = text_top(line, y, layer) * ONE_TEXEL;
        bg.dx = ONE_TEXEL;
    }
    return bg;
}

/* The map entry for texel (x, y), which must be inside. */
static inline u32 text_entry_offset(const GbaBackground *bg, u32 x, u32 y) {
    u32 block = x / MAP_BLOCK_TEXELS + y / MAP_BLOCK_TEXELS * ((u32)bg->width / MAP_BLOCK_TEXELS);
    return bg->map + block * MAP_BLOCK_SIZE + y / 8 % 32 * MAP_ROW_SIZE + x / 8 % 32 * 2;
}

static inline u32 tile_size(const GbaBackground *bg) {
    return 8 * (u32)bg->bpp;
}

/* Backgrounds cannot reach the sprites' tiles: they get the last halfword that any background
 * fetched. With one background on, that is the map entry. With more it depends on their timing,
 * and we draw nothing. */
static inline u16 unreachable_tile_data(const GbaLine *line, u16 entry) {
    unsigned backgrounds = line_layers(line) & BACKGROUNDS;
    return backgrounds & (backgrounds - 1) ? 0 : entry;
}

/* The bytes of VRAM that a line of a bitmap may show: its row, or the whole page if it is turned.
 * Returns how many, from `*start` on. */
static inline u32 bitmap_extent(const GbaBackground *bg, u32 *start) {
    u32 row_size = (u32)(bg->width * bg->bpp / 8), row = (u32)(bg->y >> 8), rows = (u32)bg->height;
    *start = bg->tiles + (bg->dy || row >= rows ? 0 : row * row_size);
    return bg->dy ? rows * row_size : row < rows ? row_size : 0;
}

/* The texel at a point, which is given in 256ths, after the line's late writes. */
GbaTexel background_texel(const Scene *scene, const GbaBackground *bg, i32 point_x, i32 point_y);
/* The texel that was fetched for a column of the screen. */
GbaTexel background_column(const Scene *scene, const GbaBackground *bg, i32 column);

#endif
