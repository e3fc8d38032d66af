/* Each kind of op is a function that ends by jumping to the next, with the runner in registers.
 *
 * One function with a label for each kind would do the same, but at this size compilers take
 * minutes over it and keep the runner in memory.
 *
 * A handler returns an exit op when the fast path ends, or else the next op for call_sites.h. */
#include "core/cpu/fast/tail_calls.h"

#if defined(RUNNER_IS_PINNED)
/* Part of the runner is pinned in registers that calls preserve, so no other file or thread
 * notices. gcc wants them named before the first function. */
register int64_t pinned_origin __asm__("r12");
register int64_t pinned_lead_earned __asm__("r13");
register const struct CodeTiming *pinned_timing __asm__("r14");
#endif

#include "core/cpu/fast/loops/loops.h"
#include "core/cpu/fast/perform.h"
#include "core/cpu/fast/slow_path.h"

#if defined(TAIL_CALL)

#if !defined(__clang__)
#pragma GCC optimize("optimize-sibling-calls", "no-tree-slp-vectorize", "no-ipa-icf", "no-ipa-cp")
#endif

/* clang-format off */
#if defined(RUNNER_IS_PINNED)
#define RUNNER                                                                                     \
    {gba, op, pinned_timing, pinned_origin, pinned_lead_earned, {.bits = successor}, 0, 0, false, false}
#define ARGUMENTS(next) (pin(run, &began), run->gba), run->op, next

/* Writes a field back to its pinned register only if the handler may have changed it. gcc would
 * otherwise copy all three in every handler. */
#define PIN(field)                                                                                 \
    if (!__builtin_constant_p(run->field == began->field) || run->field != began->field)           \
        pinned_##field = run->field

ALWAYS_INLINE void pin(const Runner *run, const Runner *began) {
    PIN(origin);
    PIN(lead_earned);
    PIN(timing);
}
#else
#define RUNNER {gba, op, timing, origin, lead_earned, {.bits = successor}, 0, 0, false, false}
#define ARGUMENTS(next) run->gba, run->op, run->origin, run->lead_earned, next, run->timing
#endif

#define BEGIN(with_prefetcher)                                                                     \
    const Runner began = RUNNER; Runner runner = began, *run = &runner;                            \
    run->prefetches = (with_prefetcher)

#define GO_TO(function, successor) TAIL_CALL function(ARGUMENTS(successor))
#define GO_TO_KIND(kind, successor) GO_TO(handler_of(run->timing, kind).function, successor)

/* Runs the block that begins at the current op. A called handler leaves even a threaded block to
 * its site's detour, where the jump is predicted. */
#if defined(HAS_CALL_SITES)
#define RETURN_OP() return pin(run, &began), run->op
#define ENTER_BLOCK(is_called)                                                                     \
    do {                                                                                           \
        if (!(is_called) && LIKELY(!op_is_called(run->op)))                                        \
            GO_TO(run->op->handler.function, run->op->successor.bits);                             \
        if (heat_rises(&run->gba->fast_run.heat, run->op))                                         \
            GO_TO(block_is_hot, 0);                                                                \
        RETURN_OP();                                                                               \
    } while (0)
#else
#define RETURN_OP() return NULL /* no handler is called */
#define ENTER_BLOCK(is_called) GO_TO(run->op->handler.function, run->op->successor.bits)
#endif

/* The slow path needs no successor, so that argument carries the address of the access or jump.
 * op_is_called relies on the alignment. */
#define HANDLER(name, with_prefetcher, with_checks, is_called, performed)                          \
    __attribute__((aligned(16))) static const Op *HANDLER_ABI name(HANDLER_PARAMETERS) {           \
        BEGIN(with_prefetcher);                                                                    \
        run->checks_reads = (with_checks);                                                         \
        Handler next = is_called ? (Handler){return_op} : run->successor;                          \
        uintptr_t spare = is_called ? 0 : next.bits; /* whichever is cheapest to pass */           \
        switch (do_##performed(run)) {                                                             \
        case NEXT:                                                                                 \
            run->op++;                                                                             \
            if (is_called)                                                                         \
                RETURN_OP();                                                                       \
            GO_TO(next.function, run->op->successor.bits);                                         \
        case PERFORM:          GO_TO_KIND(run->op->kind, next.bits);                               \
        case RUN_BLOCK:        ENTER_BLOCK(is_called);                                             \
        case CHECK_DEADLINE:   GO_TO(checked, spare);                                              \
        case PREFETCHER_STOPS: GO_TO(prefetcher_stops, spare);                                     \
        case USE_BUS:          GO_TO(bus_handler(run).function, run->target);                      \
        case JUMP_ACROSS:                                                                          \
            if (run->prefetches)                                                                   \
                GO_TO(prefetching_across, run->target);                                            \
            GO_TO(unbuffered_across, run->target);                                                 \
        case SLOW_LOAD:        GO_TO(load, run->target);                                           \
        case SLOW_STORE:       GO_TO(store, run->target);                                          \
        case SLOW_OP:          GO_TO(perform, spare);                                              \
        case SLOW_BRANCH:      GO_TO(branch, spare);                                               \
        case SLOW_JUMP:        GO_TO(jump, run->target);                                           \
        case MANY_TURNS:       GO_TO(turns, spare);                                                \
        case EXIT:             GO_TO(exit_to_stepper, spare);                                      \
        default:               GO_TO(exit_in_jump, run->target);                                   \
        }                                                                                          \
    }

/* Performs the current op checked, and goes on to `then`. The host predicts a return where it would
 * not predict a jump, so the handler is called if it can be. Should it come to a check of its own,
 * that returns too. */
#if defined(HAS_CALL_SITES)
#define RUN_ALONE(then)                                                                            \
    do {                                                                                           \
        Handler alone = run->timing->called_handlers[checked_kind(run)];                           \
        gba->fast_run.runs_alone = true;                                                           \
        op = alone.function(ARGUMENTS((uintptr_t)return_op));                                      \
        gba->fast_run.runs_alone = false;                                                          \
        if (UNLIKELY(is_exit_op(op)))                                                              \
            return op;                                                                             \
        TAIL_CALL then(gba, op, 0);                                                                \
    } while (0)
#else
#define RUN_ALONE(then) GO_TO_KIND(checked_kind(run), (Handler){then}.bits)
#endif

#define CHECKED(name, with_prefetcher)                                                             \
    NOINLINE static const Op *HANDLER_ABI name(HANDLER_PARAMETERS) {                               \
        BEGIN(with_prefetcher);                                                                    \
        if (UNLIKELY(gba->fast_run.runs_alone))                                                    \
            return op;                                                                             \
        if (UNLIKELY(run->timing->prefetches != with_prefetcher))                                  \
            GO_TO(checked, 0);                                                                     \
        Outcome outcome = check_deadline(run);                                                     \
        if (outcome == RUN_BLOCK)                                                                  \
            ENTER_BLOCK(false);                                                                    \
        if (outcome == EXIT)                                                                       \
            GO_TO(exit_to_stepper, 0);                                                             \
        RUN_ALONE(name);                                                                           \
    }

#define SLOW_PATH(name, call)                                                                      \
    NOINLINE static const Op *HANDLER_ABI name(HANDLER_PARAMETERS) {                               \
        BEGIN(run->timing->prefetches);                                                            \
        run = spill(run);                                                                          \
        Outcome outcome = call;                                                                    \
        if (UNLIKELY(outcome != CHECK_DEADLINE))                                                   \
            return &exit_ops[outcome == EXIT_IN_JUMP];                                             \
        if (run->timing->prefetches)                                                               \
            GO_TO(prefetching_checked, 0);                                                         \
        GO_TO(unbuffered_checked, 0);                                                              \
    }
/* clang-format on */

static const Op *HANDLER_ABI checked(HANDLER_PARAMETERS);

ALWAYS_INLINE Runner *spill(const Runner *run) {
    Runner *stored = &run->gba->fast_run.runner;
    stored->op = run->op;
    stored->timing = run->timing;
    stored->origin = run->origin;
    stored->lead_earned = run->lead_earned;
    stored->prefetches = run->prefetches;
    return stored;
}

NOINLINE static const Op *HANDLER_ABI exit_to_stepper(HANDLER_PARAMETERS) {
    BEGIN(run->timing->prefetches);
    spill(run);
    return &exit_ops[false];
}

NOINLINE static const Op *HANDLER_ABI exit_in_jump(HANDLER_PARAMETERS) {
    BEGIN(run->timing->prefetches);
    spill(run)->target = (u32)run->successor.bits;
    return &exit_ops[true];
}

#if defined(HAS_CALL_SITES)
NOINLINE static const Op *HANDLER_ABI block_is_hot(HANDLER_PARAMETERS) {
    BEGIN(false);
    *heat_of(&gba->fast_run.heat, op) = 0;
    thread_block(run->timing, op);
    return op;
}
#endif

CHECKED(unbuffered_checked, false)
CHECKED(prefetching_checked, true)

NOINLINE static const Op *HANDLER_ABI checked(HANDLER_PARAMETERS) {
    BEGIN(false);
    if (run->timing->prefetches)
        GO_TO(prefetching_checked, run->successor.bits);
    GO_TO(unbuffered_checked, run->successor.bits);
}

NOINLINE static const Op *HANDLER_ABI prefetcher_stops(HANDLER_PARAMETERS) {
    BEGIN(true);
    stop_prefetcher_after_op(run);
    if (advance_and_recheck(run, NEXT) == RUN_BLOCK)
        ENTER_BLOCK(false);
    GO_TO(prefetching_checked, 0);
}

SLOW_PATH(load, slow_load(run, (u32)runner.successor.bits))
SLOW_PATH(store, slow_store(run, (u32)runner.successor.bits))
SLOW_PATH(perform, slow_op(run))
SLOW_PATH(branch, slow_branch(run))
SLOW_PATH(turns, run_turns(run))
SLOW_PATH(jump, slow_jump(run, (u32)runner.successor.bits))

#define ACROSS(name, with_prefetcher)                                                              \
    NOINLINE static const Op *HANDLER_ABI name(HANDLER_PARAMETERS) {                               \
        BEGIN(with_prefetcher);                                                                    \
        if (run->timing->checks_reads || take_jump_across(run, (u32)successor) != RUN_BLOCK)       \
            GO_TO(jump, successor);                                                                \
        ENTER_BLOCK(false);                                                                        \
    }
ACROSS(unbuffered_across, false)
ACROSS(prefetching_across, true)

/* The kind is a constant, so with a table of their own these are reached by direct jumps. */
#define DECLARE(kind, action)                                                                      \
    static const Op *HANDLER_ABI unbuffered_##kind(HANDLER_PARAMETERS);                            \
    static const Op *HANDLER_ABI prefetching_##kind(HANDLER_PARAMETERS);
BUS_KINDS(DECLARE)

ALWAYS_INLINE Handler bus_handler(const Runner *run) {
#define BOTH(kind, action) {{unbuffered_##kind}, {prefetching_##kind}},
    static const Handler handlers[][2] = {BUS_KINDS(BOTH)};
    return handlers[run->bus_kind - KIND_LDRB_BUS][run->prefetches];
}

/* Each handler has a second form for read watches and tracers. For a kind that heeds neither, the
 * tables never name that form, so the compiler drops it. */
#define FORMS(name, with_prefetcher, kind)                                                         \
    HANDLER(name, with_prefetcher, false, false, kind)                                             \
    HANDLER(checking_##name, with_prefetcher, true, false, kind)
#define ONE_HANDLER(kind, action) FORMS(unbuffered_##kind, run->timing->prefetches, kind)
#define TWO_HANDLERS(kind, action)                                                                 \
    FORMS(unbuffered_##kind, false, kind) FORMS(prefetching_##kind, true, kind)
OP_KINDS(ONE_HANDLER, TWO_HANDLERS)

#define UNBUFFERED(kind, action) {unbuffered_##kind},
#define PREFETCHING(kind, action) {prefetching_##kind},
#define CHECKING_UNBUFFERED(kind, action)                                                          \
    {HEEDS_##kind ? checking_unbuffered_##kind : unbuffered_##kind},
#define CHECKING_PREFETCHING(kind, action)                                                         \
    {HEEDS_##kind ? checking_prefetching_##kind : prefetching_##kind},

/* Handlers reach these tables through their CodeTiming. If they named the tables directly, clang
 * would take twenty times as long to compile. */
const Handler *handlers_for(bool prefetches, bool checks_reads) {
    static const Handler handlers[2][2][KIND_COUNT] = {
        {{OP_KINDS(UNBUFFERED, UNBUFFERED)}, {OP_KINDS(CHECKING_UNBUFFERED, CHECKING_UNBUFFERED)}},
        {{OP_KINDS(UNBUFFERED, PREFETCHING)},
         {OP_KINDS(CHECKING_UNBUFFERED, CHECKING_PREFETCHING)}},
    };
    return handlers[prefetches][checks_reads];
}

#if defined(HAS_CALL_SITES)
#define ONE_CALLED(kind, action)                                                                   \
    HANDLER(called_unbuffered_##kind, run->timing->prefetches, false, true, kind)
#define TWO_CALLED(kind, action)                                                                   \
    HANDLER(called_unbuffered_##kind, false, false, true, kind)                                    \
    HANDLER(called_prefetching_##kind, true, false, true, kind)
OP_KINDS(ONE_CALLED, TWO_CALLED)

#define CALLED_UNBUFFERED(kind, action) {called_unbuffered_##kind},
#define CALLED_PREFETCHING(kind, action) {called_prefetching_##kind},
const Handler *called_handlers_for(bool prefetches) {
    static const Handler handlers[2][KIND_COUNT] = {
        {OP_KINDS(CALLED_UNBUFFERED, CALLED_UNBUFFERED)},
        {OP_KINDS(CALLED_UNBUFFERED, CALLED_PREFETCHING)}};
    return handlers[prefetches];
}
#endif

NOINLINE static const Op *HANDLER_ABI unchecked(HANDLER_PARAMETERS) {
    BEGIN(false);
    RUN_ALONE(exit_to_stepper);
}

ALWAYS_INLINE bool start(Gba *gba, Handler first) {
    const Runner *run = &gba->fast_run.runner;
#if defined(RUNNER_IS_PINNED)
    Runner callers = {
        .timing = pinned_timing, .origin = pinned_origin, .lead_earned = pinned_lead_earned};
    pin(run, &callers);
    const Op *op = first.function(gba, run->op, 0);
#if defined(HAS_CALL_SITES)
    if (!is_exit_op(op))
        op = run_call_sites(gba, op);
#endif
    pin(&callers, run);
#else
    const Op *op = first.function(ARGUMENTS(0));
#endif
    return op == &exit_ops[true];
}

bool dispatch(Gba *gba) {
    return start(gba, (Handler){checked});
}

bool dispatch_one(Gba *gba) {
    return start(gba, (Handler){unchecked});
}

#endif
