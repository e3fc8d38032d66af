/* What the files of the exact stepper share. */
#ifndef CORE_CPU_STAGES_H
#define CORE_CPU_STAGES_H

#include "core/cpu/modes.h"
#include "core/machine.h"

/* A register as an operand. `late` is for the operands that are read in an instruction's second
 * cycle, when the PC has moved on once more. */
static inline u32 read_register(Cpu *cpu, unsigned index, bool late) {
    if (index == PC)
        return cpu->r[PC] + (late ? 3 : 2) * cpu_opcode_size(cpu);
    /* After an LDM of the user bank, both banks drive the operand buses for a cycle. */
    if (UNLIKELY(cpu->banks_overlap) && !late)
        return cpu->r[index] | *cpu_user_register(cpu, index);
    return cpu->r[index];
}

/* Bit 1 stays even in ARM state, where only the fetches ignore it. */
static inline void jump(Cpu *cpu, u32 target) {
    cpu->progress.jumps = true;
    cpu->progress.target = target & ~1u;
}

static inline void write_register(Cpu *cpu, unsigned index, u32 value) {
    if (index == PC)
        jump(cpu, value);
    else
        cpu->r[index] = value;
}

static inline u32 read_base(Cpu *cpu, const Instruction *instruction, bool late) {
    u32 value = read_register(cpu, instruction->rn, late);
    return instruction->aligns_pc && instruction->rn == PC ? value & ~3u : value;
}

/* The barrel shifter's output. `carry` goes in and comes out. */
static inline u32 read_operand(Cpu *cpu, const Instruction *instruction, u8 *carry) {
    if (instruction->operand == OPERAND_IMMEDIATE) {
        if (instruction->amount)
            *carry = (u8)(instruction->immediate >> 31);
        return instruction->immediate;
    }
    bool late = instruction->operand == OPERAND_REGISTER_SHIFT;
    unsigned amount =
        late ? read_register(cpu, instruction->rs, false) & 0xFF : instruction->amount;
    return barrel_shift(read_register(cpu, instruction->rm, late), instruction->shift, amount,
                        carry);
}

/* Sets an ALU instruction's flags, and returns its result. */
ALWAYS_INLINE u32 compute_alu(Cpu *cpu, const Instruction *instruction) {
    u8 carry = cpu->flags.c;
    u32 operand = read_operand(cpu, instruction, &carry);
    u32 base = read_base(cpu, instruction, instruction->operand == OPERAND_REGISTER_SHIFT);
    u32 result = alu(&cpu->flags, instruction->operation, instruction->sets_flags, base, operand);
    if (instruction->sets_flags && !alu_is_arithmetic(instruction->operation))
        cpu->flags.c = carry;
    return result;
}

static inline void begin_internal_cycles(Gba *gba, unsigned cycles) {
    gba->hw.cpu.progress.internal_until = gba->hw.now + cycles;
    gba->hw.cpu.nonsequential = true;
}

/* The CPU looks at its interrupt input as each of its cycles begins, however long wait states, DMA
 * or a halt then stretch that cycle (alyosha's IRQ_sub and Internal_Cycle_DMA tests). */
static inline void sample_irq(Gba *gba, unsigned cycles_ago) {
    Cpu *cpu = &gba->hw.cpu;
    cpu->sees_irq = gba->hw.irq.asserted && !(cpu->control & PSR_NO_IRQ) &&
                    irq_interrupts_cpu(&gba->hw.irq, gba->hw.now, cycles_ago);
}

/* Asked before every access: DMA has the first right to the bus, and a halt withholds it. */
static inline bool must_yield_bus(Gba *gba) {
    Hardware *hw = &gba->hw;
    machine_run_due_events(gba);
    if (!hw->cpu.stalled)
        sample_irq(gba, 0);
    hw->cpu.stalled = dma_wants_bus(&hw->dma) || (hw->cpu.sleep && hw->now >= hw->cpu.sleeps_from);
    return hw->cpu.stalled;
}

/* All that an instruction does without the bus. True if it goes on to transfer data. */
bool cpu_execute(Gba *gba, const Instruction *instruction);
void cpu_begin_transfer(Cpu *cpu, const Instruction *instruction);
/* False if DMA took the bus before the last access; a later call goes on from there. */
bool cpu_transfer(Gba *gba, const Instruction *instruction);

#endif
