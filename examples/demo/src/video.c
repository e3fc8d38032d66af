#include "video.h"

#include "arithmetic.h"
#include "assets.h"

enum {
    MAP_COLUMNS = 32,
    MAPS_PER_TILE_BLOCK = TILE_BLOCK_SIZE / MAP_BLOCK_SIZE,
    FONT_BANK = 1,
    PICTURE_BANK = 5,
    PICTURE_FIRST_TILE = 128,
    AFFINE_FIRST_COLOR = 128,
    AFFINE_MAP_BLOCK = 3 * MAPS_PER_TILE_BLOCK,
};

void video_copy(void *destination, const void *source, int size) {
    CpuFastSet(source, destination, size / 4);
}

static int map_block(int bg) {
    return (bg + 1) * MAPS_PER_TILE_BLOCK - 1;
}

static u16 *map_row(int bg, int row) {
    return (u16 *)(VRAM + map_block(bg) * MAP_BLOCK_SIZE) + row * MAP_COLUMNS;
}

static void load_tiles(int bg, const Art *art, int first_tile, int first_color) {
    video_copy(VRAM + bg * TILE_BLOCK_SIZE + first_tile * TILE_SIZE, art->tiles, art->tiles_size);
    video_copy(BG_PALETTE + first_color, art->palette, art->palette_size);
}

static void load_map(int bg, int top, const Art *art, int first_tile, int bank) {
    const u16 *entry = art->map;
    int columns = art->width / 8, rows = art->height / 8, base = first_tile | PALETTE_BANK(bank);
    for (int row = 0; row < rows; row++) {
        u16 *out = map_row(bg, top + row);
        for (int column = 0; column < columns; column++)
            out[column] = base + *entry++;
    }
}

static void start_layer(int bg, const Art *art, int priority) {
    static const u32 blank = 0;
    CpuFastSet(&blank, map_row(bg, 0), CPUSET_FILL | MAP_BLOCK_SIZE / 4);
    load_tiles(bg, art, 0, 16 * (bg + 1));
    BGCNT(bg) = priority | BGCNT_TILE_BLOCK(bg) | BGCNT_MAP_BLOCK(map_block(bg));
}

void video_reset(void) {
    DMACNT_H(STREAM_FLOOR) = 0;
    DMACNT_H(STREAM_SKY) = 0;
    DMACNT_H(STREAM_HAZE) = 0;
    DISPCNT = 0;
    BG_PALETTE[0] = 0;
    BLDCNT = 0;
    MOSAIC = 0;
    for (int bg = 0; bg < 4; bg++) {
        BGHOFS(bg) = 0;
        BGVOFS(bg) = 0;
    }
    start_layer(0, &font_art, 0);
}

void layer_load(int bg, const Art *art, int priority) {
    start_layer(bg, art, priority);
    load_map(bg, 0, art, 0, bg + 1);
}

void layer_load_affine(const Art *art, int priority) {
    int side = art->width / 8, strip = side * (art->height / 8);
    load_tiles(2, art, 0, AFFINE_FIRST_COLOR);
    for (int offset = 0; offset < side * side; offset += strip)
        video_copy(VRAM + AFFINE_MAP_BLOCK * MAP_BLOCK_SIZE + offset, art->map, strip);
    int size = 0;
    while (128 << size < art->width)
        size++;
    BGCNT(2) = priority | BGCNT_TILE_BLOCK(2) | BGCNT_MAP_BLOCK(AFFINE_MAP_BLOCK) | BGCNT_WRAP |
               BGCNT_SIZE(size);
}

void layer_set_priority(int bg, int priority) {
    BGCNT(bg) = (BGCNT(bg) & ~BGCNT_PRIORITY) | priority;
}

void text_write(int column, int row, TextStyle style, const char *text) {
    for (u16 *out = map_row(0, row) + column; *text; text++)
        *out++ = PALETTE_BANK(FONT_BANK) | (style + *text - ' ');
}

void text_centre(int row, TextStyle style, const char *text) {
    int length = 0;
    while (text[length])
        length++;
    text_write((TEXT_COLUMNS - length) / 2, row, style, text);
}

void text_number(int column, int row, u32 value, int digits) {
    char text[11];
    text_write(column, row, TEXT_PLAIN, format_number(text, value, digits) - digits);
}

void text_clear_row(int row, TextStyle style) {
    u32 two_spaces = (PALETTE_BANK(FONT_BANK) | style) * 0x10001;
    CpuFastSet(&two_spaces, map_row(0, row), CPUSET_FILL | MAP_COLUMNS / 2);
}

void text_picture(int row, const Art *art) {
    load_tiles(0, art, PICTURE_FIRST_TILE, 16 * PICTURE_BANK);
    load_map(0, row, art, PICTURE_FIRST_TILE, PICTURE_BANK);
}

void hblank_stream(int channel, volatile void *destination, const void *table, int entry_size) {
    bool words = entry_size % 4 == 0;
    u16 width = words ? DMA_WORDS : 0;
    DMACNT_H(channel) = 0;
    /* No HBlank DMA runs before line 0, so the CPU copies its entry. */
    for (int i = 0; i < entry_size / 2; i++)
        ((volatile u16 *)destination)[i] = ((const u16 *)table)[i];
    DMASAD(channel) = (u32)table + entry_size;
    DMADAD(channel) = (u32)destination;
    DMACNT_L(channel) = words ? entry_size / 4 : entry_size / 2;
    DMACNT_H(channel) = DMA_ENABLE | DMA_AT_HBLANK | DMA_REPEAT | DMA_RELOAD_DESTINATION | width;
}
