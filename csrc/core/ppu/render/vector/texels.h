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
static const u8 counting[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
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

/* A mask of the bytes from column `x` on that are on the screen. */
ALWAYS_INLINE Vec on_screen(unsigned x) {
    return vec_greater8(vec_all8(MIN(GBA_WIDTH - x, VEC_BYTES)), vec_load(counting));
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

/* The offset of a texel within its tile, at one byte a texel. */
ALWAYS_INLINE Vec place_in_tile(Vec x, Vec y) {
    return vec_or(vec_left16(vec_and(y, vec_all16(7)), 3), vec_and(x, vec_all16(7)));
}

#endif
