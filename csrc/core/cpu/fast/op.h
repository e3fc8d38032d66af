/* An op: one instruction, decoded for the fast path. A page has one for each address.
 *
 * Ops hold no absolute address, so machines and mirrors can share those of a ROM. While they run,
 * r[PC] is the address of their page. */
#ifndef CORE_CPU_FAST_OP_H
#define CORE_CPU_FAST_OP_H

#include "core/cpu/fast/dispatch.h"

enum {
    CODE_PAGE_SIZE = 0x1000,
    /* The `limit` of an op that a jump must not simply land on. */
    UNREACHABLE = UINT16_MAX,
    /* No op's `at` is later than this. */
    LONGEST_PAGE = 0x2000,
};

/* The bits of `indexing`. */
enum { INDEX_BEFORE = 1, INDEX_DESCENDS = 2, INDEX_WRITES_BACK = 4 };

typedef struct Op {
    /* For running freely. Its kind may include the condition and the next ops, leave out flags that
     * nobody reads, or guess. */
    Handler handler;
    Handler then; /* the one to go on with after that, unless it jumps */
    union {
        u32 immediate;
        struct {          /* a branch within the page */
            i16 distance; /* in ops */
            i16 cost;     /* what it adds to the runner's origin */
        };
        struct {
            u8 rm, shift, amount;
            union {
                u8 rs, indexing;
            };
        };
        struct {
            u16 list;
            i8 lowest, moved; /* from the base to the lowest address, and to its next value */
        };
    };
    u8 rd, rn;
    u16 at, floor; /* see timing.h */
    u16 limit;     /* `at`, plus the most cycles from here until the deadline is next looked at */
    u16 plain;     /* the kind of this instruction alone, once its condition holds */
    u8 condition;
    u8 worst; /* the most cycles that it takes */
} Op;

_Static_assert(sizeof(Op) <= 32, "two ops to a cache line");

/* An LDM's or STM's `rd` has how many registers it moves, and the highest. */
static inline unsigned op_count(const Op *op) {
    return op->rd % 16 + 1u;
}

static inline unsigned op_highest(const Op *op) {
    return op->rd / 16u;
}

static inline unsigned op_index(const Op *op) {
    return (unsigned)op->at - op->floor;
}

static inline bool op_jumps(const Op *op) {
    return op->plain >= KIND_BRANCH;
}

/* Within its page. */
static inline bool op_branches(const Op *op) {
    return op->plain == KIND_BRANCH || op->plain == KIND_BRANCH_IDLY;
}

static inline bool op_stores(const Op *op) {
    return op->plain >= KIND_STRB_OFFSET && op->plain <= KIND_STM;
}

/* No op after this one can run without a jump to it. */
static inline bool op_ends_block(const Op *op) {
    return op->plain <= KIND_PAGE_END || (op_jumps(op) && op->condition == IF_ALWAYS);
}

#endif
