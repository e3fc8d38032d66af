/* Sprites: decoding OAM, finding those on a line, and where they keep their texels. */
#ifndef CORE_PPU_RENDER_SPRITE_H
#define CORE_PPU_RENDER_SPRITE_H

#include "core/ppu/read_times.h"

typedef struct Scene Scene;

enum { SPRITE_MODE_NORMAL, SPRITE_MODE_SEMI, SPRITE_MODE_WINDOW, SPRITE_MODE_INVALID };
enum { SPRITE_TILE_UNIT = 32, SPRITE_VRAM_SIZE = 0x8000, SPRITE_GRID_ROW_SIZE = 32 * 32 };

/* OAM, decoded and sorted by line. All zeros is a valid start. */
typedef struct {
    bool filled;
    u8 changed[GBA_HEIGHT]; /* set when a line's sprites change, for the owner to clear */
    u64 on_line[GBA_HEIGHT][GBA_SPRITES / 64];
    u64 affine[GBA_SPRITES / 64];
    GbaSprite sprites[GBA_SPRITES];
    u8 flags[GBA_SPRITES]; /* that each gives its pixels */
    u8 oam[GBA_OAM_SIZE];
} SpriteTable;

/* Returns the number of the first entry from `first` on that is on the line, or `end`. Of `sprite`
 * it sets just what next_sprite_turn needs. */
unsigned next_sprite_on_line(const u8 *oam, unsigned first, unsigned end, i32 y, GbaSprite *sprite);
/* False if `oam` is what the table already held. */
bool sprite_table_update(SpriteTable *table, const u8 *oam);

static inline bool line_has_sprites(const SpriteTable *table, unsigned y) {
    return table->on_line[y][0] | table->on_line[y][1];
}

/* The part of a sprite that one line shows. */
typedef struct {
    const GbaSprite *sprite;
    u8 number;
    u8 flags;       /* that it gives its pixels */
    bool cut;       /* by the end of the sprite unit's time */
    i16 row;        /* in the box, after mosaic */
    i16 start, end; /* screen columns; equal if no time was left */
    i16 first_step; /* in which its first texels are read */
    u16 dispcnt;    /* as it was then */
    GbaSprite copy; /* what `sprite` points at if its matrix was written late */
} SpriteRow;

/* The line's sprites in the order of OAM, less the hidden ones. Returns how many. */
unsigned list_sprite_rows(const Scene *scene, SpriteRow *rows);

static inline bool sprite_has_mosaic(const GbaSprite *sprite) {
    return sprite->mosaic && sprite->mode != SPRITE_MODE_WINDOW;
}

/* How a sprite's tiles are laid out, in bytes from the start of sprite VRAM. */
typedef struct {
    u32 first, row_stride, tile_size;
    u32 row_mask;  /* columns wrap within these bits: the grid's row in 2D, all of the VRAM in 1D */
    u32 reachable; /* bitmap modes take what lies below */
} SpriteLayout;

static inline SpriteLayout sprite_layout(const GbaSprite *sprite, u16 dispcnt) {
    SpriteLayout layout = {
        .first = sprite->tile * (u32)SPRITE_TILE_UNIT,
        .tile_size = 8u * sprite->bpp,
        .reachable = first_sprite_tile(dispcnt) - SPRITE_TILES,
    };
    if (dispcnt & DISPCNT_MAP_1D) {
        layout.row_stride = (u32)sprite->width / 8 * layout.tile_size;
        layout.row_mask = SPRITE_VRAM_SIZE - 1;
    } else {
        layout.first &= ~(layout.tile_size - 1);
        layout.row_stride = SPRITE_GRID_ROW_SIZE;
        layout.row_mask = SPRITE_GRID_ROW_SIZE - 1;
    }
    return layout;
}

static inline u32 sprite_tile_offset(const SpriteLayout *layout, u32 column, u32 row) {
    u32 start = layout->first + row * layout->row_stride;
    return merge_bits(start, start + column * layout->tile_size, layout->row_mask) %
           SPRITE_VRAM_SIZE;
}

/* The point of the image, in 256ths of a texel, at a column and row of the box. */
static inline void sprite_point(const GbaSprite *sprite, i32 column, i32 row, i32 *x, i32 *y) {
    if (sprite->affine) {
        i32 dx = column - sprite->box_width / 2, dy = row - sprite->box_height / 2;
        *x = sprite->pa * dx + sprite->pb * dy + sprite->width / 2 * 256;
        *y = sprite->pc * dx + sprite->pd * dy + sprite->height / 2 * 256;
    } else {
        *x = (sprite->hflip ? sprite->width - 1 - column : column) * 256;
        *y = (sprite->vflip ? sprite->height - 1 - row : row) * 256;
    }
}

/* The texel at a point, which is given in 256ths, after the line's late writes. */
GbaTexel sprite_texel(const Scene *scene, const GbaSprite *sprite, i32 point_x, i32 point_y);
/* The texel that was fetched for a column of the screen. */
GbaTexel sprite_row_texel(const Scene *scene, const SpriteRow *row, i32 x);

/* A texel of which nothing has been read yet. */
static inline GbaTexel texel_at_point(i32 point_x, i32 point_y) {
    return (GbaTexel){
        .point_x = point_x,
        .point_y = point_y,
        .x = point_x >> 8,
        .y = point_y >> 8,
        .entry_offset = -1,
        .entry = -1,
        .tile = -1,
        .tile_offset = -1,
        .offset = -1,
        .value = -1,
        .index = -1,
        .entry_cycle = AFTER_THE_LINE,
        .cycle = AFTER_THE_LINE,
    };
}

#endif
