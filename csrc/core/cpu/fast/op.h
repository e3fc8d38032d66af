/* An op: one instruction, decoded for the fast path. A page has one for each address.
 *
 * Ops hold no absolute address, so machines and mirrors can share those of a ROM. While they run,
 * r[PC] is the address of their page. */
#ifndef CORE_CPU_FAST_OP_H
#define CORE_CPU_FAST_OP_H

#include "core/cpu/fast/kinds.h"

enum {
    CODE_PAGE_SIZE = 0x1000,
    /* The `limit` of an op that a jump must not simply land on. */
    UNREACHABLE = UINT16_MAX,
    /* No op's `at` is later than this. */
    LONGEST_PAGE = 0x2000,
};

/* The bits of `indexing`. */
enum { INDEX_BEFORE = 1, INDEX_DESCENDS = 2, INDEX_WRITES_BACK = 4 };

typedef struct {
    /* It may include the condition and the next op, leave out flags that nobody reads, or guess. */
    u16 kind;
    u16 plain : 10;     /* this instruction alone, once its condition holds */
    u16 half_worst : 6; /* half the most cycles that it takes, rounded up */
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
} Op;

_Static_assert(sizeof(Op) == 16, "four ops to a cache line");
_Static_assert(KIND_ONLY_IF_EQ <= 1 << 10, "every plain kind fits");

static inline unsigned op_index(const Op *op) {
    return (unsigned)op->at - op->floor;
}

static inline unsigned op_worst(const Op *op) {
    return 2u * op->half_worst;
}

static inline Condition op_condition(const Op *op) {
    return kind_is_conditional(op->kind) ? (op->kind - KIND_ONLY_IF_EQ) % IF_ALWAYS : IF_ALWAYS;
}

static inline bool op_jumps(const Op *op) {
    return op->plain >= KIND_BRANCH;
}

static inline bool op_stores(const Op *op) {
    return op->plain >= KIND_STRB_OFFSET && op->plain <= KIND_STM;
}

/* Of an op that stores one register, in bytes. */
static inline unsigned op_stored_size(const Op *op) {
    return op->plain >= KIND_STR_OFFSET ? 4 : op->plain >= KIND_STRH_OFFSET ? 2 : 1;
}

/* No op after this one can run without a jump to it. */
static inline bool op_ends_block(const Op *op) {
    return op->plain <= KIND_PAGE_END || (op_jumps(op) && !kind_is_conditional(op->kind));
}

#endif
