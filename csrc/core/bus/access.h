/* What a load or a store does, once its time has passed. The stepper, the fast path and DMA all
 * inline these, and the compiler drops the regions that a caller has ruled out.
 *
 * Accesses have 1, 2 or 4 bytes. The bus ignores the low address bits, except at the save chip. */
#ifndef CORE_BUS_ACCESS_H
#define CORE_BUS_ACCESS_H

#include "core/bus/io.h"
#include "core/bus/video.h"
#include "core/machine.h"

/* The bytes of a bus word that an access at `address` takes. */
ALWAYS_INLINE u32 lane_of(u32 word, u32 address, unsigned size) {
    return size == 4 ? word : bits(word, 8 * (address & (4 - size)), 8 * size);
}

/* The address in the usual map at which the memory switches make this one arrive. */
ALWAYS_INLINE u32 bus_switched(const Gba *gba, u32 address) {
    if (LIKELY(!gba->bus.switched) || address >= IO_BASE)
        return address;
    u32 control = gba->hw.bus.memory_control;
    if (control & MEMORY_SWAPS_BIOS)
        address ^= EWRAM_BASE;
    bool mirrors_iwram = address >> 24 == AREA_EWRAM && !(control & MEMORY_HAS_EWRAM);
    return mirrors_iwram ? address + (IWRAM_BASE - EWRAM_BASE) : address;
}

ALWAYS_INLINE bool bus_is_unmapped(const Gba *gba, u32 address) {
    address = bus_switched(gba, address);
    return (address >= GBA_BIOS_SIZE && address < EWRAM_BASE) || bus_area(address) == AREA_UNMAPPED;
}

/* This word stays on the bus for as long as nothing answers. */
static inline void bus_float(Gba *gba, u32 word) {
    gba->hw.bus.floats = true;
    gba->hw.bus.floating_value = word;
}

/* By its last fetch. Only then can the BIOS be read and the CPU be halted. */
ALWAYS_INLINE bool cpu_runs_bios(const Gba *gba) {
    return bus_switched(gba, cpu_last_fetch(&gba->hw.cpu)) < GBA_BIOS_SIZE;
}

/* The CPU fetches an opcode at this address of the BIOS. */
ALWAYS_INLINE void bus_latch_bios(Gba *gba, u32 address) {
    gba->hw.bus.bios_latch = load32(gba->bios + (address & ~3u));
}

/* `stable_until` is as for io_read. */
ALWAYS_INLINE u32 bus_load(Gba *gba, u32 address, unsigned size, Time *stable_until) {
    u32 aligned = address & (0 - size);
    Route route = bus_route(aligned);
    switch (route.region) {
    case GBA_REGION_BIOS:
        return cpu_runs_bios(gba) ? load_sized(bus_memory(gba, route), size)
                                  : lane_of(gba->hw.bus.bios_latch, address, size);
    case GBA_REGION_IO: return io_read(gba, route.offset, size, stable_until);
    case GBA_REGION_VRAM:
        return vram_is_absent(gba, address) ? 0 : load_sized(bus_memory(gba, route), size);
    case GBA_REGION_ROM: return bus_load_cartridge(gba, aligned, size);
    case GBA_REGION_SAVE: /* an 8-bit bus */
        return lane_of(cart_read_save(gba, address) * 0x01010101u, 0, size);
    case GBA_REGION_NONE: return lane_of(bus_open(gba), address, size);
    default: return load_sized(bus_memory(gba, route), size);
    }
}

/* Whether a store at this offset in hw.ram would change an opcode that has been decoded. */
ALWAYS_INLINE bool changes_code(const Gba *gba, u32 offset, u32 value, unsigned size) {
    return UNLIKELY(gba->ram_marks[offset / 4] & MARK_CODE) &&
           load_sized(gba->hw.ram + offset, size) != lane_of(value, 0, size);
}

ALWAYS_INLINE void bus_store(Gba *gba, u32 address, u32 value, unsigned size) {
    u32 aligned = address & (0 - size);
    Route route = bus_route(aligned);
    switch (route.region) {
    case GBA_REGION_EWRAM:
    case GBA_REGION_IWRAM:
        if (changes_code(gba, ram_offset_of(route), value, size))
            code_cache_forget(gba, ram_offset_of(route));
        store_sized(bus_memory(gba, route), value, size);
        break;
    case GBA_REGION_IO: io_write(gba, route.offset, value, size); break;
    case GBA_REGION_PALETTE:
    case GBA_REGION_VRAM:
    case GBA_REGION_OAM: video_store(gba, aligned, route, value, size); break;
    case GBA_REGION_ROM: bus_store_cartridge(gba, aligned, value, size); break;
    case GBA_REGION_SAVE:
        cart_write_save(gba, address, (u8)(value >> 8 * (address & (size - 1))));
        break;
    default: break;
    }
}

/* Tells the caches that `size` bytes of RAM or video memory were replaced in one go. */
static inline void bus_block_written(Gba *gba, Route route, u32 size) {
    if (route.region == GBA_REGION_EWRAM || route.region == GBA_REGION_IWRAM)
        code_cache_check(gba, ram_offset_of(route), size);
    else
        ppu_memory_written(&gba->renderer, route, size);
}

/* Whether a watch may cover the word at `address`, for MARK_READ or MARK_WRITE. */
ALWAYS_INLINE bool bus_is_watched(const Gba *gba, u32 address, unsigned mark) {
    unsigned area = bus_area(address);
    unsigned areas = mark == MARK_READ ? gba->debugger.read_regions : gba->debugger.write_regions;
    return UNLIKELY(bits(areas, area, 1)) &&
           (!area_is_ram(area) || gba->ram_marks[ram_offset(address) / 4] & mark);
}

/* An access by `master` whose time has passed, with the watches told of it. */
ALWAYS_INLINE u32 bus_complete_read(Gba *gba, u32 address, unsigned size, unsigned master) {
    Time unused = NEVER;
    u32 value = bus_load(gba, address, size, &unused);
    gba->hw.bus.dma_was_last &= master != MASTER_CPU;
    if (bus_is_watched(gba, address, MARK_READ))
        debug_on_read(gba, address, size, value, master);
    return value;
}

ALWAYS_INLINE void bus_complete_write(Gba *gba, u32 address, u32 value, unsigned size,
                                      unsigned master) {
    bool watched = bus_is_watched(gba, address, MARK_WRITE);
    if (watched)
        debug_before_write(gba, address & (0 - size));
    bus_store(gba, address, value, size);
    gba->hw.bus.dma_was_last &= master != MASTER_CPU;
    if (watched)
        debug_on_write(gba, address, size, lane_of(value, 0, size), master);
}

#endif
