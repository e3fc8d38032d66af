/* What backgrounds and sprites share: rows of tiles, and walks through a transformed image. */
#ifndef CORE_PPU_RENDER_VECTOR_TEXELS_H
#define CORE_PPU_RENDER_VECTOR_TEXELS_H

#include "core/ppu/render/scene.h"

/* Before a short loop of known length. */
#if defined(__GNUC__) && !defined(__clang__)
#define UNROLL _Pragma("GCC unroll 16")
#else
#define UNROLL
#endif

enum { LANES16 = VEC_BYTES / 2, LANES32 = VEC_BYTES / 4 };

/* 0, 1, 2 and so on. */
static const u8 counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const u32 counting32[8] = {0, 1, 2, 3, 4, 5, 6, 7};

ALWAYS_INLINE Vec vec_zero(void) {
    return vec_all8(0);
}

/* Masks of the lanes that have none, or some, of `flags`. */
ALWAYS_INLINE Vec lacks8(Vec a, unsigned flags) {
    return vec_equal8(vec_and(a, vec_all8(flags)), vec_zero());
}

ALWAYS_INLINE Vec lacks16(Vec a, unsigned flags) {
    return vec_equal16(vec_and(a, vec_all16(flags)), vec_zero());
}

ALWAYS_INLINE Vec has32(Vec a, u32 flags) {
    return vec_greater32(vec_and(a, vec_all32(flags)), vec_zero());
}

/* A mask of the first `count` bytes, up to all of them. */
ALWAYS_INLINE Vec first_bytes(i32 count) {
    static const u64 edge[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return vec_load((const u8 *)edge + sizeof edge / 2 - count);
}

/* A mask of the bytes from column `x` on that are on the screen. */
ALWAYS_INLINE Vec on_screen(unsigned x) {
    return first_bytes(MIN(GBA_WIDTH - (i32)x, VEC_BYTES));
}

ALWAYS_INLINE void fill_plane(u8 *plane, unsigned value) {
    UNROLL
    for (unsigned x = 0; x < PLANE_WIDTH; x += VEC_BYTES)
        vec_store(plane + x, vec_all8(value));
}

/* Values of 4 bits become indices, but 0 stays transparent. `banks` is in each byte's upper half.
 */
ALWAYS_INLINE Vec add_banks(Vec values, Vec banks) {
    return vec_or(values, vec_unless(banks, vec_equal8(values, vec_zero())));
}

/* Each 32-bit lane is a row of a tile, to be mirrored where `flip` is set. */
ALWAYS_INLINE void expand_4bpp(Vec rows, Vec flip, Vec banks, Vec out[2]) {
    rows = vec_select(flip, vec_reverse32(rows), rows);
    Vec low = vec_and(rows, vec_all8(0x0F)), high = vec_and(vec_right16(rows, 4), vec_all8(0x0F));
    Vec swap = vec_and(vec_xor(low, high), flip);
    vec_zip8(add_banks(vec_xor(low, swap), banks), add_banks(vec_xor(high, swap), banks), out);
}

ALWAYS_INLINE void expand_8bpp(Vec left, Vec right, Vec flip, Vec out[2]) {
    vec_zip32(vec_select(flip, vec_reverse32(right), left),
              vec_select(flip, vec_reverse32(left), right), out);
}

/* One coordinate along a line: (point + step * column) >> 8, in its low 16 bits. Whole texels and
 * fractions are multiplied apart, so that up to 256 columns need no wider lanes. */
typedef struct {
    Vec whole, fraction, whole_step, fraction_step;
} Walk;

ALWAYS_INLINE Walk start_walk(i32 point, i32 step) {
    return (Walk){vec_all16((u32)(point >> 8)), vec_all16(point & 0xFF),
                  vec_all16((u32)(step >> 8)), vec_all16(step & 0xFF)};
}

ALWAYS_INLINE Vec walk_to(const Walk *walk, Vec columns) {
    Vec fractions = vec_add16(walk->fraction, vec_mul16(walk->fraction_step, columns));
    Vec wholes = vec_add16(walk->whole, vec_mul16(walk->whole_step, columns));
    return vec_add16(wholes, vec_right16(fractions, 8));
}

ALWAYS_INLINE Vec columns_from(i32 first) {
    return vec_add16(vec_load_8as16(counting), vec_all16((u32)first));
}

typedef struct {
    i32 start, end;
} Columns;

/* Narrows the columns to those at which point + step * column lies within `size` texels. */
static inline void clip_span(Columns *span, i32 point, i32 step, i32 size) {
    i32 limit = size * ONE_TEXEL;
    if (step < 0) {
        point = limit - 1 - point;
        step = -step;
    }
    if (point + step * span->start < 0)
        span->start = step ? MIN((-point + step - 1) / step, span->end) : span->end;
    if (point + step * (span->end - 1) >= limit)
        span->end = step && point < limit ? (limit - point + step - 1) / step : 0;
}

/* Sixteen entries of `size` bytes from a table.  */
ALWAYS_INLINE void look_up16(const u8 *table, const u16 *indices, unsigned size, u8 *restrict out) {
    UNROLL
    for (size_t i = 0; i < 16; i++)
        memcpy(out + size * i, table + size * (size_t)indices[i], size);
}

/* A line that is scaled but not turned stays on one row of its image. Up to this step, it is
 * cheaper to fetch that row whole and stretch it. */
enum { LONGEST_STRETCH = 4 * ONE_TEXEL, STRETCH_MARGIN = 2 * LONGEST_STRETCH / ONE_TEXEL * 32 };

static inline bool only_stretches(i32 dx, i32 dy) {
    return dy == 0 && dx >= -LONGEST_STRETCH && dx <= LONGEST_STRETCH;
}

/* A vector of the row's texels at `point`, at point + step, and so on. It may read up to
 * STRETCH_MARGIN bytes to either side of the first. */
ALWAYS_INLINE Vec stretch(const u8 *row, i32 point, i32 step) {
#ifdef VEC_SHUFFLES
    /* Each 16 columns take their texels from as many tables as they span. */
    const u8 *tables[VEC_BYTES / 16];
    u32 firsts[VEC_BYTES / 16];
    UNROLL
    for (i32 i = 0; i < VEC_BYTES / 16; i++, point += 16 * step) {
        i32 leftmost = (point + MIN(15 * step, 0)) >> 8;
        tables[i] = row + leftmost;
        firsts[i] = (u32)(point - leftmost * ONE_TEXEL);
    }
    Vec places = vec_count_texels(firsts, step),
        texels = vec_shuffle(vec_load_tables(tables, 0), places);
    for (i32 passed = 16; passed * ONE_TEXEL < 15 * MAX(step, -step) + ONE_TEXEL; passed += 16) {
        places = vec_add8(places, vec_all8((u8)-16));
        texels = vec_select(vec_greater8(vec_zero(), places), texels,
                            vec_shuffle(vec_load_tables(tables, (size_t)passed), places));
    }
    return texels;
#else
    u8 texels[VEC_BYTES];
    UNROLL
    for (i32 i = 0; i < VEC_BYTES; i++, point += step)
        texels[i] = row[point >> 8];
    return vec_load(texels);
#endif
}

/* The offset of a texel within its tile, at one byte a texel. */
ALWAYS_INLINE Vec place_in_tile(Vec x, Vec y) {
    return vec_or(vec_left16(vec_and(y, vec_all16(7)), 3), vec_and(x, vec_all16(7)));
}

#endif
