// Every way of entering and leaving a function, once a frame, for profiles and coverage.
// clang-format off
#include "guest.h"

#define FUNCTION __attribute__((noipa))

volatile int sink, ticks, depth, deepest;
const u8 digits[64] = {3, 1, 4, 1, 5, 9, 2, 6};
const u32 block[32] = {1};
u32 copy[32];
static void *escape[5];

FUNCTION void spin(int turns) {
    while (turns--)
        sink++; // spin
}

FUNCTION ARM void tail_callee(void) {
    for (int i = 0; i < 50; i++)
        sink += i;
}

FUNCTION ARM void tail_caller(void) {
    sink = 1;
    tail_callee();
}

FUNCTION int recurse(int left) {
    if (left)
        sink = recurse(left - 1);
    return left;
}

FUNCTION void thrower(int left) {
    if (!left)
        __builtin_longjmp(escape, 1);
    thrower(left - 1);
    sink = 2; // never
}

FUNCTION void after_the_jump(void) {
    spin(40);
    sink = 3;
}

FUNCTION void catcher(void) {
    if (!__builtin_setjmp(escape))
        thrower(3);
    after_the_jump();
    sink = 4;
}

#define SUM { int total = 0; for (int i = 0; i < 64; i++) total += i * depth; sink = total; }
FUNCTION ARM void sum_in_rom(void) SUM
FUNCTION ARM IN_IWRAM void sum_in_iwram(void) SUM

FUNCTION void unused(void) {
    sink = 5; // unused
}

FUNCTION void on_timer(void) {
    ticks++;
}

// It lets the timer interrupt it.
FUNCTION ARM void on_vblank(void) {
    u32 spsr, cpsr;
    __asm__ volatile("mrs %0, spsr; mrs %1, cpsr; msr cpsr_c, #0x1F" : "=r"(spsr), "=r"(cpsr));
    __asm__ volatile("push {r0-r3, r12, lr}; mov r0, #200; ldr r1, =spin; mov lr, pc; bx r1;"
                     "pop {r0-r3, r12, lr}; b 1f; .ltorg; 1:" ::: "memory", "cc", "lr");
    __asm__ volatile("msr cpsr_c, %1; msr spsr_fc, %0" : : "r"(spsr), "r"(cpsr));
}

FUNCTION void on_interrupt(u32 flags) {
    if (++depth > deepest)
        deepest = depth;
    if (flags & IRQ_VBLANK)
        on_vblank();
    else
        on_timer();
    depth--;
}

FUNCTION void update(int frame) {
    tail_caller();
    recurse(5);
    catcher();
    sum_in_rom();
    sum_in_iwram();
    if (frame % 4 == 0) // branch
        sink = digits[sink * 0 + frame / 4 % 2]; // sometimes
    if (frame < 0)
        unused();
    start_dma(3, block, copy, 32, DMA_WORDS);
    wait_for_line(20);
    BGHOFS(0) = (u16)frame;
}

int main(void) {
    DISPSTAT = 8;
    TMCNT(0) = (TIMER_ON | 0x40) << 16 | (0x10000 - 3001);
    enable_irqs(IRQ_VBLANK | 8, on_interrupt);
    for (int frame = 0;; frame++) {
        SWI(SWI_VBLANK_INTR_WAIT);
        update(frame);
    }
}
