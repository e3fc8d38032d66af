#include "core/cpu/fast/loops/known.h"

#include <stdlib.h>

enum { KNOWN_LOOPS = 12 };

struct KnownLoops {
    const Op *starts[KNOWN_LOOPS], *branches[KNOWN_LOOPS]; /* NULL where there is none */
    unsigned oldest;
    KnownLoop loops[KNOWN_LOOPS];
};

u8 loop_least_gap(const CodeSource *source, const Op *branch) {
    unsigned length = (unsigned)-branch->distance;
    if (length - 1 >= LONGEST_LOOP || branch->condition == IF_ALWAYS)
        return 0;
    Instruction body[LONGEST_LOOP];
    for (unsigned i = 0; i < length; i++)
        body[i] = source_instruction(source, op_index(branch) - length + i);
    LoopPlan plan;
    if (!plan_loop(body, length, &plan))
        return 0;
    /* Where a register holds the counter's stride, this guesses that it is 4. */
    static const u32 fours[ZERO + 1] = {4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4};
    Linears linears;
    find_linears(&plan, fours, &linears);
    i64 stride = (i32)(linears.strides[plan.compared[0]] - linears.strides[plan.compared[1]]);
    /* Setting out takes about as long as so many turns by ops. */
    i64 turns = 4 + 100 / (length + 1), gap = turns * (stride < 0 ? -stride : stride);
    return (u8)MIN((gap + GAP_UNIT - 1) / GAP_UNIT, UINT8_MAX);
}

static bool plan_at(const Runner *run, unsigned length, LoopPlan *plan) {
    unsigned size = run->timing->size;
    Instruction body[LONGEST_LOOP];
    for (unsigned i = 0; i < length; i++) {
        if (run->op[i].kind <= KIND_STEPPER)
            return false;
        decode(bus_peek_opcode(run->gba, runner_address(run) + i * size, size), run->timing->thumb,
               &body[i]);
    }
    return plan_loop(body, length, plan);
}

KnownLoop *known_loop(const Runner *run, const Op *branch) {
    CodeCache *cache = &run->gba->code;
    if (!cache->loops && !(cache->loops = calloc(1, sizeof *cache->loops)))
        return NULL;
    struct KnownLoops *known = cache->loops;
    for (unsigned i = 0; i < KNOWN_LOOPS; i++)
        if (known->branches[i] == branch)
            return &known->loops[i];
    unsigned slot = known->oldest, length = (unsigned)-branch->distance;
    known->branches[slot] = NULL;
    if (!plan_at(run, length, &known->loops[slot].plan))
        return NULL;
    known->starts[slot] = run->op;
    known->branches[slot] = branch;
    known->loops[slot].turn = length;
    known->oldest = (slot + 1) % KNOWN_LOOPS;
    return &known->loops[slot];
}

void known_loops_forget(CodeCache *cache, const Op *first, const Op *end) {
    struct KnownLoops *known = cache->loops;
    for (unsigned i = 0; known && i < KNOWN_LOOPS; i++)
        if ((uintptr_t)known->starts[i] < (uintptr_t)end &&
            (uintptr_t)known->branches[i] >= (uintptr_t)first)
            known->branches[i] = NULL;
}
