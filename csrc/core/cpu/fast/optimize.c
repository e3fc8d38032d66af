/* What can be said about an op from those that follow it: how long until the deadline is next
 * looked at, whether its flags are read, and whether it joins the next in one kind. */
#include "core/cpu/fast/idle.h"
#include "core/cpu/fast/translate.h"

enum { FLAG_NZ = 1, FLAG_C = 2, FLAG_V = 4, ALL_FLAGS = 7 };

typedef struct {
    u8 reads;
    u8 sets;    /* whenever it executes */
    u8 may_set; /* includes `sets` */
} FlagUse;

/* The flags whose present value may still matter. */
typedef struct {
    u8 to_instructions;
    u8 to_anyone; /* ... or to whoever looks when the fast path ends */
} LiveFlags;

static bool is_alu(Kind kind) {
    return kind >= KIND_AND_IMMEDIATE && kind <= KIND_MVNS_SHIFT_REGISTER;
}

static AluOperation operation_of(Kind kind) {
    return (kind - KIND_AND_IMMEDIATE) / 2 / BY_COUNT;
}

static OperandForm form_of(Kind kind) {
    return (kind - KIND_AND_IMMEDIATE) / 2 % BY_COUNT;
}

static FlagUse alu_flag_use(const Op *op) {
    AluOperation operation = operation_of(op->plain);
    OperandForm form = form_of(op->plain);
    bool rotates_carry_in = form == BY_ANY_SHIFT && op->shift == SHIFT_RRX;
    FlagUse use = {.reads = alu_reads_carry(operation) || rotates_carry_in ? FLAG_C : 0};
    if (op->plain == alu_kind(operation, form, false))
        return use;
    bool shifts = form != BY_IMMEDIATE && form != BY_REGISTER;
    use.may_set = alu_is_arithmetic(operation) ? ALL_FLAGS : shifts ? FLAG_NZ | FLAG_C : FLAG_NZ;
    /* A shift by a register that holds 0 keeps the carry. */
    use.sets = form == BY_SHIFT_REGISTER && !alu_is_arithmetic(operation) ? FLAG_NZ : use.may_set;
    return use;
}

static FlagUse flag_use(const Op *op) {
    FlagUse use = {0};
    if (is_alu(op->plain))
        use = alu_flag_use(op);
    else if (op->plain == KIND_COPYS)
        use.sets = use.may_set = FLAG_NZ;
    else if (op->plain == KIND_MULS)
        use.sets = use.may_set = FLAG_NZ | FLAG_C;
    else if (op_ends_block(op) || op->plain == KIND_MRS || op->plain == KIND_MSR)
        use.reads = ALL_FLAGS;
    if (kind_is_conditional(op->kind))
        use.reads = ALL_FLAGS;
    return use;
}

static bool may_leave(const Op *op) {
    return op->plain >= KIND_MRS;
}

static Kind without_dead_flags(const Op *op, FlagUse use, LiveFlags after) {
    bool dead = !(use.may_set & after.to_anyone);
    if (op->plain == KIND_MULS)
        return dead ? KIND_MUL : after.to_instructions & FLAG_C ? KIND_MULS : KIND_MULS_DEFERRED;
    if (op->plain == KIND_COPYS)
        return dead ? KIND_SUB_IMMEDIATE : KIND_COPYS;
    return dead ? alu_kind(operation_of(op->plain), form_of(op->plain), false) : op->plain;
}

static Kind with_condition(const Op *op) {
    Kind first = op->plain == KIND_BRANCH          ? KIND_BRANCH_IF_EQ
                 : op->plain == KIND_SUB_IMMEDIATE ? KIND_SUB_IMMEDIATE_IF_EQ
                                                   : KIND_ONLY_IF_EQ;
    return first + op_condition(op);
}

static Kind with_guess(const Op *op) {
    switch (op->plain) {
    case KIND_LDR_OFFSET: return op->rn == SP ? KIND_LDR_STACK : op->plain;
    case KIND_STR_OFFSET: return op->rn == SP ? KIND_STR_STACK : op->plain;
    case KIND_LDM: return op->rd <= UNROLLED_REGISTERS ? KIND_LDM_1 + op->rd - 1 : op->plain;
    case KIND_STM: return op->rd <= UNROLLED_REGISTERS ? KIND_STM_1 + op->rd - 1 : op->plain;
    default: return op->plain;
    }
}

static Kind best_alone(const Op *op, FlagUse use, LiveFlags after) {
    if (kind_is_conditional(op->kind))
        return with_condition(op);
    return use.may_set ? without_dead_flags(op, use, after) : with_guess(op);
}

static Kind fused(const Op *op, const Op *next) {
    if (op->kind == KIND_SUB_IMMEDIATE && next->kind == KIND_CALL)
        return KIND_LONG_CALL;
    if (next->plain != KIND_BRANCH || op_condition(next) == IF_ALWAYS)
        return op->kind;
    switch (op->kind) {
    case KIND_CMPS_IMMEDIATE: return KIND_CMP_IMMEDIATE_BRANCH_IF_EQ + op_condition(next);
    case KIND_CMPS_REGISTER: return KIND_CMP_REGISTER_BRANCH_IF_EQ + op_condition(next);
    case KIND_SUBS_IMMEDIATE: return KIND_SUBS_BRANCH_IF_EQ + op_condition(next);
    default: return op->kind;
    }
}

/* The op's `limit` so far covers only itself. */
static u16 extended_limit(const Op *op, const Op *next) {
    if (op_ends_block(op) || next->limit == UNREACHABLE)
        return op->limit;
    /* A jump that is taken looks at the deadline, and one that is not is only a fetch. */
    unsigned limit =
        op_jumps(op) ? MAX(op->limit, next->limit) : op->limit + (next->limit - next->at);
    return (u16)MIN(limit, UNREACHABLE - 1);
}

void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end) {
    LiveFlags live = {ALL_FLAGS, ALL_FLAGS};
    for (unsigned index = end; index-- > first;) {
        Op *op = &ops[index];
        if (op->plain == KIND_BRANCH && idle_loop_is_likely(source, op))
            op->plain = KIND_BRANCH_IDLY;
        FlagUse use = flag_use(op);
        op->kind = (u16)best_alone(op, use, live);
        op->kind = (u16)fused(op, op + 1);
        op->limit = extended_limit(op, op + 1);
        live.to_instructions = (live.to_instructions & ~use.sets) | use.reads;
        live.to_anyone = may_leave(op) ? ALL_FLAGS : (live.to_anyone & ~use.sets) | use.reads;
    }
}
