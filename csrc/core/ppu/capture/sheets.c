/* Pictures of video memory rather than of the screen: maps, sprites and tiles. */
#include <stdlib.h>

#include "core/ppu/capture/replay.h"
#include "core/ppu/render/background.h"

enum { OPAQUE_BIT = 0x8000 };

static u16 texel_color(const Scene *scene, const GbaTexel *texel) {
    if (!texel->opaque)
        return 0;
    return OPAQUE_BIT | (texel->index < 0 ? (u16)texel->value
                                          : palette_color(scene->palette, (u32)texel->index));
}

bool gba_draw_map(const GbaRecording *recording, unsigned y, unsigned layer, u16 *out) {
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    const Scene *scene = replay_line(replay, y);
    GbaBackground bg = describe_background(scene->line, y, layer);
    for (i32 row = 0; row < bg.height; row++) {
        for (i32 column = 0; column < bg.width; column++) {
            GbaTexel texel = background_texel(scene, &bg, column * ONE_TEXEL, row * ONE_TEXEL);
            *out++ = texel_color(scene, &texel);
        }
    }
    free(replay);
    return true;
}

bool gba_draw_sprite(const GbaRecording *recording, unsigned y, unsigned number, u16 *out) {
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    const Scene *scene = replay_line(replay, y);
    const GbaSprite *sprite = &scene->sprites->sprites[number];
    for (i32 row = 0; row < sprite->height; row++) {
        for (i32 column = 0; column < sprite->width; column++) {
            GbaTexel texel = sprite_texel(scene, sprite, column * ONE_TEXEL, row * ONE_TEXEL);
            *out++ = texel_color(scene, &texel);
        }
    }
    free(replay);
    return true;
}

void gba_decode_tiles(const u8 *data, size_t count, unsigned bpp, u8 *values) {
    for (; count--; data += 8 * bpp) {
        for (u32 i = 0; i < 64; i++) {
            u32 bit = texel_bit(i % 8, i / 8, bpp);
            *values++ = (u8)bits(data[bit / 8], bit % 8, bpp);
        }
    }
}

static void note_bank(GbaTexel texel, u8 *banks) {
    if (!texel.unreachable)
        banks[texel.tile_offset / SPRITE_TILE_UNIT] = (u8)bits((u32)texel.index, 4, 4);
}

bool gba_tile_banks(const GbaRecording *recording, unsigned y, u8 *banks) {
    enum { TILE = 8 * ONE_TEXEL };
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    const Scene *scene = replay_line(replay, y);
    memset(banks, 0, GBA_VRAM_SIZE / SPRITE_TILE_UNIT);
    /* The last to use a tile decides: a background that is on, and the sprite in front. */
    for (unsigned i = 0; i < 8; i++) {
        GbaBackground bg = describe_background(scene->line, y, i % 4);
        for (i32 n = 0; bg.bpp == 4 && bg.enabled == i / 4 && n < bg.width * bg.height / 64; n++)
            note_bank(
                background_texel(scene, &bg, n % (bg.width / 8) * TILE, n / (bg.width / 8) * TILE),
                banks);
    }
    for (unsigned number = GBA_SPRITES; number--;) {
        const GbaSprite *sprite = &scene->sprites->sprites[number];
        i32 across = sprite->width / 8;
        for (i32 n = 0; sprite->visible && sprite->bpp == 4 && n < across * sprite->height / 8; n++)
            note_bank(sprite_texel(scene, sprite, n % across * TILE, n / across * TILE), banks);
    }
    free(replay);
    return true;
}
