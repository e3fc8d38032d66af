/* Busy-waits on VCOUNT or DISPSTAT, whose turns differ from line to line. */
#ifndef CORE_CPU_FAST_BEAM_WAIT_H
#define CORE_CPU_FAST_BEAM_WAIT_H

#include "core/cpu/fast/runner.h"

/* The runner is at the start of the loop that `branch` closes. Returns the time up to which that is
 * sure to go round in equal turns: at most the deadline, and now for a loop of another kind. */
Time beam_wait_lasts_until(const Runner *run, const Op *branch);

#endif
