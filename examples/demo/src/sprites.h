/* Sprites. A scene loads its pictures once, then lists its sprites each frame, front to back. */
#pragma once

#include "video.h"

typedef struct {
    u8 width, height;
    u16 tile_and_bank;
} Sprite;

/* How to draw a sprite: attribute 0's bits in the low half, attribute 1's in the high half. */
enum {
    SPRITE_DOUBLE_SIZE = ATTR0_DOUBLE_SIZE,
    SPRITE_BLENDED = ATTR0_BLENDED,
    SPRITE_WINDOW = ATTR0_WINDOW,
    SPRITE_MOSAIC = ATTR0_MOSAIC,
    SPRITE_FLIP_X = ATTR1_FLIP_X << 16,
    SPRITE_FLIP_Y = ATTR1_FLIP_Y << 16,
};

/* Forgets every loaded picture. */
void sprites_reset(void);
/* Gives a picture the next free tiles, in 1D order, and a palette bank. */
Sprite sprite_load(const Art *art);
/* The same, with the rows of tiles 32 apart for 2D mapping, starting at the given tile. */
Sprite sprite_load_2d(const Art *art, int tile);
/* The half-size version that follows a picture exported in several sizes. */
Sprite sprite_halved(Sprite sprite);

/* Takes the frame's next matrix, and returns the flags that make a sprite use it. */
u32 sprite_matrix(Matrix matrix);
/* Takes the frame's next OAM entry. (x, y) is the sprite's centre. */
void sprite_draw(Sprite sprite, int x, int y, int priority, u32 flags);
/* Hides the entries that this frame has not used. */
void sprites_finish(void);
