/* The kernels in plain C, a pixel at a time. They define what the vector forms must draw, and they
 * are what explains a pixel. */
#include "core/ppu/render/background.h"
#include "core/ppu/render/convert.h"

static bool fetch_background(const Scene *scene, const GbaBackground *bg, u8 **index, u16 *colors) {
    for (i32 x = 0; x < GBA_WIDTH; x++) {
        GbaTexel texel = background_column(scene, bg, x);
        (*index)[x] = bg->bpp == 16 || !texel.opaque ? texel.opaque : (u8)texel.index;
        if (bg->bpp == 16)
            colors[x] = (u16)texel.value;
    }
    return true;
}

static bool fetch_text(const Scene *scene, unsigned layer, u8 **index) {
    GbaBackground bg = describe_background(scene->line, scene->y, layer);
    return fetch_background(scene, &bg, index, NULL);
}

static void plot_sprite(const Scene *scene, const SpriteRow *row, i32 x, Planes *planes) {
    GbaTexel texel = sprite_row_texel(scene, row, x);
    u8 *index = &planes->index[GBA_LAYER_SPRITES][x], *flags = &planes->sprite_flags[x];
    if (!texel.inside)
        return;
    if (texel.opaque && row->sprite->mode == SPRITE_MODE_WINDOW) {
        planes->sprite_window[x] = true;
    } else if (!*index || row->sprite->priority < *flags >> SPRITE_PRIORITY_SHIFT) {
        /* Even a transparent texel gives the stored pixel its priority: Golden Sun needs that. */
        *flags = (u8)merge_bits(row->flags, *flags, texel.opaque ? 0 : SPRITE_SEMI);
        if (texel.opaque) {
            *index = (u8)texel.index;
            planes->sprite_number[x] = row->number;
        }
    }
}

static void fetch_sprites(const Scene *scene, const SpriteRow *rows, unsigned count,
                          Planes *planes) {
    memset(planes->index[GBA_LAYER_SPRITES], 0, PLANE_WIDTH);
    memset(planes->sprite_flags, 0, PLANE_WIDTH);
    memset(planes->sprite_number, 0, PLANE_WIDTH);
    memset(planes->sprite_window, 0, PLANE_WIDTH);
    for (const SpriteRow *row = rows; row < rows + count; row++) {
        for (i32 x = row->start; x < row->end; x++)
            plot_sprite(scene, row, x, planes);
    }
}

/* By priority; ties go to the sprite, then to the lower background. */
static void order_layers(const Scene *scene, const Planes *planes, unsigned x,
                         GbaVerdict *verdict) {
    static const u8 ties[] = {GBA_LAYER_SPRITES, 0, 1, 2, 3};
    u8 priorities[COUNT_OF(ties)];
    unsigned count = 0;
    for (unsigned i = 0; i < COUNT_OF(ties); i++) {
        unsigned layer = ties[i];
        if (!(verdict->permitted >> layer & 1) || !layer_is_opaque(planes, layer, x))
            continue;
        unsigned priority = layer_priority(scene, planes, layer, x), place = count++;
        for (; place > 0 && priorities[place - 1] > priority; place--) {
            priorities[place] = priorities[place - 1];
            verdict->order[place] = verdict->order[place - 1];
        }
        priorities[place] = (u8)priority;
        verdict->order[place] = (u8)layer;
    }
    verdict->order[count] = GBA_LAYER_BACKDROP;
    verdict->count = (u8)(count + 1);
}

static void choose_effect(const Scene *scene, const Planes *planes, unsigned x,
                          GbaVerdict *verdict) {
    u16 bldcnt = LINE_IO(scene->line, BLDCNT);
    unsigned top = verdict->order[0], effect = bldcnt_effect(bldcnt);
    bool on_second_target = verdict->count > 1 && bldcnt_second(bldcnt) >> verdict->order[1] & 1;
    verdict->forced =
        top == GBA_LAYER_SPRITES && planes->sprite_flags[x] & SPRITE_SEMI && on_second_target;
    if (verdict->forced)
        verdict->effect = GBA_EFFECT_ALPHA;
    else if (verdict->permitted & WINDOW_EFFECTS && bldcnt_first(bldcnt) >> top & 1 &&
             (effect != GBA_EFFECT_ALPHA || on_second_target))
        verdict->effect = (u8)effect;
}

static unsigned blend_channel(const GbaVerdict *verdict, unsigned top, unsigned below) {
    switch (verdict->effect) {
    case GBA_EFFECT_ALPHA: return MIN((top * verdict->eva + below * verdict->evb) >> 4, 31);
    case GBA_EFFECT_BRIGHTEN: return top + ((31 - top) * verdict->evy >> 4);
    case GBA_EFFECT_DARKEN: return top - (top * verdict->evy >> 4);
    default: return top;
    }
}

void judge_pixel(const Scene *scene, const Planes *planes, unsigned x, GbaVerdict *verdict) {
    *verdict = (GbaVerdict){
        .permitted = (u8)(planes->uneven ? planes->permitted[x] : planes->everywhere),
        .eva = (u8)line_eva(scene->line),
        .evb = (u8)line_evb(scene->line),
        .evy = (u8)line_evy(scene->line),
    };
    order_layers(scene, planes, x, verdict);
    choose_effect(scene, planes, x, verdict);
    u16 top = layer_color(scene, planes, verdict->order[0], x);
    u16 below = verdict->count > 1 ? layer_color(scene, planes, verdict->order[1], x) : 0;
    for (unsigned shift = 0; shift < 15; shift += 5)
        verdict->color |= blend_channel(verdict, bits(top, shift, 5), bits(below, shift, 5))
                          << shift;
}

void compose_plainly(const Scene *scene, Planes *planes, unsigned start, unsigned end, u16 *out) {
    for (unsigned x = start; x < end; x++) {
        GbaVerdict verdict;
        judge_pixel(scene, planes, x, &verdict);
        planes->top[x] = (u8)(1 << verdict.order[0]);
        out[x] = verdict.color;
    }
}

static void compose(const Scene *scene, Planes *planes, u16 *out) {
    compose_plainly(scene, planes, 0, GBA_WIDTH, out);
}

const Kernels *plain_kernels(void) {
    static const Kernels kernels = {
        fetch_background, fetch_text,     fetch_sprites, compose,
        convert_plainly,  shrink_plainly, pool_plainly,
    };
    return &kernels;
}
