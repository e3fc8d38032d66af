/* What the dispatch loop does between ops: landing after a jump, and deciding how carefully to go
 * on. */
#ifndef CORE_CPU_FAST_FLOW_H
#define CORE_CPU_FAST_FLOW_H

#include "core/cpu/alu.h"
#include "core/cpu/fast/runner.h"

typedef enum {
    GO_FREELY,      /* nothing can be due before the next jump, so ops run by their `kind` */
    GO_CAREFULLY,   /* look at the deadline before each op, and run it by its `plain` */
    GO_EXACTLY,     /* leave the op to the exact stepper */
    REFILL_EXACTLY, /* ... or the rest of the jump */
} Pace;

/* The prefetcher is this many opcodes past the one that executes. */
enum { HEAD_DISTANCE = 3 };

/* Whether `op`, which stands for `target`, can be landed on, once it has been decoded. */
ALWAYS_INLINE bool prepare_landing(Gba *gba, const Op *op, u32 target) {
    if (op->plain == KIND_UNDECODED)
        code_cache_decode(gba, target);
    return op->limit != UNREACHABLE;
}

ALWAYS_INLINE u32 branch_target(const Runner *run) {
    return runner_address(run) + (u32)run->op->distance * run->timing->size + run->timing->thumb;
}

ALWAYS_INLINE Pace take_branch(Runner *run) {
    const Op *op = run->op + run->op->distance;
    i64 lead = runner_lead(run);
    if (run->prefetches && run->op->distance == HEAD_DISTANCE && run->lag != NEVER_LED) {
        if (UNLIKELY(run->timing->drains || op->limit == UNREACHABLE)) {
            run->target = branch_target(run);
            return REFILL_EXACTLY;
        }
        run->op = op; /* the same three fetches as if the code ran straight on */
        return run->origin + runner_lead(run) + op->limit <= 0 ? GO_FREELY : GO_CAREFULLY;
    }
    Time origin = run->origin + runner_stop_cost(run, lead) + run->op->cost;
    Pace pace = GO_FREELY;
    if (UNLIKELY(origin + op->limit > 0)) {
        pace = GO_CAREFULLY;
        run->target = branch_target(run);
        if (!prepare_landing(run->gba, op, run->target))
            return REFILL_EXACTLY;
    }
    run->op = op;
    run->origin = origin;
    if (run->prefetches) {
        run->lag = NEVER_LED;
        run->timing = run->timing->reading;
    }
    return pace;
}

/* Also says with which table to go on. */
ALWAYS_INLINE Pace take_jump(Runner *run, unsigned *table) {
    Gba *gba = run->gba;
    const CodeTiming *timing = run->timing;
    u32 target = run->target;
    const CodePage *page = code_cache_page(gba, target);
    if (UNLIKELY(!page))
        return REFILL_EXACTLY;
    Time time = run->origin + run->op->at;
    if (run->prefetches) {
        if (UNLIKELY((target & ~1u) == runner_address(run) + HEAD_DISTANCE * timing->size))
            return REFILL_EXACTLY;
        i64 lead = runner_lead(run);
        time += target >= ROM_BASE ? runner_stop_cost(run, lead) : lead;
    } else if (UNLIKELY(timing->area == AREA_BIOS)) {
        gba->hw.bus.bios_latch =
            load32(gba->bios + ((runner_address(run) + 2 * timing->size) & ~3u));
    }
    const Op *op = code_page_op(page, target);
    Time origin = time + page->timing->refill - op->at;
    Pace pace = GO_FREELY;
    if (UNLIKELY(origin + op->limit > 0)) {
        pace = GO_CAREFULLY;
        if (!prepare_landing(gba, op, target))
            return REFILL_EXACTLY;
    }
    gba->hw.cpu.r[PC] = code_page_address(target);
    run->op = op;
    run->origin = origin;
    run->lag = NEVER_LED;
    run->timing = page->timing;
    *table = page->table;
    return pace;
}

/* The op past a page's last is the next page's first. */
ALWAYS_INLINE Pace turn_page(Runner *run) {
    u32 address = runner_address(run), target = address + run->timing->thumb;
    const CodePage *page = code_cache_page(run->gba, target);
    if (!page)
        return GO_EXACTLY;
    run->origin += run->op->at;
    run->lag = MIN(run->lag, runner_lead(run));
    run->op = code_page_op(page, target);
    run->gba->hw.cpu.r[PC] = address;
    prepare_landing(run->gba, run->op, target);
    return GO_CAREFULLY;
}

/* The branch back in what may be a busy-wait. */
ALWAYS_INLINE Pace close_loop(Runner *run) {
    Gba *gba = run->gba;
    const Op *branch = run->op;
    Pace pace = take_branch(run);
    if (pace == REFILL_EXACTLY || !machine_takes_shortcut(gba, GBA_SHORTCUT_IDLE_LOOPS))
        return pace;
    FastRun *state = &gba->fast_run;
    run->origin +=
        idle_probe_turn(&state->probe, &gba->hw.cpu, branch, runner_now(run), state->deadline);
    return GO_CAREFULLY;
}

/* Call after LEAD_IS_FULL, before moving on. True if it must then go on carefully. */
ALWAYS_INLINE bool attend_prefetcher(Runner *run) {
    if (runner_settle_cartridge_read(run)) {
        run->origin += run->timing->restart;
        return false;
    }
    runner_begin_draining(run, PREFETCH_CAPACITY);
    return true;
}

/* Before each op while going carefully. */
ALWAYS_INLINE Pace choose_pace(Runner *run) {
    FastRun *state = &run->gba->fast_run;
    const Op *op = run->op;
    unsigned worst = op_worst(op);
    if (run->prefetches && run->timing->drains) {
        runner_drain(run);
        if (runner_address(run) + run->timing->size == state->drain_end)
            worst += SLOWEST_FIRST_ACCESS;
    }
    if (state->probe.branch)
        idle_probe_pass(&state->probe, op);
    Time origin = run->origin + runner_lead(run);
    if (origin + op->limit <= 0 && !run->timing->drains && !state->probe.branch &&
        machine_takes_shortcut(run->gba, GBA_SHORTCUT_FUSION))
        return GO_FREELY;
    return origin + op->at + worst <= 0 ? GO_CAREFULLY : GO_EXACTLY;
}

#endif
