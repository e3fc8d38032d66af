/* The memory that ops reach inline, through the direct maps, without routing on the bus. */
#ifndef CORE_CPU_FAST_DIRECT_ACCESS_H
#define CORE_CPU_FAST_DIRECT_ACCESS_H

#include "core/bus/access.h"
#include "core/cpu/fast/tracing.h"

enum { SLOWS_STORES = MARK_CODE | MARK_WRITE };

/* Whether `count` accesses lie in the map, and at which unit. The rotation makes a misaligned
 * address huge, so that one comparison checks both the alignment and the range. */
ALWAYS_INLINE bool is_direct(const DirectMap *map, u32 address, unsigned size, unsigned count,
                             size_t *unit) {
    size_t area = address >> 24;
    *unit = rotate_right(address - map->base[area], size / 2);
    if (count == 1)
        return LIKELY((u32)*unit < map->units[size / 2][area]);
    return LIKELY((u64)*unit + count <= map->units[size / 2][area]);
}

/* Each of the direct accesses does nothing if it returns false. */

ALWAYS_INLINE bool load_directly(const Gba *gba, u32 address, unsigned size, bool is_signed,
                                 u32 *value) {
    size_t unit;
    if (!is_direct(&gba->fast.reads, address, size, 1, &unit))
        return false;
    *value = loaded_value(load_sized(gba->fast.read_bytes[address >> 24] + size * unit, size), 0,
                          size, is_signed);
    return true;
}

ALWAYS_INLINE bool store_directly(Gba *gba, u32 address, u32 value, unsigned size) {
    size_t unit;
    if (!is_direct(&gba->fast.writes, address, size, 1, &unit) ||
        UNLIKELY(gba->ram_marks[unit / (4 / size)] & SLOWS_STORES))
        return false;
    store_sized(gba->hw.ram + size * unit, value, size);
    return true;
}

/* The index of a word in IWRAM. It is huge for an address that is misaligned or elsewhere. */
ALWAYS_INLINE size_t iwram_word(u32 address) {
    return rotate_right(address - IWRAM_BASE, 2);
}

/* Whether any of up to 16 words of RAM has one of these marks. */
ALWAYS_INLINE bool are_marked(const Gba *gba, size_t word, unsigned count, u32 unwanted) {
    if (count == 1)
        return UNLIKELY(gba->ram_marks[word] & unwanted);
    u64 first = load64(gba->ram_marks + word),
        second = count > 8 ? load64(gba->ram_marks + word + 8) : 0;
    u64 marks = count > 8 ? first | second << (128 - 8 * count) : first << (64 - 8 * count);
    return UNLIKELY(marks & unwanted * 0x0101010101010101);
}

/* NULL unless the words are RAM with none of these marks. */
ALWAYS_INLINE u8 *unmarked_words(Gba *gba, u32 address, unsigned count, u32 unwanted) {
    size_t unit;
    if (!is_direct(&gba->fast.writes, address, 4, count, &unit) ||
        are_marked(gba, unit, count, unwanted))
        return NULL;
    return gba->hw.ram + 4 * unit;
}

ALWAYS_INLINE u8 *words_to_store(Gba *gba, u32 address, unsigned count) {
    return unmarked_words(gba, address, count, SLOWS_STORES);
}

/* A read watch takes its whole RAM out of the map for reads. This finds the unwatched words through
 * the map for writes, which always has both RAMs. */
ALWAYS_INLINE bool load_unwatched_ram(const Gba *gba, u32 address, unsigned size, bool is_signed,
                                      u32 *value) {
    size_t unit;
    if (!is_direct(&gba->fast.writes, address, size, 1, &unit) ||
        gba->ram_marks[unit / (4 / size)] & MARK_READ)
        return false;
    *value = loaded_value(load_sized(gba->hw.ram + size * unit, size), 0, size, is_signed);
    return true;
}

ALWAYS_INLINE bool load_inline(const Runner *run, u32 address, unsigned size, bool is_signed,
                               u32 *value) {
    if (run->checks_reads && load_unwatched_ram(run->gba, address, size, is_signed, value))
        return true;
    if (!load_directly(run->gba, address, size, is_signed, value))
        return false;
    log_read(run, address, size);
    return true;
}

ALWAYS_INLINE Route vram_route(u32 address) {
    return (Route){GBA_REGION_VRAM, address - VRAM_BASE};
}

/* Games draw and copy with the CPU, so some ops reach VRAM inline. That takes `count` aligned
 * accesses outside the mirrors, which need no record, and whose `wait` for the display is short
 * enough to be within the op's worst case. */
ALWAYS_INLINE bool can_reach_vram(const Runner *run, u32 address, unsigned size, unsigned count,
                                  bool stores, i64 *wait) {
    u64 unit = rotate_right(address - VRAM_BASE, size / 2);
    unsigned halfwords = size / 2 * count;
    if (size == 1 || unit + count > run->gba->fast.vram_size / size)
        return false;
    unsigned cycles = vram_known_cycles(&run->gba->contention, runner_now(run), address - VRAM_BASE,
                                        size, count, stores);
    *wait = (i64)cycles - halfwords;
    return cycles && cycles <= SLOWEST_NEXT_ACCESS * halfwords;
}

ALWAYS_INLINE bool can_store_in_vram(const Runner *run, u32 address, unsigned size, unsigned count,
                                     i64 *wait) {
    return can_reach_vram(run, address, size, count, true, wait);
}

/* Compilers step through an array with an LDM of one register, which has no handler for the bus as
 * an LDR has. Unless this gives NULL, it has let the wait for the display pass. */
ALWAYS_INLINE const u8 *word_in_vram(Runner *run, u32 address) {
    Gba *gba = run->gba;
    i64 wait;
    if (!can_reach_vram(run, address, 4, 1, false, &wait) || op_jumps(run->op) ||
        bus_is_watched(gba, address, MARK_READ))
        return NULL;
    runner_spend(run, wait);
    gba->fast_run.probe.branch = NULL; /* a busy-wait's turns differ once the display interferes */
    return bus_memory(gba, vram_route(address));
}

/* NULL unless the words are plain memory within one burst. The caller must then load them. */
ALWAYS_INLINE const u8 *words_to_load(Runner *run, u32 address, unsigned count) {
    Gba *gba = run->gba;
    const u8 *words = run->checks_reads ? unmarked_words(gba, address, count, MARK_READ) : NULL;
    if (words)
        return words;
    size_t unit;
    if (!is_direct(&gba->fast.reads, address, 4, count, &unit) ||
        UNLIKELY(count > 1 && address % ROM_BURST > ROM_BURST - 4 * count))
        return count == 1 ? word_in_vram(run, address) : NULL;
    words = gba->fast.read_bytes[address >> 24] + 4 * unit;
    ASSUME(words != NULL);
    log_read(run, address, 4 * count);
    return words;
}

ALWAYS_INLINE bool can_load_from_iwram(const Runner *run, size_t word, unsigned count) {
    return LIKELY(word <= GBA_IWRAM_SIZE / 4 - count) &&
           !(run->checks_reads && are_marked(run->gba, RAM_IWRAM / 4 + word, count, MARK_READ));
}

#endif
