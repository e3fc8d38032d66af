/* The fast path's position and clock, which live in host registers, and the arithmetic of timing.h
 * on them. */
#ifndef CORE_CPU_FAST_RUNNER_H
#define CORE_CPU_FAST_RUNNER_H

#include "core/machine.h"

enum {
    /* A run looks no further ahead than this, so UNREACHABLE is always past its deadline. */
    HORIZON = UNREACHABLE - LONGEST_PAGE,
    /* In Flags.c: see DEFERS_CARRY. */
    CARRY_DEFERRED = 2,
    /* Added to the lead of a draining prefetcher, so that no fetch waits for it. */
    DRAIN_LEAD = 64,
    /* The lag until the prefetcher first gets ahead: see Prefetcher.has_led. */
    NEVER_LED = -1,
};

/* What an op leaves for the dispatch loop to do. */
typedef enum {
    NEXT,
    PERFORM,      /* its condition holds */
    LANDED,       /* it has jumped, and nothing can be due before the next jump */
    GO_CAREFULLY, /* look at the deadline before the op that is now current */
    LEAD_IS_FULL, /* it is done, but the prefetcher needs attention */
    HAND_OVER,    /* it has done nothing, and `heir` is to make its access at `target` */
    LOAD_ASIDE,   /* it has done nothing, and needs a function of aside.h: at `target`, */
    STORE_ASIDE,
    OP_ASIDE,      /* ... or by its `plain` kind */
    BRANCH_ASIDE,  /* it has done all but land, */
    JUMP_ASIDE,    /* ... at `target` */
    LEAVE,         /* it has done nothing, and needs the exact stepper */
    LEAVE_JUMPING, /* ... which is to make only the fetches at `target` */
} Outcome;

ALWAYS_INLINE i64 runner_lead(const Runner *run) {
    return run->prefetches ? MAX(run->lag - run->op->floor, 0) : 0;
}

/* When the op begins, from the deadline. */
ALWAYS_INLINE Time runner_time(const Runner *run) {
    return run->origin + run->op->at + runner_lead(run);
}

ALWAYS_INLINE Time runner_now(const Runner *run) {
    return run->gba->fast_run.deadline + runner_time(run);
}

ALWAYS_INLINE u32 runner_address(const Runner *run) {
    return run->gba->hw.cpu.r[PC] + op_index(run->op) * run->timing->size;
}

/* What stopping the prefetcher at this lead adds to `origin`. */
ALWAYS_INLINE i64 runner_stop_cost(const Runner *run, i64 lead) {
    return run->prefetches ? lead + run->timing->penalties[lead & PENALTY_MASK] : 0;
}

/* The op's data accesses and internal cycles. */
ALWAYS_INLINE Outcome runner_spend(Runner *run, i64 cycles) {
    if (!run->prefetches) {
        run->origin += cycles;
        return NEXT;
    }
    i64 floor = run->op->floor;
    run->lag = MAX(run->lag, floor) + cycles;
    return UNLIKELY(run->lag >= floor + run->timing->full) ? LEAD_IS_FULL : NEXT;
}

/* The op has taken the cartridge bus for `cycles`, with the prefetcher at `lead`. */
ALWAYS_INLINE void runner_stop_prefetcher(Runner *run, i64 lead, i64 cycles) {
    run->origin += runner_stop_cost(run, lead) + cycles;
    if (run->prefetches) {
        run->lag = NEVER_LED;
        run->timing = run->timing->reading;
    }
}

/* After LEAD_IS_FULL: true if the cause was a read from the cartridge, which is now accounted. */
ALWAYS_INLINE bool runner_settle_cartridge_read(Runner *run) {
    i64 lead = runner_lead(run);
    if (!(lead >> RESTART_SHIFT))
        return false;
    runner_stop_prefetcher(run, lead & ((1 << RESTART_SHIFT) - 1), lead >> RESTART_SHIFT);
    return true;
}

/* The prefetcher rests with `halfwords` in its buffer, from this op's fetch on. */
ALWAYS_INLINE void runner_begin_draining(Runner *run, unsigned halfwords) {
    run->gba->fast_run.drain_end = run->op->at +
                                   (i32)(halfwords >> !run->timing->thumb) * run->timing->step +
                                   run->timing->step;
    run->timing = run->timing->draining;
    run->lag = MAX(run->lag, (i64)run->op->floor) + DRAIN_LEAD;
    run->origin -= DRAIN_LEAD;
}

/* Call before each op while it drains. The last fetch was counted as a buffered one. */
ALWAYS_INLINE void runner_drain(Runner *run) {
    if (run->op->at == run->gba->fast_run.drain_end)
        runner_stop_prefetcher(run, runner_lead(run), run->timing->step + run->timing->restart - 1);
}

/* NULL unless it is among the recent ones. */
ALWAYS_INLINE const CodePage *recent_code_page(const Gba *gba, u32 target, size_t slot) {
    const CodePage *page = &gba->code.recent[slot];
    OPAQUE(page);
    ASSUME(page != NULL);
    return LIKELY(page->tag == code_page_tag(target)) ? page : NULL;
}

/* Valid until the next call. NULL where the fast path cannot run code. */
static inline const CodePage *code_cache_page(Gba *gba, u32 target) {
    const CodePage *page = recent_code_page(gba, target, code_page_slot(target));
    return page ? page : code_cache_find(gba, target);
}

/* When the exact stepper is next needed: for an event, an interrupt or a halt. */
ALWAYS_INLINE Time next_deadline(const Gba *gba) {
    const Hardware *hw = &gba->hw;
    bool interrupts = !(hw->cpu.control & PSR_NO_IRQ) && irq_may_interrupt(&hw->irq, hw->now);
    return interrupts || hw->cpu.sleep ? hw->now : gba->scheduler.next;
}

#endif
