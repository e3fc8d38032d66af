/* The picture processor: turns video memory and the display registers into lines of pixels.
 *
 * It knows nothing of time. ppu/display.c calls it three times a line, often many lines late, but
 * always before the guest changes anything that those lines depend on. */
#ifndef CORE_PPU_PPU_H
#define CORE_PPU_PPU_H

#include "core/bus/map.h"
#include "core/ppu/render/reuse.h"
#include "core/ppu/render/sprite.h"
#include "core/ppu/render/strip.h"
#include "core/state/walk.h"

/* What the hardware carries from line to line. It advances with the picture off too. */
typedef struct {
    GbaCarry carry;
    u16 dispcnt_queue[2];  /* on its way to carry.late_dispcnt */
    u8 references_written; /* a bit for each: reload it when the next line starts */
    u8 windows_left_open;  /* the next line's carry.window_columns */
    /* Sprites are prepared a line ahead, so a line sees OAM as it was when the one above began. */
    u8 line_oam[GBA_OAM_SIZE], next_oam[GBA_OAM_SIZE];
} Ppu;

/* The last completed picture and the one being drawn: part of a state, but not of its digest. */
typedef struct {
    u8 front;       /* which of the two is the completed one */
    u8 has_screen;  /* all of its lines were drawn */
    u8 lines_drawn; /* of the other, from the top and without a gap */
    _Alignas(16) u16 pixels[2][GBA_HEIGHT][GBA_WIDTH];
} Pictures;

typedef struct Recorder Recorder;

/* The renderer's caches and attachments. All zeros is a valid start. */
typedef struct {
    bool oam_written;      /* OAM may differ from next_oam, */
    bool next_oam_differs; /* that from line_oam, */
    bool sprites_current;  /* and the table is known to match line_oam */
    u8 hidden_layers;
    Recorder *recorder;
    Reuse reuse;
    SpriteTable sprites;
    Strip strips[4];
} Renderer;

/* Power-on, which is in the middle of line BOOT_LINE: the lines above count as drawn white. */
void ppu_reset(Gba *gba);
void ppu_free(Gba *gba);
/* In the first cycle of each of the 228 lines. Line 160 completes the picture. */
void ppu_start_line(Gba *gba, unsigned line);
/* A little later, when DISPCNT is latched and the next line's sprites are prepared. */
void ppu_latch_line(Gba *gba, unsigned line);
/* At HBlank of lines 0-159. Draws the line if gba->render is set. */
void ppu_finish_line(Gba *gba, unsigned line);
/* All of those for `count` lines, which are all visible or all in VBlank. */
void ppu_pass_lines(Gba *gba, unsigned first, unsigned count);
/* The guest wrote the halfword at `offset` (DISPCNT to BLDY); IO_AT has the new value. */
void ppu_register_written(Gba *gba, u32 offset);
/* The host may have changed any video memory or register. */
void ppu_notice_host_writes(Gba *gba);
/* The hardware state was overwritten, pictures and all. */
void ppu_state_replaced(Gba *gba);
void ppu_walk(StateWalk *walk, Ppu *ppu, Pictures *pictures);

/* `size` bytes of the palette, VRAM or OAM were written. This runs on every store. */
ALWAYS_INLINE void ppu_memory_written(Renderer *renderer, Route route, u32 size) {
    u32 first = route.offset, last = first + size - 1;
    if (route.region == GBA_REGION_VRAM) {
        u8 *chunks = renderer->reuse.chunks;
        renderer->reuse.vram_written = true;
        chunks[first / CHUNK_SIZE] = chunks[last / CHUNK_SIZE] = CHUNK_WRITTEN;
        if (size > CHUNK_SIZE)
            memset(chunks + first / CHUNK_SIZE, CHUNK_WRITTEN,
                   last / CHUNK_SIZE - first / CHUNK_SIZE);
    } else if (route.region == GBA_REGION_PALETTE) {
        renderer->reuse.written_banks |= (2u << last / BANK_SIZE) - (1u << first / BANK_SIZE);
    } else {
        renderer->oam_written = true;
    }
}

#endif
