/* Stores to palette, VRAM and OAM, which the picture must not see too early. */
#ifndef CORE_BUS_VIDEO_H
#define CORE_BUS_VIDEO_H

#include "core/machine.h"

enum { VRAM_SPRITES = 0x10000, VRAM_BITMAP_SPRITES = 0x14000 };

static inline bool video_is_bitmap(const Gba *gba) {
    enum { FIRST_BITMAP_MODE = 3 };
    return bits(IO(gba, DISPCNT), 0, 3) >= FIRST_BITMAP_MODE;
}

/* The upper mirror leaves out the part of VRAM that a bitmap takes from the sprites. */
static inline bool vram_is_absent(const Gba *gba, u32 address) {
    u32 offset = address & 0x1FFFF;
    return offset >= GBA_VRAM_SIZE && vram_offset(offset) < VRAM_BITMAP_SPRITES &&
           video_is_bitmap(gba);
}

/* Call before changing anything that the picture depends on. */
static inline void video_catch_up(Gba *gba, Time now) {
    if (now >= gba->hw.display.draw_at)
        display_catch_up(gba, now);
}

/* These buses have no byte lanes: a byte lands in both halves of its halfword, or nowhere. */
ALWAYS_INLINE void video_store(Gba *gba, Time now, u32 address, u32 value, unsigned size) {
    Hardware *hw = &gba->hw;
    bool is_byte = size == 1;
    if (is_byte) {
        value = (value & 0xFF) * 0x0101;
        size = 2;
    }
    address &= 0 - size;
    video_catch_up(gba, now);
    if (address >> 24 == AREA_VRAM) {
        u32 offset = vram_offset(address);
        u32 sprites = video_is_bitmap(gba) ? VRAM_BITMAP_SPRITES : VRAM_SPRITES;
        if (vram_is_absent(gba, address) || (is_byte && offset >= sprites))
            return;
        if (load_sized(hw->vram + offset, size) == (size == 2 ? (u16)value : value))
            return;
        store_sized(hw->vram + offset, value, size);
        ppu_vram_touched(&gba->renderer, offset, 1);
    } else if (address >> 24 == AREA_PALETTE) {
        store_sized(hw->palette + address % GBA_PALETTE_SIZE, value, size);
        ppu_palette_written(&gba->renderer, address % GBA_PALETTE_SIZE, size);
    } else if (!is_byte) {
        store_sized(hw->oam + address % GBA_OAM_SIZE, value, size);
        ppu_oam_written(&gba->renderer, address % GBA_OAM_SIZE, size);
    }
}

ALWAYS_INLINE u32 video_load(const Gba *gba, u32 address, unsigned size) {
    const Hardware *hw = &gba->hw;
    address &= 0 - size;
    if (address >> 24 == AREA_VRAM)
        return vram_is_absent(gba, address) ? 0 : load_sized(hw->vram + vram_offset(address), size);
    if (address >> 24 == AREA_PALETTE)
        return load_sized(hw->palette + address % GBA_PALETTE_SIZE, size);
    return load_sized(hw->oam + address % GBA_OAM_SIZE, size);
}

#endif
