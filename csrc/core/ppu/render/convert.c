#include "core/ppu/render/convert.h"

#include "core/ppu/render/scene.h"

size_t gba_format_size(GbaFormat format) {
    static const u8 sizes[] = {
        [GBA_FORMAT_RGB] = 3,
        [GBA_FORMAT_RGBA] = 4,
        [GBA_FORMAT_GRAY] = 1,
        [GBA_FORMAT_BGR555] = 2,
    };
    return sizes[format];
}

static void split_channels(u16 color, GbaFormat format, u32 channels[3]) {
    for (unsigned i = 0; i < 3; i++) {
        u32 level = bits(color, 5 * i, 5);
        channels[i] = format == GBA_FORMAT_BGR555 ? level : level << 3 | level >> 2;
    }
    if (format == GBA_FORMAT_GRAY)
        channels[0] =
            (GRAY_RED * channels[0] + GRAY_GREEN * channels[1] + GRAY_BLUE * channels[2] + 128) >>
            8;
}

static u8 *store_channels(const u32 channels[3], GbaFormat format, u8 *out) {
    if (format == GBA_FORMAT_BGR555) {
        store16(out, (u16)(channels[0] | channels[1] << 5 | channels[2] << 10));
        return out + 2;
    }
    for (unsigned i = 0; i < channel_count(format); i++)
        *out++ = (u8)channels[i];
    if (format == GBA_FORMAT_RGBA)
        *out++ = 255;
    return out;
}

void convert_pixels(const u16 *colors, size_t count, GbaFormat format, u8 *out) {
    for (size_t i = 0; i < count; i++) {
        u32 channels[3];
        split_channels(colors[i], format, channels);
        out = store_channels(channels, format, out);
    }
}

void convert_plainly(const u16 *screen, GbaFormat format, u8 *out) {
    convert_pixels(screen, SCREEN_PIXELS, format, out);
}

void shrink_plainly(const u16 *screen, GbaFormat format, unsigned width, unsigned height, u8 *out) {
    for (unsigned row = 0; row < height; row++) {
        for (unsigned column = 0; column < width; column++) {
            u32 sums[3] = {0}, channels[3];
            for (unsigned y = row * GBA_HEIGHT / height; y * height < (row + 1) * GBA_HEIGHT; y++) {
                unsigned x = column * GBA_WIDTH / width;
                for (; x * width < (column + 1) * GBA_WIDTH; x++) {
                    u32 area =
                        overlap(x, column, GBA_WIDTH, width) * overlap(y, row, GBA_HEIGHT, height);
                    split_channels(screen[y * GBA_WIDTH + x], format, channels);
                    for (unsigned i = 0; i < 3; i++)
                        sums[i] += channels[i] * area;
                }
            }
            for (unsigned i = 0; i < 3; i++)
                channels[i] = (sums[i] + SCREEN_PIXELS / 2) / SCREEN_PIXELS;
            out = store_channels(channels, format, out);
        }
    }
}

void pool_plainly(u16 *screen, const u16 *other) {
    for (unsigned i = 0; i < SCREEN_PIXELS; i++) {
        unsigned pooled = 0;
        for (unsigned channel = 31; channel < WHITE; channel <<= 5)
            pooled |= MAX(screen[i] & channel, other[i] & channel);
        screen[i] = (u16)pooled;
    }
}

void gba_convert(const u16 *screen, GbaFormat format, unsigned width, unsigned height,
                 unsigned shortcuts, void *out) {
    if (width != GBA_WIDTH || height != GBA_HEIGHT)
        choose_kernels(shortcuts)->shrink(screen, format, width, height, out);
    else if (format == GBA_FORMAT_BGR555)
        memmove(out, screen, SCREEN_PIXELS * sizeof *screen);
    else
        choose_kernels(shortcuts)->convert(screen, format, out);
}

void gba_pool_screens(u16 *screen, const u16 *other) {
    choose_kernels(GBA_SHORTCUT_ALL)->pool(screen, other);
}
