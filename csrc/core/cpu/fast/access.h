/* The fast path's loads and stores. Plain memory is reached inline through the windows; the rest
 * goes through access.c, or to the exact stepper. */
#ifndef CORE_CPU_FAST_ACCESS_H
#define CORE_CPU_FAST_ACCESS_H

#include "core/cpu/alu.h"
#include "core/cpu/fast/runner.h"

/* Each is given the time at which the access begins, and does nothing if it returns false. */

/* Leaves the value in fast_run.loaded. */
bool slow_load(Gba *gba, const CodeTiming *timing, Time now, u32 address, unsigned size);
bool slow_store(Gba *gba, Time now, u32 address, u32 value, unsigned size);
/* The registers in `list`, to `bytes` bytes at an aligned address. */
bool slow_store_multiple(Gba *gba, Time now, u32 address, u32 bytes, u32 list);
/* RAM that is read-watched elsewhere; NULL for anything else. */
const u8 *slow_read_span(Gba *gba, u32 address, u32 bytes);

/* NULL unless the bytes are plain memory and begin at a multiple of `alignment`. */
ALWAYS_INLINE const u8 *read_span(const Gba *gba, u32 address, u32 bytes, unsigned alignment) {
    const ReadWindow *window = &gba->fast.reads[address >> 24];
    u32 offset = address - window->base;
    bool inside = bytes == alignment ? offset < window->size : (u64)offset + bytes <= window->size;
    if (UNLIKELY(!inside || address & (alignment - 1)))
        return NULL;
    ASSUME(window->bytes + offset != NULL);
    return window->bytes + offset;
}

/* False if the load needs the exact stepper. */
ALWAYS_INLINE bool load(Runner *run, u32 address, unsigned size, bool is_signed, u32 *value) {
    const u8 *bytes = read_span(run->gba, address, size, size);
    if (LIKELY(bytes)) {
        *value = loaded_value(load_sized(bytes, size), 0, size, is_signed);
        return true;
    }
    if (!slow_load(run->gba, run->timing, runner_now(run), address, size))
        return false;
    *value = loaded_value(run->gba->fast_run.loaded, address, size, is_signed);
    return true;
}

/* A write to I/O may have moved the deadline. */
ALWAYS_INLINE Outcome follow_deadline(Runner *run, Outcome outcome) {
    FastRun *state = &run->gba->fast_run;
    Time deadline = next_deadline(run->gba);
    if (deadline >= state->deadline)
        return outcome;
    run->origin += state->deadline - deadline;
    state->deadline = deadline;
    return outcome == NEXT ? BE_CAREFUL : outcome;
}

ALWAYS_INLINE Outcome store(Runner *run, u32 address, u32 value, unsigned size) {
    Gba *gba = run->gba;
    unsigned area = address >> 24;
    const WriteWindow *window = &gba->fast.writes[area];
    u32 offset = address - window->base, at = window->start + offset;
    if (LIKELY(offset < window->size && !(address & (size - 1)) &&
               !(gba->ram_marks[at / 4] & (MARK_CODE | MARK_WRITE)))) {
        store_sized(gba->hw.ram + at, value, size);
        return runner_spend(run, run->timing->stores[size == 4][area]);
    }
    if (!slow_store(gba, runner_now(run), address, value, size))
        return LEAVE;
    Outcome outcome = runner_spend(run, run->timing->stores[size == 4][area]);
    return area == AREA_IO ? follow_deadline(run, outcome) : outcome;
}

#endif
