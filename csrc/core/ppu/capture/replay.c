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
    return true;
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
    replay->scene.line = &recording->lines[y];
    replay->scene.y = y;
    return &replay->scene;
}

bool gba_redraw(const GbaRecording *recording, unsigned shortcuts, u16 *color) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    Planes planes;
    for (unsigned y = 0; y < GBA_HEIGHT; y++)
        draw_line(kernels, replay_line(replay, y), &planes, color + y * GBA_WIDTH);
    free(replay);
    return true;
}

bool gba_redraw_sources(const GbaRecording *recording, unsigned shortcuts, GbaSources *sources) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    replay->scene.names_sprites = true;
    memset(sources->sprite, -1, sizeof sources->sprite);
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        const Scene *scene = replay_line(replay, y);
        if (line_is_blank(scene->line)) {
            memset(sources->top[y], GBA_LAYER_BLANK, GBA_WIDTH);
            memset(sources->window[y], GBA_WINDOW_NONE, GBA_WIDTH);
            continue;
        }
        Planes planes;
        u16 colors[GBA_WIDTH];
        draw_line(kernels, scene, &planes, colors);
        window_regions(scene, &planes, sources->window[y]);
        for (unsigned x = 0; x < GBA_WIDTH; x++)
            sources->top[y][x] = (u8)lowest_bit(planes.top[x]);
        for (unsigned x = 0; planes.present & LAYER_SPRITES && x < GBA_WIDTH; x++) {
            if (planes.index[GBA_LAYER_SPRITES][x])
                sources->sprite[y][x] = (i8)planes.sprite_number[x];
        }
    }
    free(replay);
    return true;
}

bool gba_redraw_layer(const GbaRecording *recording, unsigned shortcuts, unsigned layer,
                      GbaLayer *out) {
    const Kernels *kernels = choose_kernels(shortcuts);
    Replay *replay = replay_new(recording);
    if (!replay)
        return false;
    memset(out, 0, sizeof *out);
    for (unsigned y = 0; y < GBA_HEIGHT; y++) {
        const Scene *scene = replay_line(replay, y);
        if (layer != GBA_LAYER_SPRITES)
            memset(out->priority[y], (int)bgcnt_priority(bgcnt_of(scene->line->io, layer)),
                   GBA_WIDTH);
        if (line_is_blank(scene->line))
            continue;
        Planes planes;
        fetch_layers(kernels, scene, 1u << layer, &planes);
        apply_mosaic(scene, &planes);
        for (unsigned x = 0; planes.present && x < GBA_WIDTH; x++) {
            if (!planes.index[layer][x])
                continue;
            out->opaque[y][x] = true;
            out->color[y][x] = layer_color(scene, &planes, layer, x);
            out->index[y][x] = (u16)layer_index(&planes, layer, x);
            if (layer == GBA_LAYER_SPRITES)
                out->priority[y][x] = (u8)layer_priority(scene, &planes, layer, x);
        }
    }
    free(replay);
    return true;
}
