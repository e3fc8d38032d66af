#include "core/ppu/render/sprite.h"

#include "core/ppu/render/scene.h"

enum {
    MATRIX_SIZE = MATRIX_READS * OAM_ENTRY_SIZE,
    SHAPE_INVALID = 3,

    ATTR0_AFFINE = 1 << 8,
    ATTR0_DOUBLE_OR_HIDDEN = 1 << 9,
    ATTR0_MOSAIC = 1 << 12,
    ATTR0_8BPP = 1 << 13,
    ATTR1_HFLIP = 1 << 12,
    ATTR1_VFLIP = 1 << 13,
};

/* By shape and size. */
static const u8 widths[4][4] = {{8, 16, 32, 64}, {16, 32, 32, 64}, {8, 8, 16, 32}, {8, 8, 8, 8}};
static const u8 heights[4][4] = {{8, 16, 32, 64}, {8, 8, 16, 32}, {16, 32, 32, 64}, {8, 8, 8, 8}};

/* The fields that say where the sprite is, and whether it shows at all. */
ALWAYS_INLINE void decode_box(u16 attr0, u16 attr1, GbaSprite *sprite) {
    sprite->affine = !!(attr0 & ATTR0_AFFINE);
    sprite->double_size = sprite->affine && attr0 & ATTR0_DOUBLE_OR_HIDDEN;
    sprite->hidden = !sprite->affine && attr0 & ATTR0_DOUBLE_OR_HIDDEN;
    sprite->mode = (u8)bits(attr0, 10, 2);
    sprite->shape = (u8)bits(attr0, 14, 2);
    sprite->size = (u8)bits(attr1, 14, 2);
    sprite->width = widths[sprite->shape][sprite->size];
    sprite->height = heights[sprite->shape][sprite->size];
    sprite->box_width = (i16)(sprite->width << sprite->double_size);
    sprite->box_height = (i16)(sprite->height << sprite->double_size);

    i32 x = (i32)bits(attr1, 0, 9), y = (i32)bits(attr0, 0, 8);
    sprite->x = (i16)(x >= 256 ? x - 512 : x);
    /* A box that passes line 255 shows only at the top, even if it starts on the screen. */
    sprite->y = (i16)(y + sprite->box_height > 256 ? y - 256 : y);
    sprite->visible = !sprite->hidden && sprite->mode != SPRITE_MODE_INVALID &&
                      sprite->shape != SHAPE_INVALID && sprite->y < GBA_HEIGHT &&
                      sprite->x < GBA_WIDTH && sprite->x + sprite->box_width > 0;
}

static void decode_sprite(const u8 *oam, unsigned number, GbaSprite *sprite) {
    const u8 *entry = oam + number * OAM_ENTRY_SIZE;
    u16 attr0 = load16(entry), attr1 = load16(entry + 2), attr2 = load16(entry + 4);

    *sprite = (GbaSprite){
        .mosaic = !!(attr0 & ATTR0_MOSAIC),
        .bpp = attr0 & ATTR0_8BPP ? 8 : 4,
        .tile = (u16)bits(attr2, 0, 10),
        .priority = (u8)bits(attr2, 10, 2),
        .bank = (u8)bits(attr2, 12, 4),
        .pa = ONE_TEXEL,
        .pd = ONE_TEXEL,
    };
    decode_box(attr0, attr1, sprite);
    if (sprite->affine) {
        sprite->matrix = (u8)bits(attr1, 9, 5);
        const u8 *matrix = oam + sprite->matrix * MATRIX_SIZE + OAM_MATRIX_OFFSET;
        sprite->pa = (i16)load16(matrix);
        sprite->pb = (i16)load16(matrix + OAM_ENTRY_SIZE);
        sprite->pc = (i16)load16(matrix + 2 * OAM_ENTRY_SIZE);
        sprite->pd = (i16)load16(matrix + 3 * OAM_ENTRY_SIZE);
    } else {
        sprite->hflip = !!(attr1 & ATTR1_HFLIP);
        sprite->vflip = !!(attr1 & ATTR1_VFLIP);
    }
}

void gba_decode_sprites(const u8 *oam, GbaSprite *sprites) {
    for (unsigned number = 0; number < GBA_SPRITES; number++)
        decode_sprite(oam, number, &sprites[number]);
}

/* Whether the entry's box spans the line, wherever it is across. */
ALWAYS_INLINE bool box_may_meet_line(const u8 *entry, i32 y) {
    /* By the two bits for affine and for double size or hidden. */
    static const u8 factors[4] = {1, 1, 0, 2};
    return (u8)(y - entry[0]) < heights[entry[1] >> 6][entry[3] >> 6] * factors[entry[1] & 3];
}

/* Most of OAM is usually hidden, or parked below the screen. This is true of many such entries,
 * and quickly: those that are not affine, and either hidden or beyond the reach of any box. */
enum { IDLE_GROUP = 4 };

ALWAYS_INLINE bool entries_are_idle(const u8 *entries, i32 y) {
    const u64 each = 0x0001000100010001;
    u64 attr0 = 0;
    UNROLLED
    for (unsigned i = 0; i < IDLE_GROUP; i++)
        attr0 |= (u64)load16(entries + i * OAM_ENTRY_SIZE) << 16 * i;
    u64 distances = (u64)(y + 256) * each - (attr0 & 0xFF * each);
    u64 idle = (distances << 2 | distances << 1 | attr0 >> 1) & ~attr0;
    return !(~idle & ATTR0_AFFINE * each);
}

unsigned next_sprite_on_line(const u8 *oam, unsigned first, unsigned end, i32 y,
                             GbaSprite *sprite) {
    for (; first < end; first++) {
        while (first % IDLE_GROUP == 0 && entries_are_idle(oam + first * OAM_ENTRY_SIZE, y))
            if ((first += IDLE_GROUP) >= end)
                return end;
        const u8 *entry = oam + first * OAM_ENTRY_SIZE;
        if (LIKELY(!box_may_meet_line(entry, y)))
            continue;
        GbaSprite box = {0};
        decode_box(load16(entry), load16(entry + 2), &box);
        if (y >= box.y && y < box.y + box.box_height && box.visible) {
            sprite->x = box.x;
            sprite->box_width = box.box_width;
            sprite->affine = box.affine;
            break;
        }
    }
    return first;
}

/* The lines of a sprite are from `top` to before `bottom`. */
static i32 top_line(const GbaSprite *sprite) {
    return sprite->visible ? MAX(sprite->y, 0) : 0;
}

static i32 bottom_line(const GbaSprite *sprite) {
    return sprite->visible ? MIN(sprite->y + sprite->box_height, GBA_HEIGHT) : 0;
}

static void toggle_lines(SpriteTable *table, unsigned number, i32 from, i32 to) {
    for (i32 y = MIN(from, to), end = MAX(from, to); y < end; y++)
        table->on_line[y][number / 64] ^= (u64)1 << number % 64;
}

static void update_sprite(SpriteTable *table, const u8 *oam, unsigned number) {
    GbaSprite *sprite = &table->sprites[number];
    i32 old_top = top_line(sprite), old_bottom = bottom_line(sprite);
    decode_sprite(oam, number, sprite);
    u64 *affine = &table->affine[number / 64];
    *affine = (*affine & ~((u64)1 << number % 64)) | (u64)sprite->affine << number % 64;
    table->flags[number] = sprite_flags(sprite);
    i32 top = top_line(sprite), bottom = bottom_line(sprite);
    fill_bytes(table->changed + old_top, true, (size_t)(old_bottom - old_top));
    fill_bytes(table->changed + top, true, (size_t)(bottom - top));
    /* Most sprites move little, so each edge sweeps from its old line to its new one. */
    if (top < old_bottom && old_top < bottom) {
        toggle_lines(table, number, old_top, top);
        toggle_lines(table, number, old_bottom, bottom);
    } else {
        toggle_lines(table, number, old_top, old_bottom);
        toggle_lines(table, number, top, bottom);
    }
}

bool sprite_table_update(SpriteTable *table, const u8 *oam) {
    u32 changed_matrices = 0;
    bool changed = false;
    for (unsigned group = 0; group < GBA_OAM_SIZE / MATRIX_SIZE; group++) {
        u8 *old = table->oam + group * MATRIX_SIZE;
        const u8 *now = oam + group * MATRIX_SIZE;
        u64 differences[MATRIX_READS], any = 0, all = table->filled ? 0 : UINT64_MAX;
        UNROLLED
        for (unsigned i = 0; i < MATRIX_READS; i++)
            any |= differences[i] =
                load64(old + i * OAM_ENTRY_SIZE) ^ load64(now + i * OAM_ENTRY_SIZE);
        if (LIKELY(!(any | all)))
            continue;
        changed = true;
        changed_matrices |= (u32)(any >> 8 * OAM_MATRIX_OFFSET != 0) << group;
        memcpy(old, now, MATRIX_SIZE);
        for (unsigned i = 0; i < MATRIX_READS; i++)
            if ((differences[i] | all) << 8 * (OAM_ENTRY_SIZE - OAM_MATRIX_OFFSET))
                update_sprite(table, oam, group * MATRIX_READS + i);
    }
    for (unsigned word = 0; changed_matrices && word < GBA_SPRITES / 64; word++) {
        for (u64 left = table->affine[word]; left; left &= left - 1) {
            unsigned number = 64 * word + lowest_bit64(left);
            if (changed_matrices >> table->sprites[number].matrix & 1)
                update_sprite(table, oam, number);
        }
    }
    table->filled = true;
    return changed;
}

/* Hiding is a way of looking: the sprite still takes its time, and still opens the window. */
static bool is_hidden(const Scene *scene, const GbaSprite *sprite, unsigned number) {
    return sprite->mode != SPRITE_MODE_WINDOW &&
           (scene->hidden_layers & LAYER_SPRITES ||
            (scene->hidden_sprites && scene->hidden_sprites[number / 8] >> number % 8 & 1));
}

/* Gives a row the DISPCNT and the matrix that the unit found when it came to the sprite. */
NOINLINE static void undo_late_writes(const Scene *scene, SpriteTurn turn, SpriteRow *row) {
    row->dispcnt =
        value_at(scene, GBA_REGION_IO, REG_DISPCNT, sprite_step_cycle(turn.begin), row->dispcnt);
    if (!turn.affine)
        return;
    row->copy = *row->sprite;
    row->sprite = &row->copy;
    i16 *matrix[MATRIX_READS] = {&row->copy.pa, &row->copy.pb, &row->copy.pc, &row->copy.pd};
    for (i32 i = 0; i < MATRIX_READS; i++) {
        u32 offset = row->copy.matrix * MATRIX_SIZE + OAM_MATRIX_OFFSET + (u32)i * OAM_ENTRY_SIZE;
        i32 cycle = sprite_step_cycle(turn.begin - MATRIX_READS + i);
        *matrix[i] = (i16)value_at(scene, GBA_REGION_OAM, offset, cycle, (u16)*matrix[i]);
    }
}

/* Ends a row where the sprite unit's time does. */
ALWAYS_INLINE void cut_short(SpriteRow *row) {
    const GbaSprite *sprite = row->sprite;
    i32 steps = MAX(last_sprite_step(row->dispcnt) - row->first_step, 0);
    i32 reached = sprite_first_column(sprite->x, sprite->affine) + (steps << !sprite->affine);
    row->cut = reached < row->end;
    row->end = (i16)MAX(MIN(row->end, reached), row->start);
}

/* A scene is `usual` if its sprites are on, and it has no late writes and hides nothing. */
ALWAYS_INLINE unsigned list_rows(const Scene *scene, SpriteRow *restrict rows, bool usual) {
    const GbaLine *line = scene->line;
    const SpriteTable *table = scene->sprites;
    SpriteTurn turn = {0};
    SpriteRow *row = rows;
    for (unsigned word = 0; word < GBA_SPRITES / 64; word++) {
        for (u64 left = table->on_line[scene->y][word]; left; left &= left - 1) {
            unsigned number = 64 * word + lowest_bit64(left);
            const GbaSprite *sprite = row->sprite = &table->sprites[number];
            turn = next_sprite_turn(turn, (i32)number, sprite);
            row->number = (u8)number;
            row->flags = table->flags[number];
            row->first_step = (i16)(turn.begin + turn.affine);
            row->dispcnt = LINE_IO(line, DISPCNT);
            if (!usual && scene->late_count)
                undo_late_writes(scene, turn, row);

            row->start = (i16)MAX(sprite->x, 0);
            row->end = (i16)MIN(sprite->x + sprite->box_width, GBA_WIDTH);
            row->cut = false;
            if (UNLIKELY(turn.end > last_sprite_step(row->dispcnt)))
                cut_short(row);
            row->row = (i16)((i32)scene->y - sprite->y);
            if (UNLIKELY(row->flags & SPRITE_MOSAIC))
                row->row = (i16)MAX(row->row - line->carry.mosaic_rows[MOSAIC_SPRITES], 0);
            row += usual || (dispcnt_layers(row->dispcnt) & LAYER_SPRITES &&
                             !is_hidden(scene, sprite, number));
        }
    }
    return (unsigned)(row - rows);
}

unsigned list_sprite_rows(const Scene *scene, SpriteRow *rows) {
    bool usual = dispcnt_layers(LINE_IO(scene->line, DISPCNT)) & LAYER_SPRITES &&
                 !scene->late_count && !(scene->hidden_layers & LAYER_SPRITES) &&
                 !scene->hidden_sprites;
    return usual ? list_rows(scene, rows, true) : list_rows(scene, rows, false);
}

static GbaTexel read_texel(const Scene *scene, const GbaSprite *sprite, u16 dispcnt,
                           GbaTexel texel) {
    texel.inside = (u32)texel.x < (u32)sprite->width && (u32)texel.y < (u32)sprite->height;
    if (!texel.inside)
        return texel;
    SpriteLayout layout = sprite_layout(sprite, dispcnt);
    u32 tile = sprite_tile_offset(&layout, (u32)texel.x / 8, (u32)texel.y / 8);
    u32 bit = texel_bit((u32)texel.x, (u32)texel.y, sprite->bpp);
    u32 offset = (tile + bit / 8) % SPRITE_VRAM_SIZE;

    texel.tile = (i32)(tile / SPRITE_TILE_UNIT);
    texel.tile_offset = (i32)(SPRITE_TILES + tile);
    texel.offset = (i32)(SPRITE_TILES + offset);
    texel.shift = bit % 8;
    texel.unreachable = offset < layout.reachable;
    texel.value = texel.unreachable ? 0
                                    : (i32)bits(vram_at(scene, (u32)texel.offset, texel.cycle),
                                                bit % 8, sprite->bpp);
    texel.index = SPRITE_COLORS + texel.value + (sprite->bpp == 4 ? 16 * sprite->bank : 0);
    texel.opaque = texel.value != 0;
    return texel;
}

GbaTexel sprite_texel(const Scene *scene, const GbaSprite *sprite, i32 point_x, i32 point_y) {
    return read_texel(scene, sprite, LINE_IO(scene->line, DISPCNT),
                      texel_at_point(point_x, point_y));
}

GbaTexel sprite_row_texel(const Scene *scene, const SpriteRow *row, i32 x) {
    const GbaSprite *sprite = row->sprite;
    i32 point_x, point_y, columns = x - sprite_first_column(sprite->x, sprite->affine);
    sprite_point(sprite, x - sprite->x, row->row, &point_x, &point_y);
    GbaTexel texel = texel_at_point(point_x, point_y);
    texel.cycle = sprite_step_cycle(row->first_step + (columns >> !sprite->affine));
    return read_texel(scene, sprite, row->dispcnt, texel);
}
