/* Runs many turns of a counted loop at once. plan.h says which loops those are. */
#ifndef CORE_CPU_FAST_LOOPS_LOOPS_H
#define CORE_CPU_FAST_LOOPS_LOOPS_H

#include "core/cpu/fast/runner.h"

/* Takes the current op, which is the branch that closes such a loop, and runs as many whole turns
 * as it can. */
Outcome run_turns(Runner *run);

#endif
