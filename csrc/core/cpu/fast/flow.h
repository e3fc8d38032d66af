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

ALWAYS_INLINE u32 thumb_bit(const Runner *run) {
    return run->timing->size == 2;
}

ALWAYS_INLINE Pace land(Runner *run, const Op *op, const CodeTiming *timing, Time time) {
    run->timing = timing;
    runner_land(run, op, time);
    return LIKELY(time + op->reach <= 0) ? GO_FREELY : GO_CAREFULLY;
}

/* Whether `op`, which stands for `target`, can be landed on, once it has been decoded. */
ALWAYS_INLINE bool prepare_landing(Gba *gba, const Op *op, u32 target) {
    if (op->plain == KIND_UNDECODED)
        code_cache_decode(gba, target);
    return op->reach != UNREACHABLE;
}

ALWAYS_INLINE Pace take_branch(Runner *run) {
    const CodeTiming *timing = run->timing;
    const Op *op = run->op + run->op->distance;
    i64 lead = runner_lead(run);
    bool hits_head = UNLIKELY(run->op->distance == HEAD_DISTANCE) && run->lag >= timing->head_hit;
    if (UNLIKELY(op->reach == UNREACHABLE || hits_head)) {
        run->target =
            (runner_address(run) + (u32)run->op->distance * timing->size) | thumb_bit(run);
        if ((hits_head && timing->drains) || !prepare_landing(run->gba, op, run->target))
            return REFILL_EXACTLY;
        if (hits_head) { /* the same three fetches as if the code ran straight on */
            run->op = op;
            return runner_time(run) + op->reach <= 0 ? GO_FREELY : GO_CAREFULLY;
        }
    }
    return land(run, op, timing->reading,
                runner_time(run) + runner_penalty(run, lead) + timing->refill);
}

ALWAYS_INLINE Pace take_jump(Runner *run) {
    Gba *gba = run->gba;
    const CodeTiming *timing = run->timing;
    u32 target = run->target, from = runner_address(run);
    const CodePage *page = code_cache_page(gba, target);
    if (UNLIKELY(!page ||
                 ((target & ~1u) == from + HEAD_DISTANCE * timing->size && timing->prefetches)))
        return REFILL_EXACTLY;
    const Op *op = code_page_op(page, target);
    if (UNLIKELY(op->reach == UNREACHABLE) && !prepare_landing(gba, op, target))
        return REFILL_EXACTLY;
    if (UNLIKELY(timing->area == AREA_BIOS))
        gba->hw.bus.bios_latch = load32(gba->bios + ((from + 2 * timing->size) & ~3u));
    /* A load may just have filled the buffer, and taken the lead past the penalties' bits. */
    i64 penalty = runner_penalty(run, MIN(runner_lead(run), 63)) & (target >= ROM_BASE);
    Time time = runner_time(run) + penalty + page->timing->refill;
    gba->hw.cpu.r[PC] = code_page_address(target);
    return land(run, op, page->timing, time);
}

/* The op past a page's last is the next page's first. */
ALWAYS_INLINE Pace turn_page(Runner *run) {
    u32 address = runner_address(run);
    const CodePage *page = code_cache_page(run->gba, address | thumb_bit(run));
    if (!page)
        return GO_EXACTLY;
    prepare_landing(run->gba, page->ops, address | thumb_bit(run));
    run->origin += (i64)run->op->index * run->timing->step;
    run->lag = MIN(run->lag, runner_lead(run));
    run->op = page->ops;
    run->gba->hw.cpu.r[PC] = address;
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
    unsigned worst = op->worst;
    if (run->timing->drains) {
        runner_drain(run);
        if (runner_address(run) + run->timing->size == state->drain_end)
            worst += SLOWEST_FIRST_ACCESS;
    }
    if (state->probe.branch)
        idle_probe_pass(&state->probe, op);
    Time time = runner_time(run);
    if (time + op->reach <= 0 && !run->timing->drains && !state->probe.branch &&
        machine_takes_shortcut(run->gba, GBA_SHORTCUT_FUSION))
        return GO_FREELY;
    return time + worst <= 0 ? GO_CAREFULLY : GO_EXACTLY;
}

#endif
