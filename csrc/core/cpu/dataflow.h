/* Which registers an instruction reads and writes, for telling a busy-wait from other loops. */
#ifndef CORE_CPU_DATAFLOW_H
#define CORE_CPU_DATAFLOW_H

#include "core/cpu/instruction.h"

/* A bit for each register. */
typedef struct {
    u32 reads, writes;
    bool is_pure; /* it changes nothing but those registers, the flags and the pc */
} Dataflow;

static inline u32 operand_reads(const Instruction *instruction) {
    return (instruction->operand != OPERAND_IMMEDIATE ? 1u << instruction->rm : 0) |
           (instruction->operand == OPERAND_REGISTER_SHIFT ? 1u << instruction->rs : 0);
}

static inline Dataflow dataflow_of(const Instruction *instruction) {
    u32 rd = 1u << instruction->rd, rn = 1u << instruction->rn;
    switch (instruction->form) {
    case FORM_ALU:
        return (Dataflow){operand_reads(instruction) |
                              (alu_ignores_rn(instruction->operation) ? 0 : rn),
                          alu_only_tests(instruction->operation) ? 0 : rd, true};
    case FORM_LOAD:
        return (Dataflow){operand_reads(instruction) | rn, rd, !instruction->write_back};
    case FORM_BRANCH: return (Dataflow){.is_pure = !instruction->links};
    default: return (Dataflow){0};
    }
}

#endif
