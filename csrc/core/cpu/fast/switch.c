/* Dispatch for any compiler, and for sanitizers. It does as threaded.c does, in a loop. */
#include "core/cpu/fast/loops/loops.h"
#include "core/cpu/fast/perform.h"
#include "core/cpu/fast/slow_path.h"

#if !defined(TAIL_CALL)

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("jump-tables") /* which setup.py turns off for the rest */
#endif

const Handler *handlers_for(bool prefetches, bool checks_reads) {
#define X(name, action) {.bits = KIND_##name},
    static const Handler kinds[KIND_COUNT] = {OP_KINDS(X, X)};
#undef X
    (void)prefetches;
    (void)checks_reads;
    return kinds;
}

static Outcome perform(Runner *run, Kind kind) {
    switch (kind) {
#define X(name, action)                                                                            \
    case KIND_##name: return do_##name(run);
        OP_KINDS(X, X)
#undef X
    default: return EXIT;
    }
}

static Outcome run_handler(Runner *run, Handler handler) {
#if defined(LOG_KIND) /* by tests/benchmarks/pairs.py */
    LOG_KIND(run->op, handler.bits);
#endif
    run->successor = run->op->successor;
    return perform(run, handler.bits);
}

static Outcome run_alone(Runner *run) {
    run->successor = handler_of(run->timing, KIND_CHECKPOINT);
    return perform(run, checked_kind(run));
}

static Outcome run_checked(Runner *run) {
    Outcome outcome = check_deadline(run);
    return outcome == PERFORM ? run_alone(run) : outcome;
}

static bool run_from(Runner *run, Outcome outcome) {
    for (;;) {
        run->prefetches = run->timing->prefetches;
        run->checks_reads = run->timing->checks_reads;
        switch (outcome) {
        case NEXT:
            run->op++;
            outcome = run_handler(run, run->successor);
            break;
        case PERFORM: outcome = perform(run, run->op->kind); break;
        case RUN_BLOCK: outcome = run_handler(run, run->op->handler); break;
        case CHECK_DEADLINE: outcome = run_checked(run); break;
        case PREFETCHER_STOPS: outcome = slow_finish(run, outcome); break;
        case USE_BUS:
            run->successor.bits = run->target;
            outcome = perform(run, run->bus_kind);
            break;
        case JUMP_ACROSS: outcome = take_jump_across(run, run->target); break;
        case SLOW_LOAD: outcome = slow_load(run, run->target); break;
        case SLOW_STORE: outcome = slow_store(run, run->target); break;
        case SLOW_OP: outcome = slow_op(run); break;
        case SLOW_BRANCH: outcome = slow_branch(run); break;
        case SLOW_JUMP: outcome = slow_jump(run, run->target); break;
        case MANY_TURNS: outcome = run_turns(run); break;
        default: return outcome == EXIT_IN_JUMP;
        }
    }
}

bool dispatch(Gba *gba) {
    return run_from(&gba->fast_run.runner, CHECK_DEADLINE);
}

bool dispatch_one(Gba *gba) {
    Runner *run = &gba->fast_run.runner;
    return run_from(run, run_alone(run));
}

#endif
