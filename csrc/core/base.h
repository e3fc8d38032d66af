/* Integer types, little-endian access and what differs between compilers. */
#ifndef CORE_BASE_H
#define CORE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "gba.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "guest memory is accessed in the host's byte order, which must be little-endian"
#endif

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

/* Cycles since power-on. Signed, so that differences need no care. */
typedef int64_t Time;
#define NEVER (INT64_MAX / 2)

#if defined(__GNUC__)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(!!(condition), 1, 0.5)
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
/* Makes the compiler keep a variable's new value in a register, rather than rework its uses. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))
#define UNROLLED _Pragma("GCC unroll 16")
#define BY_FOURS _Pragma("GCC unroll 4")
#else
#define OPAQUE(variable) (void)0
#define UNROLLED
#define BY_FOURS
#define ASSUME(condition) __assume(condition)
#define ALWAYS_INLINE static __forceinline
#define NOINLINE __declspec(noinline)
#define LIKELY(condition) (condition)
#define UNLIKELY(condition) (condition)
#define UNPREDICTABLE(condition) (condition)
#endif

/* With a sanitizer's checks in every inlined copy, the handlers take minutes to compile. */
#if defined(GBA_NO_FORCED_INLINING)
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static inline
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline u32 bits(u32 value, unsigned first, unsigned count) {
    return value >> first & ((1u << count) - 1);
}

static inline i32 sign_extend(u32 value, unsigned width) {
    return (i32)(value << (32 - width)) >> (32 - width);
}

static inline u32 rotate_right(u32 value, unsigned amount) {
    return value >> (amount & 31) | value << (-amount & 31);
}

/* `value` must not be 0. */
static inline unsigned lowest_bit(u32 value) {
#if defined(__GNUC__)
    return (unsigned)__builtin_ctz(value);
#else
    unsigned index = 0;
    while (!(value >> index & 1))
        index++;
    return index;
#endif
}

static inline unsigned lowest_bit64(u64 value) {
#if defined(__GNUC__)
    return (unsigned)__builtin_ctzll(value);
#else
    return (u32)value ? lowest_bit((u32)value) : 32 + lowest_bit((u32)(value >> 32));
#endif
}

/* `value` must not be 0. */
static inline unsigned highest_bit(u32 value) {
#if defined(__GNUC__)
    return 31 ^ (unsigned)__builtin_clz(value);
#else
    unsigned index = 31;
    while (!(value >> index))
        index--;
    return index;
#endif
}

/* The builtins use the host's own flag. */
static inline bool sum_carries(u64 a, u64 b, u64 *sum) {
#if defined(__GNUC__)
    return __builtin_add_overflow(a, b, sum);
#else
    return (*sum = a + b) < a;
#endif
}

static inline bool difference_borrows(u64 a, u64 b, u64 *difference) {
#if defined(__GNUC__)
    return __builtin_sub_overflow(a, b, difference);
#else
    *difference = a - b;
    return a < b;
#endif
}

static inline unsigned count_bits(u32 value) {
    value -= value >> 1 & 0x55555555;
    value = (value & 0x33333333) + (value >> 2 & 0x33333333);
    return ((value + (value >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

/* For a few hundred bytes in hot code. Where gcc knows such a size, it emits x86's string
 * instructions, which take longer to start than the library takes to finish. */
static inline void copy_bytes(void *to, const void *from, size_t size) {
    OPAQUE(size);
    memcpy(to, from, size);
}

static inline void fill_bytes(void *to, int value, size_t size) {
    OPAQUE(size);
    memset(to, value, size);
}

/* `old` with the bits of `mask` taken from `value`. */
static inline u32 merge_bits(u32 old, u32 value, u32 mask) {
    return (old & ~mask) | (value & mask);
}

static inline u16 load16(const void *from) {
    u16 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline u32 load32(const void *from) {
    u32 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline u64 load64(const void *from) {
    u64 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void store16(void *to, u16 value) {
    memcpy(to, &value, sizeof value);
}

static inline void store32(void *to, u32 value) {
    memcpy(to, &value, sizeof value);
}

/* `size` is 1, 2 or 4 bytes. */
ALWAYS_INLINE u32 load_sized(const u8 *from, unsigned size) {
    return size == 4 ? load32(from) : size == 2 ? load16(from) : *from;
}

/* `size` is 2 or 4 bytes. */
ALWAYS_INLINE u32 load_opcode(const u8 *from, unsigned size) {
    return size == 4 ? load32(from) : load16(from);
}

ALWAYS_INLINE void store_sized(u8 *to, u32 value, unsigned size) {
    if (size == 4)
        store32(to, value);
    else if (size == 2)
        store16(to, (u16)value);
    else
        *to = (u8)value;
}

#endif
