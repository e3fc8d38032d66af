/* Draws one line with the plain kernels, and reports what they did at one pixel. */
#include <stdlib.h>

#include "core/ppu/capture/replay.h"
#include "core/ppu/render/background.h"

/* `scene` is the whole line's, and pixel->line has the registers that the pixel was combined with.
 */
static void trace_background(const Scene *scene, unsigned layer, unsigned x, GbaPixel *pixel) {
    GbaBackground bg = describe_background(&pixel->line, scene->y, layer);
    unsigned width =
        bg.mosaic ? mosaic_width(LINE_IO(&pixel->line, MOSAIC), MOSAIC_BACKGROUNDS) : 1;
    i32 column = pixel->layers[layer].column = (i32)(x - x % width);
    pixel->layers[layer].priority = (u8)bg.priority;
    pixel->backgrounds[layer].line = pixel->line;
    pixel->backgrounds[layer].background = bg;
    Stretch stretch;
    for (first_stretch(&stretch, scene, layer); bg.enabled && next_stretch(&stretch);) {
        if (column < stretch.start || column >= stretch.end)
            continue;
        pixel->backgrounds[layer].fetched = true;
        pixel->backgrounds[layer].line = stretch.line;
        pixel->backgrounds[layer].background = stretch.background;
        pixel->backgrounds[layer].texel =
            background_column(&stretch.scene, &stretch.background, column);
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
                .matrix = {row->sprite->pa, row->sprite->pb, row->sprite->pc, row->sprite->pd},
                .texel = sprite_row_texel(scene, row, column),
            };
    }
    if (pixel->layers[GBA_LAYER_SPRITES].opaque) {
        pixel->sprite = planes->sprite_number[x];
        find_lender(scene, rows, count, planes, pixel);
    }
}

/* The column that sprite mosaic shows at `x`. It takes the sprite layer as it was fetched. */
static i32 sprite_column(const Scene *scene, const Span *span, unsigned x) {
    Planes planes;
    u8 columns[GBA_WIDTH];
    if (!(span->planes.sprite_kinds & SPRITE_MOSAIC))
        return (i32)x;
    fetch_layers(plain_kernels(), scene, 0, &planes);
    fetch_sprite_layer(plain_kernels(), scene, &planes);
    sprite_mosaic_sources(&span->scene, &planes, columns);
    return columns[x];
}

static void trace_pixel(const Scene *scene, Span *span, unsigned x, GbaPixel *pixel) {
    Planes *planes = &span->planes;
    u8 regions[GBA_WIDTH];
    window_regions(&span->scene, planes, regions);
    judge_pixel(&span->scene, planes, x, &pixel->verdict);
    pixel->verdict.window = regions[x];
    pixel->layers[GBA_LAYER_SPRITES].column = sprite_column(scene, span, x);

    for (unsigned layer = 0; layer <= GBA_LAYER_BACKDROP; layer++) {
        if (layer < GBA_LAYER_SPRITES)
            trace_background(scene, layer, x, pixel);
        if (layer != GBA_LAYER_BACKDROP && !layer_is_opaque(planes, layer, x))
            continue;
        pixel->layers[layer].opaque = true;
        pixel->layers[layer].color = layer_color(&span->scene, planes, layer, x);
        if (layer == GBA_LAYER_SPRITES)
            pixel->layers[layer].priority = (u8)layer_priority(scene, planes, layer, x);
    }
    if (pixel->sprites_enabled)
        trace_sprites(scene, planes, x, pixel);
}

bool gba_explain(const GbaRecording *recording, unsigned x, unsigned y, GbaPixel *pixel) {
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    Scene *scene = replay_line(replay, y);
    u16 colors[GBA_WIDTH];
    draw_line(plain_kernels(), scene, colors);

    Span span;
    scene->names_sprites = true;
    first_span(&span, plain_kernels(), scene, BACKGROUNDS | LAYER_SPRITES);
    while (next_span(&span) && span.end <= x)
        continue;
    scene->late_chunks = span.scene.late_chunks;

    memset(pixel, 0, sizeof *pixel);
    pixel->sprite = pixel->priority_from = pixel->window_sprite = -1;
    pixel->color = colors[x];
    pixel->cycle = COMPOSE_START + DOT * (i32)x;
    pixel->window_cycle = WINDOW_START + DOT * (i32)x;
    pixel->line = *span.scene.line;
    memcpy(pixel->palette, span.scene.palette, GBA_PALETTE_SIZE);
    pixel->blank = line_is_blank(&pixel->line);
    pixel->sprites_enabled = line_layers(&pixel->line) & LAYER_SPRITES;
    if (!pixel->blank)
        trace_pixel(scene, &span, x, pixel);
    free(replay);
    return true;
}
