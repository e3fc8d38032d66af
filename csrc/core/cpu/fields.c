/* The CPU in a state file. */
#include "core/cpu/modes.h"

void cpu_walk(StateWalk *walk, Cpu *cpu, Time now) {
    /* Equal flags have many forms in memory, so a state has the CPSR. */
    u32 cpsr = cpu_cpsr(cpu);
    WALK(walk, "cpsr", cpsr);
    cpu->control = (u8)psr_implemented_bits(cpsr); /* the banks below are already the new mode's */
    cpu_set_cpsr(cpu, cpsr);

    walk_field(walk, "r", cpu->r, sizeof *cpu->r, PC + 1);
    WALK_ARRAY(walk, "banked_sp", cpu->banked_sp);
    WALK_ARRAY(walk, "banked_lr", cpu->banked_lr);
    WALK_ARRAY(walk, "spsr", cpu->spsr);
    WALK_ARRAY(walk, "other_high", cpu->other_high);
    WALK_ARRAY(walk, "opcodes", cpu->opcodes);
    WALK(walk, "stage", cpu->stage);
    WALK(walk, "sleep", cpu->sleep);
    WALK(walk, "nonsequential", cpu->nonsequential);
    WALK(walk, "sleeps_from", cpu->sleeps_from);
    WALK(walk, "stalled", cpu->stalled);
    WALK(walk, "sees_irq", cpu->sees_irq);
    WALK(walk, "takes_irq", cpu->takes_irq);
    WALK(walk, "banks_overlap", cpu->banks_overlap);
    WALK(walk, "decoded_as_arm", cpu->decoded_as_arm);

    Progress *progress = &cpu->progress;
    WALK(walk, "jumps", progress->jumps);
    WALK(walk, "target", progress->target);
    WALK(walk, "transfer_list", progress->transfer_list);
    WALK(walk, "transfer_address", progress->transfer_address);
    WALK(walk, "transfer_begun", progress->transfer_begun);
    WALK(walk, "written_back", progress->written_back);
    WALK(walk, "internal_until", progress->internal_until);

    enum { LONGEST_INTERNAL = 8 };
    walk_require(walk, cpu->stage < STAGE_COUNT, "stage");
    walk_require(walk, cpu->sleep <= STOPPED, "sleep");
    walk_require(walk, cpu->sleeps_from >= 0 && cpu->sleeps_from - 1 <= now, "sleeps_from");
    walk_require(walk, progress->internal_until >= 0, "internal_until");
    walk_require(walk, progress->internal_until - LONGEST_INTERNAL <= now, "internal_until");
}
