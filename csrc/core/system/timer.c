/* GBATEK, "GBA Timers". When a write takes effect follows NanoBoyAdvance's timer tests. */
#include "core/machine.h"

enum {
    TIMER_CASCADES = 1 << 2,
    TIMER_IRQ = 1 << 6,
    TIMER_ENABLED = 1 << 7,
    TIMER_RANGE = 0x10000,
    SOUND_TIMERS = 2,
    /* The prescalers divide one clock that never stops. When the BIOS enters the game, this is its
     * count, and the start-up sound has left that in timer 0. alyosha's timer tests measure only
     * the low six bits of the one and the low byte of the other. */
    PRESCALER_PHASE = 30,
    BOOT_COUNTER = 0x8B,
    /* Further ahead than this, a deadline only has to come early. */
    LONGEST_WAIT = 1 << 24,
};

static unsigned prescaler_shift(const Timer *timer) {
    static const u8 shifts[4] = {0, 6, 8, 10};
    return shifts[bits(timer->control, 0, 2)];
}

static u64 ticks_by(Time time, unsigned shift) {
    return (u64)(time + PRESCALER_PHASE) >> shift;
}

static u32 period_ticks(const Timer *timer) {
    return TIMER_RANGE - timer->reload;
}

/* Evenly spaced moments: a timer's ticks, or its overflows. */
typedef struct {
    Time first, period; /* `first` is NEVER if there are none */
} Pulses;

static Time nth_pulse(Pulses pulses, u32 n) {
    return pulses.first == NEVER ? NEVER : pulses.first + (n - 1) * pulses.period;
}

/* The ticks after `now`, given the overflows of the timer below. */
ALWAYS_INLINE Pulses ticks_of(const Timer *timer, Time now, Pulses below) {
    if (!(timer->control & TIMER_ENABLED))
        return (Pulses){NEVER, 0};
    if (timer->control & TIMER_CASCADES)
        return below;
    unsigned shift = prescaler_shift(timer);
    return (Pulses){(Time)((ticks_by(now, shift) + 1) << shift) - PRESCALER_PHASE,
                    (Time)1 << shift};
}

static Pulses overflows_of(const Timer *timer, Pulses ticks) {
    /* The cap keeps a chain of four from overflowing. No frame is that long, and they all sync. */
    return (Pulses){nth_pulse(ticks, TIMER_RANGE - timer->counter),
                    MIN(ticks.period * period_ticks(timer), LONGEST_WAIT)};
}

/* Returns the number of overflows. */
static u64 count_up(Timer *timer, u64 ticks) {
    u64 reached = timer->counter + ticks;
    if (reached < TIMER_RANGE) {
        timer->counter = (u16)reached;
        return 0;
    }
    u32 beyond = (u32)(reached - TIMER_RANGE);
    timer->counter = (u16)(timer->reload + beyond % period_ticks(timer));
    return 1 + beyond / period_ticks(timer);
}

static void count_until(Gba *gba, Time until) {
    Timers *timers = &gba->hw.timers;
    Pulses overflows = {NEVER, 0};
    u64 overflow_count = 0;
    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        Timer *timer = &timers->timers[i];
        if (!(timer->control & TIMER_ENABLED)) {
            overflows = (Pulses){NEVER, 0};
            overflow_count = 0;
            continue;
        }
        unsigned shift = prescaler_shift(timer);
        u64 ticks = timer->control & TIMER_CASCADES
                        ? overflow_count
                        : ticks_by(until, shift) - ticks_by(timers->synced, shift);
        if (i < SOUND_TIMERS)
            overflows = overflows_of(timer, ticks_of(timer, timers->synced, overflows));
        overflow_count = count_up(timer, ticks);
        if (overflow_count == 0)
            continue;
        if (timer->control & TIMER_IRQ)
            irq_raise(gba, IRQ_TIMER0 << i);
        if (i < SOUND_TIMERS)
            dma_request_sound(gba, apu_timer_overflowed(gba, i, overflow_count, overflows.first,
                                                        overflows.period));
    }
    timers->synced = until;
}

/* The end of a cycle in which a write or a start takes effect. A starting timer has just had one
 * tick with its old count, and so can overflow before it begins. */
static void settle(Gba *gba) {
    Timers *timers = &gba->hw.timers;
    timers->unsettled = false;
    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        Timer *timer = &timers->timers[i];
        u16 control = IO_AT(gba, REG_TM0CNT_H + 4 * i);
        if (timer->starting)
            timer->counter = timer->reload;
        timer->starting = (control & ~timer->control & TIMER_ENABLED) != 0;
        timer->reload = IO_AT(gba, REG_TM0CNT_L + 4 * i);
        timer->control = control;
        timers->unsettled |= timer->starting;
    }
}

void timers_sync(Gba *gba) {
    Timers *timers = &gba->hw.timers;
    if (gba->hw.cpu.sleep == STOPPED)
        timers->synced = gba->hw.now;
    while (timers->unsettled && timers->synced < gba->hw.now) {
        count_until(gba, timers->synced + 1);
        settle(gba);
    }
    if (timers->synced < gba->hw.now)
        count_until(gba, gba->hw.now);
}

void timers_sync_overflows(Gba *gba) {
    if (gba->hw.now >= gba->timers_quiet_until)
        timers_sync(gba);
}

/* At which overflow from now someone waits for the timer; 0 for none. */
static unsigned awaited_overflow(Gba *gba, unsigned index) {
    const Timer *timer = &gba->hw.timers.timers[index];
    unsigned source = IRQ_TIMER0 << index;
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_LAZY_EVENTS) ||
        (timer->control & TIMER_IRQ && irq_choose_timely(gba, source, source)))
        return 1;
    unsigned earliest = 0;
    for (unsigned fifo = 0; index < SOUND_TIMERS && fifo < FIFO_COUNT; fifo++) {
        unsigned nth =
            gba->dma_listeners.feeding[fifo] ? apu_overflows_until_request(gba, fifo, index) : 0;
        if (nth && (!earliest || nth < earliest))
            earliest = nth;
    }
    return earliest;
}

void timers_schedule(Gba *gba) {
    const Timers *timers = &gba->hw.timers;
    Time deadline = timers->unsettled ? timers->synced + 1 : NEVER;
    Pulses overflows = {NEVER, 0};
    gba->timers_quiet_until = deadline;
    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        const Timer *timer = &timers->timers[i];
        Pulses ticks = ticks_of(timer, timers->synced, overflows);
        overflows = ticks.first == NEVER ? ticks : overflows_of(timer, ticks);
        if (overflows.first == NEVER)
            continue;
        gba->timers_quiet_until = MIN(gba->timers_quiet_until, overflows.first);
        unsigned nth = awaited_overflow(gba, i);
        if (nth)
            deadline = MIN(deadline, nth_pulse(overflows, nth));
    }
    schedule(&gba->scheduler, EVENT_TIMERS, gba->hw.cpu.sleep == STOPPED ? NEVER : deadline);
}

void timers_on_deadline(Gba *gba) {
    timers_sync(gba);
    timers_schedule(gba);
}

ALWAYS_INLINE Pulses ticks_of_timer(const Timers *timers, unsigned index) {
    Pulses ticks = {NEVER, 0}, overflows = {NEVER, 0};
    for (unsigned i = 0; i <= index; i++) {
        ticks = ticks_of(&timers->timers[i], timers->synced, overflows);
        overflows = overflows_of(&timers->timers[i], ticks);
    }
    return ticks;
}

u16 timer_read_counter(Gba *gba, unsigned index, Time *stable_until) {
    timers_sync(gba);
    *stable_until = MIN(*stable_until, ticks_of_timer(&gba->hw.timers, index).first);
    return gba->hw.timers.timers[index].counter;
}

u16 timer_foresee_counter(const Gba *gba, unsigned index, Time time, Time *changes_at) {
    Timer timer = gba->hw.timers.timers[index];
    Pulses ticks = ticks_of_timer(&gba->hw.timers, index);
    u32 count = time < ticks.first ? 0 : 1 + (u32)(time - ticks.first) / (u32)ticks.period;
    count_up(&timer, count);
    *changes_at = nth_pulse(ticks, count + 1);
    return timer.counter;
}

void timer_write(Gba *gba, u32 offset, u16 value) {
    timers_sync(gba);
    IO_AT(gba, offset) = value;
    gba->hw.timers.unsettled = true;
    timers_schedule(gba);
}

void timers_reset(Gba *gba) {
    gba->hw.timers = (Timers){.timers[0].counter = BOOT_COUNTER};
}

void timers_walk(StateWalk *walk, Timers *timers, Time now) {
    for (int i = 0; i < TIMER_COUNT; i++) {
        Timer *timer = &timers->timers[i];
        walk_enter(walk, "timer", i);
        WALK(walk, "counter", timer->counter);
        WALK(walk, "reload", timer->reload);
        WALK(walk, "control", timer->control);
        WALK(walk, "starting", timer->starting);
        walk_leave(walk);
    }
    WALK(walk, "unsettled", timers->unsettled);
    timers->synced = now;
}
