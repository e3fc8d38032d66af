/* Entering and leaving the fast path. A runner keeps neither the pipeline nor the prefetcher's
 * buffer. It starts only where both follow from its position, and rebuilds them when it ends. */
#include "core/cpu/fast/flow.h"
#include "core/cpu/fast/interrupts.h"
#include "core/cpu/modes.h"

/* Ops run only from ROM, RAM and the BIOS. Testing for those in turn is quicker than a switch. */
ALWAYS_INLINE const u8 *code_at(const Gba *gba, u32 address) {
    if (address >= ROM_BASE)
        return gba->rom + address % GBA_ROM_LIMIT;
    return address < GBA_BIOS_SIZE ? gba->bios + address : gba->hw.ram + ram_offset(address);
}

/* Code that has overwritten itself still runs the opcodes that were already fetched. */
static bool pipeline_is_current(const Gba *gba, unsigned size) {
    const Cpu *cpu = &gba->hw.cpu;
    const u8 *memory = code_at(gba, cpu->r[PC]);
    return cpu->opcodes[0] == load_opcode(memory, size) &&
           cpu->opcodes[1] == load_opcode(memory + size, size) &&
           cpu->opcodes[2] == load_opcode(memory + 2 * size, size);
}

/* Fills in the runner from the hardware's state. False if the fast path cannot start here. */
ALWAYS_INLINE bool runner_enter(Runner *run) {
    Gba *gba = run->gba;
    Hardware *hw = &gba->hw;
    Cpu *cpu = &hw->cpu;
    u32 address = cpu->r[PC], target = address | cpu_is_thumb(cpu);
    unsigned size = cpu_opcode_size(cpu);
    Time deadline = MIN(next_deadline(gba), hw->now + HORIZON);
    if (deadline <= hw->now + 1 ||
        (cpu->banks_overlap | cpu->sees_irq | cpu->nonsequential | dma_wants_bus(&hw->dma) |
         hw->bus.dma_was_last | hw->bus.floats | gba->bus.switched | cpu->decoded_as_arm |
         (address & (size - 1))) ||
        bank_of(cpu->control) == BANK_NONE)
        return false;
    const CodePage *page = code_cache_page(gba, target);
    if (!page)
        return false;
    const Op *op = run->op = code_page_op(page, target);
    run->timing = page->timing;
    run->prefetches = page->timing->prefetches;
    run->checks_reads = page->timing->checks_reads;
    if (op->kind == KIND_UNDECODED)
        code_cache_decode(gba, target);
    if (op->kind <= KIND_STEPPER || hw->now + op->worst > deadline ||
        !pipeline_is_current(gba, size))
        return false;

    cpu->r[PC] = code_page_address(address);
    if (!adopt_prefetcher(run, hw->now - deadline)) {
        cpu->r[PC] = address;
        return false;
    }
    /* While ops run, the timing says whether they are Thumb, so a BX need not update the CPSR. Only
     * ARM code has an MRS, and must find the bit clear. */
    cpu_set_thumb(cpu, false);
    gba->fast_run.deadline = deadline;
    gba->fast_run.probe.branch = gba->fast_run.declined_loop = NULL;
    return true;
}

/* From the runner back to the hardware's state, with the current op about to execute. */
ALWAYS_INLINE void runner_leave(const Runner *run) {
    Gba *gba = run->gba;
    Hardware *hw = &gba->hw;
    Cpu *cpu = &hw->cpu;
    u32 address = runner_address(run);
    unsigned size = run->timing->size;
    hw->now = runner_now(run);
    restore_prefetcher(run, address);
    hw->bus.burst_broken = run->timing->prefetches;
    latch_bios(run);

    const u8 *memory = code_at(gba, address);
    cpu->r[PC] = address;
    cpu_set_thumb(cpu, run->timing->thumb);
    UNROLLED
    for (unsigned i = 0; i < COUNT_OF(cpu->opcodes); i++)
        cpu->opcodes[i] = load_opcode(memory + size * i, size);
    settle_carry(gba);
}

bool fast_run(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    Time began = gba->hw.now;
    Runner *run = &gba->fast_run.runner;
    run->gba = gba;
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_DECODED) || !runner_enter(run))
        return false;
    heat_fades(&gba->fast_run.heat, began);
    Outcome outcome;
    do
        outcome = dispatch(gba) ? EXIT_IN_JUMP : run_past_deadline(run);
    while (outcome == CHECK_DEADLINE);
    bool jumps = outcome == EXIT_IN_JUMP;
    run->prefetches = run->timing->prefetches;
    runner_leave(run);
    if (jumps) { /* all is done but the fetches at the target */
        cpu_set_thumb(cpu, run->target & 1);
        cpu->stage = STAGE_REFILL_FIRST;
        cpu->progress = (Progress){.jumps = true, .target = run->target & ~1u};
    } else if (UNLIKELY(!cpu->opcodes[0]) && gba->hw.now != began) {
        checks_on_strange_code(gba); /* as the stepper does after an instruction */
    }
    return jumps || gba->hw.now != began;
}
