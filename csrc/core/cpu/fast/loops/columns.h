/* The arithmetic of a plan's steps. Each works on whole groups of turns, which compilers turn into
 * vector instructions. */
#ifndef CORE_CPU_FAST_LOOPS_COLUMNS_H
#define CORE_CPU_FAST_LOOPS_COLUMNS_H

#include "core/cpu/fast/loops/plan.h"

enum { GROUP = 8, MOST_TURNS = 8 * GROUP };

#define FOR_EACH_TURN(value)                                                                       \
    for (size_t group = 0; group < turns; group += GROUP)                                          \
    UNROLLED for (size_t i = group; i < group + GROUP; i++) to[i] = (value)

static inline void spread(u32 *restrict to, u32 start, u32 stride, size_t turns) {
    /* Given i itself, gcc counts up in scalar registers. */
#define EIGHT_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
    static const u32 numbers[MOST_TURNS] = {EIGHT_FROM(0),  EIGHT_FROM(8),  EIGHT_FROM(16),
                                            EIGHT_FROM(24), EIGHT_FROM(32), EIGHT_FROM(40),
                                            EIGHT_FROM(48), EIGHT_FROM(56)};
#undef EIGHT_FROM
    if (stride)
        FOR_EACH_TURN(start + numbers[i] * stride);
    else
        FOR_EACH_TURN(start);
}

/* `columns` has `turns` entries for each earlier step, and that is a multiple of GROUP. */
static inline void compute_column(u32 *restrict to, const u32 *restrict columns, LoopStep step,
                                  size_t turns) {
    const u32 *a = columns + step.a * turns;
    unsigned amount = step.b;
    switch (step.action) {
    case STEP_LSL: FOR_EACH_TURN(a[i] << amount); return;
    case STEP_LSR: FOR_EACH_TURN(a[i] >> amount); return;
    case STEP_ASR: FOR_EACH_TURN((u32)((i32)a[i] >> amount)); return;
    }
    const u32 *b = columns + step.b * turns, *c = columns + step.c * turns,
              *d = columns + step.d * turns;
    switch (step.action) {
    case STEP_ADD: FOR_EACH_TURN(a[i] + b[i]); break;
    case STEP_SUB: FOR_EACH_TURN(a[i] - b[i]); break;
    case STEP_MUL: FOR_EACH_TURN(a[i] * b[i]); break;
    case STEP_AND: FOR_EACH_TURN(a[i] & b[i]); break;
    case STEP_ORR: FOR_EACH_TURN(a[i] | b[i]); break;
    case STEP_EOR: FOR_EACH_TURN(a[i] ^ b[i]); break;
    case STEP_BIC: FOR_EACH_TURN(a[i] & ~b[i]); break;
    case STEP_IF_EQUAL: FOR_EACH_TURN(merge_bits(d[i], c[i], 0u - (a[i] == b[i]))); break;
    case STEP_IF_BELOW: FOR_EACH_TURN(merge_bits(d[i], c[i], 0u - (a[i] < b[i]))); break;
    default: FOR_EACH_TURN(merge_bits(d[i], c[i], 0u - ((i32)a[i] < (i32)b[i])));
    }
}

#endif
