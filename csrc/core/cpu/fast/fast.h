/* The fast path: runs pre-decoded ops until something needs the exact stepper.
 *
 * It runs an instruction only if that is sure to end by the deadline, and leaves exactly the state
 * that the exact stepper would. */
#ifndef CORE_CPU_FAST_FAST_H
#define CORE_CPU_FAST_FAST_H

#include "core/cpu/fast/idle.h"

/* A run's position and clock. Handlers keep it in host registers. */
typedef struct {
    Gba *gba;
    const Op *op;
    const CodeTiming *timing;
    Time origin; /* from the deadline, so times before that are negative */
    i64 lag;
    Handler then; /* read an op ahead, so that a mispredicted dispatch is soon put right */
    u32 target;   /* of the access or jump that goes aside; a jump has Thumb state in bit 0 */
    Kind heir;
    /* The timing's, but constants in the handlers that come in several forms. */
    bool prefetches, checks_reads;
} Runner;

typedef struct {
    Runner runner; /* while no handler has it */
    Time deadline;
    i32 drain_end; /* while the prefetcher drains: the `at` after its first nonsequential fetch */
    u32 multiplicand, multiplier; /* of the product whose carry is deferred */
    IdleProbe probe;
} FastRun;

/* From one STAGE_EXECUTE onwards. False if it could not run even one instruction. */
bool fast_run(Gba *gba);

#endif
