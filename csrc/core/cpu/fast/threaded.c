/* Each kind of op is a function that ends by jumping to the next, with the runner in registers.
 *
 * One function with a label for each kind would do the same, but at this size compilers take
 * minutes over it and keep the runner in memory. */
#include "core/cpu/fast/tail_calls.h"

#if defined(RUNNER_IS_PINNED)
/* These are registers that calls preserve, so no other file or thread notices. gcc wants them named
 * before the first function. */

register int64_t pinned_origin __asm__("r12");
register int64_t pinned_lag __asm__("r13");

register const struct CodeTiming *pinned_timing __asm__("r14");
#endif

#include "core/cpu/fast/aside.h"
#include "core/cpu/fast/perform.h"

#if defined(TAIL_CALL)

#if !defined(__clang__)
#pragma GCC optimize("optimize-sibling-calls", "no-tree-slp-vectorize", "no-ipa-icf", "no-ipa-cp")
#endif

/* clang-format off */
#if defined(RUNNER_IS_PINNED)
#define RUNNER \
    {gba, op, pinned_timing, pinned_origin, pinned_lag, {.bits = then}, 0, 0, false, false}
#define ARGUMENTS(next) (pin(run, &began), run->gba), run->op, next

/* gcc does not see for itself that a pinned register still holds its value. */
#define PIN(field) \
    if (!__builtin_constant_p(run->field == began->field) || run->field != began->field) \
        pinned_##field = run->field

ALWAYS_INLINE void pin(const Runner *run, const Runner *began) {
    PIN(origin);
    PIN(lag);
    PIN(timing);
}
#else
#define RUNNER {gba, op, timing, origin, lag, {.bits = then}, 0, 0, false, false}
#define ARGUMENTS(next) run->gba, run->op, run->origin, run->lag, next, run->timing
#endif

#define BEGIN(with_prefetcher) \
    const Runner began = RUNNER; Runner runner = began, *run = &runner; \
    run->prefetches = (with_prefetcher)

#define GO_TO(function, then) TAIL_CALL function(ARGUMENTS(then))
#define GO_TO_KIND(kind, then) GO_TO(handler_of(run->timing, kind).function, then)

/* The target of an access or a jump takes the place of `then`, which is not needed aside. */
#define HANDLER(name, with_prefetcher, with_checks, kind) \
    static bool name(HANDLER_PARAMETERS) { \
        BEGIN(with_prefetcher); \
        run->checks_reads = (with_checks); \
        Handler next = run->then; \
        switch (do_##kind(run)) { \
        case NEXT:         run->op++; GO_TO(next.function, run->op->then.bits); \
        case PERFORM:      GO_TO_KIND(run->op->plain, next.bits); \
        case LANDED:       GO_TO(run->op->handler.function, run->op->then.bits); \
        case GO_CAREFULLY: GO_TO(careful, next.bits); \
        case LEAD_IS_FULL: GO_TO(lead_is_full, next.bits); \
        case HAND_OVER:    GO_TO_KIND(run->heir, run->target); \
        case LOAD_ASIDE:   GO_TO(load, run->target); \
        case STORE_ASIDE:  GO_TO(store, run->target); \
        case OP_ASIDE:     GO_TO(perform, next.bits); \
        case BRANCH_ASIDE: GO_TO(branch, next.bits); \
        case JUMP_ASIDE:   GO_TO(jump, run->target); \
        case LEAVE:        GO_TO(leave, next.bits); \
        default:           GO_TO(leave_jumping, run->target); \
        } \
    }

#define CAREFUL(name, with_prefetcher) \
    NOINLINE static bool name(HANDLER_PARAMETERS) { \
        BEGIN(with_prefetcher); \
        Outcome outcome = choose_pace(run); \
        if (outcome == LANDED) \
            GO_TO(run->op->handler.function, run->op->then.bits); \
        if (outcome == LEAVE) \
            GO_TO(leave, run->then.bits); \
        GO_TO_KIND(careful_kind(run), (Handler){with_prefetcher ? draining : name}.bits); \
    }

#define ASIDE(name, call) \
    NOINLINE static bool name(HANDLER_PARAMETERS) { \
        BEGIN(run->timing->prefetches); \
        run = put_aside(run); \
        Outcome outcome = call; \
        if (UNLIKELY(outcome != GO_CAREFULLY)) \
            return outcome == LEAVE_JUMPING; \
        if (run->timing->prefetches) \
            GO_TO(prefetching_careful, 0); \
        GO_TO(plain_careful, 0); \
    }
/* clang-format on */

static bool draining(HANDLER_PARAMETERS);

ALWAYS_INLINE Runner *put_aside(const Runner *run) {
    Runner *stored = &run->gba->fast_run.runner;
    stored->op = run->op;
    stored->timing = run->timing;
    stored->origin = run->origin;
    stored->lag = run->lag;
    stored->prefetches = run->prefetches;
    return stored;
}

NOINLINE static bool leave(HANDLER_PARAMETERS) {
    BEGIN(run->timing->prefetches);
    put_aside(run);
    return false;
}

NOINLINE static bool leave_jumping(HANDLER_PARAMETERS) {
    BEGIN(run->timing->prefetches);
    put_aside(run)->target = (u32)run->then.bits;
    return true;
}

CAREFUL(plain_careful, false)
CAREFUL(prefetching_careful, true)

NOINLINE static bool draining(HANDLER_PARAMETERS) {
    BEGIN(true);
    if (!only_drains(run))
        GO_TO(prefetching_careful, run->then.bits);
    GO_TO_KIND(careful_kind(run), (Handler){draining}.bits);
}

NOINLINE static bool careful(HANDLER_PARAMETERS) {
    BEGIN(false);
    if (run->timing->prefetches)
        GO_TO(prefetching_careful, run->then.bits);
    GO_TO(plain_careful, run->then.bits);
}

NOINLINE static bool lead_is_full(HANDLER_PARAMETERS) {
    BEGIN(true);
    attend_prefetcher(run);
    if (go_on_afresh(run, NEXT) == LANDED)
        GO_TO(run->op->handler.function, run->op->then.bits);
    GO_TO(draining, run->then.bits);
}

ASIDE(load, load_aside(run, (u32)runner.then.bits))
ASIDE(store, store_aside(run, (u32)runner.then.bits))
ASIDE(perform, perform_aside(run))
ASIDE(branch, branch_aside(run))
ASIDE(jump, jump_aside(run, (u32)runner.then.bits))

/* The compiler drops the checking form of a kind that loads nothing, as no table holds it. */
#define FORMS(name, with_prefetcher, kind)                                                         \
    HANDLER(name, with_prefetcher, false, kind)                                                    \
    HANDLER(checking_##name, with_prefetcher, true, kind)
#define ONE_HANDLER(kind, action) FORMS(plain_##kind, run->timing->prefetches, kind)
#define TWO_HANDLERS(kind, action)                                                                 \
    FORMS(plain_##kind, false, kind) FORMS(prefetching_##kind, true, kind)
OP_KINDS(ONE_HANDLER, TWO_HANDLERS)

#define PLAIN(kind, action) {plain_##kind},
#define PREFETCHING(kind, action) {prefetching_##kind},
#define CHECKING_PLAIN(kind, action) {LOADS_##kind ? checking_plain_##kind : plain_##kind},
#define CHECKING_PREFETCHING(kind, action)                                                         \
    {LOADS_##kind ? checking_prefetching_##kind : prefetching_##kind},

/* Handlers come by these through their timing. If they named the table, clang would take twenty
 * times as long to compile. */
const Handler *handlers_for(bool prefetches, bool checks_reads) {
    static const Handler handlers[2][2][KIND_COUNT] = {
        {{OP_KINDS(PLAIN, PLAIN)}, {OP_KINDS(CHECKING_PLAIN, CHECKING_PLAIN)}},
        {{OP_KINDS(PLAIN, PREFETCHING)}, {OP_KINDS(CHECKING_PLAIN, CHECKING_PREFETCHING)}},
    };
    return handlers[prefetches][checks_reads];
}

bool dispatch(Gba *gba) {
    const Runner *run = &gba->fast_run.runner;
#if defined(RUNNER_IS_PINNED)
    Runner callers = {.timing = pinned_timing, .origin = pinned_origin, .lag = pinned_lag};
    pin(run, &callers);
    bool jumps = careful(gba, run->op, 0);
    pin(&callers, run);
    return jumps;
#else
    return careful(ARGUMENTS(0));
#endif
}

#endif
