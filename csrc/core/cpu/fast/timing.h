/* How the fast path keeps time without touching a clock in most ops.
 *
 * Straight code takes `step` cycles an op, and each op has its sum from the page's start in `at`.
 * Without the prefetcher, data accesses and internal cycles add to `origin`, and the time is
 *
 *     origin + at.
 *
 * With it they add to `lag` instead, and give the prefetcher a lead, of which each later fetch
 * takes back all but one cycle of its step. Each op has the sum of that in `floor`, and the time is
 *
 *     origin + at + lead,    lead = max(lag - floor, 0). */
#ifndef CORE_CPU_FAST_TIMING_H
#define CORE_CPU_FAST_TIMING_H

#include "core/bus/bus.h"
#include "core/cpu/fast/dispatch.h"

enum {
    /* A read from the cartridge ends the prefetcher's run. Its cost is shifted up by this much, so
     * that the one test for a full buffer notices that too. */
    RESTART_SHIFT = 16,

    /* Ops bound their own time by these. With slower memory the fast path stays off. */
    SLOWEST_FIRST_ACCESS = 5,
    SLOWEST_NEXT_ACCESS = 3,
    /* A ROM is decoded anew for each setting of its wait states that its code runs with, and for
     * machines that watch reads of RAM. */
    TIMING_VARIANTS = 4 * SLOWEST_FIRST_ACCESS * SLOWEST_NEXT_ACCESS,

    /* The longest lead that `penalties` tells apart. */
    PENALTY_MASK = 31,
};

/* For code in one area, in ARM or Thumb state. */
typedef struct CodeTiming {
    i64 full;      /* the lead at which the prefetcher needs attention */
    i64 refill;    /* the three fetches at a jump's target */
    i64 after_gap; /* `restart` if every data access and internal cycle causes one, else 0 */
    i64 literal;   /* an LDR from this area, with the restart */
    i32 step;
    i32 restart; /* what a nonsequential fetch takes beyond `step` */
    u32 size;    /* of an opcode */
    u32 thumb;
    u8 area, variant;
    bool checks_reads; /* a watch has closed a window on RAM */
    bool prefetches;
    bool drains;                    /* the buffer has filled: it rests until that is empty */
    u8 penalties[PENALTY_MASK + 1]; /* for stopping the prefetcher, by its lead */
    const Handler *handlers;        /* by kind */
    const struct CodeTiming *reading, *draining;
    i64 loads[2][AREA_COUNT]; /* [32-bit][area]: what an LDR adds */
    i64 stores[2][AREA_COUNT];
    i64 next_words[AREA_COUNT]; /* ... and each further word of an LDM or STM */
} CodeTiming;

ALWAYS_INLINE Handler handler_of(const CodeTiming *timing, Kind kind) {
    return timing->handlers[kind];
}

/* Memory that is reached directly, by the top byte of its address. The offset from `base`, in units
 * of the access, must be whole and below `units`. */
typedef struct {
    u32 base[256];
    u32 units[3][256]; /* [size / 2] */
} Windows;

enum { TIMED_AREAS = 6 /* BIOS, EWRAM, IWRAM and the cartridge's three sets of wait states */ };

typedef struct {
    u64 made_for; /* the settings that these were made from */
    Windows reads;
    const u8 *read_bytes[AREA_COUNT];
    Windows writes; /* their offsets are in hw.ram */

    u32 vram_size; /* 0 if a write there may be watched */
    bool usable[TIMED_AREAS];
    CodeTiming timings[TIMED_AREAS][2][2]; /* [area][thumb][drains] */
} FastTables;

/* True if they have changed. */
bool fast_tables_refresh(Gba *gba);
/* NULL where the fast path cannot run code. */
const CodeTiming *fast_timing(const Gba *gba, unsigned area, bool thumb);

#endif
