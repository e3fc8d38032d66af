/* The registers and BIOS calls that the demo uses, named as in GBATEK. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;

/* Keeps a function whole and its calls real, so that a script can watch it and call it. */
#define SCRIPTABLE __attribute__((noipa))
#define COUNT(array) ((int)(sizeof(array) / sizeof(array)[0]))

enum { SCREEN_WIDTH = 240, SCREEN_HEIGHT = 160 };

#define IO16(offset) (*(volatile u16 *)(0x04000000 + (offset)))
#define IO32(offset) (*(volatile u32 *)(0x04000000 + (offset)))

/* Memory */

typedef struct {
    u16 attr0, attr1, attr2;
    s16 matrix_part;
} OamEntry;

#define BG_PALETTE ((u16 *)0x05000000)
#define OBJ_PALETTE ((u16 *)0x05000200)
#define VRAM ((u8 *)0x06000000)
#define OBJ_VRAM ((u8 *)0x06010000)
#define OAM ((volatile OamEntry *)0x07000000)
#define SRAM ((volatile u8 *)0x0E000000)

enum { TILE_SIZE = 32, TILE_BLOCK_SIZE = 0x4000, MAP_BLOCK_SIZE = 0x800 };
enum { OBJ_VRAM_SIZE = 0x8000, OAM_ENTRIES = 128 };

/* Display */

typedef struct {
    s16 pa, pb, pc, pd;
} Matrix;

typedef struct {
    Matrix matrix;
    s32 x, y;
} AffineLayer;

#define DISPCNT IO16(0x00)
#define DISPSTAT IO16(0x04)
#define BGCNT(n) IO16(0x08 + 2 * (n))
#define BGHOFS(n) IO16(0x10 + 4 * (n))
#define BGVOFS(n) IO16(0x12 + 4 * (n))
#define BG2_AFFINE (*(volatile AffineLayer *)0x04000020)
#define WINH(n) IO16(0x40 + 2 * (n))
#define WINV(n) IO16(0x44 + 2 * (n))
#define WININ IO16(0x48)
#define WINOUT IO16(0x4A)
#define MOSAIC IO16(0x4C)
#define BLDCNT IO16(0x50)
#define BLDALPHA IO16(0x52)
#define BLDY IO16(0x54)

enum {
    DISPCNT_MODE1 = 1,
    DISPCNT_OBJ_1D = 1 << 6,
    DISPCNT_BG0 = 1 << 8,
    DISPCNT_BG1 = 1 << 9,
    DISPCNT_BG2 = 1 << 10,
    DISPCNT_BG3 = 1 << 11,
    DISPCNT_OBJ = 1 << 12,
    DISPCNT_WIN0 = 1 << 13,
    DISPCNT_WIN1 = 1 << 14,
    DISPCNT_OBJ_WIN = 1 << 15,
    DISPSTAT_VBLANK_IRQ = 1 << 3,
};

enum { BGCNT_PRIORITY = 3, BGCNT_MOSAIC = 1 << 6, BGCNT_WRAP = 1 << 13 };
#define BGCNT_TILE_BLOCK(n) ((n) << 2)
#define BGCNT_MAP_BLOCK(n) ((n) << 8)
#define BGCNT_SIZE(n) ((n) << 14)
#define PALETTE_BANK(n) ((n) << 12) /* in a map entry and in attribute 2 */

/* The bits of a window's mask and of a blending target. */
enum {
    LAYER_BG0 = 1 << 0,
    LAYER_BG1 = 1 << 1,
    LAYER_BG2 = 1 << 2,
    LAYER_BG3 = 1 << 3,
    LAYER_OBJ = 1 << 4,
    LAYER_BACKDROP = 1 << 5,
    LAYER_ALL = 0x3F,
    WINDOW_EFFECTS = 1 << 5,
};

enum { BLEND_ALPHA = 1 << 6, BLEND_BRIGHTEN = 2 << 6, BLEND_DARKEN = 3 << 6 };
#define BLEND_ONTO(layers) ((layers) << 8)
#define BLEND_WEIGHTS(top, below) ((top) | (below) << 8)
#define WINDOW_SPAN(start, end) ((start) << 8 | (end))
#define WINDOW_MASKS(low, high) ((low) | (high) << 8)
#define MOSAIC_ALL(size) (((size) - 1) * 0x1111)

enum {
    ATTR0_Y = 0xFF,
    ATTR0_AFFINE = 1 << 8,
    ATTR0_DOUBLE_SIZE = 1 << 9,
    ATTR0_HIDDEN = 1 << 9,
    ATTR0_BLENDED = 1 << 10,
    ATTR0_WINDOW = 2 << 10,
    ATTR0_MOSAIC = 1 << 12,
    ATTR0_WIDE = 1 << 14,
    ATTR0_TALL = 2 << 14,
    ATTR1_X = 0x1FF,
    ATTR1_FLIP_X = 1 << 12,
    ATTR1_FLIP_Y = 1 << 13,
};
#define ATTR1_MATRIX(n) ((n) << 9)
#define ATTR1_SIZE(n) ((n) << 14)
#define ATTR2_PRIORITY(n) ((n) << 10)

/* Sound */

#define SOUND1CNT_L IO16(0x60)
#define SOUND1CNT_H IO16(0x62)
#define SOUND1CNT_X IO16(0x64)
#define SOUND2CNT_L IO16(0x68)
#define SOUND2CNT_H IO16(0x6C)
#define SOUND3CNT_L IO16(0x70)
#define SOUND3CNT_H IO16(0x72)
#define SOUND3CNT_X IO16(0x74)
#define SOUND4CNT_L IO16(0x78)
#define SOUND4CNT_H IO16(0x7C)
#define SOUNDCNT_L IO16(0x80)
#define SOUNDCNT_H IO16(0x82)
#define SOUNDCNT_X IO16(0x84)
#define WAVE_RAM(n) IO32(0x90 + 4 * (n))
#define FIFO_A IO32(0xA0)

/* DMA, timers, keys and interrupts */

#define DMASAD(n) IO32(0xB0 + 12 * (n))
#define DMADAD(n) IO32(0xB4 + 12 * (n))
#define DMACNT_L(n) IO16(0xB8 + 12 * (n))
#define DMACNT_H(n) IO16(0xBA + 12 * (n))
#define TM0CNT_L IO16(0x100)
#define TM0CNT_H IO16(0x102)
#define KEYINPUT IO16(0x130)
#define IE IO16(0x200)
#define WAITCNT IO16(0x204)
#define IME IO16(0x208)

enum {
    DMA_FIXED_DESTINATION = 2 << 5,
    DMA_RELOAD_DESTINATION = 3 << 5,
    DMA_REPEAT = 1 << 9,
    DMA_WORDS = 1 << 10,
    DMA_AT_HBLANK = 2 << 12,
    DMA_FOR_FIFO = 3 << 12,
    DMA_ENABLE = 1 << 15,
    TIMER_ENABLE = 1 << 7,
    IRQ_VBLANK = 1,
    WAITCNT_USUAL = 0x4317, /* ROM at 3 and 1 waits with prefetch, SRAM at 8 */
};

enum {
    KEY_A = 1 << 0,
    KEY_SELECT = 1 << 2,
    KEY_START = 1 << 3,
    KEY_RIGHT = 1 << 4,
    KEY_LEFT = 1 << 5,
    KEY_R = 1 << 8,
    KEY_L = 1 << 9,
    KEY_ALL = 0x3FF,
};

/* The BIOS, through start.s */

enum { CPUSET_FILL = 1 << 24 };

void VBlankIntrWait(void);
void CpuFastSet(const void *source, void *destination, u32 words_and_mode);
