/* The stages of a line, in order. The loops over pixels that matter to speed are the kernels'. */
#include "core/ppu/render/scene.h"

#include "core/ppu/render/background.h"
#include "core/ppu/render/spans.h"

const Kernels *choose_kernels(unsigned shortcuts) {
    const Kernels *kernels = NULL;
    if (shortcuts & GBA_SHORTCUT_VECTORS) {
        if (shortcuts & GBA_SHORTCUT_AVX2)
            kernels = avx2_kernels();
        if (!kernels)
            kernels = vector_kernels();
    }
    return kernels ? kernels : plain_kernels();
}

u16 value_at(const Scene *scene, GbaRegion region, u32 offset, i32 cycle, u16 last) {
    for (const GbaLateWrite *write = scene->late; write < scene->late + scene->late_count; write++)
        if (write->offset == offset && write->region == region && write->cycle >= cycle)
            /* From the latch on, a matrix is written for the line after this one. */
            return region == GBA_REGION_OAM && write->cycle >= LATCH_CYCLE ? last : write->before;
    return last;
}

void fetch_sprite_layer(const Kernels *kernels, const Scene *scene, Planes *planes) {
    SpriteRow rows[GBA_SPRITES];
    unsigned count = list_sprite_rows(scene, rows);
    unsigned priorities = 0, flags = 0, modes = 0;
    for (unsigned i = 0; i < count; i++) {
        priorities |= 1u << (rows[i].flags >> SPRITE_PRIORITY_SHIFT);
        flags |= rows[i].flags;
        modes |= 1u << rows[i].sprite->mode;
    }
    planes->sprite_priorities = priorities;
    planes->sprite_kinds = flags & (SPRITE_SEMI | SPRITE_MOSAIC);
    planes->has_sprite_window = modes >> SPRITE_MODE_WINDOW & 1;
    planes->present |= modes & ~(1u << SPRITE_MODE_WINDOW) ? LAYER_SPRITES : 0;
    planes->index[GBA_LAYER_SPRITES] = planes->storage[4] + SPRITE_MARGIN;
    planes->sprite_flags = planes->storage[5] + SPRITE_MARGIN;
    planes->sprite_number = planes->storage[6] + SPRITE_MARGIN;
    planes->sprite_window = planes->storage[7] + SPRITE_MARGIN;
    kernels->sprites(scene, rows, count, planes);
}

void fetch_layers(const Kernels *kernels, const Scene *scene, unsigned layers, Planes *planes) {
    planes->present = planes->direct = planes->sprite_priorities = planes->sprite_kinds = 0;
    planes->has_sprite_window = false;
    layers &= line_layers(scene->line);

    unsigned backgrounds = layers & BACKGROUNDS & ~scene->hidden_layers;
    unsigned transformed = mode_transformed(dispcnt_mode(LINE_IO(scene->line, DISPCNT)));
    for (unsigned left = backgrounds & ~transformed; left; left &= left - 1) {
        unsigned layer = lowest_bit(left);
        planes->index[layer] = planes->storage[layer];
        planes->present |= (unsigned)kernels->text(scene, layer, &planes->index[layer]) << layer;
    }
    for (unsigned left = backgrounds & transformed; left; left &= left - 1) {
        unsigned layer = lowest_bit(left);
        GbaBackground bg = describe_background(scene->line, scene->y, layer);
        planes->index[layer] = planes->storage[layer];
        if (kernels->background(scene, &bg, &planes->index[layer], planes->colors)) {
            planes->present |= 1u << layer;
            planes->direct |= (unsigned)(bg.bpp == 16) << layer;
        }
    }
    if (layers & LAYER_SPRITES && line_has_sprites(scene->sprites, scene->y))
        fetch_sprite_layer(kernels, scene, planes);
}

/* The finished sprite line passes through a latch. It takes a new pixel at the start of a block,
 * where either pixel has no mosaic, and where the priority is better (hw-test's sprite-hmosaic). */
void sprite_mosaic_sources(const Scene *scene, const Planes *planes, u8 *sources) {
    unsigned width = mosaic_width(LINE_IO(scene->line, MOSAIC), MOSAIC_SPRITES);
    const u8 *flags = planes->sprite_flags;
    for (unsigned x = 0, latched = 0, next_block = 0; x < GBA_WIDTH; x++) {
        if (x == next_block || !(flags[x] & flags[latched] & SPRITE_MOSAIC) ||
            flags[x] >> SPRITE_PRIORITY_SHIFT < flags[latched] >> SPRITE_PRIORITY_SHIFT)
            latched = x;
        if (x == next_block)
            next_block += width;
        sources[x] = (u8)latched;
    }
}

static void apply_sprite_mosaic(const Scene *scene, Planes *planes) {
    u8 sources[GBA_WIDTH], *index = planes->index[GBA_LAYER_SPRITES];
    sprite_mosaic_sources(scene, planes, sources);
    for (unsigned x = 0; x < GBA_WIDTH; x++) {
        index[x] = index[sources[x]];
        planes->sprite_flags[x] = planes->sprite_flags[sources[x]];
        if (scene->names_sprites)
            planes->sprite_number[x] = planes->sprite_number[sources[x]];
    }
}

static void apply_background_mosaic(Planes *planes, unsigned layer, unsigned width) {
    enum { WIDEST_BLOCK = 16 };
    u8 *index = planes->index[layer], blocks[GBA_WIDTH + WIDEST_BLOCK];
    /* Each block is filled as if it were the widest, and the next one then covers the excess. */
    for (unsigned x = 0; x < GBA_WIDTH; x += width)
        memset(blocks + x, index[x], WIDEST_BLOCK);
    memcpy(index, blocks, GBA_WIDTH);
    for (unsigned block = 0; planes->direct && block < GBA_WIDTH; block += width) {
        for (unsigned x = block + 1; x < block + width; x++)
            planes->colors[x] = planes->colors[block];
    }
}

void apply_mosaic(const Scene *scene, Planes *planes) {
    u16 mosaic = LINE_IO(scene->line, MOSAIC);
    unsigned width = mosaic_width(mosaic, MOSAIC_BACKGROUNDS);
    for (unsigned layer = 0; width > 1 && layer < 4; layer++) {
        if (planes->present >> layer & 1 && bgcnt_of(scene->line->io, layer) & BGCNT_MOSAIC)
            apply_background_mosaic(planes, layer, width);
    }
    if (planes->sprite_kinds & SPRITE_MOSAIC && mosaic_width(mosaic, MOSAIC_SPRITES) > 1)
        apply_sprite_mosaic(scene, planes);
}

static bool sprite_window_is_on(const GbaLine *line) {
    return LINE_IO(line, DISPCNT) & DISPCNT_OBJWIN && line_layers(line) & LAYER_SPRITES;
}

static bool any_window_is_on(const GbaLine *line) {
    return LINE_IO(line, DISPCNT) & (DISPCNT_WIN0 | DISPCNT_WIN0 << 1) || sprite_window_is_on(line);
}

static bool rectangle_may_show(const Scene *scene, unsigned window) {
    const GbaLine *line = scene->line;
    u16 edges = (&LINE_IO(line, WIN0H))[window];
    return LINE_IO(line, DISPCNT) & DISPCNT_WIN0 << window &&
           line->carry.window_rows >> window & 1 &&
           (scene->rectangles || window_start(edges) != window_end(edges) ||
            line->carry.window_columns >> window & 1);
}

/* Fills each of PLANE_WIDTH columns with its region's value. */
static void paint_windows(const Scene *scene, const Planes *planes, const u8 values[4],
                          u8 *restrict out) {
    const GbaLine *line = scene->line;
    u8 inside = values[GBA_WINDOW_SPRITES], outside = values[GBA_WINDOW_OUTSIDE];
    if (planes->has_sprite_window && sprite_window_is_on(line)) {
        const u8 *window = planes->sprite_window;
        for (unsigned x = 0; x < PLANE_WIDTH; x++)
            out[x] = window[x] ? inside : outside;
    } else {
        fill_bytes(out, outside, PLANE_WIDTH);
    }
    for (int window = 1; window >= 0; window--) {
        if (!rectangle_may_show(scene, (unsigned)window))
            continue;
        if (scene->rectangles) {
            for (unsigned x = 0; x < PLANE_WIDTH; x++)
                out[x] = scene->rectangles[x] >> window & 1 ? values[window] : out[x];
            continue;
        }
        u16 edges = (&LINE_IO(line, WIN0H))[window];
        unsigned start = window_start(edges), end = window_end(edges);
        if (line->carry.window_columns >> window & 1)
            fill_bytes(out, values[window], end);
        fill_bytes(out + start, values[window], (start > end ? PLANE_WIDTH : end) - start);
    }
}

void find_windows(const Scene *scene, Planes *planes) {
    const GbaLine *line = scene->line;
    planes->everywhere = WINDOW_ALL;
    planes->uneven = 0;
    if (!any_window_is_on(line))
        return;
    u16 in = LINE_IO(line, WININ), out = LINE_IO(line, WINOUT);
    u8 masks[4] = {in & WINDOW_ALL, in >> 8 & WINDOW_ALL, out >> 8 & WINDOW_ALL, out & WINDOW_ALL};
    for (unsigned region = 0; region < GBA_WINDOW_OUTSIDE; region++) {
        if (region == GBA_WINDOW_SPRITES ? planes->has_sprite_window
                                         : rectangle_may_show(scene, region))
            planes->uneven |= masks[region] ^ masks[GBA_WINDOW_OUTSIDE];
    }
    planes->everywhere = masks[GBA_WINDOW_OUTSIDE] & ~planes->uneven;
    if (planes->uneven)
        paint_windows(scene, planes, masks, planes->permitted);
}

void window_regions(const Scene *scene, const Planes *planes, u8 *regions) {
    static const u8 numbers[4] = {0, 1, GBA_WINDOW_SPRITES, GBA_WINDOW_OUTSIDE};
    u8 painted[PLANE_WIDTH];
    if (any_window_is_on(scene->line))
        paint_windows(scene, planes, numbers, painted);
    else
        memset(painted, GBA_WINDOW_NONE, sizeof painted);
    memcpy(regions, painted, GBA_WIDTH);
}

void swap_green(u16 *out, unsigned start, unsigned end) {
    for (unsigned x = start; x < end; x += 2) {
        u16 difference = (out[x] ^ out[x + 1]) & GREEN;
        out[x] ^= difference;
        out[x + 1] ^= difference;
    }
}

void prepare_layers(const Kernels *kernels, const Scene *scene, Planes *planes) {
    fetch_layers(kernels, scene, BACKGROUNDS | LAYER_SPRITES, planes);
    apply_mosaic(scene, planes);
    find_windows(scene, planes);
}

NOINLINE static void draw_in_spans(const Kernels *kernels, const Scene *scene, u16 *out) {
    Span span;
    for (first_span(&span, kernels, scene, BACKGROUNDS | LAYER_SPRITES); next_span(&span);)
        draw_span(&span, kernels, out);
}

void draw_line(const Kernels *kernels, const Scene *scene, u16 *out) {
    if (UNLIKELY(scene->late_count)) {
        draw_in_spans(kernels, scene, out);
    } else if (line_is_blank(scene->line)) {
        fill_line(out, WHITE);
    } else {
        Planes planes;
        prepare_layers(kernels, scene, &planes);
        kernels->compose(scene, &planes, out);
        if (LINE_IO(scene->line, GREENSWAP) & 1)
            swap_green(out, 0, GBA_WIDTH);
    }
}
