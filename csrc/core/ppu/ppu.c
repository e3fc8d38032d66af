#include "core/ppu/ppu.h"

#include "core/machine.h"
#include "core/ppu/capture/recorder.h"
#include "core/ppu/carry.h"
#include "core/ppu/render/spans.h"

enum {
    LAST_LINE = GBA_LINES - 1,
    /* While nothing is written, every latch has its last value after this many lines. */
    SETTLING_LINES = 3,
};

void ppu_reset(Gba *gba) {
    Ppu *ppu = &gba->hw.ppu;
    memset(ppu, 0, sizeof *ppu);
    ppu->carry.late_dispcnt = ppu->dispcnt_queue[0] = ppu->dispcnt_queue[1] = DISPCNT_BLANK;

    Pictures *pictures = &gba->hw.pictures;
    pictures->front = pictures->has_screen = pictures->registers_changed = 0;
    pictures->late_count = 0;
    pictures->lines_drawn = BOOT_LINE;
    for (unsigned y = 0; y < BOOT_LINE; y++)
        fill_line(pictures->pixels[1][y], WHITE);
    ppu_state_replaced(gba);
}

void ppu_free(Gba *gba) {
    gba_stop_recording(gba);
    reuse_free(&gba->renderer.reuse);
}

void ppu_notice_host_writes(Gba *gba) {
    contention_forget(&gba->contention);
    ppu_memory_written(&gba->renderer, (Route){GBA_REGION_PALETTE, 0}, GBA_PALETTE_SIZE);
    ppu_memory_written(&gba->renderer, (Route){GBA_REGION_VRAM, 0}, GBA_VRAM_SIZE);
    ppu_memory_written(&gba->renderer, (Route){GBA_REGION_OAM, 0}, GBA_OAM_SIZE);
}

void ppu_state_replaced(Gba *gba) {
    ppu_notice_host_writes(gba);
    gba->renderer.next_oam_differs = true;
    gba->renderer.sprites_current = false;
    gba->contention.scan = (SpriteScan){0};
    reuse_forget(&gba->renderer.reuse);
}

static u8 windows_left_open(const u16 *io) {
    return (u8)(window_stays_open(io[REG_WIN0H / 2]) | window_stays_open(io[REG_WIN1H / 2]) << 1);
}

/* The layers that step are those that the line was drawn with: a change of mode in its HBlank is
 * taken back by `changed`. More than one line at once needs mosaic to be at rest. */
ALWAYS_INLINE void step_references(GbaCarry *carry, const u16 *io, unsigned changed, i32 lines) {
    for (unsigned left = stepping_layers(io[REG_DISPCNT / 2], carry->late_dispcnt) ^ changed; left;
         left &= left - 1) {
        unsigned first = 2 * (lowest_bit(left) - 2), row = carry->mosaic_rows[MOSAIC_BACKGROUNDS];
        for (unsigned i = first; i < first + 2; i++)
            carry->reference[i] =
                add_to_reference(carry->reference[i], lines * reference_step(io, i, row));
    }
}

static bool mosaic_is_counting(const GbaCarry *carry, const u16 *io) {
    return io[REG_MOSAIC / 2] | carry->mosaic_rows[0] | carry->mosaic_rows[1];
}

/* The counters and reference points move at the very end of a line, so they see what its HBlank
 * wrote (hw-test's bgpd). A written reference point waits until then too (bgx). */
ALWAYS_INLINE void advance_visible_line(Ppu *ppu, const u16 *io, unsigned line) {
    GbaCarry *carry = &ppu->carry;
    u16 mosaic = io[REG_MOSAIC / 2];
    if (line == 0) {
        carry->mosaic_rows[0] = carry->mosaic_rows[1] = 0;
        ppu->references_written = ALL_REFERENCES;
    } else if (mosaic_is_counting(carry, io)) {
        for (unsigned which = 0; which < 2; which++)
            carry->mosaic_rows[which] = next_mosaic_row(carry->mosaic_rows[which], mosaic, which);
    }

    step_references(carry, io, ppu->stepping_changed, 1);
    for (unsigned left = ppu->references_written; left; left &= left - 1)
        carry->reference[lowest_bit(left)] = reference_register(io, lowest_bit(left));
    carry->reloaded = ppu->references_written;
    ppu->references_written = 0;
}

static NOINLINE void advance_oam(Gba *gba) {
    Ppu *ppu = &gba->hw.ppu;
    Renderer *renderer = &gba->renderer;
    if (renderer->next_oam_differs) {
        copy_bytes(ppu->line_oam, ppu->next_oam, GBA_OAM_SIZE);
        renderer->sprites_current = false;
    }
    if (renderer->oam_written)
        copy_bytes(ppu->next_oam, gba->hw.oam, GBA_OAM_SIZE);
    renderer->next_oam_differs = renderer->oam_written;
    renderer->oam_written = false;
}

static NOINLINE void complete_picture(Gba *gba) {
    Pictures *pictures = &gba->hw.pictures;
    pictures->has_screen = pictures->lines_drawn == GBA_HEIGHT;
    if (pictures->has_screen)
        pictures->front ^= 1;
    if (pictures->lines_drawn)
        reuse_end_frame(&gba->renderer.reuse, pictures->has_screen);
    pictures->lines_drawn = pictures->registers_changed = 0;
    pictures->late_count = 0;
}

ALWAYS_INLINE u8 window_rows_at(const Gba *gba, unsigned above, unsigned line) {
    return (u8)(window_has_row(above & 1, IO(gba, WIN0V), line) |
                window_has_row(above & 2, IO(gba, WIN1V), line) << 1);
}

ALWAYS_INLINE void start_line(Gba *gba, unsigned line) {
    Ppu *ppu = &gba->hw.ppu;
    GbaCarry *carry = &ppu->carry;
    if (line < GBA_HEIGHT) {
        advance_visible_line(ppu, gba->hw.io, line);
        u8 left_open = windows_left_open(gba->hw.io);
        carry->window_columns = line ? ppu->windows_left_open : left_open;
        ppu->windows_left_open = left_open;
        ppu->window_column = ppu->windows_open = 0;
    } else if (line == GBA_HEIGHT) {
        complete_picture(gba);
    }
    carry->window_rows = window_rows_at(gba, carry->window_rows, line);
}

ALWAYS_INLINE void latch_line(Gba *gba, unsigned line) {
    Ppu *ppu = &gba->hw.ppu;
    ppu->stepping_changed = 0;
    ppu->carry.late_dispcnt = ppu->dispcnt_queue[0];
    ppu->dispcnt_queue[0] = ppu->dispcnt_queue[1];
    ppu->dispcnt_queue[1] = IO(gba, DISPCNT);
    bool prepares_sprites = line < GBA_HEIGHT || line == LAST_LINE;
    if (UNLIKELY(gba->renderer.oam_written | gba->renderer.next_oam_differs) && prepares_sprites)
        advance_oam(gba);
}

ALWAYS_INLINE void describe_line(const Gba *gba, GbaLine *line) {
    memcpy(line->io, gba->hw.io, sizeof line->io);
    store32(&LINE_IO(line, DISPSTAT), 0); /* and VCOUNT */
    line->carry = gba->hw.ppu.carry;
}

GbaLine ppu_current_line(const Gba *gba) {
    GbaLine line;
    describe_line(gba, &line);
    return line;
}

ALWAYS_INLINE void update_sprite_table(Gba *gba) {
    Renderer *renderer = &gba->renderer;
    if (!renderer->sprites_current)
        renderer->sprites_changed |= sprite_table_update(&renderer->sprites, gba->hw.ppu.line_oam);
    renderer->sprites_current = true;
}

Scene ppu_current_scene(Gba *gba, const GbaLine *line, unsigned y) {
    update_sprite_table(gba);
    return (Scene){
        .line = line,
        .y = y,
        .palette = gba->hw.palette,
        .vram = gba->hw.vram,
        .sprites = &gba->renderer.sprites,
    };
}

/* What stays the same for as long as the guest writes nothing, but for the line's carry. */
typedef struct {
    GbaLine line;
    Scene scene;
    const Kernels *kernels;
    bool reuses;
} Drawing;

ALWAYS_INLINE void start_drawing(Gba *gba, Drawing *drawing) {
    Renderer *renderer = &gba->renderer;
    describe_line(gba, &drawing->line);
    /* Every field is named, because to clear them all first would take longer than the rest. */
    drawing->scene = (Scene){
        .line = &drawing->line,
        .y = 0,
        .palette = gba->hw.palette,
        .vram = gba->hw.vram,
        .sprites = &renderer->sprites,
        .strips = renderer->strips,
        .hidden_layers = renderer->hidden_layers,
        .hidden_sprites = NULL,
        .names_sprites = false,
        .late = gba->hw.pictures.late,
        .late_count = 0,
        .late_chunks = NULL,
        .rectangles = NULL,
    };
    drawing->kernels = choose_kernels(gba->shortcuts);
    drawing->reuses = gba->shortcuts & GBA_SHORTCUT_LINE_REUSE && !renderer->recorder;
    if (!drawing->reuses)
        reuse_forget(&renderer->reuse);
    if (renderer->reuse.vram_written)
        forget_strips(renderer->strips);
}

/* Draws a run of lines, and leaves the carry of the last. */
static void draw(Gba *gba, Drawing *drawing, unsigned first, unsigned end) {
    Pictures *pictures = &gba->hw.pictures;
    Renderer *renderer = &gba->renderer;
    Scene *scene = &drawing->scene;
    LineRun run = {first,
                   end,
                   drawing->line.carry.reference,
                   {0},
                   renderer->sprites.changed,
                   pictures->pixels[pictures->front],
                   pictures->pixels[!pictures->front]};
    unsigned stepping =
        end - first > 1 ? stepping_layers(IO(gba, DISPCNT), drawing->line.carry.late_dispcnt) : 0;
    for (unsigned i = 0; stepping && i < REFERENCES; i++)
        run.steps[i] = stepping >> reference_layer(i) & 1 ? reference_step(gba->hw.io, i, 0) : 0;
    update_sprite_table(gba);
    pictures->lines_drawn = (u8)end;
    scene->y = first;
    do {
        scene->late_count = pictures->late_count;
        if (drawing->reuses) {
            reuse_lines(&renderer->reuse, scene, &run);
            if (scene->y == end)
                break;
        } else {
            if (renderer->recorder)
                recorder_add_line(renderer->recorder, scene, &renderer->reuse,
                                  renderer->sprites_changed);
            renderer->reuse.vram_written = false;
        }
        renderer->sprites_changed = false;
        draw_line(drawing->kernels, scene, run.out[scene->y]);
        if (UNLIKELY(pictures->late_count))
            ppu_retire_late_writes(pictures);
    } while (next_line(&run, &scene->y));
}

/* After a gap the picture can never be shown, so the rest of it is not drawn either. */
static bool draws_line(const Gba *gba, unsigned line) {
    return gba->render && gba->hw.pictures.lines_drawn == line;
}

void ppu_start_line(Gba *gba, unsigned line) {
    start_line(gba, line);
}

void ppu_latch_line(Gba *gba, unsigned line) {
    latch_line(gba, line);
}

void ppu_finish_line(Gba *gba, unsigned line) {
    if (draws_line(gba, line)) {
        Drawing drawing;
        start_drawing(gba, &drawing);
        draw(gba, &drawing, line, line + 1);
    }
}

/* Passes undrawn lines once all latches have settled, and returns the first that it has not. */
static NOINLINE unsigned skip_lines(Gba *gba, unsigned first, unsigned end) {
    GbaCarry *carry = &gba->hw.ppu.carry;
    end = MIN(end, LAST_LINE);
    if (!(gba->shortcuts & GBA_SHORTCUT_LAZY_EVENTS) || first >= end)
        return first;
    if (first < GBA_HEIGHT) {
        if (mosaic_is_counting(carry, gba->hw.io))
            return first;
        step_references(carry, gba->hw.io, 0, (i32)(end - first));
    }
    for (unsigned window = 0; window < 2; window++) {
        /* Only the lines of its edges change a window, in their order. */
        u16 edges = IO_AT(gba, REG_WIN0V + 2 * window);
        unsigned top = window_start(edges), bottom = window_end(edges);
        unsigned lines[2] = {MIN(top, bottom), MAX(top, bottom)};
        for (unsigned i = 0; i < 2; i++) {
            if (lines[i] >= first && lines[i] < end)
                set_window_bit(&carry->window_rows, window, window_has_row(false, edges, lines[i]));
        }
    }
    return end;
}

/* The first line from `first` on at which a window has an edge, or else `end`. */
static unsigned next_window_edge(const Gba *gba, unsigned first, unsigned end) {
    for (unsigned window = 0; window < 2; window++) {
        u16 edges = IO_AT(gba, REG_WIN0V + 2 * window);
        end = window_start(edges) >= first ? MIN(end, window_start(edges)) : end;
        end = window_end(edges) >= first ? MIN(end, window_end(edges)) : end;
    }
    return end;
}

/* Once the latches have settled, only mosaic, the reference points and the windows' edges change
 * the carry. Without mosaic, the lines from one edge to the next are drawn as a run. */
static NOINLINE void draw_lines(Gba *gba, unsigned first, unsigned end) {
    Drawing drawing;
    GbaCarry *carry = &drawing.line.carry;
    bool may_settle = gba->shortcuts & GBA_SHORTCUT_LAZY_EVENTS;
    unsigned line = first;
    for (; line < end &&
           (line < first + SETTLING_LINES || !may_settle || mosaic_is_counting(carry, gba->hw.io));
         line++) {
        start_line(gba, line);
        latch_line(gba, line);
        if (line == first)
            start_drawing(gba, &drawing);
        else
            *carry = gba->hw.ppu.carry;
        draw(gba, &drawing, line, line + 1);
    }
    if (line == end)
        return;
    for (unsigned next; line < end; line = next) {
        step_references(carry, gba->hw.io, 0, 1);
        carry->window_rows = window_rows_at(gba, carry->window_rows, line);
        next = next_window_edge(gba, line + 1, end);
        draw(gba, &drawing, line, next);
    }
    gba->hw.ppu.carry = *carry;
}

void ppu_pass_lines(Gba *gba, unsigned first, unsigned count) {
    if (first < GBA_HEIGHT && draws_line(gba, first)) {
        draw_lines(gba, first, first + count);
        return;
    }
    for (unsigned line = first; line < first + count;) {
        start_line(gba, line);
        latch_line(gba, line);
        if (++line == first + SETTLING_LINES)
            line = skip_lines(gba, line, first + count);
    }
}

const u16 *gba_screen(const Gba *gba) {
    const Pictures *pictures = &gba->hw.pictures;
    return pictures->has_screen ? (const u16 *)pictures->pixels[pictures->front] : NULL;
}

void gba_hide_layers(Gba *gba, unsigned layers) {
    gba->renderer.hidden_layers = layers & (BACKGROUNDS | LAYER_SPRITES);
    reuse_forget(&gba->renderer.reuse);
}

static void walk_pictures(StateWalk *walk, Pictures *pictures) {
    WALK(walk, "has_screen", pictures->has_screen);
    WALK(walk, "lines_drawn", pictures->lines_drawn);
    walk_require(walk, pictures->has_screen <= 1, "has_screen");
    walk_require(walk, pictures->lines_drawn <= GBA_HEIGHT, "lines_drawn");
    if (pictures->has_screen)
        walk_field(walk, "screen", pictures->pixels[pictures->front], sizeof(u16),
                   GBA_HEIGHT * GBA_WIDTH);
    if (pictures->lines_drawn && pictures->lines_drawn <= GBA_HEIGHT)
        walk_field(walk, "unfinished", pictures->pixels[!pictures->front], sizeof(u16),
                   pictures->lines_drawn * (size_t)GBA_WIDTH);

    WALK(walk, "registers_changed", pictures->registers_changed);
    WALK(walk, "late_count", pictures->late_count);
    bool valid = pictures->late_count <= LATE_WRITE_LIMIT;
    if (valid && pictures->late_count)
        walk_field(walk, "late_writes", pictures->late, sizeof(u16),
                   pictures->late_count * sizeof *pictures->late / sizeof(u16));
    walk_require(walk, valid && late_writes_are_valid(pictures->late, pictures->late_count),
                 "late_writes");
}

void ppu_walk(StateWalk *walk, Ppu *ppu, Pictures *pictures) {
    GbaCarry *carry = &ppu->carry;
    WALK_ARRAY(walk, "reference", carry->reference);
    WALK(walk, "late_dispcnt", carry->late_dispcnt);
    WALK(walk, "window_rows", carry->window_rows);
    WALK(walk, "window_columns", carry->window_columns);
    WALK_ARRAY(walk, "mosaic_rows", carry->mosaic_rows);
    WALK(walk, "reloaded", carry->reloaded);
    WALK_ARRAY(walk, "held_x", carry->held_x);
    WALK_ARRAY(walk, "held_y", carry->held_y);
    WALK_ARRAY(walk, "dispcnt_queue", ppu->dispcnt_queue);
    WALK(walk, "references_written", ppu->references_written);
    WALK(walk, "windows_left_open", ppu->windows_left_open);
    WALK(walk, "window_column", ppu->window_column);
    WALK(walk, "windows_open", ppu->windows_open);
    WALK(walk, "stepping_changed", ppu->stepping_changed);
    walk_require(walk, !(ppu->stepping_changed & ~mode_transformed(2)), "stepping_changed");
    WALK_ARRAY(walk, "line_oam", ppu->line_oam);
    WALK_ARRAY(walk, "next_oam", ppu->next_oam);
    walk_require(walk, ppu->references_written <= ALL_REFERENCES, "references_written");
    if (walk_includes_output(walk))
        walk_pictures(walk, pictures);
}
