// A main loop that sleeps in the BIOS, functions to call, and the ways to print and save.
#include "guest.h"

#define CALLED __attribute__((noipa))

const char save_id[] __attribute__((aligned(4))) = "SRAM_V113";
volatile u32 frames, interrupts;
volatile s16 altitude;

static void count_interrupt(u32 flags) {
    (void)flags;
    interrupts++;
}

CALLED void tick(void) {
    frames++;
    altitude--;
}

int main(void) {
    DISPSTAT = VBLANK_IRQ_ON;
    enable_irqs(IRQ_VBLANK, count_interrupt);
    for (;;) {
        SWI(SWI_VBLANK_INTR_WAIT, 0);
        tick();
    }
}

// ---- To call ----

CALLED int thumb_subtract(int a, int b) {
    return a - b;
}

IN_IWRAM ARM int arm_subtract(int a, int b) {
    return a - b;
}

CALLED int digits(int a, int b, int c, int d, int e, int f, int g) {
    return (((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g;
}

CALLED unsigned long long widen(u32 a, u32 b) {
    return (unsigned long long)a * b;
}

CALLED int apply(int (*function)(int, int), int a, int b) {
    return function(a, b);
}

ARM u32 status(void) {
    u32 cpsr;
    __asm__ volatile("mrs %0, cpsr" : "=r"(cpsr));
    return cpsr;
}

CALLED void wait_frames(int count) {
    while (count--)
        wait_for_line(0);
}

// Writes `count` bytes, `pause` frames apart.
void save_slowly(int count, int pause) {
    for (int i = 0; i < count; i++) {
        wait_frames(pause);
        AT8(SRAM + i) = i;
    }
}

// ---- To print ----

#define MGBA_TEXT ((volatile char *)0x04FFF600)
#define MGBA_FLAGS AT16(0x04FFF700)
#define MGBA_ENABLE AT16(0x04FFF780)

char text[512];

CALLED u32 mgba_open(void) {
    MGBA_ENABLE = 0xC0DE;
    return MGBA_ENABLE;
}

CALLED void mgba_print(int level) {
    for (int i = 0; i < 256 && text[i]; i++)
        MGBA_TEXT[i] = text[i];
    MGBA_FLAGS = 0x100 | level;
}

void mgba_print_many(int count) {
    mgba_open();
    for (int i = 0; i < count; i++) {
        AT32(MGBA_TEXT) =
            0x30303030 | i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
        MGBA_FLAGS = 0x103;
    }
}

CALLED void store(volatile u32 *address, u32 value) {
    *address = value;
}

CALLED u32 load(volatile u32 *address) {
    return *address;
}

#define NOCASH_MESSAGE(message)                                                                    \
    __asm__ volatile("mov r12, r12; b 1f; .hword 0x6464, 0; .ascii \"" message                     \
                     "\"; .balign 4, 0; 1:")

CALLED void thumb_message(int value) {
    (void)value;
    NOCASH_MESSAGE("thumb %r0%");
}

ARM void arm_message(void) {
    NOCASH_MESSAGE("arm!");
}

CALLED void mere_nop(void) {
    __asm__ volatile("mov r12, r12; b 1f; .hword 0x6565, 0, 0x4141; 1:");
}

CALLED void missing_bios_call(void) {
    SWI(0x2B, 0);
}
