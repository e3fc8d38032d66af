/* Drawing a line that was written to while the display was at work on it.
 *
 * Such a line is taken apart in time. Each background is fetched in stretches, between the writes
 * to its registers, and the layers are then combined in spans, between the writes to the palette
 * and the other registers. A line without late writes is one span. */
#ifndef CORE_PPU_RENDER_SPANS_H
#define CORE_PPU_RENDER_SPANS_H

#include "core/ppu/render/reuse.h"
#include "core/ppu/render/scene.h"

/* For writes from a file: whether each lies in its region and in the time of a line. */
bool late_writes_are_valid(const GbaLateWrite *writes, size_t count);

/* The columns from `start` to before `end`, which a background fetched with one set of registers.
 * They may reach past the screen, and a later stretch may overlap them. */
typedef struct {
    Scene scene;
    GbaBackground background;
    i32 start, end;

    GbaLine line;
    unsigned layer, next_write;
    i32 cycle, point_x, point_y;
} Stretch;

void first_stretch(Stretch *stretch, const Scene *scene, unsigned layer);
/* Call it before looking at the first one too. False when there are no more. */
bool next_stretch(Stretch *stretch);

/* The columns from `start` to before `end`, with the scene and the layers that they were made of.
 */
typedef struct {
    Scene scene;
    Planes planes; /* after mosaic, and with the windows found */
    unsigned start, end;

    unsigned next_write, fetched;
    bool has_mosaic; /* in the planes; `unblocked` then has them as they were fetched */
    GbaLine line;
    _Alignas(4) u8 palette[GBA_PALETTE_SIZE];
    u8 late_chunks[CHUNKS];
    u8 rectangles[PLANE_WIDTH];
    Planes unblocked;
} Span;

/* Fetches `layers`, where they are on. */
void first_span(Span *span, const Kernels *kernels, const Scene *scene, unsigned layers);
/* Call it before looking at the first one too. False when there are no more. */
bool next_span(Span *span);
/* Fills the span's columns of `out`, and of planes.top. */
void draw_span(Span *span, const Kernels *kernels, u16 *out);

#endif
