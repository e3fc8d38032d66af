/* The fast path's loads and stores. Plain memory is reached inline through the windows; the rest
 * goes through access.c, or to the exact stepper. */
#ifndef CORE_CPU_FAST_ACCESS_H
#define CORE_CPU_FAST_ACCESS_H

#include "core/cpu/alu.h"
#include "core/cpu/fast/runner.h"

enum { SLOWS_STORES = MARK_CODE | MARK_WRITE };

/* Each is given the time at which the access begins, and does nothing if it returns false. */

/* Leaves the value in fast_run.loaded. */
bool slow_load(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address,
               unsigned size);
bool slow_store(Gba *gba, const Op *op, const CodeTiming *timing, Time now, u32 address, u32 value);
/* The registers in `list`, to `bytes` bytes at an aligned address. */
bool slow_store_multiple(Gba *gba, Time now, u32 address, u32 bytes, u32 list);
/* RAM that is mirrored, or read-watched elsewhere; NULL for anything else. */
const u8 *slow_read_span(Gba *gba, u32 address, u32 bytes);

/* Whether `count` accesses lie in a window, and at which unit. Rotating makes an odd address huge.
 */
ALWAYS_INLINE bool in_window(const Windows *windows, u32 address, unsigned size, unsigned count,
                             size_t *unit) {
    size_t area = address >> 24;
    *unit = rotate_right(address - windows->base[area], size / 2);
    if (count == 1)
        return LIKELY((u32)*unit < windows->units[size / 2][area]);
    return LIKELY((u64)*unit + count <= windows->units[size / 2][area]);
}

/* Each of the direct accesses does nothing if it returns false. */

ALWAYS_INLINE bool load_directly(const Gba *gba, u32 address, unsigned size, bool is_signed,
                                 u32 *value) {
    size_t unit;
    if (!in_window(&gba->fast.reads, address, size, 1, &unit))
        return false;
    *value = loaded_value(load_sized(gba->fast.read_bytes[address >> 24] + size * unit, size), 0,
                          size, is_signed);
    return true;
}

ALWAYS_INLINE bool store_directly(Gba *gba, u32 address, u32 value, unsigned size) {
    size_t unit;
    if (!in_window(&gba->fast.writes, address, size, 1, &unit) ||
        UNLIKELY(gba->ram_marks[unit / (4 / size)] & SLOWS_STORES))
        return false;
    store_sized(gba->hw.ram + size * unit, value, size);
    return true;
}

/* NULL unless the words are plain memory within one burst. */
ALWAYS_INLINE const u8 *words_to_load(const Gba *gba, u32 address, unsigned count) {
    size_t unit;
    if (!in_window(&gba->fast.reads, address, 4, count, &unit) ||
        UNLIKELY(count > 1 && address % ROM_BURST > ROM_BURST - 4 * count))
        return NULL;
    const u8 *words = gba->fast.read_bytes[address >> 24] + 4 * unit;
    ASSUME(words != NULL);
    return words;
}

/* NULL unless the words are unmarked RAM. */
ALWAYS_INLINE u8 *words_to_store(Gba *gba, u32 address, unsigned count) {
    size_t unit;
    if (!in_window(&gba->fast.writes, address, 4, count, &unit))
        return NULL;
    u32 marks = 0;
    for (unsigned i = 0; i + 4 <= count; i += 4)
        marks |= load32(gba->ram_marks + unit + i);
    for (unsigned i = count & ~3u; i < count; i++)
        marks |= gba->ram_marks[unit + i];
    return UNLIKELY(marks & SLOWS_STORES * 0x01010101) ? NULL : gba->hw.ram + 4 * unit;
}

/* A read watch closes its RAM's window, but the words without a mark are still plain memory. */
ALWAYS_INLINE bool load_beside_watches(const Gba *gba, u32 address, unsigned size, bool is_signed,
                                       u32 *value) {
    size_t unit;
    if (!in_window(&gba->fast.writes, address, size, 1, &unit) ||
        gba->ram_marks[unit / (4 / size)] & MARK_READ)
        return false;
    *value = loaded_value(load_sized(gba->hw.ram + size * unit, size), 0, size, is_signed);
    return true;
}

/* False if the load needs the exact stepper. */
ALWAYS_INLINE bool load(Runner *run, u32 address, unsigned size, bool is_signed, u32 *value) {
    if (load_directly(run->gba, address, size, is_signed, value) ||
        load_beside_watches(run->gba, address, size, is_signed, value))
        return true;
    if (!slow_load(run->gba, run->op, run->timing, runner_now(run), address, size))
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
    if (store_directly(gba, address, value, size))
        return runner_spend(run, run->timing->stores[size == 4][area]);
    if (!slow_store(gba, run->op, run->timing, runner_now(run), address, value))
        return LEAVE;
    Outcome outcome = runner_spend(run, run->timing->stores[size == 4][area]);
    return area == AREA_IO ? follow_deadline(run, outcome) : outcome;
}

#endif
