/* The screen as a grid of tiles, from a machine as it stands or from a recorded frame. */
#include <stdlib.h>

#include "core/machine.h"
#include "core/ppu/capture/replay.h"
#include "core/ppu/render/background.h"

enum { CELL = 8, MIDDLE = CELL / 2, TILE_TEXELS = CELL * CELL };

/* FNV-1a of the texels. Users keep tables of these, so it must never change. Bit 62 is set, so that
 * none looks like a tile's number, and bit 63 clear, so that all fit a signed integer. */
static u64 pattern_of(const u8 *data, unsigned bpp) {
    u8 values[TILE_TEXELS];
    u64 hash = 0xCBF29CE484222325u;
    gba_decode_tiles(data, 1, bpp, values);
    for (unsigned i = 0; i < TILE_TEXELS; i++)
        hash = (hash ^ values[i]) * 0x100000001B3u;
    return hash >> 2 | (u64)1 << 62;
}

static void describe_row(const Scene *scene, const GbaBackground *bg, GbaCell *cells) {
    bool text = bg->kind == GBA_BACKGROUND_TEXT, tiled = text || bg->kind == GBA_BACKGROUND_AFFINE;
    for (i32 column = 0; column < GBA_GRID_WIDTH; column++) {
        GbaCell *cell = &cells[column];
        *cell = (GbaCell){.tile = -1};
        if (!tiled)
            continue;
        GbaTexel texel = background_column(scene, bg, CELL * column + MIDDLE);
        if (!texel.inside)
            continue;
        cell->tile = (i16)texel.tile;
        cell->bank = (u8)(bg->bpp == 4 ? texel.entry >> ENTRY_BANK_SHIFT : 0);
        cell->hflip = text && texel.entry & ENTRY_HFLIP;
        cell->vflip = text && texel.entry & ENTRY_VFLIP;
        cell->enabled = bg->enabled;
        if (!texel.unreachable)
            cell->pattern = pattern_of(scene->vram + texel.tile_offset, (unsigned)bg->bpp);
    }
}

/* A line of a frame during which nothing is written, and that has no mosaic. */
static GbaLine steady_line(const Gba *gba, unsigned y) {
    GbaLine line = ppu_current_line(gba);
    line.carry = (GbaCarry){.late_dispcnt = LINE_IO(&line, DISPCNT)};
    for (unsigned i = 0; i < REFERENCES; i++) {
        i32 step = (i16)affine_registers(line.io, reference_layer(i))[1 + 2 * (i % 2)];
        line.carry.reference[i] = add_to_reference(reference_register(line.io, i), step * (i32)y);
    }
    return line;
}

void gba_tile_grid(const Gba *gba, unsigned layer, GbaCell *cells) {
    for (unsigned y = MIDDLE; y < GBA_HEIGHT; y += CELL, cells += GBA_GRID_WIDTH) {
        GbaLine line = steady_line(gba, y);
        GbaBackground bg = describe_background(&line, y, layer);
        describe_row(&(Scene){.line = &line, .y = y, .vram = gba->hw.vram}, &bg, cells);
    }
}

bool gba_recorded_tile_grid(const GbaRecording *recording, unsigned layer, GbaCell *cells) {
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    for (unsigned y = MIDDLE; y < GBA_HEIGHT; y += CELL, cells += GBA_GRID_WIDTH) {
        const Scene *scene = replay_line(replay, y);
        GbaBackground bg = describe_background(scene->line, y, layer);
        describe_row(scene, &bg, cells);
    }
    free(replay);
    return true;
}

/* An entry's offset is the sum of a part for its row and a part for its column. */
static void number_text_tiles(const u8 *vram, const GbaBackground *bg, i16 *tiles) {
    u32 left = (u32)(bg->x / ONE_TEXEL), top = (u32)(bg->y / ONE_TEXEL), across[GBA_GRID_WIDTH];
    for (u32 column = 0; column < GBA_GRID_WIDTH; column++)
        across[column] =
            text_entry_offset(bg, (left + CELL * column + MIDDLE) & (u32)(bg->width - 1), 0) -
            bg->map;
    for (u32 row = 0; row < GBA_GRID_HEIGHT; row++) {
        const u8 *entries =
            vram + text_entry_offset(bg, 0, (top + CELL * row) & (u32)(bg->height - 1));
        for (u32 column = 0; column < GBA_GRID_WIDTH; column++)
            *tiles++ = (i16)(load16(entries + across[column]) & ENTRY_TILE);
    }
}

static void number_affine_tiles(const Gba *gba, unsigned layer, i16 *tiles) {
    for (unsigned y = MIDDLE; y < GBA_HEIGHT; y += CELL) {
        GbaLine line = steady_line(gba, y);
        GbaBackground bg = describe_background(&line, y, layer);
        Scene scene = {.line = &line, .y = y, .vram = gba->hw.vram};
        for (i32 x = MIDDLE; x < GBA_WIDTH; x += CELL) {
            GbaTexel texel = background_column(&scene, &bg, x);
            *tiles++ = (i16)(texel.inside ? texel.tile : -1);
        }
    }
}

void gba_tile_numbers(const Gba *gba, int16_t *tiles) {
    GbaLine line = steady_line(gba, MIDDLE);
    for (unsigned layer = 0; layer < GBA_LAYER_SPRITES; layer++, tiles += GBA_GRID_CELLS) {
        GbaBackground bg = describe_background(&line, MIDDLE, layer);
        if (bg.enabled && bg.kind == GBA_BACKGROUND_TEXT)
            number_text_tiles(gba->hw.vram, &bg, tiles);
        else if (bg.enabled && bg.kind == GBA_BACKGROUND_AFFINE)
            number_affine_tiles(gba, layer, tiles);
        else
            memset(tiles, -1, GBA_GRID_CELLS * sizeof *tiles);
    }
}
