// A small game that is sound until main's argument turns on one of its bugs. Each bug's line ends
// in a comment with its number and the kind of report that it is to give.
// clang-format off
#include "guest.h"

typedef struct {
    s16 x, y;
    int hp;
} Enemy;

typedef struct {
    u16 attributes[4];
} Sprite;

int bug, frame, score, lives = 3;
Enemy enemies[4], *target = enemies;
Sprite sprites[128] __attribute__((aligned(4)));
void (*on_hit)(Enemy *);
volatile int vblanks;
volatile u32 sink;
u8 packet[16] __attribute__((aligned(4)));
u32 overlay[64] EWRAM_BUFFER;
static const u32 tile[8] = {0x11111111, 0x11111111, 0x11111111, 0x11111111,
                            0x11111111, 0x11111111, 0x11111111, 0x11111111};

#define BUG(number) (bug == (number) && frame >= 5)
#define FUNCTION __attribute__((noinline))

// Hides a value from the optimiser, as the rest of a real game would.
static void *opaque(const volatile void *pointer) {
    __asm__ volatile("" : "+r"(pointer));
    return (void *)pointer;
}

FUNCTION void hurt(Enemy *enemy) {
    enemy->hp--;
}

FUNCTION int depth(int left) { // 13 stack_overflow
    volatile int room[40];
    room[0] = left;
    return left ? depth(left - 1) + room[0] : 0;
}

FUNCTION void mix_sound(void) { // 14 stack_overflow
    volatile u8 samples[400];
    samples[0] = 1;
    sink = samples[0];
}

// Takes 90 lines, however it is compiled.
FUNCTION void think(void) {
    TMCNT(0) = (TIMER_ON | 3) << 16;
    while (TMCNT_L(0) < 90 * LINE_CYCLES / 1024)
        sink++;
    TMCNT(0) = 0;
}

static void on_interrupt(u32 flags) {
    if (flags & IRQ_VCOUNT) // a raster effect
        AT16(PALETTE) = (u16)frame;
    if (!(flags & IRQ_VBLANK))
        return;
    vblanks++;
    if (BUG(14))
        mix_sound();
    if (BUG(25))
        SWI(SWI_VBLANK_INTR_WAIT); // 25 endless_wait
}

ARM static void forgetful_handler(void) {
    IF = IF;
}

FUNCTION void touch_memory(void) {
    if (BUG(1))
        sink = ((Enemy *)opaque(0))->hp; // 1 null
    if (BUG(2))
        ((Enemy *)opaque(0))->hp = 5; // 2 null
    if (BUG(3))
        sink = *(u32 *)opaque((void *)0x10000000); // 3 unmapped
    if (BUG(4))
        *(u32 *)opaque(tile) = 1; // 4 rom_write
    if (BUG(5))
        AT8(VRAM + 0x4001) = 7; // 5 byte_write
    if (BUG(6))
        AT8(OAM + 1) = 7; // 6 byte_write
    if (BUG(7))
        sink = *(u32 *)opaque(packet + 1); // 7 misaligned
    if (BUG(8))
        *(u16 *)opaque(packet + 3) = 9; // 8 misaligned
    if (BUG(30) || BUG(31)) {
        think();
        AT16(BUG(30) ? VRAM + 0xF800 : PALETTE + 2) = (u16)frame; // 30 missed_vblank, 31 missed_vblank
    }
    if (BUG(9))
        BGHOFS(0) += 1; // 9 write_only
    if (BUG(10))
        VCOUNT = 0; // 10 read_only
    if (BUG(26))
        sink = AT32(SRAM); // 26 save_width
}

FUNCTION void copy_things(void) {
    start_dma(3, tile, (void *)OBJ_VRAM, 8, DMA_WORDS);
    if (BUG(11))
        start_dma(0, tile, (void *)OBJ_VRAM, 8, DMA_WORDS); // 11 dma
    if (BUG(12))
        start_dma(1, packet, (void *)SRAM, 8, 0); // 12 dma
    if (BUG(18))
        SWI(SWI_CPU_FAST_SET, (u32)packet + 2, (u32)overlay, 8); // 18 bios_call
    if (BUG(19))
        SWI(SWI_LZ77_WRAM, (u32)packet, (u32)overlay); // 19 bios_call
}

FUNCTION void use_leftovers(void) {
    Enemy local, *fresh = opaque(&local);
    fresh->x = 3;
    enemies[3] = *fresh; // copying what was never written is no fault
    if (BUG(32) && ((volatile Enemy *)enemies)[3].hp) // 32 uninitialised
        sink = 1;
    if (BUG(33))
        sink = tile[*(u32 *)opaque(overlay + 9) % 8]; // 33 uninitialised
    if (BUG(34))
        BGHOFS(0) = (u16)(fresh->y + 1); // 34 uninitialised
}

FUNCTION void play(void) {
    on_hit = BUG(22) ? opaque(0) : BUG(24) ? opaque(overlay) : opaque(hurt);
    on_hit(target); // 22 crash, 24 crash
    sink = (u32)depth(BUG(13) ? 220 : 3);
    if (BUG(16))
        lives = (int)opaque(0);
    score += 100 / lives; // 16 division_by_zero
    sink = SWI(SWI_DIV, 1, !BUG(17)).r0; // 17 division_by_zero
    if (BUG(15))
        DISPSTAT = 0;
    if (BUG(27))
        IRQ_HANDLER = forgetful_handler;
    if (BUG(29)) { // an error in the log
        AT16(0x04FFF780) = 0xC0DE;
        AT32(0x04FFF600) = 0x73706F6F;
        AT16(0x04FFF700) = 0x101;
    }
    if (BUG(28)) {
        IME = 0;
        vblanks = 0;
        while (!vblanks) {} // 28 endless_wait
    }
    for (int i = 0; i < 128; i++) {
        sprites[i].attributes[0] = i < (BUG(21) ? 30 : 4) ? 40 : 0x200;
        sprites[i].attributes[1] = (u16)(0xC000 | (frame + i) % 128);
    }
}

FUNCTION void show_sprites(void) {
    for (int i = 0; i < 256; i++)
        AT32(OAM + 4 * i) = ((u32 *)sprites)[i]; // 20 missed_vblank, 21 sprites_dropped
}

int main(int planted) {
    bug = planted;
    AT16(OBJ_PALETTE + 2) = 0x7FFF;
    BGCNT(0) = 31 << 8;
    DISPCNT = SHOW_BG0 | SHOW_OBJ | OBJ_1D;
    DISPSTAT = 80 << 8 | 0x28;
    enable_irqs(IRQ_VBLANK | IRQ_VCOUNT, on_interrupt);
    for (;; frame++) {
        if (BUG(23))
            IRQ_HANDLER = 0;
        SWI(SWI_VBLANK_INTR_WAIT); // 15 endless_wait, 23 crash, 27 endless_wait
        if (BUG(20))
            think();
        show_sprites();
        touch_memory();
        copy_things();
        use_leftovers();
        play();
        if (frame % 4 == 2) { // after VBlank, but ahead of the beam
            think();
            AT16(VRAM + 0xF800 + 64 * 19) = (u16)frame;
        }
        if (frame % 2) { // a raster effect without an interrupt
            while (VCOUNT != 120) {}
            AT16(PALETTE) = 0x001F;
        }
    }
}
