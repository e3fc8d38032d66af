/* Turns a recording back into the scenes of its lines. */
#ifndef CORE_PPU_CAPTURE_REPLAY_H
#define CORE_PPU_CAPTURE_REPLAY_H

#include "core/ppu/render/spans.h"

typedef struct {
    Scene scene;
    const GbaRecording *recording;
    size_t changes_done, late_writes_done;
    int oam_version;
    SpriteTable sprites;
    Strip strips[4];
    u8 vram[]; /* a copy, if the recording has changes */
} Replay;

/* NULL when memory runs out. Give it to free(). */
Replay *replay_new(const GbaRecording *recording);
/* Lines must not go backwards. The scene is valid until the next call. */
Scene *replay_line(Replay *replay, unsigned y);

#endif
