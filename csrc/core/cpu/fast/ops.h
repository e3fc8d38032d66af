/* What each kind of op does. kinds.h supplies the constant arguments. */
#ifndef CORE_CPU_FAST_OPS_H
#define CORE_CPU_FAST_OPS_H

#include "core/cpu/fast/access.h"

ALWAYS_INLINE u32 *registers(const Runner *run) {
    return run->gba->hw.cpu.r;
}

ALWAYS_INLINE Flags *flags(const Runner *run) {
    return &run->gba->hw.cpu.flags;
}

/* The PC as the instruction reads it. */
ALWAYS_INLINE u32 pc_operand(const Runner *run) {
    return runner_address(run) + 2 * run->timing->size;
}

ALWAYS_INLINE Outcome internal_cycles(Runner *run, unsigned cycles) {
    return runner_spend(run, cycles + (run->prefetches ? 0 : run->timing->after_gap));
}

/* ---- Arithmetic ---- */

ALWAYS_INLINE u32 operand(const Runner *run, OperandForm form, u8 *carry) {
    const Op *op = run->op;
    const u32 *r = registers(run);
    switch (form) {
    case BY_ROTATED: *carry = (u8)(op->immediate >> 31); return op->immediate;
    case BY_IMMEDIATE: return op->immediate;
    case BY_REGISTER: return r[op->rm];
    case BY_LSL: *carry = (u64)r[op->rm] << op->amount >> 32 & 1; return r[op->rm] << op->amount;
    case BY_LSR: *carry = r[op->rm] >> (op->amount - 1) & 1; return r[op->rm] >> op->amount;
    case BY_ASR:
        *carry = r[op->rm] >> (op->amount - 1) & 1;
        return (u32)((i32)r[op->rm] >> op->amount);
    case BY_ANY_SHIFT: return barrel_shift(r[op->rm], op->shift, op->amount, carry);
    default: return barrel_shift(r[op->rm], op->shift, r[op->rs] & 0xFF, carry);
    }
}

ALWAYS_INLINE Outcome op_alu(Runner *run, AluOperation operation, OperandForm form,
                             bool sets_flags) {
    u32 *r = registers(run);
    unsigned rd = run->op->rd;
    u8 carry = flags(run)->c;
    u32 value = operand(run, form, &carry);
    u32 result = alu(flags(run), operation, sets_flags, r[run->op->rn], value);
    if (sets_flags && !alu_is_arithmetic(operation) && form != BY_IMMEDIATE && form != BY_REGISTER)
        flags(run)->c = carry;
    if (!alu_only_tests(operation))
        r[rd] = result;
    return form == BY_SHIFT_REGISTER ? internal_cycles(run, 1) : NEXT;
}

ALWAYS_INLINE Outcome op_copy(Runner *run) {
    u32 *r = registers(run);
    flags(run)->nz = r[run->op->rd] = r[run->op->rn] - run->op->immediate;
    return NEXT;
}

/* Conditional moves and steps depend on data, so the host had better not branch on them. */
ALWAYS_INLINE Outcome op_subtract_if(Runner *run, Condition condition) {
    u32 *r = registers(run);
    u32 chosen = 0 - (u32)condition_holds(flags(run), condition);
    r[run->op->rd] = merge_bits(r[run->op->rd], r[run->op->rn] - run->op->immediate, chosen);
    return NEXT;
}

ALWAYS_INLINE Outcome op_multiply(Runner *run, bool accumulates, MultiplyFlags what) {
    const Op *op = run->op;
    u32 *r = registers(run);
    u32 multiplicand = r[op->rm], multiplier = r[op->rs];
    u32 product = multiplicand * multiplier + (accumulates ? r[op->rn] : 0);
    r[op->rd] = product;
    if (what != SETS_NO_FLAGS)
        flags(run)->nz = product;
    if (what == SETS_FLAGS)
        flags(run)->c = multiply_carry(multiplicand, multiplier, 0, false, true);
    if (what == DEFERS_CARRY) {
        flags(run)->c = CARRY_DEFERRED;
        run->gba->fast_run.multiplicand = multiplicand;
        run->gba->fast_run.multiplier = multiplier;
    }
    return internal_cycles(run, multiply_cycles(multiplier, true) + accumulates);
}

ALWAYS_INLINE Outcome op_multiply_long(Runner *run, bool is_signed, bool accumulates) {
    const Op *op = run->op;
    u32 *r = registers(run);
    u32 multiplier = r[op->rs];
    u64 product = multiply_long(r[op->rm], multiplier, is_signed) +
                  (accumulates ? (u64)r[op->rd] << 32 | r[op->rn] : 0);
    r[op->rn] = (u32)product;
    r[op->rd] = (u32)(product >> 32);
    return internal_cycles(run, multiply_cycles(multiplier, is_signed) + 1 + accumulates);
}

/* ---- Status registers: translate_psr says what rd and rn hold ---- */

ALWAYS_INLINE Outcome op_read_psr(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    cpu->r[run->op->rd] = run->op->rn ? cpu_spsr(cpu) : cpu_cpsr(cpu);
    return NEXT;
}

/* Whether the CPU can take on this CPSR without an interrupt following. */
ALWAYS_INLINE bool stays_uninterrupted(Runner *run, u32 cpsr) {
    Hardware *hw = &run->gba->hw;
    if (cpsr & PSR_NO_IRQ || !irq_may_interrupt(&hw->irq))
        return true;
    hw->now = runner_now(run);
    irq_sync(run->gba);
    return !irq_may_interrupt(&hw->irq);
}

ALWAYS_INLINE Outcome op_write_psr(Runner *run) {
    const Op *op = run->op;
    Cpu *cpu = &run->gba->hw.cpu;
    bool spsr = op->rd & 1;
    unsigned fields = op->rd >> 1;
    u32 value = op->rn == PC ? op->immediate : cpu->r[op->rn];
    if (!spsr && fields & PSR_FIELD_CONTROL &&
        (value & PSR_THUMB || !stays_uninterrupted(run, value)))
        return LEAVE;
    cpu_write_psr(cpu, spsr, fields, value);
    return NEXT;
}

/* ---- Loads and stores ---- */

typedef struct {
    u32 address, next_base;
    bool writes_back;
} Addressing;

ALWAYS_INLINE Addressing addressing(const Runner *run, AddressForm form) {
    const Op *op = run->op;
    const u32 *r = registers(run);
    u32 base = r[op->rn];
    switch (form) {
    case AT_OFFSET: return (Addressing){.address = base + op->immediate};
    case AT_INDEX: return (Addressing){.address = base + r[op->rm]};
    case AT_SCALED: return (Addressing){.address = base + (r[op->rm] << op->amount)};
    case AT_FRACTION: return (Addressing){.address = base + (r[op->rm] >> op->amount)};
    case AT_BEFORE: return (Addressing){base + op->immediate, base + op->immediate, true};
    case AT_AFTER: return (Addressing){base, base + op->immediate, true};
    default: {
        u8 carry = flags(run)->c;
        u32 offset = barrel_shift(r[op->rm], op->shift, op->amount, &carry);
        if (op->rn == PC)
            base = pc_operand(run);
        u32 moved = op->indexing & INDEX_DESCENDS ? base - offset : base + offset;
        return (Addressing){op->indexing & INDEX_BEFORE ? moved : base, moved,
                            op->indexing & INDEX_WRITES_BACK};
    }
    }
}

ALWAYS_INLINE Outcome load_into(Runner *run, bool to_pc, AddressForm form, unsigned size,
                                bool is_signed) {
    Addressing at = addressing(run, form);
    u32 value;
    if (!load(run, at.address, size, is_signed, &value))
        return LEAVE;
    if (at.writes_back)
        registers(run)[run->op->rn] = at.next_base;
    if (to_pc)
        run->target = value;
    else
        registers(run)[run->op->rd] = value;
    return runner_spend(run, run->timing->loads[size == 4][at.address >> 24]);
}

ALWAYS_INLINE Outcome op_load(Runner *run, AddressForm form, unsigned size, bool is_signed) {
    return load_into(run, false, form, size, is_signed);
}

ALWAYS_INLINE Outcome op_store(Runner *run, AddressForm form, unsigned size, bool is_signed) {
    (void)is_signed;
    Addressing at = addressing(run, form);
    Outcome outcome = store(run, at.address, registers(run)[run->op->rd], size);
    if (outcome != LEAVE && at.writes_back)
        registers(run)[run->op->rn] = at.next_base;
    return outcome;
}

ALWAYS_INLINE Outcome op_literal(Runner *run) {
    registers(run)[run->op->rd] = run->op->immediate;
    runner_stop_prefetcher(run, runner_lead(run), run->timing->literal);
    return NEXT;
}

ALWAYS_INLINE Outcome op_ram_literal(Runner *run) {
    registers(run)[run->op->rd] = load32(run->gba->hw.ram + run->op->immediate);
    run->origin += run->timing->literal;
    return NEXT;
}

/* The stack is nearly always in IWRAM. */
ALWAYS_INLINE size_t stack_word(const Runner *run) {
    return rotate_right(registers(run)[SP] + run->op->immediate - IWRAM_BASE, 2);
}

ALWAYS_INLINE Outcome op_load_from_stack(Runner *run) {
    size_t word = stack_word(run);
    if (UNLIKELY((u32)word >= run->gba->fast.stack_words))
        return PERFORM;
    registers(run)[run->op->rd] = load32(run->gba->hw.ram + RAM_IWRAM + 4 * word);
    return runner_spend(run, run->timing->loads[true][AREA_IWRAM]);
}

ALWAYS_INLINE Outcome op_store_on_stack(Runner *run) {
    size_t word = stack_word(run);
    if (UNLIKELY(word >= GBA_IWRAM_SIZE / 4 ||
                 run->gba->ram_marks[RAM_IWRAM / 4 + word] & SLOWS_STORES))
        return PERFORM;
    store32(run->gba->hw.ram + RAM_IWRAM + 4 * word, registers(run)[run->op->rd]);
    return runner_spend(run, run->timing->stores[true][AREA_IWRAM]);
}

/* ---- Several registers: rd is how many ---- */

ALWAYS_INLINE u32 lowest_address(const Runner *run) {
    return registers(run)[run->op->rn] + (u32)run->op->lowest;
}

ALWAYS_INLINE Outcome spend_words(Runner *run, const i64 *first, u32 address, unsigned count) {
    return runner_spend(run, first[address >> 24] +
                                 (count - 1) * run->timing->next_words[address >> 24]);
}

ALWAYS_INLINE void load_registers(Runner *run, const u8 *from, unsigned count) {
    u32 *r = registers(run), list = run->op->list;
    r[run->op->rn] += (u32)run->op->moved;
    UNROLLED
    for (unsigned i = 0; i < count; i++, list &= list - 1)
        r[lowest_bit(list)] = load32(from + 4 * i);
}

ALWAYS_INLINE void store_registers(Runner *run, u8 *to, unsigned count) {
    u32 list = run->op->list;
    UNROLLED
    for (unsigned i = 0; i < count; i++, list &= list - 1)
        store32(to + 4 * i, registers(run)[lowest_bit(list)]);
}

ALWAYS_INLINE Outcome op_load_several(Runner *run, unsigned count) {
    u32 address = lowest_address(run);
    const u8 *from = words_to_load(run->gba, address, count);
    if (!from)
        return PERFORM;
    load_registers(run, from, count);
    return spend_words(run, run->timing->loads[true], address, count);
}

ALWAYS_INLINE Outcome op_store_several(Runner *run, unsigned count) {
    u32 address = lowest_address(run);
    u8 *to = words_to_store(run->gba, address, count);
    if (!to)
        return PERFORM;
    store_registers(run, to, count);
    registers(run)[run->op->rn] += (u32)run->op->moved;
    return spend_words(run, run->timing->stores[true], address, count);
}

ALWAYS_INLINE Outcome op_store_multiple(Runner *run) {
    unsigned count = run->op->rd;
    u32 address = lowest_address(run) & ~3u;
    u8 *to = words_to_store(run->gba, address, count);
    if (to)
        store_registers(run, to, count);
    else if (!slow_store_multiple(run->gba, runner_now(run), address, 4 * count, run->op->list))
        return LEAVE;
    registers(run)[run->op->rn] += (u32)run->op->moved;
    return spend_words(run, run->timing->stores[true], address, count);
}

/* ---- Jumps and conditions ---- */

/* In the same state. */
ALWAYS_INLINE Outcome jump_to(Runner *run, u32 address) {
    run->target = (address & (0 - run->timing->size)) | run->timing->thumb;
    return JUMP_TAKEN;
}

/* A load has set `target`. The fetch after it is the jump's, and is not counted here. */
ALWAYS_INLINE Outcome jump_after_load(Runner *run, Outcome outcome) {
    if (outcome == LEAVE)
        return LEAVE;
    if (outcome == LEAD_IS_FULL && !runner_settle_cartridge_read(run))
        runner_begin_draining(run, PREFETCH_CAPACITY);
    run->origin -= run->timing->after_gap;
    return jump_to(run, run->target);
}

ALWAYS_INLINE Outcome op_load_pc(Runner *run, AddressForm form) {
    return jump_after_load(run, load_into(run, true, form, 4, false));
}

ALWAYS_INLINE Outcome op_load_multiple(Runner *run, bool loads_pc) {
    unsigned count = run->op->rd;
    u32 address = lowest_address(run);
    const u8 *from = words_to_load(run->gba, address, count);
    if (!from && !(from = slow_read_span(run->gba, address, 4 * count)))
        return LEAVE;
    load_registers(run, from, count - loads_pc);
    Outcome outcome = spend_words(run, run->timing->loads[true], address, count);
    if (!loads_pc)
        return outcome;
    run->target = load32(from + 4 * (count - 1));
    return jump_after_load(run, outcome);
}

ALWAYS_INLINE Outcome op_jump(Runner *run) {
    return jump_to(run, registers(run)[run->op->rn] + run->op->immediate);
}

ALWAYS_INLINE Outcome op_jump_indexed(Runner *run) {
    return jump_to(run, addressing(run, AT_ANY).address);
}

ALWAYS_INLINE Outcome op_call(Runner *run) {
    Outcome outcome = op_jump(run);
    registers(run)[LR] = runner_address(run) + run->timing->size + run->timing->thumb;
    return outcome;
}

ALWAYS_INLINE Outcome op_exchange(Runner *run) {
    u32 address = registers(run)[run->op->rn] + run->op->immediate;
    run->target = address & (2 * address | ~2u); /* ARM code is aligned to words */
    return JUMP_TAKEN;
}

ALWAYS_INLINE Outcome op_software_interrupt(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    if (debug_watches_calls(&run->gba->debugger))
        return LEAVE;
    cpu_set_thumb(cpu, run->timing->thumb);
    cpu_enter_exception(cpu, MODE_SUPERVISOR, runner_address(run) + run->timing->size);
    run->target = VECTOR_SWI;
    return JUMP_TAKEN;
}

ALWAYS_INLINE Outcome op_return_from_exception(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    u32 cpsr = cpu_spsr(cpu), address = cpu->r[run->op->rn] + run->op->immediate;
    if (!cpu_has_spsr(cpu) || !stays_uninterrupted(run, cpsr))
        return LEAVE;
    cpu_set_cpsr(cpu, cpsr & ~(u32)PSR_THUMB);
    run->target = cpsr & PSR_THUMB ? address | 1 : address & ~3u;
    return JUMP_TAKEN;
}

ALWAYS_INLINE Outcome op_only_if(Runner *run, Condition condition) {
    return condition_holds(flags(run), condition) ? PERFORM : NEXT;
}

ALWAYS_INLINE Outcome op_branch_if(Runner *run, Condition condition) {
    return condition_holds(flags(run), condition) ? BRANCH_TAKEN : NEXT;
}

/* ---- Pairs ---- */

ALWAYS_INLINE Outcome op_compare_immediate_and_branch(Runner *run, Condition condition) {
    op_alu(run, ALU_CMP, BY_IMMEDIATE, true);
    run->op++;
    return op_branch_if(run, condition);
}

ALWAYS_INLINE Outcome op_compare_register_and_branch(Runner *run, Condition condition) {
    op_alu(run, ALU_CMP, BY_REGISTER, true);
    run->op++;
    return op_branch_if(run, condition);
}

ALWAYS_INLINE Outcome op_count_and_branch(Runner *run, Condition condition) {
    op_alu(run, ALU_SUB, BY_IMMEDIATE, true);
    run->op++;
    return op_branch_if(run, condition);
}

ALWAYS_INLINE Outcome op_long_call(Runner *run) {
    op_alu(run, ALU_SUB, BY_IMMEDIATE, false);
    run->op++;
    return op_call(run);
}

#endif
