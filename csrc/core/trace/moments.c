/* Two tracers that list when things happened: instructions, and all that a timeline shows. */
#include <stdlib.h>

#include "core/machine.h"
#include "core/trace/tables.h"

enum { START_COLUMN = 1, END_COLUMN = 2, MOST_NESTED = 16 };

typedef struct {
    GbaTracer tracer;
    GbaTable table;
    /* While DMA has the bus: its latest channel, and when that and the one before it ended. */
    unsigned channel;
    Time channel_ended, earlier_ended;
    size_t first_dma_row; /* of this taking of the bus, plus 1; 0 before there is one */
    struct {
        size_t row;
        u32 returns_to, sp;
    } interrupts[MOST_NESTED]; /* that have not returned */
    unsigned nested;
} Moments;

static Time time_of(const Gba *gba, const Step *step) {
    return gba->hw.now - (u32)((u32)gba->hw.now - step->time);
}

static void follow_instructions(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end) {
    GbaTable *table = &((Moments *)tracer)->table;
    for (const Step *step = steps; step < end; step++) {
        if (step->kind == STEP_INSTRUCTION) {
            u64 time = (u64)time_of(gba, step);
            if (!table->count || table->cells[table->count - 1] != time)
                table_append(table, &time, 1);
            for (unsigned i = 1; i <= step->plain; i++)
                TABLE_ADD_ROW(table, time + i * step->plain_cycles);
        } else if (step->kind == STEP_REPEAT) {
            size_t length = 0;
            for (const Step *again = trace_turn_start(steps, step); again < step; again++)
                length += again->kind == STEP_INSTRUCTION;
            for (size_t left = length * step->turns; left && !table->failed; left--)
                TABLE_ADD_ROW(table, table->cells[table->count - length] + step->size);
        } else if ((step->kind == STEP_REST || step->kind == STEP_FRAME) && step->passes) {
            /* The fast path also reports an instruction that it then leaves to the stepper. */
            table->count -=
                table->count && table->cells[table->count - 1] == (u64)time_of(gba, step);
        }
    }
}

static void add(Moments *moments, GbaMomentKind kind, Time began, Time ends, u32 value) {
    TABLE_ADD_ROW(&moments->table, kind, (u64)began, (u64)ends, 0, 0, value, 0, 0);
}

/* An interrupt lasts at least until now. */
static void prolong_interrupts(Moments *moments, const Gba *gba) {
    for (unsigned i = 0; i < moments->nested && !moments->table.failed; i++)
        moments->table.cells[moments->interrupts[i].row + END_COLUMN] = (u64)gba->hw.now;
}

static void end_channel(Moments *moments, Time ends) {
    if (!moments->first_dma_row)
        moments->first_dma_row = moments->table.count + 1;
    add(moments, GBA_MOMENT_DMA, moments->earlier_ended, ends, moments->channel);
    moments->earlier_ended = ends;
}

/* Only now is it known when the first channel began. */
static void end_dma(Moments *moments, Gba *gba, const Step *step) {
    moments->channel = step->master;
    end_channel(moments, gba->hw.now);
    if (!moments->table.failed)
        moments->table.cells[moments->first_dma_row - 1 + START_COLUMN] = (u64)time_of(gba, step);
    moments->first_dma_row = 0;
    moments->channel_ended = 0;
}

static void follow_write(Moments *moments, Gba *gba, const Step *step) {
    Time now = gba->hw.now;
    if (step->master != MASTER_CPU) {
        if (moments->channel_ended && step->master != moments->channel)
            end_channel(moments, moments->channel_ended);
        moments->channel = step->master;
        moments->channel_ended = now;
    }
    u32 pc = gba->hw.cpu.r[PC];
    bool by_bios = step->master == MASTER_CPU && pc < GBA_BIOS_SIZE;
    if (step->address - IO_BASE < IO_SIZE)
        TABLE_ADD_ROW(&moments->table, GBA_MOMENT_WRITE, (u64)now - 1, (u64)now, pc,
                      step->address & (0 - step->size), step->value, step->size,
                      by_bios ? GBA_SOURCE_BIOS : step->master);
}

static void follow_timeline(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end) {
    Moments *moments = (Moments *)tracer;
    Time now = gba->hw.now;
    for (const Step *step = steps; step < end; step++) {
        switch (step->kind) {
        case STEP_WRITE: follow_write(moments, gba, step); break;
        case STEP_HALT: add(moments, GBA_MOMENT_HALT, time_of(gba, step), now, 0); break;
        case STEP_DMA: end_dma(moments, gba, step); break;
        case STEP_INTERRUPT:
            if (moments->nested < MOST_NESTED) {
                moments->interrupts[moments->nested].row = moments->table.count;
                moments->interrupts[moments->nested].returns_to = step->address;
                moments->interrupts[moments->nested++].sp = step->sp;
            }
            TABLE_ADD_ROW(&moments->table, GBA_MOMENT_INTERRUPT, (u64)now, (u64)now,
                          step->address & ~1u, 0, step->sources, 0, GBA_SOURCE_HARDWARE);
            break;
        case STEP_JUMP:
            for (unsigned i = moments->nested; i-- > 0;) {
                if (step->target == moments->interrupts[i].returns_to &&
                    step->sp == moments->interrupts[i].sp) {
                    prolong_interrupts(moments, gba);
                    moments->nested = i;
                    break;
                }
            }
            break;
        case STEP_REST:
        case STEP_FRAME: prolong_interrupts(moments, gba); break;
        case STEP_RESTART: moments->nested = 0; break;
        default: break;
        }
    }
}

static void read_results(GbaTracer *tracer, GbaTable *tables) {
    table_copy(&tables[0], &((Moments *)tracer)->table);
    TABLE_ADD_ROW(&tables[1], display_position(0));
}

static void release(GbaTracer *tracer) {
    free(((Moments *)tracer)->table.cells);
}

static GbaTracer *add_moments(Gba *gba, GbaTracer tracer) {
    Moments *moments = calloc(1, sizeof *moments);
    if (!moments)
        return NULL;
    moments->tracer = tracer;
    moments->tracer.read = read_results;
    moments->tracer.release = release;
    return trace_add(gba, &moments->tracer);
}

GbaTracer *gba_trace_instructions(Gba *gba) {
    return add_moments(gba,
                       (GbaTracer){.needs = TRACE_INSTRUCTIONS, .follow = follow_instructions});
}

GbaTracer *gba_trace_timeline(Gba *gba) {
    return add_moments(gba, (GbaTracer){.needs = TRACE_EXACT, .follow = follow_timeline});
}
