/* The exact stepper: takes one instruction through its stages, access by access.
 *
 * It defines what the CPU does. The fast path must agree with it, and leaves it all that is rare.
 */
#include "core/cpu/stages.h"

void cpu_place(Gba *gba, u32 address) {
    Cpu *cpu = &gba->hw.cpu;
    unsigned size = cpu_opcode_size(cpu);
    cpu->r[PC] = address & (0 - size);
    for (unsigned i = 0; i < COUNT_OF(cpu->opcodes); i++)
        cpu->opcodes[i] = bus_peek_opcode(gba, cpu->r[PC] + i * size, size);
    cpu->progress = (Progress){0};
    cpu->stage = STAGE_EXECUTE;
    cpu->nonsequential = cpu->takes_irq = cpu->banks_overlap = false;
    cpu->irq_masked = (cpu->control & PSR_NO_IRQ) != 0;
    machine_set_sleep(gba, AWAKE);
    gba->hw.bus.prefetcher = (Prefetcher){0};
    gba->announced = false;
}

void cpu_reset(Gba *gba, u32 entry) {
    Cpu *cpu = &gba->hw.cpu;
    *cpu = (Cpu){.control = MODE_SYSTEM};
    cpu_set_cpsr(cpu, MODE_SYSTEM);
    cpu->r[SP] = 0x03007F00;
    cpu->r[LR] = entry;
    cpu->banked_sp[BANK_IRQ] = 0x03007FA0;
    cpu->banked_sp[BANK_SUPERVISOR] = 0x03007FE0;
    cpu_place(gba, entry);
}

/* Internal cycles pass beside a DMA. False if one began before they ended. */
static bool pass_internal_cycles(Gba *gba) {
    Hardware *hw = &gba->hw;
    while (hw->now < hw->cpu.progress.internal_until) {
        if (must_yield_bus(gba))
            return false;
        hw->now = MIN(hw->cpu.progress.internal_until, gba->scheduler.next);
    }
    return true;
}

/* Fetches the opcode two after r[PC], which first moves on by one. */
static void advance_pipeline(Gba *gba, FetchKind kind) {
    Cpu *cpu = &gba->hw.cpu;
    unsigned size = cpu_opcode_size(cpu);
    u32 opcode = bus_fetch(gba, (cpu->r[PC] + 3 * size) & (0 - size), size, kind);
    cpu->r[PC] += size;
    cpu->opcodes[0] = cpu->opcodes[1];
    cpu->opcodes[1] = cpu->opcodes[2];
    cpu->opcodes[2] = opcode;
    cpu->nonsequential = false;
    cpu->irq_masked = (cpu->control & PSR_NO_IRQ) != 0;
}

static FetchKind next_fetch_kind(const Cpu *cpu) {
    return cpu->nonsequential ? FETCH_NONSEQUENTIAL : FETCH_SEQUENTIAL;
}

/* The interrupt takes the place of the instruction that was about to execute. */
static void take_interrupt(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    cpu->takes_irq = cpu->banks_overlap = false;
    debug_on_irq(gba, IO(gba, IE) & IO(gba, IF));
    cpu_enter_exception(cpu, MODE_IRQ, cpu->r[PC] + 4);
    jump(cpu, VECTOR_IRQ);
}

static bool is_mapped(const Gba *gba, u32 address) {
    return gba_locate(gba, address).region != GBA_REGION_NONE;
}

/* Runs the stage that the CPU is in, and returns the next; the same one if it has to wait. */
ALWAYS_INLINE Stage run_stage(Gba *gba, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    switch (cpu->stage) {
    case STAGE_EXECUTE: {
        bool transfers = cpu_execute(gba, instruction);
        cpu->banks_overlap = false;
        return transfers ? STAGE_TRANSFER : STAGE_INTERNAL;
    }
    case STAGE_TRANSFER: return cpu_transfer(gba, instruction) ? STAGE_INTERNAL : STAGE_TRANSFER;
    case STAGE_INTERNAL:
        if (!pass_internal_cycles(gba))
            return STAGE_INTERNAL;
        if (!cpu->progress.jumps)
            return STAGE_RETIRE;
        cpu->progress = (Progress){.jumps = true, .target = cpu->progress.target};
        cpu->nonsequential = false;
        return STAGE_REFILL_FIRST;
    case STAGE_REFILL_FIRST:
        if (must_yield_bus(gba))
            return STAGE_REFILL_FIRST;
        cpu->r[PC] = cpu->progress.target - 3 * cpu_opcode_size(cpu);
        advance_pipeline(gba, FETCH_JUMP);
        return STAGE_REFILL_SECOND;
    case STAGE_REFILL_SECOND:
        if (must_yield_bus(gba))
            return STAGE_REFILL_SECOND;
        advance_pipeline(gba, next_fetch_kind(cpu));
        return STAGE_RETIRE;
    case STAGE_RETIRE:
        cpu->progress = (Progress){0};
        if (cpu->sleep)
            return STAGE_RETIRE;
        machine_run_due_events(gba);
        cpu->takes_irq = !cpu->irq_masked && irq_interrupts_cpu(gba);
        return STAGE_FETCH;
    default:
        if (must_yield_bus(gba))
            return STAGE_FETCH;
        advance_pipeline(gba, next_fetch_kind(cpu));
        if (!cpu->takes_irq)
            return STAGE_EXECUTE;
        take_interrupt(gba);
        return STAGE_REFILL_FIRST;
    }
}

void cpu_step(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    Instruction instruction;
    if (cpu->stage <= STAGE_TRANSFER)
        decode(cpu->opcodes[0], cpu_is_thumb(cpu), &instruction);
    for (;;) {
        Stage next = run_stage(gba, &instruction);
        if (next == cpu->stage)
            return;
        cpu->stage = (u8)next;
        if (next == STAGE_EXECUTE)
            break;
    }
    if (UNLIKELY(!is_mapped(gba, cpu->r[PC])))
        debug_on_unmapped_code(gba, cpu->r[PC]);
}
