#include "core/ppu/render/background.h"

void gba_describe_background(const GbaLine *line, unsigned y, unsigned layer, GbaBackground *out) {
    *out = describe_background(line, y, layer);
}

static void read_text(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->entry_offset = (i32)text_entry_offset(bg, (u32)texel->x, (u32)texel->y);
    u16 entry = load16(scene->vram + texel->entry_offset);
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
                                      : load16(scene->vram + (texel->offset & ~1));
    texel->value = (i32)bits(halfword, (unsigned)bit % 16, (unsigned)bg->bpp);
    texel->index = texel->value + (bg->bpp == 4 ? 16 * (entry >> ENTRY_BANK_SHIFT) : 0);
}

static void read_affine(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->entry_offset = (i32)bg->map + texel->y / 8 * (bg->width / 8) + texel->x / 8;
    texel->tile = texel->entry = scene->vram[texel->entry_offset];
    texel->tile_offset = (i32)(bg->tiles + (u32)texel->tile * tile_size(bg));
    texel->offset = texel->tile_offset + (i32)texel_bit((u32)texel->x, (u32)texel->y, 8) / 8;
    texel->index = texel->value = scene->vram[texel->offset];
}

static void read_bitmap(const Scene *scene, const GbaBackground *bg, GbaTexel *texel) {
    texel->offset = (i32)bg->tiles + (texel->y * bg->width + texel->x) * (bg->bpp / 8);
    if (bg->bpp == 8)
        texel->index = texel->value = scene->vram[texel->offset];
    else
        texel->value = load16(scene->vram + texel->offset);
}

GbaTexel background_texel(const Scene *scene, const GbaBackground *bg, i32 point_x, i32 point_y) {
    GbaTexel texel = texel_at_point(point_x, point_y);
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
