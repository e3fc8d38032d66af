/* From op to op: jumps, and the choice between running a whole block and running checked.
 *
 * A block that fits before the deadline runs by its ops' handlers. Otherwise ops run checked: one
 * at a time, unfused, and each only if its own worst case fits. */
#ifndef CORE_CPU_FAST_FLOW_H
#define CORE_CPU_FAST_FLOW_H

#include "core/bus/access.h"
#include "core/cpu/fast/tracing.h"

ALWAYS_INLINE bool block_fits(Time origin, const Op *op) {
    return LIKELY(origin + op->block_end <= 0);
}

ALWAYS_INLINE Outcome take_branch(Runner *run) {
    const Op *op = run->op + run->op->distance;
    i64 lead = runner_lead(run);
    if (run->prefetches && run->op->distance == HEAD_DISTANCE && run->lead_earned != NEVER_LED) {
        if (UNLIKELY(run->timing->drains || op->block_end == NO_BLOCK))
            return SLOW_BRANCH;
        /* The target is the prefetcher's next opcode, so this costs what running on would. */
        log_branch(run, op);
        run->op = op;
        return block_fits(run->origin + runner_lead(run), op) ? RUN_BLOCK : CHECK_DEADLINE;
    }
    Time origin = run->origin + runner_stop_cost(run, lead) + run->op->cost;
    bool fits = block_fits(origin, op);
    if (!fits && op->block_end == NO_BLOCK)
        return SLOW_BRANCH;
    log_branch(run, op);
    run->op = op;
    run->origin = origin;
    if (run->prefetches) {
        run->lead_earned = NEVER_LED;
        run->timing = run->timing->reading;
    }
    return fits ? RUN_BLOCK : CHECK_DEADLINE;
}

/* Whether a jump to this page comes back to the cartridge while the prefetcher still reads there.
 */
ALWAYS_INLINE bool meets_coasting_prefetcher(const Runner *run, const CodePage *page) {
    return !run->prefetches && page->address >= ROM_BASE &&
           UNLIKELY(runner_now(run) < run->gba->hw.bus.coasts_until);
}

ALWAYS_INLINE Time origin_after_jump(const Runner *run, const CodePage *page, const Op *op) {
    i64 lead = runner_lead(run);
    return run->origin + run->op->fetch_time + page->timing->refill - op->fetch_time +
           (page->address >= ROM_BASE ? runner_stop_cost(run, lead) : lead);
}

ALWAYS_INLINE void land(Runner *run, const CodePage *page, const Op *op, Time origin) {
    log_jump(run, page->address, page->timing, op);
    if (run->prefetches && page->address < ROM_BASE && !run->timing->drains)
        prefetcher_coast(&run->gba->hw.bus, runner_address(run) + HEAD_DISTANCE * run->timing->size,
                         runner_now(run) - runner_lead(run),
                         (unsigned)run->timing->step >> !run->timing->thumb);
    run->op = op;
    run->origin = origin;
    run->lead_earned = NEVER_LED;
    run->timing = page->timing;
    run->gba->hw.cpu.r[PC] = page->address;
}

/* Only code outside the BIOS can see its latch, so ops update that just as they leave. */
ALWAYS_INLINE void latch_bios(const Runner *run) {
    if (!run->prefetches && UNLIKELY(run->timing->area == AREA_BIOS))
        bus_latch_bios(run->gba, runner_address(run) + 2 * run->timing->size);
}

ALWAYS_INLINE bool is_prefetcher_head(const Runner *run, u32 target) {
    return run->prefetches &&
           UNLIKELY(target - (runner_address(run) + HEAD_DISTANCE * run->timing->size) <= 1);
}

/* Jumps to code that is timed otherwise: in another memory, or in the other state. */
ALWAYS_INLINE Outcome take_jump_across(Runner *run, u32 target) {
    latch_bios(run);
    const CodePage *page = &run->gba->code.recent[code_page_slot(run->target = target)];
    if (meets_coasting_prefetcher(run, page))
        return SLOW_JUMP;
    const Op *op = code_page_op(page, target);
    Time origin = origin_after_jump(run, page, op);
    if (!block_fits(origin, op))
        return SLOW_JUMP;
    land(run, page, op, origin);
    return RUN_BLOCK;
}

/* Jumps to any page. The caller has ruled out the prefetcher's next opcode as the target. `slot` is
 * that page's index in code.recent. */
ALWAYS_INLINE Outcome take_far_jump(Runner *run, u32 target, size_t slot) {
    const CodePage *page = recent_code_page(run->gba, run->target = target, slot);
    if (UNLIKELY(!page))
        return SLOW_JUMP;
    if (UNLIKELY(page->timing != run->timing))
        return JUMP_ACROSS;
    const Op *op = code_page_op(page, target);
    Time origin = run->origin + runner_stop_cost(run, runner_lead(run)) + run->op->fetch_time +
                  run->timing->refill - op->fetch_time;
    if (!block_fits(origin, op))
        return SLOW_JUMP;
    log_jump(run, page->address, run->timing, op);
    run->op = op;
    run->origin = origin;
    if (run->prefetches)
        run->lead_earned = NEVER_LED;
    run->gba->hw.cpu.r[PC] = page->address;
    return RUN_BLOCK;
}

ALWAYS_INLINE Outcome take_jump_by(Runner *run, u32 target, size_t slot) {
    run->target = target;
    return is_prefetcher_head(run, target) ? SLOW_JUMP : take_far_jump(run, target, slot);
}

ALWAYS_INLINE Outcome take_jump(Runner *run, u32 target) {
    return take_jump_by(run, target, code_page_slot(target));
}

/* No block may run while a busy-wait is being proved, or with that shortcut off. */
ALWAYS_INLINE bool checks_every_op(const Gba *gba) {
    return gba->fast_run.probe.branch || !machine_takes_shortcut(gba, GBA_SHORTCUT_FUSION);
}

/* A block would run past the op at which a draining buffer is empty, and not notice. */
ALWAYS_INLINE bool buffer_may_run_out(const Runner *run) {
    const Op *op = run->op;
    return run->prefetches && run->timing->drains &&
           op->fetch_time + (op->until_restart + 1) * run->timing->step >=
               run->gba->fast_run.drain_end;
}

/* The short form of check_deadline, for the usual case that the current op's block fits. */
ALWAYS_INLINE Outcome recheck(const Runner *run) {
    if (checks_every_op(run->gba) || buffer_may_run_out(run))
        return CHECK_DEADLINE;
    return block_fits(run->origin + runner_lead(run), run->op) ? RUN_BLOCK : CHECK_DEADLINE;
}

/* Moves on from an op that has lost its successor's handler, or may have moved the deadline. */
ALWAYS_INLINE Outcome advance_and_recheck(Runner *run, Outcome outcome) {
    if (outcome != NEXT)
        return outcome;
    run->op++;
    return recheck(run);
}

/* The kind that performs the current op checked. A jump's own handler would start a block at its
 * target, so while no block may run, jumps take the slow path. */
ALWAYS_INLINE Kind checked_kind(Runner *run) {
    const Op *op = run->op;
    if (UNLIKELY(run->timing->probes))
        op_probe(run, 0);
    if (UNLIKELY(checks_every_op(run->gba)) && op_jumps(op))
        return KIND_CHECKED_JUMP;
    return op->condition == IF_ALWAYS ? op->kind : KIND_ONLY_IF_EQ + op->condition;
}

/* Before each checked op: RUN_BLOCK if its block fits, PERFORM if only the op does, else EXIT. */
ALWAYS_INLINE Outcome check_deadline(Runner *run) {
    FastRun *state = &run->gba->fast_run;
    const Op *op = run->op;
    unsigned worst = op->worst;
    bool may_run_block = !checks_every_op(run->gba);
    if (run->prefetches && run->timing->drains) {
        runner_drain(run);
        if (op->fetch_time + run->timing->step == state->drain_end)
            worst += SLOWEST_FIRST_ACCESS;
        may_run_block &= !buffer_may_run_out(run);
    }
    if (UNLIKELY(state->probe.branch))
        idle_probe_pass(&state->probe, op);
    Time origin = run->origin + runner_lead(run);
    if (origin + op->block_end <= 0 && may_run_block)
        return RUN_BLOCK;
    return origin + op->fetch_time + worst <= 0 ? PERFORM : EXIT;
}

#endif
