/* Paints the layers from the back to the front, looks up the colours and applies the effects. */
#ifndef CORE_PPU_RENDER_VECTOR_COMPOSE_H
#define CORE_PPU_RENDER_VECTOR_COMPOSE_H

#include "core/ppu/render/vector/palette.h"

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
            clear = vec_or(clear, lacks8(vec_load(planes->permitted + x), 1u << layer));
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

ALWAYS_INLINE void paint_layers(const Scene *scene, Planes *planes, Canvas *canvas, unsigned layers,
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
        order |= bits(layers, i, 1) << (8 * (3 - priority) + 3 - i);
        if (layers & LAYER_SPRITES)
            order |= bits(planes->sprite_priorities, i, 1) << (8 * (3 - i) + 4);
    }
    for (; order; order &= order - 1) {
        unsigned place = lowest_bit(order) % 8, priority = 3 - lowest_bit(order) / 8;
        unsigned layer = place == 4 ? GBA_LAYER_SPRITES : 3 - place;
        bool windowed = planes->uneven >> layer & 1;
        if (place == 4 && windowed)
            paint_layer(planes, canvas, layer, priority, true, true, blends);
        else if (place == 4)
            paint_layer(planes, canvas, layer, priority, true, false, blends);
        else if (windowed)
            paint_layer(planes, canvas, layer, priority, false, true, blends);
        else
            paint_layer(planes, canvas, layer, priority, false, false, blends);
    }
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

enum { BLENDS = 1, FADES = 2 };

/* Marks what happens to each pixel, and returns the marks that occur. */
static unsigned mark_effects(const Scene *scene, const Planes *planes, const Canvas *canvas,
                             unsigned effect, bool blends, u8 *marks) {
    u16 bldcnt = LINE_IO(scene->line, BLDCNT);
    bool semi = planes->present & LAYER_SPRITES && planes->sprite_kinds & SPRITE_SEMI;
    Vec own = vec_all8(effect == GBA_EFFECT_ALPHA ? BLENDS : effect ? FADES : 0), all = vec_zero();
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES) {
        Vec top = vec_load(planes->top + x),
            mark = vec_unless(own, lacks8(top, bldcnt_first(bldcnt)));
        if (planes->uneven & WINDOW_EFFECTS)
            mark = vec_unless(mark, lacks8(vec_load(planes->permitted + x), WINDOW_EFFECTS));
        if (blends) {
            Vec no_target = lacks8(vec_load(canvas->below + x), bldcnt_second(bldcnt));
            mark = vec_unless(mark, vec_and(no_target, vec_all8(BLENDS)));
            if (semi) {
                Vec solid = vec_or(lacks8(top, LAYER_SPRITES),
                                   lacks8(vec_load(planes->sprite_flags + x), SPRITE_SEMI));
                mark = vec_select(vec_or(solid, no_target), mark, vec_all8(BLENDS));
            }
        }
        vec_store(marks + x, mark);
        all = vec_or(all, vec_and(mark, on_screen(x)));
    }
    return (vec_any(vec_and(all, vec_all8(BLENDS))) ? BLENDS : 0) |
           (vec_any(vec_and(all, vec_all8(FADES))) ? FADES : 0);
}

static void fade_line(const GbaLine *line, bool brighten, const u8 *marks, u16 *out) {
    /* To brighten is to darken the negative. */
    Vec evy = vec_all16(line_evy(line)), negate = vec_all16(brighten ? WHITE : 0);
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec weights = vec_unless(evy, lacks16(vec_load_8as16(marks + x), FADES));
        vec_store(out + x, vec_xor(darken(vec_xor(vec_load(out + x), negate), weights), negate));
    }
}

static void blend_line(const GbaLine *line, const u16 *below, const u8 *marks, u16 *out) {
    Vec eva = vec_all16(line_eva(line)), evb = vec_all16(line_evb(line));
    for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
        Vec spared = lacks16(vec_load_8as16(marks + x), BLENDS), top = vec_load(out + x);
        if (vec_any(vec_xor(spared, vec_all8(0xFF))))
            vec_store(out + x,
                      vec_select(spared, top, alpha_blend(top, vec_load(below + x), eva, evb)));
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
    unsigned permitted = planes->everywhere | planes->uneven, layers = planes->present & permitted;
    unsigned effect =
        permitted & WINDOW_EFFECTS ? effect_in_force(scene->line, layers) : GBA_EFFECT_NONE;
    bool blends = effect == GBA_EFFECT_ALPHA || (planes->sprite_kinds & SPRITE_SEMI &&
                                                 bldcnt_second(LINE_IO(scene->line, BLDCNT)));
    Canvas canvas;
    if (blends)
        paint_layers(scene, planes, &canvas, layers, true);
    else
        paint_layers(scene, planes, &canvas, layers, false);
    look_up_colors(scene, planes, canvas.index, planes->top, out);
    if (!effect && !blends)
        return;

    u8 marks[PLANE_WIDTH];
    unsigned needed = mark_effects(scene, planes, &canvas, effect, blends, marks);
    if (needed & FADES)
        fade_line(scene->line, effect == GBA_EFFECT_BRIGHTEN, marks, out);
    if (needed & BLENDS) {
        u16 below[GBA_WIDTH];
        look_up_colors(scene, planes, canvas.below_index, canvas.below, below);
        blend_line(scene->line, below, marks, out);
    }
}

#endif
