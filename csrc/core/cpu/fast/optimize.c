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
    else if (op->plain == KIND_MULS)
        use.sets = use.may_set = FLAG_NZ | FLAG_C;
    else if (op->plain <= KIND_PAGE_END || op->plain >= KIND_BRANCH || op->plain == KIND_MRS ||
             op->plain == KIND_MSR)
        use.reads = ALL_FLAGS;
    if (op->condition != IF_ALWAYS)
        use.reads = ALL_FLAGS;
    return use;
}

/* A load or store may find that it needs the exact stepper. */
static bool may_leave(const Op *op) {
    return op->plain >= KIND_LDRB_OFFSET && op->plain != KIND_LITERAL;
}

static Kind without_dead_flags(const Op *op, FlagUse use, LiveFlags after) {
    bool dead = use.may_set && !(use.may_set & after.to_anyone);
    if (op->plain == KIND_MULS)
        return dead ? KIND_MUL : after.to_instructions & FLAG_C ? KIND_MULS : KIND_MULS_DEFERRED;
    return dead ? alu_kind(operation_of(op->plain), form_of(op->plain), false) : op->plain;
}

static Kind with_condition(const Op *op) {
    return (op->plain == KIND_BRANCH ? KIND_BRANCH_IF_EQ : KIND_ONLY_IF_EQ) + op->condition;
}

static Kind fused(const Op *op, const Op *next) {
    bool branches = next->plain == KIND_BRANCH && next->condition != IF_ALWAYS;
    if (op->kind == KIND_CMPS_IMMEDIATE && branches)
        return KIND_CMP_IMMEDIATE_BRANCH_IF_EQ + next->condition;
    if (op->kind == KIND_CMPS_REGISTER && branches)
        return KIND_CMP_REGISTER_BRANCH_IF_EQ + next->condition;
    if (op->kind == KIND_ADD_IMMEDIATE && next->kind == KIND_CALL)
        return KIND_LONG_CALL;
    return op->kind;
}

static u16 reach_of(const Op *op, const Op *next) {
    if (op_ends_block(op))
        return op->worst;
    unsigned onwards = next->reach == UNREACHABLE ? 0 : next->reach;
    /* A taken branch looks at the deadline, and one that is not taken is only a fetch. */
    unsigned reach =
        op->plain < KIND_BRANCH ? op->worst + onwards : MAX(op->worst, op->worst / 3 + onwards);
    return (u16)MIN(reach, UNREACHABLE - 1);
}

void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end) {
    LiveFlags live = {ALL_FLAGS, ALL_FLAGS};
    for (unsigned index = end; index-- > first;) {
        Op *op = &ops[index];
        if (op->plain == KIND_BRANCH && idle_loop_is_likely(source, op))
            op->plain = KIND_BRANCH_IDLY;
        FlagUse use = flag_use(op);
        op->kind = (u16)(op->condition == IF_ALWAYS ? without_dead_flags(op, use, live)
                                                    : with_condition(op));
        op->kind = (u16)fused(op, op + 1);
        if (op->reach != UNREACHABLE)
            op->reach = reach_of(op, op + 1);
        live.to_instructions = (live.to_instructions & ~use.sets) | use.reads;
        live.to_anyone = may_leave(op) ? ALL_FLAGS : (live.to_anyone & ~use.sets) | use.reads;
    }
}
