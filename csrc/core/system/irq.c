/* The delays are those that NanoBoyAdvance's irq-delay test and the mGBA suite's timer tests show.
 */
#include "core/machine.h"

enum {
    HALT_DELAY = 4, /* cycles from a change of IE or IF to the end of a halt */
    /* The sources that need no clock, and so can end Stop mode. */
    ENDS_STOP = IRQ_KEYPAD | IRQ_SERIAL | IRQ_CARTRIDGE,
};

static inline void advance_lines(Gba *gba) {
    irq_sync(&gba->hw.irq, gba->hw.now);
}

/* After IE, IF or IME has changed. */
static inline void update_signals(Gba *gba) {
    Irq *irq = &gba->hw.irq;
    bool requested = IO(gba, IE) & IO(gba, IF), asserted = requested && IO(gba, IME);
    if (requested == (irq->requested & 1) && asserted == (irq->asserted & 1))
        return;
    advance_lines(gba);
    irq->requested = (u8)merge_bits(irq->requested, requested, 1);
    irq->asserted = (u8)merge_bits(irq->asserted, asserted, 1);
}

void irq_raise(Gba *gba, unsigned sources) {
    sources &= ~IO(gba, IF);
    if (!sources)
        return;
    advance_lines(gba);
    gba->hw.irq.just_raised |= (u16)sources;
    IO(gba, IF) |= (u16)sources;
    update_signals(gba);
}

unsigned irq_choose_timely(Gba *gba, unsigned sources, unsigned enabled) {
    const Irq *irq = &gba->hw.irq;
    /* A new flag will most likely be acknowledged before it is due again. */
    unsigned stale = IO(gba, IF) & ~(irq->synced == gba->hw.now ? irq->just_raised : 0);
    unsigned idle = machine_takes_shortcut(gba, GBA_SHORTCUT_LAZY_EVENTS) ? enabled & stale : 0;
    gba->unscheduled_irqs = (u16)merge_bits(gba->unscheduled_irqs, idle, sources);
    return enabled & ~idle;
}

u16 irq_read_flags(Gba *gba, Time *stable_until) {
    advance_lines(gba);
    if (gba->hw.irq.just_raised)
        *stable_until = gba->hw.now;
    return IO(gba, IF) & ~gba->hw.irq.just_raised;
}

void irq_acknowledge(Gba *gba, u16 sources) {
    sources &= IO(gba, IF);
    if (!sources)
        return;
    unsigned unscheduled = sources & gba->unscheduled_irqs;
    if (unscheduled & IRQ_TIMERS)
        timers_sync(gba);
    IO(gba, IF) &= ~sources;
    gba->hw.irq.just_raised &= ~sources;
    update_signals(gba);
    if (unscheduled & IRQ_TIMERS)
        timers_schedule(gba);
    if (unscheduled & IRQ_DISPLAY)
        display_schedule(gba);
}

void irq_write_enable(Gba *gba, u32 offset, u16 value) {
    IO_AT(gba, offset) = value;
    update_signals(gba);
}

Time irq_halt_ends_at(Gba *gba, Time earliest) {
    advance_lines(gba);
    if (gba->hw.cpu.sleep == STOPPED && !(IO(gba, IE) & IO(gba, IF) & ENDS_STOP)) {
        /* Games go to sleep with KEYCNT's interrupt bit clear, and its condition still wakes them.
         */
        return IO(gba, IE) & IRQ_KEYPAD && keypad_meets_condition(gba) ? earliest : NEVER;
    }
    unsigned wait = (unsigned)MIN(earliest - gba->hw.now, IRQ_LINE_LENGTH);
    u32 on_the_way = bits(irq_delayed(gba->hw.irq.requested, wait), 0, HALT_DELAY + 1);
    return on_the_way ? earliest + HALT_DELAY - highest_bit(on_the_way) : NEVER;
}

void irq_walk(StateWalk *walk, Irq *irq, Time now) {
    WALK(walk, "requested", irq->requested);
    WALK(walk, "asserted", irq->asserted);
    WALK(walk, "just_raised", irq->just_raised);
    irq->synced = now;
}
