/* Part of gba.h: tracers, which follow the instructions that go by. They change no digest. */
#ifndef GBA_TRACE_H
#define GBA_TRACE_H

/* It belongs to its machine, and lasts until gba_tracer_free or gba_free. Each of the functions
 * that make one returns NULL when memory runs out. */
typedef struct GbaTracer GbaTracer;

void gba_tracer_free(Gba *gba, GbaTracer *tracer);
/* The machine's tracer with this number, or NULL. A machine never uses a number twice. */
GbaTracer *gba_tracer_find(Gba *gba, uint64_t number);
uint64_t gba_tracer_number(const GbaTracer *tracer);

/* A tracer's results are tables whose rows are uint64_t. Each maker lists its columns. */
typedef struct {
    uint64_t *cells;
    size_t count, capacity;
    bool failed; /* memory ran out */
} GbaTable;

enum { GBA_TRACER_TABLES = 4 };

/* The results so far. The caller frees each table's cells, also on false: out of memory. */
bool gba_tracer_read(GbaTracer *tracer, GbaTable tables[GBA_TRACER_TABLES]);

/* ---- Profiles ---- */

/* A function is known by its address, outside any mirror. These stand for what has none. */
enum {
    GBA_FUNCTION_UNKNOWN = 0x01000000,
    GBA_FUNCTION_INTERRUPT,
    GBA_FUNCTION_BIOS_CALL = 0x01000100, /* plus the call's number */
};

/* The code from `start` up to the next span is of `function`, or of no known one if that is 0. */
typedef struct {
    uint32_t start, function;
} GbaFunctionSpan;

/* A function that is under way, and the state of its caller once it has returned. */
typedef struct {
    uint32_t function, returns_to, sp, mode;
} GbaActivation;

/* `spans` ascend, and `stack` begins with the outermost function. The tables are:
 *   the call tree, parents first, from a root at 0: parent, function, calls, cycles, least cycles
 *   the instructions: address, count, cycles, least cycles
 *   the frames: cycles, halted cycles
 *   one row: halted cycles, DMA's cycles
 * The least cycles are those that the same instructions take without wait states. */
GbaTracer *gba_trace_profile(Gba *gba, const GbaFunctionSpan *spans, size_t span_count,
                             const GbaActivation *stack, size_t depth);

/* ---- Others ---- */

/* The tables are:
 *   straight stretches of code: start (odd in Thumb), end, whether a jump ended it, count
 *   the stretches of the ROM that were read as data: start, end */
GbaTracer *gba_trace_coverage(Gba *gba);

/* The first table has the cycle at which each instruction began. */
GbaTracer *gba_trace_instructions(Gba *gba);

typedef enum {
    GBA_MOMENT_HALT,
    GBA_MOMENT_DMA,       /* `value`: the channel */
    GBA_MOMENT_INTERRUPT, /* until it returns; `value`: IE & IF */
    GBA_MOMENT_WRITE,     /* to an I/O register, by a GBA_SOURCE_* or a DMA channel */
} GbaMomentKind;

/* The tables are:
 *   the moments: GbaMomentKind, first cycle, end, pc, address, value, size, source
 *   one row: how many cycles past line 0 the beam is at cycle 0 */
GbaTracer *gba_trace_timeline(Gba *gba);

#endif
