#include "sprites.h"

enum { TILES_PER_2D_ROW = 32 };

static int tiles_used, banks_used, entries_used, entries_shown, matrices_used;

void sprites_reset(void) {
    tiles_used = banks_used = 0;
    entries_shown = OAM_ENTRIES;
    sprites_finish();
}

static Sprite with_palette(const Art *art, int tile) {
    video_copy(OBJ_PALETTE + 16 * banks_used, art->palette, art->palette_size);
    return (Sprite){art->width, art->height, tile | PALETTE_BANK(banks_used++)};
}

Sprite sprite_load(const Art *art) {
    int tile = tiles_used;
    video_copy(OBJ_VRAM + tile * TILE_SIZE, art->tiles, art->tiles_size);
    tiles_used += art->tiles_size / TILE_SIZE;
    return with_palette(art, tile);
}

Sprite sprite_load_2d(const Art *art, int tile) {
    int row_size = art->width / 8 * TILE_SIZE;
    for (int row = 0; row < art->height / 8; row++)
        video_copy(OBJ_VRAM + (tile + row * TILES_PER_2D_ROW) * TILE_SIZE,
                   art->tiles + row * row_size, row_size);
    return with_palette(art, tile);
}

Sprite sprite_halved(Sprite sprite) {
    int tiles = sprite.width * sprite.height / 64;
    return (Sprite){sprite.width / 2, sprite.height / 2, sprite.tile_and_bank + tiles};
}

u32 sprite_matrix(Matrix matrix) {
    volatile OamEntry *entries = &OAM[4 * matrices_used];
    entries[0].matrix_part = matrix.pa;
    entries[1].matrix_part = matrix.pb;
    entries[2].matrix_part = matrix.pc;
    entries[3].matrix_part = matrix.pd;
    return ATTR0_AFFINE | ATTR1_MATRIX(matrices_used++) << 16;
}

static int size_code(int width, int height) {
    int longer = width > height ? width : height;
    if (longer == 64)
        return 3;
    if (width == height)
        return width / 16;
    return width * height / 256; /* 16x8, 32x8 and 32x16 are sizes 0, 1 and 2 */
}

void sprite_draw(Sprite sprite, int x, int y, int priority, u32 flags) {
    int width = sprite.width, height = sprite.height, box = flags & SPRITE_DOUBLE_SIZE ? 2 : 1;
    int left = x - box * width / 2, top = y - box * height / 2;
    if (left >= SCREEN_WIDTH || left + box * width <= 0 || top >= SCREEN_HEIGHT)
        return;
    int shape = width > height ? ATTR0_WIDE : width < height ? ATTR0_TALL : 0;
    volatile OamEntry *entry = &OAM[entries_used++];
    entry->attr0 = (top & ATTR0_Y) | shape | (u16)flags;
    entry->attr1 = (left & ATTR1_X) | ATTR1_SIZE(size_code(width, height)) | flags >> 16;
    entry->attr2 = sprite.tile_and_bank | ATTR2_PRIORITY(priority);
}

void sprites_finish(void) {
    for (int i = entries_used; i < entries_shown; i++)
        OAM[i].attr0 = ATTR0_HIDDEN;
    entries_shown = entries_used;
    entries_used = matrices_used = 0;
}
