/* The fast path's loads and stores that miss the direct maps: I/O, mirrors and video memory.
 *
 * The bus itself performs them. This file only decides whether that can be done without the exact
 * stepper, which is the case where the outcome depends on nothing but memory and the time. */
#ifndef CORE_CPU_FAST_BUS_ACCESS_H
#define CORE_CPU_FAST_BUS_ACCESS_H

#include "core/cpu/fast/direct_access.h"

/* Most of these accesses go to I/O registers. Given as_register(address), which is the same number,
 * the compiler knows the route and makes a copy of the access without the other regions. */
ALWAYS_INLINE bool is_register(u32 address) {
    return address - IO_BASE < IO_SIZE;
}

ALWAYS_INLINE u32 as_register(u32 address) {
    return IO_BASE + address % IO_SIZE;
}

/* The open bus shows the pipeline, and the cartridge's devices disturb the prefetcher. */
ALWAYS_INLINE bool load_needs_stepper(u32 address) {
    Route route = bus_route(address);
    return route.region == GBA_REGION_IO ? !io_answers(route.offset)
                                         : route.region >= GBA_REGION_ROM;
}

/* Ops were made for one set of wait states and from one content of RAM. An op that runs late
 * must not change when interrupts and events come. */
ALWAYS_INLINE bool store_needs_stepper(const Runner *run, u32 address, u32 value, unsigned size) {
    const Gba *gba = run->gba;
    Route route = bus_route(address & (0 - size));
    switch (route.region) {
    case GBA_REGION_EWRAM:
    case GBA_REGION_IWRAM: return changes_code(gba, ram_offset_of(route), value, size);
    case GBA_REGION_IO:
        return (route.offset & ~3u) > REG_POSTFLG || (route.offset & ~3u) == REG_WAITCNT ||
               runner_time(run) >= 0;
    default: return !area_is_video(address >> 24);
    }
}

/* Whether an op that waits this long for the display is still sure to end by the deadline. */
ALWAYS_INLINE bool wait_fits(const Runner *run, i64 wait) {
    return !wait || runner_time(run) + run->op->worst + wait + SLOWEST_FIRST_ACCESS <= 0;
}

/* The short form of begin_bus_access, for `count` aligned accesses to VRAM outside its mirrors.
 * If it is false, the full form decides. */
ALWAYS_INLINE bool begin_vram_access(const Runner *run, u32 address, unsigned size, unsigned count,
                                     bool stores, i64 *wait) {
    Gba *gba = run->gba;
    Time now = runner_now(run);
    if (address - VRAM_BASE > GBA_VRAM_SIZE - size * count || address % size)
        return false;
    unsigned cycles =
        vram_known_cycles(&gba->contention, now, address - VRAM_BASE, size, count, stores);
    gba->hw.now = now + cycles;
    *wait = (i64)cycles - (size + 1) / 2 * count;
    return cycles && wait_fits(run, *wait);
}

/* Sets hw.now to the end of the op's access, where devices expect it, and `wait` to the cycles by
 * which the display has delayed it. False if that needs the exact stepper. */
ALWAYS_INLINE bool begin_bus_access(const Runner *run, u32 address, unsigned size, i64 *wait) {
    Gba *gba = run->gba;
    Time now = runner_now(run), end = now + bus_cycles(&gba->bus, address, size, false);
    gba->hw.now = end;
    *wait = 0;
    if (address >> 24 == AREA_IO) /* an op that runs late may have an event before it */
        return end < gba->scheduler.next;
    if (!area_is_video(address >> 24) || end < video_quiet_until(gba))
        return true;
    video_catch_up(gba, now);
    gba->hw.now = video_access_end(gba, bus_route(address), size, now);
    *wait = gba->hw.now - end;
    return gba->hw.now < gba->contention.until && wait_fits(run, *wait);
}

/* A write to I/O may have brought the deadline nearer. */
ALWAYS_INLINE void follow_deadline(Runner *run) {
    Time deadline = next_deadline(run->gba);
    if (UNLIKELY(deadline < run->gba->fast_run.deadline))
        move_deadline(run, deadline);
}

ALWAYS_INLINE bool load_is_suspect(const Runner *run, u32 address, unsigned size) {
    return checks_suspect_load(&run->gba->debugger.checks, run->gba->hw.cpu.r[PC], address, size);
}

ALWAYS_INLINE bool store_is_suspect(const Runner *run, u32 address, unsigned size) {
    return checks_suspect_store(&run->gba->debugger.checks, runner_address(run), address, size);
}

/* These two leave watched memory alone, and do nothing if they return false. */

ALWAYS_INLINE bool load_through_bus(const Runner *run, u32 address, unsigned size, u32 *value,
                                    i64 *wait) {
    Gba *gba = run->gba;
    if (bus_is_watched(gba, address, MARK_READ))
        return false;
    if (begin_vram_access(run, address, size, 1, false, wait))
        *value = load_sized(bus_memory(gba, vram_route(address)), size);
    else if (!load_needs_stepper(address) && begin_bus_access(run, address, size, wait))
        *value = bus_load(gba, address, size, &gba->fast_run.probe.stable_until);
    else
        return false;
    if (area_is_video(address >> 24)) /* a busy-wait's turns differ once the display interferes */
        gba->fast_run.probe.stable_until =
            MIN(gba->fast_run.probe.stable_until, video_quiet_until(gba));
    return true;
}

ALWAYS_INLINE bool store_through_bus(Runner *run, u32 address, u32 value, unsigned size,
                                     i64 *wait) {
    Gba *gba = run->gba;
    if (bus_is_watched(gba, address, MARK_WRITE))
        return false;
    if (begin_vram_access(run, address, size, 1, true, wait)) {
        video_store(gba, address, vram_route(address), value, size);
        return true;
    }
    if (store_needs_stepper(run, address, value, size) ||
        !begin_bus_access(run, address, size, wait))
        return false;
    bus_store(gba, address, value, size);
    if (address >> 24 == AREA_IO)
        follow_deadline(run);
    return true;
}

#endif
