/* Part of gba.h: the screen, and captured frames. */
#ifndef GBA_PICTURE_H
#define GBA_PICTURE_H

/* ---- Pictures ---- */

/* The last completed frame as BGR555, or NULL unless all of its lines were drawn. */
const uint16_t *gba_screen(const Gba *gba);

typedef enum {
    GBA_FORMAT_RGB,
    GBA_FORMAT_RGBA,
    GBA_FORMAT_GRAY,
    GBA_FORMAT_BGR555,
} GbaFormat;

/* Bytes in a pixel: 3, 4, 1 and 2. */
size_t gba_format_size(GbaFormat format);
/* Converts a whole BGR555 screen into `width` x `height` packed pixels, which must be from 1x1 to
 * 240x160. A smaller picture is the rounded mean of the areas that it covers, in each channel of
 * `format`. `out` needs no alignment. Of `shortcuts`, only VECTORS and AVX2 matter. */
void gba_convert(const uint16_t *screen, GbaFormat format, unsigned width, unsigned height,
                 unsigned shortcuts, void *out);
/* Max-pooling: each channel of `screen` becomes the larger of itself and that of `other`. Copy the
 * earlier frame, pool the later one into the copy, and convert that. */
void gba_pool_screens(uint16_t *screen, const uint16_t *other);

/* 0-3 are the backgrounds. */
enum { GBA_LAYER_SPRITES = 4, GBA_LAYER_BACKDROP, GBA_LAYER_BLANK };
/* 0 and 1 are the rectangles. */
enum { GBA_WINDOW_SPRITES = 2, GBA_WINDOW_OUTSIDE, GBA_WINDOW_NONE };
enum { GBA_EFFECT_NONE, GBA_EFFECT_ALPHA, GBA_EFFECT_BRIGHTEN, GBA_EFFECT_DARKEN };
enum { GBA_SPRITES = 128 };

/* Leaves layers, a bit for each, out of the lines that are drawn from now on. */
void gba_hide_layers(Gba *gba, unsigned layers);

/* An OAM entry. Fields that its kind of sprite lacks are 0, and its matrix the identity. */
typedef struct {
    int16_t x, y; /* of the box, negative where it wraps around to the left or the top */
    int16_t width, height, box_width, box_height;
    int16_t pa, pb, pc, pd;
    uint16_t tile;
    uint8_t priority, bank, bpp, mode, shape, size, matrix;
    uint8_t affine, double_size, hidden, hflip, vflip, mosaic;
    uint8_t visible; /* neither hidden nor invalid, and its box meets the screen */
} GbaSprite;

void gba_decode_sprites(const uint8_t *oam, GbaSprite *sprites);

/* ---- Recorded frames ---- */

/* What the hardware carries into a line from those above it. */
typedef struct {
    int32_t reference[4];   /* the internal BG2X, BG2Y, BG3X and BG3Y */
    uint16_t late_dispcnt;  /* DISPCNT as it was two lines ago */
    uint8_t window_rows;    /* a bit for each rectangle: the line is between its top and bottom */
    uint8_t window_columns; /* ... it is still open from the line above */
    uint8_t mosaic_rows[2]; /* the line's place in a block of backgrounds, and of sprites */
    uint8_t reloaded;       /* a bit for each reference: it came from its register on this line */
    uint8_t unused;
    /* For each background, a texel of the tile that it last took before it was switched off. */
    uint16_t held_x[4], held_y[4];
} GbaCarry;

/* All that decides a line, apart from video memory. */
typedef struct {
    uint16_t io[0x58 / 2]; /* DISPCNT to BLDY; DISPSTAT and VCOUNT are 0 */
    GbaCarry carry;
} GbaLine;

/* From `line` on, VRAM holds `data` at `offset`. */
typedef struct {
    uint32_t line, offset;
    uint8_t data[64];
} GbaVramChange;

/* A halfword that changed after the display may have read it for `line`. Lines, palettes and VRAM
 * are recorded as they stand when HBlank begins, and these lead back from there. */
typedef struct {
    uint32_t offset; /* in the region */
    uint16_t before, after;
    int16_t cycle; /* from the line's start; negative in the line above, which draws its sprites */
    uint8_t line;
    uint8_t region; /* I/O, the palette, VRAM, or OAM for a matrix */
} GbaLateWrite;

/* How a frame was drawn. It owns nothing. */
typedef struct {
    const GbaLine *lines;               /* GBA_HEIGHT of them */
    const uint8_t *palettes, *oams;     /* each version that a line used */
    const uint8_t *palette_of, *oam_of; /* each line's version */
    const uint8_t *vram;                /* as line 0 used it */
    const GbaVramChange *changes;       /* in the order of their lines */
    const GbaLateWrite *late_writes;    /* in the order of their lines and cycles */
    size_t palette_count, oam_count, change_count, late_write_count;
    unsigned hidden_layers;                  /* a bit for each */
    uint8_t hidden_sprites[GBA_SPRITES / 8]; /* likewise */
} GbaRecording;

/* Records the next frame that is drawn from its first line. False when memory runs out. */
bool gba_start_recording(Gba *gba);
/* False until all lines are recorded, and if memory ran out. Valid until gba_stop_recording. */
bool gba_recording(const Gba *gba, GbaRecording *recording);
void gba_stop_recording(Gba *gba);

/* Whether every version and offset is in range, which the functions below rely on. */
bool gba_recording_is_valid(const GbaRecording *recording);
/* After the registers of `edited` were changed, works out anew what depends on them in each carry.
 * `late_dispcnt` and `reloaded` are the caller's to set. */
void gba_update_carries(GbaLine *edited, const GbaLine *recorded);

/* These draw from a recording into whole screens, and return false when memory runs out. */
bool gba_redraw(const GbaRecording *recording, unsigned shortcuts, uint16_t *color);

typedef struct {
    uint8_t top[GBA_HEIGHT][GBA_WIDTH];    /* GBA_LAYER_* */
    uint8_t window[GBA_HEIGHT][GBA_WIDTH]; /* GBA_WINDOW_* */
    int8_t sprite[GBA_HEIGHT][GBA_WIDTH];  /* the entry in the sprite layer, or -1 */
} GbaSources;
bool gba_redraw_sources(const GbaRecording *recording, unsigned shortcuts, GbaSources *sources);

/* One layer before windows and effects. All is 0 where it is transparent, but a background's
 * priority. */
typedef struct {
    uint16_t color[GBA_HEIGHT][GBA_WIDTH];
    uint16_t index[GBA_HEIGHT][GBA_WIDTH]; /* of all 512; 0 in a bitmap of colours */
    uint8_t opaque[GBA_HEIGHT][GBA_WIDTH];
    uint8_t priority[GBA_HEIGHT][GBA_WIDTH];
} GbaLayer;
bool gba_redraw_layer(const GbaRecording *recording, unsigned shortcuts, unsigned layer,
                      GbaLayer *out);

typedef enum {
    GBA_BACKGROUND_NONE, /* the mode has no such layer */
    GBA_BACKGROUND_TEXT,
    GBA_BACKGROUND_AFFINE,
    GBA_BACKGROUND_BITMAP,
} GbaBackgroundKind;

/* A background as one line sees it. Offsets are in VRAM. */
typedef struct {
    unsigned layer;
    GbaBackgroundKind kind;
    int32_t width, height, bpp, priority;
    uint32_t map, tiles; /* a bitmap starts at `tiles` */
    bool enabled, wraps, mosaic;
    int32_t x, y;   /* the point that column 0 shows, in 256ths of a texel */
    int32_t dx, dy; /* from one column to the next */
} GbaBackground;
void gba_describe_background(const GbaLine *line, unsigned y, unsigned layer, GbaBackground *out);

/* Where a layer's or a sprite's pixel comes from. Offsets are in VRAM; -1 means none. */
typedef struct {
    int32_t point_x, point_y; /* before wrapping, in 256ths of a texel */
    int32_t x, y;             /* the texel */
    bool inside;              /* of the map or the image; what follows needs it */
    bool unreachable;         /* the tile lies in the other half of VRAM */
    bool opaque;
    int32_t entry_offset, entry;
    int32_t tile, tile_offset, offset, shift; /* `value` is at bit `shift` of `offset` */
    int32_t value, index;
    int32_t entry_cycle, cycle; /* in which the entry and the value were read, as in GbaLateWrite */
} GbaTexel;

typedef struct {
    uint8_t number;
    bool dropped;        /* the line's budget ran out before this pixel */
    int32_t column, row; /* in the box, after vertical mosaic */
    int16_t matrix[4];
    GbaTexel texel;
} GbaSpriteTexel;

/* How the layers of a pixel become its colour. */
typedef struct {
    uint8_t window, permitted; /* the region, and its byte of WININ or WINOUT */
    uint8_t order[6], count;   /* the opaque, permitted layers from the front, and the backdrop */
    uint8_t effect;
    bool forced; /* by a semi-transparent sprite */
    uint8_t eva, evb, evy;
    uint16_t color;
} GbaVerdict;

typedef struct {
    bool blank, sprites_enabled;
    GbaVerdict verdict;
    uint16_t color; /* after the green swap */
    /* The cycles in which the layers were combined and the windows' edges compared, and the
     * registers and the palette at the first of them. */
    int32_t cycle, window_cycle;
    GbaLine line;
    uint8_t palette[GBA_PALETTE_SIZE];
    struct {
        int32_t column; /* that mosaic sampled */
        bool opaque;
        uint8_t priority;
        uint16_t color;
    } layers[GBA_LAYER_BACKDROP + 1];
    struct {
        bool fetched; /* false where a write within the line left a gap */
        GbaLine line; /* the registers at that time */
        GbaBackground background;
        GbaTexel texel;
    } backgrounds[4];
    /* The sprites whose boxes hold the sampled column. Of these, -1 for none: */
    GbaSpriteTexel sprites[GBA_SPRITES];
    int32_t sprite_count, sprite, priority_from;
    int32_t window_sprite;        /* the first that opens the sprite window here, or -1 */
    uint8_t dropped[GBA_SPRITES]; /* anywhere on the line, in whole or in part */
    int32_t dropped_count;
} GbaPixel;
bool gba_explain(const GbaRecording *recording, unsigned x, unsigned y, GbaPixel *pixel);

/* A picture of a background's whole map, or of a sprite's image, as line `y` sees it: BGR555 with
 * bit 15 set where it is opaque. */
bool gba_draw_map(const GbaRecording *recording, unsigned y, unsigned layer, uint16_t *out);
bool gba_draw_sprite(const GbaRecording *recording, unsigned y, unsigned number, uint16_t *out);
/* The 64 texels of each of `count` tiles with 4 or 8 bits a texel, row by row. */
void gba_decode_tiles(const uint8_t *data, size_t count, unsigned bpp, uint8_t *values);
/* For each 32 bytes of VRAM, the bank of colours that a map or a sprite shows them in, or 0. */
bool gba_tile_banks(const GbaRecording *recording, unsigned y, uint8_t *banks);

/* ---- The screen as a grid of cells of 8x8 pixels, row by row ---- */

enum {
    GBA_GRID_WIDTH = GBA_WIDTH / 8,
    GBA_GRID_HEIGHT = GBA_HEIGHT / 8,
    GBA_GRID_CELLS = GBA_GRID_WIDTH * GBA_GRID_HEIGHT,
};

/* The map entry under a cell's middle. Where there is none, `tile` is -1 and the rest 0. */
typedef struct {
    int16_t tile;
    uint8_t bank, hflip, vflip;
    uint8_t enabled; /* the layer is on */
    uint8_t unused[2];
    uint64_t pattern; /* a hash of the tile's texels, before flips and palettes */
} GbaCell;

/* By the registers and VRAM as they stand. */
void gba_tile_grid(const Gba *gba, unsigned layer, GbaCell *cells);
/* By those of each line. False when memory runs out. */
bool gba_recorded_tile_grid(const GbaRecording *recording, unsigned layer, GbaCell *cells);
/* Only the `tile` of each cell, for all four backgrounds; -1 also for one that is off. */
void gba_tile_numbers(const Gba *gba, int16_t *tiles);

#endif
