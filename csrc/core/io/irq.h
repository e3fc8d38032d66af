/* The interrupt controller, and the delay with which its requests reach the CPU. */
#ifndef CORE_IO_IRQ_H
#define CORE_IO_IRQ_H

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
/* Those of `sources` that a device must raise on time: raising a flag that is set does nothing. */
unsigned irq_observed(const Gba *gba, unsigned sources);
/* Also lowers `stable_until` if a flag is about to show. */
u16 irq_read_flags(Gba *gba, Time *stable_until);
/* The new value of IE or IME, or the flags to clear in IF. */
void irq_write(Gba *gba, u32 offset, u16 value);

/* The two signals as they reach a CPU cycle that begins at hw.now, or began at most one cycle ago.
 */
bool irq_ends_halt(Gba *gba);
bool irq_interrupts_cpu(Gba *gba, unsigned cycles_ago);
/* After a sync: the first may yet change by time alone. */
static inline bool irq_request_is_travelling(const Irq *irq) {
    return irq->requested != 0 && irq->requested != IRQ_LINE_MASK;
}
/* The second is high or on its way, as of the last sync. */
static inline bool irq_may_interrupt(const Irq *irq) {
    return irq->asserted;
}

void irq_sync(Gba *gba);
void irq_walk(StateWalk *walk, Irq *irq, Time now);

#endif
