/* Stores to palette, VRAM and OAM, which the picture must not see too early. */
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

/* Until this time the picture needs no attention, so stores may come early or in any order. */
static inline Time video_quiet_until(const Gba *gba) {
    return gba->hw.display.draw_at;
}

/* Call before changing anything that the picture depends on. */
static inline void video_catch_up(Gba *gba) {
    if (gba->hw.now >= video_quiet_until(gba))
        display_catch_up(gba, gba->hw.now);
}

/* A halfword or a word, before video_quiet_until. */
ALWAYS_INLINE void video_store_quietly(Gba *gba, Route route, u32 value, unsigned size) {
    u8 *memory = bus_memory(gba, route);
    if (route.region == GBA_REGION_VRAM &&
        load_sized(memory, size) == (size == 2 ? (u16)value : value))
        return; /* games rewrite whole maps each frame, and unchanged lines need not be redrawn */
    store_sized(memory, value, size);
    ppu_memory_written(&gba->renderer, route, size);
}

ALWAYS_INLINE void video_store(Gba *gba, u32 address, Route route, u32 value, unsigned size) {
    if (!video_accepts(gba, address, route, size))
        return;
    if (size == 1) {
        route.offset &= ~1u;
        value = (value & 0xFF) * 0x0101;
    }
    video_catch_up(gba);
    video_store_quietly(gba, route, value, MAX(size, 2));
}

#endif
