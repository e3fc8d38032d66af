#ifndef CORE_PPU_RENDER_VECTOR_SPRITES_H
#define CORE_PPU_RENDER_VECTOR_SPRITES_H

#include "core/ppu/render/vector/texels.h"

/* Merges a vector of texels that starts at column `x` into the sprite line, up to column `end`.
 * Where all of the line's sprites are `alike`, the first one that is opaque wins. */
ALWAYS_INLINE void plot_texels(const Scene *scene, const SpriteRow *row, Vec texels, i32 x, i32 end,
                               Planes *planes, bool alike) {
    u8 *indices = planes->index[GBA_LAYER_SPRITES] + x, *all_flags = planes->sprite_flags + x;
    Vec inside = first_bytes(MIN(end - x, VEC_BYTES)), index = vec_load(indices);
    Vec vacant = vec_equal8(index, vec_zero());
    if (alike) {
        vec_store(indices, vec_or(index, vec_and(vec_and(texels, inside), vacant)));
        return;
    }
    Vec clear = vec_equal8(texels, vec_zero());
    if (UNLIKELY(row->sprite->mode == SPRITE_MODE_WINDOW)) {
        u8 *window = planes->sprite_window + x;
        vec_store(window, vec_or(vec_load(window), vec_and(texels, inside)));
        inside = vec_and(inside, clear);
    }

    u8 own = row->flags;
    Vec flags = vec_load(all_flags);
    Vec better = vec_greater8(flags, vec_all8(own | SPRITE_SEMI | SPRITE_MOSAIC));
    Vec takes = vec_and(inside, vec_or(better, vacant));
    Vec paints = vec_unless(takes, clear);
    Vec changed_flags = vec_or(paints, vec_unless(takes, vec_all8(SPRITE_SEMI)));
    vec_store(indices, vec_select(paints, texels, index));
    vec_store(all_flags, vec_xor(flags, vec_and(vec_xor(flags, vec_all8(own)), changed_flags)));
    if (UNLIKELY(scene->names_sprites)) {
        u8 *numbers = planes->sprite_number + x;
        vec_store(numbers, vec_select(paints, vec_all8(row->number), vec_load(numbers)));
    }
}

/* A vector of the texels in row `y` of the image, from the column of tiles `first` on. */
ALWAYS_INLINE Vec fetch_texels(const Scene *scene, const GbaSprite *sprite,
                               const SpriteLayout *layout, u32 y, u32 first) {
    static const u8 unreachable[8] = {0};
    u32 start = layout->first + y / 8 * layout->row_stride + y % 8 * sprite->bpp;
    u32 fixed = start % SPRITE_VRAM_SIZE & ~layout->row_mask;
    u32 step = layout->tile_size;
    if (sprite->hflip)
        first = (u32)sprite->width / 8 - 1 - first;
    start += first * step;
    step = sprite->hflip ? 0 - step : step;
    const u8 *tiles[VEC_BYTES / 8];
    UNROLL
    for (u32 i = 0; i < COUNT_OF(tiles); i++, start += step) {
        u32 offset = fixed | (start & layout->row_mask);
        tiles[i] = offset < layout->reachable ? unreachable : scene->vram + SPRITE_TILES + offset;
    }
    Vec flip = vec_all8(0u - sprite->hflip), texels[2];
    if (sprite->bpp == 4)
        expand_4bpp(vec_load_words(tiles, 0), flip, vec_all8(sprite->bank * 16u), texels);
    else
        expand_8bpp(vec_load_words(tiles, 0), vec_load_words(tiles, 4), flip, texels);
    return texels[0];
}

ALWAYS_INLINE void fetch_regular(const Scene *scene, const SpriteRow *row, Planes *planes,
                                 bool alike) {
    const GbaSprite *sprite = row->sprite;
    SpriteLayout layout = sprite_layout(sprite, row->dispcnt);
    u32 y = (u32)(sprite->vflip ? sprite->height - 1 - row->row : row->row);
    for (i32 x = sprite->x, end = row->end; x < end; x += VEC_BYTES)
        plot_texels(scene, row, fetch_texels(scene, sprite, &layout, y, (u32)(x - sprite->x) / 8),
                    x, end, planes, alike);
}

/* sprite_tile_offset plus `places`, given the rows' starts and the columns' offsets. */
ALWAYS_INLINE Vec sprite_offsets(const SpriteLayout *layout, Vec starts, Vec columns, Vec places) {
    Vec wraps = vec_all16(layout->row_mask);
    Vec tiles = vec_or(vec_unless(starts, wraps), vec_and(vec_add16(starts, columns), wraps));
    return vec_and(vec_add16(tiles, places), vec_all16(SPRITE_VRAM_SIZE - 1));
}

/* The offsets of texels (x, y), in 16-bit lanes. Those outside the image are meaningless. */
ALWAYS_INLINE Vec texel_offsets(const SpriteLayout *layout, unsigned bpp, Vec x, Vec y) {
    Vec starts = vec_add16(vec_all16(layout->first),
                           vec_mul16(vec_right16(y, 3), vec_all16(layout->row_stride)));
    Vec columns = vec_mul16(vec_right16(x, 3), vec_all16(layout->tile_size));
    Vec places = place_in_tile(x, y);
    return sprite_offsets(layout, starts, columns, bpp == 4 ? vec_right16(places, 1) : places);
}

/* These two fill the span of an affine sprite, whose column 0 would show the point. */
ALWAYS_INLINE void fetch_stretched(const Scene *scene, const SpriteRow *row, Columns span,
                                   i32 point_x, i32 point_y, Planes *planes, bool alike) {
    const GbaSprite *sprite = row->sprite;
    SpriteLayout layout = sprite_layout(sprite, row->dispcnt);
    enum { WIDEST_IMAGE = 64 };
    _Alignas(32) u8 room[STRETCH_MARGIN + WIDEST_IMAGE + STRETCH_MARGIN];
    u8 *texels = room + STRETCH_MARGIN;
    for (u32 x = 0; x < (u32)sprite->width; x += VEC_BYTES)
        vec_store(texels + x, fetch_texels(scene, sprite, &layout, (u32)point_y >> 8, x / 8));
    for (i32 x = span.start, step = sprite->pa; x < span.end; x += VEC_BYTES)
        plot_texels(scene, row, stretch(texels, point_x + step * x, step), x, span.end, planes,
                    alike);
}

static void fetch_turned(const Scene *scene, const SpriteRow *row, Columns span, i32 point_x,
                         i32 point_y, Planes *planes, bool alike) {
    const GbaSprite *sprite = row->sprite;
    const SpriteLayout layout = sprite_layout(sprite, row->dispcnt);
    Walk across = start_walk(point_x, sprite->pa), down = start_walk(point_y, sprite->pc);

    enum { WIDEST_BOX = 128 };
    u16 offsets[WIDEST_BOX];
    u8 bytes[WIDEST_BOX], low_bits[WIDEST_BOX], high_bits[WIDEST_BOX];
    i32 count = span.end - span.start;
    for (i32 i = 0; i < count; i += VEC_BYTES) {
        Vec odd[2], reachable[2];
        UNROLL
        for (i32 half = 0; half < 2; half++) {
            Vec columns = columns_from(span.start + i + half * LANES16),
                x = walk_to(&across, columns);
            Vec at = texel_offsets(&layout, sprite->bpp, x, walk_to(&down, columns));
            vec_store(offsets + i + half * LANES16, at);
            odd[half] = vec_and(x, vec_all16(1));
            reachable[half] =
                vec_unless(vec_all16(0xFF), vec_greater16(vec_all16(layout.reachable), at));
        }
        /* Which bits of its byte each texel is. */
        Vec all = vec_narrow16(reachable[0], reachable[1]);
        Vec high = vec_equal8(vec_narrow16(odd[0], odd[1]), vec_all8(sprite->bpp == 4 ? 1 : 2));
        vec_store(high_bits + i, vec_and(vec_and(all, high), vec_all8(0xF0)));
        vec_store(low_bits + i, vec_and(vec_unless(all, high), vec_all8((1u << sprite->bpp) - 1)));
    }
    for (i32 i = 0; i < count; i += 16)
        look_up16(scene->vram + SPRITE_TILES, offsets + i, 1, bytes + i);

    Vec banks = vec_all8(sprite->bpp == 4 ? sprite->bank * 16u : 0);
    for (i32 i = 0; i < count; i += VEC_BYTES) {
        Vec values = vec_or(vec_and(vec_load(bytes + i), vec_load(low_bits + i)),
                            vec_right16(vec_and(vec_load(bytes + i), vec_load(high_bits + i)), 4));
        plot_texels(scene, row, add_banks(values, banks), span.start + i, span.end, planes, alike);
    }
}

/* False if the line misses the image. */
NOINLINE static bool fetch_affine(const Scene *scene, const SpriteRow *row, Planes *planes,
                                  bool alike) {
    const GbaSprite *sprite = row->sprite;
    i32 point_x, point_y;
    sprite_point(sprite, -sprite->x, row->row, &point_x, &point_y);
    Columns span = {row->start, row->end};
    clip_span(&span, point_y, sprite->pc, sprite->height);
    if (span.start < span.end)
        clip_span(&span, point_x, sprite->pa, sprite->width);
    if (span.start >= span.end)
        return false;
    if (only_stretches(sprite->pa, sprite->pc))
        fetch_stretched(scene, row, span, point_x, point_y, planes, alike);
    else
        fetch_turned(scene, row, span, point_x, point_y, planes, alike);
    return true;
}

static void fetch_sprites(const Scene *scene, const SpriteRow *rows, unsigned count,
                          Planes *planes) {
    unsigned priorities = planes->sprite_priorities;
    bool alike = count && !(priorities & (priorities - 1)) && !planes->sprite_kinds &&
                 !planes->has_sprite_window && !scene->names_sprites;
    fill_plane(planes->index[GBA_LAYER_SPRITES], 0);
    fill_plane(planes->sprite_flags, alike ? rows->flags : 0);
    if (planes->has_sprite_window)
        fill_plane(planes->sprite_window, 0);
    bool any = false;
    for (const SpriteRow *row = rows; row < rows + count; row++) {
        if (row->sprite->affine) {
            any |= fetch_affine(scene, row, planes, alike);
        } else {
            fetch_regular(scene, row, planes, alike);
            any = true;
        }
    }
    if (!any)
        planes->present &= ~LAYER_SPRITES;
}

#endif
