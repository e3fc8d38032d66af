/* The arithmetic that the exact stepper and the fast path share. With constant arguments, each
 * function shrinks to the few host instructions of one case. */
#ifndef CORE_CPU_ALU_H
#define CORE_CPU_ALU_H

#include "core/cpu/cpu.h"
#include "core/cpu/instruction.h"

static inline bool flag_z(const Flags *flags) {
    return flags->z == 0;
}

static inline bool flag_n(const Flags *flags) {
    return flags->n >> 31;
}

static inline bool flag_v(const Flags *flags) {
    return flags->v != (i32)flags->v;
}

static inline void set_overflow(Flags *flags, bool overflow) {
    flags->v = (i64)overflow << 31;
}

/* N differs from V. */
static inline bool signed_less(const Flags *flags) {
    return (i32)(flags->n ^ (u32)flags->v ^ (u32)(flags->v >> 32)) < 0;
}

static inline void set_result_flags(Flags *flags, u32 result) {
    flags->n = flags->z = result;
}

ALWAYS_INLINE bool condition_holds(const Flags *flags, Condition condition) {
    bool holds;
    switch (condition & ~1u) {
    case IF_EQ: holds = flag_z(flags); break;
    case IF_CS: holds = flags->c; break;
    case IF_MI: holds = flag_n(flags); break;
    case IF_VS: holds = flag_v(flags); break;
    case IF_HI: holds = flags->c & !flag_z(flags); break;
    case IF_GE: holds = !signed_less(flags); break;
    case IF_GT: holds = !((unsigned)signed_less(flags) | flag_z(flags)); break;
    default: holds = true;
    }
    return condition & 1 ? !holds : holds;
}

/* The barrel shifter, for an `amount` of 0-255. `carry` goes in and comes out. */
ALWAYS_INLINE u32 barrel_shift(u32 value, Shift shift, unsigned amount, u8 *carry) {
    if (amount == 0)
        return value;
    /* In 64 bits, amounts of 32 and more need no cases of their own. */
    unsigned capped = MIN(amount, 33);
    switch (shift) {
    case SHIFT_LSL: *carry = (u64)value << capped >> 32 & 1; return (u32)((u64)value << capped);
    case SHIFT_LSR: *carry = (u64)value >> (capped - 1) & 1; return (u32)((u64)value >> capped);
    case SHIFT_ASR:
        *carry = (i64)(i32)value >> (capped - 1) & 1;
        return (u32)((i64)(i32)value >> capped);
    case SHIFT_ROR:
        value = rotate_right(value, amount);
        *carry = (u8)(value >> 31);
        return value;
    default: {
        u32 result = (u32)*carry << 31 | value >> 1;
        *carry = value & 1;
        return result;
    }
    }
}

ALWAYS_INLINE u32 alu_add(Flags *flags, bool sets_flags, u32 a, u32 b) {
    u64 sum = a + b;
    if (sets_flags) {
        flags->c = sum_carries((u64)(i32)a, (u64)(i32)b, &sum);
        flags->v = (i64)sum;
    }
    return (u32)sum;
}

ALWAYS_INLINE u32 alu_subtract(Flags *flags, bool sets_flags, u32 a, u32 b) {
    u64 difference = a - b;
    if (sets_flags) {
        flags->c = !difference_borrows((u64)(i32)a, (u64)(i32)b, &difference);
        flags->v = (i64)difference;
    }
    return (u32)difference;
}

ALWAYS_INLINE u32 alu_add_with_carry(Flags *flags, bool sets_flags, u32 a, u32 b) {
    u64 sum = (u64)a + b + flags->c;
    if (sets_flags) {
        flags->v = (i64)(i32)a + (i32)b + flags->c;
        flags->c = (u8)(sum >> 32);
    }
    return (u32)sum;
}

/* Sets all flags but the carry of a logical operation, which is the shifter's. */
ALWAYS_INLINE u32 alu(Flags *flags, AluOperation operation, bool sets_flags, u32 a, u32 b) {
    u32 result;
    switch (operation) {
    case ALU_AND:
    case ALU_TST: result = a & b; break;
    case ALU_EOR:
    case ALU_TEQ: result = a ^ b; break;
    case ALU_SUB:
    case ALU_CMP: result = alu_subtract(flags, sets_flags, a, b); break;
    case ALU_RSB: result = alu_subtract(flags, sets_flags, b, a); break;
    case ALU_ADD:
    case ALU_CMN: result = alu_add(flags, sets_flags, a, b); break;
    case ALU_ADC: result = alu_add_with_carry(flags, sets_flags, a, b); break;
    case ALU_SBC: result = alu_add_with_carry(flags, sets_flags, a, ~b); break;
    case ALU_RSC: result = alu_add_with_carry(flags, sets_flags, b, ~a); break;
    case ALU_ORR: result = a | b; break;
    case ALU_MOV: result = b; break;
    case ALU_BIC: result = a & ~b; break;
    default: result = ~b;
    }
    if (sets_flags)
        set_result_flags(flags, result);
    return result;
}

/* The multiplier takes a byte a cycle, and stops when the rest of `multiplier` is only sign. */
static inline unsigned multiply_cycles(u32 multiplier, bool is_signed) {
    u32 magnitude = is_signed ? multiplier ^ (u32)((i32)multiplier >> 31) : multiplier;
    return 1 + highest_bit(magnitude | 1) / 8;
}

static inline u64 multiply_long(u32 a, u32 b, bool is_signed) {
    return is_signed ? (u64)((i64)(i32)a * (i32)b) : (u64)a * b;
}

/* The carry flag that a multiplication leaves, which the manual calls meaningless. */
bool multiply_carry(u32 multiplicand, u32 multiplier, u64 accumulator, bool is_long,
                    bool is_signed);

/* What a load of `size` bytes makes of `value`, which came from `address` rounded down. */
ALWAYS_INLINE u32 loaded_value(u32 value, u32 address, unsigned size, bool is_signed) {
    unsigned misalignment = 8 * (address & (size - 1));
    if (is_signed)
        return (u32)(sign_extend(value, 8 * size) >> misalignment);
    return rotate_right(value, misalignment);
}

#endif
