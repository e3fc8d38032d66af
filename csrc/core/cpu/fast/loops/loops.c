/* Only turns that end by taking the branch are run here, and all of them take the same time.
 * Whatever is not plain memory, or not sure, is left to the ops. */
#include "core/cpu/fast/loops/loops.h"

#include "core/cpu/fast/loops/known.h"
#include "core/cpu/fast/loops/turns.h"
#include "core/cpu/fast/ops.h"
#include "core/cpu/fast/slow_path.h"

enum { FEWEST_TURNS = 4 };

/* ---- How many ---- */

static Flags flags_after_turn(const Turns *turns, size_t turn) {
    Flags flags;
    alu(&flags, ALU_CMP, true, linear_in_turn(turns, turns->plan->compared[0], turn),
        linear_in_turn(turns, turns->plan->compared[1], turn));
    return flags;
}

/* How many turns, up to `most`, are sure to take the branch. A subtraction's flags stay as they are
 * until it gives zero, or the top bit of an operand or of the result changes. */
static size_t count_turns(const Turns *turns, size_t most) {
    unsigned a = turns->plan->compared[0], b = turns->plan->compared[1];
    i64 gap = (i32)(turns->linears.starts[a] - turns->linears.starts[b]);
    i64 stride = (i32)(turns->linears.strides[a] - turns->linears.strides[b]);
    Flags flags = flags_after_turn(turns, 0);
    if (gap * stride >= 0 || !condition_holds(&flags, turns->branch->condition))
        return 0;
    size_t count =
        MIN(most, (u32)((gap < 0 ? -gap : gap) - 1) / (u32)(gap < 0 ? stride : -stride) + 1);
    u32 changes = (linear_in_turn(turns, a, count - 1) ^ turns->linears.starts[a]) |
                  (linear_in_turn(turns, b, count - 1) ^ turns->linears.starts[b]);
    return changes >> 31 ? 0 : count;
}

/* The cycles of one turn, as the ops would count them; 0 if that is not the same in each. */
static Time time_turn(const Runner *at_start, const Turns *turns) {
    const LoopPlan *plan = turns->plan;
    Runner copy = *at_start, *run = &copy;
    for (unsigned i = 0; i < plan->cost_count; i++) {
        const LoopCost *cost = &plan->costs[i];
        const CodeTiming *timing = run->timing;
        run->op = at_start->op + cost->place;
        Outcome outcome =
            cost->kind == COST_MULTIPLY
                ? internal_cycles(run,
                                  multiply_cycles(turns->linears.starts[cost->value.index], true) +
                                      cost->count)
                : spend_words(
                      run,
                      (cost->kind == COST_LOAD ? timing->loads : timing->stores)[cost->size == 4],
                      turns->reaches[i].area << 24, cost->count, 0);
        if (outcome == PREFETCHER_STOPS)
            stop_prefetcher_after_op(run);
        if (run->timing->drains)
            return 0;
    }
    run->op = turns->branch;
    take_branch(run);
    return run->origin - at_start->origin;
}

/* ---- Running ---- */

static bool compute_columns(Turns *turns) {
    const LoopPlan *plan = turns->plan;
    size_t height = turns->height = (turns->count + GROUP - 1) / GROUP * GROUP;
    u32 *to = turns->columns;
    for (unsigned i = 0; i < plan->step_count; i++, to += height) {
        LoopStep step = plan->steps[i];
        if (step.action > STEP_GATHER)
            compute_column(to, turns->columns, step, height);
        else if (step.action == STEP_SPREAD)
            spread(to, turns->linears.starts[step.a], turns->linears.strides[step.a], height);
        else if (step.action == STEP_LOAD)
            load_column(turns, step, to);
        else if (!gather_column(turns, step, to))
            return false;
    }
    return true;
}

/* A copy or a fill of one piece of memory. */
static bool is_one_move(const Turns *turns) {
    const LoopPlan *plan = turns->plan;
    bool contiguous = plan->only_moves;
    for (unsigned i = 0; contiguous && i < plan->cost_count; i++)
        contiguous = turns->linears.strides[plan->costs[i].value.index] ==
                     (u32)plan->costs[i].size * plan->costs[i].count;
    return contiguous;
}

/* Only its last turn needs columns, for what that leaves in the registers. */
static void skip_to_last_turn(Turns *turns) {
    size_t skipped = turns->count - 1;
    for (unsigned i = 0; i < turns->plan->sum_count; i++)
        turns->linears.starts[i] = linear_in_turn(turns, i, skipped);
    for (unsigned i = 0; i < turns->plan->cost_count; i++)
        turns->reaches[i].first += (i64)skipped * turns->reaches[i].stride;
    turns->count = 1;
}

static void set_registers(const Turns *turns) {
    const LoopPlan *plan = turns->plan;
    Cpu *cpu = &turns->gba->hw.cpu;
    size_t last = turns->count - 1;
    for (u32 written = plan->written; written; written &= written - 1) {
        Value value = plan->ends_as[lowest_bit(written)];
        cpu->r[lowest_bit(written)] = value.is_column
                                          ? turns->columns[value.index * turns->height + last]
                                          : linear_in_turn(turns, value.index, last);
    }
    cpu->flags = flags_after_turn(turns, last);
}

/* The cycles that the turns may take. Stores to VRAM go only where the display rests. */
static Time find_room(const Runner *run, const Turns *turns) {
    const LoopPlan *plan = turns->plan;
    for (u32 stores = plan->store_costs; stores; stores &= stores - 1) {
        if (turns->linears.starts[plan->costs[lowest_bit(stores)].value.index] >> 24 == AREA_VRAM) {
            video_catch_up(run->gba, runner_now(run));
            return MIN(-runner_time(run), video_quiet_until(run->gba) - 1 - runner_now(run));
        }
    }
    return -runner_time(run);
}

typedef enum { RAN_ALL, TRY_MORE, CANNOT_RUN } Progression;

static Progression run_some_turns(Runner *run, Turns *turns, KnownLoop *known) {
    const LoopPlan *plan = turns->plan;
    find_linears(plan, registers(run), &turns->linears);
    Time room = find_room(run, turns);
    if (room < FEWEST_TURNS * known->turn)
        return CANNOT_RUN;
    bool moves = is_one_move(turns);
    size_t fit = (u32)room / (u32)known->turn, possible = count_turns(turns, fit);
    size_t count = turns->count = moves ? possible : MIN(possible, MOST_TURNS);
    if (count < 2)
        return CANNOT_RUN;
    if (!find_reaches(turns))
        return CANNOT_RUN;
    if (moves)
        skip_to_last_turn(turns);
    if (!compute_columns(turns) || !keeps_order(turns))
        return CANNOT_RUN;
    Time turn = time_turn(run, turns);
    if (!turn)
        return CANNOT_RUN;
    known->turn = turn;
    if ((Time)count * turn > room)
        return TRY_MORE;
    store_turns(turns, moves);
    set_registers(turns);
    run->origin += (Time)count * turn;
    return possible - count >= FEWEST_TURNS ? TRY_MORE : RAN_ALL;
}

Outcome run_turns(Runner *run) {
    Gba *gba = run->gba;
    const Op *branch = run->op;
    run->checks_reads = run->timing->checks_reads;
    if (take_branch(run) == SLOW_BRANCH)
        return slow_branch(run);
    KnownLoop *known = !run->checks_reads && machine_takes_shortcut(gba, GBA_SHORTCUT_LOOPS)
                           ? known_loop(run, branch)
                           : NULL;
    Progression progression = CANNOT_RUN;
    if (known) {
        Turns turns;
        turns.gba = gba;
        turns.plan = &known->plan;
        turns.branch = branch;
        while ((progression = run_some_turns(run, &turns, known)) == TRY_MORE) {
        }
    }
    if (progression == CANNOT_RUN)
        gba->fast_run.declined_loop = branch;
    return CHECK_DEADLINE;
}
