// The one header of a guest test program, in C or assembly. tests/roms/__init__.py runs them.
#ifndef GUEST_H
#define GUEST_H

#include "hardware.h"

#ifdef __ASSEMBLER__
// clang-format off

    .syntax unified

@ Each starts a global function: `arm_function NAME` in ROM, `arm_function NAME, .iwram` in RAM.
.macro arm_function name, section=.text
    .section \section, "ax"
    .arm
    .balign 4
    .global \name
    .type \name, %function
\name:
.endm

.macro thumb_function name, section=.text
    .section \section, "ax"
    .thumb
    .balign 4
    .global \name
    .thumb_func
\name:
.endm

// clang-format on
#else

#include <stdbool.h>
#include <stddef.h>

// C is Thumb code in ROM, with its variables in IWRAM, unless marked.
#define ARM __attribute__((target("arm"), noinline))
#define IN_IWRAM __attribute__((section(".iwram"), long_call, noinline))
#define IN_EWRAM __attribute__((section(".ewram"), long_call, noinline))
#define EWRAM_BUFFER __attribute__((section(".ewram_bss"), aligned(4))) // not initialised

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MAX_RESULTS = 2000 };

// Appends a word to the results that the test receives.
void report(u32 value);

// Ends the program, as returning from its entry function does.
_Noreturn void finish(void);

// Spins until the line next begins.
void wait_for_line(unsigned line);

// Sets IE and IME, with a handler that acknowledges in IF and BIOS_IRQ_FLAGS and then calls
// `callback`, which may be NULL, on the small interrupt stack.
void enable_irqs(u32 mask, void (*callback)(u32 flags));

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

static inline void start_dma(int channel, const volatile void *from, volatile void *to, u32 count,
                             u32 control) {
    __asm__ volatile("" ::: "memory");
    DMASAD(channel) = (u32)from;
    DMADAD(channel) = (u32)to;
    DMACNT(channel) = (DMA_ON | control) << 16 | count;
    __asm__ volatile("nop; nop" ::: "memory"); // an immediate transfer starts two cycles late
}

// Timers 2 and 3 as a 32-bit count of cycles.
static inline void start_stopwatch(void) {
    TMCNT(2) = 0;
    TMCNT(3) = 0;
    TMCNT(3) = (TIMER_ON | TIMER_CASCADE) << 16;
    TMCNT(2) = TIMER_ON << 16;
}

static inline u32 stop_stopwatch(void) {
    TMCNT_H(2) = 0;
    return TMCNT_L(2) | TMCNT_L(3) << 16;
}

typedef struct {
    u32 r0, r1, r2, r3;
} Registers;

// A BIOS call, as in SWI(SWI_DIV, 7, 2).r0; arguments left out are zero. ARM code needs ARM_SWI.
#define ARM_SWI(number, ...) SWI((number) << 16, __VA_ARGS__)
#define SWI(number, ...)                                                                           \
    ({                                                                                             \
        const u32 in_[4] = {__VA_ARGS__};                                                          \
        register u32 r0_ __asm__("r0") = in_[0], r1_ __asm__("r1") = in_[1];                       \
        register u32 r2_ __asm__("r2") = in_[2], r3_ __asm__("r3") = in_[3];                       \
        __asm__ volatile("swi %c4"                                                                 \
                         : "+r"(r0_), "+r"(r1_), "+r"(r2_), "+r"(r3_)                              \
                         : "i"(number)                                                             \
                         : "memory");                                                              \
        (Registers){r0_, r1_, r2_, r3_};                                                           \
    })

#endif
#endif
