/* The delays are those that NanoBoyAdvance's irq-delay test and the mGBA suite's timer tests show.
 */
#include "core/machine.h"

enum {
    HALT_DELAY = 4, /* cycles from a change of IE or IF to the end of a halt */
    CPU_DELAY = 2,  /* ... and to the CPU's interrupt input */
    /* The sources that need no clock, and so can end Stop mode. */
    ENDS_STOP = IRQ_KEYPAD | IRQ_SERIAL | IRQ_CARTRIDGE,
};

/* The newest bit fills the cycles that have passed. */
static u8 delayed(u8 line, unsigned cycles) {
    return (u8)(line << cycles | (line & 1 ? (1 << cycles) - 1 : 0)) & IRQ_LINE_MASK;
}

void irq_sync(Gba *gba) {
    Irq *irq = &gba->hw.irq;
    if (gba->hw.now <= irq->synced)
        return;
    unsigned elapsed = (unsigned)MIN(gba->hw.now - irq->synced, IRQ_LINE_LENGTH);
    irq->requested = delayed(irq->requested, elapsed);
    irq->asserted = delayed(irq->asserted, elapsed);
    irq->just_raised = 0;
    irq->synced = gba->hw.now;
}

static void update_signals(Gba *gba) {
    Irq *irq = &gba->hw.irq;
    bool requested = IO(gba, IE) & IO(gba, IF);
    irq->requested = (u8)merge_bits(irq->requested, requested, 1);
    irq->asserted = (u8)merge_bits(irq->asserted, requested && IO(gba, IME), 1);
}

void irq_raise(Gba *gba, unsigned sources) {
    sources &= ~IO(gba, IF);
    if (!sources)
        return;
    irq_sync(gba);
    gba->hw.irq.just_raised |= (u16)sources;
    IO(gba, IF) |= (u16)sources;
    update_signals(gba);
}

unsigned irq_observed(const Gba *gba, unsigned sources) {
    return machine_takes_shortcut(gba, GBA_SHORTCUT_LAZY_EVENTS) ? sources & ~IO(gba, IF) : sources;
}

u16 irq_read_flags(Gba *gba, Time *stable_until) {
    irq_sync(gba);
    if (gba->hw.irq.just_raised)
        *stable_until = gba->hw.now;
    return IO(gba, IF) & ~gba->hw.irq.just_raised;
}

static void acknowledge(Gba *gba, u16 sources) {
    sources &= IO(gba, IF);
    if (sources & IRQ_TIMERS)
        timers_sync(gba);
    IO(gba, IF) &= ~sources;
    gba->hw.irq.just_raised &= ~sources;
    if (sources & IRQ_TIMERS)
        timers_schedule(gba);
    if (sources & IRQ_DISPLAY)
        display_schedule(gba);
}

void irq_write(Gba *gba, u32 offset, u16 value) {
    irq_sync(gba);
    if (offset == REG_IF)
        acknowledge(gba, value);
    else
        IO_AT(gba, offset) = value;
    update_signals(gba);
}

bool irq_ends_halt(Gba *gba) {
    irq_sync(gba);
    if (gba->hw.cpu.sleep == STOPPED && !(IO(gba, IE) & IO(gba, IF) & ENDS_STOP))
        return false;
    return bits(gba->hw.irq.requested, HALT_DELAY, 1);
}

bool irq_interrupts_cpu(Gba *gba, unsigned cycles_ago) {
    irq_sync(gba);
    return bits(gba->hw.irq.asserted, CPU_DELAY + cycles_ago, 1);
}

void irq_walk(StateWalk *walk, Irq *irq, Time now) {
    WALK(walk, "requested", irq->requested);
    WALK(walk, "asserted", irq->asserted);
    WALK(walk, "just_raised", irq->just_raised);
    irq->synced = now;
}
