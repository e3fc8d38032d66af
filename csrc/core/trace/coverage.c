/* Coverage: how often each straight stretch of code ran, and which bytes of the ROM were read. */
#include <stdlib.h>

#include "core/machine.h"
#include "core/trace/tables.h"

typedef struct {
    GbaTracer tracer;
    const Gba *gba; /* whose ROM moves when it is patched */
    u32 rom_size;
    u8 *reads;           /* a bit for each byte of the ROM */
    HashTable stretches; /* their counts, by start << 32 | end | whether a jump ended it */
    u32 start, end;      /* of the stretch under way, as far as it had come when a run ended */
} Coverage;

ALWAYS_INLINE void count(Coverage *coverage, u32 end, bool jumps, u64 times) {
    u64 *total = hash_value(&coverage->stretches, (u64)coverage->start << 32 | (end & ~1u) | jumps);
    if (LIKELY(total))
        *total += times;
    else
        coverage->tracer.failed = true;
}

ALWAYS_INLINE void count_jump(Coverage *coverage, const Step *jump, u64 times) {
    count(coverage, jump->address + trace_opcode_size(jump->address), true, times);
    coverage->start = jump->target;
}

ALWAYS_INLINE void mark_read(Coverage *coverage, u32 address, u32 size) {
    u32 offset = address % GBA_ROM_LIMIT & (size <= 4 ? 0 - size : ~0u);
    if (LIKELY(size <= 4 && offset < coverage->rom_size)) {
        coverage->reads[offset / 8] |= (u8)(((1u << size) - 1) << offset % 8);
        return;
    }
    for (u32 end = MIN(offset + size, coverage->rom_size); offset < end; offset++)
        coverage->reads[offset / 8] |= (u8)(1 << offset % 8);
}

static void follow(GbaTracer *tracer, Gba *gba, const Step *steps, const Step *end) {
    (void)gba;
    Coverage *coverage = (Coverage *)tracer;
    for (const Step *step = steps; step < end; step++) {
        if (LIKELY(step->kind == STEP_JUMP)) {
            count_jump(coverage, step, 1);
            continue;
        }
        switch (step->kind) {
        case STEP_READ:
            if (area_is_rom(bus_area(step->address)))
                mark_read(coverage, step->address, step->size);
            break;
        case STEP_INTERRUPT:
            count(coverage, step->address, false, 1);
            coverage->start = VECTOR_IRQ;
            break;
        case STEP_REPEAT:
            for (const Step *again = trace_turn_start(steps, step); again < step; again++)
                if (again->kind == STEP_JUMP)
                    count_jump(coverage, again, step->turns);
            break;
        case STEP_REST:
        case STEP_FRAME: coverage->end = step->address; break;
        case STEP_RESTART:
            count(coverage, coverage->end, false, 1);
            coverage->start = coverage->end = step->address;
            break;
        default: break;
        }
    }
}

/* The fast path has the words of literal pools in its ops, and so reports no reads of them. */
static void mark_literals(Coverage *coverage, u32 start, u32 end, bool thumb) {
    unsigned size = thumb ? 2 : 4;
    for (u32 at = start; at < end && at - ROM_BASE + (u64)size <= coverage->rom_size; at += size) {
        Instruction load;
        decode(load_opcode(coverage->gba->rom + (at - ROM_BASE), size), thumb, &load);
        if (load.form == FORM_LOAD && load.rn == PC && load.operand == OPERAND_IMMEDIATE)
            mark_read(coverage,
                      ((at + 2 * size) & ~3u) +
                          (load.descends ? 0 - load.immediate : load.immediate),
                      load.size);
    }
}

static void add_stretch(Coverage *coverage, GbaTable *table, u64 key, u64 times) {
    u32 start = trace_place((u32)(key >> 32)), last = trace_place(((u32)key & ~1u) - 2);
    bool thumb = key >> 32 & 1;
    /* One that is empty, or runs off its memory, is left out. */
    if (last < start || (last >> 24 != start >> 24 && start >> 25 != ROM_BASE >> 25) ||
        ((u32)key & ~1u) <= (u32)(key >> 32))
        return;
    TABLE_ADD_ROW(table, start | thumb, last + 2, key & 1, times);
    mark_literals(coverage, start, last + 2, thumb);
}

static void read_results(GbaTracer *tracer, GbaTable *tables) {
    Coverage *coverage = (Coverage *)tracer;
    const HashTable *stretches = &coverage->stretches;
    for (size_t i = 0; stretches->slots && i <= stretches->mask; i++)
        if (stretches->slots[i].value)
            add_stretch(coverage, &tables[0], stretches->slots[i].key, stretches->slots[i].value);
    add_stretch(coverage, &tables[0], (u64)coverage->start << 32 | (coverage->end & ~1u), 1);

    u32 start = 0;
    bool inside = false;
    for (u32 offset = 0; offset <= coverage->rom_size; offset++) {
        if (offset % 64 == 0 && load64(coverage->reads + offset / 8) == (inside ? ~(u64)0 : 0)) {
            offset += 63;
        } else if ((coverage->reads[offset / 8] >> offset % 8 & 1) != inside) {
            if (inside)
                TABLE_ADD_ROW(&tables[1], ROM_BASE + start, ROM_BASE + offset);
            start = offset;
            inside = !inside;
        }
    }
    if (inside)
        TABLE_ADD_ROW(&tables[1], ROM_BASE + start, ROM_BASE + coverage->rom_size);
}

static void release(GbaTracer *tracer) {
    Coverage *coverage = (Coverage *)tracer;
    free(coverage->stretches.slots);
    free(coverage->reads);
}

GbaTracer *gba_trace_coverage(Gba *gba) {
    Coverage *coverage = calloc(1, sizeof *coverage);
    if (!coverage)
        return NULL;
    coverage->gba = gba;
    coverage->rom_size = gba->rom_size;
    coverage->reads = calloc(gba->rom_size / 64 + 1, sizeof(u64));
    coverage->tracer = (GbaTracer){.needs = TRACE_JUMPS | TRACE_ROM_READS,
                                   .follow = follow,
                                   .read = read_results,
                                   .release = release,
                                   .failed = !coverage->reads};
    return trace_add(gba, &coverage->tracer);
}
