/* The vector operations in AVX2: ops_sse2.h says what each does. */
#ifndef CORE_PPU_RENDER_VECTOR_OPS_AVX2_H
#define CORE_PPU_RENDER_VECTOR_OPS_AVX2_H

#include <immintrin.h>

#include "core/base.h"

#define VEC_BYTES 32
typedef __m256i Vec;

/* AVX2 packs and unpacks each half of a vector by itself. These two put the results in order. */
ALWAYS_INLINE Vec order_quarters(Vec a) {
    return _mm256_permute4x64_epi64(a, _MM_SHUFFLE(3, 1, 2, 0));
}

ALWAYS_INLINE void join_halves(Vec low, Vec high, Vec out[2]) {
    out[0] = _mm256_permute2x128_si256(low, high, 0x20);
    out[1] = _mm256_permute2x128_si256(low, high, 0x31);
}

ALWAYS_INLINE Vec repeat_four(const u16 *values) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)values));
}

ALWAYS_INLINE Vec load_fours(const u16 *values, const u8 *starts) {
    Vec low =
        _mm256_blend_epi32(repeat_four(values + starts[0]), repeat_four(values + starts[1]), 0x0C);
    Vec high =
        _mm256_blend_epi32(repeat_four(values + starts[2]), repeat_four(values + starts[3]), 0xC0);
    return _mm256_blend_epi32(low, high, 0xF0);
}

ALWAYS_INLINE Vec vec_load(const void *from) {
    return _mm256_loadu_si256(from);
}

ALWAYS_INLINE void vec_store(void *to, Vec a) {
    _mm256_storeu_si256(to, a);
}

ALWAYS_INLINE Vec vec_load_8as16(const u8 *from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
}

ALWAYS_INLINE Vec vec_load_16as32(const u8 *from) {
    return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}

ALWAYS_INLINE void vec_store_16as8(u8 *to, Vec a) {
    _mm_storeu_si128((void *)to,
                     _mm_packus_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
}

ALWAYS_INLINE Vec vec_all8(unsigned value) {
    return _mm256_set1_epi8((char)value);
}

ALWAYS_INLINE Vec vec_all16(unsigned value) {
    return _mm256_set1_epi16((short)value);
}

ALWAYS_INLINE Vec vec_all32(u32 value) {
    return _mm256_set1_epi32((int)value);
}

ALWAYS_INLINE Vec vec_and(Vec a, Vec b) {
    return _mm256_and_si256(a, b);
}

ALWAYS_INLINE Vec vec_or(Vec a, Vec b) {
    return _mm256_or_si256(a, b);
}

ALWAYS_INLINE Vec vec_xor(Vec a, Vec b) {
    return _mm256_xor_si256(a, b);
}

ALWAYS_INLINE Vec vec_unless(Vec a, Vec b) {
    return _mm256_andnot_si256(b, a);
}

ALWAYS_INLINE Vec vec_select(Vec mask, Vec a, Vec b) {
    return _mm256_blendv_epi8(b, a, mask);
}

ALWAYS_INLINE bool vec_any(Vec a) {
    return !_mm256_testz_si256(a, a);
}

ALWAYS_INLINE Vec vec_equal8(Vec a, Vec b) {
    return _mm256_cmpeq_epi8(a, b);
}

ALWAYS_INLINE Vec vec_equal16(Vec a, Vec b) {
    return _mm256_cmpeq_epi16(a, b);
}

ALWAYS_INLINE Vec vec_greater8(Vec a, Vec b) {
    return _mm256_cmpgt_epi8(a, b);
}

ALWAYS_INLINE Vec vec_greater16(Vec a, Vec b) {
    return _mm256_cmpgt_epi16(a, b);
}

ALWAYS_INLINE Vec vec_greater32(Vec a, Vec b) {
    return _mm256_cmpgt_epi32(a, b);
}

ALWAYS_INLINE Vec vec_min16(Vec a, Vec b) {
    return _mm256_min_epi16(a, b);
}

ALWAYS_INLINE Vec vec_max16(Vec a, Vec b) {
    return _mm256_max_epi16(a, b);
}

ALWAYS_INLINE Vec vec_add16(Vec a, Vec b) {
    return _mm256_add_epi16(a, b);
}

ALWAYS_INLINE Vec vec_add32(Vec a, Vec b) {
    return _mm256_add_epi32(a, b);
}

ALWAYS_INLINE Vec vec_sub16(Vec a, Vec b) {
    return _mm256_sub_epi16(a, b);
}

ALWAYS_INLINE Vec vec_mul16(Vec a, Vec b) {
    return _mm256_mullo_epi16(a, b);
}

ALWAYS_INLINE Vec vec_mul_high16(Vec a, Vec b) {
    return _mm256_mulhi_epu16(a, b);
}

ALWAYS_INLINE Vec vec_left16(Vec a, int count) {
    return _mm256_slli_epi16(a, count);
}

ALWAYS_INLINE Vec vec_right16(Vec a, int count) {
    return _mm256_srli_epi16(a, count);
}

ALWAYS_INLINE Vec vec_left32(Vec a, int count) {
    return _mm256_slli_epi32(a, count);
}

ALWAYS_INLINE Vec vec_right32(Vec a, int count) {
    return _mm256_srli_epi32(a, count);
}

ALWAYS_INLINE Vec vec_reverse32(Vec a) {
    __m128i order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    return _mm256_shuffle_epi8(a, _mm256_broadcastsi128_si256(order));
}

ALWAYS_INLINE void vec_zip8(Vec a, Vec b, Vec out[2]) {
    join_halves(_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b), out);
}

ALWAYS_INLINE void vec_zip16(Vec a, Vec b, Vec out[2]) {
    join_halves(_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b), out);
}

ALWAYS_INLINE void vec_zip32(Vec a, Vec b, Vec out[2]) {
    join_halves(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b), out);
}

ALWAYS_INLINE Vec vec_narrow16(Vec a, Vec b) {
    return order_quarters(_mm256_packus_epi16(a, b));
}

ALWAYS_INLINE Vec vec_narrow32(Vec a, Vec b) {
    return order_quarters(_mm256_packs_epi32(a, b));
}

ALWAYS_INLINE Vec vec_load_words(const u8 *const *at, size_t offset) {
    Vec words[4];
    UNROLLED
    for (unsigned i = 0; i < 4; i++)
        words[i] = vec_all32(load32(at[i] + offset));
    return _mm256_blend_epi32(_mm256_blend_epi32(words[0], words[1], 0xAA),
                              _mm256_blend_epi32(words[2], words[3], 0xAA), 0xCC);
}

ALWAYS_INLINE Vec load_halves_at(const u8 *low, const u8 *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
                                   _mm_loadu_si128((const void *)high), 1);
}

ALWAYS_INLINE Vec load_halves(const u8 *base, const u32 *offsets) {
    return load_halves_at(base + offsets[0], base + offsets[4]);
}

ALWAYS_INLINE void vec_load_transposed(const u8 *base, const u32 *offsets, Vec out[4]) {
    Vec a = load_halves(base, offsets), b = load_halves(base, offsets + 1);
    Vec c = load_halves(base, offsets + 2), d = load_halves(base, offsets + 3);
    out[0] = _mm256_unpacklo_epi64(_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    out[1] = _mm256_unpackhi_epi64(_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    out[2] = _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
    out[3] = _mm256_unpackhi_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
}

#define VEC_SHUFFLES

ALWAYS_INLINE void vec_tables(const void *halfwords, Vec out[2]) {
    __m128i order = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
    Vec sorted[2];
    for (unsigned i = 0; i < 2; i++)
        sorted[i] = _mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)halfwords + i)),
            _mm256_broadcastsi128_si256(order));
    out[0] = _mm256_unpacklo_epi64(sorted[0], sorted[1]);
    out[1] = _mm256_unpackhi_epi64(sorted[0], sorted[1]);
}

ALWAYS_INLINE Vec vec_load_tables(const u8 *const *tables, size_t offset) {
    return load_halves_at(tables[0] + offset, tables[1] + offset);
}

ALWAYS_INLINE Vec vec_count_texels(const u32 *firsts, i32 step) {
    Vec counts = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
    Vec low = vec_add16(_mm256_blend_epi32(vec_all16(firsts[0]), vec_all16(firsts[1]), 0xF0),
                        vec_mul16(counts, vec_all16((u32)step)));
    Vec high = vec_add16(low, vec_all16(8 * (u32)step));
    return _mm256_packus_epi16(vec_right16(low, 8), vec_right16(high, 8));
}

ALWAYS_INLINE Vec vec_add8(Vec a, Vec b) {
    return _mm256_add_epi8(a, b);
}

ALWAYS_INLINE Vec vec_shuffle(Vec table, Vec indices) {
    return _mm256_shuffle_epi8(table, indices);
}

ALWAYS_INLINE u32 vec_merge8(const Vec four[4]) {
    Vec low =
        vec_or(_mm256_unpacklo_epi8(four[0], four[1]), _mm256_unpackhi_epi8(four[0], four[1]));
    Vec high =
        vec_or(_mm256_unpacklo_epi8(four[2], four[3]), _mm256_unpackhi_epi8(four[2], four[3]));
    Vec a = vec_or(_mm256_unpacklo_epi16(low, high), _mm256_unpackhi_epi16(low, high));
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    u64 quarter = (u64)_mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half)));
    return (u32)(quarter | quarter >> 32);
}

ALWAYS_INLINE Vec vec_dot4(const u16 *values, const u8 *starts, const u16 *weights) {
    Vec a = _mm256_madd_epi16(load_fours(values, starts), vec_load(weights));
    Vec b = _mm256_madd_epi16(load_fours(values, starts + 4), vec_load(weights + 16));
    return order_quarters(_mm256_hadd_epi32(a, b));
}

ALWAYS_INLINE void vec_store_rgb(u8 *to, Vec red, Vec green, Vec blue) {
    __m128i three_of_four = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    Vec order = _mm256_broadcastsi128_si256(three_of_four);
    Vec red_green = vec_or(red, vec_left16(green, 8));
    Vec low = _mm256_shuffle_epi8(_mm256_unpacklo_epi16(red_green, blue), order);
    Vec high = _mm256_shuffle_epi8(_mm256_unpackhi_epi16(red_green, blue), order);
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(low));
    _mm_storeu_si128((void *)(to + 12), _mm256_castsi256_si128(high));
    _mm_storeu_si128((void *)(to + 24), _mm256_extracti128_si256(low, 1));
    _mm_storeu_si128((void *)(to + 36), _mm256_extracti128_si256(high, 1));
}

#endif
