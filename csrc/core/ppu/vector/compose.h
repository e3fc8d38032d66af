/* Paints the layers from the back to the front, looks up the colours and applies the effects. */
#ifndef CORE_PPU_VECTOR_COMPOSE_H
#define CORE_PPU_VECTOR_COMPOSE_H

#include "core/ppu/vector/texels.h"

/* What is in front so far and, when anything may blend, what is right behind it. A layer is given
 * as a set of one, and the backdrop has index 0. */
typedef struct {
    _Alignas(32) u8 index[PLANE_WIDTH];
    u8 below_index[PLANE_WIDTH], below[PLANE_WIDTH];
} Canvas;

/* Sprites are painted once for each priority that they have. */
ALWAYS_INLINE void paint_layer(Planes *planes, Canvas *canvas, unsigned layer, unsigned priority,
                               bool sprites, bool windowed, bool blends) {
    const u8 *indices = planes->index[layer], *flags = sprites ? planes->sprite_flags : NULL;
    Vec own = vec_all8(1u << layer);
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES) {
        Vec index = vec_load(indices + x), clear = vec_equal8(index, vec_zero());
        if (windowed)
            clear = vec_or(clear,
                           vec_equal8(vec_and(vec_load(planes->permitted + x), own), vec_zero()));
        if (sprites) {
            Vec others = vec_xor(vec_load(flags + x), vec_all8(priority << SPRITE_PRIORITY_SHIFT));
            clear = vec_or(clear, vec_greater8(others, vec_all8(SPRITE_SEMI | SPRITE_MOSAIC)));
        }
        Vec old_index = vec_load(canvas->index + x), old_top = vec_load(planes->top + x);
        vec_store(canvas->index + x, vec_select(clear, old_index, index));
        vec_store(planes->top + x, vec_select(clear, old_top, own));
        if (blends) {
            vec_store(canvas->below_index + x,
                      vec_select(clear, vec_load(canvas->below_index + x), old_index));
            vec_store(canvas->below + x, vec_select(clear, vec_load(canvas->below + x), old_top));
        }
    }
}

ALWAYS_INLINE void paint_layers(const Scene *scene, Planes *planes, Canvas *canvas, bool windowed,
                                bool blends) {
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES) {
        vec_store(canvas->index + x, vec_zero());
        vec_store(planes->top + x, vec_all8(LAYER_BACKDROP));
        if (blends) {
            vec_store(canvas->below_index + x, vec_zero());
            vec_store(canvas->below + x, vec_zero());
        }
    }
    /* A bit for each layer at each priority, the rearmost lowest: BG3 to BG0, then the sprites. */
    u32 order = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned priority = bgcnt_priority(bgcnt_of(scene->line->io, i));
        order |= bits(planes->present, i, 1) << (8 * (3 - priority) + 3 - i);
        if (planes->present & LAYER_SPRITES)
            order |= bits(planes->sprite_priorities, i, 1) << (8 * (3 - i) + 4);
    }
    for (; order; order &= order - 1) {
        unsigned place = lowest_bit(order) % 8, priority = 3 - lowest_bit(order) / 8;
        if (place == 4)
            paint_layer(planes, canvas, GBA_LAYER_SPRITES, priority, true, windowed, blends);
        else
            paint_layer(planes, canvas, 3 - place, priority, false, windowed, blends);
    }
}

ALWAYS_INLINE Vec look_up_colors(const Scene *scene, const Planes *planes, const u8 *indices,
                                 Vec layers, unsigned x) {
    _Static_assert(LAYER_SPRITES << 4 == SPRITE_COLORS, "the layer's bit selects the palette");
    Vec index = vec_or(vec_load_8as16(indices + x),
                       vec_left16(vec_and(layers, vec_all16(LAYER_SPRITES)), 4));
    Vec colors;
    if (planes->direct) {
        Vec paletted = lacks16(layers, planes->direct);
        colors = vec_load(planes->colors + x);
        if (vec_any(paletted))
            colors = vec_select(paletted, vec_lookup(scene->palette, index, 2), colors);
    } else {
        colors = vec_lookup(scene->palette, index, 2);
    }
    return vec_and(colors, vec_all16(WHITE));
}

/* A channel times a weight, in sixteenths. */
ALWAYS_INLINE Vec weigh_channel(Vec colors, int shift, Vec weight) {
    return vec_mul16(vec_and(vec_right16(colors, shift), vec_all16(31)), weight);
}

ALWAYS_INLINE Vec alpha_blend(Vec top, Vec below, Vec eva, Vec evb) {
    Vec mixed = vec_zero();
    UNROLL
    for (int shift = 0; shift < 15; shift += 5) {
        Vec sum = vec_add16(weigh_channel(top, shift, eva), weigh_channel(below, shift, evb));
        mixed = vec_or(mixed, vec_left16(vec_min16(vec_right16(sum, 4), vec_all16(31)), shift));
    }
    return mixed;
}

ALWAYS_INLINE Vec darken(Vec colors, Vec evy) {
    Vec darker = colors;
    UNROLL
    for (int shift = 0; shift < 15; shift += 5)
        darker =
            vec_sub16(darker, vec_left16(vec_right16(weigh_channel(colors, shift, evy), 4), shift));
    return darker;
}

/* `effect` is what BLDCNT does to first targets, and `blends` says that any pixel may blend. */
static void finish_with_effects(const Scene *scene, const Planes *planes, const Canvas *canvas,
                                unsigned effect, bool blends, u16 *out) {
    u16 bldcnt = LINE_IO(scene->line, BLDCNT);
    Vec eva = vec_all16(line_eva(scene->line)), evb = vec_all16(line_evb(scene->line));
    Vec evy = vec_all16(line_evy(scene->line));
    /* To brighten is to darken the negative. */
    Vec negate = vec_all16(effect == GBA_EFFECT_BRIGHTEN ? WHITE : 0);
    bool semi = planes->present & LAYER_SPRITES && planes->sprite_kinds & SPRITE_SEMI;

    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec top = vec_load_8as16(planes->top + x);
        Vec colors = look_up_colors(scene, planes, canvas->index, top, x), result = colors;
        Vec spared = lacks16(top, effect ? bldcnt_first(bldcnt) : 0);
        if (planes->windowed)
            spared = vec_or(spared, lacks16(vec_load_8as16(planes->permitted + x), WINDOW_EFFECTS));
        if (effect >= GBA_EFFECT_BRIGHTEN) {
            result = vec_xor(darken(vec_xor(colors, negate), vec_unless(evy, spared)), negate);
            spared = vec_all8(0xFF);
        }
        if (blends) {
            if (semi)
                spared = vec_and(
                    spared, vec_or(lacks16(top, LAYER_SPRITES),
                                   lacks16(vec_load_8as16(planes->sprite_flags + x), SPRITE_SEMI)));
            Vec below = vec_load_8as16(canvas->below + x);
            spared = vec_or(spared, lacks16(below, bldcnt_second(bldcnt)));
            if (vec_any(vec_xor(spared, vec_all8(0xFF)))) {
                Vec behind = look_up_colors(scene, planes, canvas->below_index, below, x);
                result = vec_select(spared, result, alpha_blend(colors, behind, eva, evb));
            }
        }
        vec_store(out + x, result);
    }
}

/* BLDCNT's effect, unless it cannot change a pixel of this line. */
static inline unsigned effect_in_force(const GbaLine *line, unsigned present) {
    u16 bldcnt = LINE_IO(line, BLDCNT);
    unsigned effect = bldcnt_effect(bldcnt), all = present | LAYER_BACKDROP;
    if (effect == GBA_EFFECT_ALPHA)
        return bldcnt_first(bldcnt) & present && bldcnt_second(bldcnt) & all &&
                       !(line_eva(line) == 16 && line_evb(line) == 0)
                   ? effect
                   : GBA_EFFECT_NONE;
    return bldcnt_first(bldcnt) & all && line_evy(line) ? effect : GBA_EFFECT_NONE;
}

static void compose(const Scene *scene, Planes *planes, u16 *out) {
    unsigned effect = effect_in_force(scene->line, planes->present);
    bool blends = effect == GBA_EFFECT_ALPHA || (planes->sprite_kinds & SPRITE_SEMI &&
                                                 bldcnt_second(LINE_IO(scene->line, BLDCNT)));
    Canvas canvas;
    if (planes->windowed && blends)
        paint_layers(scene, planes, &canvas, true, true);
    else if (planes->windowed)
        paint_layers(scene, planes, &canvas, true, false);
    else if (blends)
        paint_layers(scene, planes, &canvas, false, true);
    else
        paint_layers(scene, planes, &canvas, false, false);

    if (effect || blends) {
        finish_with_effects(scene, planes, &canvas, effect, blends, out);
        return;
    }
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16)
        vec_store(out + x,
                  look_up_colors(scene, planes, canvas.index, vec_load_8as16(planes->top + x), x));
}

#endif
