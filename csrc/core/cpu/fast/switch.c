/* Dispatch for any compiler, and for sanitizers. It does as threaded.c does, in a loop. */
#include "core/cpu/fast/aside.h"
#include "core/cpu/fast/perform.h"

#if !defined(TAIL_CALL)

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
    default: return LEAVE;
    }
}

static Outcome go_on_with(Runner *run, Handler handler) {
    run->then = run->op->then;
    return perform(run, handler.bits);
}

static Outcome go_carefully(Runner *run) {
    Outcome outcome = choose_pace(run);
    if (outcome != PERFORM)
        return outcome;
    run->then = handler_of(run->timing, KIND_CHECKPOINT);
    return perform(run, careful_kind(run));
}

bool dispatch(Gba *gba) {
    Runner *run = &gba->fast_run.runner;
    for (Outcome outcome = GO_CAREFULLY;;) {
        run->prefetches = run->timing->prefetches;
        run->checks_reads = run->timing->checks_reads;
        switch (outcome) {
        case NEXT:
            run->op++;
            outcome = go_on_with(run, run->then);
            break;
        case PERFORM: outcome = perform(run, run->op->plain); break;
        case LANDED: outcome = go_on_with(run, run->op->handler); break;
        case GO_CAREFULLY: outcome = go_carefully(run); break;
        case LEAD_IS_FULL: outcome = finish_aside(run, outcome); break;
        case HAND_OVER:
            run->then.bits = run->target;
            outcome = perform(run, run->heir);
            break;
        case LOAD_ASIDE: outcome = load_aside(run, run->target); break;
        case STORE_ASIDE: outcome = store_aside(run, run->target); break;
        case OP_ASIDE: outcome = perform_aside(run); break;
        case BRANCH_ASIDE: outcome = branch_aside(run); break;
        case JUMP_ASIDE: outcome = jump_aside(run, run->target); break;
        default: return outcome == LEAVE_JUMPING;
        }
    }
}

#endif
