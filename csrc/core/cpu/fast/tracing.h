/* The fast path's part of core/trace/trace.h: it appends to the log, which has room for a whole
 * run.
 *
 * A traced machine runs the form of the handlers that `checks_reads`, so the usual form has no
 * test. To trace every instruction, the machine decodes pages of its own, whose handlers are all
 * PROBE. */
#ifndef CORE_CPU_FAST_TRACING_H
#define CORE_CPU_FAST_TRACING_H

#include "core/bus/prefetcher_sums.h"
#include "core/cpu/alu.h"

/* There is at most one step for each cycle, and one more for each page that the code runs off. */
_Static_assert(HORIZON + HORIZON / 256 < TRACE_ROOM, "a run's steps fit the log");

ASSERT_DISTANCE(PROBE, PROBE_6, TRACE_LONGEST_ROW);

ALWAYS_INLINE bool is_traced(const Runner *run, unsigned need) {
    return run->checks_reads && run->gba->debugger.trace.needs & need;
}

ALWAYS_INLINE Step *log_step(const Runner *run, StepKind kind, u32 address) {
    Step *step = run->gba->debugger.trace.next++;
    step->kind = (u8)kind;
    step->address = address;
    return step;
}

ALWAYS_INLINE u32 traced_address(const Runner *run) {
    return runner_address(run) + run->timing->thumb;
}

/* The current op is about to execute. `plain` is as in a Step. */
ALWAYS_INLINE Outcome op_probe(Runner *run, unsigned plain) {
    const Cpu *cpu = &run->gba->hw.cpu;
    const Op *op = run->op;
    bool passes = LIKELY(op->condition == IF_ALWAYS) || condition_holds(&cpu->flags, op->condition);
    run->prefetches &= !plain;
    u32 time = (u32)runner_now(run), multiplier = plain ? 0 : cpu->r[op->rs % 16];
    u8 plain_cycles = (u8)run->timing->step;
    Step *step = log_step(run, STEP_INSTRUCTION, traced_address(run));
    if (plain)
        step->plain_cycles = plain_cycles;
    step->time = time;
    step->multiplier = multiplier;
    step->passes = passes || plain;
    step->plain = (u8)plain;
    return passes ? PERFORM : NEXT;
}

/* The current op jumps to `op`, in the page at `page`. */
ALWAYS_INLINE void log_jump(const Runner *run, u32 page, const CodeTiming *timing, const Op *op) {
    if (!is_traced(run, TRACE_JUMPS))
        return;
    const Cpu *cpu = &run->gba->hw.cpu;
    u32 target = page + op_index(op) * timing->size + timing->thumb;
    Step *step = log_step(run, STEP_JUMP, traced_address(run));
    step->target = target;
    step->sp = cpu->r[SP];
    step->lr = cpu->r[LR];
    step->mode = cpu->control;
}

ALWAYS_INLINE void log_branch(const Runner *run, const Op *op) {
    log_jump(run, run->gba->hw.cpu.r[PC], run->timing, op);
}

/* A load through the direct map. */
ALWAYS_INLINE void log_read(const Runner *run, u32 address, unsigned size) {
    if (is_traced(run, TRACE_ROM_READS) && address >= ROM_BASE)
        log_step(run, STEP_READ, address)->size = size;
}

/* The jump that was logged last has ended a turn of a busy-wait, and more were skipped. */
ALWAYS_INLINE void log_skipped_turns(const Runner *run, Time turn, Time skipped) {
    if (!skipped || !is_traced(run, TRACE_JUMPS))
        return;
    Step *step = log_step(run, STEP_REPEAT, run->gba->debugger.trace.next[-1].address);
    step->size = (u32)turn;
    step->turns = (u32)(skipped / turn);
}

#endif
