/* How the fast path keeps time without touching a clock in most ops.
 *
 * Straight code takes `step` cycles an op, so the time at an op is
 *
 *     origin + index * step + lead,    lead = max(lag - index * gain, 0).
 *
 * Data accesses and internal cycles add to `lag`. Without the prefetcher `gain` is 0, and that is
 * all. With it, `lead` is how far it has read ahead, and each op's fetch takes `gain` of that back.
 */
#ifndef CORE_CPU_FAST_TIMING_H
#define CORE_CPU_FAST_TIMING_H

#include "core/bus/bus.h"

enum {
    /* A read from the cartridge ends the prefetcher's run. Its cost is shifted up by this much, so
     * that the one test for a full buffer notices that too. */
    RESTART_SHIFT = 16,

    /* Ops bound their own time by these. With slower memory the fast path stays off. */
    SLOWEST_FIRST_ACCESS = 5,
    SLOWEST_NEXT_ACCESS = 3,
};

/* For code in one area, in ARM or Thumb state. */
typedef struct CodeTiming {
    i32 step, gain;
    i32 full;      /* the lead at which the prefetcher needs attention */
    i32 refill;    /* the three fetches at a jump's target */
    i32 restart;   /* what a nonsequential fetch takes beyond `step` */
    i32 after_gap; /* ... if every data access and internal cycle causes one, else 0 */
    i32 literal;   /* an LDR from this area, with the restart */
    i32 head_hit;  /* the lag from which a jump to the prefetcher's head finds its opcode */
    u8 size;       /* of an opcode */
    u8 area;
    bool prefetches;
    bool drains;   /* the buffer has filled: the prefetcher rests until it is empty */
    u64 penalties; /* bit n: stopping the prefetcher at a lead of n costs a cycle */
    const struct CodeTiming *reading, *draining;
    u32 loads[2][AREA_COUNT]; /* [32-bit][area]: the lag that an LDR adds */
    u32 stores[2][AREA_COUNT];
    u32 next_words[AREA_COUNT]; /* ... and each further word of an LDM or STM */
} CodeTiming;

/* Memory that loads and stores reach directly, by the top byte of their address. */
typedef struct {
    const u8 *bytes;
    u32 base, size;
} ReadWindow;

typedef struct {
    u32 base, size;
    u32 start; /* in hw.ram */
    u32 unused;
} WriteWindow;

enum { TIMED_AREAS = 6 /* BIOS, EWRAM, IWRAM and the cartridge's three sets of wait states */ };

typedef struct {
    u64 made_for;                          /* the settings that these were made from */
    CodeTiming timings[TIMED_AREAS][2][2]; /* [area][thumb][drains] */
    bool usable[TIMED_AREAS];
    ReadWindow reads[256];
    WriteWindow writes[256];
} FastTables;

/* True if they have changed. */
bool fast_tables_refresh(Gba *gba);
/* NULL where the fast path cannot run code. */
const CodeTiming *fast_timing(const Gba *gba, unsigned area, bool thumb);

#endif
