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

/* Ops were made for one set of wait states and from one content of RAM. */
ALWAYS_INLINE bool store_needs_stepper(const Gba *gba, u32 address, u32 value, unsigned size) {
    Route route = bus_route(address & (0 - size));
    switch (route.region) {
    case GBA_REGION_EWRAM:
    case GBA_REGION_IWRAM: return changes_code(gba, ram_offset_of(route), value, size);
    case GBA_REGION_IO:
        return (route.offset & ~3u) > REG_POSTFLG || (route.offset & ~3u) == REG_WAITCNT;
    default: return !area_is_video(address >> 24);
    }
}

/* Sets hw.now to the end of the op's access, where devices expect it. */
ALWAYS_INLINE void begin_bus_access(const Runner *run, u32 address, unsigned size) {
    run->gba->hw.now = runner_now(run) + bus_cycles(&run->gba->bus, address, size, false);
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

/* These two leave watched memory alone, and do nothing if they return false. */

ALWAYS_INLINE bool load_through_bus(const Runner *run, u32 address, unsigned size, u32 *value) {
    Gba *gba = run->gba;
    if (bus_is_watched(gba, address, MARK_READ) || load_needs_stepper(address))
        return false;
    begin_bus_access(run, address, size);
    *value = bus_load(gba, address, size, &gba->fast_run.probe.stable_until);
    return true;
}

ALWAYS_INLINE bool store_through_bus(Runner *run, u32 address, u32 value, unsigned size) {
    Gba *gba = run->gba;
    if (bus_is_watched(gba, address, MARK_WRITE) || store_needs_stepper(gba, address, value, size))
        return false;
    begin_bus_access(run, address, size);
    bus_store(gba, address, value, size);
    if (address >> 24 == AREA_IO)
        follow_deadline(run);
    return true;
}

#endif
