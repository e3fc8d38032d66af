/* Busy-waits: loops that only read, and so repeat exactly until something else changes.
 *
 * The translator names likely ones. The proof comes at run time: one whole turn that stores nothing
 * and leaves the registers as they were. Whole turns are then skipped by adding their cycles. */
#ifndef CORE_CPU_FAST_IDLE_H
#define CORE_CPU_FAST_IDLE_H

#include "core/cpu/cpu.h"
#include "core/cpu/fast/translate.h"

enum { LONGEST_WAIT_LOOP = 16 /* instructions */ };

/* The turn of a loop that is being observed, to prove that it repeats. */
typedef struct {
    const Op *branch; /* NULL if there is none */
    Time began;
    Time stable_until; /* what it has read from I/O holds until then */
    u32 r[16];
    Flags flags;
} IdleProbe;

bool idle_loop_is_likely(const CodeSource *source, const Op *branch);

/* Call before each op while a probe is on: it ends when the loop is left or anything is changed. */
static inline void idle_probe_pass(IdleProbe *probe, const Op *op) {
    const Op *branch = probe->branch;
    bool inside = (uintptr_t)branch - (uintptr_t)op <= (size_t)-branch->distance * sizeof *op;
    if (!inside || op_stores(op) || op->kind == KIND_MSR || (op_jumps(op) && !op_branches(op)))
        probe->branch = NULL;
}

/* `branch` was taken, and its loop begins again. True if the turn has changed nothing. */
bool idle_probe_repeats(IdleProbe *probe, const Cpu *cpu, const Op *branch);

#endif
