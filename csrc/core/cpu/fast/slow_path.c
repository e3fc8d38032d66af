/* The slow path's jumps, and its choice of a function for each kind of op. */
#include "core/cpu/fast/slow_path.h"

#include "core/cpu/fast/perform.h"

/* ARM code whose PC has bit 1 set is left to the stepper. */
static bool is_misaligned_arm(u32 target) {
    return target % 4 == 2;
}

/* The page of `target`, with the op there decoded; NULL where the fast path cannot run code. */
static const CodePage *prepare(Gba *gba, u32 target) {
    const CodePage *page = code_cache_page(gba, target);
    if (page && code_page_op(page, target)->kind == KIND_UNDECODED)
        code_cache_decode(gba, target);
    return page;
}

Outcome slow_branch(Runner *run) {
    const CodeTiming *timing = run->timing;
    run->target = runner_address(run) + (u32)run->op->distance * timing->size + timing->thumb;
    prepare(run->gba, run->target);
    return take_branch(run) == SLOW_BRANCH ? EXIT_IN_JUMP : CHECK_DEADLINE;
}

Outcome slow_jump(Runner *run, u32 target) {
    latch_bios(run);
    run->target = target;
    bool needs_stepper = is_prefetcher_head(run, target) || is_misaligned_arm(target);
    const CodePage *page = needs_stepper ? NULL : prepare(run->gba, target);
    const Op *op = page ? code_page_op(page, target) : NULL;
    if (!op || op->block_end == NO_BLOCK)
        return EXIT_IN_JUMP;
    if (meets_coasting_prefetcher(run, page)) {
        Bus *bus = &run->gba->hw.bus;
        Prefetcher prefetcher = prefetcher_coasting(bus);
        if (prefetcher.head == (target & ~1u))
            return EXIT_IN_JUMP;
        run->origin += prefetcher_penalty((unsigned)(runner_now(run) - prefetcher.since),
                                          bus->coasting_cycles);
        bus->coasts_until = 0;
    }
    land(run, page, op, origin_after_jump(run, page, op));
    return CHECK_DEADLINE;
}

/* The cycles of all the turns of a proved busy-wait that need not be run. */
static Time skippable(const Runner *run, const Op *branch, Time turn) {
    FastRun *state = &run->gba->fast_run;
    Time until = MIN(state->deadline, state->probe.stable_until), end;
    if (state->deadline - until > GBA_LINE_CYCLES && branch != state->declined_loop) {
        /* The last of those turns has to run, since it leaves other values in the registers. */
        if (clock_wait_lasts_until(run, branch, &end))
            until = MAX(until, end - turn);
        else
            state->declined_loop = branch;
    }
    Time room = until - runner_now(run);
    return room < turn ? 0 : room - (u32)room % (u32)turn;
}

/* Takes the branch that closes a likely busy-wait, and skips turns once it is proved to be one. */
static Outcome branch_in_wait(Runner *run) {
    Gba *gba = run->gba;
    IdleProbe *probe = &gba->fast_run.probe;
    const Op *branch = run->op;
    if (take_branch(run) == SLOW_BRANCH)
        return slow_branch(run);
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_IDLE_LOOPS))
        return CHECK_DEADLINE;
    if (idle_probe_repeats(probe, &gba->hw.cpu, branch)) {
        Time turn = runner_now(run) - probe->began, skipped = skippable(run, branch, turn);
        log_skipped_turns(run, turn, skipped);
        run->origin += skipped;
    }
    probe->began = runner_now(run);
    probe->stable_until = NEVER;
    return CHECK_DEADLINE;
}

/* The code has run off the end of its page, which takes no time. The sums start again from 0. */
static Outcome enter_next_page(Runner *run) {
    u32 address = runner_address(run), target = address + run->timing->thumb;
    const CodePage *page = prepare(run->gba, target);
    if (!page)
        return EXIT;
    run->origin += run->op->fetch_time;
    run->gba->fast_run.drain_end -= run->timing->drains ? run->op->fetch_time : 0;
    run->lead_earned = MIN(run->lead_earned, runner_lead(run));
    run->op = code_page_op(page, target);
    run->gba->hw.cpu.r[PC] = address;
    return CHECK_DEADLINE;
}

Outcome slow_finish(Runner *run, Outcome outcome) {
    switch (outcome) {
    case PREFETCHER_STOPS:
        stop_prefetcher_after_op(run);
        run->op++;
        return CHECK_DEADLINE;
    case NEXT: run->op++; return CHECK_DEADLINE;
    case RUN_BLOCK: return CHECK_DEADLINE;
    case SLOW_LOAD: return slow_load(run, run->target);
    case SLOW_BRANCH: return slow_branch(run);
    case JUMP_ACROSS:
    case SLOW_JUMP: return slow_jump(run, run->target);
    default: return outcome;
    }
}

Outcome slow_op(Runner *run) {
    const Op *op = run->op;
    if (op->condition != IF_ALWAYS && !condition_holds(flags(run), op->condition))
        return slow_finish(run, NEXT);
    if (op->kind == KIND_BRANCH_IN_WAIT)
        return branch_in_wait(run);
    switch (op->kind) {
    case KIND_PAGE_END: return enter_next_page(run);
    case KIND_MULS: return slow_finish(run, op_multiply(run, false, SETS_FLAGS));
    case KIND_SWP: return slow_swap(run);
    case KIND_STM: return slow_store_multiple(run);
    case KIND_LDM:
    case KIND_LDM_PC: return slow_load_multiple(run);
#define X(name, action)                                                                            \
    case KIND_##name: return slow_finish(run, do_##name(run));
        JUMP_KINDS(X, X)
#undef X
    default: return EXIT;
    }
}
