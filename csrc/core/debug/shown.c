/* What the checks need to know of the picture: which memory it shows, and which sprites it lacks.
 * They ask the registers, so that the answers are the same whether or not frames are drawn. */
#include <stdlib.h>

#include "core/debug/faults.h"
#include "core/ppu/render/background.h"

enum { FULL_FADE = 16, FEWEST_CYCLES = 954 /* that a line has for its sprites */ };

static GbaLine present_line(const Gba *gba) {
    GbaLine line = {.carry.late_dispcnt = IO(gba, DISPCNT)};
    memcpy(line.io, gba->hw.io, sizeof line.io);
    return line;
}

static bool overlaps(u32 first, u32 size, u32 other, u32 other_size) {
    return first < other + other_size && other < first + size;
}

/* Games load behind a screen that they have faded out, by the hardware or by the palette. */
static bool is_faded_out(const Gba *gba, const GbaLine *line) {
    u16 bldcnt = IO(gba, BLDCNT);
    if (bldcnt_effect(bldcnt) >= GBA_EFFECT_BRIGHTEN && line_evy(line) == FULL_FADE &&
        !(line_layers(line) & ~bldcnt_first(bldcnt)))
        return true;
    unsigned mode = dispcnt_mode(IO(gba, DISPCNT));
    const u8 *palette = gba->hw.palette;
    return mode != 3 && mode != 5 && !memcmp(palette, palette + 2, GBA_PALETTE_SIZE - 2);
}

static bool background_shows(const Gba *gba, const GbaBackground *bg, u32 offset, u32 size) {
    u32 texels = (u32)(bg->width * bg->height), lines = gba_scanline(gba) + 1;
    if (bg->kind == GBA_BACKGROUND_BITMAP)
        return overlaps(offset, size, bg->tiles,
                        MIN(texels, lines * (u32)bg->width) * (u32)bg->bpp / 8);
    if (bg->kind == GBA_BACKGROUND_AFFINE)
        return overlaps(offset, size, bg->map, texels / 64);
    /* A scrolling game fills the part of the map that is off the screen. */
    u32 left = (u32)(bg->x >> 8), top = (u32)(bg->y >> 8);
    for (u32 y = top & ~7u; y < top + lines; y += 8) {
        for (u32 x = left & ~7u; x < left + GBA_WIDTH; x += 8) {
            u32 entry = text_entry_offset(bg, x % (u32)bg->width, y % (u32)bg->height);
            u32 tile = load16(gba->hw.vram + entry) & ENTRY_TILE;
            if (overlaps(offset, size, entry, 2) ||
                overlaps(offset, size, bg->tiles + tile * tile_size(bg), tile_size(bg)))
                return true;
        }
    }
    return false;
}

static bool sprites_show(const Gba *gba, u32 offset, u32 size) {
    GbaSprite sprites[GBA_SPRITES];
    gba_decode_sprites(gba->hw.oam, sprites);
    for (const GbaSprite *sprite = sprites; sprite < sprites + GBA_SPRITES; sprite++) {
        SpriteLayout layout = sprite_layout(sprite, IO(gba, DISPCNT));
        bool has_begun = sprite->visible && sprite->y <= (i32)gba_scanline(gba);
        for (u32 row = 0; has_begun && row < (u32)sprite->height / 8; row++)
            if (overlaps(offset, size, SPRITE_TILES + sprite_tile_offset(&layout, 0, row),
                         (u32)sprite->width / 8 * layout.tile_size))
                return true;
    }
    return false;
}

bool is_shown(Gba *gba, u32 address, u32 size) {
    GbaLine line = present_line(gba);
    Route route = bus_route(address);
    unsigned layers = line_layers(&line);
    if (line_is_blank(&line) || is_faded_out(gba, &line))
        return false;
    if (route.region == GBA_REGION_OAM)
        return layers & LAYER_SPRITES;
    if (route.region == GBA_REGION_PALETTE)
        return route.offset < 2 ||
               layers & (route.offset < 2 * SPRITE_COLORS ? BACKGROUNDS : LAYER_SPRITES);
    for (unsigned layer = 0; layer < GBA_LAYER_SPRITES; layer++) {
        GbaBackground bg = describe_background(&line, 0, layer);
        if (layers >> layer & 1 && background_shows(gba, &bg, route.offset, size))
            return true;
    }
    return layers & LAYER_SPRITES && route.offset + size > SPRITE_TILES &&
           sprites_show(gba, route.offset, size);
}

/* ---- Sprites that a line has no time for ---- */

/* The fault shows later, but is the doing of the code that filled OAM. */
void note_oam_writer(Gba *gba) {
    Checks *checks = &gba->debugger.checks;
    if (!is_other_oam_writer(checks, gba->hw.cpu.r[PC]))
        return;
    checks->oam_writer_pc = gba->hw.cpu.r[PC];
    free(checks->oam_writer);
    checks->oam_writer = context_take(gba, 0);
    checks->oam_writer_caller = gba_caller(gba);
}

/* The first line from `line` on whose sprites could take more time than any line has. */
static unsigned first_crowded_line(const GbaSprite *sprites, unsigned line) {
    i32 changes[GBA_HEIGHT + 1] = {0}, cycles = 0;
    for (const GbaSprite *sprite = sprites; sprite < sprites + GBA_SPRITES; sprite++) {
        if (sprite->visible) {
            i32 most = sprite->affine ? 2 * sprite->box_width + 16 : sprite->box_width;
            changes[MAX(sprite->y, 0)] += most;
            changes[MAX(MIN(sprite->y + sprite->box_height, GBA_HEIGHT), 0)] -= most;
        }
    }
    for (unsigned y = 0; y < GBA_HEIGHT; y++)
        if ((cycles += changes[y]) > FEWEST_CYCLES && y >= line)
            return y;
    return GBA_LINES;
}

/* The number of the first sprite that loses an opaque pixel on the scene's line, or -1. */
static int first_dropped(const Scene *scene) {
    SpriteRow rows[GBA_SPRITES];
    unsigned count = list_sprite_rows(scene, rows);
    for (const SpriteRow *row = rows; row < rows + count; row++) {
        i32 end = MIN(row->sprite->x + row->sprite->box_width, GBA_WIDTH);
        for (i32 x = row->end; row->cut && x < end; x++)
            if (sprite_row_texel(scene, row, x).opaque)
                return row->number;
    }
    return -1;
}

static void report_dropped(Gba *gba, unsigned sprite) {
    const Checks *checks = &gba->debugger.checks;
    GbaEvent event = fault_event(gba, GBA_CAUSE_SPRITES_DROPPED, 0, sprite);
    event.source = GBA_SOURCE_HARDWARE;
    if ((event.context = checks->oam_writer)) {
        event.pc = event.context->r[PC];
        event.caller = checks->oam_writer_caller;
    }
    fault_report(gba, &event);
}

/* At line 0 this looks ahead. It looks again at the line itself, as OAM may have changed by then.
 */
void check_sprites(Gba *gba, unsigned y) {
    Checks *checks = &gba->debugger.checks;
    GbaLine line = present_line(gba);
    checks->crowded_line = GBA_LINES;
    if (!(checks->kinds >> GBA_FAULT_SPRITES_DROPPED & 1) || line_is_blank(&line) ||
        !(line_layers(&line) & LAYER_SPRITES))
        return;
    if (!checks->sprites && !(checks->sprites = calloc(1, sizeof(SpriteTable))))
        return;
    SpriteTable *table = checks->sprites;
    sprite_table_update(table, gba->hw.oam);
    unsigned first = first_crowded_line(table->sprites, y);
    Scene scene = {.line = &line, .y = first, .vram = gba->hw.vram, .sprites = table};
    int sprite = -1;
    while (scene.y < GBA_HEIGHT && (sprite = first_dropped(&scene)) < 0)
        scene.y++;
    if (sprite >= 0 && scene.y == y)
        report_dropped(gba, (unsigned)sprite);
    else if (sprite >= 0)
        checks->crowded_line = scene.y;
}
