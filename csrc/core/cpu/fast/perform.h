/* A function for each kind of op. */
#ifndef CORE_CPU_FAST_PERFORM_H
#define CORE_CPU_FAST_PERFORM_H

#include "core/cpu/fast/ops.h"

#define SINGLE(name, action)                                                                       \
    ALWAYS_INLINE Outcome do_##name(Runner *run) {                                                 \
        (void)run;                                                                                 \
        return action;                                                                             \
    }
SINGLE_KINDS(SINGLE, SINGLE)
#undef SINGLE

#define PAIR(mark, first, second)                                                                  \
    ALWAYS_INLINE Outcome do_##first##_THEN_##second(Runner *run) {                                \
        Outcome outcome = do_##first(run);                                                         \
        if (outcome != NEXT)                                                                       \
            return outcome;                                                                        \
        run->op++;                                                                                 \
        return do_##second(run);                                                                   \
    }
PAIRS(PAIR, , )
#undef PAIR

#endif
