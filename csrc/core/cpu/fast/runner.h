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

/* Never take its address but for inlined functions, or it will be kept in memory. */
typedef struct {
    Gba *gba;
    const Op *op;
    const CodeTiming *timing;
    Time origin; /* from the deadline, so times before that are negative */
    i64 lag;
    u32 target;      /* of a jump; bit 0 is for Thumb state */
    bool prefetches; /* the timing's, but a constant in the handlers that come in two forms */
} Runner;

/* What an op leaves for the dispatch loop to do. */
typedef enum {
    NEXT,
    PERFORM,      /* its condition holds */
    LEAVE,        /* it has done nothing, and needs the exact stepper */
    LEAD_IS_FULL, /* it is done, but the prefetcher needs attention */
    BE_CAREFUL,   /* it is done, and the deadline may have moved */
    BRANCH_TAKEN,
    LOOP_CLOSED,
    JUMP_TAKEN,
    TURN_PAGE,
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
    run->gba->fast_run.drain_end = runner_address(run) + 2 * halfwords + run->timing->size;
    run->timing = run->timing->draining;
    run->lag = MAX(run->lag, (i64)run->op->floor) + DRAIN_LEAD;
    run->origin -= DRAIN_LEAD;
}

/* Call before each op while it drains. The last fetch was counted as a buffered one. */
ALWAYS_INLINE void runner_drain(Runner *run) {
    if (runner_address(run) == run->gba->fast_run.drain_end)
        runner_stop_prefetcher(run, runner_lead(run), run->timing->step + run->timing->restart - 1);
}

/* Valid until the next call. NULL where the fast path cannot run code. */
ALWAYS_INLINE const CodePage *code_cache_page(Gba *gba, u32 target) {
    u32 tag = code_page_tag(target);
    const CodePage *page = &gba->code.recent[code_page_slot(tag)];
    return LIKELY(page->tag == tag) ? page : code_cache_find(gba, target);
}

/* Takes the deadline from the scheduler and the interrupt controller. */
static inline Time next_deadline(Gba *gba) {
    const Hardware *hw = &gba->hw;
    if (irq_may_interrupt(&hw->irq) && !(hw->cpu.control & PSR_NO_IRQ)) {
        irq_sync(gba);
        if (irq_may_interrupt(&hw->irq))
            return hw->now;
    }
    return MIN(gba->scheduler.next, hw->now + HORIZON);
}

/* From the hardware's state to a runner that has only its `gba`. False if it cannot go on there. */
bool runner_enter(Runner *run);
/* And back, with the op about to execute. */
void runner_leave(Runner run);
/* The op has done all but the fetches at its target, which the exact stepper is to make. */
void runner_leave_jumping(Runner run);

#endif
