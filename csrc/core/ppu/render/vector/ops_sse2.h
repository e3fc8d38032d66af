/* The vector operations in SSE2. The comments here hold for the other forms too. A number in a name
 * is the width of the lanes in bits, and no address needs alignment. */
#ifndef CORE_PPU_RENDER_VECTOR_OPS_SSE2_H
#define CORE_PPU_RENDER_VECTOR_OPS_SSE2_H

#include <emmintrin.h>

#include "core/base.h"

#define VEC_BYTES 16
typedef __m128i Vec;

ALWAYS_INLINE Vec vec_load(const void *from) {
    return _mm_loadu_si128(from);
}

ALWAYS_INLINE void vec_store(void *to, Vec a) {
    _mm_storeu_si128(to, a);
}

/* These three change the width of the lanes. What is stored must fit. */
ALWAYS_INLINE Vec vec_load_8as16(const u8 *from) {
    return _mm_unpacklo_epi8(_mm_loadl_epi64((const void *)from), _mm_setzero_si128());
}

ALWAYS_INLINE Vec vec_load_16as32(const u8 *from) {
    return _mm_unpacklo_epi16(_mm_loadl_epi64((const void *)from), _mm_setzero_si128());
}

ALWAYS_INLINE void vec_store_16as8(u8 *to, Vec a) {
    _mm_storel_epi64((void *)to, _mm_packus_epi16(a, a));
}

ALWAYS_INLINE Vec vec_all8(unsigned value) {
    return _mm_set1_epi8((char)value);
}

ALWAYS_INLINE Vec vec_all16(unsigned value) {
    return _mm_set1_epi16((short)value);
}

ALWAYS_INLINE Vec vec_all32(u32 value) {
    return _mm_set1_epi32((int)value);
}

ALWAYS_INLINE Vec vec_and(Vec a, Vec b) {
    return _mm_and_si128(a, b);
}

ALWAYS_INLINE Vec vec_or(Vec a, Vec b) {
    return _mm_or_si128(a, b);
}

ALWAYS_INLINE Vec vec_xor(Vec a, Vec b) {
    return _mm_xor_si128(a, b);
}

/* a & ~b */
ALWAYS_INLINE Vec vec_unless(Vec a, Vec b) {
    return _mm_andnot_si128(b, a);
}

/* mask ? a : b. A mask is what a comparison gives: all ones or all zeros in each lane. */
ALWAYS_INLINE Vec vec_select(Vec mask, Vec a, Vec b) {
    return vec_or(vec_and(a, mask), vec_unless(b, mask));
}

ALWAYS_INLINE bool vec_any(Vec a) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(a, _mm_setzero_si128())) != 0xFFFF;
}

ALWAYS_INLINE Vec vec_equal8(Vec a, Vec b) {
    return _mm_cmpeq_epi8(a, b);
}

ALWAYS_INLINE Vec vec_equal16(Vec a, Vec b) {
    return _mm_cmpeq_epi16(a, b);
}

/* Comparisons, minimum and maximum are signed. */
ALWAYS_INLINE Vec vec_greater8(Vec a, Vec b) {
    return _mm_cmpgt_epi8(a, b);
}

ALWAYS_INLINE Vec vec_greater16(Vec a, Vec b) {
    return _mm_cmpgt_epi16(a, b);
}

ALWAYS_INLINE Vec vec_greater32(Vec a, Vec b) {
    return _mm_cmpgt_epi32(a, b);
}

ALWAYS_INLINE Vec vec_min16(Vec a, Vec b) {
    return _mm_min_epi16(a, b);
}

ALWAYS_INLINE Vec vec_max16(Vec a, Vec b) {
    return _mm_max_epi16(a, b);
}

ALWAYS_INLINE Vec vec_add16(Vec a, Vec b) {
    return _mm_add_epi16(a, b);
}

ALWAYS_INLINE Vec vec_add32(Vec a, Vec b) {
    return _mm_add_epi32(a, b);
}

ALWAYS_INLINE Vec vec_sub16(Vec a, Vec b) {
    return _mm_sub_epi16(a, b);
}

ALWAYS_INLINE Vec vec_mul16(Vec a, Vec b) {
    return _mm_mullo_epi16(a, b);
}

/* The upper half of the unsigned product. */
ALWAYS_INLINE Vec vec_mul_high16(Vec a, Vec b) {
    return _mm_mulhi_epu16(a, b);
}

ALWAYS_INLINE Vec vec_left16(Vec a, int count) {
    return _mm_slli_epi16(a, count);
}

ALWAYS_INLINE Vec vec_right16(Vec a, int count) {
    return _mm_srli_epi16(a, count);
}

ALWAYS_INLINE Vec vec_left32(Vec a, int count) {
    return _mm_slli_epi32(a, count);
}

ALWAYS_INLINE Vec vec_right32(Vec a, int count) {
    return _mm_srli_epi32(a, count);
}

/* Reverses the bytes of each 32-bit lane. */
ALWAYS_INLINE Vec vec_reverse32(Vec a) {
    a = vec_or(vec_left32(a, 16), vec_right32(a, 16));
    return vec_or(vec_left16(a, 8), vec_right16(a, 8));
}

/* a0 b0 a1 b1 and so on. */
ALWAYS_INLINE void vec_zip8(Vec a, Vec b, Vec out[2]) {
    out[0] = _mm_unpacklo_epi8(a, b);
    out[1] = _mm_unpackhi_epi8(a, b);
}

ALWAYS_INLINE void vec_zip16(Vec a, Vec b, Vec out[2]) {
    out[0] = _mm_unpacklo_epi16(a, b);
    out[1] = _mm_unpackhi_epi16(a, b);
}

ALWAYS_INLINE void vec_zip32(Vec a, Vec b, Vec out[2]) {
    out[0] = _mm_unpacklo_epi32(a, b);
    out[1] = _mm_unpackhi_epi32(a, b);
}

/* The lanes of a, then those of b, at half the width. They must fit, 32-bit ones in 15 bits. */
ALWAYS_INLINE Vec vec_narrow16(Vec a, Vec b) {
    return _mm_packus_epi16(a, b);
}

ALWAYS_INLINE Vec vec_narrow32(Vec a, Vec b) {
    return _mm_packs_epi32(a, b);
}

/* Fills the lower half of the lanes with the word at this offset from each of as many places. */
ALWAYS_INLINE Vec vec_load_words(const u8 *const *at, size_t offset) {
    return _mm_unpacklo_epi32(_mm_cvtsi32_si128((int)load32(at[0] + offset)),
                              _mm_cvtsi32_si128((int)load32(at[1] + offset)));
}

/* Reads four words at each of a vector's worth of offsets. The first words become out[0], and so
 * on. */
ALWAYS_INLINE void vec_load_transposed(const u8 *base, const u32 *offsets, Vec out[4]) {
    Vec even[2], odd[2];
    vec_zip32(vec_load(base + offsets[0]), vec_load(base + offsets[2]), even);
    vec_zip32(vec_load(base + offsets[1]), vec_load(base + offsets[3]), odd);
    vec_zip32(even[0], odd[0], out);
    vec_zip32(even[1], odd[1], out + 2);
}

/* SSE2 lacks these operations, which the forms that define VEC_SHUFFLES have. A table has 16 bytes,
 * and serves the 16 lanes in which it lies.
 * vec_tables makes two vectors of tables, from the low and the high bytes of 16 halfwords;
 * vec_load_tables loads each table from a place of its own, at the same offset;
 * vec_count_texels gives the nth lane of each table (first + n * step) / 256, with a `first` each;
 * vec_add8 adds bytes;
 * vec_shuffle gives the entry for a byte below 16, and 0 for one from 128 on;
 * vec_merge8 has a byte for each of four vectors: the OR of all its bytes. */

/* Each 32-bit lane is the signed sum of four products: its four weights, and the values from its
 * start. */
ALWAYS_INLINE Vec vec_dot4(const u16 *values, const u8 *starts, const u16 *weights) {
    Vec pairs[2];
    for (unsigned i = 0; i < 2; i++) {
        Vec four = _mm_unpacklo_epi64(_mm_loadl_epi64((const void *)(values + starts[2 * i])),
                                      _mm_loadl_epi64((const void *)(values + starts[2 * i + 1])));
        pairs[i] = _mm_madd_epi16(four, vec_load(weights + 8 * i));
    }
    __m128 a = _mm_castsi128_ps(pairs[0]), b = _mm_castsi128_ps(pairs[1]);
    return vec_add32(_mm_castps_si128(_mm_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0))),
                     _mm_castps_si128(_mm_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1))));
}

/* Three bytes for each 16-bit lane. It may write up to four more. */
ALWAYS_INLINE void vec_store_rgb(u8 *to, Vec red, Vec green, Vec blue) {
    Vec pixels[2], first = _mm_set1_epi64x(0xFFFFFF);
    vec_zip16(vec_or(red, vec_left16(green, 8)), blue, pixels);
    for (unsigned i = 0; i < 2; i++) {
        Vec pairs = vec_select(first, pixels[i], _mm_srli_epi64(pixels[i], 8));
        _mm_storel_epi64((void *)(to + 12 * i), pairs);
        _mm_storel_epi64((void *)(to + 12 * i + 6), _mm_unpackhi_epi64(pairs, pairs));
    }
}

#endif
