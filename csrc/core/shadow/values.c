/* How the ALU carries tags. A bit keeps its tag as long as flipping it at its source would flip it
 * here: through moves, shifts and masks. Arithmetic makes a new value. */
#include "core/shadow/shadow.h"

static u32 byte_at(unsigned position) {
    return rotate_right(0xFF, (0u - position) % 32);
}

/* A byte that is pieced together has one tag: that of the ROM if there is one, and else that of
 * more bits. What is unknown comes before what is computed, as it may be of the ROM too. */
static unsigned weight(Tag tag, u32 tagged) {
    static const u8 ranks[] = {[GBA_ORIGIN_COMPUTED] = 1,
                               [GBA_ORIGIN_UNKNOWN] = 2,
                               [GBA_ORIGIN_DEVICE] = 3,
                               [GBA_ORIGIN_ROM] = 4};
    return tagged ? 16u * ranks[tag_kind(tag)] + count_bits(tagged) : 0;
}

static Tag choose(Tag first, u32 of_first, Tag second, u32 of_second, u32 *tagged) {
    bool is_first = !of_second || weight(first, of_first) >= weight(second, of_second);
    bool same = first.source == second.source && first.path == second.path;
    *tagged = same ? of_first | of_second : is_first ? of_first : of_second;
    return is_first ? first : second;
}

Tag value_pick(const Value *value, unsigned position, u32 *tagged) {
    unsigned lane = (position - value->skew) % 32 / 8;
    u32 wanted = value->tagged & byte_at(position), own = byte_at(8 * lane + value->skew);
    return choose(value->lanes[lane], wanted & own, value->lanes[(lane + 1) % 4], wanted & ~own,
                  tagged);
}

void value_shift(Value *value, Shift shift, unsigned amount) {
    u8 carry = 0;
    value->tagged =
        barrel_shift(value->tagged, shift == SHIFT_ASR ? SHIFT_LSR : shift, amount, &carry);
    value->skew = (shift == SHIFT_LSL ? value->skew + amount : value->skew - amount) % 32;
}

static void merge(Value *into, const Value *other) {
    if (!other->tagged)
        return;
    if (!into->tagged) {
        *into = *other;
        return;
    }
    Value merged = {.skew = (into->skew ^ other->skew) % 8 ? 0 : into->skew};
    for (unsigned lane = 0; lane < 4; lane++) {
        u32 of_first, of_second, tagged;
        Tag first = value_pick(into, 8 * lane + merged.skew, &of_first);
        Tag second = value_pick(other, 8 * lane + merged.skew, &of_second);
        merged.lanes[lane] = choose(first, of_first, second, of_second, &tagged);
        merged.tagged |= tagged;
    }
    *into = merged;
}

/* Leaves each operand the bits that show in the result. `a` and `b` are what they hold. */
static void mask(AluOperation operation, Value *first, u32 a, Value *second, u32 b) {
    u32 first_shows = 0, second_shows = 0;
    switch (operation) {
    case ALU_AND: first_shows = b, second_shows = a; break;
    case ALU_BIC: first_shows = ~b, second_shows = a; break;
    case ALU_ORR: first_shows = ~b, second_shows = ~a; break;
    case ALU_EOR: first_shows = ~second->tagged, second_shows = ~first->tagged; break;
    case ALU_SUB: first_shows = b | second->tagged ? 0 : ~0u; break;
    case ALU_ADD: /* compilers add fields that cannot overlap, and Thumb moves by adding 0 */
        first_shows = second_shows = (a | first->tagged) & (b | second->tagged) ? 0 : ~0u;
        break;
    default: break;
    }
    first->tagged &= first_shows;
    second->tagged &= second_shows;
}

static void carry_tags(Shadow *shadow, const Instruction *instruction, Value *result) {
    Cpu *cpu = &shadow->gba->hw.cpu;
    Value first = *shadow_register(shadow, shadow->bank, instruction->rn), second = {0};
    unsigned amount = 0;
    if (instruction->operand != OPERAND_IMMEDIATE) {
        second = *shadow_register(shadow, shadow->bank, instruction->rm);
        amount = instruction->operand == OPERAND_REGISTER ? instruction->amount
                                                          : cpu->r[instruction->rs] & 0xFF;
        value_shift(&second, instruction->shift, amount);
    }
    if (alu_ignores_rn(instruction->operation)) {
        *result = second;
    } else {
        u8 carry = cpu->flags.c;
        first.tagged = first.literal ? 0 : first.tagged;
        second.tagged = second.literal ? 0 : second.tagged;
        mask(instruction->operation, &first, read_base(cpu, instruction, false), &second,
             read_operand(cpu, instruction, &carry));
        merge(&first, &second);
        *result = first;
        result->literal = false;
    }
    result->made_by = shadow->pc;
}

/* The register that an instruction only copies, or PC. */
static unsigned copied_register(const Instruction *instruction) {
    if (instruction->operand == OPERAND_IMMEDIATE)
        return instruction->operation == ALU_ADD && !instruction->immediate ? instruction->rn : PC;
    bool is_plain = instruction->operand == OPERAND_REGISTER && !instruction->amount;
    return instruction->operation == ALU_MOV && is_plain ? instruction->rm : PC;
}

void shadow_compute(Shadow *shadow, const Instruction *instruction) {
    Unset unset = shadow->purpose == FOR_FAULTS ? unset_compute(shadow, instruction) : (Unset){0};
    if (alu_only_tests(instruction->operation))
        return;
    if (UNLIKELY(instruction->rd == PC)) {
        unset_report(shadow, GBA_CAUSE_UNSET_BRANCH, &unset);
        return;
    }
    unsigned bank = shadow->bank, copied = copied_register(instruction);
    Value *result = shadow_register(shadow, bank, instruction->rd);
    u32 tagged = 0;
    if (!alu_ignores_rn(instruction->operation))
        tagged = shadow_register(shadow, bank, instruction->rn)->tagged;
    if (instruction->operand != OPERAND_IMMEDIATE)
        tagged |= shadow_register(shadow, bank, instruction->rm)->tagged;

    if (copied != PC)
        *result = *shadow_register(shadow, bank, copied);
    else if (tagged && shadow->purpose == FOR_ORIGINS)
        carry_tags(shadow, instruction, result);
    else
        value_set_computed(result, shadow->pc, unset);
    result->unset = unset;
}
