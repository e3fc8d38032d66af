/* The fast path: runs pre-decoded ops until something needs the exact stepper.
 *
 * It runs an instruction only if that is sure to end by the deadline, and leaves exactly the state
 * that the exact stepper would. */
#ifndef CORE_CPU_FAST_H
#define CORE_CPU_FAST_H

#include "core/cpu/fast/idle.h"

/* What a run keeps in memory. Its position and clock are in Runner. */
typedef struct {
    Time deadline;
    u32 drain_end; /* while the prefetcher drains: the address after its first nonsequential fetch
                    */
    u32 multiplicand, multiplier; /* of the product whose carry is deferred */
    u32 loaded;                   /* the result of the last slow load */
    IdleProbe probe;
} FastRun;

/* From one STAGE_EXECUTE onwards. False if it could not run even one instruction. */
bool fast_run(Gba *gba);

#endif
