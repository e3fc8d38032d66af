/* The picture processor: turns video memory and the display registers into lines of pixels.
 *
 * display.c calls it three times a line, often many lines late, but always before the guest changes
 * anything that those lines depend on. late_writes.c deals with changes within a line. */
#ifndef CORE_PPU_PPU_H
#define CORE_PPU_PPU_H

#include "core/bus/map.h"
#include "core/ppu/contention.h"
#include "core/state/walk.h"

/* What the hardware carries from line to line. It advances with the picture off too. */
typedef struct {
    GbaCarry carry;
    u16 dispcnt_queue[2];  /* on its way to carry.late_dispcnt */
    u8 references_written; /* a bit for each: reload it when the next line starts */
    u8 windows_left_open;  /* the next line's carry.window_columns */
    /* Where in this line a window's edges were last moved, and the windows' flags there. */
    u8 window_column, windows_open;
    u8 stepping_changed; /* how writes in this HBlank have changed stepping_layers */
    /* Sprites are prepared a line ahead. These are OAM as the sprite unit found it for this line,
     * and as it has found or will find it for the next. */
    u8 line_oam[GBA_OAM_SIZE], next_oam[GBA_OAM_SIZE];
} Ppu;

/* One halfword a cycle, from the start of a line's sprites to its HBlank. */
enum { LATE_WRITE_LIMIT = HBLANK_START - SPRITE_START + 1 };

/* The last completed picture and the one being drawn: part of a state, but not of its digest. */
typedef struct {
    u8 front;             /* which of the two is the completed one */
    u8 has_screen;        /* all of its lines were drawn */
    u8 lines_drawn;       /* of the other, from the top and without a gap */
    u8 registers_changed; /* by one of this line's late writes */
    u16 late_count;
    _Alignas(16) u16 pixels[2][GBA_HEIGHT][GBA_WIDTH];
    GbaLateWrite late[LATE_WRITE_LIMIT]; /* of the line that is drawn next */
} Pictures;

typedef struct Recorder Recorder;

/* The renderer's caches and attachments. All zeros is a valid start. */
typedef struct {
    bool oam_written;      /* OAM may differ from next_oam, */
    bool next_oam_differs; /* that from line_oam, */
    bool sprites_current;  /* and the table is known to match line_oam */
    bool sprites_changed;  /* the table has, since a line was last drawn */
    u8 hidden_layers;
    Recorder *recorder;
    bool layers_stale; /* Contention.planes are not those of the present line and memory */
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
/* The registers and the carry as they are now, and a scene of them with no layer hidden. */
GbaLine ppu_current_line(const Gba *gba);
Scene ppu_current_scene(Gba *gba, const GbaLine *line, unsigned y);
/* The host may have changed any video memory or register. */
void ppu_notice_host_writes(Gba *gba);
/* The hardware state was overwritten, pictures and all. */
void ppu_state_replaced(Gba *gba);
void ppu_walk(StateWalk *walk, Ppu *ppu, Pictures *pictures);

/* ---- late_writes.c ---- */

/* Writes a register from DISPCNT to BLDY at hw.now. */
void ppu_write_register(Gba *gba, u32 offset, u16 value);
/* The guest is about to store 2 or 4 bytes at `memory`, while the display is not quiet. */
void ppu_before_store(Gba *gba, Route route, const u8 *memory, u32 value, unsigned size);
/* A line was drawn. Keeps the writes that came during the next one's sprites. */
void ppu_retire_late_writes(Pictures *pictures);

/* `size` bytes of the palette, VRAM or OAM were written. This runs on every store. */
ALWAYS_INLINE void ppu_memory_written(Renderer *renderer, Route route, u32 size) {
    u32 first = route.offset, last = first + size - 1;
    if (route.region == GBA_REGION_VRAM) {
        u8 *chunks = renderer->reuse.chunks;
        renderer->reuse.vram_written = renderer->layers_stale = true;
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
