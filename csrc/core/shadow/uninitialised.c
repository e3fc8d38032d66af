/* The fault of uninitialised memory. Bits that nothing has written may be copied and computed with,
 * bit by bit, until they decide a branch, an address or a write to a register. */
#include "core/debug/faults.h"
#include "core/shadow/shadow.h"

enum { FLAG_V = 1, FLAG_C = 2, FLAG_Z = 4, FLAG_N = 8, LARGEST_FRAME = 0x10000 };

bool uninitialised_rearm(Gba *gba) {
    bool wanted = gba->debugger.checks.kinds >> GBA_FAULT_UNINITIALISED & 1;
    Shadow *shadow = shadow_find(gba, FOR_FAULTS);
    if (shadow && !wanted)
        gba_tracer_free(gba, &shadow->tracer);
    return !wanted || shadow || shadow_add(gba, FOR_FAULTS);
}

static GbaEvent event_of(Shadow *shadow, GbaCause cause, Unset unset) {
    return fault_event(shadow->gba, cause, unset.blame & ~(u32)BLAME_STACK,
                       (unset.blame & BLAME_STACK) != 0);
}

void unset_report(Shadow *shadow, GbaCause cause, Unset *unset) {
    if (!unset->bits)
        return;
    GbaEvent event = event_of(shadow, cause, *unset);
    fault_report(shadow->gba, &event);
    unset->bits = 0;
}

static Unset of_register(Shadow *shadow, unsigned index) {
    return shadow_register(shadow, shadow->bank, index)->unset;
}

static u32 tested_flags(const Instruction *instruction) {
    /* By pairs of opposite conditions. */
    static const u8 tested[] = {
        FLAG_Z, FLAG_C, FLAG_N, FLAG_V, FLAG_C | FLAG_Z, FLAG_N | FLAG_V, FLAG_N | FLAG_V | FLAG_Z,
        0};
    return tested[instruction->condition / 2];
}

static bool is_plain_branch(const Instruction *instruction) {
    return instruction->form == FORM_BRANCH && instruction->rn == PC && !instruction->links;
}

static bool compares_set_values(Shadow *shadow, const Instruction *instruction) {
    return instruction->form == FORM_ALU && instruction->operation == ALU_CMP &&
           instruction->rd != PC && !of_register(shadow, instruction->rn).bits &&
           (instruction->operand == OPERAND_IMMEDIATE ||
            (instruction->operand == OPERAND_REGISTER && instruction->shift != SHIFT_RRX &&
             !of_register(shadow, instruction->rm).bits));
}

/* Where the code at `address` first does more than compare and branch. */
static u32 next_deed(Shadow *shadow, u32 address) {
    enum { LOOK_AHEAD = 8 };
    Cpu cpu = shadow->gba->hw.cpu;
    u32 size = cpu_opcode_size(&cpu), unset_flags = shadow->flags.bits;
    cpu.r[PC] = address;
    for (unsigned i = 0; i < LOOK_AHEAD; i++) {
        Instruction next;
        decode(debug_peek(shadow->gba, cpu.r[PC], size), cpu_is_thumb(&cpu), &next);
        if (unset_flags & tested_flags(&next))
            break;
        if (!condition_holds(&cpu.flags, next.condition)) {
            cpu.r[PC] += size;
        } else if (is_plain_branch(&next)) {
            cpu.r[PC] += 2 * size + next.immediate;
        } else if (compares_set_values(shadow, &next)) {
            compute_alu(&cpu, &next);
            unset_flags = 0;
            cpu.r[PC] += size;
        } else {
            break;
        }
    }
    return cpu.r[PC];
}

/* In `while (*at && at < end)`, the byte at `end` decides nothing: both ways lead out of the loop.
 * Compilers also swap such tests by themselves. */
static bool ways_meet(Shadow *shadow, const Instruction *branch) {
    u32 size = cpu_opcode_size(&shadow->gba->hw.cpu);
    return next_deed(shadow, shadow->pc + size) ==
           next_deed(shadow, shadow->pc + 2 * size + branch->immediate);
}

bool unset_check_condition(Shadow *shadow, const Instruction *instruction) {
    if (!(shadow->flags.bits & tested_flags(instruction)))
        return true;
    if (instruction->form == FORM_ALU && instruction->rd != PC && !instruction->sets_flags)
        return false;
    if (!is_plain_branch(instruction) || !ways_meet(shadow, instruction))
        unset_report(shadow, GBA_CAUSE_UNSET_BRANCH, &shadow->flags);
    return true;
}

void unset_check_port(Shadow *shadow, const Step *write, Unset unset) {
    u32 offset = (write->address - IO_BASE) & (0 - write->size), used = 0;
    for (u32 i = 0; i < write->size && offset + i < IO_SIZE; i++)
        used |= bits(io_ports[(offset + i) / 2].writable, (offset + i) % 2 * 8, 8) << 8 * i;
    if (!(unset.bits & used))
        return;
    GbaEvent event = event_of(shadow, GBA_CAUSE_UNSET_IO, unset);
    event.access = (GbaAccess){write->address, write->value, 0, (u8)write->size};
    if (write->master != MASTER_CPU)
        event.source = write->master;
    fault_report(shadow->gba, &event);
}

/* ---- Computing ---- */

static Unset either(Unset first, Unset second) {
    return (Unset){first.bits | second.bits, first.bits ? first.blame : second.blame};
}

/* A carry can take a bit to any above it. */
static u32 carried_up(u32 unset) {
    return unset | (0 - unset);
}

static void set_flags(Shadow *shadow, u32 changed, u32 unset, u32 blame) {
    shadow->flags.bits = merge_bits(shadow->flags.bits, unset, changed);
    if (unset & changed)
        shadow->flags.blame = blame;
}

/* `carry` says whether the carry flag is unset, before and after the shifter. */
static Unset of_operand(Shadow *shadow, const Instruction *instruction, u8 *carry) {
    if (instruction->operand == OPERAND_IMMEDIATE) {
        *carry = instruction->amount ? 0 : *carry;
        return (Unset){0};
    }
    Unset unset = of_register(shadow, instruction->rm);
    unsigned amount = instruction->amount;
    if (instruction->operand == OPERAND_REGISTER_SHIFT) {
        Unset of_amount = of_register(shadow, instruction->rs);
        if (of_amount.bits & 0xFF) {
            *carry = 1;
            return (Unset){~0u, of_amount.blame};
        }
        amount = shadow->gba->hw.cpu.r[instruction->rs] & 0xFF;
    }
    if (!unset.bits)
        unset.blame = shadow->flags.blame;
    unset.bits = barrel_shift(unset.bits, instruction->shift, amount, carry);
    return unset;
}

Unset unset_compute(Shadow *shadow, const Instruction *instruction) {
    Cpu *cpu = &shadow->gba->hw.cpu;
    AluOperation operation = instruction->operation;
    u8 carry = (shadow->flags.bits & FLAG_C) != 0, carry_in = carry, real_carry = cpu->flags.c;
    Unset second = of_operand(shadow, instruction, &carry);
    Unset first = alu_ignores_rn(operation) ? (Unset){0} : of_register(shadow, instruction->rn);
    Unset result = either(first, second);
    if (alu_reads_carry(operation))
        result = either(result, (Unset){carry_in, shadow->flags.blame});

    u32 a = read_base(cpu, instruction, false), b = read_operand(cpu, instruction, &real_carry);
    bool with_itself = instruction->operand == OPERAND_REGISTER && !instruction->amount &&
                       instruction->rn == instruction->rm;
    bool subtracts = operation == ALU_SUB || operation == ALU_RSB || operation == ALU_CMP;
    bool surely_differ = subtracts && (a ^ b) & ~result.bits;
    if (with_itself && (subtracts || operation == ALU_EOR))
        result.bits = 0;
    else if (with_itself && operation == ALU_SBC)
        result = (Unset){carried_up(carry_in), shadow->flags.blame};
    else if (operation == ALU_AND || operation == ALU_TST)
        result.bits &= (first.bits | a) & (second.bits | b);
    else if (operation == ALU_BIC)
        result.bits &= (first.bits | a) & (second.bits | ~b);
    else if (operation == ALU_ORR)
        result.bits &= (first.bits | ~a) & (second.bits | ~b);
    else if (alu_is_arithmetic(operation) &&
             (operation != ALU_ADD || (first.bits | a) & (second.bits | b)))
        result.bits = carried_up(result.bits);

    if (instruction->sets_flags) {
        Flags flags = cpu->flags;
        bool is_nonzero = surely_differ || alu(&flags, operation, false, a, b) & ~result.bits;
        u32 unset = (result.bits >> 31 ? FLAG_N : 0) | (result.bits && !is_nonzero ? FLAG_Z : 0);
        if (alu_is_arithmetic(operation))
            set_flags(shadow, ~0u, unset | (result.bits >> 31 ? FLAG_C | FLAG_V : 0), result.blame);
        else
            set_flags(shadow, ~(u32)FLAG_V, unset | (carry ? FLAG_C : 0), result.blame);
    }
    return result;
}

Unset unset_multiply(Shadow *shadow, const Instruction *instruction) {
    const u32 *r = shadow->gba->hw.cpu.r;
    bool is_long = instruction->form == FORM_MULTIPLY_LONG;
    Unset first = of_register(shadow, instruction->rm);
    Unset second = of_register(shadow, instruction->rs);
    bool is_zero = !(first.bits | r[instruction->rm]) || !(second.bits | r[instruction->rs]);
    Unset result = is_zero ? (Unset){0} : either(first, second);
    if (instruction->accumulates)
        result = either(result, of_register(shadow, instruction->rn));
    if (instruction->accumulates && is_long)
        result = either(result, of_register(shadow, instruction->rd));
    result.bits = is_long && result.bits ? ~0u : carried_up(result.bits);
    if (instruction->sets_flags)
        set_flags(shadow, ~(u32)FLAG_V, result.bits ? ~0u : 0, result.blame);
    return result;
}

/* ---- The stack ---- */

/* Slots are dead when they are given up, and still when they are taken again. Only what a stack was
 * seen to take is given up: mixers read their samples with sp, for want of registers. */
void unset_move_stack(Shadow *shadow, u32 from, u32 to) {
    u32 *low = &shadow->stacks[shadow->bank].low, *high = &shadow->stacks[shadow->bank].high;
    if (from < *low || from > *high)
        *low = *high = from;
    u32 start = MIN(from, to), end = MIN(MAX(from, to), *high);
    if (!area_is_ram(bus_area(start)) || end - start > LARGEST_FRAME)
        return;
    *low = MIN(*low, start);
    for (u32 address = start; address < end; address++) {
        u32 offset = ram_offset(address), cell = FIRST_RAM_CELL + offset;
        shadow->seen[cell] = shadow->gba->hw.ram[offset];
        shadow->unset[cell] = 0xFF;
        shadow->blames[cell] = address | BLAME_STACK;
    }
}
