/* Call sites: how cold ops get from one to the next.
 *
 * A threaded handler ends in a jump that all ops of its kind share, so the host must predict it
 * from history. It has room for about a thousand such jumps. A frame of compiled code has several
 * times as many, most of which run once, and then nearly all are mispredicted. A jump that only
 * ever has one target is predicted from a far larger table.
 *
 * So the extension has a long row of identical call instructions. An op begins as a "called" one:
 * it takes the row's next site when it first runs, and its handler returns to the row. That is
 * slower than a jump that is predicted, so a block that runs often is then threaded.
 *
 * Only speed depends on which site an op has, and on whether other ops have it too. */
#ifndef CORE_CPU_FAST_CALL_SITES_H
#define CORE_CPU_FAST_CALL_SITES_H

#include "core/cpu/fast/op.h"
#include "core/cpu/fast/timing.h"

/* What a handler returns in place of an op when the fast path ends: [for EXIT_IN_JUMP]. */
extern const Op exit_ops[2];

ALWAYS_INLINE bool is_exit_op(const Op *op) {
    return (uintptr_t)op - (uintptr_t)exit_ops < sizeof exit_ops;
}

#if defined(HAS_CALL_SITES)

enum {
    HEAT_COUNTERS = 2048,
    HEAT_PERIOD_BITS = 22, /* counting starts again after about 15 frames of cycles */
    /* A block is hot if it has 1/128 of all entries. So a program with few blocks, all of which the
     * host can predict, is soon threaded throughout. */
    HOT_SHARE_BITS = 7,
    FEWEST_HOT_ENTRIES = 4,
};

/* How often blocks of called ops have been entered. Blocks may share a counter. */
typedef struct {
    Time period;
    u32 total;
    u16 entries[HEAT_COUNTERS];
} Heat;

ALWAYS_INLINE u16 *heat_of(Heat *heat, const Op *op) {
    return &heat->entries[(uintptr_t)op / sizeof *op % HEAT_COUNTERS];
}

/* Counts an entry at this op. True if its block is due for thread_block. */
ALWAYS_INLINE bool heat_rises(Heat *heat, const Op *op) {
    return UNLIKELY(++*heat_of(heat, op) > ++heat->total >> HOT_SHARE_BITS);
}

/* Part of the total stays, or the period's first blocks would all seem hot. */
ALWAYS_INLINE void heat_fades(Heat *heat, Time now) {
    if (now >> HEAT_PERIOD_BITS != heat->period)
        *heat = (Heat){.period = now >> HEAT_PERIOD_BITS,
                       .total = heat->total / 4 + (FEWEST_HOT_ENTRIES << HOT_SHARE_BITS)};
}

/* A called op has its site in place of a successor. Sites are odd, and handlers even. */
ALWAYS_INLINE bool op_is_called(const Op *op) {
    return op->successor.bits & 1;
}

const Handler *called_handlers_for(bool prefetches);
/* For an op whose handler is of this kind, and needs no checkpoint after it. */
void make_called(Op *op, const CodeTiming *timing, Kind kind);
/* Threads the ops from here to the block's end. Other machines may be running them meanwhile. */
void thread_block(const CodeTiming *timing, const Op *op);
/* The successor for a threaded handler that is to return as a called one does. */
const Op *HANDLER_ABI return_op(HANDLER_PARAMETERS);
/* Runs from the op that a handler has returned until one returns an exit op, and returns that. */
const Op *run_call_sites(Gba *gba, const Op *op);

#else /* every op is threaded */

typedef bool Heat;
#define heat_fades(heat, now) ((void)0)
#define make_called(op, timing, kind) ((void)0)
#define return_op NULL
#define called_handlers_for(prefetches) NULL

#endif
#endif
