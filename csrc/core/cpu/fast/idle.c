#include "core/cpu/fast/idle.h"

#include "core/cpu/dataflow.h"

/* A loop that counts or searches reads a register that its previous turn wrote. A wait does not. */
bool idle_loop_is_likely(const CodeSource *source, const Op *branch) {
    if (branch->distance > 0 || branch->distance <= -LONGEST_WAIT_LOOP)
        return false;
    u32 inputs = 0, written = 0;
    for (unsigned index = op_index(branch) + branch->distance; index < op_index(branch); index++) {
        Instruction instruction = source_instruction(source, index);
        Dataflow flow = dataflow_of(&instruction);
        bool leaves = instruction.form == FORM_BRANCH && instruction.condition == IF_ALWAYS;
        if (!flow.is_pure || leaves)
            return false;
        inputs |= flow.reads & ~written;
        written |= flow.writes;
    }
    return !(inputs & written);
}

static bool is_unchanged(const IdleProbe *probe, const Cpu *cpu) {
    const Flags *then = &probe->flags, *now = &cpu->flags;
    u32 changes = 0;
    for (unsigned i = 0; i < COUNT_OF(probe->r); i++)
        changes |= probe->r[i] ^ cpu->r[i];
    return !changes && then->n == now->n && then->z == now->z && then->c == now->c &&
           then->v == now->v;
}

bool idle_probe_repeats(IdleProbe *probe, const Cpu *cpu, const Op *branch) {
    if (probe->branch == branch && is_unchanged(probe, cpu))
        return true;
    memcpy(probe->r, cpu->r, sizeof probe->r);
    probe->flags = cpu->flags;
    probe->branch = branch;
    return false;
}
