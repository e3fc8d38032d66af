/* The host's view of a machine at rest: counters, memory and registers. */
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

static GbaLocation located(GbaRegion region, unsigned area, u32 offset, u32 size) {
    if (offset >= size)
        return (GbaLocation){.region = GBA_REGION_NONE};
    return (GbaLocation){region, offset, size - offset, area << 24 | offset};
}

GbaLocation gba_locate(const Gba *gba, uint32_t address) {
    unsigned area = bus_area(address);
    switch (area) {
    case AREA_BIOS:
    case AREA_UNMAPPED: return located(GBA_REGION_BIOS, AREA_BIOS, address, GBA_BIOS_SIZE);
    case AREA_EWRAM:
        return located(GBA_REGION_EWRAM, area, address % GBA_EWRAM_SIZE, GBA_EWRAM_SIZE);
    case AREA_IWRAM:
        return located(GBA_REGION_IWRAM, area, address % GBA_IWRAM_SIZE, GBA_IWRAM_SIZE);
    case AREA_IO: return located(GBA_REGION_IO, area, address - IO_BASE, IO_SIZE);
    case AREA_PALETTE:
        return located(GBA_REGION_PALETTE, area, address % GBA_PALETTE_SIZE, GBA_PALETTE_SIZE);
    case AREA_VRAM: return located(GBA_REGION_VRAM, area, vram_offset(address), GBA_VRAM_SIZE);
    case AREA_OAM: return located(GBA_REGION_OAM, area, address % GBA_OAM_SIZE, GBA_OAM_SIZE);
    case AREA_SAVE:
    case AREA_SAVE + 1: return cart_locate_save(gba, address);
    default: return located(GBA_REGION_ROM, AREA_ROM, address % GBA_ROM_LIMIT, gba->rom_size);
    }
}

uint8_t *gba_memory(Gba *gba, GbaRegion region, size_t *size) {
    Hardware *hw = &gba->hw;
    const struct {
        const u8 *bytes;
        size_t size;
    } regions[] = {
        [GBA_REGION_BIOS] = {gba->bios, GBA_BIOS_SIZE},
        [GBA_REGION_EWRAM] = {hw->ram, GBA_EWRAM_SIZE},
        [GBA_REGION_IWRAM] = {hw->ram + RAM_IWRAM, GBA_IWRAM_SIZE},
        [GBA_REGION_IO] = {NULL, IO_SIZE},
        [GBA_REGION_PALETTE] = {hw->palette, GBA_PALETTE_SIZE},
        [GBA_REGION_VRAM] = {hw->vram, GBA_VRAM_SIZE},
        [GBA_REGION_OAM] = {hw->oam, GBA_OAM_SIZE},
        [GBA_REGION_ROM] = {gba->rom, gba->rom_size},
        [GBA_REGION_SAVE] = {hw->save, region == GBA_REGION_SAVE ? cart_save_size(&hw->cart) : 0},
        [GBA_REGION_NONE] = {NULL, 0},
    };
    *size = regions[region].size;
    return (u8 *)regions[region].bytes;
}

void gba_io_write(Gba *gba, uint32_t offset, uint32_t value, unsigned size) {
    Time now = gba->hw.now;
    io_write(gba, IO_BASE + (offset & (0 - size)), value, size);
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
