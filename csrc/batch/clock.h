/* The host's clock, which decides only when a run looks for Ctrl-C. */
#ifndef BATCH_CLOCK_H
#define BATCH_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { SIGNAL_INTERVAL_MS = 30 };

/* All zeros: not started. */
typedef struct {
    int64_t started;
} Stopwatch;

/* Starts at the first call, so that a run of one frame never reads the clock. */
static inline bool stopwatch_passed(Stopwatch *stopwatch, int64_t milliseconds) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!stopwatch->started)
        stopwatch->started = now;
    /* This clock can be set back. */
    return now < stopwatch->started || now - stopwatch->started >= milliseconds;
}

#endif
