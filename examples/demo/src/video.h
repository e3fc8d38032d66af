/* Backgrounds, text and per-line effects.
 *
 * Background n owns tile block n, with its map in the block's last 2 KiB, and palette bank n + 1.
 * BG0 is the text. An affine BG2 has its map in tile block 3 and its colours from entry 128.
 * Scenes draw straight into video memory, and finish within VBlank. */
#pragma once

#include "hardware.h"

/* A picture, as art/export.py writes it. */
typedef struct {
    u16 width, height;
    u16 palette_size, tiles_size; /* in bytes */
    const u16 *palette;
    const u8 *tiles;
    const void *map; /* backgrounds only */
} Art;

enum { TEXT_COLUMNS = 30, TEXT_ROWS = 20 };

/* The first tile of each of the font's two sets. */
typedef enum { TEXT_PLAIN = 0, TEXT_BAND = 64 } TextStyle;

/* Both addresses are word-aligned, and the size is a multiple of 32 bytes. */
void video_copy(void *destination, const void *source, int size);
/* Turns the screen black, and undoes all that a scene may have set. */
void video_reset(void);

void layer_load(int bg, const Art *art, int priority);
/* Loads BG2. A picture that is wider than tall is repeated down the square map. */
void layer_load_affine(const Art *art, int priority);
void layer_set_priority(int bg, int priority);

void text_write(int column, int row, TextStyle style, const char *text);
void text_centre(int row, TextStyle style, const char *text);
void text_number(int column, int row, u32 value, int digits);
void text_clear_row(int row, TextStyle style);
/* Shows a screen-wide picture on the text layer. */
void text_picture(int row, const Art *art);

/* DMA channels for hblank_stream. Channel 1 feeds the drums. */
enum { STREAM_FLOOR = 0, STREAM_SKY = 2, STREAM_HAZE = 3 };

/* Has DMA copy entry n of a table to the destination before line n, for one frame. */
void hblank_stream(int channel, volatile void *destination, const void *table, int entry_size);
