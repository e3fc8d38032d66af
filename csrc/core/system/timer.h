/* The four timers. They count lazily: only an overflow that someone waits for is an event. */
#ifndef CORE_SYSTEM_TIMER_H
#define CORE_SYSTEM_TIMER_H

#include "core/base.h"
#include "core/state/walk.h"

enum { TIMER_COUNT = 4 };

/* `reload` and `control` follow the registers in hw.io one cycle late. */
typedef struct {
    u16 counter, reload, control;
    u8 starting; /* it was enabled in the last cycle, and has yet to load its counter */
} Timer;

typedef struct {
    Timer timers[TIMER_COUNT];
    Time synced;
    u8 unsettled; /* a write or a start takes effect in the next cycle */
} Timers;

void timers_reset(Gba *gba);
/* Counts up to hw.now. */
void timers_sync(Gba *gba);
/* The same for whoever cares only about overflows, and cheap while there is none. */
void timers_sync_overflows(Gba *gba);
void timers_schedule(Gba *gba);
void timers_on_deadline(Gba *gba);

/* Also lowers `stable_until` to the first time at which the value may differ. */
u16 timer_read_counter(Gba *gba, unsigned index, Time *stable_until);
/* What a read at `time` will give. That is before the timers' deadline, and within a frame. */
u16 timer_foresee_counter(const Gba *gba, unsigned index, Time time, Time *changes_at);
/* The new value of a TMxCNT_L or TMxCNT_H. */
void timer_write(Gba *gba, u32 offset, u16 value);

void timers_walk(StateWalk *walk, Timers *timers, Time now);

#endif
