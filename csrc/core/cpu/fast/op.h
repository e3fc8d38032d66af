/* An op: one instruction, decoded for the fast path. A page has one for each address.
 *
 * Ops hold no absolute address and no wait state, so every machine can share those of a ROM. While
 * they run, r[PC] is the address of their page. */
#ifndef CORE_CPU_FAST_OP_H
#define CORE_CPU_FAST_OP_H

#include "core/cpu/fast/kinds.h"

enum {
    CODE_PAGE_SIZE = 0x1000,
    /* The `reach` of an op that a jump must not simply land on. */
    UNREACHABLE = UINT16_MAX,
};

/* The bits of `indexing`. */
enum { INDEX_BEFORE = 1, INDEX_DESCENDS = 2, INDEX_WRITES_BACK = 4 };

typedef struct {
    u16 kind;  /* may include the condition and later ops, and leave out flags that nobody reads */
    u16 plain; /* this instruction alone, once its condition holds */
    union {
        u32 immediate;
        i32 distance; /* of a branch within the page, in ops */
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
    u16 index; /* in the page */
    u16 reach; /* the most cycles from here until the deadline is next looked at */
    u8 rd, rn;
    u8 worst; /* the most cycles that this instruction takes */
    u8 condition;
} Op;

_Static_assert(sizeof(Op) == 16, "four ops to a cache line");

#endif
