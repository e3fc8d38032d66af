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
    return route.region == GBA_REGION_PALETTE ? palette_free_at(gba, at)
                                              : sprites_free_at(gba, route.region, at);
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

/* Whether these bytes of VRAM belong to backgrounds, and the line has not read them. A store
 * to them then has to wait, but needs no record. */
ALWAYS_INLINE bool vram_is_unseen(const Contention *contention, u32 offset, u32 size) {
    return offset + size <= contention->background_end &&
           (offset + size <= contention->shown_start ||
            offset >= contention->shown_start + contention->shown_size);
}

/* At hw.now, which video_catch_up has seen. */
ALWAYS_INLINE void video_store(Gba *gba, u32 address, Route route, u32 value, unsigned size) {
    if (!video_accepts(gba, address, route, size))
        return;
    if (size == 1) {
        route.offset &= ~1u;
        value = (value & 0xFF) * 0x0101;
    }
    Contention *contention = &gba->contention;
    bool is_unseen =
        route.region == GBA_REGION_VRAM && vram_is_unseen(contention, route.offset, MAX(size, 2));
    if (gba->hw.now >= contention->quiet_until && !is_unseen)
        ppu_before_store(gba, route, bus_memory(gba, route), value, MAX(size, 2));
    video_change(gba, route, value, MAX(size, 2));
}

#endif
