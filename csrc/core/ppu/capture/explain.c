/* Draws one line with the plain kernels, and reports what they did at one pixel. */
#include <stdlib.h>

#include "core/ppu/capture/replay.h"
#include "core/ppu/render/background.h"

static void trace_backgrounds(const Scene *scene, unsigned x, GbaPixel *pixel) {
    unsigned width = mosaic_width(LINE_IO(scene->line, MOSAIC), MOSAIC_BACKGROUNDS);
    for (unsigned layer = 0; layer < 4; layer++) {
        GbaBackground bg = describe_background(scene->line, scene->y, layer);
        pixel->layers[layer].column = (i32)(bg.mosaic ? x - x % width : x);
        pixel->layers[layer].priority = (u8)bg.priority;
        if (bg.enabled)
            pixel->backgrounds[layer] = background_column(scene, &bg, pixel->layers[layer].column);
    }
}

static bool box_holds(const GbaSprite *sprite, i32 x) {
    return x >= sprite->x && x < sprite->x + sprite->box_width;
}

static bool opens_window(const Scene *scene, const SpriteRow *row, i32 x) {
    return row->sprite->mode == SPRITE_MODE_WINDOW && x >= row->start && x < row->end &&
           sprite_row_texel(scene, row, x).opaque;
}

/* Sprites are plotted by the kernel itself, one more each time, to see which one left the pixel
 * with its priority. */
static void find_lender(const Scene *scene, const SpriteRow *rows, unsigned count, Planes *planes,
                        GbaPixel *pixel) {
    unsigned x = (unsigned)pixel->layers[GBA_LAYER_SPRITES].column;
    unsigned priority = pixel->layers[GBA_LAYER_SPRITES].priority;
    if (scene->sprites->sprites[pixel->sprite].priority == priority)
        return;
    for (unsigned i = 0; i < count && pixel->priority_from < 0; i++) {
        if (rows[i].number <= pixel->sprite || !box_holds(rows[i].sprite, (i32)x))
            continue;
        plain_kernels()->sprites(scene, rows, i + 1, planes);
        if (layer_priority(scene, planes, GBA_LAYER_SPRITES, x) == priority)
            pixel->priority_from = rows[i].number;
    }
}

static void trace_sprites(const Scene *scene, Planes *planes, unsigned x, GbaPixel *pixel) {
    SpriteRow rows[GBA_SPRITES];
    unsigned count = list_sprite_rows(scene, rows);
    i32 column = pixel->layers[GBA_LAYER_SPRITES].column;
    for (const SpriteRow *row = rows; row < rows + count; row++) {
        if (row->cut)
            pixel->dropped[pixel->dropped_count++] = row->number;
        if (pixel->window_sprite < 0 && opens_window(scene, row, (i32)x))
            pixel->window_sprite = row->number;
        if (box_holds(row->sprite, column))
            pixel->sprites[pixel->sprite_count++] = (GbaSpriteTexel){
                .number = row->number,
                .dropped = column >= row->end,
                .column = column - row->sprite->x,
                .row = row->row,
                .texel = sprite_row_texel(scene, row, column),
            };
    }
    if (pixel->layers[GBA_LAYER_SPRITES].opaque) {
        pixel->sprite = planes->sprite_number[x];
        find_lender(scene, rows, count, planes, pixel);
    }
}

static void trace_pixel(const Scene *scene, unsigned x, GbaPixel *pixel) {
    Planes planes;
    u8 columns[GBA_WIDTH], regions[GBA_WIDTH];
    fetch_layers(plain_kernels(), scene, BACKGROUNDS | LAYER_SPRITES, &planes);
    pixel->layers[GBA_LAYER_SPRITES].column = (i32)x;
    if (planes.sprite_kinds & SPRITE_MOSAIC) {
        sprite_mosaic_sources(scene, &planes, columns);
        pixel->layers[GBA_LAYER_SPRITES].column = columns[x];
    }
    apply_mosaic(scene, &planes);
    find_windows(scene, &planes);
    window_regions(scene, &planes, regions);
    judge_pixel(scene, &planes, x, &pixel->verdict);
    pixel->verdict.window = regions[x];

    for (unsigned layer = 0; layer <= GBA_LAYER_BACKDROP; layer++) {
        if (layer != GBA_LAYER_BACKDROP && !layer_is_opaque(&planes, layer, x))
            continue;
        pixel->layers[layer].opaque = true;
        pixel->layers[layer].color = layer_color(scene, &planes, layer, x);
        if (layer == GBA_LAYER_SPRITES)
            pixel->layers[layer].priority = (u8)layer_priority(scene, &planes, layer, x);
    }
    trace_backgrounds(scene, x, pixel);
    if (pixel->sprites_enabled)
        trace_sprites(scene, &planes, x, pixel);
}

bool gba_explain(const GbaRecording *recording, unsigned x, unsigned y, GbaPixel *pixel) {
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    Scene *scene = replay_line(replay, y);
    scene->names_sprites = true;
    memset(pixel, 0, sizeof *pixel);
    pixel->sprite = pixel->priority_from = pixel->window_sprite = -1;
    pixel->blank = line_is_blank(scene->line);
    pixel->sprites_enabled = line_layers(scene->line) & LAYER_SPRITES;
    if (!pixel->blank)
        trace_pixel(scene, x, pixel);

    Planes planes;
    u16 colors[GBA_WIDTH];
    draw_line(plain_kernels(), scene, &planes, colors);
    pixel->color = colors[x];
    free(replay);
    return true;
}
