/* Interrupts within the fast path. Games with raster effects take one on every line, and the exact
 * stepper would otherwise run the instructions around each. */
#ifndef CORE_CPU_FAST_INTERRUPTS_H
#define CORE_CPU_FAST_INTERRUPTS_H

#include "core/cpu/fast/runner.h"

/* Call when the ops have stopped. If they did so for an event that can only raise an interrupt,
 * this runs past it, takes the interrupt if one comes, and returns CHECK_DEADLINE with a new
 * deadline. Otherwise it returns EXIT or EXIT_IN_JUMP, and may have run a few instructions. */
Outcome run_past_deadline(Runner *run);

#endif
