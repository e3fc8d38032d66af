/* The fast path: runs pre-decoded ops until something needs the exact stepper.
 *
 * It runs an instruction only if that is sure to end by the deadline, and leaves exactly the state
 * that the exact stepper would. */
#ifndef CORE_CPU_FAST_FAST_H
#define CORE_CPU_FAST_FAST_H

#include "core/cpu/fast/call_sites.h"
#include "core/cpu/fast/clock_wait.h"

/* The position and clock of the fast path. Handlers keep it in host registers. */
typedef struct Runner {
    Gba *gba;
    const Op *op;
    const CodeTiming *timing;
    Time origin;     /* counted from the deadline, so that "is there time left?" is a sign test */
    i64 lead_earned; /* bus/prefetcher_sums.h explains both */
    /* The current op's successor. It is loaded an op early, so that the host finds out sooner when
     * it has mispredicted the jump to it. */
    Handler successor;
    u32 target;    /* the address that goes with an Outcome; a jump's has Thumb state in bit 0 */
    Kind bus_kind; /* for USE_BUS */
    /* Copies from the timing. Frequent handlers are compiled once for each value. */
    bool prefetches, checks_reads;
} Runner;

typedef struct {
    Runner runner; /* while no handler has it in registers */
    Time deadline;
    i32 drain_end; /* while the buffer drains: the `fetch_time` of the first op after it is empty */
    u32 multiplicand, multiplier; /* of the product whose carry is deferred */
    IdleProbe probe;
    KnownWaits known_waits;
    const Op *declined_loop; /* the branch of a loop whose turns cannot be run together or skipped
                                for now */
    bool runs_alone;         /* a handler was called to perform one checked op */
    Heat heat;
} FastRun;

/* From one STAGE_EXECUTE onwards. False if it could not run even one instruction. */
bool fast_run(Gba *gba);

#endif
