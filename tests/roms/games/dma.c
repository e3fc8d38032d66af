// DMA as games use and misuse it.
#include "guest.h"

static u32 received[4];

// Follows a null or wild pointer until a horizontal blank's transfer puts the end mark on the bus.
void loop_until_dma_is_on_the_bus(void) {
    static volatile u32 mark = 0x600DF00D;
    wait_for_line(0);
    start_dma(3, &mark, received, 1,
              DMA_AT_HBLANK | DMA_REPEAT | DMA_WORDS | DMA_FROM_FIXED | DMA_TO_FIXED);
    while (AT32(0x10000000) != 0x600DF00D) {
    }
    report(VCOUNT);
}

// Channel 2 moves 0x22222222, then channel 3 moves 0x33333333, then channel 2 reads `source`.
void read_from(u32 source) {
    static u32 twos = 0x22222222, threes = 0x33333333;
    start_dma(2, &twos, received, 1, DMA_WORDS);
    start_dma(3, &threes, received, 1, DMA_WORDS);
    start_dma(2, &AT32(source), received, 2, DMA_WORDS);
    report(received[0]);
    report(received[1]);
}

// The same with both transfers at the vertical blank, so that no opcode is fetched between them.
void read_from_right_after_another_channel(u32 source) {
    static u32 ones = 0x11111111;
    start_dma(1, &ones, received, 1, DMA_WORDS | DMA_AT_VBLANK);
    start_dma(2, &AT32(source), received + 1, 1, DMA_WORDS | DMA_AT_VBLANK);
    wait_for_line(161);
    report(received[1]);
}

void fill_ewram(u32 channel, u32 count) {
    static u16 one = 1;
    start_dma(channel, &one, &AT16(EWRAM), count, DMA_FROM_FIXED);
}

const u32 in_rom[] = {0xA0A0A0A0, 0xB1B1B1B1, 0xC2C2C2C2};
u32 in_ram[] = {0xD3D3D3D3, 0xE4E4E4E4, 0xF5F5F5F5};

void copy_two_words(u32 channel, u32 from, u32 to, u32 control) {
    start_dma(channel, &AT32(from), &AT32(to), 2, DMA_WORDS | control);
    report(AT32(EWRAM));
    report(AT32(EWRAM + 4));
}

// Reads the destination in the instruction after the start, and again.
IN_IWRAM ARM void read_as_dma_starts(void) {
    u32 first, second;
    DMASAD(3) = (u32)in_ram;
    DMADAD(3) = (u32)received;
    __asm__ volatile("str %3, [%2]; ldr %0, [%4]; ldr %1, [%4]"
                     : "=&r"(first), "=&r"(second)
                     : "r"(&DMACNT(3)), "r"((DMA_ON | DMA_WORDS) << 16 | 1), "r"(received)
                     : "memory");
    report(first);
    report(second);
}

// A floor: each line's matrix and reference point come from a table. Line n shows bitmap row 159 -
// n.
void affine_floor(void) {
    static u32 table[161][4];
    DISPCNT = FORCED_BLANK;
    for (u32 line = 0; line < 160; line++) {
        AT16(VRAM + 480 * line) = line;
        table[line][0] = 0x100;
        table[line][3] = (159 - line) << 8;
    }
    DISPCNT = 3 | SHOW_BG2;
    for (int frame = 0; frame < 3; frame++) {
        wait_for_line(161);
        DMACNT_H(0) = 0;
        start_dma(3, table[0], &BG2PA, 4, DMA_WORDS);
        start_dma(0, table[1], &BG2PA, 4, DMA_AT_HBLANK | DMA_REPEAT | DMA_WORDS | DMA_TO_RELOAD);
    }
    wait_for_line(159);
}

void count_hblank_transfers(void) {
    static u16 one = 1;
    wait_for_line(161);
    start_dma(0, &one, &AT16(EWRAM), 3, DMA_AT_HBLANK | DMA_REPEAT | DMA_FROM_FIXED);
    wait_for_line(161);
    wait_for_line(227);
    DMACNT_H(0) = 0;
}
