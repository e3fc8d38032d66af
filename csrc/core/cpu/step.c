/* The exact stepper: takes one instruction through its stages, access by access.
 *
 * It defines what the CPU does. The fast path must agree with it, and leaves it all that is rare.
 */
#include "core/bus/access.h"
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
    cpu->stalled = cpu->sees_irq = cpu->decoded_as_arm = false;
    gba->hw.bus.floats = false;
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

/* False if DMA took the bus before they ended; they then go on beside it. */
static bool pass_internal_cycles(Gba *gba) {
    Hardware *hw = &gba->hw;
    if (hw->now >= hw->cpu.progress.internal_until)
        return true;
    machine_run_due_events(gba);
    while (hw->now < hw->cpu.progress.internal_until) {
        if (dma_wants_bus(&hw->dma))
            return false;
        hw->now = MIN(hw->cpu.progress.internal_until, gba->scheduler.next);
        machine_run_due_events(gba);
    }
    sample_irq(gba, 1);
    return true;
}

static Stage after_internal_cycles(Cpu *cpu) {
    if (!cpu->progress.jumps)
        return STAGE_RETIRE;
    cpu->progress = (Progress){.jumps = true, .target = cpu->progress.target};
    cpu->nonsequential = false;
    return STAGE_REFILL_FIRST;
}

static Stage retire(Cpu *cpu) {
    cpu->progress = (Progress){0};
    cpu->takes_irq = cpu->sees_irq;
    return STAGE_FETCH;
}

void cpu_on_deadline(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    sample_irq(gba, 1);
    Stage next = after_internal_cycles(cpu);
    cpu->stage = (u8)(next == STAGE_RETIRE ? retire(cpu) : next);
    sample_irq(gba, 0);
    cpu->stalled = true;
}

/* Fetches the opcode two after r[PC], which first moves on by one. */
ALWAYS_INLINE void advance_pipeline(Gba *gba, FetchKind kind) {
    Cpu *cpu = &gba->hw.cpu;
    unsigned size = cpu_opcode_size(cpu);
    u32 opcode = bus_fetch(gba, (cpu->r[PC] + 3 * size) & (0 - size), size, kind);
    cpu->r[PC] += size;
    cpu->opcodes[0] = cpu->opcodes[1];
    cpu->opcodes[1] = cpu->opcodes[2];
    cpu->opcodes[2] = opcode;
    cpu->decoded_as_arm >>= 1;
    cpu->nonsequential = false;
}

static FetchKind next_fetch_kind(const Cpu *cpu) {
    return cpu->nonsequential ? FETCH_NONSEQUENTIAL : FETCH_SEQUENTIAL;
}

/* The interrupt takes the place of the instruction that was about to execute. */
static void take_interrupt(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    cpu->takes_irq = cpu->banks_overlap = false;
    debug_on_irq(gba, IO(gba, IE) & IO(gba, IF));
    if (UNLIKELY(gba->debugger.trace.needs))
        trace_on_interrupt(gba);
    cpu_enter_exception(cpu, MODE_IRQ, cpu->r[PC] + 4);
    jump(cpu, VECTOR_IRQ);
}

static bool is_mapped(const Gba *gba, u32 address) {
    bool usual = address < GBA_BIOS_SIZE || address >> 24 == AREA_IWRAM ||
                 address - ROM_BASE < gba->rom_size;
    return usual || gba_locate(gba, bus_switched(gba, address)).region != GBA_REGION_NONE;
}

/* Returns the next stage; the same one if the CPU has to wait. */
ALWAYS_INLINE Stage run_stage(Gba *gba, Stage stage, const Instruction *instruction) {
    Cpu *cpu = &gba->hw.cpu;
    switch (stage) {
    case STAGE_EXECUTE: {
        bool transfers = cpu_execute(gba, instruction);
        cpu->banks_overlap = false;
        return transfers ? STAGE_TRANSFER : STAGE_INTERNAL;
    }
    case STAGE_TRANSFER: return cpu_transfer(gba, instruction) ? STAGE_INTERNAL : STAGE_TRANSFER;
    case STAGE_INTERNAL:
        return pass_internal_cycles(gba) ? after_internal_cycles(cpu) : STAGE_INTERNAL;
    case STAGE_REFILL_FIRST:
        if (must_yield_bus(gba))
            return STAGE_REFILL_FIRST;
        checks_note_jump(&gba->debugger.checks, cpu);
        if (UNLIKELY(gba->debugger.trace.needs))
            trace_on_jump(gba);
        cpu->r[PC] = cpu->progress.target - 3 * cpu_opcode_size(cpu);
        advance_pipeline(gba, FETCH_JUMP);
        return STAGE_REFILL_SECOND;
    case STAGE_REFILL_SECOND:
        if (must_yield_bus(gba))
            return STAGE_REFILL_SECOND;
        advance_pipeline(gba, next_fetch_kind(cpu));
        return STAGE_RETIRE;
    case STAGE_RETIRE: return retire(cpu);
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
        decode(cpu->opcodes[0], cpu_is_thumb(cpu) && !cpu->decoded_as_arm, &instruction);
    Stage next = cpu->stage;
    do {
        UNROLLED /* so that each stage leads straight into the next */
            for (Stage stage = STAGE_EXECUTE; stage < STAGE_COUNT; stage++) {
            if (stage != next)
                continue;
            next = run_stage(gba, stage, &instruction);
            if (next == stage)
                return;
            cpu->stage = (u8)next;
        }
    } while (next != STAGE_EXECUTE);
    if (UNLIKELY(bank_of(cpu->control) == BANK_NONE))
        cpu->r[SP] = cpu->r[LR] = 0;
    if (UNLIKELY(!cpu->r[PC] || !cpu->opcodes[0] || !is_mapped(gba, cpu->r[PC])))
        checks_on_strange_code(gba);
}
