/* From a line of indices, and the layers that they belong to, to colours. */
#ifndef CORE_PPU_RENDER_VECTOR_PALETTE_H
#define CORE_PPU_RENDER_VECTOR_PALETTE_H

#include "core/ppu/render/vector/texels.h"

_Static_assert(LAYER_SPRITES == SPRITE_COLORS / 16, "the layer's bit selects the sprites' banks");

static void look_up_each(const u8 *palette, const u8 *indices, const u8 *layers, u16 *out) {
    u16 entries[GBA_WIDTH];
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec sprites = vec_and(vec_load_8as16(layers + x), vec_all16(LAYER_SPRITES));
        vec_store(entries + x, vec_or(vec_load_8as16(indices + x), vec_left16(sprites, 4)));
    }
    for (size_t x = 0; x < GBA_WIDTH; x += 16)
        look_up16(palette, entries + x, 2, (u8 *)(out + x));
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16)
        vec_store(out + x, vec_and(vec_load(out + x), vec_all16(WHITE)));
}

#ifdef VEC_SHUFFLES
enum { VECTORS = PLANE_WIDTH / VEC_BYTES, SPRITE_BANK = 0x80 };

/* The last vectors of a line overlap, so that none reaches past the screen. */
ALWAYS_INLINE size_t column_of(size_t vector) {
    return MIN(vector * VEC_BYTES, GBA_WIDTH - VEC_BYTES);
}

/* Stores each pixel's bank of 16 colours, with SPRITE_BANK for a sprite's. Returns a bit for each
 * of the 32 that occurs. */
ALWAYS_INLINE u32 find_banks(const u8 *indices, const u8 *layers, Vec *banks, bool sprites) {
    static const u16 bit_of_bank[16] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                        1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                        1 << 12, 1 << 13, 1 << 14, 1 << 15};
    Vec bit_tables[2], seen[4] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    vec_tables(bit_of_bank, bit_tables);
    for (size_t i = 0; i < VECTORS; i++) {
        Vec bank = vec_and(vec_right16(vec_load(indices + column_of(i)), 4), vec_all8(0x0F));
        if (sprites)
            bank = vec_or(bank, vec_and(vec_left16(vec_load(layers + column_of(i)), 3),
                                        vec_all8(SPRITE_BANK)));
        banks[i] = bank;
        /* A shuffle leaves out the bytes that have SPRITE_BANK. */
        UNROLL
        for (unsigned j = 0; j < 2u + 2 * sprites; j++)
            seen[j] =
                vec_or(seen[j], vec_shuffle(bit_tables[j % 2],
                                            j < 2 ? bank : vec_xor(bank, vec_all8(SPRITE_BANK))));
    }
    return vec_merge8(seen);
}

/* A bank fits a shuffle's table, and most lines use only a few. False if this one has too many. */
ALWAYS_INLINE bool look_up_by_bank(const u8 *palette, const u8 *indices, const u8 *layers,
                                   bool sprites, u16 *out) {
    enum { MOST_BANKS = VEC_BYTES / 3, BATCH = 4 };
    Vec banks[VECTORS];
    u32 used = sprites ? find_banks(indices, layers, banks, true)
                       : find_banks(indices, layers, banks, false);
    if (count_bits(used) > MOST_BANKS)
        return false;
    UNROLL
    for (size_t first = 0; first < VECTORS; first += BATCH) {
        Vec entries[BATCH], low[BATCH], high[BATCH], tables[2];
        vec_tables(palette + BANK_SIZE * lowest_bit(used), tables);
        UNROLL
        for (size_t i = 0; i < BATCH; i++) {
            entries[i] = vec_and(vec_load(indices + column_of(first + i)), vec_all8(0x0F));
            low[i] = vec_shuffle(tables[0], entries[i]);
            high[i] = vec_shuffle(tables[1], entries[i]);
        }
        for (u32 left = used & (used - 1); left; left &= left - 1) {
            unsigned bank = lowest_bit(left);
            Vec number = vec_all8(bank % 16 | bank / 16 * SPRITE_BANK);
            const Vec *own = banks + first;
            OPAQUE(own); /* these are to stay in memory, as the registers are full */
            vec_tables(palette + BANK_SIZE * bank, tables);
            UNROLL
            for (size_t i = 0; i < BATCH; i++) {
                Vec matches = vec_equal8(own[i], number);
                low[i] = vec_select(matches, vec_shuffle(tables[0], entries[i]), low[i]);
                high[i] = vec_select(matches, vec_shuffle(tables[1], entries[i]), high[i]);
            }
        }
        UNROLL
        for (size_t i = 0; i < BATCH; i++) {
            Vec colors[2];
            vec_zip8(low[i], vec_and(high[i], vec_all8(WHITE >> 8)), colors);
            vec_store(out + column_of(first + i), colors[0]);
            vec_store(out + column_of(first + i) + LANES16, colors[1]);
        }
    }
    return true;
}
#endif

static void look_up_palette(const u8 *palette, const u8 *indices, const u8 *layers, bool sprites,
                            u16 *out) {
#ifdef VEC_SHUFFLES
    if (look_up_by_bank(palette, indices, layers, sprites, out))
        return;
#endif
    (void)sprites;
    look_up_each(palette, indices, layers, out);
}

ALWAYS_INLINE void look_up_colors(const Scene *scene, const Planes *planes, const u8 *indices,
                                  const u8 *layers, u16 *out) {
    if (!planes->direct) {
        look_up_palette(scene->palette, indices, layers, planes->present & LAYER_SPRITES, out);
        return;
    }
    Vec others = vec_zero();
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES)
        others =
            vec_or(others, vec_and(lacks8(vec_load(layers + x), planes->direct), on_screen(x)));
    bool mixed = vec_any(others);
    if (mixed)
        look_up_palette(scene->palette, indices, layers, planes->present & LAYER_SPRITES, out);
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec colors = vec_and(vec_load(planes->colors + x), vec_all16(WHITE));
        if (mixed)
            colors = vec_select(lacks16(vec_load_8as16(layers + x), planes->direct),
                                vec_load(out + x), colors);
        vec_store(out + x, colors);
    }
}

#endif
