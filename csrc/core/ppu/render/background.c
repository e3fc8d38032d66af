#include "core/ppu/render/background.h"

void gba_describe_background(const GbaLine *line, unsigned y, unsigned layer, GbaBackground *out) {
    *out = describe_background(line, y, layer);
}

static void read_text(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->entry_offset = (i32)text_entry_offset(bg, (u32)texel->x, (u32)texel->y);
    u16 entry = (u16)vram_at(scene, (u32)texel->entry_offset, texel->entry_cycle);
    i32 x = texel->x % 8 ^ (entry & ENTRY_HFLIP ? 7 : 0);
    i32 y = texel->y % 8 ^ (entry & ENTRY_VFLIP ? 7 : 0);
    i32 bit = (i32)texel_bit((u32)x, (u32)y, (u32)bg->bpp);
    texel->entry = entry;
    texel->tile = entry & ENTRY_TILE;
    texel->tile_offset = (i32)(bg->tiles + (u32)texel->tile * tile_size(bg));
    texel->offset = texel->tile_offset + bit / 8;
    texel->shift = bit % 8;
    texel->unreachable = texel->offset >= SPRITE_TILES;

    u32 halfword = texel->unreachable ? unreachable_tile_data(scene->line, entry)
                                      : vram_at(scene, (u32)texel->offset & ~1u, texel->cycle);
    texel->value = (i32)bits(halfword, (unsigned)bit % 16, (unsigned)bg->bpp);
    texel->index = texel->value + (bg->bpp == 4 ? 16 * (entry >> ENTRY_BANK_SHIFT) : 0);
}

static void read_affine(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->entry_offset = (i32)bg->map + texel->y / 8 * (bg->width / 8) + texel->x / 8;
    texel->tile = texel->entry = (u8)vram_at(scene, (u32)texel->entry_offset, texel->entry_cycle);
    texel->tile_offset = (i32)(bg->tiles + (u32)texel->tile * tile_size(bg));
    texel->offset = texel->tile_offset + (i32)texel_bit((u32)texel->x, (u32)texel->y, 8) / 8;
    texel->index = texel->value = (u8)vram_at(scene, (u32)texel->offset, texel->cycle);
}

static void read_bitmap(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->offset = (i32)bg->tiles + (texel->y * bg->width + texel->x) * (bg->bpp / 8);
    if (bg->bpp == 8)
        texel->index = texel->value = (u8)vram_at(scene, (u32)texel->offset, texel->cycle);
    else
        texel->value = (i32)vram_at(scene, (u32)texel->offset, texel->cycle);
}

static GbaTexel read_texel(const Scene *scene, const GbaBackground *bg, GbaTexel texel) {
    if (bg->wraps) {
        texel.x &= bg->width - 1;
        texel.y &= bg->height - 1;
    }
    texel.inside = (u32)texel.x < (u32)bg->width && (u32)texel.y < (u32)bg->height;
    if (!texel.inside)
        return texel;
    if (bg->kind == GBA_BACKGROUND_TEXT)
        read_text(scene, bg, &texel);
    else if (bg->kind == GBA_BACKGROUND_AFFINE)
        read_affine(scene, bg, &texel);
    else
        read_bitmap(scene, bg, &texel);
    texel.opaque = texel.value || bg->bpp == 16;
    return texel;
}

GbaTexel background_texel(const Scene *scene, const GbaBackground *bg, i32 point_x, i32 point_y) {
    return read_texel(scene, bg, texel_at_point(point_x, point_y));
}

GbaTexel background_column(const Scene *scene, const GbaBackground *bg, i32 column) {
    GbaTexel texel = texel_at_point(bg->x + bg->dx * column, bg->y + bg->dy * column);
    if (bg->kind == GBA_BACKGROUND_TEXT) {
        i32 scroll = bg->x >> 8, tile = ((scroll & 7) + column) / 8;
        texel.entry_cycle = text_fetch_start(bg->layer, scroll) + TILE_CYCLES * tile;
        texel.cycle = texel.entry_cycle + text_data_delay(texel.x & 7, bg->bpp);
    } else {
        bool bitmap = bg->kind == GBA_BACKGROUND_BITMAP;
        texel.entry_cycle = transformed_fetch_start(bg->layer, bitmap) + DOT * column;
        texel.cycle = texel.entry_cycle + !bitmap;
    }
    return read_texel(scene, bg, texel);
}
