/* An op: one instruction, decoded for the fast path. A page has one for each address.
 *
 * Ops hold no absolute address, so machines and mirrors can share those of a ROM. While they run,
 * r[PC] is the address of their page.
 *
 * A block is a straight run of ops that execute without a look at the deadline. It is entered, at
 * any op, only if its worst case fits before the deadline. */
#ifndef CORE_CPU_FAST_OP_H
#define CORE_CPU_FAST_OP_H

#include "core/cpu/fast/dispatch.h"

enum {
    CODE_PAGE_SIZE = 0x1000,
    /* The `block_end` of an op that a jump must not simply land on, such as one that is not yet
     * decoded. No deadline is that far away, so the jump takes the slow path. */
    NO_BLOCK = UINT16_MAX,
    /* No op's `fetch_time` is later than this. */
    LONGEST_PAGE = 0x2000,
    GAP_UNIT = 4,
    FAR_RESTART = 15,
};

/* The bits of `indexing`. */
enum { INDEX_BEFORE = 1, INDEX_DESCENDS = 2, INDEX_WRITES_BACK = 4 };
/* In `psr_fields`, beside the four bits of an MSR's mask. */
enum { PSR_FIELDS_OF_SPSR = 1 << 4 };

typedef struct Op {
    /* Performs the op as part of a block. It may do more or less than `kind`: test the condition,
     * perform the next instructions too, or leave out flags that nobody reads. */
    Handler handler;
    Handler successor; /* the handler to run after that one, unless it jumps */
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
    union {
        u8 rd;
        u8 page_slot;  /* a jump to a known page: see code_page_slot */
        u8 list_shape; /* LDM and STM: see op_count and op_highest */
        u8 psr_fields; /* MSR: what it writes */
        /* The branch of a loop in loops/plan.h: how far apart the compared values must be, in
         * GAP_UNITs, for running its turns together to pay. */
        u8 least_gap;
    };
    union {
        u8 rn;
        bool reads_spsr; /* MRS */
    };
    u16 fetch_time, lead_spent; /* sums from the page's start: see bus/prefetcher_sums.h */
    u16 block_end; /* `fetch_time`, plus the most cycles from here to the block's end */
    u16 kind;      /* of this instruction alone, once its condition holds */
    u8 condition : 4;
    /* How many ops follow before one is sure to start the prefetcher anew, or FAR_RESTART. */
    u8 until_restart : 4;
    u8 worst; /* the most cycles that it takes */
} Op;

_Static_assert(sizeof(Op) <= 32, "two ops to a cache line");
_Static_assert(KIND_COUNT <= UINT16_MAX, "a kind fits its field");

/* How many registers an LDM or STM moves. */
static inline unsigned op_count(const Op *op) {
    return op->list_shape % 16 + 1u;
}

/* The highest of them. */
static inline unsigned op_highest(const Op *op) {
    return op->list_shape / 16u;
}

/* Its place in the page. The two sums differ by one cycle for each op before it. */
static inline unsigned op_index(const Op *op) {
    return (unsigned)op->fetch_time - op->lead_spent;
}

static inline bool op_jumps(const Op *op) {
    return op->kind >= KIND_BRANCH;
}

/* Whether it jumps within its own page. */
static inline bool op_branches(const Op *op) {
    return op->kind == KIND_BRANCH || op->kind == KIND_BRANCH_IN_WAIT;
}

static inline bool op_stores(const Op *op) {
    return op->kind >= KIND_STRB_OFFSET && op->kind <= KIND_STM;
}

/* No op after this one can run without a jump to it. */
static inline bool op_ends_block(const Op *op) {
    return op->kind <= KIND_PAGE_END || (op_jumps(op) && op->condition == IF_ALWAYS);
}

#endif
