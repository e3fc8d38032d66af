/* Goes backwards over translated ops to divide them into blocks, drop the flags that nobody reads,
 * and fuse neighbours into one op. */
#include "core/cpu/fast/flow.h"
#include "core/cpu/fast/idle.h"
#include "core/cpu/fast/loops/known.h"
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
    u8 to_anyone; /* ... or to the CPSR, because the fast path may exit before they are set again */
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
    AluOperation operation = operation_of(op->kind);
    OperandForm form = form_of(op->kind);
    bool rotates_carry_in = form == BY_ANY_SHIFT && op->shift == SHIFT_RRX;
    FlagUse use = {.reads = alu_reads_carry(operation) || rotates_carry_in ? FLAG_C : 0};
    if (op->kind == alu_kind(operation, form, false))
        return use;
    bool shifts = form != BY_IMMEDIATE && form != BY_REGISTER;
    use.may_set = alu_is_arithmetic(operation) ? ALL_FLAGS : shifts ? FLAG_NZ | FLAG_C : FLAG_NZ;
    /* A shift by a register that holds 0 keeps the carry. */
    use.sets = form == BY_SHIFT_REGISTER && !alu_is_arithmetic(operation) ? FLAG_NZ : use.may_set;
    return use;
}

static FlagUse flag_use(const Op *op) {
    FlagUse use = {0};
    if (is_alu(op->kind))
        use = alu_flag_use(op);
    else if (op->kind == KIND_COPYS)
        use.sets = use.may_set = FLAG_NZ;
    else if (op->kind == KIND_MULS)
        use.sets = use.may_set = FLAG_NZ | FLAG_C;
    else if (op_ends_block(op) || op->kind == KIND_MRS || op->kind == KIND_MSR)
        use.reads = ALL_FLAGS;
    if (op->condition != IF_ALWAYS)
        use.reads = ALL_FLAGS;
    return use;
}

static bool may_exit(const Op *op) {
    return op->kind >= KIND_MRS;
}

static Kind without_dead_flags(const Op *op, FlagUse use, LiveFlags after) {
    bool dead = !(use.may_set & after.to_anyone);
    if (op->kind == KIND_MULS)
        return dead ? KIND_MUL : after.to_instructions & FLAG_C ? KIND_MULS : KIND_MULS_DEFERRED;
    if (op->kind == KIND_COPYS)
        return dead ? KIND_SUB_IMMEDIATE : KIND_COPYS;
    return dead ? alu_kind(operation_of(op->kind), form_of(op->kind), false) : op->kind;
}

static Kind with_condition(const Op *op) {
    Kind first = op->kind == KIND_BRANCH          ? KIND_BRANCH_IF_EQ
                 : op->kind == KIND_SUB_IMMEDIATE ? KIND_SUB_IMMEDIATE_IF_EQ
                                                  : KIND_ONLY_IF_EQ;
    return first + op->condition;
}

/* The kind for this LDM's or STM's registers, among the LIST_KINDS that begin at `first`. */
static Kind with_list(const Op *op, Kind first) {
    u32 others = (op->list & ~(1u << op_highest(op))) >> lowest_bit(op->list);
    ListForm form = others & (others + 1) ? LIST_SCATTERED : LIST_RUN;
    unsigned count = op_count(op);
    return count <= UNROLLED_REGISTERS ? first + form * UNROLLED_REGISTERS + count - 1 : op->kind;
}

static bool moves_stack(const Op *op, int lowest, int moved) {
    return op->rn == SP && op->lowest == lowest && op->moved == moved;
}

/* A kind that bets on the likely case, such as a stack in IWRAM, and else takes the slow path. */
static Kind specialised(const Op *op) {
    int bytes = 4 * (int)op_count(op);
    switch (op->kind) {
    case KIND_LDR_OFFSET: return op->rn == SP ? KIND_LDR_STACK : op->kind;
    case KIND_STR_OFFSET: return op->rn == SP ? KIND_STR_STACK : op->kind;
    case KIND_LDM: return with_list(op, moves_stack(op, 0, bytes) ? KIND_POP_1 : KIND_LDM_1);
    case KIND_STM: return with_list(op, moves_stack(op, -bytes, -bytes) ? KIND_PUSH_1 : KIND_STM_1);
    default: return op->kind;
    }
}

static Kind best_alone(const Op *op, FlagUse use, LiveFlags after) {
    if (op->condition != IF_ALWAYS)
        return with_condition(op);
    if (use.may_set)
        return without_dead_flags(op, use, after);
    return specialised(op);
}

/* An op's kind, and how many instructions it performs. */
typedef struct {
    Kind kind;
    unsigned length;
} Choice;

static bool is_long_call(const CodeTiming *timing, const Op *op) {
    u32 target = op[1].immediate - op->immediate, head = (op_index(op + 1) + HEAD_DISTANCE) * 2;
    return timing->thumb && op[1].kind == KIND_CALL && op->rd == LR && op->rn == PC &&
           target - head > 1;
}

/* Fuses the idioms that have an op of their own, such as a comparison and its branch. */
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
    if (op[1].least_gap)
        condition += KIND_SUBS_LOOP_IF_EQ - KIND_SUBS_BRANCH_IF_EQ;
    switch (kind) {
    case KIND_CMPS_IMMEDIATE: return (Choice){KIND_CMP_IMMEDIATE_BRANCH_IF_EQ + condition, 2};
    case KIND_CMPS_REGISTER: return (Choice){KIND_CMP_REGISTER_BRANCH_IF_EQ + condition, 2};
    case KIND_SUBS_IMMEDIATE: return (Choice){KIND_SUBS_BRANCH_IF_EQ + condition, 2};
    default: return (Choice){kind, 1};
    }
}

/* The most instructions in a pair's first half. */
enum { LONGEST_HALF = 4 };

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

/* `ahead` has the next ops without pairs, and zeros past a checkpoint. */
static Choice longest_fusion(Choice choice, const Choice *ahead) {
    for (unsigned length = 0; choice.length != length && choice.length <= LONGEST_HALF;) {
        length = choice.length;
        choice = paired(choice, ahead[length - 1]);
    }
    return choice;
}

/* The op's `block_end` once the rest of its block is added to its own worst case. */
static u16 block_end_with(const Op *op, const Op *next) {
    /* A jump either ends the block with its worst case, or is not taken and costs one fetch. */
    return op_jumps(op) ? MAX(op->block_end, next->block_end)
                        : op->block_end + (next->block_end - next->fetch_time);
}

/* Long blocks are split, because near a deadline they do not fit and their ops run one by one. A
 * loop would pay for the code after it on every turn, so that is split off sooner. */
static bool needs_checkpoint_after(const Op *op) {
    enum { LONGEST_BLOCK = 400, LONGEST_AFTER_LOOP = 40 }; /* cycles */
    bool loops = op_branches(op) && op->distance <= 0;
    return op[1].block_end - op[1].fetch_time > (loops ? LONGEST_AFTER_LOOP : LONGEST_BLOCK);
}

/* A jump or a read of the cartridge starts the prefetcher anew. A checkpoint looks again. */
static unsigned ops_until_restart(const Op *op, bool is_last) {
    if (op->kind == KIND_BRANCH && op->least_gap) /* run_turns cannot begin with a full buffer */
        return FAR_RESTART;
    if (is_last || (op->kind == KIND_LITERAL && op->condition == IF_ALWAYS))
        return 0;
    return MIN(op[1].until_restart + 1, FAR_RESTART);
}

/* Whether one probe can stand for this op and the next. This one must be sure to take one fetch,
 * and the next must take as many whatever the flags and its multiplier are. */
static bool shares_probe(const CodeTiming *timing, const Op *op) {
    bool plain[2];
    for (unsigned i = 0; i < COUNT_OF(plain); i++)
        plain[i] = is_alu(op[i].kind) ? form_of(op[i].kind) != BY_SHIFT_REGISTER
                                      : op[i].kind == KIND_COPYS;
    bool is_sure = op[1].condition == IF_ALWAYS && op[1].kind >= KIND_LITERAL;
    return !timing->prefetches && plain[0] && (plain[1] || is_sure || op[1].kind == KIND_BRANCH);
}

void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end) {
    const CodeTiming *timing = source->timing;
    const Handler checkpoint = handler_of(timing, KIND_CHECKPOINT);
    const Choice nothing = {KIND_STEPPER, 1};
    LiveFlags live = {ALL_FLAGS, ALL_FLAGS};
    Choice alone = nothing, ahead[LONGEST_HALF] = {0};
    unsigned plain = 0; /* how many plain ops the next op's probe stands for */
    u32 checked = 0;    /* bit n: a checkpoint follows the op that is n ahead */
    for (unsigned index = end; index-- > first;) {
        Op *op = &ops[index];
        if (op->kind == KIND_BRANCH && idle_loop_is_likely(source, op))
            op->kind = KIND_BRANCH_IN_WAIT;
        if (op->kind == KIND_BRANCH)
            op->least_gap = timing->checks_reads ? 0 : loop_least_gap(source, op);
        checked = checked << 1 | (op_ends_block(op) || needs_checkpoint_after(op));
        if (checked & 1) {
            alone = nothing;
            memset(ahead, 0, sizeof ahead);
            live.to_anyone = ALL_FLAGS;
        } else {
            op->block_end = block_end_with(op, op + 1);
        }
        op->until_restart = ops_until_restart(op, checked & 1);
        FlagUse use = flag_use(op);
        Kind kind = best_alone(op, use, live);
        if (source->checks_stack && op->kind == KIND_STM && op->rn == SP &&
            op->condition == IF_ALWAYS)
            kind = KIND_STM;
        Choice idiom = with_next(timing, op, kind, alone.kind);
        if (idiom.kind == KIND_LONG_CALL)
            op[1].page_slot = source_page_slot(source, op[1].immediate - op->immediate);
        Choice choice = longest_fusion(idiom, ahead);
        if (timing->probes) {
            bool shares =
                alone.kind != KIND_STEPPER && plain < TRACE_LONGEST_ROW && shares_probe(timing, op);
            plain = shares ? plain + 1 : 0;
            choice = (Choice){KIND_PROBE + plain, 1};
        }
        op->handler = handler_of(timing, choice.kind);
        op->successor = checked >> (choice.length - 1) & 1 ? checkpoint : op[choice.length].handler;
        if (plain)
            op->successor = handler_of(timing, alone.kind);
        if (op->kind > KIND_PAGE_END && !timing->checks_reads && !source->is_rewritten &&
            (op->successor.bits != checkpoint.bits || op_ends_block(op + choice.length - 1)))
            make_called(op, timing, choice.kind);
        alone = (Choice){kind, 1};
        memmove(ahead + 1, ahead, sizeof ahead - sizeof *ahead);
        ahead[0] = idiom;
        live.to_instructions = (live.to_instructions & ~use.sets) | use.reads;
        live.to_anyone = may_exit(op) ? ALL_FLAGS : (live.to_anyone & ~use.sets) | use.reads;
    }
}
