/* The interrupt controller, and the delay with which its requests reach the CPU. */
#ifndef CORE_SYSTEM_IRQ_H
#define CORE_SYSTEM_IRQ_H

#include "core/base.h"
#include "core/state/walk.h"

enum {
    IRQ_VBLANK = 1 << 0,
    IRQ_HBLANK = 1 << 1,
    IRQ_VCOUNT = 1 << 2,
    IRQ_DISPLAY = IRQ_VBLANK | IRQ_HBLANK | IRQ_VCOUNT,
    IRQ_TIMER0 = 1 << 3,
    IRQ_TIMERS = 0xF << 3,
    IRQ_SERIAL = 1 << 7,
    IRQ_DMA0 = 1 << 8,
    IRQ_KEYPAD = 1 << 12,
    IRQ_CARTRIDGE = 1 << 13,
};

enum { IRQ_CPU_DELAY = 2 }; /* cycles from a change of IE, IF or IME to the CPU's input */
enum { IRQ_LINE_LENGTH = 5, IRQ_LINE_MASK = (1 << IRQ_LINE_LENGTH) - 1 };

/* IE, IF and IME in hw.io change at once. What follows from them travels through two delay lines,
 * which hold a bit for each of the last cycles: bit n is the signal n cycles before `synced`. */
typedef struct {
    Time synced;
    u8 requested; /* IE & IF, which ends a halt */
    u8 asserted;  /* ... with IME, which interrupts the CPU */
    /* A raised flag can be read only from the next cycle on. */
    u16 just_raised;
} Irq;

void irq_raise(Gba *gba, unsigned sources);
/* Those of `enabled`, among a device's `sources`, that it must raise on time: raising a flag that
 * is set does nothing. Acknowledging any other one makes the device schedule anew. */
unsigned irq_choose_timely(Gba *gba, unsigned sources, unsigned enabled);
/* Also lowers `stable_until` if a flag is about to show. */
u16 irq_read_flags(Gba *gba, Time *stable_until);
/* The new value of IE or IME. */
void irq_write_enable(Gba *gba, u32 offset, u16 value);
void irq_acknowledge(Gba *gba, u16 sources);

/* The first time from `earliest` on at which a halt ends, if nothing changes; else NEVER. */
Time irq_halt_ends_at(Gba *gba, Time earliest);

/* A delay line, `cycles` later: its newest bit fills them. */
static inline u8 irq_delayed(u8 line, unsigned cycles) {
    unsigned newest = line & 1;
    return (u8)(((line + newest) << cycles) - newest) & IRQ_LINE_MASK;
}

/* The CPU's input, for a cycle that begins at `now` or began at most one cycle before. */
ALWAYS_INLINE bool irq_interrupts_cpu(const Irq *irq, Time now, unsigned cycles_ago) {
    Time elapsed = MAX(now - irq->synced, 0);
    return irq->asserted >> MAX(IRQ_CPU_DELAY + cycles_ago - elapsed, 0) & 1;
}

/* That input is high or on its way, at a time that is not before the last sync. */
ALWAYS_INLINE bool irq_may_interrupt(const Irq *irq, Time now) {
    if (LIKELY(irq->asserted <= 1))
        return irq->asserted;
    return irq->asserted & 1 || now - irq->synced < IRQ_LINE_LENGTH;
}

ALWAYS_INLINE void irq_sync(Irq *irq, Time now) {
    Time elapsed = now - irq->synced;
    if (elapsed <= 0)
        return;
    if (elapsed >= IRQ_LINE_LENGTH) {
        irq->requested = (irq->requested & 1) * IRQ_LINE_MASK;
        irq->asserted = (irq->asserted & 1) * IRQ_LINE_MASK;
    } else {
        irq->requested = irq_delayed(irq->requested, (unsigned)elapsed);
        irq->asserted = irq_delayed(irq->asserted, (unsigned)elapsed);
    }
    irq->just_raised = 0;
    irq->synced = now;
}

void irq_walk(StateWalk *walk, Irq *irq, Time now);

#endif
