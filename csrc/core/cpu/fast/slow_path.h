/* The slow path: cases that are too rare or too large for a handler, but need no exact stepper.
 * Each function finishes the op and returns CHECK_DEADLINE, or else EXIT or EXIT_IN_JUMP. */
#ifndef CORE_CPU_FAST_SLOW_PATH_H
#define CORE_CPU_FAST_SLOW_PATH_H

#include "core/cpu/fast/runner.h"

/* Loads and stores outside the direct maps. */
Outcome slow_load(Runner *run, u32 address);
Outcome slow_store(Runner *run, u32 address);
Outcome slow_swap(Runner *run);
Outcome slow_load_multiple(Runner *run);
Outcome slow_store_multiple(Runner *run);

/* Jumps to code that has yet to be found or decoded. */
Outcome slow_branch(Runner *run);
Outcome slow_jump(Runner *run, u32 target);

/* Performs the op by its `kind`, if its condition holds. */
Outcome slow_op(Runner *run);
/* Does what an outcome asks for, where the op was performed outside the dispatcher. */
Outcome slow_finish(Runner *run, Outcome outcome);

#endif
