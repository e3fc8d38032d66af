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
/* Stores each pixel's bank of 16 colours, from 0 to 31, and returns a bit for each that occurs. */
ALWAYS_INLINE u32 find_banks(const u8 *indices, const u8 *layers, Vec *banks) {
    static const u16 bit_of_bank[16] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                        1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                        1 << 12, 1 << 13, 1 << 14, 1 << 15};
    Vec bit_tables[2], seen[4] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    vec_tables(bit_of_bank, bit_tables);
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES) {
        Vec bank =
            vec_and(vec_right16(vec_load(indices + x), 4), vec_and(vec_all8(0x0F), on_screen(x)));
        Vec sprites = vec_and(vec_load(layers + x), vec_and(vec_all8(LAYER_SPRITES), on_screen(x)));
        banks[x / VEC_BYTES] = vec_or(bank, sprites);
        /* Bit 7 takes a pixel out of the other half's count. */
        Vec of_half[2] = {vec_or(bank, vec_left16(sprites, 3))};
        of_half[1] = vec_xor(of_half[0], vec_all8(0x80));
        UNROLL
        for (unsigned i = 0; i < 4; i++)
            seen[i] = vec_or(seen[i], vec_shuffle(bit_tables[i % 2], of_half[i / 2]));
    }
    /* Fold each into a byte of its own in every 32-bit lane. */
    Vec halves[2];
    UNROLL
    for (unsigned i = 0; i < 2; i++) {
        Vec low = vec_or(seen[2 * i], vec_left16(seen[2 * i], 8));
        Vec high = vec_or(seen[2 * i + 1], vec_right16(seen[2 * i + 1], 8));
        Vec both = vec_or(vec_right16(low, 8), vec_left16(high, 8));
        halves[i] = i ? vec_or(both, vec_right32(both, 16)) : vec_or(both, vec_left32(both, 16));
    }
    return vec_merge32(vec_or(vec_right32(halves[0], 16), vec_left32(halves[1], 16)));
}

/* A bank fits a shuffle's table, and most lines use only a few. False if this one has too many. */
ALWAYS_INLINE bool look_up_by_bank(const u8 *palette, const u8 *indices, const u8 *layers,
                                   u16 *out) {
    enum { MOST_BANKS = VEC_BYTES / 3, BATCH = 4 };
    Vec banks[PLANE_WIDTH / VEC_BYTES], numbers[MOST_BANKS], tables[MOST_BANKS][2];
    unsigned count = 0;
    banks[COUNT_OF(banks) - 1] = vec_zero(); /* it may lie wholly off the screen */
    for (u32 left = find_banks(indices, layers, banks); left; left &= left - 1, count++) {
        if (count == MOST_BANKS)
            return false;
        numbers[count] = vec_all8(lowest_bit(left));
        vec_tables(palette + 32 * lowest_bit(left), tables[count]);
        tables[count][1] = vec_and(tables[count][1], vec_all8(WHITE >> 8));
    }

    UNROLL
    for (unsigned first = 0; first < PLANE_WIDTH / VEC_BYTES; first += BATCH) {
        /* Inverted, an entry's number gives 0 until a match of the bank inverts it again. */
        Vec inverted[BATCH], low[BATCH], high[BATCH];
        UNROLL
        for (unsigned i = 0; i < BATCH; i++) {
            inverted[i] =
                vec_unless(vec_all8(0xFF),
                           vec_and(vec_load(indices + (first + i) * VEC_BYTES), vec_all8(0x0F)));
            low[i] = high[i] = vec_zero();
        }
        for (unsigned bank = 0; bank < count; bank++) {
            UNROLL
            for (unsigned i = 0; i < BATCH; i++) {
                Vec entries = vec_xor(inverted[i], vec_equal8(banks[first + i], numbers[bank]));
                low[i] = vec_or(low[i], vec_shuffle(tables[bank][0], entries));
                high[i] = vec_or(high[i], vec_shuffle(tables[bank][1], entries));
            }
        }
        UNROLL
        for (unsigned i = 0; i < BATCH; i++) {
            unsigned x = (first + i) * VEC_BYTES;
            Vec colors[2];
            vec_zip8(low[i], high[i], colors);
            if (x < GBA_WIDTH)
                vec_store(out + x, colors[0]);
            if (x + LANES16 < GBA_WIDTH)
                vec_store(out + x + LANES16, colors[1]);
        }
    }
    return true;
}
#endif

static void look_up_palette(const u8 *palette, const u8 *indices, const u8 *layers, u16 *out) {
#ifdef VEC_SHUFFLES
    if (look_up_by_bank(palette, indices, layers, out))
        return;
#endif
    look_up_each(palette, indices, layers, out);
}

ALWAYS_INLINE void look_up_colors(const Scene *scene, const Planes *planes, const u8 *indices,
                                  const u8 *layers, u16 *out) {
    if (!planes->direct) {
        look_up_palette(scene->palette, indices, layers, out);
        return;
    }
    Vec others = vec_zero();
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES)
        others =
            vec_or(others, vec_and(lacks8(vec_load(layers + x), planes->direct), on_screen(x)));
    bool mixed = vec_any(others);
    if (mixed)
        look_up_palette(scene->palette, indices, layers, out);
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec colors = vec_and(vec_load(planes->colors + x), vec_all16(WHITE));
        if (mixed)
            colors = vec_select(lacks16(vec_load_8as16(layers + x), planes->direct),
                                vec_load(out + x), colors);
        vec_store(out + x, colors);
    }
}

#endif
