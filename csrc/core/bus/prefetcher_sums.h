/* The prefetcher of prefetcher.c in a second form, which the fast path keeps time with. Change the
 * two together: tests/core/cpu/test_shortcuts.py holds them equal under every wait state.
 *
 * Most ops touch no clock at all. In straight code each fetch takes `step` cycles, and an op has
 * the sum of those from its page's start in `fetch_time`. Without the prefetcher, data accesses and
 * internal cycles are added to the runner's `origin`, and an op begins at
 *
 *     origin + fetch_time.
 *
 * With it, such cycles let the prefetcher read ahead, and are added to `lead_earned` instead. A
 * fetch from the buffer takes one cycle, not `step`, and so uses up `step - 1` cycles of the lead.
 * An op has the sum of that in `lead_spent`, and begins at
 *
 *     origin + fetch_time + lead,    where lead = max(lead_earned - lead_spent, 0). */
#ifndef CORE_BUS_PREFETCHER_SUMS_H
#define CORE_BUS_PREFETCHER_SUMS_H

#include "core/cpu/fast/runner.h"

enum {
    /* The prefetcher's next opcode is this many past the one that executes. */
    HEAD_DISTANCE = 3,
    /* `lead_earned` until the prefetcher first gets ahead: see Prefetcher.has_led. */
    NEVER_LED = -1,
    /* While a full buffer drains, every fetch takes one cycle. A lead this large gives just that,
     * so it is added to the lead and taken from `origin`. */
    DRAIN_LEAD = 64,
};

ALWAYS_INLINE i64 runner_lead(const Runner *run) {
    return run->prefetches ? MAX(run->lead_earned - run->op->lead_spent, 0) : 0;
}

/* When the op begins, counted from the deadline. */
ALWAYS_INLINE Time runner_time(const Runner *run) {
    return run->origin + run->op->fetch_time + runner_lead(run);
}

ALWAYS_INLINE Time runner_now(const Runner *run) {
    return run->gba->fast_run.deadline + runner_time(run);
}

/* What `origin` gains when the prefetcher is cut off: the lead, which no fetch will use up now, and
 * prefetcher_penalty. */
ALWAYS_INLINE i64 runner_stop_cost(const Runner *run, i64 lead) {
    return run->prefetches ? lead + run->timing->penalties[lead & PENALTY_MASK] : 0;
}

/* Lets the op's data accesses and internal cycles pass. */
ALWAYS_INLINE Outcome runner_spend(Runner *run, i64 cycles) {
    if (!run->prefetches) {
        run->origin += cycles;
        return NEXT;
    }
    i64 spent = run->op->lead_spent;
    run->lead_earned = MAX(run->lead_earned, spent) + cycles;
    return UNLIKELY(run->lead_earned >= spent + run->timing->full) ? PREFETCHER_STOPS : NEXT;
}

/* The op has taken the cartridge bus for `cycles`, when the prefetcher had this lead. */
ALWAYS_INLINE void runner_stop_prefetcher(Runner *run, i64 lead, i64 cycles) {
    run->origin += runner_stop_cost(run, lead) + cycles;
    if (run->prefetches) {
        run->lead_earned = NEVER_LED;
        run->timing = run->timing->reading;
    }
}

/* After PREFETCHER_STOPS. If the cause was a read from the cartridge, whose cost has been added to
 * the lead at RESTART_SHIFT, this counts it properly and returns true. */
ALWAYS_INLINE bool runner_settle_cartridge_read(Runner *run) {
    i64 lead = runner_lead(run);
    if (!(lead >> RESTART_SHIFT))
        return false;
    runner_stop_prefetcher(run, lead & ((1 << RESTART_SHIFT) - 1), lead >> RESTART_SHIFT);
    return true;
}

/* The prefetcher rests with `halfwords` in its buffer, from this op's fetch on. */
ALWAYS_INLINE void runner_begin_draining(Runner *run, unsigned halfwords) {
    i32 opcodes = (i32)(halfwords >> !run->timing->thumb);
    run->gba->fast_run.drain_end = run->op->fetch_time + (opcodes + 1) * run->timing->step;
    run->timing = run->timing->draining;
    run->lead_earned = MAX(run->lead_earned, (i64)run->op->lead_spent) + DRAIN_LEAD;
    run->origin -= DRAIN_LEAD;
}

/* Call before each op while the buffer drains. The fetch that found it empty was counted as one
 * cycle, and this makes it the nonsequential access that it was. */
ALWAYS_INLINE void runner_drain(Runner *run) {
    if (run->op->fetch_time == run->gba->fast_run.drain_end)
        runner_stop_prefetcher(run, runner_lead(run), run->timing->step + run->timing->restart - 1);
}

/* After PREFETCHER_STOPS, before moving on to the next op. */
ALWAYS_INLINE void stop_prefetcher_after_op(Runner *run) {
    if (runner_settle_cartridge_read(run))
        run->origin += run->timing->restart;
    else
        runner_begin_draining(run, PREFETCH_CAPACITY);
}

/* The cycles of the fetch that ended `op`, which has just taken `cycles` and did not jump. */
ALWAYS_INLINE i64 runner_last_fetch(const Runner *run, const Op *op, i64 cycles) {
    const CodeTiming *timing = run->timing;
    if (run->lead_earned == NEVER_LED)
        return MIN(timing->step + timing->restart, cycles);
    return MAX(timing->step - MAX(run->lead_earned - op->lead_spent, 0), 1);
}

/* ---- From one form to the other ---- */

/* Sets the runner's clock to `time`, with the hardware's prefetcher. False if that is in a state
 * which the sums cannot express. */
ALWAYS_INLINE bool adopt_prefetcher(Runner *run, Time time) {
    const Bus *bus = &run->gba->hw.bus;
    const Prefetcher *prefetcher = &bus->prefetcher;
    const CodeTiming *timing = run->timing;
    run->origin = time - run->op->fetch_time;
    run->lead_earned = NEVER_LED;
    if (!timing->prefetches)
        return !prefetcher->head && !bus->burst_broken;
    if (!bus->burst_broken || prefetcher->ends_at ||
        (prefetcher->head &&
         prefetcher->head != runner_address(run) + HEAD_DISTANCE * timing->size))
        return false;
    if (!prefetcher_is_reading(prefetcher)) {
        runner_begin_draining(run, prefetcher->left);
        return prefetcher->head ? 2 * prefetcher->left % timing->size == 0 : !prefetcher->left;
    }
    Time lead = run->gba->hw.now - prefetcher->since;
    run->origin -= lead;
    if (lead || prefetcher->has_led)
        run->lead_earned = run->op->lead_spent + lead;
    return lead < timing->full;
}

/* Sets the hardware's prefetcher, when the op at `address` is about to execute. */
ALWAYS_INLINE void restore_prefetcher(const Runner *run, u32 address) {
    const CodeTiming *timing = run->timing;
    Prefetcher *prefetcher = &run->gba->hw.bus.prefetcher;
    u32 head = address + HEAD_DISTANCE * timing->size;
    *prefetcher = (Prefetcher){0};
    if (timing->drains) {
        u32 opcodes =
            (u32)(run->gba->fast_run.drain_end - run->op->fetch_time) / (u32)timing->step - 1;
        prefetcher->left = (u8)(opcodes * timing->size / 2);
        prefetcher->head = prefetcher->left ? head : 0;
    } else if (timing->prefetches) {
        prefetcher->head = head;
        prefetcher->has_led = run->lead_earned != NEVER_LED;
        prefetcher->since = runner_now(run) - runner_lead(run);
    }
}

#endif
