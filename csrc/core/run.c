/* The run loop: gives the bus to the CPU or to DMA, and lets time pass while both rest. */
#include "core/cpu/fast/fast.h"
#include "core/machine.h"

/* A halt begins this many cycles after its write, and lasts this many at least (NanoBoyAdvance's
 * haltcnt test). */
enum { SLEEP_DELAY = 1, SHORTEST_SLEEP = 2 };

void machine_set_sleep(Gba *gba, Sleep sleep) {
    Cpu *cpu = &gba->hw.cpu;
    bool clock_changes = (cpu->sleep == STOPPED) != (sleep == STOPPED);
    if (clock_changes)
        timers_sync(gba);
    if (cpu->sleep && !sleep)
        gba->debugger.checks.woke_at = gba->hw.now;
    cpu->sleep = (u8)sleep;
    cpu->sleeps_from = sleep ? gba->hw.now + SLEEP_DELAY : 0;
    if (clock_changes)
        timers_schedule(gba);
}

void machine_settle(Gba *gba) {
    display_catch_up(gba, gba->hw.now);
    timers_sync(gba);
    apu_sync(gba);
    irq_sync(&gba->hw.irq, gba->hw.now);
}

static void sleep_until_next_change(Gba *gba) {
    Hardware *hw = &gba->hw;
    Time began = hw->now;
    Time wakes_at = irq_halt_ends_at(gba, MAX(hw->now, hw->cpu.sleeps_from + SHORTEST_SLEEP));
    hw->now = MIN(wakes_at, gba->scheduler.next);
    if (wakes_at < gba->scheduler.next)
        machine_set_sleep(gba, AWAKE);
    if (UNLIKELY(gba->debugger.trace.needs))
        trace_on_pause(gba, STEP_HALT, began);
}

/* The CPU's internal cycles need no bus, and go on meanwhile. */
static void run_dma(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    bool cpu_works = cpu->stage == STAGE_INTERNAL && cpu->progress.internal_until > gba->hw.now;
    if (cpu_works)
        schedule(&gba->scheduler, EVENT_CPU, cpu->progress.internal_until);
    Time began = gba->hw.now;
    dma_run(gba);
    if (UNLIKELY(gba->debugger.trace.needs))
        trace_on_pause(gba, STEP_DMA, began);
    if (cpu_works)
        schedule(&gba->scheduler, EVENT_CPU, NEVER);
}

/* Between two instructions. False if the run ends here. */
static bool run_instructions(Gba *gba, bool only_one, bool *ran_fast) {
    if (UNLIKELY(gba->debugger.watches_code) && !gba->announced) {
        gba->announced = true;
        debug_on_execute(gba, gba->hw.cpu.r[PC]);
    }
    if (only_one && gba->executed)
        gba->stops |= GBA_STOP_INSTRUCTION;
    if (gba->stops)
        return false;
    gba->announced = false;
    gba->executed = true;
    if (UNLIKELY(gba->debugger.trace.needs)) {
        trace_on_execute(gba);
        if (gba->debugger.trace.needs & TRACE_EXACT) { /* the fast path would only decline */
            cpu_step(gba);
            return true;
        }
    }
    /* The fast path ends at an instruction that it cannot run, so it is not asked twice. */
    *ran_fast = !*ran_fast && !only_one && fast_run(gba);
    if (!*ran_fast)
        cpu_step(gba);
    return true;
}

static void run(Gba *gba, bool only_one) {
    Hardware *hw = &gba->hw;
    for (bool ran_fast = false;;) {
        machine_run_due_events(gba);
        if (hw->cpu.stage == STAGE_EXECUTE) {
            if (!run_instructions(gba, only_one, &ran_fast))
                break;
            continue;
        }
        ran_fast = false;
        bool cpu_waits = dma_wants_bus(&hw->dma) || (hw->cpu.stalled && hw->cpu.sleep);
        if (!cpu_waits)
            cpu_step(gba);
        else if (gba->stops)
            break;
        else if (dma_wants_bus(&hw->dma))
            run_dma(gba);
        else
            sleep_until_next_change(gba);
    }
}

unsigned gba_run(Gba *gba, uint64_t until, unsigned flags) {
    if (until <= (u64)gba->hw.now)
        return GBA_STOP_CYCLE;
    /* An instruction that is under way, or a halt, counts as the one. */
    if (!(flags & GBA_RUN_RESUME))
        gba->executed = gba->hw.cpu.stage != STAGE_EXECUTE;
    schedule(&gba->scheduler, EVENT_HOST, (Time)MIN(until, NEVER));
    gba->render = flags & GBA_RUN_DRAW;
    gba->stops = 0;
    if (gba->debugger.trace.needs)
        trace_run_begins(gba);
    run(gba, flags & GBA_RUN_INSTRUCTION);
    if (gba->debugger.trace.needs)
        trace_run_ends(gba);
    schedule(&gba->scheduler, EVENT_HOST, NEVER);
    machine_settle(gba);
    return gba->stops;
}
