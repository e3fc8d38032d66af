#ifndef CORE_PPU_RENDER_VECTOR_SPRITES_H
#define CORE_PPU_RENDER_VECTOR_SPRITES_H

#include "core/ppu/render/vector/texels.h"

/* Merges a vector of texels that starts at column `x` into the sprite line, up to column `end`. */
ALWAYS_INLINE void plot_texels(const Scene *scene, const SpriteRow *row, Vec texels, i32 x, i32 end,
                               Planes *planes) {
    u8 *indices = planes->index[GBA_LAYER_SPRITES] + x, *all_flags = planes->sprite_flags + x;
    Vec inside = vec_greater8(vec_all8((u32)MIN(end - x, VEC_BYTES)), vec_load(counting));
    Vec clear = vec_equal8(texels, vec_zero());
    if (UNLIKELY(row->sprite->mode == SPRITE_MODE_WINDOW)) {
        u8 *window = planes->sprite_window + x;
        vec_store(window, vec_or(vec_load(window), vec_and(texels, inside)));
        inside = vec_and(inside, clear);
    }

    u8 own = sprite_flags(row->sprite);
    Vec index = vec_load(indices), flags = vec_load(all_flags);
    Vec better = vec_greater8(flags, vec_all8(own | SPRITE_SEMI | SPRITE_MOSAIC));
    Vec takes = vec_and(inside, vec_or(better, vec_equal8(index, vec_zero())));
    Vec paints = vec_unless(takes, clear);
    Vec changed_flags = vec_or(paints, vec_unless(takes, vec_all8(SPRITE_SEMI)));
    vec_store(indices, vec_select(paints, texels, index));
    vec_store(all_flags, vec_xor(flags, vec_and(vec_xor(flags, vec_all8(own)), changed_flags)));
    if (UNLIKELY(scene->names_sprites)) {
        u8 *numbers = planes->sprite_number + x;
        vec_store(numbers, vec_select(paints, vec_all8(row->number), vec_load(numbers)));
    }
}

/* sprite_tile_offset plus `places`, given the rows' starts and the columns' offsets. */
ALWAYS_INLINE Vec sprite_offsets(const SpriteLayout *layout, Vec starts, Vec columns, Vec places) {
    Vec wraps = vec_all16(layout->row_mask);
    Vec tiles = vec_or(vec_unless(starts, wraps), vec_and(vec_add16(starts, columns), wraps));
    return vec_and(vec_add16(tiles, places), vec_all16(SPRITE_VRAM_SIZE - 1));
}

ALWAYS_INLINE Vec gather_rows(const Scene *scene, const SpriteLayout *layout, Vec offsets) {
    return vec_unless(vec_gather32(scene->vram + SPRITE_TILES, offsets),
                      vec_greater32(vec_all32(layout->reachable), offsets));
}

ALWAYS_INLINE void fetch_regular(const Scene *scene, const SpriteRow *row,
                                 const SpriteLayout *layout, Planes *planes) {
    const GbaSprite *sprite = row->sprite;
    u32 y = (u32)(sprite->vflip ? sprite->height - 1 - row->row : row->row);
    Vec start = vec_all32((u16)(layout->first + y / 8 * layout->row_stride));
    Vec place = vec_all32(y % 8 * sprite->bpp), flip = vec_all8(sprite->hflip ? 0xFF : 0);
    Vec mirror = vec_and(flip, vec_all32((u32)sprite->width / 8 - 1));

    for (i32 x = sprite->x; x < row->end; x += 2 * VEC_BYTES) {
        Vec columns = vec_add32(vec_load(counting32), vec_all32((u32)(x - sprite->x) / 8));
        columns = vec_mul16(vec_xor(columns, mirror), vec_all32(layout->tile_size));
        Vec offsets = sprite_offsets(layout, start, columns, place), texels[2];
        Vec rows = gather_rows(scene, layout, offsets);
        if (sprite->bpp == 4)
            expand_4bpp(rows, flip, vec_all8(sprite->bank * 16u), texels);
        else
            expand_8bpp(rows, gather_rows(scene, layout, vec_add32(offsets, vec_all32(4))), flip,
                        texels);
        plot_texels(scene, row, texels[0], x, row->end, planes);
        if (x + VEC_BYTES < row->end)
            plot_texels(scene, row, texels[1], x + VEC_BYTES, row->end, planes);
    }
}

/* The offsets of texels (x, y), in 16-bit lanes. Those outside the image are meaningless. */
ALWAYS_INLINE Vec texel_offsets(const SpriteLayout *layout, unsigned bpp, Vec x, Vec y) {
    Vec starts = vec_add16(vec_all16(layout->first),
                           vec_mul16(vec_right16(y, 3), vec_all16(layout->row_stride)));
    Vec columns = vec_mul16(vec_right16(x, 3), vec_all16(layout->tile_size));
    Vec places = place_in_tile(x, y);
    return sprite_offsets(layout, starts, columns, bpp == 4 ? vec_right16(places, 1) : places);
}

static void fetch_affine(const Scene *scene, const SpriteRow *row, const SpriteLayout *layout,
                         Planes *planes) {
    const GbaSprite *sprite = row->sprite;
    i32 point_x, point_y;
    sprite_point(sprite, -sprite->x, row->row, &point_x, &point_y);
    Columns span = {row->start, row->end};
    clip_span(&span, point_x, sprite->pa, sprite->width);
    clip_span(&span, point_y, sprite->pc, sprite->height);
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
            Vec at = texel_offsets(layout, sprite->bpp, x, walk_to(&down, columns));
            vec_store(offsets + i + half * LANES16, at);
            odd[half] = vec_and(x, vec_all16(1));
            reachable[half] =
                vec_unless(vec_all16(0xFF), vec_greater16(vec_all16(layout->reachable), at));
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
        plot_texels(scene, row, add_banks(values, banks), span.start + i, span.end, planes);
    }
}

ALWAYS_INLINE void clear_plane(u8 *plane) {
    for (unsigned x = 0; x < PLANE_WIDTH; x += VEC_BYTES)
        vec_store(plane + x, vec_zero());
}

static void fetch_sprites(const Scene *scene, const SpriteRow *rows, unsigned count,
                          Planes *planes) {
    clear_plane(planes->index[GBA_LAYER_SPRITES]);
    clear_plane(planes->sprite_flags);
    if (planes->has_sprite_window)
        clear_plane(planes->sprite_window);
    for (const SpriteRow *row = rows; row < rows + count; row++) {
        SpriteLayout layout = sprite_layout(row->sprite, row->dispcnt);
        if (row->sprite->affine)
            fetch_affine(scene, row, &layout, planes);
        else
            fetch_regular(scene, row, &layout, planes);
    }
}

#endif
