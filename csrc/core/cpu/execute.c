/* The exact stepper's first stage: what each instruction does inside the CPU. */
#include "core/cpu/stages.h"

/* Call after an ARM instruction has written the CPSR. If that began Thumb state without a jump, the
 * next opcode has been decoded already, half of the one after it is lost, and the fetches go on in
 * halfwords from the third. */
static void follow_state_change(Cpu *cpu) {
    if (!cpu_is_thumb(cpu) || cpu->progress.jumps || cpu->decoded_as_arm)
        return;
    cpu->decoded_as_arm = 1 << 1;
    cpu->opcodes[2] &= 0xFFFF;
    cpu->r[PC] += 3 * 4 - 3 * 2;
}

static void execute_alu(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    AluOperation operation = instruction->operation;
    u32 result = compute_alu(cpu, instruction);
    if (instruction->sets_flags && instruction->rd == PC)
        cpu_set_cpsr(cpu, cpu_spsr(cpu));
    if (!alu_only_tests(operation))
        write_register(cpu, instruction->rd, result);
    else if (instruction->rd == PC)
        follow_state_change(cpu);
    if (instruction->operand == OPERAND_REGISTER_SHIFT)
        begin_internal_cycles(gba, 1);
}

/* A multiplication reads the PC as in its first cycle, and cannot write it (png183's multiply
 * test). */
static u32 read_factor(Cpu *cpu, const Instruction *instruction, unsigned index) {
    /* An accumulator is read first, and delays the factors by a cycle. */
    return read_register(cpu, index, instruction->accumulates && index != PC);
}

static void write_product(Cpu *cpu, unsigned index, u32 value) {
    if (index != PC)
        cpu->r[index] = value;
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
    u32 multiplicand = read_factor(cpu, instruction, instruction->rm);
    u32 multiplier = read_factor(cpu, instruction, instruction->rs);
    u64 product = multiply_long(multiplicand, multiplier, is_signed) + accumulator;

    u32 top = (u32)(is_long ? product >> 32 : product);
    if (is_long)
        write_product(cpu, instruction->rn, (u32)product);
    write_product(cpu, instruction->rd, top);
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

/* BX is an MSR that also moves its operand to a register, and obeys the same fields. */
static void execute_odd_exchange(Cpu *cpu, const Instruction *instruction) {
    u32 value = read_register(cpu, instruction->rm, false), thumb = value & 1 ? PSR_THUMB : 0;
    write_register(cpu, instruction->rd, value);
    if ((instruction->operation & PSR_FIELDS_OF_BX) != PSR_FIELDS_OF_BX)
        cpu_write_psr(cpu, instruction->privileged, instruction->operation, value);
    else if (instruction->privileged)
        cpu_set_spsr(cpu, merge_bits(cpu_spsr(cpu), thumb, PSR_THUMB));
    else
        cpu_set_thumb(cpu, thumb);
    follow_state_change(cpu);
}

/* With the PC as its destination, an MRC sets the flags. */
static void read_coprocessor(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    if (instruction->rd == PC)
        cpu_set_flags(cpu, bus_open(gba));
    else
        cpu->r[instruction->rd] = bus_open(gba);
    begin_internal_cycles(gba, 2);
}

static void trap(Cpu *cpu, unsigned mode, u32 vector) {
    cpu_enter_exception(cpu, mode, cpu->r[PC] + cpu_opcode_size(cpu));
    jump(cpu, vector);
}

bool cpu_execute(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    if (!condition_holds(&cpu->flags, instruction->condition))
        return false;
    if (UNLIKELY(gba->debugger.checks.kinds))
        checks_before_instruction(gba, instruction);
    u8 carry = cpu->flags.c;
    switch (instruction->form) {
    case FORM_ALU:
        if (marker_of(cpu->opcodes[0], cpu_is_thumb(cpu)))
            debug_on_marker(gba, marker_of(cpu->opcodes[0], cpu_is_thumb(cpu)));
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
        follow_state_change(cpu);
        break;
    case FORM_BRANCH: execute_branch(cpu, instruction); break;
    case FORM_EXCHANGE: execute_exchange(cpu, instruction); break;
    case FORM_ODD_EXCHANGE: execute_odd_exchange(cpu, instruction); break;
    case FORM_READ_COPROCESSOR: read_coprocessor(gba, instruction); break;
    case FORM_IDLE_COPROCESSOR: begin_internal_cycles(gba, 1); break;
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
