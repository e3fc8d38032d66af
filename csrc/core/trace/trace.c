#include <stdlib.h>

#include "core/cpu/alu.h"
#include "core/machine.h"
#include "core/trace/tables.h"

enum { BATCH = 256, LOG_SIZE = BATCH + TRACE_ROOM };

static void hand_over(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    for (GbaTracer *tracer = trace->tracers; tracer; tracer = tracer->next)
        if (!tracer->failed)
            tracer->follow(tracer, gba, trace->log, trace->next);
    trace->next = trace->log;
}

ALWAYS_INLINE void append(Gba *gba, Step step) {
    Trace *trace = &gba->debugger.trace;
    *trace->next++ = step;
    if (trace->next - trace->log >= BATCH || trace->needs & TRACE_EXACT)
        hand_over(gba);
}

/* The first instruction that may still jump. */
ALWAYS_INLINE u32 position(const Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    bool jumped = cpu->stage > STAGE_REFILL_FIRST;
    return (jumped ? cpu_next_address(cpu) : cpu->r[PC]) | cpu_is_thumb(cpu);
}

ALWAYS_INLINE Step step_here(const Gba *gba, StepKind kind) {
    return (Step){.kind = (u8)kind, .address = position(gba), .time = (u32)gba->hw.now};
}

/* ---- Hooks ---- */

void trace_run_begins(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    if (trace->rested_at == gba->hw.now && trace->rested_before == position(gba))
        return;
    const Cpu *cpu = &gba->hw.cpu;
    trace->enters_interrupt =
        cpu->stage == STAGE_REFILL_FIRST && cpu->progress.target == VECTOR_IRQ;
    trace->rested_at = gba->hw.now;
    trace->rested_before = position(gba);
    append(gba, step_here(gba, STEP_RESTART));
}

void trace_run_ends(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    Step rest = step_here(gba, gba->stops & GBA_STOP_FRAME ? STEP_FRAME : STEP_REST);
    rest.passes = gba->hw.cpu.stage == STAGE_EXECUTE;
    *trace->next++ = rest;
    hand_over(gba);
    trace->rested_at = gba->hw.now;
    trace->rested_before = rest.address;
}

void trace_on_execute(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    const Cpu *cpu = &gba->hw.cpu;
    if (trace->needs & TRACE_INSTRUCTIONS) {
        Instruction *instruction = &trace->instruction;
        decode(cpu->opcodes[0], cpu_is_thumb(cpu) && !cpu->decoded_as_arm, instruction);
        Step step = step_here(gba, STEP_INSTRUCTION);
        step.passes = condition_holds(&cpu->flags, instruction->condition);
        step.multiplier = cpu->r[instruction->rs % 16];
        append(gba, step);
    } else if (trace->next - trace->log >= BATCH) {
        hand_over(gba);
    }
}

void trace_on_jump(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    const Checks *noted = &gba->debugger.checks;
    Trace *trace = &gba->debugger.trace;
    if (!trace->enters_interrupt)
        append(gba, (Step){.kind = STEP_JUMP,
                           .mode = cpu->control,
                           .address = noted->jumped_from | noted->jumped_from_thumb,
                           .target = noted->jumped_to | cpu_is_thumb(cpu),
                           .sp = cpu->r[SP],
                           .lr = cpu->r[LR]});
    trace->enters_interrupt = false;
}

void trace_on_interrupt(Gba *gba) {
    const Cpu *cpu = &gba->hw.cpu;
    gba->debugger.trace.enters_interrupt = true;
    append(gba, (Step){.kind = STEP_INTERRUPT,
                       .mode = cpu->control,
                       .address = cpu->r[PC] | cpu_is_thumb(cpu),
                       .time = (u32)gba->hw.now,
                       .sp = cpu->r[SP],
                       .sources = IO(gba, IE) & IO(gba, IF)});
}

void trace_on_access(Gba *gba, StepKind kind, u32 address, u32 size, u32 value, unsigned master) {
    unsigned needs = gba->debugger.trace.needs;
    if (needs & TRACE_EXACT ||
        (needs & TRACE_ROM_READS && kind == STEP_READ && area_is_rom(bus_area(address))))
        append(gba, (Step){.kind = (u8)kind,
                           .master = (u8)master,
                           .address = address,
                           .time = (u32)gba->hw.now,
                           .size = size,
                           .value = value});
}

void trace_on_pause(Gba *gba, StepKind kind, Time began) {
    append(gba, (Step){.kind = (u8)kind,
                       .master = gba->hw.dma.current,
                       .time = (u32)began,
                       .size = (u32)(gba->hw.now - began)});
}

/* ---- Tracers ---- */

static void gather_needs(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    unsigned old = trace->needs;
    trace->needs = 0;
    for (const GbaTracer *tracer = trace->tracers; tracer; tracer = tracer->next)
        trace->needs |= tracer->needs | TRACE_JUMPS;
    if (!trace->needs) {
        free(trace->log);
        trace->log = trace->next = NULL;
    }
    if (trace->needs != old)
        machine_watches_changed(gba, true);
}

static void destroy(GbaTracer *tracer) {
    tracer->release(tracer);
    free(tracer);
}

GbaTracer *trace_add(Gba *gba, GbaTracer *tracer) {
    Trace *trace = &gba->debugger.trace;
    if (!tracer)
        return NULL;
    if (!trace->log)
        trace->log = trace->next = malloc(LOG_SIZE * sizeof *trace->log);
    if (!trace->log || tracer->failed) {
        destroy(tracer);
        gather_needs(gba);
        return NULL;
    }
    if (!trace->tracers)
        trace->rested_at = -1;
    trace_run_begins(gba); /* the others must not take this tracer's start for a restart */
    hand_over(gba);
    Step start = step_here(gba, STEP_RESTART);
    tracer->follow(tracer, gba, &start, &start + 1);
    tracer->number = ++trace->numbers;
    tracer->next = trace->tracers;
    trace->tracers = tracer;
    gather_needs(gba);
    return tracer;
}

void gba_tracer_free(Gba *gba, GbaTracer *tracer) {
    GbaTracer **link = &gba->debugger.trace.tracers;
    while (*link != tracer)
        link = &(*link)->next;
    *link = tracer->next;
    destroy(tracer);
    gather_needs(gba);
}

void trace_free(Gba *gba) {
    Trace *trace = &gba->debugger.trace;
    for (GbaTracer *tracer; (tracer = trace->tracers); destroy(tracer))
        trace->tracers = tracer->next;
    free(trace->log);
}

GbaTracer *gba_tracer_find(Gba *gba, uint64_t number) {
    GbaTracer *tracer = gba->debugger.trace.tracers;
    while (tracer && tracer->number != number)
        tracer = tracer->next;
    return tracer;
}

uint64_t gba_tracer_number(const GbaTracer *tracer) {
    return tracer->number;
}

bool gba_tracer_read(GbaTracer *tracer, GbaTable tables[GBA_TRACER_TABLES]) {
    memset(tables, 0, GBA_TRACER_TABLES * sizeof *tables);
    bool failed = tracer->failed;
    if (!failed)
        tracer->read(tracer, tables);
    for (unsigned i = 0; i < GBA_TRACER_TABLES; i++)
        failed |= tables[i].failed;
    return !failed;
}
