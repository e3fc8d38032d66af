/* The one seam for all that watches instructions go by.
 *
 * The CPU and the bus append steps to a log, and tracers are handed that log in batches. A tracer
 * says what it needs, and a machine without any runs the same code as if there were no seam. */
#ifndef CORE_TRACE_TRACE_H
#define CORE_TRACE_TRACE_H

#include "core/cpu/instruction.h"

/* What a tracer needs, from the cheapest to the dearest. It may be given more. */
enum {
    TRACE_JUMPS = 1 << 0, /* with the kinds of step from STEP_INTERRUPT on */
    TRACE_ROM_READS = 1 << 1,
    TRACE_INSTRUCTIONS = 1 << 2,
    /* Only the exact stepper runs, DMA moves single units, and every access is a step. Each step is
     * handed over at once, so a tracer can look at the machine as it is then. */
    TRACE_EXACT = 1 << 3,
};

/* The steps that one run of the fast path may log. */
enum { TRACE_ROOM = 0x10000 };
/* The most `plain` instructions in a step. */
enum { TRACE_LONGEST_ROW = 6 };

/* An address of code has bit 0 set in Thumb state. */
typedef enum {
    /* The instruction at `address` begins at `time`, and `passes` if its condition holds. Unless
     * the trace is exact, it may be reported twice with the same time. If `plain` is not 0, that
     * many instructions, which take only a fetch of `plain_cycles`, begin there, and the rest is
     * about the one after them. */
    STEP_INSTRUCTION,
    STEP_JUMP, /* from `address` to `target`; `sp`, `lr` and `mode` are those after it */
    /* `size` bytes at `address`. An exact trace also has `value`, `master` and `time`, at the
     * access's end. A read of a literal pool is reported only by an exact trace. */
    STEP_READ,
    STEP_WRITE,
    /* It takes the place of the instruction at `address`, and of a STEP_JUMP. `sp` and `mode` are
     * those before it, and `sources` is IE & IF. */
    STEP_INTERRUPT,
    /* A busy-wait was skipped: the steps since the previous jump from `address`, which took `size`
     * cycles, happened `turns` more times. */
    STEP_REPEAT,
    STEP_DMA, /* had the bus for `size` cycles from `time` on; `master` was the last channel */
    STEP_HALT,
    /* A run ends at `time`, before the code at `address`, which `passes` if it is about to begin.
     */
    STEP_REST,
    STEP_FRAME, /* ... and so does a frame */
    /* The host has put the machine elsewhere: it goes on at `address` and `time`. A tracer's first
     * step is one of these. */
    STEP_RESTART,
} StepKind;

typedef struct {
    u8 kind, passes;
    union {
        u8 mode, plain_cycles;
    };
    union {
        u8 master, plain;
    };
    u32 address;
    union {
        u32 time; /* the low bits of hw.now */
        u32 target, turns;
    };
    union {
        u32 multiplier; /* if the instruction multiplies */
        u32 sp, size;
    };
    union {
        u32 lr, value, sources;
    };
} Step;

/* The first member of each kind of tracer. */
struct GbaTracer {
    unsigned needs;
    void (*follow)(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end);
    void (*read)(GbaTracer *tracer, GbaTable *tables);
    void (*release)(GbaTracer *tracer); /* frees all but the tracer itself */
    bool failed;                        /* memory ran out, so its results are incomplete */
    u64 number;
    GbaTracer *next;
};

typedef struct {
    unsigned needs; /* of all tracers; 0 without any */
    Step *log, *next;
    GbaTracer *tracers;
    u64 numbers;
    bool enters_interrupt; /* the stepper's next jump is to the vector */
    u32 rested_before;     /* where and when the last run ended */
    Time rested_at;
    Instruction instruction; /* in an exact trace, that of the latest STEP_INSTRUCTION */
} Trace;

/* Takes over a tracer from calloc, which may be NULL. It is freed if this returns NULL. */
GbaTracer *trace_add(Gba *gba, GbaTracer *tracer);
void trace_free(Gba *gba);

/* ---- Hooks, to call while `needs` is not 0. The fast path's are in cpu/fast/tracing.h ---- */

void trace_run_begins(Gba *gba);
void trace_run_ends(Gba *gba);
/* Before the stepper or the fast path executes. It makes room for one run of the fast path, which
 * must not go on past its HORIZON without coming back here. */
void trace_on_execute(Gba *gba);
void trace_on_jump(Gba *gba);
void trace_on_interrupt(Gba *gba);
void trace_on_access(Gba *gba, StepKind kind, u32 address, u32 size, u32 value, unsigned master);
/* STEP_DMA or STEP_HALT, from `began` until now. */
void trace_on_pause(Gba *gba, StepKind kind, Time began);

/* ---- For tracers ---- */

/* The same code outside any mirror, and without the Thumb bit. */
static inline u32 trace_place(u32 address) {
    static const u32 masks[16] = {0x00003FFE, 0x00003FFE, 0x0203FFFE, 0x03007FFE,
                                  0x040003FE, 0x050003FE, 0x0601FFFE, 0x070003FE,
                                  0x09FFFFFE, 0x09FFFFFE, 0x09FFFFFE, 0x09FFFFFE,
                                  0x09FFFFFE, 0x09FFFFFE, 0x0E00FFFE, 0x0E00FFFE};
    return address & masks[address >> 24 & 15];
}

static inline u32 trace_opcode_size(u32 address) {
    return address & 1 ? 2 : 4;
}

/* The first of the steps that a STEP_REPEAT repeats. They are in the same batch. */
static inline const Step *trace_turn_start(const Step *first, const Step *repeat) {
    const Step *step = repeat - 1; /* the jump that ends the turn */
    while (step > first && !((step[-1].kind == STEP_JUMP || step[-1].kind == STEP_REPEAT) &&
                             step[-1].address == repeat->address))
        step--;
    return step;
}

#endif
