/* The picture processor: turns video memory and the display registers into lines of pixels.
 *
 * It knows nothing of time. io/display.c calls it twice a line, often many lines late, but always
 * before the guest changes anything that those lines depend on. */
#ifndef CORE_PPU_H
#define CORE_PPU_H

#include "core/base.h"
#include "core/state/walk.h"

/* What the hardware carries from line to line. It advances with the picture off too. */
typedef struct {
    i32 reference[2][2];
} Ppu;

/* The last completed picture and the one being drawn: part of a state, but not of its digest. */
typedef struct {
    u16 pixels[2][GBA_HEIGHT][GBA_WIDTH];
} Pictures;

/* The renderer's caches and attachments. All zeros is a valid start. */
typedef struct {
    bool palette_written, oam_written, vram_written;
} Renderer;

/* Power-on, which is in the middle of line BOOT_LINE: the lines above count as drawn white. */
void ppu_reset(Gba *gba);
void ppu_free(Gba *gba);
/* Early in each of the 228 lines. Line 160 completes the picture. */
void ppu_start_line(Gba *gba, unsigned line);
/* At HBlank of lines 0-159. Draws the line if gba->render is set. */
void ppu_finish_line(Gba *gba, unsigned line);
/* The guest wrote the halfword at `offset` (DISPCNT to BLDY); IO_AT has the new value. */
void ppu_register_written(Gba *gba, u32 offset);
/* The host or a loaded state may have changed any video memory or register. */
void ppu_notice_host_writes(Gba *gba);
void ppu_walk(StateWalk *walk, Ppu *ppu, Pictures *pictures);

/* The guest wrote `size` bytes at `offset`. These run on every store, so they stay tiny. */
static inline void ppu_palette_written(Renderer *renderer, u32 offset, u32 size) {
    (void)offset, (void)size;
    renderer->palette_written = true;
}

static inline void ppu_vram_written(Renderer *renderer, u32 offset, u32 size) {
    (void)offset, (void)size;
    renderer->vram_written = true;
}

static inline void ppu_oam_written(Renderer *renderer, u32 offset, u32 size) {
    (void)offset, (void)size;
    renderer->oam_written = true;
}

#endif
