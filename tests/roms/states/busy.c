// Keeps every device in the middle of something, so that a state taken anywhere has a lot to lose.
// All that it sees goes into `checksum`, which also colours the picture.
#include "guest.h"

#define FLASH(offset) AT8(SRAM + (offset))

enum { WORDS = 0x1000 };

__attribute__((used, aligned(4))) const char save_id[] = "FLASH1M_V103";

volatile u32 checksum = 1;
volatile u32 rounds;
EWRAM_BUFFER u32 source[WORDS];
EWRAM_BUFFER u32 dma_target[WORDS];
EWRAM_BUFFER u32 bios_target[WORDS / 8];
u16 colours[161];
u16 patched_code[2] __attribute__((aligned(4))) = {0x3000, 0x4770}; // adds r0, #0; bx lr

static void mix(u32 value) {
    checksum = (checksum ^ value) * 16777619 + (checksum >> 13);
}

static void on_irq(u32 flags) {
    mix(flags + TMCNT_L(2) + VCOUNT);
    if (flags & IRQ_VBLANK) {
        DMACNT(0) = 0;
        start_dma(0, colours, (void *)PALETTE, 1, DMA_AT_HBLANK | DMA_REPEAT | DMA_TO_FIXED);
        DMACNT(1) = 0;
        start_dma(1, source, &FIFO_A, 4, DMA_SPECIAL | DMA_REPEAT | DMA_WORDS);
    }
}

static void flash_command(u8 command) {
    FLASH(0x5555) = 0xAA;
    FLASH(0x2AAA) = 0x55;
    FLASH(0x5555) = command;
}

static void use_flash(void) {
    flash_command(0xB0); // choose a bank
    FLASH(0) = rounds & 1;
    flash_command(0xA0); // program a byte
    FLASH(rounds & 0xFFF) = checksum;
    for (int wait = 0; wait < 20; wait++)
        mix(FLASH(rounds & 0xFFF));
    flash_command(0x90); // show the chip's ID
    mix(FLASH(0));
    flash_command(0xF0);
}

static void draw(void) {
    colours[rounds % 160] = checksum;
    AT16(PALETTE + 2 + 2 * (rounds % 255)) = checksum >> 8;
    AT16(OBJ_PALETTE + 2 * (rounds % 16)) = checksum >> 4;
    AT32(VRAM + 4 * (checksum % 9600)) = checksum;
    AT32(OBJ_VRAM + 0x4000 + 4 * (rounds % 8)) = checksum;
    AT32(OAM) = (checksum & 0x7F) << 16 | (checksum >> 8 & 0x7F);
    BG2X = checksum & 0x3FF;
}

int main(void) {
    WAITCNT = 0x4317;
    DISPCNT = 4 | SHOW_BG2 | SHOW_OBJ;
    AT16(OAM + 4) = 512;
    SOUNDCNT_X = 0x80;
    SOUNDCNT_L = 0xFF77;
    SOUNDCNT_H = 0x0B06;
    TMCNT(0) = TIMER_ON << 16 | (0x10000 - 1024);
    TMCNT(1) = (TIMER_ON | TIMER_CASCADE | TIMER_IRQ_ON) << 16 | (0x10000 - 77);
    TMCNT(2) = TIMER_ON << 16;
    DISPSTAT = 50 << 8 | VBLANK_IRQ_ON | VCOUNT_IRQ_ON;
    enable_irqs(IRQ_VBLANK | IRQ_VCOUNT | IRQ_TIMER(1) | IRQ_DMA(3) | IRQ_SERIAL, on_irq);

    for (;; rounds++) {
        mix(KEYINPUT);
        source[rounds % 64] = checksum;
        start_dma(3, source, dma_target, WORDS, DMA_WORDS | DMA_IRQ_ON);
        SWI(SWI_CPU_SET, (u32)dma_target, (u32)bios_target, SET_WORDS | COUNT_OF(bios_target));
        mix(SWI(SWI_DIV, checksum, 7).r1 + bios_target[rounds % 64]);
        use_flash();

        *(volatile u16 *)patched_code = 0x3000 | (checksum & 0xFF);
        mix(((u32(*)(u32))((u32)patched_code | 1))(rounds));

        if (rounds % 8 == 0) {
            SOUND1CNT_L = 0x0027;
            SOUND1CNT_H = 0xF180 | 56;
            SOUND1CNT_X = 0xC000 | (checksum & 0x3FF);
            SIOCNT = SIO_INTERNAL_CLOCK | SIO_32_BITS | SIO_IRQ_ON | SIO_START;
        }
        mix(SOUNDCNT_X + SIOCNT);
        draw();
        if (rounds % 3 == 0)
            SWI(SWI_HALT, 0);
    }
}
