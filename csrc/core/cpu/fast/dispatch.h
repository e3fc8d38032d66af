/* Getting from op to op. There are two forms: threaded.c where the compiler turns calls in tail
 * position into jumps, and switch.c elsewhere. */
#ifndef CORE_CPU_FAST_DISPATCH_H
#define CORE_CPU_FAST_DISPATCH_H

#include "core/cpu/fast/kinds.h"
#include "core/cpu/fast/tail_calls.h"

/* The code that performs a kind of op: a function in threaded.c, and the Kind itself in switch.c.
 */
typedef union Handler Handler;
union Handler {
#if defined(TAIL_CALL)
    const struct Op *(HANDLER_ABI *function)(HANDLER_PARAMETERS);
#endif
    uintptr_t bits;
};

/* A handler for every kind, in code with these properties of a CodeTiming. */
const Handler *handlers_for(bool prefetches, bool checks_reads);

/* Runs fast_run.runner until it needs the exact stepper. True for EXIT_IN_JUMP. */
bool dispatch(Gba *gba);
/* The same, but the current op runs whether or not it fits before the deadline. */
bool dispatch_one(Gba *gba);

#endif
