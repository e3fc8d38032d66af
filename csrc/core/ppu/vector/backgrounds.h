#ifndef CORE_PPU_VECTOR_BACKGROUNDS_H
#define CORE_PPU_VECTOR_BACKGROUNDS_H

#include "core/ppu/background.h"
#include "core/ppu/vector/texels.h"

enum { ROW_TILES = MAP_BLOCK_TEXELS / 8, ROW_VECTORS = ROW_TILES / LANES32 };

/* A line shows at most 31 tiles, so it is a rotation of one row of 32: those from its first column
 * on in one block of the map, and those before it in the next. That row is fetched in the map's
 * order and stored twice, and the plane starts where the scroll says. */
ALWAYS_INLINE bool fetch_text(const Scene *scene, const GbaBackground *bg, u8 **index, int bpp) {
    u32 x = (u32)(bg->x >> 8), y = (u32)(bg->y >> 8) & (u32)(bg->height - 1);
    u32 block = x & (u32)(bg->width - MAP_BLOCK_TEXELS);
    const u8 *near = scene->vram + text_entry_offset(bg, block, y);
    const u8 *far = scene->vram + text_entry_offset(bg, block ^ (u32)(bg->width - 256), y);
    const u8 *tiles = scene->vram + bg->tiles;
    int row_shift = bpp == 4 ? 2 : 3, tile_shift = row_shift + 3;
    bool may_overrun = bg->tiles + ((ENTRY_TILE + 1u) << tile_shift) > SPRITE_TILES;

    Vec entries[ROW_VECTORS], rows[ROW_VECTORS][2], any = vec_zero();
    for (unsigned i = 0; i < ROW_VECTORS; i++) {
        Vec passed =
            vec_greater32(vec_all32(x / 8 % ROW_TILES - i * LANES32), vec_load(counting32));
        Vec entry = entries[i] = vec_select(passed, vec_load_16as32(far + 2 * LANES32 * i),
                                            vec_load_16as32(near + 2 * LANES32 * i));
        Vec row = vec_xor(vec_all32(y % 8 << row_shift),
                          vec_and(has32(entry, ENTRY_VFLIP), vec_all32(7u << row_shift)));
        Vec offsets = vec_or(vec_left32(vec_and(entry, vec_all32(ENTRY_TILE)), tile_shift), row);
        Vec unreachable = vec_zero();
        if (may_overrun) {
            unreachable = vec_greater32(offsets, vec_all32(SPRITE_TILES - 1 - bg->tiles));
            offsets = vec_unless(offsets, unreachable);
        }
        for (int half = 0; half < bpp / 4; half++) {
            rows[i][half] = vec_gather32(tiles + 4 * half, offsets);
            if (may_overrun && UNLIKELY(vec_any(unreachable))) {
                Vec data = vec_and(entry, vec_all32(unreachable_tile_data(scene->line, 0xFFFF)));
                rows[i][half] =
                    vec_select(unreachable, vec_or(data, vec_left32(data, 16)), rows[i][half]);
            }
            any = vec_or(any, rows[i][half]);
        }
    }
    if (!vec_any(any))
        return false;

    u8 *plane = *index;
    for (unsigned i = 0; i < ROW_VECTORS; i++) {
        Vec flip = has32(entries[i], ENTRY_HFLIP), pixels[2];
        if (bpp == 4) {
            Vec banks = vec_and(entries[i], vec_all32(0xFu << ENTRY_BANK_SHIFT));
            banks = vec_or(banks, vec_right16(banks, 8));
            expand_4bpp(rows[i][0], flip, vec_or(banks, vec_left32(banks, 16)), pixels);
        } else {
            expand_8bpp(rows[i][0], rows[i][1], flip, pixels);
        }
        for (unsigned half = 0; half < 2; half++) {
            vec_store(plane + (2 * i + half) * VEC_BYTES, pixels[half]);
            vec_store(plane + (2 * i + half) * VEC_BYTES + PLANE_WIDTH, pixels[half]);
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

static void sample_affine(const Scene *scene, const GbaBackground *bg, Span span, u8 *plane) {
    Walk across = start_walk(bg->x, bg->dx), down = start_walk(bg->y, bg->dy);
    Vec last = vec_all16((u32)bg->width - 1), row_size = vec_all16((u32)bg->width / 8);
    const u8 *map = scene->vram + bg->map, *tiles = scene->vram + bg->tiles;
    i32 start = span.start & -LANES16;
    /* Two passes, so that the look-ups of each overlap in time. */
    Vec offsets[GBA_WIDTH / LANES16];
    for (i32 column = start; column < span.end; column += LANES16) {
        Vec columns = columns_from(column);
        Vec x = vec_and(walk_to(&across, columns), last),
            y = vec_and(walk_to(&down, columns), last);
        Vec entries = vec_add16(vec_mul16(vec_right16(y, 3), row_size), vec_right16(x, 3));
        offsets[(u32)column / LANES16] =
            vec_or(vec_left16(vec_lookup(map, entries, 1), 6), place_in_tile(x, y));
    }
    for (i32 column = start; column < span.end; column += LANES16)
        vec_store_16as8(plane + column, vec_lookup(tiles, offsets[(u32)column / LANES16], 1));
}

ALWAYS_INLINE void sample_bitmap(const Scene *scene, const GbaBackground *bg, Span span, u8 *out,
                                 unsigned size) {
    const u8 *bitmap = scene->vram + bg->tiles;
    if (only_scrolls(bg)) {
        i32 first = (bg->y >> 8) * bg->width + (bg->x >> 8) + span.start;
        memcpy(out + size * (u32)span.start, bitmap + size * (u32)first,
               size * (u32)(span.end - span.start));
        return;
    }
    Walk across = start_walk(bg->x, bg->dx), down = start_walk(bg->y, bg->dy);
    for (i32 column = span.start & -LANES16; column < span.end; column += LANES16) {
        Vec columns = columns_from(column);
        Vec places = vec_add16(vec_mul16(walk_to(&down, columns), vec_all16((u32)bg->width)),
                               walk_to(&across, columns));
        Vec inside = vec_unless(vec_greater16(vec_all16((u32)span.end), columns),
                                vec_greater16(vec_all16((u32)span.start), columns));
        Vec texels = vec_lookup(bitmap, vec_and(places, inside), size);
        if (size == 2)
            vec_store(out + 2 * column, texels);
        else
            vec_store_16as8(out + column, texels);
    }
}

static bool fetch_transformed(const Scene *scene, const GbaBackground *bg, u8 **index,
                              u16 *colors) {
    Span span = {0, GBA_WIDTH};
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
