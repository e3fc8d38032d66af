/* Deadlines: one for each kind of event.
 *
 * They are derived from the devices' state, and are not part of it. A device that nothing observes
 * has none, and catches up when it is next touched. */
#ifndef CORE_SCHEDULER_H
#define CORE_SCHEDULER_H

#include "core/base.h"

/* Events that are due in the same cycle run in this order. */
typedef enum {
    EVENT_DMA,
    EVENT_TIMERS,
    EVENT_DISPLAY,
    EVENT_SERIAL,
    EVENT_CPU,
    EVENT_DEBUG,
    EVENT_HOST, /* the cycle that gba_run was asked to run to */
    EVENT_COUNT,
} Event;

typedef struct {
    Time next; /* the earliest of the deadlines */
    Time deadlines[EVENT_COUNT];
} Scheduler;

/* Moves an event's deadline; NEVER cancels it. */
static inline void schedule(Scheduler *scheduler, Event event, Time when) {
    scheduler->deadlines[event] = when;
    Time next = NEVER;
    UNROLLED
    for (int i = 0; i < EVENT_COUNT; i++)
        next = MIN(next, scheduler->deadlines[i]);
    scheduler->next = next;
}

/* Runs every event that is due by hw.now, each with hw.now set to its own deadline. */
void scheduler_run_due(Gba *gba);

#endif
