#ifndef CORE_PPU_RENDER_VECTOR_BACKGROUNDS_H
#define CORE_PPU_RENDER_VECTOR_BACKGROUNDS_H

#include "core/ppu/render/background.h"
#include "core/ppu/render/vector/texels.h"

/* `near` and `far` are rows of the map. The tiles before `first` come from `far`. `repeated` is the
 * part of its entry that a tile out of reach shows. */
ALWAYS_INLINE void fill_strip(const Scene *scene, const GbaBackground *bg, u32 near, u32 far,
                              u32 first, u16 repeated, int bpp) {
    Strip *strip = &scene->strips[bg->layer];
    Vec any = vec_zero();
    for (unsigned at = 0; at < STRIP_TILES; at += LANES32) {
        Vec passed = vec_greater32(vec_all32(first - at), vec_load(counting32));
        Vec entries = vec_select(passed, vec_load_16as32(scene->vram + far + 2 * at),
                                 vec_load_16as32(scene->vram + near + 2 * at));
        Vec banks = vec_and(entries, vec_all32(0xFu << ENTRY_BANK_SHIFT));
        banks = vec_or(banks, vec_right16(banks, 8));
        vec_store(strip->banks + at, vec_or(banks, vec_left32(banks, 16)));
        vec_store(strip->hflip + at, has32(entries, ENTRY_HFLIP));
        vec_store(strip->vflip + at, has32(entries, ENTRY_VFLIP));

        Vec tiles = vec_left32(vec_and(entries, vec_all32(ENTRY_TILE)), bpp == 4 ? 5 : 6);
        Vec unreachable = vec_greater32(tiles, vec_all32(SPRITE_TILES - 1 - bg->tiles));
        Vec instead = vec_and(entries, vec_all32(repeated));
        bool overruns = vec_any(unreachable);
        u32 offsets[LANES32];
        vec_store(offsets, vec_unless(tiles, unreachable));
        UNROLL
        for (int word = 0; word < 2 * bpp; word += 4) {
            Vec words[4];
            vec_load_transposed(scene->vram + bg->tiles + 4 * word, offsets, words);
            if (UNLIKELY(overruns)) {
                UNROLL
                for (int i = 0; i < 4; i++)
                    words[i] =
                        vec_select(unreachable, vec_or(instead, vec_left32(instead, 16)), words[i]);
            }
            UNROLL
            for (int i = 0; i < 4; i++) {
                vec_store(strip->words[word + i] + at, words[i]);
                any = vec_or(any, words[i]);
            }
        }
    }
    strip->empty = !vec_any(any);
}

ALWAYS_INLINE Vec strip_words(const Strip *strip, unsigned at, u32 y, unsigned half, unsigned bpp) {
    return vec_select(vec_load(strip->vflip + at),
                      vec_load(strip->words[(7 - y) * (bpp / 4) + half] + at),
                      vec_load(strip->words[y * (bpp / 4) + half] + at));
}

/* A line shows at most 31 tiles, so it is a rotation of a strip of 32: those from its first column
 * on in one block of the map, and those before it in the next. The strip's line is stored twice
 * over, and the plane starts where the scroll says. */
ALWAYS_INLINE bool fetch_text(const Scene *scene, const GbaBackground *bg, u8 **index, int bpp) {
    u32 x = (u32)(bg->x >> 8), y = (u32)(bg->y >> 8) & (u32)(bg->height - 1);
    u32 wide = (u32)(bg->width - MAP_BLOCK_TEXELS), first = wide ? x / 8 % STRIP_TILES : 0;
    u32 near = text_entry_offset(bg, x & wide, y);
    u16 repeated = unreachable_tile_data(scene->line, 0xFFFF);
    u64 key = (u64)(near | (x & wide) << 12) << 32 | bg->tiles | first << 8 | (repeated & 0x80u) |
              (u32)bpp;
    Strip *strip = &scene->strips[bg->layer];
    if (strip->key != key) {
        strip->key = key;
        fill_strip(scene, bg, near, text_entry_offset(bg, ~x & wide, y), first, repeated, bpp);
    }
    if (strip->empty)
        return false;

    u8 *plane = *index;
    UNROLL
    for (unsigned at = 0; at < STRIP_TILES; at += LANES32) {
        Vec words = strip_words(strip, at, y % 8, 0, (unsigned)bpp), pixels[2];
        Vec flip = vec_load(strip->hflip + at);
        if (bpp == 4)
            expand_4bpp(words, flip, vec_load(strip->banks + at), pixels);
        else
            expand_8bpp(words, strip_words(strip, at, y % 8, 1, 8), flip, pixels);
        UNROLL
        for (unsigned half = 0; half < 2; half++) {
            vec_store(plane + 8 * at + half * VEC_BYTES, pixels[half]);
            vec_store(plane + 8 * at + half * VEC_BYTES + PLANE_WIDTH, pixels[half]);
        }
    }
    *index = plane + x % MAP_BLOCK_TEXELS;
    return true;
}

static inline bool only_scrolls(const GbaBackground *bg) {
    return bg->dx == ONE_TEXEL && bg->dy == 0;
}

/* These three fill the span, and may write to either side of it. */
static void copy_affine(const Scene *scene, const GbaBackground *bg, u8 **index) {
    u32 last = (u32)bg->width - 1, x = (u32)(bg->x >> 8), y = (u32)(bg->y >> 8) & last;
    const u8 *entries = scene->vram + bg->map + y / 8 * ((u32)bg->width / 8);
    const u8 *rows = scene->vram + bg->tiles + y % 8 * 8;
    u8 *plane = *index;
    for (u32 column = 0; column < PLANE_WIDTH; column += 8)
        memcpy(plane + column, rows + 64 * entries[((x + column) & last) / 8], 8);
    *index = plane + x % 8;
}

static void sample_affine(const Scene *scene, const GbaBackground *bg, Columns span, u8 *plane) {
    Walk across = start_walk(bg->x, bg->dx), down = start_walk(bg->y, bg->dy);
    Vec last = vec_all16((u32)bg->width - 1), row_size = vec_all16((u32)bg->width / 8);
    const u8 *map = scene->vram + bg->map, *tiles = scene->vram + bg->tiles;
    u16 entries[GBA_WIDTH], places[GBA_WIDTH];
    for (i32 column = 0; column < GBA_WIDTH; column += LANES16) {
        Vec columns = columns_from(column);
        Vec x = vec_and(walk_to(&across, columns), last),
            y = vec_and(walk_to(&down, columns), last);
        vec_store(entries + column,
                  vec_add16(vec_mul16(vec_right16(y, 3), row_size), vec_right16(x, 3)));
        vec_store(places + column, place_in_tile(x, y));
    }
    for (size_t column = (size_t)(span.start & -16); column < (size_t)span.end; column += 16) {
        UNROLL
        for (size_t i = 0; i < 16; i++)
            plane[column + i] = tiles[(size_t)map[entries[column + i]] * 64 + places[column + i]];
    }
}

ALWAYS_INLINE void sample_bitmap(const Scene *scene, const GbaBackground *bg, Columns span, u8 *out,
                                 unsigned size) {
    const u8 *bitmap = scene->vram + bg->tiles;
    if (only_scrolls(bg)) {
        i32 first = (bg->y >> 8) * bg->width + (bg->x >> 8) + span.start;
        memcpy(out + size * (u32)span.start, bitmap + size * (u32)first,
               size * (u32)(span.end - span.start));
        return;
    }
    Walk across = start_walk(bg->x, bg->dx), down = start_walk(bg->y, bg->dy);
    u16 places[GBA_WIDTH];
    for (i32 column = 0; column < GBA_WIDTH; column += LANES16) {
        Vec columns = columns_from(column);
        Vec place = vec_add16(vec_mul16(walk_to(&down, columns), vec_all16((u32)bg->width)),
                              walk_to(&across, columns));
        Vec inside = vec_unless(vec_greater16(vec_all16((u32)span.end), columns),
                                vec_greater16(vec_all16((u32)span.start), columns));
        vec_store(places + column, vec_and(place, inside));
    }
    for (size_t column = (size_t)(span.start & -16); column < (size_t)span.end; column += 16)
        look_up16(bitmap, places + column, size, out + size * column);
}

static bool fetch_transformed(const Scene *scene, const GbaBackground *bg, u8 **index,
                              u16 *colors) {
    Columns span = {0, GBA_WIDTH};
    if (!bg->wraps) {
        clip_span(&span, bg->x, bg->dx, bg->width);
        clip_span(&span, bg->y, bg->dy, bg->height);
        if (span.start >= span.end)
            return false;
    }
    if (bg->kind == GBA_BACKGROUND_AFFINE && only_scrolls(bg)) {
        copy_affine(scene, bg, index);
    } else if (bg->kind == GBA_BACKGROUND_AFFINE) {
        sample_affine(scene, bg, span, *index);
    } else if (bg->bpp == 8) {
        sample_bitmap(scene, bg, span, *index, 1);
    } else {
        sample_bitmap(scene, bg, span, (u8 *)colors, 2);
        for (unsigned x = 0; x < PLANE_WIDTH; x += VEC_BYTES)
            vec_store(*index + x, vec_all8(1));
    }
    if (span.start > 0)
        memset(*index, 0, (u32)span.start);
    if (span.end < GBA_WIDTH)
        memset(*index + span.end, 0, GBA_WIDTH - (u32)span.end);
    return true;
}

static bool fetch_background(const Scene *scene, const GbaBackground *bg, u8 **index, u16 *colors) {
    if (bg->kind != GBA_BACKGROUND_TEXT)
        return fetch_transformed(scene, bg, index, colors);
    return bg->bpp == 4 ? fetch_text(scene, bg, index, 4) : fetch_text(scene, bg, index, 8);
}

#endif
