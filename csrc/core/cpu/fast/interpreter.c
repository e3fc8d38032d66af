/* The dispatch loop. Each kind of op ends in a jump to the next op's kind, through a table.
 *
 * There is a table for code that runs with the prefetcher and one for the rest. Going carefully
 * swaps in a third, whose entries all lead to the same check, so an op that runs freely pays
 * nothing for the possibility. */
#include "core/cpu/fast/flow.h"
#include "core/cpu/fast/ops.h"

/* clang-format off */
#if defined(__GNUC__) && !defined(GBA_SWITCH_DISPATCH)
#define COMPUTED_GOTO 1
#define USE_TABLE(number) (table = tables[number])
#define DISPATCH() goto *table[run.op->kind]
#define DISPATCH_TO(kind) goto *tables[run.timing->prefetches][kind]
#else
#define COMPUTED_GOTO 0
#define USE_TABLE(number) (table = (number))
#define DISPATCH() goto dispatch
#define DISPATCH_TO(kind) do { selected = (kind); goto select; } while (0)
#endif

#define HANDLER(label, with_prefetcher, action)                                                    \
    label:                                                                                         \
    run.prefetches = (with_prefetcher);                                                            \
    switch (action) {                                                                              \
    case NEXT:         run.op++; DISPATCH();                                                       \
    case PERFORM:      DISPATCH_TO(run.op->plain);                                                 \
    case LEAVE:        goto leave;                                                                 \
    case LEAD_IS_FULL: goto lead_is_full;                                                          \
    case BE_CAREFUL:   goto next_carefully;                                                        \
    case BRANCH_TAKEN: if (run.prefetches) goto prefetching_branch; else goto plain_branch;        \
    case JUMP_TAKEN:   if (run.prefetches) goto prefetching_jump; else goto plain_jump;            \
    case LOOP_CLOSED:  goto loop_closed;                                                           \
    case TURN_PAGE:    goto page_ended;                                                            \
    }

/* Each copy of DISPATCH is predicted on its own, so the compiler must not merge them. */
#if defined(__GNUC__) && !defined(__clang__)
__attribute__((optimize("no-gcse", "no-crossjumping", "no-tree-pre", "no-tree-tail-merge")))
#endif
static void interpret(Runner run) {
    Pace pace;
    unsigned next_table;
#if COMPUTED_GOTO
#define SINGLE(name, action) &&plain_##name,
#define SECOND(name, action) &&prefetching_##name,
    static const void *const tables[TABLE_COUNT][KIND_COUNT] = {
        [TABLE_PLAIN] = {OP_KINDS(SINGLE, SINGLE)},
        [TABLE_PREFETCHING] = {OP_KINDS(SINGLE, SECOND)},
        [TABLE_CAREFUL] = {[0 ... KIND_COUNT - 1] = &&careful},
    };
    const void *const *table;
    goto go_carefully;
#else
    unsigned table;
    Kind selected;
    goto go_carefully;
dispatch:
    if (table == TABLE_CAREFUL)
        goto careful;
    selected = run.op->kind;
select:
#define SINGLE(name, action) case KIND_##name: goto plain_##name;
#define SECOND(name, action) \
    case KIND_##name: if (run.timing->prefetches) goto prefetching_##name; else goto plain_##name;
    switch (selected) {
        OP_KINDS(SINGLE, SECOND)
    default:
        goto leave;
    }
#endif

#define ONE_HANDLER(name, action) HANDLER(plain_##name, run.timing->prefetches, action)
#define TWO_HANDLERS(name, action) \
    HANDLER(plain_##name, false, action) HANDLER(prefetching_##name, true, action)
    OP_KINDS(ONE_HANDLER, TWO_HANDLERS)
    /* clang-format on */

plain_branch:
    run.prefetches = false;
    if (UNLIKELY((pace = take_branch(&run)) != GO_FREELY))
        goto change_pace;
    DISPATCH();

prefetching_branch:
    run.prefetches = true;
    if (UNLIKELY((pace = take_branch(&run)) != GO_FREELY))
        goto change_pace;
    DISPATCH();

plain_jump:
    run.prefetches = false;
    if (UNLIKELY((pace = take_jump(&run, &next_table)) != GO_FREELY))
        goto change_pace;
    USE_TABLE(next_table);
    DISPATCH();

prefetching_jump:
    run.prefetches = true;
    if (UNLIKELY((pace = take_jump(&run, &next_table)) != GO_FREELY))
        goto change_pace;
    USE_TABLE(next_table);
    DISPATCH();

lead_is_full:
    run.prefetches = true;
    if (attend_prefetcher(&run))
        goto next_carefully;
    run.op++;
    DISPATCH();

loop_closed:
    run.prefetches = run.timing->prefetches;
    pace = close_loop(&run);
    goto change_pace;

page_ended:
    run.prefetches = run.timing->prefetches;
    pace = turn_page(&run);
change_pace:
    if (pace == GO_EXACTLY)
        goto leave;
    if (pace != REFILL_EXACTLY)
        goto go_carefully;
    run.prefetches = run.timing->prefetches;
    runner_leave_jumping(run);
    return;

next_carefully:
    run.op++;
go_carefully:
    USE_TABLE(TABLE_CAREFUL);
careful:
    run.prefetches = run.timing->prefetches;
    pace = choose_pace(&run);
    if (pace == GO_CAREFULLY)
        DISPATCH_TO(kind_is_conditional(run.op->kind) ? run.op->kind : run.op->plain);
    if (pace == GO_FREELY) {
        USE_TABLE(run.timing->prefetches);
        DISPATCH();
    }
leave:
    run.prefetches = run.timing->prefetches;
    runner_leave(run);
}

bool fast_run(Gba *gba) {
    Time began = gba->hw.now;
    Runner run = {.gba = gba};
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_DECODED) || !runner_enter(&run))
        return false;
    interpret(run);
    return gba->hw.now != began || gba->hw.cpu.stage != STAGE_EXECUTE;
}
