/* Drawing one line. A machine and a recording both describe it as a Scene.
 *
 * Each layer is fetched into a plane of palette indices, a byte for each pixel. The planes are then
 * merged, and only the winners are looked up in the palette. */
#ifndef CORE_PPU_RENDER_SCENE_H
#define CORE_PPU_RENDER_SCENE_H

#include "core/ppu/read_times.h"
#include "core/ppu/render/reuse.h"
#include "core/ppu/render/sprite.h"
#include "core/ppu/render/strip.h"

struct Scene {
    const GbaLine *line;
    unsigned y;
    const u8 *palette, *vram;
    const SpriteTable *sprites;
    Strip *strips; /* one for each background */
    unsigned hidden_layers;
    const u8 *hidden_sprites; /* a bit for each, or NULL */
    bool names_sprites;       /* fill Planes.sprite_number */

    /* The line's late writes, in their order. Only spans.h draws a scene that has any. */
    const GbaLateWrite *late;
    unsigned late_count;
    const u8 *late_chunks; /* NULL, or not 0 for each chunk of VRAM that they touch */
    const u8 *rectangles;  /* NULL, or for each column a bit for each window that it is inside */
};

/* A pixel's sprite_flags. The priority is on top, so that flags compare as priorities do. */
enum {
    SPRITE_SEMI = 1 << 0,
    SPRITE_MOSAIC = 1 << 1,
    SPRITE_PRIORITY_SHIFT = 2,
};

/* Lines are worked on as if they were PLANE_WIDTH wide. A plane has room for more, so that a
 * background may start anywhere in it and sprites may overhang both ends. */
enum { PLANE_WIDTH = 256, PLANE_SIZE = 2 * PLANE_WIDTH, SPRITE_MARGIN = 64 };

typedef struct {
    _Alignas(32) u8 storage[8][PLANE_SIZE];
    u16 colors[PLANE_WIDTH];   /* of a bitmap that has no palette */
    u8 permitted[PLANE_WIDTH]; /* by the windows; only if `uneven` */
    u8 top[PLANE_WIDTH];       /* the winner, as a set of one layer */

    /* These point at column 0, and mean something only for the layers in `present`. */
    u8 *index[5]; /* 0 is transparent */
    u8 *sprite_flags, *sprite_number;
    u8 *sprite_window; /* not 0 inside; only if has_sprite_window */

    unsigned present;           /* the layers that may have an opaque pixel */
    unsigned direct;            /* the layer, if any, whose opaque pixels are in `colors` */
    unsigned sprite_priorities; /* a bit for each that may occur */
    unsigned sprite_kinds;      /* SPRITE_SEMI and SPRITE_MOSAIC, if they may occur */
    bool has_sprite_window;
    /* Bits of the windows' masks: those that hold on the whole line, and on a part of it. */
    unsigned everywhere, uneven;
} Planes;

/* The loops over pixels. There is a plain set and a set for each width of vector. */
typedef struct {
    /* Fills the layer's plane, and may move its pointer. False if it is all transparent. */
    bool (*background)(const Scene *scene, const GbaBackground *background, u8 **index,
                       u16 *colors);
    /* The same for a text background, as the scene's registers describe it. */
    bool (*text)(const Scene *scene, unsigned layer, u8 **index);
    void (*sprites)(const Scene *scene, const SpriteRow *rows, unsigned count, Planes *planes);
    void (*compose)(const Scene *scene, Planes *planes, u16 *out);
    void (*convert)(const u16 *screen, GbaFormat format, u8 *out);
    void (*shrink)(const u16 *screen, GbaFormat format, unsigned width, unsigned height, u8 *out);
    void (*pool)(u16 *screen, const u16 *other);
} Kernels;

const Kernels *choose_kernels(unsigned shortcuts);
const Kernels *plain_kernels(void);
/* NULL where the compiler or the host lacks them. */
const Kernels *vector_kernels(void);
const Kernels *avx2_kernels(void);

/* The stages of a line. Only `layers` are fetched, and only if they are on. */
void fetch_layers(const Kernels *kernels, const Scene *scene, unsigned layers, Planes *planes);
void fetch_sprite_layer(const Kernels *kernels, const Scene *scene, Planes *planes);
void apply_mosaic(const Scene *scene, Planes *planes);
void find_windows(const Scene *scene, Planes *planes);
/* Those three stages, for all layers. */
void prepare_layers(const Kernels *kernels, const Scene *scene, Planes *planes);
/* The whole line, with its late writes. */
void draw_line(const Kernels *kernels, const Scene *scene, u16 *out);

/* These two take the columns from `start` to before `end`. */
void compose_plainly(const Scene *scene, Planes *planes, unsigned start, unsigned end, u16 *out);
void swap_green(u16 *out, unsigned start, unsigned end);

/* What a read in `cycle` found in a halfword that has the value `last` after the line. */
u16 value_at(const Scene *scene, GbaRegion region, u32 offset, i32 cycle, u16 last);

/* For each column, the one that sprite mosaic shows there. Call before apply_mosaic. */
void sprite_mosaic_sources(const Scene *scene, const Planes *planes, u8 *sources);
/* Each column's GBA_WINDOW_*. */
void window_regions(const Scene *scene, const Planes *planes, u8 *regions);
void judge_pixel(const Scene *scene, const Planes *planes, unsigned x, GbaVerdict *verdict);

/* The byte of VRAM at `offset` as a read in `cycle` found it and, if the offset is even, the next.
 */
static inline u32 vram_at(const Scene *scene, u32 offset, i32 cycle) {
    u16 value = load16(scene->vram + (offset & ~1u));
    if (scene->late_chunks && scene->late_chunks[offset / CHUNK_SIZE])
        value = value_at(scene, GBA_REGION_VRAM, offset & ~1u, cycle, value);
    return value >> 8 * (offset & 1);
}

static inline u16 palette_color(const u8 *palette, unsigned index) {
    return load16(palette + 2 * index) & WHITE;
}

static inline bool layer_is_opaque(const Planes *planes, unsigned layer, unsigned x) {
    return planes->present >> layer & 1 && planes->index[layer][x];
}

/* These three are for opaque pixels; the first two also take the backdrop. */
static inline unsigned layer_index(const Planes *planes, unsigned layer, unsigned x) {
    if (layer == GBA_LAYER_BACKDROP || planes->direct >> layer & 1)
        return 0;
    return planes->index[layer][x] + (layer == GBA_LAYER_SPRITES ? SPRITE_COLORS : 0u);
}

static inline u16 layer_color(const Scene *scene, const Planes *planes, unsigned layer,
                              unsigned x) {
    if (planes->direct >> layer & 1)
        return planes->colors[x] & WHITE;
    return palette_color(scene->palette, layer_index(planes, layer, x));
}

static inline unsigned layer_priority(const Scene *scene, const Planes *planes, unsigned layer,
                                      unsigned x) {
    if (layer == GBA_LAYER_SPRITES)
        return planes->sprite_flags[x] >> SPRITE_PRIORITY_SHIFT;
    return bgcnt_priority(bgcnt_of(scene->line->io, layer));
}

static inline u8 sprite_flags(const GbaSprite *sprite) {
    return (u8)(sprite->priority << SPRITE_PRIORITY_SHIFT |
                (sprite_has_mosaic(sprite) ? SPRITE_MOSAIC : 0) |
                (sprite->mode == SPRITE_MODE_SEMI ? SPRITE_SEMI : 0));
}

static inline void fill_line(u16 *out, u16 color) {
    for (unsigned x = 0; x < GBA_WIDTH; x++)
        out[x] = color;
}

#endif
