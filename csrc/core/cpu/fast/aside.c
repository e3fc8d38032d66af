/* Jumps and other ops that need more than a handler can hold. */
#include "core/cpu/fast/aside.h"

#include "core/cpu/fast/perform.h"

/* The page of `target`, with the op there decoded; NULL where the fast path cannot run code. */
static const CodePage *prepare(Gba *gba, u32 target) {
    const CodePage *page = code_cache_page(gba, target);
    if (page && code_page_op(page, target)->plain == KIND_UNDECODED)
        code_cache_decode(gba, target);
    return page;
}

Outcome branch_aside(Runner *run) {
    const CodeTiming *timing = run->timing;
    run->target = runner_address(run) + (u32)run->op->distance * timing->size + timing->thumb;
    prepare(run->gba, run->target);
    return take_branch(run) == BRANCH_ASIDE ? LEAVE_JUMPING : GO_CAREFULLY;
}

Outcome jump_aside(Runner *run, u32 target) {
    latch_bios(run);
    run->target = target;
    const CodePage *page = is_prefetcher_head(run, target) ? NULL : prepare(run->gba, target);
    const Op *op = page ? code_page_op(page, target) : NULL;
    if (!op || op->limit == UNREACHABLE)
        return LEAVE_JUMPING;
    land(run, page, op, origin_after_jump(run, page, op));
    return GO_CAREFULLY;
}

/* The branch back in what may be a busy-wait. */
static Outcome close_loop(Runner *run) {
    Gba *gba = run->gba;
    FastRun *state = &gba->fast_run;
    const Op *branch = run->op;
    if (take_branch(run) == BRANCH_ASIDE)
        return branch_aside(run);
    if (machine_takes_shortcut(gba, GBA_SHORTCUT_IDLE_LOOPS))
        run->origin +=
            idle_probe_turn(&state->probe, &gba->hw.cpu, branch, runner_now(run), state->deadline);
    return GO_CAREFULLY;
}

/* The op past a page's last is the next page's first. */
static Outcome turn_page(Runner *run) {
    u32 address = runner_address(run), target = address + run->timing->thumb;
    const CodePage *page = prepare(run->gba, target);
    if (!page)
        return LEAVE;
    run->origin += run->op->at;
    run->gba->fast_run.drain_end -= run->timing->drains ? run->op->at : 0;
    run->lag = MIN(run->lag, runner_lead(run));
    run->op = code_page_op(page, target);
    run->gba->hw.cpu.r[PC] = address;
    return GO_CAREFULLY;
}

Outcome finish_aside(Runner *run, Outcome outcome) {
    switch (outcome) {
    case LEAD_IS_FULL:
        attend_prefetcher(run);
        run->op++;
        return GO_CAREFULLY;
    case NEXT: run->op++; return GO_CAREFULLY;
    case LANDED: return GO_CAREFULLY;
    case LOAD_ASIDE: return load_aside(run, run->target);
    case BRANCH_ASIDE: return branch_aside(run);
    case JUMP_ASIDE: return jump_aside(run, run->target);
    default: return outcome;
    }
}

Outcome perform_aside(Runner *run) {
    const Op *op = run->op;
    if (op->condition != IF_ALWAYS && !condition_holds(flags(run), op->condition))
        return finish_aside(run, NEXT);
    if (op->plain == KIND_BRANCH_IDLY)
        return close_loop(run);
    switch (op->plain) {
    case KIND_PAGE_END: return turn_page(run);
    case KIND_MULS: return finish_aside(run, op_multiply(run, false, SETS_FLAGS));
    case KIND_SWP: return swap_aside(run);
    case KIND_STM: return store_multiple_aside(run);
    case KIND_LDM:
    case KIND_LDM_PC: return load_multiple_aside(run);
#define X(name, action)                                                                            \
    case KIND_##name: return finish_aside(run, do_##name(run));
        JUMP_KINDS(X, X)
#undef X
    default: return LEAVE;
    }
}
