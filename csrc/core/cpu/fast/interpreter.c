/* The dispatch loop. Each kind of op ends in a jump to the next op's kind, through a table.
 *
 * Going carefully swaps that table for one whose entries all lead to the same check, so an op that
 * runs freely pays nothing for the possibility. */
#include "core/cpu/fast/flow.h"
#include "core/cpu/fast/ops.h"

#if defined(__GNUC__) && !defined(GBA_SWITCH_DISPATCH)
#define SET_CAREFUL(value) (table = (value) ? all_careful : handlers)
#define DISPATCH() goto *table[run.op->kind]
#define DISPATCH_PLAIN() goto *handlers[run.op->plain]
#define COMPUTED_GOTO 1
#else
#define SET_CAREFUL(value) (is_careful = (value))
#define DISPATCH() goto dispatch
#define DISPATCH_PLAIN() goto dispatch_plain
#define COMPUTED_GOTO 0
#endif

/* Each copy of DISPATCH is predicted on its own, so the compiler must not merge them. */
#if defined(__GNUC__) && !defined(__clang__)
__attribute__((optimize("no-gcse", "no-crossjumping")))
#endif
static void
interpret(Runner run) {
    Pace pace;
#if COMPUTED_GOTO
#define X(name, action) &&do_##name,
    static const void *const handlers[KIND_COUNT] = {OP_KINDS(X)};
#undef X
    static const void *const all_careful[KIND_COUNT] = {[0 ... KIND_COUNT - 1] = &&careful};
    const void *const *table = all_careful;
    goto careful;
#else
    bool is_careful = true;
    Kind kind;
dispatch:
    if (is_careful)
        goto careful;
    kind = run.op->kind;
    goto select;
dispatch_plain:
    kind = run.op->plain;
select:
    switch (kind) {
#define X(name, action)                                                                            \
    case KIND_##name: goto do_##name;
        OP_KINDS(X)
#undef X
    default: goto leave;
    }
#endif

    /* clang-format off */
#define X(name, action)                                                                            \
    do_##name:                                                                                     \
    switch (action) {                                                                              \
    case NEXT:         run.op++; DISPATCH();                                                       \
    case PERFORM:      DISPATCH_PLAIN();                                                           \
    case LEAVE:        goto leave;                                                                 \
    case LEAD_IS_FULL: goto lead_is_full;                                                          \
    case BE_CAREFUL:   goto next_carefully;                                                        \
    case BRANCH_TAKEN: goto branch_taken;                                                          \
    case LOOP_CLOSED:  goto loop_closed;                                                           \
    case JUMP_TAKEN:   goto jump_taken;                                                            \
    case TURN_PAGE:    goto page_ended;                                                            \
    }
    OP_KINDS(X)
#undef X
    /* clang-format on */

branch_taken:
    pace = take_branch(&run);
    if (UNLIKELY(pace != GO_FREELY))
        goto change_pace;
    DISPATCH();

jump_taken:
    pace = take_jump(&run);
    if (UNLIKELY(pace != GO_FREELY))
        goto change_pace;
    DISPATCH();

lead_is_full:
    /* A write to I/O may have moved the deadline as well, but never reads the cartridge. */
    if (attend_prefetcher(&run))
        goto next_carefully;
    run.op++;
    DISPATCH();

loop_closed:
    pace = close_loop(&run);
    goto change_pace;

page_ended:
    pace = turn_page(&run);
change_pace:
    if (pace == GO_EXACTLY)
        goto leave;
    if (pace == REFILL_EXACTLY) {
        runner_leave_jumping(run);
        return;
    }
    SET_CAREFUL(true);
    goto careful;

next_carefully:
    SET_CAREFUL(true);
    run.op++;
careful:
    pace = choose_pace(&run);
    if (pace == GO_EXACTLY)
        goto leave;
    if (pace == GO_FREELY) {
        SET_CAREFUL(false);
        DISPATCH();
    }
    if (run.op->condition != IF_ALWAYS && !condition_holds(flags(&run), run.op->condition))
        goto next_carefully;
    DISPATCH_PLAIN();

leave:
    runner_leave(run);
}

bool fast_run(Gba *gba) {
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_DECODED))
        return false;
    Time began = gba->hw.now;
    Runner run = runner_enter(gba);
    if (run.op)
        interpret(run);
    return gba->hw.now != began || gba->hw.cpu.stage != STAGE_EXECUTE;
}
