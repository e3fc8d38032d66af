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

/* Derived from the hardware as accesses need it. All zeros is a valid start. */
typedef struct {
    /* The rest holds until then, unless a display register is written. */
    Time until;
    /* Until then the display reads no memory, so accesses neither wait nor have to be recorded. */
    Time quiet_until;
    Time line_start;
    u32 background_end; /* of the VRAM that backgrounds can show */
    bool
        sprites_rest; /* so that nothing waits for their bus, which serves VRAM from SPRITE_TILES */
    /* A store to the backgrounds' VRAM needs a record only if it touches these bytes. */
    u32 shown_start, shown_size;

    u64 fetches_key;                       /* what the next was made from */
    u32 fetches[GBA_LINE_CYCLES / 32 + 3]; /* a bit for each cycle in which a background reads */
    SpriteScan scan;
    Planes planes; /* the line's layers, which say whether a pixel reads the palette */
} Contention;

/* Call when a display register was written. */
static inline void contention_forget(Contention *contention) {
    contention->until = contention->quiet_until = 0;
}

/* Catches the display up with `now`, which has reached `until`, and looks ahead from there. */
void contention_refresh(Gba *gba, Time now);

/* How long from `now` the backgrounds' bus takes to have `count` free cycles, if that is at most
 * BUSY_HORIZON. Else it returns more than that. */
enum { BUSY_HORIZON = 56 };

ALWAYS_INLINE unsigned background_bus_cycles(const Contention *contention, Time now,
                                             unsigned count) {
    u32 cycle = (u32)(now + 1 - contention->line_start);
    u64 free = ~(load64((const u8 *)contention->fetches + cycle / 8) >> cycle % 8);
    while (--count)
        free &= free - 1;
    return lowest_bit64(free | (u64)1 << BUSY_HORIZON) + 1;
}

/* The first cycle from `at` on in which that bus is free, or else a time from `until` on. */
ALWAYS_INLINE Time backgrounds_free_at(const Contention *contention, Time at) {
    unsigned cycles;
    while (UNLIKELY((cycles = background_bus_cycles(contention, at - 1, 1)) > BUSY_HORIZON))
        at += BUSY_HORIZON;
    return at - 1 + cycles;
}
Time palette_free_at(Gba *gba, Time at);
Time sprites_free_at(Gba *gba, GbaRegion region, Time at);

/* Whether the sprite unit has taken this halfword of an entry's attributes for the line that it is
 * preparing, at hw.now. */
bool sprite_unit_has_read(Gba *gba, u32 offset);

#endif
