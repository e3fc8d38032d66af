/* The multiplier's carry flag.
 *
 * The chip recodes the multiplier into radix-4 Booth digits, four a cycle, and adds their multiples
 * of the multiplicand in carry-save form. The ALU adds the sum and carry words at the end, and the
 * flag is the top bit of the carry word that it was last given. */
#include "core/cpu/alu.h"

enum {
    ADDER_WIDTH = 33, /* the bits from a digit's position upwards that pass through the adders */
    LAST_CYCLE = 4,
};

typedef struct {
    u64 sum, carry;
} CarrySave;

/* -2 to 2, from the bit at `position` and its two neighbours. */
static int booth_digit(u64 multiplier, unsigned position) {
    static const i8 digits[8] = {0, 1, 1, 2, -2, -1, -1, 0};
    return digits[multiplier >> (position - 1) & 7];
}

/* A negative multiple is only inverted here. Its missing 1 goes into the carry word. */
static u64 inverted_multiple(u64 multiplicand, int digit) {
    return digit < 0 ? ~(multiplicand * (u64)-digit) : multiplicand * (u64)digit;
}

/* The bits below the digit have left the adders. */
ALWAYS_INLINE CarrySave add_digit(CarrySave total, u64 multiplicand, int digit, unsigned position) {
    u64 adders = (((u64)1 << ADDER_WIDTH) - 1) << position;
    u64 addend = inverted_multiple(multiplicand, digit) << position & adders;
    u64 sum = total.sum & adders, carry = total.carry & adders;
    u64 majority = (sum & carry) | (addend & (sum | carry));
    u64 retired = total.carry & (((u64)1 << position) - 1);
    return (CarrySave){sum ^ carry ^ addend,
                       retired | majority << 1 | (u64)(digit < 0) << position};
}

/* Nothing is sign-extended. Each step fills the two bits above the adders from the inverted signs
 * of its inputs and from the accumulator, which comes to the same sum but to other carries. */
static bool high_carry(CarrySave total, u64 multiplicand, u64 multiplier, u64 accumulator) {
    for (unsigned position = 1; position < 8 * LAST_CYCLE; position += 2) {
        int digit = booth_digit(multiplier, position);
        u64 signs = (~total.carry >> (position + ADDER_WIDTH - 1) & 1) +
                    (~inverted_multiple(multiplicand, digit) >> ADDER_WIDTH & 1);
        u64 above = (u64)1 << ADDER_WIDTH << position;
        total = add_digit(total, multiplicand, digit, position);
        total.sum |= signs * above + (accumulator & above);
        total.carry |= ~accumulator & above << 1;
    }
    return total.carry >> 63;
}

bool multiply_carry(u32 multiplicand, u32 multiplier, u64 accumulator, bool is_long,
                    bool is_signed) {
    u64 factor = is_signed ? (u64)(i32)multiplicand : multiplicand;
    u64 digits = is_signed ? (u64)(i32)multiplier : multiplier;
    unsigned cycles = multiply_cycles(multiplier, is_signed);
    /* The last digit stands at bit 31, where the carry word holds only its missing 1. */
    if (cycles == LAST_CYCLE && !is_long)
        return booth_digit(digits, 31) < 0;

    /* Bit 0 is a digit of its own, worth -1, which enters through the carry word. */
    CarrySave total = {accumulator, digits & 1 ? ~factor : 0};
    if (cycles == LAST_CYCLE)
        return high_carry(total, factor, digits, accumulator);
    for (unsigned position = 1; position < 8 * cycles; position += 2)
        total = add_digit(total, factor, booth_digit(digits, position), position);
    return total.carry >> 31 & 1;
}
