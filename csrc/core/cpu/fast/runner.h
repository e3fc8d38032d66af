/* The fast path's position and clock, which live in host registers while ops run. */
#ifndef CORE_CPU_FAST_RUNNER_H
#define CORE_CPU_FAST_RUNNER_H

#include "core/cpu/alu.h"
#include "core/machine.h"

enum {
    /* The deadline is put no further ahead than this, so that NO_BLOCK always lies past it. */
    HORIZON = NO_BLOCK - LONGEST_PAGE,
    /* In Flags.c: the carry is that of the last MULS, and has not been worked out. */
    CARRY_DEFERRED = 2,
};

/* What an op leaves for the dispatcher to do. */
typedef enum {
    NEXT,             /* go on with the next op of the block */
    PERFORM,          /* the op's condition holds: run the handler of its `kind` */
    RUN_BLOCK,        /* it has jumped, and the block there fits before the deadline */
    CHECK_DEADLINE,   /* look at the deadline before running the op that is now current */
    PREFETCHER_STOPS, /* it is done, and has filled the prefetcher or taken the bus from it */
    USE_BUS,          /* it has done nothing: `bus_kind` is to make its access at `target` */
    JUMP_ACROSS,      /* it has done all but jump: call take_jump_across */
    SLOW_LOAD,        /* it has done nothing: call slow_load, */
    SLOW_STORE,       /* slow_store */
    SLOW_OP,          /* or slow_op */
    SLOW_BRANCH,      /* it has done all but jump: call slow_branch */
    SLOW_JUMP,        /* or slow_jump */
    MANY_TURNS,       /* or run_turns, since it closes a loop with many turns to go */
    EXIT,             /* it has done nothing, and needs the exact stepper */
    EXIT_IN_JUMP,     /* it has done all but the fetches at `target`, which need the stepper */
} Outcome;

ALWAYS_INLINE u32 runner_address(const Runner *run) {
    return run->gba->hw.cpu.r[PC] + op_index(run->op) * run->timing->size;
}

/* The page of `target`, or NULL unless it is among the recently used ones. */
ALWAYS_INLINE const CodePage *recent_code_page(const Gba *gba, u32 target, size_t slot) {
    const CodePage *page = &gba->code.recent[slot];
    OPAQUE(page);
    ASSUME(page != NULL);
    return LIKELY(page->tag == (target | page->within)) ? page : NULL;
}

/* Valid until the next call. NULL where the fast path cannot run code. */
static inline const CodePage *code_cache_page(Gba *gba, u32 target) {
    const CodePage *page = recent_code_page(gba, target, code_page_slot(target));
    return page ? page : code_cache_find(gba, target);
}

/* Call before anything but an op sees the flags. */
static inline void settle_carry(Gba *gba) {
    Flags *flags = &gba->hw.cpu.flags;
    if (flags->c == CARRY_DEFERRED)
        flags->c =
            multiply_carry(gba->fast_run.multiplicand, gba->fast_run.multiplier, 0, false, true);
}

ALWAYS_INLINE void move_deadline(Runner *run, Time deadline) {
    FastRun *state = &run->gba->fast_run;
    run->origin += state->deadline - deadline;
    state->deadline = deadline;
}

/* When the exact stepper is next needed: for an event, an interrupt or a halt. */
ALWAYS_INLINE Time next_deadline(const Gba *gba) {
    const Hardware *hw = &gba->hw;
    bool interrupts = !(hw->cpu.control & PSR_NO_IRQ) && irq_may_interrupt(&hw->irq, hw->now);
    return interrupts || hw->cpu.sleep ? hw->now : gba->scheduler.next;
}

#endif
