/* The emulator core's one public header.
 *
 * The core has no files, threads, clock or mutable globals. A machine belongs to one thread at a
 * time; images may be shared by any number of machines and threads. */
#ifndef GBA_H
#define GBA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GBA_WIDTH = 240,
    GBA_HEIGHT = 160,
    GBA_LINES = 228,
    GBA_LINE_CYCLES = 1232,
    GBA_FRAME_CYCLES = GBA_LINES * GBA_LINE_CYCLES,
    GBA_CYCLES_PER_SECOND = 1 << 24,

    GBA_BIOS_SIZE = 0x4000,
    GBA_EWRAM_SIZE = 0x40000,
    GBA_IWRAM_SIZE = 0x8000,
    GBA_PALETTE_SIZE = 0x400,
    GBA_VRAM_SIZE = 0x18000,
    GBA_OAM_SIZE = 0x400,
    GBA_ROM_LIMIT = 0x2000000,
};

/* ---- Images ---- */

/* An immutable ROM or BIOS, with the code that has been decoded from it. It must outlive the
 * machines that use it. */
typedef struct GbaImage GbaImage;

/* Copies `data`. NULL when memory runs out or `size` is above GBA_ROM_LIMIT. */
GbaImage *gba_image_new(const void *data, size_t size);
void gba_image_free(GbaImage *image);
const uint8_t *gba_image_data(const GbaImage *image);
size_t gba_image_size(const GbaImage *image);

/* ---- Machines ---- */

typedef struct Gba Gba;

/* A machine in the state in which the BIOS hands over to the game, or NULL when memory runs out.
 * `bios` has GBA_BIOS_SIZE bytes. A multiboot `rom`, of at most GBA_EWRAM_SIZE bytes, is loaded
 * into EWRAM and leaves the cartridge slot empty. */
Gba *gba_new(GbaImage *rom, GbaImage *bios, bool multiboot);
void gba_free(Gba *gba);
/* A power cycle. The cartridge's battery-backed parts keep their contents. */
void gba_reset(Gba *gba);
void gba_set_bios(Gba *gba, GbaImage *bios);

/* Each of these changes speed alone: state, pixels and cycles are the same without it. */
enum {
    GBA_SHORTCUT_DECODED = 1 << 0,     /* run pre-decoded code, not only the exact stepper */
    GBA_SHORTCUT_FUSION = 1 << 1,      /* fuse ops, drop dead flags, check deadlines by the block */
    GBA_SHORTCUT_IDLE_LOOPS = 1 << 2,  /* skip busy-waits */
    GBA_SHORTCUT_LAZY_EVENTS = 1 << 3, /* schedule no event that nothing observes */
    GBA_SHORTCUT_BLOCK_DMA = 1 << 4,   /* copy many DMA units at once */
    GBA_SHORTCUT_VECTORS = 1 << 5,     /* draw with vector instructions */
    GBA_SHORTCUT_AVX2 = 1 << 6,        /* ... of 256 bits, where the host has them */
    GBA_SHORTCUT_LINE_REUSE = 1 << 7,  /* keep lines whose inputs have not changed */
    GBA_SHORTCUT_ALL = (1 << 8) - 1,
};
void gba_set_shortcuts(Gba *gba, unsigned shortcuts);
unsigned gba_shortcuts(const Gba *gba);

/* ---- Running ---- */

/* Why a run returned; several can hold at once. A run stops just before an instruction executes,
 * between two units of a DMA, or while the CPU sleeps. Where it stops never changes the future. */
enum {
    GBA_STOP_FRAME = 1 << 0,       /* line 160 has begun */
    GBA_STOP_INSTRUCTION = 1 << 1, /* see GBA_RUN_INSTRUCTION */
    GBA_STOP_WATCH = 1 << 2,       /* a watch asked for it */
    GBA_STOP_CYCLE = 1 << 3,       /* the cycle `until` has come */
};

/* Call before running if the host may have written memory through gba_memory since the last run.
 * It costs a comparison of what the caches were made from. */
void gba_notice_host_writes(Gba *gba);

enum {
    GBA_RUN_DRAW = 1 << 0, /* draw the lines that pass */
    GBA_RUN_INSTRUCTION =
        1 << 1,              /* stop once an instruction has executed and the next is about to */
    GBA_RUN_RESUME = 1 << 2, /* ... the one that the last run began and did not finish */
};

/* Runs to the end of the frame, to a watch, or to the first stopping point from cycle `until` on,
 * whichever comes first. Returns GBA_STOP_*. */
unsigned gba_run(Gba *gba, uint64_t until, unsigned flags);

uint64_t gba_cycles(const Gba *gba);
uint64_t gba_frame_count(const Gba *gba);
unsigned gba_scanline(const Gba *gba);

enum { GBA_ALL_BUTTONS = 0x3FF };
/* In KEYINPUT's order, but 1 means pressed. */
void gba_set_buttons(Gba *gba, unsigned buttons);
unsigned gba_buttons(const Gba *gba);
/* The guest did not read the keys during the last completed frame. */
bool gba_lagged(const Gba *gba);

/* ---- Memory, as a debugger sees it: no cycles pass and no device notices ---- */

typedef enum {
    GBA_REGION_BIOS,
    GBA_REGION_EWRAM,
    GBA_REGION_IWRAM,
    GBA_REGION_IO,
    GBA_REGION_PALETTE,
    GBA_REGION_VRAM,
    GBA_REGION_OAM,
    GBA_REGION_ROM,
    GBA_REGION_SAVE,
    GBA_REGION_NONE,
} GbaRegion;

typedef struct {
    GbaRegion region;
    uint32_t offset;    /* in the region's storage */
    uint32_t remaining; /* bytes from there to the storage's end */
    uint32_t canonical; /* the same place outside any mirror */
} GbaLocation;

/* Resolves mirrors. Where nothing is mapped, the region is GBA_REGION_NONE. */
GbaLocation gba_locate(const Gba *gba, uint32_t address);
/* A region's little-endian storage; NULL for I/O. That of the five RAMs is writable and stays in
 * place for the machine's life. */
uint8_t *gba_memory(Gba *gba, GbaRegion region, size_t *size);
/* Copies from any region, I/O too. False if the bytes are unmapped or cross the region's end. */
bool gba_peek(Gba *gba, uint32_t address, void *to, size_t size);

/* ---- I/O registers ---- */

typedef struct {
    const char *name;
    uint16_t offset; /* from 0x04000000 */
    uint8_t size;    /* in bytes */
} GbaRegister;

const GbaRegister *gba_io_registers(size_t *count);
/* What the guest would read from the halfword or, if it is write-only, what was last written. */
uint16_t gba_io_peek(Gba *gba, uint32_t offset);
/* A real bus write of 1, 2 or 4 bytes, except that it takes no time and fires no watch. */
void gba_io_write(Gba *gba, uint32_t offset, uint32_t value, unsigned size);

/* ---- CPU ---- */

/* 0-14 are the current mode's registers. The pc is the address of the next instruction; setting it,
 * or the CPSR's Thumb bit, refills the pipeline and wakes the CPU. */
enum { GBA_CPU_SP = 13, GBA_CPU_LR, GBA_CPU_PC, GBA_CPU_CPSR, GBA_CPU_SPSR };
uint32_t gba_cpu_get(const Gba *gba, unsigned index);
void gba_cpu_set(Gba *gba, unsigned index, uint32_t value);
bool gba_cpu_halted(const Gba *gba);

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

/* How a frame was drawn. It owns nothing. */
typedef struct {
    const GbaLine *lines;               /* GBA_HEIGHT of them */
    const uint8_t *palettes, *oams;     /* each version that a line used */
    const uint8_t *palette_of, *oam_of; /* each line's version */
    const uint8_t *vram;                /* as line 0 used it */
    const GbaVramChange *changes;       /* in the order of their lines */
    size_t palette_count, oam_count, change_count;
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
} GbaTexel;

typedef struct {
    uint8_t number;
    bool dropped;        /* the line's budget ran out before this pixel */
    int32_t column, row; /* in the box, after vertical mosaic */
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
    struct {
        int32_t column; /* that mosaic sampled */
        bool opaque;
        uint8_t priority;
        uint16_t color;
    } layers[GBA_LAYER_BACKDROP + 1];
    GbaTexel backgrounds[4];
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

/* ---- Sound ---- */

/* A sample is two int16_t: left, then right. Beyond GBA_AUDIO_LIMIT unread samples, the oldest are
 * dropped. So are those that lie in the future after a state was loaded. */
enum { GBA_AUDIO_RATE = 32768, GBA_AUDIO_LIMIT = 64 * GBA_AUDIO_RATE };

/* Off at first. Turning it off drops the unread samples. False when memory runs out. */
bool gba_set_audio(Gba *gba, bool enabled);
bool gba_audio_enabled(const Gba *gba);
size_t gba_audio_available(Gba *gba);
/* Moves the oldest samples, at most `limit`, to `out`. Returns how many. */
size_t gba_audio_read(Gba *gba, int16_t *out, size_t limit);

/* ---- Cartridge ---- */

/* The values of these three enums are stored in states. */
typedef enum {
    GBA_SAVE_NONE,
    GBA_SAVE_SRAM,
    GBA_SAVE_FLASH64,
    GBA_SAVE_FLASH128,
    GBA_SAVE_EEPROM512,
    GBA_SAVE_EEPROM8K,
    GBA_SAVE_TYPES,
} GbaSaveType;

typedef enum {
    GBA_DETECTED_BY_DEFAULT,
    GBA_DETECTED_BY_HOST,
    GBA_DETECTED_BY_GAME_CODE,
    GBA_DETECTED_BY_ID_STRING,
    GBA_DETECTED_BY_SAVE_FILE,
    GBA_DETECTED_BY_ACCESS,
} GbaDetectedBy;

enum {
    GBA_DEVICE_CLOCK = 1 << 0,
    GBA_DEVICE_SOLAR = 1 << 1,
    GBA_DEVICE_TILT = 1 << 2,
    GBA_DEVICE_GYRO = 1 << 3,
    GBA_DEVICE_RUMBLE = 1 << 4,
    GBA_DEVICE_CLOCK_ON_DEMAND = 1 << 5, /* a clock is fitted when the guest first addresses it */
    GBA_DEVICE_ALL = (1 << 6) - 1,
};

typedef enum {
    GBA_CART_SAVE_TYPE,      /* setting it settles the type for good */
    GBA_CART_POSSIBLE_SAVES, /* read-only: bit n is set while the chip may prove to be of type n */
    GBA_CART_DETECTED_BY,    /* read-only */
    GBA_CART_DEVICES,
    GBA_CART_CLOCK_TIME,    /* cycles since 2000-01-01, within that century */
    GBA_CART_CLOCK_WEEKDAY, /* 0-6; setting the time makes it the true one, with Sunday as 0 */
    GBA_CART_CLOCK_STATUS,
    GBA_CART_CLOCK_LAG, /* seconds behind the host that wrote the battery save; only carried */
    GBA_CART_SOLAR,     /* this and the next three: readings as the guest gets them */
    GBA_CART_TILT_X,
    GBA_CART_TILT_Y,
    GBA_CART_GYRO,
    GBA_CART_RUMBLE, /* read-only: the motor is on */
} GbaCartField;

/* Chooses a new machine's save chip and devices by its game code and ID strings, which takes a
 * pass over the ROM. What these leave open is settled by the guest's first access. */
void gba_cart_detect(Gba *gba);
int64_t gba_cart_get(const Gba *gba, GbaCartField field);
/* False, with nothing changed, if the field is read-only or the value out of its range. */
bool gba_cart_set(Gba *gba, GbaCartField field, int64_t value);
/* The save chip's contents, as in a .sav file. */
const uint8_t *gba_cart_save(const Gba *gba, size_t *size);
/* False, with nothing changed, unless `type` is possible and `size` is its size. */
bool gba_cart_load_save(Gba *gba, GbaSaveType type, const void *data, size_t size);

/* ---- States ---- */

/* An immutable copy of the hardware. It has no ROM, BIOS, watches or buffered sound. */
typedef struct GbaSnapshot GbaSnapshot;

/* Pages that equal those of `similar`, which may be NULL, are shared with it rather than copied.
 * Either can be freed first. NULL when memory runs out. */
GbaSnapshot *gba_snapshot_take(const Gba *gba, const GbaSnapshot *similar);
void gba_snapshot_restore(Gba *gba, const GbaSnapshot *snapshot);
void gba_snapshot_free(GbaSnapshot *snapshot);

/* The named fields of a state file (docs/formats.md), in a buffer for the caller to free(), or NULL
 * when memory runs out. Without `output`, only what the guest can observe: the digest's input. */
uint8_t *gba_snapshot_encode(const GbaSnapshot *snapshot, bool output, size_t *size);

enum { GBA_FAULT_SIZE = 160 };

/* Reads untrusted fields; those that are missing keep their values in `defaults`, a new machine.
 * On NULL, `fault` says what is wrong, or is empty if memory ran out. */
GbaSnapshot *gba_snapshot_decode(const Gba *defaults, const uint8_t *fields, size_t size,
                                 char fault[GBA_FAULT_SIZE]);

/* ---- Watches, calls and the log ---- */

typedef enum {
    GBA_TRIGGER_EXEC,     /* before the instruction at `start` */
    GBA_TRIGGER_READ,     /* after an access to any of the `size` bytes at `start` */
    GBA_TRIGGER_WRITE,    /* ... a size of 0 watches one byte, and reports whole accesses */
    GBA_TRIGGER_EQUALS,   /* the `size` (1, 2 or 4) bytes at `start` become `value` */
    GBA_TRIGGER_SWI,      /* one of `size` BIOS calls from number `start` on */
    GBA_TRIGGER_IRQ,      /* an interrupt for one of the sources in `value`, or any if 0 */
    GBA_TRIGGER_SCANLINE, /* line `start` begins */
    GBA_TRIGGER_LOG,      /* a line that contains the `size` bytes of `text` is printed */
    GBA_TRIGGER_SAVE,     /* the save chip was written, and then left alone for a while */
    GBA_TRIGGER_CRASH,    /* see GBA_CRASH_* */
    GBA_TRIGGER_CYCLE,    /* the cycle counter reaches `value` * 2^32 + `start` */
    GBA_TRIGGER_KINDS,
} GbaTriggerKind;

/* Fields that a kind does not use are 0. An address may be in a mirror. A WRITE with a `value` of 1
 * passes over writes that change nothing. */
typedef struct {
    GbaTriggerKind kind;
    uint32_t start, size, value;
    const char *text;
} GbaTrigger;

/* 0-3 are the DMA channels. */
enum { GBA_SOURCE_CPU = 4, GBA_SOURCE_BIOS, GBA_SOURCE_HARDWARE };
enum { GBA_CRASH_UNDEFINED, GBA_CRASH_UNMAPPED, GBA_CRASH_FATAL_LOG };

/* `value` is the data of an access, the number of a BIOS call or scanline, the sources of an
 * interrupt, or an undefined opcode. */
typedef struct {
    uint64_t cycle, frame;
    const char *text;    /* a line of the log, or NULL; valid until the next run */
    uint32_t pc, caller; /* see gba_caller */
    uint32_t address;    /* outside any mirror */
    uint32_t old_value, value;
    uint8_t size;   /* of the two values, in bytes */
    uint8_t source; /* GBA_SOURCE_* */
    uint8_t crash;  /* GBA_CRASH_* */
} GbaEvent;

/* Every watch counts its hits. One with neither flag does no more, unless it keeps events. */
enum {
    GBA_WATCH_STOPS = 1 << 0,  /* a hit ends the run with GBA_STOP_WATCH */
    GBA_WATCH_QUEUES = 1 << 1, /* ... and waits for gba_next_hit */
};

/* A trigger and its hits. It belongs to the host, and is armed on at most one machine. */
typedef struct GbaWatch GbaWatch;

/* Keeps the latest `kept` events. NULL when memory runs out. */
GbaWatch *gba_watch_new(const GbaTrigger *trigger, unsigned flags, uint32_t kept, void *owner);
/* Disarms it first. Freeing a machine disarms its watches too. */
void gba_watch_free(GbaWatch *watch);
/* False when memory runs out. A watch stays armed across resets and loaded states. */
bool gba_watch_arm(GbaWatch *watch, Gba *gba);
void gba_watch_disarm(GbaWatch *watch);
void *gba_watch_owner(const GbaWatch *watch);
/* The hits since the watch was made or cleared. */
uint64_t gba_watch_count(const GbaWatch *watch);
void gba_watch_clear(GbaWatch *watch);
/* The kept events, oldest first; NULL past the last. */
const GbaEvent *gba_watch_event(const GbaWatch *watch, size_t index);
size_t gba_watch_events_kept(const GbaWatch *watch);
/* Whether the watch is an armed EQUALS or CYCLE that is true already; if so, fills in `event`. */
bool gba_watch_holds(const GbaWatch *watch, GbaEvent *event);
/* Takes the oldest queued hit, and returns its watch; NULL if there is none. */
GbaWatch *gba_next_hit(Gba *gba, GbaEvent *event);

/* The pc or, while it is inside a BIOS call, the address of the instruction that made the call. */
uint32_t gba_caller(Gba *gba);

enum { GBA_CALL_ARGUMENTS = 16 };
/* Sets the CPU's registers aside and enters `function`, which is Thumb code if bit 0 is set. Its
 * return stops the run with GBA_STOP_WATCH. False if the stack cannot take the arguments. */
bool gba_call_begin(Gba *gba, uint32_t function, const uint32_t *arguments, unsigned count);
bool gba_call_returned(const Gba *gba);
/* Puts the registers and the halt back, whether or not the function has returned. */
void gba_call_end(Gba *gba);

typedef enum {
    GBA_LOG_FATAL,
    GBA_LOG_ERROR,
    GBA_LOG_WARNING,
    GBA_LOG_INFO,
    GBA_LOG_DEBUG,
} GbaLogLevel;

enum { GBA_LOG_LINES = 4096, GBA_LOG_WIDTH = 256 };

typedef struct {
    uint64_t frame;
    GbaLogLevel level;
    const char *text; /* the guest's bytes, in no particular encoding */
} GbaLogLine;

/* How many lines were ever printed. The latest GBA_LOG_LINES are kept. */
uint64_t gba_log_count(const Gba *gba);
/* By number, from 0; NULL unless it is kept. It is valid until the next run. */
const GbaLogLine *gba_log_line(const Gba *gba, uint64_t number);

#endif
