/* Takes the place of cpu/fast/switch.c, and counts which kind of op follows which in a block. */
unsigned long long pair_counts[1 << 10][1 << 10];
#define COUNT_KIND(op, kind, next)                                                                 \
    (pair_counts[kind][next] += !op_jumps(op) || (op)->condition != IF_ALWAYS)
#include "core/cpu/fast/switch.c"

_Static_assert(KIND_COUNT <= COUNT_OF(pair_counts), "every kind has a count");

#define X(name, action) "X" #name " "
#define T(name, action) "T" #name " "
const char *const kind_names = SINGLE_KINDS(X, T);
