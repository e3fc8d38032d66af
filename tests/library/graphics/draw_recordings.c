/* For test_neon.py: draws recordings from standard input with the vector kernels, and writes each
 * picture in the formats and sizes of the arguments. */
#include <stdio.h>

#include "core/ppu/render/scene.h"

static struct {
    GbaLine lines[GBA_HEIGHT];
    u8 palette[GBA_PALETTE_SIZE], oam[GBA_OAM_SIZE], vram[GBA_VRAM_SIZE];
} input;
static const u8 first_version[GBA_HEIGHT];
static u16 screen[GBA_HEIGHT * GBA_WIDTH];
static u8 converted[GBA_HEIGHT * GBA_WIDTH * 4];

int main(int count, char **arguments) {
    GbaRecording recording = {
        .lines = input.lines,
        .palettes = input.palette,
        .oams = input.oam,
        .vram = input.vram,
        .palette_of = first_version,
        .oam_of = first_version,
    };
    if (!vector_kernels())
        return 1;
    while (fread(&input, sizeof input, 1, stdin) &&
           gba_redraw(&recording, GBA_SHORTCUT_ALL, screen)) {
        for (int i = 1; i < count; i++) {
            unsigned format, width, height;
            if (sscanf(arguments[i], "%u,%u,%u", &format, &width, &height) != 3)
                return 2;
            gba_convert(screen, format, width, height, GBA_SHORTCUT_ALL, converted);
            fwrite(converted, gba_format_size(format), width * height, stdout);
        }
    }
    return 0;
}
