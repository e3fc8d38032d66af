// A guest test in C. Each global function is a case that a test can start.
#include "guest.h"

void divide(int number, int divisor) {
    Registers out = SWI(SWI_DIV, number, divisor);
    report(out.r0);
    report(out.r1);
}

volatile u32 vblanks;

static void count_vblank(u32 flags) {
    vblanks += flags == IRQ_VBLANK;
}

void wait_frames(int frames) {
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, count_vblank);
    while (frames--)
        SWI(SWI_VBLANK_INTR_WAIT);
    IME = 0;
}

IN_IWRAM ARM static u32 from_iwram(void) {
    return ARM_SWI(SWI_SQRT, 49).r0;
}
IN_EWRAM static u32 from_ewram(void) {
    return SWI(SWI_SQRT, 64).r0;
}

void code_in_ram(void) {
    report((u32)from_iwram >> 24);
    report(from_iwram());
    report((u32)from_ewram >> 24);
    report(from_ewram());
}

void hang(void) {
    report(0xABC);
    for (;;) {
    }
}
