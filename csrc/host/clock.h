/* The host's clock, which decides only when a run looks for Ctrl-C and when a thread sleeps. */
#ifndef HOST_CLOCK_H
#define HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { SIGNAL_MICROSECONDS = 30000 };

/* All zeros: not started. */
typedef struct {
    int64_t started;
} Stopwatch;

/* Microseconds since the first call. Starting there saves a run of one frame from reading the
 * clock at all. */
static inline int64_t stopwatch_read(Stopwatch *stopwatch) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    int64_t now = (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
    if (!stopwatch->started)
        stopwatch->started = now;
    /* This clock can be set back. */
    return now < stopwatch->started ? INT64_MAX : now - stopwatch->started;
}

#endif
