/* Converting, shrinking and pooling screens. */
#ifndef CORE_PPU_RENDER_VECTOR_FORMATS_H
#define CORE_PPU_RENDER_VECTOR_FORMATS_H

#include "core/ppu/render/convert.h"
#include "core/ppu/render/vector/texels.h"

/* c << 3 | c >> 2 is c * 8.25, rounded down: one multiplication, wherever the channel stands. */
ALWAYS_INLINE Vec expand_channel(Vec colors, unsigned channel) {
    if (channel == 0)
        return vec_mul_high16(vec_left16(colors, 11), vec_all16(33 << 3));
    return vec_mul_high16(vec_and(colors, vec_all16(31u << 5 * channel)),
                          vec_all16(33u << (14 - 5 * channel)));
}

ALWAYS_INLINE void split_colors(Vec colors, GbaFormat format, Vec channels[3]) {
    UNROLL
    for (unsigned i = 0; i < 3; i++)
        channels[i] = format == GBA_FORMAT_BGR555
                          ? vec_and(vec_right16(colors, 5 * (int)i), vec_all16(31))
                          : expand_channel(colors, i);
    if (format == GBA_FORMAT_GRAY) {
        Vec sum = vec_add16(vec_mul16(channels[0], vec_all16(GRAY_RED)), vec_all16(128));
        sum = vec_add16(sum, vec_mul16(channels[1], vec_all16(GRAY_GREEN)));
        channels[0] = vec_right16(vec_add16(sum, vec_mul16(channels[2], vec_all16(GRAY_BLUE))), 8);
    }
}

/* It may write a few bytes too many. */
ALWAYS_INLINE u8 *store_colors(const Vec channels[3], GbaFormat format, u8 *out) {
    Vec pixels[2];
    switch (format) {
    case GBA_FORMAT_RGB:
        vec_store_rgb(out, channels[0], channels[1], channels[2]);
        return out + 3 * LANES16;
    case GBA_FORMAT_RGBA:
        vec_zip16(vec_or(channels[0], vec_left16(channels[1], 8)),
                  vec_or(channels[2], vec_all16(0xFF00)), pixels);
        vec_store(out, pixels[0]);
        vec_store(out + VEC_BYTES, pixels[1]);
        return out + 4 * LANES16;
    case GBA_FORMAT_GRAY: vec_store_16as8(out, channels[0]); return out + LANES16;
    default:
        vec_store(out, vec_or(vec_or(channels[0], vec_left16(channels[1], 5)),
                              vec_left16(channels[2], 10)));
        return out + 2 * LANES16;
    }
}

ALWAYS_INLINE void convert_to(const u16 *screen, GbaFormat format, u8 *out) {
    /* The last pixels go the plain way, so that nothing is written past the end. */
    enum { MOST = SCREEN_PIXELS - LANES16 };
    for (unsigned i = 0; i < MOST; i += LANES16) {
        Vec channels[3];
        split_colors(vec_load(screen + i), format, channels);
        out = store_colors(channels, format, out);
    }
    convert_pixels(screen + MOST, LANES16, format, out);
}

static void convert(const u16 *screen, GbaFormat format, u8 *out) {
    if (format == GBA_FORMAT_RGB)
        convert_to(screen, GBA_FORMAT_RGB, out);
    else if (format == GBA_FORMAT_RGBA)
        convert_to(screen, GBA_FORMAT_RGBA, out);
    else
        convert_to(screen, GBA_FORMAT_GRAY, out);
}

/* How a row shrinks: each target column sums `groups` runs of four source columns. */
typedef struct {
    unsigned columns, groups; /* the width, rounded up to whole vectors */
    u8 starts[PLANE_WIDTH];
    /* By group, column and place in the run. The narrowest picture needs the most. */
    u16 weights[GBA_WIDTH * LANES16];
} Filter;

static void make_filter(Filter *filter, unsigned width) {
    unsigned reach = 0;
    memset(filter->starts, 0, sizeof filter->starts);
    for (unsigned column = 0; column < width; column++) {
        filter->starts[column] = (u8)(column * GBA_WIDTH / width);
        reach = MAX(reach, ((column + 1) * GBA_WIDTH - 1) / width + 1 - filter->starts[column]);
    }
    filter->columns = (width + LANES16 - 1) & -(unsigned)LANES16;
    filter->groups = (reach + 3) / 4;
    u16 *weight = filter->weights;
    for (unsigned group = 0; group < filter->groups; group++) {
        for (unsigned column = 0; column < filter->columns; column++) {
            unsigned first = filter->starts[column] + 4 * group;
            for (unsigned x = first; x < first + 4; x++)
                *weight++ = (u16)overlap(x, column, GBA_WIDTH, width);
        }
    }
}

/* The sums of columns are unsigned, but products are signed: they are kept with this taken off. */
enum { SUM_BIAS = 0x8000 };

/* The rounded means of a vector of target columns. */
ALWAYS_INLINE Vec filter_row(const Filter *filter, const u16 *sums, unsigned column) {
    /* 38,400 is 512 * 75, and 55,925 / 2^22 divides by 75 exactly at these sizes. */
    _Static_assert(SCREEN_PIXELS == 512 * 75, "the division below");
    Vec totals[2];
    UNROLL
    for (unsigned half = 0; half < 2; half++, column += LANES32) {
        Vec total = vec_all32(SUM_BIAS * GBA_WIDTH + SCREEN_PIXELS / 2);
        unsigned group = 0;
        do {
            const u16 *weights = filter->weights + 4 * (group * filter->columns + column);
            total = vec_add32(total, vec_dot4(sums + 4 * group, filter->starts + column, weights));
        } while (++group < filter->groups);
        totals[half] = vec_right32(total, 9);
    }
    return vec_right16(vec_mul_high16(vec_narrow32(totals[0], totals[1]), vec_all16(55925)), 6);
}

/* Source lines are summed into rows, and each finished row is filtered across. */
ALWAYS_INLINE void shrink_to(const u16 *screen, GbaFormat format, unsigned width, unsigned height,
                             u8 *out) {
    Filter filter;
    make_filter(&filter, width);
    size_t row_size = width * gba_format_size(format);
    /* One row is summed while the other is read. Runs may reach past the end, with no weight. */
    _Alignas(32) u16 sums[2][3][PLANE_WIDTH] = {0};
    for (unsigned i = 0; i < channel_count(format); i++) {
        for (unsigned x = 0; x < GBA_WIDTH; x += LANES16)
            vec_store(sums[0][i] + x, vec_all16(SUM_BIAS));
    }

    for (unsigned y = 0, row = 0; y < GBA_HEIGHT; y++) {
        unsigned share = overlap(y, row, GBA_HEIGHT, height);
        bool finishes = (y + 1) * height >= (row + 1) * GBA_HEIGHT;
        for (unsigned x = 0; x < GBA_WIDTH; x += LANES16) {
            Vec channels[3];
            split_colors(vec_load(screen + y * GBA_WIDTH + x), format, channels);
            UNROLL
            for (unsigned i = 0; i < channel_count(format); i++) {
                u16 *sum = sums[row % 2][i] + x;
                vec_store(sum, vec_add16(vec_load(sum), vec_mul16(channels[i], vec_all16(share))));
                if (finishes)
                    vec_store(sums[!(row % 2)][i] + x,
                              vec_xor(vec_mul16(channels[i], vec_all16(height - share)),
                                      vec_all16(SUM_BIAS)));
            }
        }
        if (!finishes)
            continue;
        u8 pixels[4 * PLANE_WIDTH], *end = pixels;
        for (unsigned column = 0; column < width; column += LANES16) {
            Vec channels[3];
            UNROLL
            for (unsigned i = 0; i < channel_count(format); i++)
                channels[i] = filter_row(&filter, sums[row % 2][i], column);
            end = store_colors(channels, format, end);
        }
        memcpy(out + row++ * row_size, pixels, row_size);
    }
}

static void shrink(const u16 *screen, GbaFormat format, unsigned width, unsigned height, u8 *out) {
    switch (format) {
    case GBA_FORMAT_RGB: shrink_to(screen, GBA_FORMAT_RGB, width, height, out); break;
    case GBA_FORMAT_RGBA: shrink_to(screen, GBA_FORMAT_RGBA, width, height, out); break;
    case GBA_FORMAT_GRAY: shrink_to(screen, GBA_FORMAT_GRAY, width, height, out); break;
    case GBA_FORMAT_BGR555: shrink_to(screen, GBA_FORMAT_BGR555, width, height, out); break;
    }
}

static void pool(u16 *screen, const u16 *other) {
    for (unsigned i = 0; i < SCREEN_PIXELS; i += LANES16) {
        Vec a = vec_load(screen + i), b = vec_load(other + i), pooled = vec_zero();
        UNROLL
        for (unsigned channel = 31; channel < WHITE; channel <<= 5)
            pooled = vec_or(
                pooled, vec_max16(vec_and(a, vec_all16(channel)), vec_and(b, vec_all16(channel))));
        vec_store(screen + i, pooled);
    }
}

#endif
