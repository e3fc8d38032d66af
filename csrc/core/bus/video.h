/* The palette, VRAM and OAM, which the CPU and DMA share with the display. */
#ifndef CORE_BUS_VIDEO_H
#define CORE_BUS_VIDEO_H

#include "core/bus/storage.h"

/* In the bitmap modes, the second copy of the sprites' tiles lacks the part that a bitmap takes. */
static inline bool vram_is_absent(const Gba *gba, u32 address) {
    return address % VRAM_PERIOD >= GBA_VRAM_SIZE &&
           bus_route(address).offset < first_sprite_tile(IO(gba, DISPCNT));
}

/* Video memory has no byte lanes. OAM and the sprites' tiles ignore a byte; the rest stores it in
 * both halves of its halfword. */
ALWAYS_INLINE bool video_accepts(const Gba *gba, u32 address, Route route, unsigned size) {
    if (route.region != GBA_REGION_VRAM)
        return size > 1 || route.region == GBA_REGION_PALETTE;
    return !vram_is_absent(gba, address) &&
           (size > 1 || route.offset < first_sprite_tile(IO(gba, DISPCNT)));
}

/* Until this time the display reads no memory, so accesses do not wait, and stores may come early
 * or in any order. It may be too early until video_catch_up has been called. */
static inline Time video_quiet_until(const Gba *gba) {
    return gba->contention.quiet_until;
}

/* Call before an access at `now`, which must not be earlier than any later access. */
ALWAYS_INLINE void video_catch_up(Gba *gba, Time now) {
    if (now >= gba->contention.until)
        contention_refresh(gba, now);
}

/* When one cycle of an access ends that would end at `at` if the display did not exist. The result
 * means nothing unless it is before contention.until. */
ALWAYS_INLINE Time video_free_at(Gba *gba, Route route, Time at) {
    const Contention *contention = &gba->contention;
    if (at < contention->quiet_until || at >= contention->until)
        return at;
    if (route.region == GBA_REGION_VRAM && route.offset < SPRITE_TILES)
        return backgrounds_free_at(contention, at);
    if (route.region != GBA_REGION_VRAM)
        return route.region == GBA_REGION_PALETTE ? palette_free_at(gba, at) : oam_free_at(gba, at);
    if (!reads_are_known(&contention->sprites, at))
        find_sprite_reads(gba, at);
    return at - 1 + cycles_until_free(&contention->sprites, at - 1, 1);
}

/* The same for a whole access that begins at `now`. A word takes two cycles on a 16-bit bus. */
ALWAYS_INLINE Time video_access_end(Gba *gba, Route route, unsigned size, Time now) {
    Time end = video_free_at(gba, route, now + 1);
    return size == 4 && route.region != GBA_REGION_OAM ? video_free_at(gba, route, end + 1) : end;
}

/* A halfword or a word, that needs no record or has it. */
ALWAYS_INLINE void video_change(Gba *gba, Route route, u32 value, unsigned size) {
    u8 *memory = bus_memory(gba, route);
    if (route.region == GBA_REGION_VRAM &&
        load_sized(memory, size) == (size == 2 ? (u16)value : value))
        return; /* games rewrite whole maps each frame, and unchanged lines need not be redrawn */
    store_sized(memory, value, size);
    ppu_memory_written(&gba->renderer, route, size);
}

ALWAYS_INLINE bool is_not_shown(const ShownVram *shown, u32 offset, u32 size, Time end) {
    return end < shown->until && offset + size <= shown->limit &&
           (offset >= shown->end || offset + size <= shown->start);
}

/* Whether a store to these bytes of VRAM that ends at `end` needs no record, and nothing drawn
 * first. */
ALWAYS_INLINE bool vram_is_unseen(const Contention *contention, u32 offset, u32 size, Time end) {
    return is_not_shown(&contention->shown_soon, offset, size, end) ||
           is_not_shown(&contention->shown_now, offset, size, end);
}

/* The cycles that `count` accesses to VRAM take from `now` on, if that is known without catching
 * up, and a store needs no more than video_change. Else 0. */
ALWAYS_INLINE unsigned vram_known_cycles(Contention *contention, Time now, u32 offset,
                                         unsigned size, unsigned count, bool stores) {
    unsigned halfwords = (size + 1) / 2 * count, bytes = size * count;
    if (now + halfwords < contention->quiet_until)
        return halfwords;
    BusReads *reads = offset < SPRITE_TILES ? &contention->backgrounds : &contention->sprites;
    if (!advance_reads(reads, now + 1) ||
        (count > 1 && offset % SPRITE_TILES + bytes > SPRITE_TILES))
        return 0;
    unsigned cycles = cycles_until_free(reads, now, halfwords);
    bool known = cycles <= BUSY_HORIZON && reads_are_known(reads, now + cycles);
    return known && (!stores || vram_is_unseen(contention, offset, bytes, now + cycles)) ? cycles
                                                                                         : 0;
}

/* At hw.now, which video_catch_up or vram_known_cycles has seen. */
ALWAYS_INLINE void video_store(Gba *gba, u32 address, Route route, u32 value, unsigned size) {
    if (!video_accepts(gba, address, route, size))
        return;
    if (size == 1) {
        route.offset &= ~1u;
        value = (value & 0xFF) * 0x0101;
    }
    Contention *contention = &gba->contention;
    bool is_unseen = route.region == GBA_REGION_VRAM &&
                     vram_is_unseen(contention, route.offset, MAX(size, 2), gba->hw.now);
    if (gba->hw.now >= contention->quiet_until && !is_unseen)
        ppu_before_store(gba, route, bus_memory(gba, route), value, MAX(size, 2));
    video_change(gba, route, value, MAX(size, 2));
}

#endif
