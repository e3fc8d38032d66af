@ Accesses, BIOS calls and crashes whose instructions have labels, for the tests of triggers.
#include "guest.h"

.macro variable name, size, section=.bss
    .pushsection \section
    .balign \size
    .global \name
    .type \name, %object
    .size \name, \size
\name:
    .space \size
    .popsection
.endm

    variable hp, 2
    variable mp, 2
    variable counter, 4
    variable pointer, 4
    variable buffer, 32

@ store8(address, value), and so on
.macro access name, instruction
arm_function \name
    \instruction r1, [r0]
    mov r0, r1
    bx lr
    .size \name, . - \name
.endm
    access store8, strb
    access store16, strh
    access store32, str
    access load16, ldrh
    access load32, ldr

@ store_three(address, a, b, c)
arm_function store_three
    stmia r0, {r1-r3}
    bx lr

@ Adds 1 to `counter` r0 times, with the count that is left in r0.
.macro count_up name, section
thumb_function \name, \section
    ldr r1, =counter
\name\()_loop:
    ldr r2, [r1]
    adds r2, #1
\name\()_store:
    str r2, [r1]
    subs r0, #1
    bne \name\()_loop
    bx lr
    .pool
    .size \name, . - \name
.endm
    count_up count, .text
    count_up count_in_ram, .iwram

@ dma_words(from, to, count)
arm_function dma_words
    ldr r3, =DMASAD(3)
    orr r2, r2, #(DMA_ON | DMA_WORDS) << 16
    stmia r3, {r0-r2}
    nop
    nop
    bx lr

@ bios_copy(from, to, count)
thumb_function bios_copy
    swi SWI_CPU_SET
    bx lr
    .size bios_copy, . - bios_copy

arm_function bios_divide
    swi SWI_DIV << 16
    bx lr
    .size bios_divide, . - bios_divide

arm_function undefined
    .word 0xE7F000F0
    bx lr
    .size undefined, . - undefined

arm_function jump
    bx r0

@ Reads `hp` until it is 0.
thumb_function spin
    ldr r1, =hp
1:  ldrh r0, [r1]
    cmp r0, #0
    bne 1b
    bx lr
    .size spin, . - spin
    .pool

    .section .rodata
    .balign 4
    .global primes
    .type primes, %object
primes:
    .word 2, 3, 5, 7
    .size primes, . - primes
