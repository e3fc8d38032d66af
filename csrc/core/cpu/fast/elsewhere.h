/* Loads and stores that miss the windows, and that no watch sees: I/O, mirrors and video memory.
 *
 * Each is given an aligned address, and does nothing if it returns false. */
#ifndef CORE_CPU_FAST_ELSEWHERE_H
#define CORE_CPU_FAST_ELSEWHERE_H

#include "core/bus/io.h"
#include "core/bus/video.h"
#include "core/cpu/fast/access.h"

static inline bool area_is_ram(unsigned area) {
    return area == AREA_EWRAM || area == AREA_IWRAM;
}

static inline bool area_is_video(unsigned area) {
    return area >= AREA_PALETTE && area <= AREA_OAM;
}

ALWAYS_INLINE Time access_ends(const Runner *run, u32 address, unsigned size) {
    return runner_now(run) + run->gba->bus.cycles[size == 4][false][address >> 24];
}

ALWAYS_INLINE bool load_from_mirror(const Gba *gba, u32 address, unsigned size, u32 *value) {
    u32 offset = ram_offset(address);
    if (!area_is_ram(address >> 24) || gba->ram_marks[offset / 4] & MARK_READ)
        return false;
    *value = load_sized(gba->hw.ram + offset, size);
    return true;
}

ALWAYS_INLINE bool load_elsewhere(const Runner *run, u32 address, unsigned size, u32 *value) {
    Gba *gba = run->gba;
    unsigned area = address >> 24;
    if (area_is_ram(area))
        return load_from_mirror(gba, address, size, value);
    if (area >= AREA_COUNT || bits(gba->debugger.read_regions, area, 1))
        return false;
    if (area == AREA_IO && io_answers(address)) {
        gba->hw.now = runner_now(run) + 1;
        *value = io_read_register(gba, address - IO_BASE, size, &gba->fast_run.probe.stable_until);
    } else if (address < GBA_BIOS_SIZE && run->timing->area == AREA_BIOS) {
        *value = load_sized(gba->bios + address, size);
    } else if (area_is_video(area)) {
        *value = video_load(gba, address, size);
    } else {
        return load_directly(gba, address, size, false, value);
    }
    return true;
}

/* Not those that change the wait states. */
static inline bool is_ordinary_register(u32 address) {
    u32 offset = (address & ~3u) - IO_BASE;
    return offset <= REG_POSTFLG && offset != REG_WAITCNT;
}

/* A write to I/O may have brought the deadline nearer. */
ALWAYS_INLINE void follow_deadline(Runner *run) {
    FastRun *state = &run->gba->fast_run;
    Time deadline = next_deadline(run->gba);
    if (LIKELY(deadline >= state->deadline))
        return;
    run->origin += state->deadline - deadline;
    state->deadline = deadline;
}

ALWAYS_INLINE bool store_elsewhere(Runner *run, u32 address, u32 value, unsigned size) {
    Gba *gba = run->gba;
    unsigned area = address >> 24;
    if (is_ordinary_register(address) && !bits(gba->debugger.write_regions, AREA_IO, 1)) {
        gba->hw.now = runner_now(run) + 1;
        io_write_register(gba, address - IO_BASE, value, size);
        follow_deadline(run);
    } else if (area_is_ram(area) && !(gba->ram_marks[ram_offset(address) / 4] & SLOWS_STORES)) {
        store_sized(gba->hw.ram + ram_offset(address), value, size);
    } else if (area_is_video(area) && !bits(gba->debugger.write_regions, area, 1)) {
        video_store(gba, access_ends(run, address, size), address, value, size);
    } else {
        return false;
    }
    return true;
}

#endif
