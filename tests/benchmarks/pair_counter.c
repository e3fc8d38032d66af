/* Takes the place of cpu/fast/switch.c, and logs the kind of each op that runs in a block. A 0 goes
 * before each that did not follow on from the last. */
unsigned short kind_log[1 << 20];
unsigned logged;

static void log_kind(const void *op, const void *next, unsigned kind) {
    static const void *expected;
    if (logged + 2 > sizeof kind_log / sizeof *kind_log)
        return;
    if (op != expected)
        kind_log[logged++] = 0;
    kind_log[logged++] = (unsigned short)kind;
    expected = next;
}

#define LOG_KIND(op, kind) log_kind(op, op + kind_length(kind), kind)
#include "core/cpu/fast/switch.c"

#define X(name, action) "X" #name " "
#define T(name, action) "T" #name " "
const char *const kind_names = SINGLE_KINDS(X, T);
