/* The exact stepper's loads and stores, one bus access at a time. */
#include "core/bus/access.h"
#include "core/cpu/stages.h"

static bool is_multiple(const Instruction *instruction) {
    return instruction->form == FORM_LOAD_MULTIPLE || instruction->form == FORM_STORE_MULTIPLE;
}

/* An empty list moves the PC alone, but steps the base as if it held all sixteen registers. */
static u32 register_list(const Instruction *instruction) {
    return instruction->immediate ? instruction->immediate : 1 << PC;
}

void cpu_begin_transfer(Cpu *cpu, const Instruction *instruction) {
    Progress *progress = &cpu->progress;
    u8 carry = cpu->flags.c;
    u32 base = read_base(cpu, instruction, false);
    u32 offset = !is_multiple(instruction) ? read_operand(cpu, instruction, &carry)
                 : instruction->immediate  ? 4 * count_bits(instruction->immediate)
                                           : 4 * 16;
    progress->written_back = instruction->descends ? base - offset : base + offset;
    if (is_multiple(instruction)) {
        /* The lowest register always comes first, at the lowest address. */
        u32 lowest = instruction->descends ? progress->written_back : base;
        progress->transfer_address = lowest + (instruction->pre_index != instruction->descends) * 4;
        progress->transfer_list = (u16)register_list(instruction);
    } else {
        progress->transfer_address = instruction->pre_index ? progress->written_back : base;
    }
}

/* What a transfer leaves on the bus matters only if nothing will answer the next fetch. */
static void leave_on_bus(Gba *gba, u32 value, unsigned size, bool loads_pc) {
    const Cpu *cpu = &gba->hw.cpu;
    u32 next_fetch = loads_pc ? value : cpu_last_fetch(cpu) + cpu_opcode_size(cpu);
    if (UNLIKELY(bus_is_unmapped(gba, next_fetch)))
        bus_float(gba, size == 4   ? value
                       : size == 2 ? (u16)value * 0x10001u
                                   : (u8)value * 0x01010101u);
}

static u32 load(Gba *gba, const Instruction *instruction) {
    u32 address = gba->hw.cpu.progress.transfer_address;
    u32 value = bus_read(gba, address, instruction->size, false, MASTER_CPU);
    value = loaded_value(value, address, instruction->size, instruction->is_signed);
    leave_on_bus(gba, value, instruction->size, instruction->rd == PC);
    if (UNLIKELY(gba->debugger.checks.kinds))
        checks_after_load(gba, address, instruction->size, value);
    return value;
}

static void store(Gba *gba, const Instruction *instruction, unsigned source) {
    Cpu *cpu = &gba->hw.cpu;
    u32 value = read_register(cpu, source, true);
    if (UNLIKELY(gba->debugger.checks.kinds))
        checks_before_store(gba, cpu->progress.transfer_address, instruction->size, value);
    bus_write(gba, cpu->progress.transfer_address, value, instruction->size, false, MASTER_CPU);
    leave_on_bus(gba, value, instruction->size, false);
}

static void write_back(Cpu *cpu, const Instruction *instruction) {
    if (instruction->write_back)
        write_register(cpu, instruction->rn, cpu->progress.written_back);
}

static void transfer_single(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    if (instruction->form == FORM_STORE) {
        store(gba, instruction, instruction->rd);
        write_back(cpu, instruction);
        return;
    }
    u32 value = load(gba, instruction);
    if (instruction->form == FORM_SWAP) /* the bus is locked: no DMA comes between the two */
        store(gba, instruction, instruction->rm);
    /* A load writes its base back a cycle late, when the PC has moved on (png183's halfword test).
     */
    if (instruction->rn == PC)
        cpu->progress.written_back += cpu_opcode_size(cpu);
    write_back(cpu, instruction);
    write_register(cpu, instruction->rd, value);
    begin_internal_cycles(gba, 1);
}

/* With ^, an LDM of the PC returns from an exception; all else moves user mode's registers. */
static bool uses_user_bank(const Instruction *instruction) {
    bool loads_pc = instruction->form == FORM_LOAD_MULTIPLE && register_list(instruction) >> PC;
    return instruction->privileged && !loads_pc;
}

static void transfer_next_of_multiple(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    Progress *progress = &cpu->progress;
    unsigned index = lowest_bit(progress->transfer_list);
    bool user = uses_user_bank(instruction), first = !progress->transfer_begun;
    u32 *moved = user ? cpu_user_register(cpu, index) : &cpu->r[index];

    bool loads = instruction->form == FORM_LOAD_MULTIPLE;
    u32 value = index == PC ? read_register(cpu, PC, true) : *moved;
    /* The checks hear of a misalignment once. */
    u32 checked = progress->transfer_address & (first ? ~0u : ~3u);
    if (UNLIKELY(gba->debugger.checks.kinds) && !loads)
        checks_before_store(gba, checked, 4, value);
    if (loads)
        value = bus_read(gba, progress->transfer_address, 4, !first, MASTER_CPU);
    else
        bus_write(gba, progress->transfer_address, value, 4, !first, MASTER_CPU);
    if (UNLIKELY(gba->debugger.checks.kinds) && loads)
        checks_after_load(gba, checked, 4, value);
    leave_on_bus(gba, value, 4, loads && index == PC);
    /* The base changes after the first access: an STM stores its old value only if it comes first,
     * and an LDM overwrites it. */
    if (first && instruction->write_back && user && instruction->rn != PC)
        *cpu_user_register(cpu, instruction->rn) = progress->written_back;
    else if (first)
        write_back(cpu, instruction);

    if (loads && index == PC) {
        if (instruction->privileged)
            cpu_set_cpsr(cpu, cpu_spsr(cpu));
        jump(cpu, value);
    } else if (loads) {
        *moved = value;
    }
    progress->transfer_begun = true;
    progress->transfer_address += 4;
    progress->transfer_list &= progress->transfer_list - 1;
}

bool cpu_transfer(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    cpu->nonsequential = true;
    if (!is_multiple(instruction)) {
        if (must_yield_bus(gba))
            return false;
        transfer_single(gba, instruction);
        return true;
    }
    while (cpu->progress.transfer_list) {
        if (must_yield_bus(gba))
            return false;
        transfer_next_of_multiple(gba, instruction);
    }
    if (instruction->form == FORM_LOAD_MULTIPLE) {
        cpu->banks_overlap = uses_user_bank(instruction);
        begin_internal_cycles(gba, 1);
    }
    return true;
}
