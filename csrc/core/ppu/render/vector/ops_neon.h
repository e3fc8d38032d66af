/* The vector operations in AArch64's NEON: ops_sse2.h says what each does. */
#ifndef CORE_PPU_RENDER_VECTOR_OPS_NEON_H
#define CORE_PPU_RENDER_VECTOR_OPS_NEON_H

#include <arm_neon.h>

#include "core/base.h"

#define VEC_BYTES 16
typedef uint8x16_t Vec;

#define as16 vreinterpretq_u16_u8
#define as32 vreinterpretq_u32_u8
#define from16 vreinterpretq_u8_u16
#define from32 vreinterpretq_u8_u32

ALWAYS_INLINE Vec vec_load(const void *from) {
    return vld1q_u8(from);
}

ALWAYS_INLINE void vec_store(void *to, Vec a) {
    vst1q_u8(to, a);
}

ALWAYS_INLINE Vec vec_load_8as16(const u8 *from) {
    return from16(vmovl_u8(vld1_u8(from)));
}

ALWAYS_INLINE Vec vec_load_16as32(const u8 *from) {
    return from32(vmovl_u16(vreinterpret_u16_u8(vld1_u8(from))));
}

ALWAYS_INLINE void vec_store_16as8(u8 *to, Vec a) {
    vst1_u8(to, vmovn_u16(as16(a)));
}

ALWAYS_INLINE Vec vec_all8(unsigned value) {
    return vdupq_n_u8((u8)value);
}

ALWAYS_INLINE Vec vec_all16(unsigned value) {
    return from16(vdupq_n_u16((u16)value));
}

ALWAYS_INLINE Vec vec_all32(u32 value) {
    return from32(vdupq_n_u32(value));
}

ALWAYS_INLINE Vec vec_and(Vec a, Vec b) {
    return vandq_u8(a, b);
}

ALWAYS_INLINE Vec vec_or(Vec a, Vec b) {
    return vorrq_u8(a, b);
}

ALWAYS_INLINE Vec vec_xor(Vec a, Vec b) {
    return veorq_u8(a, b);
}

ALWAYS_INLINE Vec vec_unless(Vec a, Vec b) {
    return vbicq_u8(a, b);
}

ALWAYS_INLINE Vec vec_select(Vec mask, Vec a, Vec b) {
    return vbslq_u8(mask, a, b);
}

ALWAYS_INLINE bool vec_any(Vec a) {
    return vmaxvq_u32(as32(a)) != 0;
}

ALWAYS_INLINE Vec vec_equal8(Vec a, Vec b) {
    return vceqq_u8(a, b);
}

ALWAYS_INLINE Vec vec_equal16(Vec a, Vec b) {
    return from16(vceqq_u16(as16(a), as16(b)));
}

ALWAYS_INLINE Vec vec_greater8(Vec a, Vec b) {
    return vcgtq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b));
}

ALWAYS_INLINE Vec vec_greater16(Vec a, Vec b) {
    return from16(vcgtq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)));
}

ALWAYS_INLINE Vec vec_greater32(Vec a, Vec b) {
    return from32(vcgtq_s32(vreinterpretq_s32_u8(a), vreinterpretq_s32_u8(b)));
}

ALWAYS_INLINE Vec vec_min16(Vec a, Vec b) {
    return vreinterpretq_u8_s16(vminq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)));
}

ALWAYS_INLINE Vec vec_max16(Vec a, Vec b) {
    return vreinterpretq_u8_s16(vmaxq_s16(vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b)));
}

ALWAYS_INLINE Vec vec_add16(Vec a, Vec b) {
    return from16(vaddq_u16(as16(a), as16(b)));
}

ALWAYS_INLINE Vec vec_add32(Vec a, Vec b) {
    return from32(vaddq_u32(as32(a), as32(b)));
}

ALWAYS_INLINE Vec vec_sub16(Vec a, Vec b) {
    return from16(vsubq_u16(as16(a), as16(b)));
}

ALWAYS_INLINE Vec vec_mul16(Vec a, Vec b) {
    return from16(vmulq_u16(as16(a), as16(b)));
}

ALWAYS_INLINE Vec vec_mul_high16(Vec a, Vec b) {
    uint32x4_t low = vmull_u16(vget_low_u16(as16(a)), vget_low_u16(as16(b)));
    uint32x4_t high = vmull_high_u16(as16(a), as16(b));
    return from16(vuzp2q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high)));
}

ALWAYS_INLINE Vec vec_left16(Vec a, int count) {
    return from16(vshlq_u16(as16(a), vdupq_n_s16((i16)count)));
}

ALWAYS_INLINE Vec vec_right16(Vec a, int count) {
    return vec_left16(a, -count);
}

ALWAYS_INLINE Vec vec_left32(Vec a, int count) {
    return from32(vshlq_u32(as32(a), vdupq_n_s32(count)));
}

ALWAYS_INLINE Vec vec_right32(Vec a, int count) {
    return vec_left32(a, -count);
}

ALWAYS_INLINE Vec vec_reverse32(Vec a) {
    return vrev32q_u8(a);
}

ALWAYS_INLINE void vec_zip8(Vec a, Vec b, Vec out[2]) {
    out[0] = vzip1q_u8(a, b);
    out[1] = vzip2q_u8(a, b);
}

ALWAYS_INLINE void vec_zip16(Vec a, Vec b, Vec out[2]) {
    out[0] = from16(vzip1q_u16(as16(a), as16(b)));
    out[1] = from16(vzip2q_u16(as16(a), as16(b)));
}

ALWAYS_INLINE void vec_zip32(Vec a, Vec b, Vec out[2]) {
    out[0] = from32(vzip1q_u32(as32(a), as32(b)));
    out[1] = from32(vzip2q_u32(as32(a), as32(b)));
}

ALWAYS_INLINE Vec vec_narrow16(Vec a, Vec b) {
    return vuzp1q_u8(a, b);
}

ALWAYS_INLINE Vec vec_narrow32(Vec a, Vec b) {
    return from16(vuzp1q_u16(as16(a), as16(b)));
}

ALWAYS_INLINE Vec vec_load_words(const u8 *const *at, size_t offset) {
    return from32(vsetq_lane_u32(load32(at[1] + offset), vdupq_n_u32(load32(at[0] + offset)), 1));
}

ALWAYS_INLINE void vec_load_transposed(const u8 *base, const u32 *offsets, Vec out[4]) {
    Vec even[2], odd[2];
    vec_zip32(vec_load(base + offsets[0]), vec_load(base + offsets[2]), even);
    vec_zip32(vec_load(base + offsets[1]), vec_load(base + offsets[3]), odd);
    vec_zip32(even[0], odd[0], out);
    vec_zip32(even[1], odd[1], out + 2);
}

#define VEC_SHUFFLES

ALWAYS_INLINE void vec_tables(const void *halfwords, Vec out[2]) {
    uint8x16x2_t bytes = vld2q_u8(halfwords);
    out[0] = bytes.val[0];
    out[1] = bytes.val[1];
}

ALWAYS_INLINE Vec vec_load_tables(const u8 *const *tables, size_t offset) {
    return vec_load(tables[0] + offset);
}

ALWAYS_INLINE Vec vec_count_texels(const u32 *firsts, i32 step) {
    static const u16 counts[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint16x8_t low = vmlaq_n_u16(vdupq_n_u16((u16)firsts[0]), vld1q_u16(counts), (u16)step);
    return vuzp2q_u8(from16(low), from16(vaddq_u16(low, vdupq_n_u16((u16)(8 * step)))));
}

ALWAYS_INLINE Vec vec_add8(Vec a, Vec b) {
    return vaddq_u8(a, b);
}

ALWAYS_INLINE Vec vec_shuffle(Vec table, Vec indices) {
    return vqtbl1q_u8(table, indices);
}

ALWAYS_INLINE u32 vec_merge8(const Vec four[4]) {
    Vec low = vec_or(vzip1q_u8(four[0], four[1]), vzip2q_u8(four[0], four[1]));
    Vec high = vec_or(vzip1q_u8(four[2], four[3]), vzip2q_u8(four[2], four[3]));
    Vec words[2];
    vec_zip16(low, high, words);
    uint64x2_t halves = vreinterpretq_u64_u8(vec_or(words[0], words[1]));
    u64 both = vgetq_lane_u64(halves, 0) | vgetq_lane_u64(halves, 1);
    return (u32)(both | both >> 32);
}

ALWAYS_INLINE Vec vec_dot4(const u16 *values, const u8 *starts, const u16 *weights) {
    int32x4_t products[4];
    for (unsigned i = 0; i < 4; i++)
        products[i] = vmull_s16(vreinterpret_s16_u16(vld1_u16(values + starts[i])),
                                vreinterpret_s16_u16(vld1_u16(weights + 4 * i)));
    return vreinterpretq_u8_s32(
        vpaddq_s32(vpaddq_s32(products[0], products[1]), vpaddq_s32(products[2], products[3])));
}

ALWAYS_INLINE void vec_store_rgb(u8 *to, Vec red, Vec green, Vec blue) {
    uint8x8x3_t channels = {{vmovn_u16(as16(red)), vmovn_u16(as16(green)), vmovn_u16(as16(blue))}};
    vst3_u8(to, channels);
}

#endif
