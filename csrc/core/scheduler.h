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
    EVENT_DISPLAY, /* a frame ends, or the display starts DMA */
    EVENT_DISPLAY_IRQ,
    EVENT_SERIAL,
    EVENT_CPU,
    EVENT_DEBUG,
    EVENT_HOST, /* the cycle that gba_run was asked to run to */
    EVENT_COUNT,
} Event;

enum { FIRST_RARE_EVENT = EVENT_SERIAL };

typedef struct {
    Time next;      /* the earliest of the deadlines */
    Time next_rare; /* ... and of those from FIRST_RARE_EVENT on, so that the others skip them */
    Time deadlines[EVENT_COUNT];
} Scheduler;

ALWAYS_INLINE Time earliest_deadline(const Scheduler *scheduler, int first, int end,
                                     Time earliest) {
    UNROLLED
    for (int event = first; event < end; event++)
        earliest = MIN(earliest, scheduler->deadlines[event]);
    return earliest;
}

/* Moves an event's deadline; NEVER cancels it. */
ALWAYS_INLINE void schedule(Scheduler *scheduler, Event event, Time when) {
    scheduler->deadlines[event] = when;
    if ((int)event >= FIRST_RARE_EVENT)
        scheduler->next_rare = earliest_deadline(scheduler, FIRST_RARE_EVENT, EVENT_COUNT, NEVER);
    scheduler->next = earliest_deadline(scheduler, 0, FIRST_RARE_EVENT, scheduler->next_rare);
}

/* Runs every event that is due by hw.now, each with hw.now set to its own deadline. */
void scheduler_run_due(Gba *gba);

#endif
