// The memory switches at 0x04000800.
#include "guest.h"

#define MEMORY_CONTROL AT32(0x04000800)

enum { USUAL = 0x0D000020, WITHOUT_EWRAM = 0x0D000000, OFFSET = 0x4000 };

// Reports the word at an address, the time that it takes, and EWRAM's word once all is as before.
// The stack may be out of reach meanwhile.
ARM void read_switched(u32 switches, u32 address) {
    AT32(EWRAM + OFFSET) = 0x1111;
    AT32(IWRAM + OFFSET) = 0x2222;
    MEMORY_CONTROL = switches;
    TMCNT(0) = TIMER_ON << 16;
    u32 value = AT32(address), cycles = TMCNT_L(0);
    MEMORY_CONTROL = USUAL;
    report(value);
    report(cycles);
    report(AT32(EWRAM + OFFSET));
}

void copy_without_ewram(void) {
    MEMORY_CONTROL = WITHOUT_EWRAM;
    AT32(EWRAM + OFFSET + 8) = 7;
    start_dma(3, (void *)(EWRAM + OFFSET), (void *)(EWRAM + OFFSET + 0x100), 32, DMA_WORDS);
    MEMORY_CONTROL = USUAL;
    report(AT32(IWRAM + OFFSET + 8));
    report(AT32(IWRAM + OFFSET + 0x108));
    report(AT32(EWRAM + OFFSET + 8) | AT32(EWRAM + OFFSET + 0x108));
}
