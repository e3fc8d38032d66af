/* The fast path's tables, made from the bus's: what each access costs code in each area, and which
 * memory ops may reach directly. bus/prefetcher_sums.h says how time is kept with them. */
#ifndef CORE_CPU_FAST_TIMING_H
#define CORE_CPU_FAST_TIMING_H

#include "core/bus/bus.h"
#include "core/cpu/fast/dispatch.h"

enum {
    /* A read from the cartridge cuts the prefetcher off. The tables hold its cost shifted left by
     * this much, so that it looks like a huge lead, and the test for a full buffer catches it too.
     */
    RESTART_SHIFT = 16,

    /* Each op's worst case assumes no access slower than these. With slower wait states, the fast
     * path does not run or read that memory. */
    SLOWEST_FIRST_ACCESS = 5,
    SLOWEST_NEXT_ACCESS = 3,
    /* A ROM is decoded anew for each setting of its wait states that its code runs with, and for
     * machines that watch reads of RAM. */
    TIMING_VARIANTS = 4 * SLOWEST_FIRST_ACCESS * SLOWEST_NEXT_ACCESS,

    /* The longest lead that `penalties` tells apart. */
    PENALTY_MASK = 31,
};

/* For code in one area, in ARM or Thumb state. Times are in cycles. */
typedef struct CodeTiming {
    i64 full;        /* the lead at which the prefetcher's buffer is full */
    i64 refill;      /* the three fetches at a jump's target */
    i64 gap_penalty; /* without the prefetcher, the `restart` after any access or internal cycle */
    i64 literal;     /* an LDR from this same area, with the `restart` that follows */
    i32 step;        /* a sequential fetch */
    i32 restart;     /* what a nonsequential fetch takes beyond `step` */
    u32 size;        /* of an opcode */
    u32 thumb;
    u8 area;
    u8 variant; /* which decoded copy of a ROM to use: see TIMING_VARIANTS */
    /* Some word of RAM has a read watch, so loads look at the marks; or the machine is traced. */
    bool checks_reads;
    bool probes; /* every instruction is traced */
    bool prefetches;
    bool drains;                    /* the buffer has filled: it rests until that is empty */
    u8 penalties[PENALTY_MASK + 1]; /* prefetcher_penalty, by the lead */
    const Handler *handlers;        /* by kind */
    const Handler *called_handlers; /* see call_sites.h; `handlers` again with `checks_reads` */
    const struct CodeTiming *reading, *draining; /* this timing with `drains` off, and on */
    i64 loads[2][AREA_COUNT];                    /* [32-bit][area]: what an LDR adds */
    i64 stores[2][AREA_COUNT];
    i64 next_words[AREA_COUNT]; /* ... and each further word of an LDM or STM */
} CodeTiming;

ALWAYS_INLINE Handler handler_of(const CodeTiming *timing, Kind kind) {
    return timing->handlers[kind];
}

/* The plain memory of each area, which ops access without the bus's routing. An access is direct if
 * its offset from `base` is aligned, and below `units` when counted in its own size. */
typedef struct {
    u32 base[256];
    u32 units[3][256]; /* [size / 2] */
} DirectMap;

enum { TIMED_AREAS = 6 /* BIOS, EWRAM, IWRAM and the cartridge's three sets of wait states */ };

typedef struct {
    u64 made_for; /* the settings that these were made from */
    DirectMap reads;
    const u8 *read_bytes[AREA_COUNT];
    DirectMap writes; /* their offsets are in hw.ram */

    u32 vram_size; /* how much of VRAM ops may store to inline: nothing while a watch is there */
    bool usable[TIMED_AREAS];
    CodeTiming timings[TIMED_AREAS][2][2]; /* [area][thumb][drains] */
} FastTables;

/* True if they have changed. */
bool fast_tables_refresh(Gba *gba);
/* Call when the checks begin or cease to look at stores to VRAM. */
void fast_map_vram(Gba *gba);
/* NULL where the fast path cannot run code. */
const CodeTiming *fast_timing(const Gba *gba, unsigned area, bool thumb);

#endif
