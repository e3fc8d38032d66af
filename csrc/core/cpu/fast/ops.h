/* What each kind of op does; kinds.h supplies the constant arguments.
 *
 * A call would make a handler save registers on every run, so cases that need one return an
 * Outcome that sends them to the slow path. */
#ifndef CORE_CPU_FAST_OPS_H
#define CORE_CPU_FAST_OPS_H

#include "core/cpu/fast/bus_access.h"
#include "core/cpu/fast/flow.h"
#include "core/cpu/modes.h"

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
    return runner_spend(run, cycles + (run->prefetches ? 0 : run->timing->gap_penalty));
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

/* MOVS, as rn - immediate: a register minus 0, or ZERO minus the negated number. Unlike SUBS, it
 * sets only N and Z. */
ALWAYS_INLINE Outcome op_copy(Runner *run) {
    u32 *r = registers(run);
    u32 value = r[run->op->rn] - run->op->immediate;
    r[run->op->rd] = value;
    set_result_flags(flags(run), value);
    return NEXT;
}

/* A conditional MOV, ADD or SUB of an immediate. Its condition is hard to predict, so this is
 * written to become a conditional move on the host, not a branch. */
ALWAYS_INLINE Outcome subtract_if(Runner *run, bool holds) {
    u32 *r = registers(run);
    u32 old = r[run->op->rd], moved = r[run->op->rn] - run->op->immediate;
    OPAQUE(old);
    OPAQUE(moved);
    r[run->op->rd] = UNPREDICTABLE(holds) ? moved : old;
    return NEXT;
}

ALWAYS_INLINE Outcome op_subtract_if(Runner *run, Condition condition) {
    return subtract_if(run, condition_holds(flags(run), condition));
}

ALWAYS_INLINE Outcome op_multiply(Runner *run, bool accumulates, MultiplyFlags what) {
    const Op *op = run->op;
    u32 *r = registers(run);
    u32 multiplicand = r[op->rm], multiplier = r[op->rs];
    u32 product = multiplicand * multiplier + (accumulates ? r[op->rn] : 0);
    r[op->rd] = product;
    if (what != SETS_NO_FLAGS)
        set_result_flags(flags(run), product);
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

/* ---- Status registers ---- */

ALWAYS_INLINE Outcome op_read_psr(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    cpu->r[run->op->rd] = run->op->reads_spsr ? cpu_spsr(cpu) : cpu_cpsr(cpu);
    return NEXT;
}

/* Whether the CPU can take on this CPSR and run on: its mode exists, and no interrupt follows. */
ALWAYS_INLINE bool can_run_on_with(const Runner *run, u32 cpsr) {
    return bank_of(cpsr) != BANK_NONE &&
           (cpsr & PSR_NO_IRQ || !irq_may_interrupt(&run->gba->hw.irq, runner_now(run)));
}

ALWAYS_INLINE Outcome op_write_psr(Runner *run) {
    const Op *op = run->op;
    Cpu *cpu = &run->gba->hw.cpu;
    bool spsr = op->psr_fields & PSR_FIELDS_OF_SPSR;
    unsigned fields = op->psr_fields & ~PSR_FIELDS_OF_SPSR;
    u32 value = op->rn == PC ? op->immediate : cpu->r[op->rn];
    if (!spsr && fields & PSR_FIELD_CONTROL && (value & PSR_THUMB || !can_run_on_with(run, value)))
        return EXIT;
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

ALWAYS_INLINE void write_back(const Runner *run, Addressing at) {
    if (at.writes_back)
        registers(run)[run->op->rn] = at.next_base;
}

ALWAYS_INLINE Outcome with_target(Runner *run, Outcome outcome, u32 address) {
    run->target = address;
    return outcome;
}

ALWAYS_INLINE Outcome use_bus(Runner *run, Kind bus_kind, u32 address) {
    run->bus_kind = bus_kind;
    return with_target(run, USE_BUS, address);
}

ALWAYS_INLINE Outcome end_load(Runner *run, Addressing at, u32 value, unsigned size, i64 wait) {
    unsigned rd = run->op->rd;
    write_back(run, at);
    registers(run)[rd] = value;
    return runner_spend(run, run->timing->loads[size == 4][at.address >> 24] + wait);
}

ALWAYS_INLINE Outcome op_load(Runner *run, AddressForm form, unsigned size, bool is_signed) {
    Addressing at = addressing(run, form);
    u32 value;
    if (load_inline(run, at.address, size, is_signed, &value))
        return end_load(run, at, value, size, 0);
    if (form >= AT_BEFORE || is_signed)
        return with_target(run, SLOW_LOAD, at.address);
    return use_bus(run, KIND_LDRB_BUS + size / 2, at.address);
}

ALWAYS_INLINE Outcome end_store(Runner *run, Addressing at, unsigned size, i64 wait) {
    write_back(run, at);
    return runner_spend(run, run->timing->stores[size == 4][at.address >> 24] + wait);
}

ALWAYS_INLINE bool store_in_vram(const Runner *run, u32 address, unsigned size, i64 *wait) {
    if (!can_store_in_vram(run, address, size, 1, wait))
        return false;
    video_change(run->gba, vram_route(address), registers(run)[run->op->rd], size);
    return true;
}

/* Storing to VRAM takes so many host registers that it has handlers of its own. Only the rare form
 * does it inline. */
ALWAYS_INLINE Outcome op_store(Runner *run, AddressForm form, unsigned size, bool is_signed) {
    (void)is_signed;
    Addressing at = addressing(run, form);
    i64 wait = 0;
    if (store_directly(run->gba, at.address, registers(run)[run->op->rd], size) ||
        (form == AT_ANY && store_in_vram(run, at.address, size, &wait)))
        return end_store(run, at, size, wait);
    if (form != AT_ANY && size > 1 && at.address >> 24 == AREA_VRAM)
        return use_bus(run, KIND_STRH_VRAM + size / 4 + 2 * at.writes_back, at.address);
    return form >= AT_BEFORE ? with_target(run, SLOW_STORE, at.address)
                             : use_bus(run, KIND_STRB_BUS + size / 2, at.address);
}

/* These three finish a load or store that has missed the direct maps. op_load and op_store pass the
 * address in `successor`, which otherwise holds the next handler, so these look that up again. */

ALWAYS_INLINE Outcome op_store_in_vram(Runner *run, unsigned size, bool writes_back) {
    Addressing at = addressing(run, writes_back ? AT_AFTER : AT_OFFSET);
    at.address = (u32)run->successor.bits;
    i64 wait = 0;
    if (store_in_vram(run, at.address, size, &wait))
        return advance_and_recheck(run, end_store(run, at, size, wait));
    return writes_back ? with_target(run, SLOW_STORE, at.address)
                       : use_bus(run, KIND_STRB_BUS + size / 2, at.address);
}

ALWAYS_INLINE Outcome op_load_through_bus(Runner *run, unsigned size) {
    u32 address = (u32)run->successor.bits, value;
    i64 wait;
    bool loaded = address % size == 0 && !checks_divert_load(&run->gba->debugger.checks, address) &&
                  (LIKELY(is_register(address))
                       ? load_through_bus(run, as_register(address), size, &value, &wait)
                       : load_through_bus(run, address, size, &value, &wait));
    if (!loaded)
        return with_target(run, SLOW_LOAD, address);
    return advance_and_recheck(run,
                               end_load(run, (Addressing){.address = address}, value, size, wait));
}

ALWAYS_INLINE Outcome op_store_through_bus(Runner *run, unsigned size) {
    u32 address = (u32)run->successor.bits, value = registers(run)[run->op->rd];
    i64 wait;
    bool stored = address % size == 0 &&
                  !checks_divert_store(&run->gba->debugger.checks, address, size) &&
                  (LIKELY(is_register(address))
                       ? store_through_bus(run, as_register(address), value, size, &wait)
                       : store_through_bus(run, address, value, size, &wait));
    if (!stored)
        return with_target(run, SLOW_STORE, address);
    return advance_and_recheck(run, end_store(run, (Addressing){.address = address}, size, wait));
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

ALWAYS_INLINE Outcome op_move_stack(Runner *run, u32 down) {
    Gba *gba = run->gba;
    if (checks_suspect_descent(&gba->debugger.checks, &gba->hw.cpu, stack_descent(down)))
        return EXIT;
    registers(run)[SP] -= down;
    return NEXT;
}

/* The stack is nearly always in IWRAM. */
ALWAYS_INLINE size_t stack_word(const Runner *run) {
    return iwram_word(registers(run)[SP] + run->op->immediate);
}

ALWAYS_INLINE Outcome op_load_from_stack(Runner *run) {
    size_t word = stack_word(run);
    if (!can_load_from_iwram(run, word, 1))
        return with_target(run, SLOW_LOAD, registers(run)[SP] + run->op->immediate);
    registers(run)[run->op->rd] = load32(run->gba->hw.ram + RAM_IWRAM + 4 * word);
    return runner_spend(run, run->timing->loads[true][AREA_IWRAM]);
}

ALWAYS_INLINE Outcome op_store_on_stack(Runner *run) {
    size_t word = stack_word(run);
    if (UNLIKELY(word >= GBA_IWRAM_SIZE / 4 ||
                 run->gba->ram_marks[RAM_IWRAM / 4 + word] & SLOWS_STORES))
        return with_target(run, SLOW_STORE, registers(run)[SP] + run->op->immediate);
    store32(run->gba->hw.ram + RAM_IWRAM + 4 * word, registers(run)[run->op->rd]);
    return runner_spend(run, run->timing->stores[true][AREA_IWRAM]);
}

/* ---- LDM and STM. `known` is a constant count of registers, to unroll by, or 0 for any ---- */

ALWAYS_INLINE unsigned count_of(const Runner *run, unsigned known) {
    return known ? known : op_count(run->op);
}

ALWAYS_INLINE u32 lowest_address(const Runner *run) {
    return registers(run)[run->op->rn] + (u32)run->op->lowest;
}

ALWAYS_INLINE Outcome spend_words(Runner *run, const i64 *first, u32 address, unsigned count,
                                  i64 wait) {
    return runner_spend(run, wait + first[address >> 24] +
                                 (count - 1) * run->timing->next_words[address >> 24]);
}

ALWAYS_INLINE void load_registers(Runner *run, const u8 *from, unsigned known, ListForm form) {
    u32 *r = registers(run), list = run->op->list;
    size_t highest = op_highest(run->op);
    if (!known) {
        for (; list; list &= list - 1, from += 4)
            r[lowest_bit(list)] = load32(from);
        return;
    }
    u32 *lowest = r + lowest_bit(list);
    UNROLLED
    for (unsigned i = 0; i < known - 1; i++, list &= list - 1)
        *(form == LIST_SCATTERED ? r + lowest_bit(list) : lowest + i) = load32(from + 4 * i);
    r[highest] = load32(from + 4 * (known - 1));
}

/* Returns the bits that it has changed. Only a store to VRAM looks at them, to spare a redraw. */
ALWAYS_INLINE u32 replace_word(u8 *word, u32 value) {
    u32 changes = load32(word) ^ value;
    store32(word, value);
    return changes;
}

ALWAYS_INLINE bool store_registers(const Runner *run, u8 *to, unsigned known, ListForm form) {
    const u32 *r = registers(run);
    u32 list = run->op->list, changes = 0;
    if (!known) {
        for (; list; list &= list - 1, to += 4)
            changes |= replace_word(to, r[lowest_bit(list)]);
        return changes;
    }
    const u32 *lowest = r + lowest_bit(list);
    UNROLLED
    for (unsigned i = 0; i < known - 1; i++, list &= list - 1)
        changes |=
            replace_word(to + 4 * i, form == LIST_SCATTERED ? r[lowest_bit(list)] : lowest[i]);
    return changes | replace_word(to + 4 * (known - 1), r[op_highest(run->op)]);
}

ALWAYS_INLINE Outcome end_store_multiple(Runner *run, u32 address, unsigned count, i64 wait) {
    registers(run)[run->op->rn] += (u32)run->op->moved;
    return spend_words(run, run->timing->stores[true], address, count, wait);
}

ALWAYS_INLINE Outcome op_store_multiple(Runner *run, unsigned known, ListForm form) {
    unsigned count = count_of(run, known);
    /* For the checks, pushes are decoded as this general kind. So the usual ones pay nothing. */
    if (!known && run->op->rn == SP &&
        checks_suspect_push(&run->gba->debugger.checks, &run->gba->hw.cpu, 4 * count))
        return SLOW_OP;
    u32 address = lowest_address(run);
    u8 *to = words_to_store(run->gba, address, count);
    i64 wait = 0;
    if (LIKELY(to))
        store_registers(run, to, known, form);
    else if (!can_store_in_vram(run, address, 4, count, &wait))
        return SLOW_OP;
    else if (store_registers(run, bus_memory(run->gba, vram_route(address)), known, form))
        ppu_memory_written(&run->gba->renderer, vram_route(address), MIN(4 * count, CHUNK_SIZE));
    return end_store_multiple(run, address, count, wait);
}

ALWAYS_INLINE Outcome op_push(Runner *run, unsigned count, ListForm form) {
    u32 *r = registers(run), top = r[SP] - 4 * count;
    size_t word = iwram_word(top);
    if (UNLIKELY(word > GBA_IWRAM_SIZE / 4 - count) ||
        are_marked(run->gba, RAM_IWRAM / 4 + word, count, SLOWS_STORES))
        return SLOW_OP;
    store_registers(run, run->gba->hw.ram + RAM_IWRAM + 4 * word, count, form);
    r[SP] = top;
    return runner_spend(run, run->timing->stores[true][AREA_IWRAM] + count - 1);
}

ALWAYS_INLINE Outcome op_pop(Runner *run, unsigned count, ListForm form) {
    u32 *r = registers(run), top = r[SP];
    size_t word = iwram_word(top);
    if (!can_load_from_iwram(run, word, count))
        return SLOW_OP;
    r[SP] = top + 4 * count;
    load_registers(run, run->gba->hw.ram + RAM_IWRAM + 4 * word, count, form);
    return runner_spend(run, run->timing->loads[true][AREA_IWRAM] + count - 1);
}

/* The target of a jump to `address` that stays in ARM or in Thumb state. */
ALWAYS_INLINE u32 target_of(const Runner *run, u32 address) {
    return (address & ~1u) | run->timing->thumb;
}

/* Ends a load of the PC. The load's cost assumed that a nonsequential fetch follows, which the
 * jump counts again, so that is taken back. */
ALWAYS_INLINE Outcome jump_after_load(Runner *run, Outcome outcome, u32 address) {
    if (outcome == PREFETCHER_STOPS) /* a read from the cartridge leaves it empty, and at rest */
        runner_begin_draining(run, runner_settle_cartridge_read(run) ? 0 : PREFETCH_CAPACITY);
    run->origin -= run->timing->gap_penalty;
    outcome = take_jump(run, target_of(run, address));
    if (outcome == SLOW_JUMP && bus_is_unmapped(run->gba, address))
        bus_float(run->gba, address);
    return outcome;
}

ALWAYS_INLINE Outcome load_words(Runner *run, const u8 *from, u32 address, unsigned known,
                                 ListForm form, i64 wait) {
    registers(run)[run->op->rn] += (u32)run->op->moved;
    load_registers(run, from, known, form);
    return spend_words(run, run->timing->loads[true], address, count_of(run, known), wait);
}

ALWAYS_INLINE Outcome op_load_multiple(Runner *run, unsigned known, ListForm form) {
    u32 address = lowest_address(run);
    const u8 *from = words_to_load(run, address, count_of(run, known));
    return from ? load_words(run, from, address, known, form, 0) : SLOW_OP;
}

ALWAYS_INLINE Outcome load_words_and_jump(Runner *run, const u8 *from, u32 address) {
    Outcome outcome = load_words(run, from, address, 0, LIST_SCATTERED, 0);
    return jump_after_load(run, outcome, load32(from + 4 * (op_count(run->op) - 1)));
}

ALWAYS_INLINE Outcome op_load_multiple_and_jump(Runner *run) {
    u32 address = lowest_address(run);
    const u8 *from = words_to_load(run, address, op_count(run->op));
    return from ? load_words_and_jump(run, from, address) : SLOW_OP;
}

/* ---- Jumps and conditions ---- */

ALWAYS_INLINE Outcome op_load_pc(Runner *run, AddressForm form) {
    Addressing at = addressing(run, form);
    u32 value;
    i64 wait;
    /* The BIOS finds the interrupt handler through a mirror. */
    if (!load_inline(run, at.address, 4, false, &value) &&
        (at.address % 4 || at.address >> 24 != AREA_IWRAM ||
         !load_through_bus(run, at.address, 4, &value, &wait)))
        return with_target(run, SLOW_LOAD, at.address);
    write_back(run, at);
    return jump_after_load(run, runner_spend(run, run->timing->loads[true][at.address >> 24]),
                           value);
}

ALWAYS_INLINE Outcome op_jump(Runner *run, AddressForm form) {
    return take_jump(run, target_of(run, addressing(run, form).address));
}

ALWAYS_INLINE Outcome op_call(Runner *run) {
    u32 target = target_of(run, addressing(run, AT_OFFSET).address);
    registers(run)[LR] = runner_address(run) + run->timing->size + run->timing->thumb;
    return take_jump(run, target);
}

/* A B or BL to another page. The host can run nothing until it has found that page in the cache, so
 * the translator has worked out its slot beforehand. */
ALWAYS_INLINE Outcome op_fixed_jump(Runner *run, bool links) {
    u32 target = registers(run)[PC] + run->op->immediate + run->timing->thumb;
    if (links)
        registers(run)[LR] = runner_address(run) + run->timing->size + run->timing->thumb;
    return take_jump_by(run, target, run->op->page_slot);
}

/* Both halves of Thumb's BL. The first half's op subtracts its immediate from the page's address,
 * and the second adds its own. */
ALWAYS_INLINE Outcome op_long_call(Runner *run) {
    u32 page = registers(run)[PC], target = page - run->op->immediate;
    run->op++;
    registers(run)[LR] = page + 2 * op_index(run->op) + 3;
    return take_far_jump(run, (target + run->op->immediate) | 1, run->op->page_slot);
}

ALWAYS_INLINE Outcome op_exchange(Runner *run) {
    return take_jump(run, addressing(run, AT_OFFSET).address);
}

/* BX LR. It names no register in the op, so the host can load the target before it has the op. */
ALWAYS_INLINE Outcome op_return(Runner *run) {
    return take_jump(run, registers(run)[LR]);
}

/* Thumb's return: pop {r}, then bx r. */
ALWAYS_INLINE Outcome op_pop_and_return(Runner *run) {
    size_t word = iwram_word(registers(run)[SP]);
    if (UNLIKELY(word >= GBA_IWRAM_SIZE / 4))
        return SLOW_OP;
    u32 address = load32(run->gba->hw.ram + RAM_IWRAM + 4 * word);
    Outcome outcome = op_pop(run, 1, LIST_RUN);
    if (outcome != NEXT)
        return outcome;
    run->op++;
    return take_jump(run, address);
}

ALWAYS_INLINE Outcome op_software_interrupt(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    if (debug_watches_call(&run->gba->debugger, cpu, run->op->immediate))
        return EXIT;
    cpu_set_thumb(cpu, run->timing->thumb);
    cpu_enter_exception(cpu, MODE_SUPERVISOR, runner_address(run) + run->timing->size);
    return take_far_jump(run, VECTOR_SWI, code_page_slot(VECTOR_SWI));
}

ALWAYS_INLINE Outcome op_return_from_exception(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    u32 cpsr = cpu_spsr(cpu), address = addressing(run, AT_OFFSET).address;
    if (!cpu_has_spsr(cpu) || !can_run_on_with(run, cpsr))
        return EXIT;
    cpu_set_cpsr(cpu, cpsr & ~(u32)PSR_THUMB);
    return take_jump(run, cpsr & PSR_THUMB ? address | 1 : address & ~1u);
}

ALWAYS_INLINE Outcome op_only_if(Runner *run, Condition condition) {
    return condition_holds(flags(run), condition) ? PERFORM : NEXT;
}

ALWAYS_INLINE Outcome op_branch_if(Runner *run, Condition condition) {
    return condition_holds(flags(run), condition) ? take_branch(run) : NEXT;
}

/* ---- An ALU op, and the conditional op after it ---- */

/* Performs a CMP or SUBS, and tests the next op's condition. Comparing the operands is cheaper for
 * the host than reading back the flags. */
ALWAYS_INLINE bool subtract_and_test(Runner *run, AluOperation operation, OperandForm form,
                                     Condition condition) {
    u8 unused;
    u32 a = registers(run)[run->op->rn], b = operand(run, form, &unused);
    op_alu(run, operation, form, true);
    run->op++;
    switch (condition & ~1u) {
    case IF_HI: return (a > b) ^ (condition & 1);
    case IF_GE: return ((i32)a >= (i32)b) ^ (condition & 1);
    case IF_GT: return ((i32)a > (i32)b) ^ (condition & 1);
    default: return condition_holds(flags(run), condition);
    }
}

ALWAYS_INLINE Outcome op_compare_immediate_and_branch(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_CMP, BY_IMMEDIATE, condition) ? take_branch(run) : NEXT;
}

ALWAYS_INLINE Outcome op_compare_register_and_branch(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_CMP, BY_REGISTER, condition) ? take_branch(run) : NEXT;
}

ALWAYS_INLINE Outcome op_count_and_branch(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_SUB, BY_IMMEDIATE, condition) ? take_branch(run) : NEXT;
}

/* Takes the branch of a loop in loops/plan.h. */
ALWAYS_INLINE Outcome take_loop(Runner *run) {
    u32 gap = flags(run)->n, least = run->op->least_gap * GAP_UNIT;
    bool many = gap + least >= 2 * least && run->op != run->gba->fast_run.declined_loop;
    return many ? MANY_TURNS : take_branch(run);
}

ALWAYS_INLINE Outcome op_compare_immediate_and_loop(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_CMP, BY_IMMEDIATE, condition) ? take_loop(run) : NEXT;
}

ALWAYS_INLINE Outcome op_compare_register_and_loop(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_CMP, BY_REGISTER, condition) ? take_loop(run) : NEXT;
}

ALWAYS_INLINE Outcome op_count_and_loop(Runner *run, Condition condition) {
    return subtract_and_test(run, ALU_SUB, BY_IMMEDIATE, condition) ? take_loop(run) : NEXT;
}

ALWAYS_INLINE Outcome op_compare_and_subtract_if(Runner *run, Condition condition) {
    return subtract_if(run, subtract_and_test(run, ALU_CMP, BY_IMMEDIATE, condition));
}

#endif
