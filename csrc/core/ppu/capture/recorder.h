/* Records a frame: each line's registers, and how they and video memory changed. */
#ifndef CORE_PPU_CAPTURE_RECORDER_H
#define CORE_PPU_CAPTURE_RECORDER_H

#include "core/ppu/ppu.h"

/* Takes over the marks of what was written, so `marks` must forget its lines. */
void recorder_add_line(Recorder *recorder, const Scene *scene, Reuse *marks, bool oam_changed);

#endif
