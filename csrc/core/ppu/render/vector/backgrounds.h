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

/* Much of a map that holds a score or a text is one blank tile, over and over. */
ALWAYS_INLINE bool rows_are_blank(const Scene *scene, const GbaBackground *bg, u32 near, u32 far) {
    u16 entry = load16(scene->vram + near);
    u32 tile = bg->tiles + (entry & ENTRY_TILE) * tile_size(bg);
    Vec any = vec_zero();
    UNROLL
    for (unsigned at = 0; at < MAP_ROW_SIZE; at += VEC_BYTES)
        any = vec_or(any, vec_or(vec_xor(vec_load(scene->vram + near + at), vec_all16(entry)),
                                 vec_xor(vec_load(scene->vram + far + at), vec_all16(entry))));
    if (vec_any(any) || tile >= SPRITE_TILES)
        return false;
    for (u32 at = 0; at < tile_size(bg); at += VEC_BYTES)
        any = vec_or(any, vec_load(scene->vram + tile + at));
    return !vec_any(any);
}

/* A line shows at most 31 tiles, so it is a rotation of a strip of 32: those from its first column
 * on in one block of the map, and those before it in the next. */
NOINLINE static void renew_strip(const Scene *scene, unsigned layer, u32 x, u32 y) {
    GbaBackground bg = describe_background(scene->line, scene->y, layer);
    u32 wide = (u32)(bg.width - MAP_BLOCK_TEXELS), first = wide ? x / 8 % STRIP_TILES : 0;
    y &= (u32)(bg.height - 1);
    u32 near = text_entry_offset(&bg, x & wide, y), far = text_entry_offset(&bg, ~x & wide, y);
    u16 repeated = unreachable_tile_data(scene->line, 0xFFFF);
    if (rows_are_blank(scene, &bg, near, far))
        scene->strips[layer].empty = true;
    else if (bg.bpp == 4)
        fill_strip(scene, &bg, near, far, first, repeated, 4);
    else
        fill_strip(scene, &bg, near, far, first, repeated, 8);
}

/* The strip's line is stored twice over, so that the plane can start where the scroll says. */
ALWAYS_INLINE void expand_strip(const Strip *strip, u32 y, u8 *plane, int bpp) {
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
}

/* The line of a text background that begins with texel (x, y). */
ALWAYS_INLINE bool fetch_text_from(const Scene *scene, unsigned layer, u32 x, u32 y, u8 **index) {
    u16 bgcnt = bgcnt_of(scene->line->io, layer);
    u64 key = (u64)(y / 8 % 64 << 6 | (bgcnt & BGCNT_WIDE ? x / 8 % 64 : 0)) << 32 |
              line_layers(scene->line) << 17 | 1 << 16 | bgcnt;
    Strip *strip = &scene->strips[layer];
    if (strip->key != key) {
        strip->key = key;
        renew_strip(scene, layer, x, y);
    }
    if (strip->empty)
        return false;
    if (bgcnt & BGCNT_8BPP)
        expand_strip(strip, y, *index, 8);
    else
        expand_strip(strip, y, *index, 4);
    *index += x % MAP_BLOCK_TEXELS;
    return true;
}

static bool fetch_text(const Scene *scene, unsigned layer, u8 **index) {
    return fetch_text_from(scene, layer, (u32)text_left(scene->line, layer),
                           (u32)text_top(scene->line, scene->y, layer), index);
}

static inline bool only_scrolls(const GbaBackground *bg) {
    return bg->dx == ONE_TEXEL && bg->dy == 0;
}

/* Copies the line's row of at least `count` tiles of an affine background, from a column of tiles
 * on. */
ALWAYS_INLINE void copy_tiles(const Scene *scene, const GbaBackground *bg, size_t column,
                              size_t count, u8 *out) {
    size_t last = (size_t)bg->width / 8 - 1, y = (u32)(bg->y >> 8) & ((u32)bg->width - 1);
    const u8 *entries = scene->vram + bg->map + y / 8 * (last + 1);
    const u8 *rows = scene->vram + bg->tiles + y % 8 * 8;
    for (size_t done = 0; done < count; done += 8) {
        UNROLL
        for (size_t i = 0; i < 8; i++)
            memcpy(out + 8 * (done + i), rows + 64 * (size_t)entries[(column + done + i) & last],
                   8);
    }
}

/* These four fill the span, and may write to either side of it. */
static void copy_affine(const Scene *scene, const GbaBackground *bg, u8 **index) {
    u32 x = (u32)(bg->x >> 8);
    copy_tiles(scene, bg, x / 8, PLANE_WIDTH / 8, *index);
    *index += x % 8;
}

static void stretch_affine(const Scene *scene, const GbaBackground *bg, Columns span, u8 *plane) {
    u8 room[STRETCH_MARGIN + PLANE_WIDTH * LONGEST_STRETCH / ONE_TEXEL + STRETCH_MARGIN];
    i32 step = bg->dx, first = bg->x + step * span.start, last = bg->x + step * (span.end - 1);
    i32 left = MIN(first, last) >> 11, right = MAX(first, last) >> 11; /* in tiles */
    copy_tiles(scene, bg, (u32)left, (u32)(right - left + 1), room + STRETCH_MARGIN);
    first -= left * 8 * ONE_TEXEL;
    for (i32 x = span.start; x < span.end; x += VEC_BYTES, first += VEC_BYTES * step)
        vec_store(plane + x, stretch(room + STRETCH_MARGIN, first, step));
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
    } else if (bg->kind == GBA_BACKGROUND_AFFINE && only_stretches(bg->dx, bg->dy)) {
        stretch_affine(scene, bg, span, *index);
    } else if (bg->kind == GBA_BACKGROUND_AFFINE) {
        sample_affine(scene, bg, span, *index);
    } else if (bg->bpp == 8) {
        sample_bitmap(scene, bg, span, *index, 1);
    } else {
        sample_bitmap(scene, bg, span, (u8 *)colors, 2);
        fill_plane(*index, 1);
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
    return fetch_text_from(scene, bg->layer, (u32)(bg->x >> 8), (u32)(bg->y >> 8), index);
}

#endif
