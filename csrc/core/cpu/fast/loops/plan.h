/* Counted loops whose turns do not depend on one another: copies, fills, mixers and the like. Such
 * a loop runs many turns at once, an instruction at a time, so each is dispatched once for them
 * all.
 *
 * A plan is the loop's body as arithmetic on two kinds of value. A *linear* one changes by the same
 * stride in every turn, as counters and pointers do, and needs only its start and that stride. Any
 * other is a *column*, which has an entry for each turn. */
#ifndef CORE_CPU_FAST_LOOPS_PLAN_H
#define CORE_CPU_FAST_LOOPS_PLAN_H

#include "core/cpu/cpu.h"
#include "core/cpu/instruction.h"

enum {
    LONGEST_LOOP = 64, /* instructions */
    MOST_LINEAR = 96,
    MOST_COLUMNS = 96,
    MOST_STORES = 16,
    MOST_COSTS = 32,
    /* The first linear values are the registers as the turn begins, then ZERO, and then this. */
    ONE = ZERO + 1,
    FIRST_SUM,
};

typedef struct {
    bool is_column;
    u8 index;
} Value;

/* A linear value: a + b * factor, where both are earlier ones. */
typedef struct {
    u8 a, b;
    u32 factor;
} Sum;

typedef enum {
    STEP_SPREAD, /* the linear value a, as a column */
    STEP_LOAD,   /* the word number b of the access a */
    STEP_GATHER, /* the access a, whose addresses are a column */
    STEP_LSL,    /* a, shifted by the number b */
    STEP_LSR,
    STEP_ASR,
    STEP_ADD,
    STEP_SUB,
    STEP_MUL,
    STEP_AND,
    STEP_ORR,
    STEP_EOR,
    STEP_BIC,
    STEP_IF_EQUAL, /* c if a and b are so, and else d */
    STEP_IF_BELOW,
    STEP_IF_LESS,
} LoopAction;

/* Makes the column that has its own index, from earlier ones. */
typedef struct {
    u8 action, a, b, c, d;
} LoopStep;

typedef enum { COST_LOAD, COST_STORE, COST_MULTIPLY } CostKind;

/* An instruction that takes more than its fetch. */
typedef struct {
    u8 kind;
    u8 place;    /* in the body */
    Value value; /* the lowest address, or the multiplier */
    u8 size;     /* of each access */
    u8 count;    /* of accesses; for a multiplication, the cycles that its accumulator adds */
    bool is_signed;
} LoopCost;

/* Stores come after all steps, so that a turn which turns out not to be possible has done nothing.
 */
typedef struct {
    u8 cost, word, column;
} LoopStore;

typedef struct {
    u8 sum_count, step_count, cost_count, store_count;
    u8 compared[2];  /* the linear values whose difference the branch tests */
    bool only_moves; /* it stores one load's words as they are, or the same words in every turn */
    u32 load_costs, store_costs; /* a bit for each cost of that kind */
    u16 written, counters;       /* a bit for each register; counters go from turn to turn */
    Value ends_as[PC];
    Sum sums[MOST_LINEAR];
    LoopStep steps[MOST_COLUMNS];
    LoopCost costs[MOST_COSTS];
    LoopStore stores[MOST_STORES];
} LoopPlan;

/* The linear values of some run of a loop. */
typedef struct {
    u32 starts[MOST_LINEAR], strides[MOST_LINEAR];
} Linears;

/* False unless a conditional branch after these instructions makes such a loop of them. */
bool plan_loop(const Instruction *body, unsigned length, LoopPlan *plan);
/* `registers` are those at the start of the first turn, with ZERO. */
void find_linears(const LoopPlan *plan, const u32 *registers, Linears *linears);

#endif
