/* What can be said about an op from those that follow it: how long until the deadline is next
 * looked at, whether its flags are read, and whether it joins the next in one kind. */
#include "core/cpu/fast/flow.h"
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
    if (op->condition != IF_ALWAYS)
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
    return first + op->condition;
}

/* By its list, among the LIST_KINDS that begin at `first`. */
static Kind with_list(const Op *op, Kind first) {
    u32 others = (op->list & ~(1u << op_highest(op))) >> lowest_bit(op->list);
    ListForm form = others & (others + 1) ? LIST_SCATTERED : LIST_RUN;
    unsigned count = op_count(op);
    return count <= UNROLLED_REGISTERS ? first + form * UNROLLED_REGISTERS + count - 1 : op->plain;
}

static bool moves_stack(const Op *op, int lowest, int moved) {
    return op->rn == SP && op->lowest == lowest && op->moved == moved;
}

static Kind with_guess(const Op *op) {
    int bytes = 4 * (int)op_count(op);
    switch (op->plain) {
    case KIND_LDR_OFFSET: return op->rn == SP ? KIND_LDR_STACK : op->plain;
    case KIND_STR_OFFSET: return op->rn == SP ? KIND_STR_STACK : op->plain;
    case KIND_LDM: return with_list(op, moves_stack(op, 0, bytes) ? KIND_POP_1 : KIND_LDM_1);
    case KIND_STM: return with_list(op, moves_stack(op, -bytes, -bytes) ? KIND_PUSH_1 : KIND_STM_1);
    default: return op->plain;
    }
}

static Kind best_alone(const Op *op, FlagUse use, LiveFlags after) {
    if (op->condition != IF_ALWAYS)
        return with_condition(op);
    if (use.may_set)
        return without_dead_flags(op, use, after);
    return with_guess(op);
}

/* An op's kind, and how many instructions it performs. */
typedef struct {
    Kind kind;
    unsigned length;
} Choice;

static bool is_long_call(const CodeTiming *timing, const Op *op) {
    u32 target = op[1].immediate - op->immediate, head = (op_index(op + 1) + HEAD_DISTANCE) * 2;
    return timing->thumb && op[1].plain == KIND_CALL && op->rd == LR && op->rn == PC &&
           target - head > 1;
}

/* The idioms: an instruction, and the next that uses what it has made. */
static Choice with_next(const CodeTiming *timing, const Op *op, Kind kind, Kind next) {
    unsigned condition = op[1].condition;
    if (kind == KIND_SUB_IMMEDIATE && next == KIND_CALL && is_long_call(timing, op))
        return (Choice){KIND_LONG_CALL, 2};
    bool exchanges = next == KIND_EXCHANGE || next == KIND_RETURN;
    if (kind == KIND_POP_1 && exchanges && op[1].rn == op_highest(op))
        return (Choice){KIND_POP_AND_RETURN, 2};
    if (condition == IF_ALWAYS)
        return (Choice){kind, 1};
    if (kind == KIND_CMPS_IMMEDIATE && next == KIND_SUB_IMMEDIATE_IF_EQ + condition)
        return (Choice){KIND_CMP_SUB_IMMEDIATE_IF_EQ + condition, 2};
    if (next != KIND_BRANCH_IF_EQ + condition)
        return (Choice){kind, 1};
    switch (kind) {
    case KIND_CMPS_IMMEDIATE: return (Choice){KIND_CMP_IMMEDIATE_BRANCH_IF_EQ + condition, 2};
    case KIND_CMPS_REGISTER: return (Choice){KIND_CMP_REGISTER_BRANCH_IF_EQ + condition, 2};
    case KIND_SUBS_IMMEDIATE: return (Choice){KIND_SUBS_BRANCH_IF_EQ + condition, 2};
    default: return (Choice){kind, 1};
    }
}

static Choice paired(Choice first, Choice second) {
    switch (first.kind * KIND_COUNT + second.kind) {
#define P(M, a, b)                                                                                 \
    case KIND_##a *KIND_COUNT + KIND_##b:                                                          \
        return (Choice){KIND_##a##_THEN_##b, first.length + second.length};
        PAIRS(P, , )
#undef P
    default: return first;
    }
}

/* The op's `limit` so far covers only itself. */
static u16 extended_limit(const Op *op, const Op *next) {
    /* A jump that is taken looks at the deadline, and one that is not is only a fetch. */
    return op_jumps(op) ? MAX(op->limit, next->limit) : op->limit + (next->limit - next->at);
}

/* Near a deadline, a long way to the next look at it would keep many ops going carefully. That is
 * worst for a loop, which may never take the way. */
static bool needs_checkpoint_after(const Op *op) {
    enum { LONGEST_WAY = 400, LONGEST_WAY_FROM_LOOP = 40 }; /* cycles */
    bool loops = op_branches(op) && op->distance <= 0;
    return op[1].limit - op[1].at > (loops ? LONGEST_WAY_FROM_LOOP : LONGEST_WAY);
}

void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end) {
    const CodeTiming *timing = source->timing;
    const Handler checkpoint = handler_of(timing, KIND_CHECKPOINT);
    const Choice nothing = {KIND_EXACT, 1};
    LiveFlags live = {ALL_FLAGS, ALL_FLAGS};
    Choice alone = nothing, ahead[2] = {nothing, nothing}; /* the next ops, without pairs */
    u32 checked = 0; /* bit n: a checkpoint follows the op that is n ahead */
    for (unsigned index = end; index-- > first;) {
        Op *op = &ops[index];
        if (op->plain == KIND_BRANCH && idle_loop_is_likely(source, op))
            op->plain = KIND_BRANCH_IDLY;
        checked = checked << 1 | (op_ends_block(op) || needs_checkpoint_after(op));
        if (checked & 1) {
            alone = ahead[0] = ahead[1] = nothing;
            live.to_anyone = ALL_FLAGS;
        } else {
            op->limit = extended_limit(op, op + 1);
        }
        FlagUse use = flag_use(op);
        Kind kind = best_alone(op, use, live);
        Choice idiom = with_next(timing, op, kind, alone.kind);
        if (idiom.kind == KIND_LONG_CALL)
            op[1].rd = source_page_slot(source, op[1].immediate - op->immediate);
        Choice choice =
            paired(idiom, checked >> (idiom.length - 1) & 1 ? nothing : ahead[idiom.length - 1]);
        op->handler = handler_of(timing, choice.kind);
        op->then = checked >> (choice.length - 1) & 1 ? checkpoint : op[choice.length].handler;
        alone = (Choice){kind, 1};
        ahead[1] = ahead[0];
        ahead[0] = idiom;
        live.to_instructions = (live.to_instructions & ~use.sets) | use.reads;
        live.to_anyone = may_leave(op) ? ALL_FLAGS : (live.to_anyone & ~use.sets) | use.reads;
    }
}
