/* An event that only raises an interrupt changes nothing that an op can see, but for I/O. So the op
 * in which it falls runs whole, the event follows, and the op's length then tells whether the CPU
 * would have seen the interrupt in time. cpu/step.c defines when the CPU looks. */
#include "core/cpu/fast/interrupts.h"

#include "core/cpu/fast/ops.h"
#include "core/cpu/fast/slow_path.h"

/* More cycles than it takes to wake from a halt, or to enter the interrupt's vector. */
enum { MARGIN = 16 };

/* When an instruction looked at the CPU's interrupt input for the last two times. */
typedef struct {
    Time retire; /* decides whether an interrupt follows the instruction */
    Time fetch;  /* as it began its last fetch */
} Looks;

/* The next event that may do more than raise an interrupt. */
static Time next_disturbance(const Gba *gba) {
    const Scheduler *scheduler = &gba->scheduler;
    Time next = MIN(scheduler->deadlines[EVENT_DMA], scheduler->deadlines[EVENT_DISPLAY]);
    if (gba->dma_listeners.feeding[0] | gba->dma_listeners.feeding[1])
        next = MIN(next, scheduler->deadlines[EVENT_TIMERS]);
    return MIN(next, scheduler->next_rare);
}

/* When the CPU's input rises, if the interrupt was asserted at the controller's last change. */
static Time arrival_of_interrupt(const Gba *gba) {
    bool comes = gba->hw.irq.asserted & 1 && !(gba->hw.cpu.control & PSR_NO_IRQ);
    return comes ? gba->hw.irq.synced + IRQ_CPU_DELAY : NEVER;
}

static void run_events(Gba *gba, Time until, Time *arrival) {
    while (gba->scheduler.next <= until) {
        gba->hw.now = gba->scheduler.next;
        scheduler_run_due(gba);
        *arrival = MIN(*arrival, arrival_of_interrupt(gba));
    }
}

/* A halt holds up the BIOS's next instruction. If that is a jump, it makes no difference whether it
 * waits before or after setting its registers. False unless the display is about to end the halt.
 */
static bool sleep_until_interrupt(Runner *run, Time disturbance, Time *arrival) {
    Gba *gba = run->gba;
    Time now = runner_now(run), raised_at = gba->scheduler.deadlines[EVENT_DISPLAY_IRQ];
    bool only_jumps = run->op->kind == KIND_FIXED_CALL || run->op->kind == KIND_RETURN;
    if (gba->hw.cpu.sleep != HALTED || !only_jumps || run->op->condition != IF_ALWAYS ||
        raised_at != gba->scheduler.next || raised_at <= now || IO(gba, IE) & IO(gba, IF) ||
        now - gba->hw.irq.synced < IRQ_LINE_LENGTH ||
        raised_at + MARGIN + run->op->worst + MARGIN >= disturbance ||
        !(display_irqs_at(gba, raised_at) & IO(gba, IE)))
        return false;
    run_events(gba, raised_at, arrival);
    Time wakes_at = irq_halt_ends_at(gba, raised_at);
    run_events(gba, wakes_at, arrival);
    gba->hw.now = wakes_at;
    machine_set_sleep(gba, AWAKE);
    run->origin += wakes_at - now;
    return true;
}

/* Whether find_looks knows the op's cycles, and it leaves the interrupt's masks alone. */
static bool may_run_late(const Runner *run) {
    const Op *op = run->op;
    if (op->kind <= KIND_PAGE_END || run->timing->drains)
        return false;
    if (op->kind < KIND_MSR)
        return true;
    if (op->kind == KIND_STM)
        return lowest_address(run) >> 24 == AREA_IWRAM;
    if (op_branches(op))
        return !(run->timing->prefetches && op->distance == HEAD_DISTANCE);
    return op->kind != KIND_MSR && op->kind != KIND_RESUME && op->kind != KIND_SWI &&
           op->kind != KIND_SWP;
}

/* Runs the current op alone. IF may be out of date meanwhile, so it leaves the direct map. */
static bool run_late(Runner *run) {
    u32(*units)[256] = run->gba->fast.reads.units;
    u32 bytes = units[0][AREA_IO];
    units[0][AREA_IO] = units[1][AREA_IO] = units[2][AREA_IO] = 0;
    move_deadline(run, runner_now(run));
    bool exits_in_jump = dispatch_one(run->gba);
    for (unsigned shift = 0; shift < 3; shift++)
        units[shift][AREA_IO] = bytes >> shift;
    return exits_in_jump;
}

/* Call after `op`, which began at `began`, with the looks of the one before it. */
static Looks find_looks(const Runner *run, const Op *op, bool jumped, Time began, Looks before) {
    const CodeTiming *timing = run->timing;
    Time now = runner_now(run);
    if (jumped)
        return (Looks){now - 2 * timing->step, now - timing->step};
    Time fetch = now - runner_last_fetch(run, op, now - began);
    Time retire = fetch == began                          ? before.fetch
                  : op_stores(op) && op->kind != KIND_STM ? began
                                                          : fetch - 1;
    return (Looks){retire, fetch};
}

static Outcome take_interrupt(Runner *run) {
    Cpu *cpu = &run->gba->hw.cpu;
    settle_carry(run->gba);
    cpu_set_thumb(cpu, run->timing->thumb);
    cpu_enter_exception(cpu, MODE_IRQ, runner_address(run) + 4);
    return slow_jump(run, VECTOR_IRQ);
}

static Outcome run_on(Runner *run) {
    Gba *gba = run->gba;
    gba->hw.now = runner_now(run);
    machine_run_due_events(gba);
    move_deadline(run, MIN(gba->scheduler.next, gba->hw.now + HORIZON));
    gba->fast_run.probe.branch = gba->fast_run.declined_loop = NULL;
    return CHECK_DEADLINE;
}

Outcome run_past_deadline(Runner *run) {
    Gba *gba = run->gba;
    Cpu *cpu = &gba->hw.cpu;
    if (runner_time(run) + run->op->worst <= 0 || debug_follows_interrupts(&gba->debugger) ||
        !machine_takes_shortcut(gba, GBA_SHORTCUT_INTERRUPTS))
        return EXIT;
    run->prefetches = run->timing->prefetches;
    Time disturbance = next_disturbance(gba), arrival = arrival_of_interrupt(gba);
    if (cpu->sleep && !sleep_until_interrupt(run, disturbance, &arrival))
        return EXIT;
    Looks looks = {0};
    for (Time began;
         (began = runner_now(run)) + run->op->worst + MARGIN < disturbance && may_run_late(run);) {
        const Op *op = run->op;
        run_events(gba, began, &arrival);
        bool jumps = op_jumps(op) && condition_holds(&cpu->flags, op->condition);
        if (run_late(run))
            return EXIT_IN_JUMP;
        run->prefetches = run->timing->prefetches;
        if (runner_now(run) == began)
            break;
        looks = find_looks(run, op, jumps, began, looks);
        run_events(gba, runner_now(run), &arrival);
        if (arrival == NEVER)
            return run_on(run);
        if (looks.retire >= arrival)
            return take_interrupt(run) == EXIT_IN_JUMP ? EXIT_IN_JUMP : run_on(run);
    }
    cpu->sees_irq = looks.fetch >= arrival;
    return EXIT;
}
