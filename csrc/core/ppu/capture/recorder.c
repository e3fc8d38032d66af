#include "core/ppu/capture/recorder.h"

#include <stdlib.h>

#include "core/machine.h"
#include "core/ppu/render/scene.h"

_Static_assert(sizeof((GbaVramChange *)0)->data == CHUNK_SIZE, "a change is a chunk");

typedef struct {
    u8 *items;
    size_t count, capacity;
} List;

struct Recorder {
    unsigned line_count;
    bool out_of_memory;
    GbaLine lines[GBA_HEIGHT];
    u8 palette_of[GBA_HEIGHT], oam_of[GBA_HEIGHT];
    List palettes, oams, changes, late_writes;
    u8 *latest_vram; /* made when VRAM is first written between lines */
    u8 vram[GBA_VRAM_SIZE];
};

static void append(Recorder *recorder, List *list, const void *item, size_t size) {
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 1;
        u8 *items = realloc(list->items, capacity * size);
        if (!items) {
            recorder->out_of_memory = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    memcpy(list->items + list->count++ * size, item, size);
}

static void add_version(Recorder *recorder, List *versions, const u8 *memory, size_t size) {
    if (!versions->count || memcmp(versions->items + (versions->count - 1) * size, memory, size))
        append(recorder, versions, memory, size);
}

static void add_vram_changes(Recorder *recorder, const Scene *scene, const u8 *marks) {
    if (!recorder->latest_vram) {
        if (!(recorder->latest_vram = malloc(GBA_VRAM_SIZE))) {
            recorder->out_of_memory = true;
            return;
        }
        memcpy(recorder->latest_vram, recorder->vram, GBA_VRAM_SIZE);
    }
    const u8 *end = marks + CHUNKS;
    for (const u8 *mark = marks; (mark = memchr(mark, CHUNK_WRITTEN, (size_t)(end - mark)));
         mark++) {
        GbaVramChange change = {.line = scene->y, .offset = (u32)(mark - marks) * CHUNK_SIZE};
        memcpy(change.data, scene->vram + change.offset, CHUNK_SIZE);
        if (memcmp(recorder->latest_vram + change.offset, change.data, CHUNK_SIZE)) {
            memcpy(recorder->latest_vram + change.offset, change.data, CHUNK_SIZE);
            append(recorder, &recorder->changes, &change, sizeof change);
        }
    }
}

void recorder_add_line(Recorder *recorder, const Scene *scene, Reuse *marks, bool oam_changed) {
    unsigned y = scene->y;
    if (y != recorder->line_count)
        return;
    recorder->lines[recorder->line_count++] = *scene->line;

    for (unsigned i = 0; i < scene->late_count; i++)
        append(recorder, &recorder->late_writes, &scene->late[i], sizeof *scene->late);

    if (y == 0 || marks->written_banks)
        add_version(recorder, &recorder->palettes, scene->palette, GBA_PALETTE_SIZE);
    if (y == 0 || oam_changed)
        add_version(recorder, &recorder->oams, scene->sprites->oam, GBA_OAM_SIZE);
    recorder->palette_of[y] = (u8)(recorder->palettes.count - 1);
    recorder->oam_of[y] = (u8)(recorder->oams.count - 1);

    if (y == 0)
        memcpy(recorder->vram, scene->vram, GBA_VRAM_SIZE);
    else if (marks->vram_written)
        add_vram_changes(recorder, scene, marks->chunks);
    if (y == 0 || marks->vram_written)
        memset(marks->chunks, CHUNK_CLEAN, CHUNKS);
    marks->written_banks = 0;
}

bool gba_start_recording(Gba *gba) {
    gba_stop_recording(gba);
    contention_forget(&gba->contention);
    Recorder *recorder = gba->renderer.recorder = malloc(sizeof *recorder);
    if (recorder)
        memset(recorder, 0, offsetof(Recorder, vram));
    return recorder != NULL;
}

bool gba_recording(const Gba *gba, GbaRecording *recording) {
    const Recorder *recorder = gba->renderer.recorder;
    if (!recorder || recorder->line_count < GBA_HEIGHT || recorder->out_of_memory)
        return false;
    *recording = (GbaRecording){
        .lines = recorder->lines,
        .palettes = recorder->palettes.items,
        .oams = recorder->oams.items,
        .palette_of = recorder->palette_of,
        .oam_of = recorder->oam_of,
        .vram = recorder->vram,
        .changes = (const GbaVramChange *)recorder->changes.items,
        .late_writes = (const GbaLateWrite *)recorder->late_writes.items,
        .late_write_count = recorder->late_writes.count,
        .palette_count = recorder->palettes.count,
        .oam_count = recorder->oams.count,
        .change_count = recorder->changes.count,
        .hidden_layers = gba->renderer.hidden_layers,
    };
    return true;
}

void gba_stop_recording(Gba *gba) {
    Recorder *recorder = gba->renderer.recorder;
    if (!recorder)
        return;
    free(recorder->palettes.items);
    free(recorder->oams.items);
    free(recorder->changes.items);
    free(recorder->late_writes.items);
    free(recorder->latest_vram);
    free(recorder);
    gba->renderer.recorder = NULL;
}
