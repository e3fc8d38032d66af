/* The emulator core's public header.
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
/* Resets a machine, whose work RAM has random bytes at this and each later power-on. */
void gba_dirty_ram(Gba *gba, uint32_t seed);
void gba_set_bios(Gba *gba, GbaImage *bios);

/* Each of these changes speed alone: state, pixels and cycles are the same without it. */
enum {
    GBA_SHORTCUT_DECODED = 1 << 0,     /* run pre-decoded code, not only the exact stepper */
    GBA_SHORTCUT_FUSION = 1 << 1,      /* run blocks: fused, without dead flags, from call sites */
    GBA_SHORTCUT_IDLE_LOOPS = 1 << 2,  /* skip busy-waits */
    GBA_SHORTCUT_LAZY_EVENTS = 1 << 3, /* schedule no event that nothing observes */
    GBA_SHORTCUT_BLOCK_DMA = 1 << 4,   /* copy many DMA units at once */
    GBA_SHORTCUT_VECTORS = 1 << 5,     /* draw with vector instructions */
    GBA_SHORTCUT_AVX2 = 1 << 6,        /* ... of 256 bits, where the host has them */
    GBA_SHORTCUT_LINE_REUSE = 1 << 7,  /* keep lines whose inputs have not changed */
    GBA_SHORTCUT_INTERRUPTS = 1 << 8,  /* take interrupts without the exact stepper */
    GBA_SHORTCUT_LOOPS = 1 << 9,       /* run many turns of a counted loop at once */
    GBA_SHORTCUT_ALL = (1 << 10) - 1,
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

#include "gba/debug.h"
#include "gba/picture.h"
#include "gba/trace.h"

#include "gba/origins.h" /* after the tables that it fills */

#endif
