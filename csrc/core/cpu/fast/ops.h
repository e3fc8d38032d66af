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
    return runner_address(run) + 2u * run->timing->size;
}

ALWAYS_INLINE Outcome internal_cycles(Runner *run, unsigned cycles) {
    return runner_spend(run, (i64)cycles + run->timing->after_gap);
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

ALWAYS_INLINE Outcome op_write_psr(Runner *run) {
    const Op *op = run->op;
    Hardware *hw = &run->gba->hw;
    bool spsr = op->rd & 1;
    u32 value = op->rn == PC ? op->immediate : hw->cpu.r[op->rn];
    if (!spsr && !(value & PSR_NO_IRQ) && irq_may_interrupt(&hw->irq)) {
        hw->now = runner_now(run);
        irq_sync(run->gba);
        if (irq_may_interrupt(&hw->irq))
            return LEAVE;
    }
    if (!spsr && value & PSR_THUMB)
        return LEAVE;
    cpu_write_psr(&hw->cpu, spsr, op->rd >> 1, value);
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

ALWAYS_INLINE Outcome load_into(Runner *run, u32 *to, AddressForm form, unsigned size,
                                bool is_signed) {
    Addressing at = addressing(run, form);
    u32 value;
    if (!load(run, at.address, size, is_signed, &value))
        return LEAVE;
    if (at.writes_back)
        registers(run)[run->op->rn] = at.next_base;
    *to = value;
    return runner_spend(run, run->timing->loads[size == 4][at.address >> 24]);
}

ALWAYS_INLINE Outcome op_load(Runner *run, AddressForm form, unsigned size, bool is_signed) {
    return load_into(run, &registers(run)[run->op->rd], form, size, is_signed);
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

/* A load has set `target`. The fetch after it is the jump's, and is not counted here. */
ALWAYS_INLINE Outcome jump_after_load(Runner *run, Outcome outcome) {
    if (outcome == LEAVE)
        return LEAVE;
    if (outcome == LEAD_IS_FULL)
        runner_settle_cartridge_read(run);
    run->lag -= run->timing->after_gap;
    run->target = run->timing->size == 2 ? run->target | 1 : run->target & ~3u;
    return JUMP_TAKEN;
}

ALWAYS_INLINE Outcome op_load_pc(Runner *run, AddressForm form) {
    return jump_after_load(run, load_into(run, &run->target, form, 4, false));
}

/* rd is the number of registers. */
ALWAYS_INLINE Outcome op_load_multiple(Runner *run, bool loads_pc) {
    const Op *op = run->op;
    u32 *r = registers(run);
    u32 count = op->rd, address = r[op->rn] + (u32)op->lowest;
    const u8 *from = read_span(run->gba, address, 4 * count, 4);
    if (UNLIKELY(!from) && !(from = slow_read_span(run->gba, address, 4 * count)))
        return LEAVE;
    if (UNLIKELY((address ^ (address + 4 * count - 1)) >= ROM_BURST))
        return LEAVE;
    r[op->rn] += (u32)op->moved;
    for (u32 list = op->list; list; list &= list - 1, from += 4)
        r[lowest_bit(list)] = load32(from);
    const CodeTiming *timing = run->timing;
    Outcome outcome = runner_spend(run, timing->loads[true][address >> 24] +
                                            (count - 1) * timing->next_words[address >> 24]);
    if (!loads_pc)
        return outcome;
    run->target = load32(from);
    return jump_after_load(run, outcome);
}

/* If it meets a marked word, the exact stepper writes the words before that again. */
ALWAYS_INLINE bool store_multiple_to_ram(Gba *gba, u32 address, u32 bytes, u32 list) {
    const WriteWindow *window = &gba->fast.writes[address >> 24];
    u32 offset = address - window->base;
    if (UNLIKELY((u64)offset + bytes > window->size))
        return false;
    for (size_t word = (window->start + offset) / 4; list; list &= list - 1, word++) {
        if (UNLIKELY(gba->ram_marks[word] & (MARK_CODE | MARK_WRITE)))
            return false;
        store32(gba->hw.ram + 4 * word, gba->hw.cpu.r[lowest_bit(list)]);
    }
    return true;
}

ALWAYS_INLINE Outcome op_store_multiple(Runner *run) {
    const Op *op = run->op;
    u32 *r = registers(run);
    u32 count = op->rd, address = (r[op->rn] + (u32)op->lowest) & ~3u;
    if (!store_multiple_to_ram(run->gba, address, 4 * count, op->list) &&
        !slow_store_multiple(run->gba, runner_now(run), address, 4 * count, op->list))
        return LEAVE;
    r[op->rn] += (u32)op->moved;
    const CodeTiming *timing = run->timing;
    return runner_spend(run, timing->stores[true][address >> 24] +
                                 (count - 1) * timing->next_words[address >> 24]);
}

/* ---- Jumps and conditions ---- */

ALWAYS_INLINE Outcome jump_to(Runner *run, u32 address) {
    run->target = run->timing->size == 2 ? address | 1 : address & ~3u;
    return JUMP_TAKEN;
}

ALWAYS_INLINE Outcome op_jump(Runner *run) {
    return jump_to(run, registers(run)[run->op->rn] + run->op->immediate);
}

ALWAYS_INLINE Outcome op_jump_indexed(Runner *run) {
    return jump_to(run, pc_operand(run) + (registers(run)[run->op->rm] << run->op->amount));
}

ALWAYS_INLINE Outcome op_call(Runner *run) {
    Outcome outcome = op_jump(run);
    registers(run)[LR] = (runner_address(run) + run->timing->size) | (run->target & 1);
    return outcome;
}

ALWAYS_INLINE Outcome op_exchange(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    u32 address = cpu->r[run->op->rn] + run->op->immediate;
    cpu->control = (u8)merge_bits(cpu->control, (address & 1) * PSR_THUMB, PSR_THUMB);
    run->target = address & 1 ? address : address & ~3u;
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

ALWAYS_INLINE Outcome op_long_call(Runner *run) {
    op_alu(run, ALU_ADD, BY_IMMEDIATE, false);
    run->op++;
    return op_call(run);
}

#endif
