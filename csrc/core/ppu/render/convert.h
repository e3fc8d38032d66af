/* From BGR555 to the host's formats. */
#ifndef CORE_PPU_RENDER_CONVERT_H
#define CORE_PPU_RENDER_CONVERT_H

#include "core/base.h"

enum { SCREEN_PIXELS = GBA_WIDTH * GBA_HEIGHT, GRAY_RED = 77, GRAY_GREEN = 150, GRAY_BLUE = 29 };

/* When `from` pixels shrink to `to`, each source pixel is `to` units long and each target pixel
 * `from`. This is how many units the two share. */
static inline unsigned overlap(unsigned source, unsigned target, unsigned from, unsigned to) {
    unsigned start = MAX(source * to, target * from);
    unsigned end = MIN((source + 1) * to, (target + 1) * from);
    return end > start ? end - start : 0;
}

static inline unsigned channel_count(GbaFormat format) {
    return format == GBA_FORMAT_GRAY ? 1 : 3;
}

void convert_pixels(const u16 *colors, size_t count, GbaFormat format, u8 *out);
void convert_plainly(const u16 *screen, GbaFormat format, u8 *out);
void shrink_plainly(const u16 *screen, GbaFormat format, unsigned width, unsigned height, u8 *out);
void pool_plainly(u16 *screen, const u16 *other);

#endif
