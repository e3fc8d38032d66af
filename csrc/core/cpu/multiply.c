/* The multiplier's carry flag.
 *
 * The chip recodes the multiplier into radix-4 Booth digits, four a cycle, and adds their multiples
 * of the multiplicand in carry-save form. The ALU adds the sum and carry words at the end, and the
 * flag is the top bit of the carry word that it was last given. */
#include "core/cpu/alu.h"

bool multiply_carry(u32 multiplicand, u32 multiplier, u64 accumulator, bool is_long,
                    bool is_signed) {
    u64 factor = is_signed ? (u64)(i32)multiplicand : multiplicand;
    u64 digits = is_signed ? (u64)(i32)multiplier : multiplier;
    unsigned cycles = multiply_cycles(multiplier, is_signed);

    /* Bit 0 is a digit of its own, worth -1, which enters through the carry word. */
    u64 sum = accumulator, carry = digits & 1 ? ~factor : 0;
    for (unsigned position = 1; position < 8 * cycles; position += 2) {
        static const i8 booth[8] = {0, 1, 1, 2, -2, -1, -1, 0};
        int digit = booth[digits >> (position - 1) & 7];
        u64 multiple = factor * (u64)(digit < 0 ? -digit : digit);
        u64 addend = (digit < 0 ? ~multiple : multiple) << position;

        /* The bits below this digit have left the adders. */
        u64 active = ~(u64)0 << position;
        u64 majority = ((sum & carry) | (sum & addend) | (carry & addend)) & active;
        sum ^= (carry & active) ^ addend;
        carry = (carry & ~active) | majority << 1 | (u64)(digit < 0) << position;
    }
    return carry >> (is_long && cycles == 4 ? 63 : 31) & 1;
}
