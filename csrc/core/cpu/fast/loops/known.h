/* Finding such loops, and the plans that a machine keeps of those that it ran last. */
#ifndef CORE_CPU_FAST_LOOPS_KNOWN_H
#define CORE_CPU_FAST_LOOPS_KNOWN_H

#include "core/cpu/fast/loops/plan.h"
#include "core/cpu/fast/runner.h"

typedef struct {
    Time turn; /* the cycles of a turn when it last ran, or a guess that is no greater */
    LoopPlan plan;
} KnownLoop;

/* What the op's `least_gap` should be. 0 unless it closes a loop that has a plan. */
u8 loop_least_gap(const CodeSource *source, const Op *branch);

/* Call with the runner at the start of the loop. NULL if it has no plan. */
KnownLoop *known_loop(const Runner *run, const Op *branch);
/* The ops from `first` to before `end` are gone. */
void known_loops_forget(CodeCache *cache, const Op *first, const Op *end);

#endif
