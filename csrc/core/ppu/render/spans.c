#include "core/ppu/render/spans.h"

#include "core/ppu/render/background.h"

/* ---- Going through the writes ---- */

bool late_writes_are_valid(const GbaLateWrite *writes, size_t count) {
    static const u32 sizes[GBA_REGION_NONE] = {
        [GBA_REGION_IO] = sizeof((GbaLine *)0)->io,
        [GBA_REGION_PALETTE] = GBA_PALETTE_SIZE,
        [GBA_REGION_VRAM] = GBA_VRAM_SIZE,
        [GBA_REGION_OAM] = GBA_OAM_SIZE,
    };
    for (; count--; writes++)
        if (writes->region >= GBA_REGION_NONE || writes->offset >= sizes[writes->region] ||
            writes->offset % 2 || writes->cycle < SPRITE_START || writes->cycle >= HBLANK_START)
            return false;
    return true;
}

static GbaLine line_at_its_start(const Scene *scene) {
    GbaLine line = *scene->line;
    for (unsigned i = scene->late_count; i--;)
        if (scene->late[i].region == GBA_REGION_IO)
            line.io[scene->late[i].offset / 2] = scene->late[i].before;
    return line;
}

/* ---- Backgrounds ---- */

static bool changes_fetching(const GbaLateWrite *write, unsigned layer) {
    u32 offset = write->offset;
    if (write->region != GBA_REGION_IO)
        return false;
    if (offset >= REG_BG0CNT && offset < REG_BG2PA)
        return layer ==
               (offset < REG_BG0HOFS ? (offset - REG_BG0CNT) / 2 : (offset - REG_BG0HOFS) / 4);
    if (offset >= REG_BG2PA && offset < REG_WIN0H)
        return layer == 2 + (offset >= REG_BG3PA);
    return offset == REG_DISPCNT;
}

void first_stretch(Stretch *stretch, const Scene *scene, unsigned layer) {
    stretch->scene = *scene;
    stretch->line = line_at_its_start(scene);
    stretch->scene.line = &stretch->line;
    stretch->layer = layer;
    stretch->next_write = 0;
    stretch->cycle = SPRITE_START - 1;
    stretch->point_x = stretch->point_y = 0;
}

/* Finds the columns whose fetches begin after cycle `from`, up to cycle `to`. A text background
 * finishes the tile that it has begun. The point of any other moves only while it is fetched. */
static void place_stretch(Stretch *stretch, i32 from, i32 to) {
    GbaBackground *bg = &stretch->background;
    if (bg->kind == GBA_BACKGROUND_TEXT) {
        i32 scroll = bg->x >> 8, first = text_fetch_start(bg->layer, scroll);
        stretch->start = 8 * first_read_after(from, first, TILE_CYCLES) - (scroll & 7);
        stretch->end = 8 * first_read_after(to, first, TILE_CYCLES) - (scroll & 7);
        return;
    }
    i32 first = transformed_fetch_start(bg->layer, bg->kind == GBA_BACKGROUND_BITMAP);
    stretch->start = first_read_after(from, first, DOT);
    stretch->end = first_read_after(to, first, DOT);
    bg->x += stretch->point_x - bg->dx * stretch->start;
    bg->y += stretch->point_y - bg->dy * stretch->start;
    stretch->point_x += bg->dx * (stretch->end - stretch->start);
    stretch->point_y += bg->dy * (stretch->end - stretch->start);
}

/* Applies the writes up to the stretch's cycle, and moves that on to the next one's. */
static void pass_writes(Stretch *stretch) {
    const Scene *scene = &stretch->scene;
    for (; stretch->next_write < scene->late_count; stretch->next_write++) {
        const GbaLateWrite *write = &scene->late[stretch->next_write];
        if (!changes_fetching(write, stretch->layer))
            continue;
        if (write->cycle > stretch->cycle) {
            stretch->cycle = write->cycle;
            return;
        }
        stretch->line.io[write->offset / 2] = write->after;
    }
    stretch->cycle = HBLANK_START;
}

/* A text background takes no new tile while it is off. Switched on within a tile, it shows the one
 * that it holds for the rest of that (the mGBA suite's second layer toggle test). */
static void show_held_tile(Stretch *stretch) {
    GbaBackground *bg = &stretch->background;
    const GbaCarry *carry = &stretch->line.carry;
    stretch->start = MAX(stretch->start, stretch->end - 8);
    bg->x = (((carry->held_x[bg->layer] & ~7) - stretch->start) & (bg->width - 1)) * ONE_TEXEL;
    bg->y = carry->held_y[bg->layer] * ONE_TEXEL;
}

bool next_stretch(Stretch *stretch) {
    GbaBackground *bg = &stretch->background;
    while (stretch->cycle < HBLANK_START) {
        i32 from = stretch->cycle;
        pass_writes(stretch);
        *bg = describe_background(&stretch->line, stretch->scene.y, stretch->layer);
        u16 dispcnt = LINE_IO(&stretch->line, DISPCNT), late = stretch->line.carry.late_dispcnt;
        if (!bits(fetched_layers(dispcnt, late), stretch->layer, 1))
            continue;
        place_stretch(stretch, from, stretch->cycle);
        if (!bg->enabled && bg->kind == GBA_BACKGROUND_TEXT)
            show_held_tile(stretch);
        bg->enabled = true;
        if (stretch->start < MIN(stretch->end, GBA_WIDTH))
            return true;
    }
    return false;
}

static void fetch_stretch(const Kernels *kernels, const Stretch *stretch, Planes *planes) {
    const GbaBackground *bg = &stretch->background;
    const Scene *scene = &stretch->scene;
    i32 start = MAX(stretch->start, 0), end = MIN(stretch->end, GBA_WIDTH);
    _Alignas(32) u8 storage[PLANE_SIZE];
    u8 *index = storage, *plane = planes->storage[bg->layer];
    u16 colors[PLANE_WIDTH];
    /* Only the plain kernels know of late writes to VRAM. */
    u32 banks;
    if (scene->late_chunks && background_reads_marked(scene, bg, scene->late_chunks, &banks))
        kernels = plain_kernels();
    if (!kernels->background(scene, bg, &index, colors))
        memset(index = storage, 0, GBA_WIDTH);
    memcpy(plane + start, index + start, (size_t)(end - start));
    for (i32 x = start; bg->bpp == 16 && x < end; x++)
        planes->colors[x] = index[x] ? colors[x] : 0;
}

static void fetch_late_layers(Span *span, const Kernels *kernels, const Scene *scene,
                              unsigned layers) {
    Planes *planes = &span->planes;
    fetch_layers(kernels, scene, 0, planes);
    fill_bytes(planes->colors, 0, sizeof planes->colors);
    for (unsigned left = layers & BACKGROUNDS & ~scene->hidden_layers; left; left &= left - 1) {
        unsigned layer = lowest_bit(left);
        Stretch stretch;
        fill_bytes(planes->index[layer] = planes->storage[layer], 0, PLANE_WIDTH);
        for (first_stretch(&stretch, scene, layer); next_stretch(&stretch);) {
            fetch_stretch(kernels, &stretch, planes);
            planes->present |= 1u << layer;
        }
    }
    if (layers & LAYER_SPRITES && line_has_sprites(scene->sprites, scene->y)) {
        bool changed = scene->late_chunks && sprites_read_marked(scene, scene->late_chunks);
        fetch_sprite_layer(changed ? plain_kernels() : kernels, scene, planes);
    }
}

/* ---- Windows ---- */

/* Gives each column a bit for each rectangle that it is inside. */
static void trace_rectangles(const Scene *scene, u8 *rectangles) {
    GbaLine line = line_at_its_start(scene);
    u8 open = line.carry.window_columns;
    for (unsigned x = 0, next = 0; x < PLANE_WIDTH; x++) {
        for (; next < scene->late_count && scene->late[next].cycle < WINDOW_START + DOT * (i32)x;
             next++)
            if (scene->late[next].region == GBA_REGION_IO)
                line.io[scene->late[next].offset / 2] = scene->late[next].after;
        for (unsigned i = 0; i < 2; i++)
            set_window_bit(&open, i,
                           window_after(open >> i & 1, (&LINE_IO(&line, WIN0H))[i], x, x + 1));
        rectangles[x] = open;
    }
}

/* ---- Spans ---- */

static bool changes_composing(const GbaLateWrite *write) {
    bool is_register = write->region == GBA_REGION_IO;
    return is_register ? write->offset < REG_BG0HOFS || write->offset >= REG_WININ
                       : write->region == GBA_REGION_PALETTE;
}

/* Takes the scene back to the start of the line. */
static void undo_writes(Span *span, const Scene *scene) {
    for (const GbaLateWrite *write = scene->late + scene->late_count; write-- != scene->late;) {
        if (write->region == GBA_REGION_PALETTE) {
            if (span->scene.palette != span->palette)
                span->scene.palette = memcpy(span->palette, scene->palette, GBA_PALETTE_SIZE);
            store16(span->palette + write->offset, write->before);
        } else if (write->region == GBA_REGION_VRAM) {
            if (!span->scene.late_chunks)
                span->scene.late_chunks = memset(span->late_chunks, 0, CHUNKS);
            span->late_chunks[write->offset / CHUNK_SIZE] = true;
        } else if (write->region == GBA_REGION_IO &&
                   (write->offset == REG_WIN0H || write->offset == REG_WIN1H)) {
            span->scene.rectangles = span->rectangles;
        }
    }
    if (span->scene.rectangles)
        trace_rectangles(scene, span->rectangles);
}

void first_span(Span *span, const Kernels *kernels, const Scene *scene, unsigned layers) {
    span->scene = *scene;
    span->end = span->next_write = 0;
    span->has_mosaic = false;
    if (scene->late_count) {
        undo_writes(span, scene);
        fetch_late_layers(span, kernels, &span->scene, layers);
        span->line = line_at_its_start(scene);
        span->scene.line = &span->line;
    } else {
        fetch_layers(kernels, scene, line_is_blank(scene->line) ? 0 : layers, &span->planes);
    }
    span->fetched = span->planes.present;
}

/* After the registers have changed. */
static void prepare_span(Span *span) {
    Planes *planes = &span->planes;
    const Scene *scene = &span->scene;
    if (span->has_mosaic) {
        *planes = span->unblocked;
    } else if (LINE_IO(scene->line, MOSAIC) && scene->late_count) {
        span->unblocked = *planes;
        span->has_mosaic = true;
    }
    unsigned mode = dispcnt_mode(LINE_IO(scene->line, DISPCNT));
    planes->present = line_is_blank(scene->line) ? 0 : span->fetched & line_layers(scene->line);
    planes->direct = mode_has_direct_colors(mode) ? planes->present & BACKGROUNDS : 0;
    apply_mosaic(scene, planes);
    find_windows(scene, planes);
}

bool next_span(Span *span) {
    const Scene *scene = &span->scene;
    span->start = span->end;
    if (span->start == GBA_WIDTH)
        return false;
    bool registers_changed = span->start == 0;
    span->end = GBA_WIDTH;
    for (; span->next_write < scene->late_count; span->next_write++) {
        const GbaLateWrite *write = &scene->late[span->next_write];
        if (!changes_composing(write))
            continue;
        unsigned column = (unsigned)first_read_after(write->cycle, COMPOSE_START, DOT);
        if (column > span->start) {
            span->end = MIN(column, GBA_WIDTH);
            break;
        }
        registers_changed |= write->region == GBA_REGION_IO;
        store16(write->region == GBA_REGION_IO ? (u8 *)span->line.io + write->offset
                                               : span->palette + write->offset,
                write->after);
    }
    if (registers_changed)
        prepare_span(span);
    return true;
}

void draw_span(Span *span, const Kernels *kernels, u16 *out) {
    enum { SHORTEST_FOR_KERNEL = 8 }; /* pixels; a kernel always does the whole line */
    const Scene *scene = &span->scene;
    u16 colors[GBA_WIDTH];
    if (line_is_blank(scene->line))
        fill_line(colors, WHITE);
    else if (span->end - span->start >= SHORTEST_FOR_KERNEL)
        kernels->compose(scene, &span->planes, colors);
    else
        compose_plainly(scene, &span->planes, span->start, span->end, colors);
    memcpy(out + span->start, colors + span->start, (span->end - span->start) * sizeof *out);
    if (LINE_IO(scene->line, GREENSWAP) & 1)
        swap_green(out, span->start & ~1u, span->end & ~1u);
}
