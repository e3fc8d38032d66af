/* Between ops: landing after a jump, and deciding how carefully to go on.
 *
 * Ops run freely, by their handlers, while nothing can be due before the next jump. Otherwise they
 * go carefully: each looks at the deadline first, and runs by its `plain` kind. */
#ifndef CORE_CPU_FAST_FLOW_H
#define CORE_CPU_FAST_FLOW_H

#include "core/cpu/fast/runner.h"

/* The prefetcher is this many opcodes past the one that executes. */
enum { HEAD_DISTANCE = 3 };

ALWAYS_INLINE bool lands_freely(Time origin, const Op *op) {
    return LIKELY(origin + op->limit <= 0);
}

ALWAYS_INLINE Outcome take_branch(Runner *run) {
    const Op *op = run->op + run->op->distance;
    i64 lead = runner_lead(run);
    if (run->prefetches && run->op->distance == HEAD_DISTANCE && run->lag != NEVER_LED) {
        if (UNLIKELY(run->timing->drains || op->limit == UNREACHABLE))
            return BRANCH_ASIDE;
        run->op = op; /* the same three fetches as if the code ran straight on */
        return lands_freely(run->origin + runner_lead(run), op) ? LANDED : GO_CAREFULLY;
    }
    Time origin = run->origin + runner_stop_cost(run, lead) + run->op->cost;
    bool freely = lands_freely(origin, op);
    if (!freely && op->limit == UNREACHABLE)
        return BRANCH_ASIDE;
    run->op = op;
    run->origin = origin;
    if (run->prefetches) {
        run->lag = NEVER_LED;
        run->timing = run->timing->reading;
    }
    return freely ? LANDED : GO_CAREFULLY;
}

ALWAYS_INLINE Time origin_after_jump(const Runner *run, const CodePage *page, const Op *op) {
    i64 lead = runner_lead(run);
    return run->origin + run->op->at + page->refill - op->at +
           (page->address >= ROM_BASE ? runner_stop_cost(run, lead) : lead);
}

ALWAYS_INLINE void land(Runner *run, const CodePage *page, const Op *op, Time origin) {
    run->op = op;
    run->origin = origin;
    run->lag = NEVER_LED;
    run->timing = page->timing;
    run->gba->hw.cpu.r[PC] = page->address;
}

/* Reads of the BIOS from outside give the last opcode that was fetched from it. */
ALWAYS_INLINE void latch_bios(const Runner *run) {
    if (!run->prefetches && UNLIKELY(run->timing->area == AREA_BIOS))
        run->gba->hw.bus.bios_latch =
            load32(run->gba->bios + ((runner_address(run) + 2 * run->timing->size) & ~3u));
}

ALWAYS_INLINE bool is_prefetcher_head(const Runner *run, u32 target) {
    return run->prefetches &&
           UNLIKELY(target - (runner_address(run) + HEAD_DISTANCE * run->timing->size) <= 1);
}

/* To a target that is known not to be the prefetcher's head. */
ALWAYS_INLINE Outcome take_far_jump(Runner *run, u32 target, size_t slot) {
    latch_bios(run);
    const CodePage *page = recent_code_page(run->gba, run->target = target, slot);
    if (UNLIKELY(!page))
        return JUMP_ASIDE;
    const Op *op = code_page_op(page, target);
    Time origin = origin_after_jump(run, page, op);
    if (!lands_freely(origin, op))
        return JUMP_ASIDE;
    land(run, page, op, origin);
    return LANDED;
}

ALWAYS_INLINE Outcome take_jump_by(Runner *run, u32 target, size_t slot) {
    run->target = target;
    return is_prefetcher_head(run, target) ? JUMP_ASIDE : take_far_jump(run, target, slot);
}

ALWAYS_INLINE Outcome take_jump(Runner *run, u32 target) {
    return take_jump_by(run, target, code_page_slot(target));
}

ALWAYS_INLINE bool sees_every_op(const Gba *gba) {
    return gba->fast_run.probe.branch || !machine_takes_shortcut(gba, GBA_SHORTCUT_FUSION);
}

/* Moves on from an op that does not know whether it ran freely. */
ALWAYS_INLINE Outcome go_on_afresh(Runner *run, Outcome outcome) {
    if (outcome != NEXT)
        return outcome;
    run->op++;
    if (sees_every_op(run->gba) || (run->prefetches && run->timing->drains))
        return GO_CAREFULLY;
    return lands_freely(run->origin + runner_lead(run), run->op) ? LANDED : GO_CAREFULLY;
}

/* After LEAD_IS_FULL, before moving on. */
ALWAYS_INLINE void attend_prefetcher(Runner *run) {
    if (runner_settle_cartridge_read(run))
        run->origin += run->timing->restart;
    else
        runner_begin_draining(run, PREFETCH_CAPACITY);
}

/* Any jump may land freely, so while every op is to be seen, jumps go aside. */
ALWAYS_INLINE Kind careful_kind(const Runner *run) {
    const Op *op = run->op;
    if (UNLIKELY(sees_every_op(run->gba)) && op_jumps(op))
        return KIND_OBSERVED_JUMP;
    return op->condition == IF_ALWAYS ? op->plain : KIND_ONLY_IF_EQ + op->condition;
}

/* Before each op while the prefetcher drains, which is common. False if more needs attention. */
ALWAYS_INLINE bool only_drains(const Runner *run) {
    const Op *op = run->op;
    return run->prefetches && run->timing->drains && !sees_every_op(run->gba) &&
           op->at != run->gba->fast_run.drain_end &&
           runner_time(run) + op->worst + SLOWEST_FIRST_ACCESS <= 0;
}

/* Before each op while going carefully. LANDED if it can go freely again, else PERFORM or LEAVE. */
ALWAYS_INLINE Outcome choose_pace(Runner *run) {
    FastRun *state = &run->gba->fast_run;
    const Op *op = run->op;
    unsigned worst = op->worst;
    bool may_go_freely = !sees_every_op(run->gba);
    if (run->prefetches && run->timing->drains) {
        runner_drain(run);
        if (op->at + run->timing->step == state->drain_end)
            worst += SLOWEST_FIRST_ACCESS;
        may_go_freely = false;
    }
    if (UNLIKELY(state->probe.branch))
        idle_probe_pass(&state->probe, op);
    Time origin = run->origin + runner_lead(run);
    if (origin + op->limit <= 0 && may_go_freely)
        return LANDED;
    return origin + op->at + worst <= 0 ? PERFORM : LEAVE;
}

#endif
