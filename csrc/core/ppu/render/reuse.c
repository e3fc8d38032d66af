#include "core/ppu/render/reuse.h"

#include <stdlib.h>

#include "core/ppu/render/background.h"

enum { BLOCK_SIZE = 0x4000, ALL_BLOCKS = 0x3F, TILE_BLOCKS = 0x0F, SPRITE_BLOCKS = 0x30 };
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
        copy_bytes(reuse->unsettled, reuse->chunks, CHUNKS);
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
    u32 wide = (u32)(bg->width - MAP_BLOCK_TEXELS), size = tile_size(bg);
    /* The line begins in one row of the map, and runs on into the next block's or wraps around. */
    u32 column = x / 8 % STRIP_TILES, left = GBA_WIDTH / 8 + 1;
    for (; left; column = 0, x += MAP_BLOCK_TEXELS) {
        u32 row = text_entry_offset(bg, x & wide, y), end = MIN(column + left, STRIP_TILES);
        any |= marks[row / CHUNK_SIZE];
        for (left -= end - column; column < end; column++) {
            u32 entry = load16(scene->vram + row + 2 * column);
            any |= marks[MIN(bg->tiles + (entry & ENTRY_TILE) * size, SPRITE_TILES) / CHUNK_SIZE];
            used |= 1u << (entry >> ENTRY_BANK_SHIFT);
        }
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

/* Bitmaps, and large maps near the end of the tiles, run on into the sprites' first block. */
static unsigned background_blocks(const GbaLine *line) {
    bool overruns = dispcnt_mode(LINE_IO(line, DISPCNT)) != 0;
    UNROLLED
    for (unsigned layer = 0; layer < 4; layer++) {
        u16 bgcnt = bgcnt_of(line->io, layer);
        overruns |= bgcnt_map(bgcnt) + (bgcnt_size(bgcnt) + 1) * MAP_BLOCK_SIZE > SPRITE_TILES;
    }
    return overruns ? TILE_BLOCKS << 1 | 1 : TILE_BLOCKS;
}

/* The layers, and the backdrop, whose memory may have changed. */
static unsigned suspect_layers(const Reuse *reuse, const GbaLine *line) {
    if (!reuse->dirty_blocks && !reuse->changed_banks)
        return 0;
    unsigned layers = line_layers(line);
    if (!(reuse->changed_banks & BACKGROUND_BANKS) &&
        !(reuse->dirty_blocks & background_blocks(line)))
        layers &= ~BACKGROUNDS;
    if (!(reuse->changed_banks >> FIRST_SPRITE_BANK) && !(reuse->dirty_blocks & SPRITE_BLOCKS))
        layers &= ~LAYER_SPRITES;
    return layers | (reuse->changed_banks & BACKDROP_BANK ? LAYER_BACKDROP : 0);
}

static NOINLINE bool layers_are_clean(Reuse *reuse, const Scene *scene, unsigned layers) {
    if (layers & LAYER_BACKDROP)
        return false;
    for (unsigned left = layers & BACKGROUNDS; left; left &= left - 1) {
        if (!background_is_clean(reuse, scene, lowest_bit(left)))
            return false;
    }
    for (unsigned word = 0; layers & LAYER_SPRITES && word < GBA_SPRITES / 64; word++) {
        for (u64 left = scene->sprites->on_line[scene->y][word]; left; left &= left - 1) {
            const GbaSprite *sprite = &scene->sprites->sprites[64 * word + lowest_bit64(left)];
            if (!sprite_is_clean(reuse, sprite, LINE_IO(scene->line, DISPCNT)))
                return false;
        }
    }
    return true;
}

static bool lines_are_equal(const GbaLine *a, const GbaLine *b) {
    u64 differences = 0;
    UNROLLED
    for (size_t at = 0; at < sizeof *a; at += 8)
        differences |= load64((const u8 *)a + at) ^ load64((const u8 *)b + at);
    return !differences;
}

void reuse_lines(Reuse *reuse, Scene *scene, const LineRun *run) {
    if (scene->y == 0)
        start_frame(reuse, scene);
    if (!reuse->following)
        return;
    if (reuse->vram_written || reuse->written_banks)
        notice_writes(reuse, scene);

    enum { UNKNOWN = 0xFF };
    unsigned suspects = UNKNOWN;
    unsigned first = scene->y;
    do {
        unsigned y = scene->y;
        /* A line that follows from a kept one, now as then, needs no comparison. */
        bool same =
            (y > first && reuse->repeats[y]) || lines_are_equal(&reuse->lines[y], scene->line);
        bool moved = run->sprites_moved[y];
        reuse->repeats[y] = y > run->first;
        run->sprites_moved[y] = false;
        bool holds = same && !moved && reuse->copies[y] && !scene->late_count;
        if (holds && suspects == UNKNOWN)
            suspects = suspect_layers(reuse, scene->line);
        if (!holds || (suspects && !layers_are_clean(reuse, scene, suspects))) {
            if (!same)
                reuse->lines[y] = *scene->line;
            reuse->copies[y] = !scene->late_count;
            return;
        }
        if (reuse->copies[y] == 1)
            copy_bytes(run->out[y], run->previous[y], sizeof *run->out);
        reuse->copies[y] = 2;
    } while (next_line(run, &scene->y));
}
