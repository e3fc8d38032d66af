/* The host's clock, which decides only when a run looks for Ctrl-C and when a thread sleeps. */
#ifndef HOST_CLOCK_H
#define HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "host/system.h"

enum { SIGNAL_MICROSECONDS = 30000 };

static inline int64_t clock_microseconds(void) {
#ifdef _WIN32 /* where MinGW's runtime has no timespec_get */
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (int64_t)(1e6 * (double)ticks.QuadPart / (double)rate.QuadPart);
#else
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
#endif
}

/* All zeros: not started. */
typedef struct {
    int64_t started;
} Stopwatch;

/* Microseconds since the first call. Starting there saves a run of one frame from reading the
 * clock at all. */
static inline int64_t stopwatch_read(Stopwatch *stopwatch) {
    int64_t now = clock_microseconds();
    if (!stopwatch->started)
        stopwatch->started = now;
    /* This clock can be set back. */
    return now < stopwatch->started ? INT64_MAX : now - stopwatch->started;
}

#endif
