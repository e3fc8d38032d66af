/* The host's view of a machine at rest: counters and registers. */
#include "core/bus/io.h"
#include "core/cpu/modes.h"
#include "core/machine.h"

uint64_t gba_cycles(const Gba *gba) {
    return (uint64_t)gba->hw.now;
}

uint64_t gba_frame_count(const Gba *gba) {
    return gba->hw.display.frame_count;
}

unsigned gba_scanline(const Gba *gba) {
    return display_position(gba->hw.now) / GBA_LINE_CYCLES;
}

void gba_io_write(Gba *gba, uint32_t offset, uint32_t value, unsigned size) {
    Time now = gba->hw.now;
    io_write(gba, offset & (0 - size), value, size);
    gba->hw.now = now;
}

uint32_t gba_cpu_get(const Gba *gba, unsigned index) {
    const Cpu *cpu = &gba->hw.cpu;
    switch (index) {
    case GBA_CPU_PC: return cpu_next_address(cpu);
    case GBA_CPU_CPSR: return cpu_cpsr(cpu);
    case GBA_CPU_SPSR: return cpu_spsr(cpu);
    default: return cpu->r[index];
    }
}

static void set_cpsr(Gba *gba, u32 value) {
    Cpu *cpu = &gba->hw.cpu;
    u32 next = cpu_next_address(cpu);
    bool changes_state = (cpu->control ^ value) & PSR_THUMB;
    cpu_set_cpsr(cpu, value);
    cpu->sees_irq &= !(value & PSR_NO_IRQ);
    if (changes_state)
        cpu_place(gba, next);
}

void gba_cpu_set(Gba *gba, unsigned index, uint32_t value) {
    if (index == GBA_CPU_PC)
        cpu_place(gba, value);
    else if (index == GBA_CPU_CPSR)
        set_cpsr(gba, value);
    else if (index == GBA_CPU_SPSR)
        cpu_set_spsr(&gba->hw.cpu, value);
    else
        gba->hw.cpu.r[index] = value;
}

bool gba_cpu_halted(const Gba *gba) {
    return gba->hw.cpu.sleep != AWAKE;
}
