/* The display has the first right to VRAM, the palette and OAM. An access by the CPU or DMA waits
 * for a cycle in which the display does not read that memory.
 *
 * The wait follows from the hardware's state alone, so it is the same with the picture off. */
#ifndef CORE_PPU_CONTENTION_H
#define CORE_PPU_CONTENTION_H

#include "core/bus/map.h"
#include "core/ppu/read_times.h"
#include "core/ppu/render/scene.h"

/* How far the sprite unit has come through OAM. */
typedef struct {
    Time began;  /* its step 0 */
    i32 step;    /* up to which it was followed */
    i32 entries; /* whose first attributes it has read by then */
    SpriteTurn latest, previous;
} SpriteScan;

/* When the display reads one of VRAM's two buses. The backgrounds' serves the part below
 * SPRITE_TILES, and the sprites' the rest. */
typedef struct {
    Time start;
    u64 length; /* for which it holds, repeating with each line */
    u32 busy[GBA_LINE_CYCLES / 32 +
             3]; /* a bit for each cycle of a line, and of the next's start */
} BusReads;

/* Until then, what is drawn depends on no byte of VRAM below `limit` but those from `start` to
 * before `end`. A store to the others needs no record, and nothing drawn first. */
typedef struct {
    Time until;
    u32 limit, start, end;
} ShownVram;

/* Derived from the hardware as accesses need it. All zeros is a valid start. Nothing in it holds
 * past a write to a display register. */
typedef struct {
    /* The display needs no catching up until then, and what has no time of its own holds. */
    Time until;
    /* Until then the display reads no memory, so accesses neither wait nor have to be recorded. */
    Time quiet_until;
    ShownVram shown_now, shown_soon; /* by this part of the line, and by the next lines too */

    BusReads backgrounds, sprites;
    u64 backgrounds_key; /* what their bits were made from */
    SpriteScan scan;
    Planes planes; /* the line's layers, which say whether a pixel reads the palette */
} Contention;

/* Call when a display register was written. */
static inline void contention_forget(Contention *contention) {
    contention->until = contention->quiet_until = 0;
    contention->shown_now.until = contention->shown_soon.until = 0;
    contention->backgrounds.length = contention->sprites.length = 0;
}

/* Catches the display up with `now`, which has reached `until`, and looks ahead from there. */
void contention_refresh(Gba *gba, Time now);
/* Makes Contention.sprites hold at `at`, which is before `until`. */
void find_sprite_reads(Gba *gba, Time at);

ALWAYS_INLINE bool reads_are_known(const BusReads *reads, Time at) {
    return (u64)(at - reads->start) < reads->length;
}

/* The same for a time that no later access comes before. It moves `start` on to that time's line.
 */
ALWAYS_INLINE bool advance_reads(BusReads *reads, Time at) {
    if (!reads_are_known(reads, at))
        return false;
    u32 passed = (u32)(at - reads->start);
    if (UNLIKELY(passed >= GBA_LINE_CYCLES)) {
        passed -= passed % GBA_LINE_CYCLES;
        reads->start += passed;
        reads->length -= passed;
    }
    return true;
}

/* How long from `now` the bus takes to have `count` free cycles, if that is at most BUSY_HORIZON.
 * Else it returns more than that. The cycle after `now` must be in the line from `start`. */
enum { BUSY_HORIZON = 56 };

ALWAYS_INLINE unsigned cycles_until_free(const BusReads *reads, Time now, unsigned count) {
    u32 cycle = (u32)(now + 1 - reads->start);
    u64 free = ~(load64((const u8 *)reads->busy + cycle / 8) >> cycle % 8);
    while (--count)
        free &= free - 1;
    return lowest_bit64(free | (u64)1 << BUSY_HORIZON) + 1;
}

/* The first cycle from `at` on in which the bus is free, or else a time from `until` on. */
ALWAYS_INLINE Time backgrounds_free_at(const Contention *contention, Time at) {
    unsigned cycles;
    while (
        UNLIKELY((cycles = cycles_until_free(&contention->backgrounds, at - 1, 1)) > BUSY_HORIZON))
        at += BUSY_HORIZON;
    return at - 1 + cycles;
}
Time palette_free_at(Gba *gba, Time at);
Time oam_free_at(Gba *gba, Time at);

/* Whether the sprite unit has taken this halfword of an entry's attributes for the line that it is
 * preparing, at hw.now. */
bool sprite_unit_has_read(Gba *gba, u32 offset);

#endif
