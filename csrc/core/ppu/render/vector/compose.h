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

/* A layer to paint. If it has `marks`, it shows only where their `tested` bits are `wanted`. */
typedef struct {
    const u8 *index, *marks;
    u8 layer, tested, wanted;
} Coat;

enum { MOST_COATS = 8 };

/* Lists the layers from the front to the back, the sprites once for each priority that they have.
 * Those may need a plane of `room`. Returns the end of the list. */
ALWAYS_INLINE Coat *list_coats(const Scene *scene, const Planes *planes, unsigned layers,
                               Coat *coat, u8 *room) {
    /* A byte for each priority, with a bit for the sprites and then for BG0 to BG3. */
    u32 order = 0;
    UNROLL
    for (unsigned i = 0; i < 4; i++)
        order |= 2u << i << 8 * bgcnt_priority(bgcnt_of(scene->line->io, i));
    order &= (layers & BACKGROUNDS) * 0x02020202;
    unsigned priorities = layers & LAYER_SPRITES ? planes->sprite_priorities : 0;
    order |= priorities * 0x00204081 & 0x01010101;

    bool sprites_differ = priorities & (priorities - 1);
    const u8 *sprites = sprites_differ ? planes->index[GBA_LAYER_SPRITES] : NULL;
    if (sprites_differ && planes->uneven & LAYER_SPRITES) {
        for (unsigned x = 0; x < PLANE_WIDTH; x += VEC_BYTES)
            vec_store(room + x, vec_unless(vec_load(sprites + x),
                                           lacks8(vec_load(planes->permitted + x), LAYER_SPRITES)));
        sprites = room;
    }
    for (; order; order &= order - 1, coat++) {
        unsigned place = lowest_bit(order) % 8, priority = lowest_bit(order) / 8;
        unsigned layer = place ? place - 1 : GBA_LAYER_SPRITES;
        u8 own = (u8)(1 << layer);
        if (sprites_differ && !place)
            *coat = (Coat){sprites, planes->sprite_flags, own, 3 << SPRITE_PRIORITY_SHIFT,
                           (u8)(priority << SPRITE_PRIORITY_SHIFT)};
        else
            *coat = (Coat){planes->index[layer], planes->uneven & own ? planes->permitted : NULL,
                           own, own, own};
    }
    return coat;
}

/* Takes as many columns through all the coats at once as the host's registers hold. */
ALWAYS_INLINE void paint_coats(const Coat *coats, const Coat *end, Planes *planes, Canvas *canvas,
                               bool blends) {
    const unsigned batch = blends ? 2 : 4;
    for (size_t first = 0; first < GBA_WIDTH; first += batch * VEC_BYTES) {
        Vec index[4], top[4], below_index[4], below[4];
        UNROLL
        for (unsigned i = 0; i < batch; i++) {
            index[i] = below_index[i] = below[i] = vec_zero();
            top[i] = vec_all8(LAYER_BACKDROP);
        }
        for (const Coat *coat = end; coat != coats;) {
            coat--;
            Vec own = vec_all8(coat->layer), values[4];
            UNROLL
            for (unsigned i = 0; i < batch; i++)
                values[i] = vec_load(coat->index + first + i * VEC_BYTES);
            if (coat->marks) {
                UNROLL
                for (unsigned i = 0; i < batch; i++) {
                    Vec marks = vec_load(coat->marks + first + i * VEC_BYTES);
                    values[i] =
                        vec_and(values[i], vec_equal8(vec_and(marks, vec_all8(coat->tested)),
                                                      vec_all8(coat->wanted)));
                }
            }
            UNROLL
            for (unsigned i = 0; i < batch; i++) {
                Vec clear = vec_equal8(values[i], vec_zero());
                below_index[i] = vec_select(clear, below_index[i], index[i]);
                below[i] = vec_select(clear, below[i], top[i]);
                index[i] = vec_select(clear, index[i], values[i]);
                top[i] = vec_select(clear, top[i], own);
            }
        }
        UNROLL
        for (unsigned i = 0; i < batch; i++) {
            size_t x = first + i * VEC_BYTES;
            vec_store(canvas->index + x, index[i]);
            vec_store(planes->top + x, top[i]);
            if (blends) {
                vec_store(canvas->below_index + x, below_index[i]);
                vec_store(canvas->below + x, below[i]);
            }
        }
    }
}

/* A channel times a weight, in sixteenths. */
ALWAYS_INLINE Vec weigh_channel(Vec colors, int shift, Vec weight) {
    return vec_mul16(vec_and(vec_right16(colors, shift), vec_all16(31)), weight);
}

/* Red or green, weighed where it lies. Green keeps a fraction below it. */
ALWAYS_INLINE Vec blend_channel(Vec top, Vec below, Vec eva, Vec evb, unsigned channel) {
    Vec mask = vec_all16(channel);
    Vec sum = vec_add16(vec_mul16(vec_and(top, mask), eva), vec_mul16(vec_and(below, mask), evb));
    return vec_min16(vec_right16(sum, 4), mask);
}

ALWAYS_INLINE Vec alpha_blend(Vec top, Vec below, Vec eva, Vec evb) {
    Vec red = blend_channel(top, below, eva, evb, 31);
    Vec green = vec_and(blend_channel(top, below, eva, evb, GREEN), vec_all16(GREEN));
    Vec blue =
        vec_add16(vec_mul16(vec_right16(top, 10), eva), vec_mul16(vec_right16(below, 10), evb));
    return vec_or(vec_or(red, green),
                  vec_left16(vec_min16(vec_right16(blue, 4), vec_all16(31)), 10));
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
    bool windowed = planes->uneven & WINDOW_EFFECTS;
    const u8 *flags = semi ? planes->sprite_flags : NULL;
    Vec own = vec_all8(effect == GBA_EFFECT_ALPHA ? BLENDS : effect ? FADES : 0), all = vec_zero();
    UNROLL
    for (unsigned x = 0; x < GBA_WIDTH; x += VEC_BYTES) {
        Vec top = vec_load(planes->top + x),
            mark = vec_unless(own, lacks8(top, bldcnt_first(bldcnt)));
        if (windowed)
            mark = vec_unless(mark, lacks8(vec_load(planes->permitted + x), WINDOW_EFFECTS));
        if (blends) {
            Vec no_target = lacks8(vec_load(canvas->below + x), bldcnt_second(bldcnt));
            mark = vec_unless(mark, vec_and(no_target, vec_all8(BLENDS)));
            if (semi) {
                Vec solid =
                    vec_or(lacks8(top, LAYER_SPRITES), lacks8(vec_load(flags + x), SPRITE_SEMI));
                mark = vec_select(vec_or(solid, no_target), mark, vec_all8(BLENDS));
            }
        }
        vec_store(marks + x, mark);
        all = vec_or(all, x + VEC_BYTES > GBA_WIDTH ? vec_and(mark, on_screen(x)) : mark);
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
    Coat coats[MOST_COATS];
    u8 marks[PLANE_WIDTH];
    const Coat *end = list_coats(scene, planes, layers, coats, marks);
    if (blends)
        paint_coats(coats, end, planes, &canvas, true);
    else
        paint_coats(coats, end, planes, &canvas, false);
    look_up_colors(scene, planes, canvas.index, planes->top, out);
    if (!effect && !blends)
        return;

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
