#include "core/ppu/capture/replay.h"

#include <stdlib.h>

#include "core/ppu/render/background.h"

bool gba_recording_is_valid(const GbaRecording *recording) {
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        if (recording->palette_of[y] >= recording->palette_count ||
            recording->oam_of[y] >= recording->oam_count)
            return false;
    }
    for (size_t i = 0; i < recording->change_count; i++) {
        if (recording->changes[i].offset > GBA_VRAM_SIZE - sizeof recording->changes[i].data)
            return false;
    }
    return late_writes_are_valid(recording->late_writes, recording->late_write_count);
}

Replay *replay_new(const GbaRecording *recording) {
    Replay *replay = malloc(sizeof *replay + (recording->change_count ? GBA_VRAM_SIZE : 0));
    if (!replay)
        return NULL;
    memset(replay, 0, offsetof(Replay, strips));
    forget_strips(replay->strips);
    replay->recording = recording;
    replay->oam_version = -1;
    replay->scene = (Scene){
        .vram = recording->change_count ? memcpy(replay->vram, recording->vram, GBA_VRAM_SIZE)
                                        : recording->vram,
        .strips = replay->strips,
        .sprites = &replay->sprites,
        .hidden_layers = recording->hidden_layers,
        .hidden_sprites = recording->hidden_sprites,
    };
    return replay;
}

Scene *replay_line(Replay *replay, unsigned y) {
    const GbaRecording *recording = replay->recording;
    for (; replay->changes_done < recording->change_count; replay->changes_done++) {
        const GbaVramChange *change = &recording->changes[replay->changes_done];
        if (change->line > y)
            break;
        memcpy(replay->vram + change->offset, change->data, sizeof change->data);
        forget_strips(replay->strips);
    }
    replay->scene.palette = recording->palettes + recording->palette_of[y] * GBA_PALETTE_SIZE;
    if (replay->oam_version != recording->oam_of[y]) {
        replay->oam_version = recording->oam_of[y];
        sprite_table_update(&replay->sprites, recording->oams + replay->oam_version * GBA_OAM_SIZE);
    }
    const GbaLateWrite *late = recording->late_writes;
    size_t first = replay->late_writes_done, end;
    for (; first < recording->late_write_count && late[first].line < y; first++)
        continue;
    for (end = first; end < recording->late_write_count && late[end].line == y; end++)
        continue;
    replay->late_writes_done = first;
    replay->scene.late = late + first;
    replay->scene.late_count = (unsigned)(end - first);
    replay->scene.line = &recording->lines[y];
    replay->scene.y = y;
    return &replay->scene;
}

bool gba_redraw(const GbaRecording *recording, unsigned shortcuts, u16 *color) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    for (unsigned y = 0; y < GBA_HEIGHT; y++)
        draw_line(kernels, replay_line(replay, y), color + y * GBA_WIDTH);
    free(replay);
    return true;
}

static void note_sources(const Span *span, unsigned y, GbaSources *sources) {
    const Planes *planes = &span->planes;
    bool blank = line_is_blank(span->scene.line);
    u8 regions[GBA_WIDTH];
    window_regions(&span->scene, planes, regions);
    for (unsigned x = span->start; x < span->end; x++) {
        sources->top[y][x] = blank ? GBA_LAYER_BLANK : (u8)lowest_bit(planes->top[x]);
        sources->window[y][x] = blank ? GBA_WINDOW_NONE : regions[x];
        sources->sprite[y][x] =
            layer_is_opaque(planes, GBA_LAYER_SPRITES, x) ? (i8)planes->sprite_number[x] : -1;
    }
}

bool gba_redraw_sources(const GbaRecording *recording, unsigned shortcuts, GbaSources *sources) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    replay->scene.names_sprites = true;
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        Span span;
        u16 colors[GBA_WIDTH];
        first_span(&span, kernels, replay_line(replay, y), BACKGROUNDS | LAYER_SPRITES);
        while (next_span(&span)) {
            draw_span(&span, kernels, colors);
            note_sources(&span, y, sources);
        }
    }
    free(replay);
    return true;
}

static void note_layer(const Span *span, unsigned layer, unsigned y, GbaLayer *out) {
    const Planes *planes = &span->planes;
    if (layer != GBA_LAYER_SPRITES)
        memset(out->priority[y] + span->start, (int)layer_priority(&span->scene, planes, layer, 0),
               span->end - span->start);
    for (unsigned x = span->start; planes->present && x < span->end; x++) {
        if (!planes->index[layer][x])
            continue;
        out->opaque[y][x] = true;
        out->color[y][x] = layer_color(&span->scene, planes, layer, x);
        out->index[y][x] = (u16)layer_index(planes, layer, x);
        out->priority[y][x] = (u8)layer_priority(&span->scene, planes, layer, x);
    }
}

bool gba_redraw_layer(const GbaRecording *recording, unsigned shortcuts, unsigned layer,
                      GbaLayer *out) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    memset(out, 0, sizeof *out);
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        Span span;
        for (first_span(&span, kernels, replay_line(replay, y), 1u << layer); next_span(&span);)
            note_layer(&span, layer, y, out);
    }
    free(replay);
    return true;
}
