#include "core/machine.h"

static void run_event(Gba *gba, Event event) {
    switch (event) {
    case EVENT_DMA: dma_on_deadline(gba); break;
    case EVENT_TIMERS: timers_on_deadline(gba); break;
    case EVENT_DISPLAY: display_on_deadline(gba); break;
    case EVENT_DISPLAY_IRQ: display_on_irq_deadline(gba); break;
    case EVENT_SERIAL: serial_on_deadline(gba); break;
    case EVENT_CPU: cpu_on_deadline(gba); break;
    case EVENT_DEBUG: debug_on_deadline(gba); break;
    default: gba->stops |= GBA_STOP_CYCLE;
    }
}

void scheduler_run_due(Gba *gba) {
    Scheduler *scheduler = &gba->scheduler;
    Time now = gba->hw.now;
    while (scheduler->next <= now) {
        Event event = 0;
        while (scheduler->deadlines[event] != scheduler->next)
            event++;
        gba->hw.now = scheduler->next;
        schedule(scheduler, event, NEVER);
        run_event(gba, event);
    }
    gba->hw.now = now;
}
