/* What loops.c and memory.c share. */
#ifndef CORE_CPU_FAST_LOOPS_TURNS_H
#define CORE_CPU_FAST_LOOPS_TURNS_H

#include "core/cpu/fast/loops/columns.h"
#include "core/cpu/fast/op.h"

/* The memory that an instruction reaches, in all the turns. */
typedef struct {
    u8 *first; /* in the first turn */
    i64 stride;
    u8 *low, *end;
    unsigned area;
} Reach;

/* The turns that are about to run. */
typedef struct {
    Gba *gba;
    const LoopPlan *plan;
    const Op *branch;
    size_t count;
    size_t height; /* of a column */
    Linears linears;
    u32 stored_areas; /* a bit for each */
    Reach reaches[MOST_COSTS];
    _Alignas(32) u32 columns[MOST_COLUMNS * MOST_TURNS];
} Turns;

static inline u32 linear_in_turn(const Turns *turns, unsigned index, size_t turn) {
    return turns->linears.starts[index] + (u32)turn * turns->linears.strides[index];
}

/* Fills in the reach of each access but the gathers. False unless all are plain memory. */
bool find_reaches(Turns *turns);
void load_column(const Turns *turns, LoopStep step, u32 *restrict to);
/* Fills in its reach too. False unless that is plain memory. */
bool gather_column(Turns *turns, LoopStep step, u32 *restrict to);
/* Whether the turns give what they would one by one. It needs every reach. */
bool keeps_order(const Turns *turns);
/* With `skipped`, also the turns of a copy or fill before the one that `turns` has. */
void store_turns(const Turns *turns, bool skipped);

#endif
