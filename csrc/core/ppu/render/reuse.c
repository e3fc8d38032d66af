#include "core/ppu/render/reuse.h"

#include <stdlib.h>

#include "core/ppu/render/background.h"

enum { BLOCK_SIZE = 0x4000, ALL_BLOCKS = 0x3F, BACKGROUND_BLOCKS = 0x1F, SPRITE_BLOCKS = 0x30 };
enum { BACKGROUND_BANKS = 0xFFFF, FIRST_SPRITE_BANK = 16, BACKDROP_BANK = 1 };

/* ---- What has changed ---- */

static void compare_palette(Reuse *reuse, const u8 *palette) {
    for (u32 left = reuse->written_banks; left; left &= left - 1) {
        unsigned bank = lowest_bit(left), at = bank * BANK_SIZE;
        if (memcmp(reuse->palette + at, palette + at, BANK_SIZE)) {
            memcpy(reuse->palette + at, palette + at, BANK_SIZE);
            reuse->changed_banks |= 1u << bank;
            reuse->unsettled_banks |= 1u << bank;
        }
    }
}

static void compare_vram(Reuse *reuse, const u8 *vram) {
    const u64 all_written = 0x0101010101010101u * CHUNK_WRITTEN;
    reuse->dirty_blocks = 0;
    for (unsigned group = 0; group < CHUNKS; group += 8) {
        u8 *marks = &reuse->chunks[group];
        u64 unsettled = reuse->any_unsettled ? load64(&reuse->unsettled[group]) : 0;
        if (!(load64(marks) | unsettled))
            continue;
        size_t at = (size_t)group * CHUNK_SIZE;
        if (load64(marks) == all_written && !unsettled &&
            memcmp(reuse->vram + at, vram + at, 8 * CHUNK_SIZE) == 0) {
            memset(marks, CHUNK_CLEAN, 8);
            continue;
        }
        for (unsigned i = 0; i < 8; i++, at += CHUNK_SIZE, unsettled >>= 8) {
            bool changed =
                (u8)unsettled == CHUNK_WRITTEN ||
                (marks[i] == CHUNK_WRITTEN && memcmp(reuse->vram + at, vram + at, CHUNK_SIZE));
            if (changed)
                memcpy(reuse->vram + at, vram + at, CHUNK_SIZE);
            marks[i] = changed ? CHUNK_CHANGED : CHUNK_CLEAN;
            reuse->dirty_blocks |= (u8)(changed << at / BLOCK_SIZE);
        }
    }
}

static void start_following(Reuse *reuse, const Scene *scene) {
    if (!reuse->vram && !(reuse->vram = malloc(GBA_VRAM_SIZE)))
        return;
    memcpy(reuse->vram, scene->vram, GBA_VRAM_SIZE);
    memcpy(reuse->palette, scene->palette, GBA_PALETTE_SIZE);
    memset(reuse->chunks, CHUNK_CLEAN, CHUNKS);
    memset(reuse->copies, 0, GBA_HEIGHT);
    reuse->dirty_blocks = 0;
    reuse->following = true;
}

static NOINLINE void start_frame(Reuse *reuse, const Scene *scene) {
    reuse->changed_banks = reuse->unsettled_banks;
    if (!reuse->following) {
        start_following(reuse, scene);
    } else {
        compare_palette(reuse, scene->palette);
        if (reuse->vram_written || reuse->dirty_blocks)
            compare_vram(reuse, scene->vram);
    }
    reuse->unsettled_banks = reuse->written_banks = 0;
    reuse->any_unsettled = reuse->vram_written = false;
    memset(reuse->findings, 0, sizeof reuse->findings);
}

/* Between lines VRAM is not compared: games that draw into it would pay for that on every line. */
static NOINLINE void notice_writes(Reuse *reuse, const Scene *scene) {
    compare_palette(reuse, scene->palette);
    if (reuse->vram_written) {
        reuse->dirty_blocks = ALL_BLOCKS;
        reuse->any_unsettled = true;
    }
    reuse->vram_written = false;
    reuse->written_banks = 0;
    memset(reuse->findings, 0, sizeof reuse->findings);
}

void reuse_end_frame(Reuse *reuse, bool complete) {
    if (!complete)
        reuse_forget(reuse);
    if (reuse->any_unsettled)
        memcpy(reuse->unsettled, reuse->chunks, CHUNKS);
}

void reuse_free(Reuse *reuse) {
    free(reuse->vram);
    reuse->vram = NULL;
    reuse_forget(reuse);
}

/* ---- What a line depends on ---- */

static bool range_is_marked(const u8 *marks, u32 offset, u32 size) {
    const u8 *mark = &marks[offset / CHUNK_SIZE],
             *end = &marks[(offset + size + CHUNK_SIZE - 1) / CHUNK_SIZE];
    u64 any = 0;
    for (; end - mark >= 8; mark += 8)
        any |= load64(mark);
    for (; mark < end; mark++)
        any |= *mark;
    return size && any;
}

static bool text_reads_marked(const Scene *scene, const GbaBackground *bg, const u8 *marks,
                              u32 *banks) {
    u32 x = (u32)(bg->x >> 8), y = (u32)(bg->y >> 8) & (u32)(bg->height - 1), any = 0, used = 0;
    for (u32 column = 0; column <= GBA_WIDTH; column += 8) {
        u32 at = text_entry_offset(bg, (x + column) & (u32)(bg->width - 1), y);
        u16 entry = load16(scene->vram + at);
        u32 tile = MIN(bg->tiles + (entry & ENTRY_TILE) * tile_size(bg), SPRITE_TILES);
        any |= marks[at / CHUNK_SIZE] | marks[tile / CHUNK_SIZE];
        used |= 1u << (entry >> ENTRY_BANK_SHIFT);
    }
    *banks |= used;
    return any;
}

bool background_reads_marked(const Scene *scene, const GbaBackground *bg, const u8 *marks,
                             u32 *banks) {
    *banks = bg->bpp == 8 ? BACKGROUND_BANKS : 0;
    if (bg->kind == GBA_BACKGROUND_TEXT)
        return text_reads_marked(scene, bg, marks, banks);
    if (bg->kind == GBA_BACKGROUND_AFFINE)
        return range_is_marked(marks, bg->map, (u32)(bg->width / 8 * bg->height / 8)) ||
               range_is_marked(marks, bg->tiles, 256 * tile_size(bg));
    u32 start, size = bitmap_extent(bg, &start);
    return range_is_marked(marks, start, size);
}

static bool sprite_reads_marked(const GbaSprite *sprite, u16 dispcnt, const u8 *marks) {
    SpriteLayout layout = sprite_layout(sprite, dispcnt);
    u32 start = layout.first & ~(dispcnt & DISPCNT_MAP_1D ? 0 : layout.row_mask);
    u32 size = (u32)sprite->height / 8 * layout.row_stride;
    if (start + size > SPRITE_VRAM_SIZE)
        start = 0, size = SPRITE_VRAM_SIZE;
    return range_is_marked(marks, SPRITE_TILES + start, size);
}

bool sprites_read_marked(const Scene *scene, const u8 *marks) {
    SpriteRow rows[GBA_SPRITES];
    for (const SpriteRow *row = rows + list_sprite_rows(scene, rows); row-- != rows;)
        if (sprite_reads_marked(row->sprite, row->dispcnt, marks))
            return true;
    return false;
}

static NOINLINE bool examine_background(const Reuse *reuse, const Scene *scene, unsigned layer) {
    GbaBackground bg = describe_background(scene->line, scene->y, layer);
    u32 banks;
    return !background_reads_marked(scene, &bg, reuse->chunks, &banks) &&
           !(banks & reuse->changed_banks);
}

/* A text background's finding holds for a row of tiles, and another's for all its lines. But a
 * bitmap that is not turned is examined row by row. */
static bool background_is_clean(Reuse *reuse, const Scene *scene, unsigned layer) {
    const GbaLine *line = scene->line;
    u16 dispcnt = LINE_IO(line, DISPCNT);
    u32 place = 0;
    if (!(mode_transformed(dispcnt_mode(dispcnt)) >> layer & 1))
        place = (u32)text_left(line, layer) << 16 | (u16)(text_top(line, scene->y, layer) >> 3);
    else if (dispcnt_mode(dispcnt) >= FIRST_BITMAP_MODE && LINE_IO(line, BG2PC) == 0)
        return examine_background(reuse, scene, layer);
    /* Never 0, since the layer is on. */
    u64 key = (u64)place << 32 | (u32)dispcnt << 16 | bgcnt_of(line->io, layer);
    Finding *finding = &reuse->findings[layer];
    if (finding->key != key)
        *finding = (Finding){key, examine_background(reuse, scene, layer)};
    return finding->clean;
}

static bool sprite_is_clean(const Reuse *reuse, const GbaSprite *sprite, u16 dispcnt) {
    u32 banks = sprite->bpp == 8 ? BACKGROUND_BANKS : 1u << sprite->bank;
    if (reuse->changed_banks >> FIRST_SPRITE_BANK & banks)
        return false;
    return !(reuse->dirty_blocks & SPRITE_BLOCKS) ||
           !sprite_reads_marked(sprite, dispcnt, reuse->chunks);
}

static NOINLINE bool memory_is_clean(Reuse *reuse, const Scene *scene) {
    if (reuse->changed_banks & BACKDROP_BANK)
        return false;
    unsigned layers = line_layers(scene->line);
    /* Bitmaps and large maps run on into the sprites' first block. */
    if (!(reuse->dirty_blocks & BACKGROUND_BLOCKS) && !(reuse->changed_banks & BACKGROUND_BANKS))
        layers &= ~BACKGROUNDS;
    if (!(reuse->dirty_blocks & SPRITE_BLOCKS) && !(reuse->changed_banks >> FIRST_SPRITE_BANK))
        layers &= ~LAYER_SPRITES;
    for (unsigned left = layers & BACKGROUNDS; left; left &= left - 1) {
        if (!background_is_clean(reuse, scene, lowest_bit(left)))
            return false;
    }
    for (unsigned word = 0; layers & LAYER_SPRITES && word < GBA_SPRITES / 32; word++) {
        for (u32 left = scene->sprites->on_line[scene->y][word]; left; left &= left - 1) {
            const GbaSprite *sprite = &scene->sprites->sprites[32 * word + lowest_bit(left)];
            if (!sprite_is_clean(reuse, sprite, LINE_IO(scene->line, DISPCNT)))
                return false;
        }
    }
    return true;
}

bool reuse_line(Reuse *reuse, const Scene *scene, bool sprites_moved, const u16 *previous,
                u16 *out) {
    if (scene->y == 0)
        start_frame(reuse, scene);
    if (!reuse->following)
        return false;
    if (reuse->vram_written || reuse->written_banks)
        notice_writes(reuse, scene);

    GbaLine *last = &reuse->lines[scene->y];
    u8 *copies = &reuse->copies[scene->y];
    if (scene->late_count) {
        *copies = 0;
        return false;
    }
    if (!*copies || sprites_moved || memcmp(last, scene->line, sizeof *last) ||
        ((reuse->dirty_blocks || reuse->changed_banks) && !memory_is_clean(reuse, scene))) {
        *last = *scene->line;
        *copies = 1;
        return false;
    }
    if (*copies == 1)
        memcpy(out, previous, GBA_WIDTH * sizeof *out);
    *copies = 2;
    return true;
}
