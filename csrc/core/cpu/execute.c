/* The exact stepper's first stage: what each instruction does inside the CPU. */
#include "core/cpu/stages.h"

static void execute_alu(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    AluOperation operation = instruction->operation;
    bool shifts_by_register = instruction->operand == OPERAND_REGISTER_SHIFT;
    u8 carry = cpu->flags.c;
    u32 operand = read_operand(cpu, instruction, &carry);
    u32 base = read_base(cpu, instruction, shifts_by_register);
    u32 result = alu(&cpu->flags, operation, instruction->sets_flags, base, operand);
    if (instruction->sets_flags && !alu_is_arithmetic(operation))
        cpu->flags.c = carry;
    if (instruction->sets_flags && instruction->rd == PC)
        cpu_set_cpsr(cpu, cpu_spsr(cpu));
    if (!alu_only_tests(operation))
        write_register(cpu, instruction->rd, result);
    if (shifts_by_register)
        begin_internal_cycles(gba, 1);
}

static void execute_multiply(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    bool is_long = instruction->form == FORM_MULTIPLY_LONG, is_signed = instruction->is_signed;
    u64 accumulator = 0;
    if (instruction->accumulates) {
        accumulator = read_register(cpu, instruction->rn, false);
        if (is_long)
            accumulator |= (u64)read_register(cpu, instruction->rd, false) << 32;
    }
    /* An accumulator is read first, and delays the factors by a cycle. */
    u32 multiplicand = read_register(cpu, instruction->rm, instruction->accumulates);
    u32 multiplier = read_register(cpu, instruction->rs, instruction->accumulates);
    u64 product = multiply_long(multiplicand, multiplier, is_signed) + accumulator;

    u32 top = (u32)(is_long ? product >> 32 : product);
    if (is_long)
        write_register(cpu, instruction->rn, (u32)product);
    write_register(cpu, instruction->rd, top);
    if (instruction->sets_flags) {
        cpu->flags.n = top;
        cpu->flags.z = top | (u32)product;
        cpu->flags.c = multiply_carry(multiplicand, multiplier, accumulator, is_long, is_signed);
    }
    begin_internal_cycles(gba, multiply_cycles(multiplier, is_signed) + is_long +
                                   instruction->accumulates);
}

static void execute_branch(Cpu *cpu, const Instruction *instruction) {
    u32 target = read_register(cpu, instruction->rn, false) + instruction->immediate;
    if (instruction->links)
        cpu->r[LR] = (cpu->r[PC] + cpu_opcode_size(cpu)) | cpu_is_thumb(cpu);
    jump(cpu, target);
}

static void execute_exchange(Cpu *cpu, const Instruction *instruction) {
    u32 target = read_register(cpu, instruction->rm, false);
    cpu_set_thumb(cpu, target & 1);
    jump(cpu, target);
}

static void trap(Cpu *cpu, unsigned mode, u32 vector) {
    cpu_enter_exception(cpu, mode, cpu->r[PC] + cpu_opcode_size(cpu));
    jump(cpu, vector);
}

bool cpu_execute(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    if (!condition_holds(&cpu->flags, instruction->condition))
        return false;
    u8 carry = 0;
    switch (instruction->form) {
    case FORM_ALU:
        if (is_message_marker(cpu->opcodes[0], cpu_is_thumb(cpu)))
            debug_on_message_marker(gba, cpu->r[PC], cpu_is_thumb(cpu));
        execute_alu(gba, instruction);
        break;
    case FORM_MULTIPLY:
    case FORM_MULTIPLY_LONG: execute_multiply(gba, instruction); break;
    case FORM_READ_PSR:
        write_register(cpu, instruction->rd,
                       instruction->privileged ? cpu_spsr(cpu) : cpu_cpsr(cpu));
        break;
    case FORM_WRITE_PSR:
        cpu_write_psr(cpu, instruction->privileged, instruction->operation,
                      read_operand(cpu, instruction, &carry));
        break;
    case FORM_BRANCH: execute_branch(cpu, instruction); break;
    case FORM_EXCHANGE: execute_exchange(cpu, instruction); break;
    case FORM_SWI:
        debug_on_swi(gba, instruction->immediate);
        trap(cpu, MODE_SUPERVISOR, VECTOR_SWI);
        break;
    case FORM_UNDEFINED:
        debug_on_undefined(gba, cpu->opcodes[0]);
        trap(cpu, MODE_UNDEFINED, VECTOR_UNDEFINED);
        begin_internal_cycles(gba, 1);
        break;
    default: cpu_begin_transfer(cpu, instruction); return true;
    }
    return false;
}
