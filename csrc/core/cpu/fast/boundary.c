/* Between the hardware's state and the fast path's. A runner has no pipeline and no prefetcher: it
 * starts only where both follow from its position, and works them out again when it ends. */
#include "core/cpu/alu.h"
#include "core/cpu/fast/runner.h"

static const u8 *opcodes_at(const Gba *gba, u32 address) {
    unsigned area = address >> 24;
    return area >= AREA_ROM    ? gba->rom + address % GBA_ROM_LIMIT
           : area == AREA_BIOS ? gba->bios + address
                               : gba->hw.ram + ram_offset(address);
}

/* Code that has overwritten itself still runs the opcodes that were already fetched. */
static bool pipeline_is_current(const Gba *gba, unsigned size) {
    const Cpu *cpu = &gba->hw.cpu;
    const u8 *memory = opcodes_at(gba, cpu->r[PC]);
    return cpu->opcodes[0] == load_sized(memory, size) &&
           cpu->opcodes[1] == load_sized(memory + size, size) &&
           cpu->opcodes[2] == load_sized(memory + 2 * size, size);
}

/* Sets the clock from the prefetcher, with r[PC] already at the page. */
static bool adopt_prefetcher(Runner *run, Time time) {
    const Bus *bus = &run->gba->hw.bus;
    const Prefetcher *prefetcher = &bus->prefetcher;
    const CodeTiming *timing = run->timing;
    run->origin = time - run->op->at;
    run->lag = NEVER_LED;
    if (!timing->prefetches)
        return !prefetcher->head && !bus->burst_broken;
    if (!bus->burst_broken ||
        (prefetcher->head && prefetcher->head != runner_address(run) + 3 * timing->size))
        return false;
    if (!prefetcher_is_reading(prefetcher)) {
        runner_begin_draining(run, prefetcher->left);
        return prefetcher->head ? 2 * prefetcher->left % timing->size == 0 : !prefetcher->left;
    }
    Time lead = run->gba->hw.now - prefetcher->since;
    run->origin -= lead;
    if (lead || prefetcher->has_led)
        run->lag = run->op->floor + lead;
    return lead < timing->full;
}

/* From the hardware's state to a runner that has only its `gba`. False if it cannot go on there. */
ALWAYS_INLINE bool runner_enter(Runner *run) {
    Gba *gba = run->gba;
    Hardware *hw = &gba->hw;
    Cpu *cpu = &hw->cpu;
    u32 address = cpu->r[PC], target = address | cpu_is_thumb(cpu);
    unsigned size = cpu_opcode_size(cpu);
    Time deadline = MIN(next_deadline(gba), hw->now + HORIZON);
    if (deadline <= hw->now + 1 ||
        (cpu->banks_overlap | cpu->sees_irq | cpu->nonsequential | dma_wants_bus(&hw->dma) |
         hw->bus.dma_was_last | (address & (size - 1))))
        return false;
    const CodePage *page = code_cache_page(gba, target);
    if (!page)
        return false;
    const Op *op = run->op = code_page_op(page, target);
    run->timing = page->timing;
    run->prefetches = page->timing->prefetches;
    if (op->plain == KIND_UNDECODED)
        code_cache_decode(gba, target);
    if (op->plain <= KIND_EXACT || hw->now + op->worst > deadline ||
        !pipeline_is_current(gba, size))
        return false;

    cpu->r[PC] = code_page_address(address);
    if (!adopt_prefetcher(run, hw->now - deadline)) {
        cpu->r[PC] = address;
        return false;
    }
    cpu_set_thumb(cpu, false); /* so that MRS is right, and BX need not keep it */
    gba->fast_run.deadline = deadline;
    gba->fast_run.probe.branch = NULL;
    return true;
}

static Prefetcher prefetcher_of(const Runner *run, u32 address) {
    const CodeTiming *timing = run->timing;
    u32 head = address + 3 * timing->size;
    if (!timing->prefetches)
        return (Prefetcher){0};
    if (!timing->drains)
        return (Prefetcher){.head = head,
                            .has_led = run->lag != NEVER_LED,
                            .since = runner_now(run) - runner_lead(run)};
    u32 opcodes = (u32)(run->gba->fast_run.drain_end - run->op->at) / (u32)timing->step - 1;
    u8 left = (u8)(opcodes * timing->size / 2);
    return (Prefetcher){.head = left ? head : 0, .left = left};
}

/* And back, with the op about to execute. */
ALWAYS_INLINE void runner_leave(const Runner *run) {
    Gba *gba = run->gba;
    Hardware *hw = &gba->hw;
    Cpu *cpu = &hw->cpu;
    u32 address = runner_address(run);
    unsigned size = run->timing->size;
    hw->now = runner_now(run);
    hw->bus.prefetcher = prefetcher_of(run, address);
    hw->bus.burst_broken = run->timing->prefetches;
    if (run->timing->area == AREA_BIOS)
        hw->bus.bios_latch = load32(gba->bios + ((address + 2 * size) & ~3u));

    const u8 *memory = opcodes_at(gba, address);
    cpu->r[PC] = address;
    cpu_set_thumb(cpu, run->timing->thumb);
    UNROLLED
    for (unsigned i = 0; i < COUNT_OF(cpu->opcodes); i++)
        cpu->opcodes[i] = size == 4 ? load32(memory + 4 * i) : load16(memory + 2 * i);
    if (cpu->flags.c == CARRY_DEFERRED)
        cpu->flags.c =
            multiply_carry(gba->fast_run.multiplicand, gba->fast_run.multiplier, 0, false, true);
}

bool fast_run(Gba *gba) {
    Cpu *cpu = &gba->hw.cpu;
    Time began = gba->hw.now;
    Runner *run = &gba->fast_run.runner;
    run->gba = gba;
    if (!machine_takes_shortcut(gba, GBA_SHORTCUT_DECODED) || !runner_enter(run))
        return false;
    bool jumps = dispatch(gba);
    runner_leave(run);
    if (jumps) { /* all is done but the fetches at the target */
        cpu_set_thumb(cpu, run->target & 1);
        cpu->stage = STAGE_REFILL_FIRST;
        cpu->progress = (Progress){.jumps = true, .target = run->target & ~1u};
    }
    return jumps || gba->hw.now != began;
}
