/* What the dispatch loop calls functions for, though it needs no exact stepper. Each finishes the
 * op and returns GO_CAREFULLY, or else LEAVE or LEAVE_JUMPING. */
#ifndef CORE_CPU_FAST_ASIDE_H
#define CORE_CPU_FAST_ASIDE_H

#include "core/cpu/fast/runner.h"

/* Of one register, outside the windows: mirrors, odd addresses, I/O, video memory and watches. */
Outcome load_aside(Runner *run, u32 address);
Outcome store_aside(Runner *run, u32 address);
Outcome swap_aside(Runner *run);
Outcome load_multiple_aside(Runner *run);
Outcome store_multiple_aside(Runner *run);

/* To code that has yet to be found or decoded. */
Outcome branch_aside(Runner *run);
Outcome jump_aside(Runner *run, u32 target);

/* By the op's `plain` kind. */
Outcome perform_aside(Runner *run);
/* Ends an op that has come to `outcome` outside the dispatch loop. */
Outcome finish_aside(Runner *run, Outcome outcome);

#endif
