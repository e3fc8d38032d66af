@ Starts timer 0 with the word in r0 and then runs instructions that count themselves in r5. The
@ first interrupt reports that count and the address of the instruction that it displaced.
#include "cycles.h"

.macro start name, section=.iwram
arm_function \name, \section
    ldr r3, =IRQ_HANDLER_ADDRESS
    ldr r4, =handler
    str r4, [r3]
    ldr r3, =IE
    ldr r4, =IRQ_TIMER(0) | IRQ_DMA(3)
    strh r4, [r3]
    mov r4, #1
    strh r4, [r3, #IME - IE]
    ldr r3, =TMCNT(0)
    ldr r4, =DMACNT(3)
    mov r5, #0
    mov r6, #0x55000000
    str r0, [r3]
.endm

.macro count_instructions
    repeat 24, add r5, #1
    b .
    .ltorg
.endm

    start in_iwram
    count_instructions

    start in_ewram, .ewram
    count_instructions

@ r1 goes to DMA 3's DMACNT.
    start during_transfer
    str r1, [r4]
    count_instructions

    start during_transfer_and_multiply
    str r1, [r4]
    mul r0, r6, r6
    count_instructions

    start after_unmasking
    msr cpsr_c, #0x9F
    repeat 16, nop
    msr cpsr_c, #0x1F
    count_instructions

    start while_halted
    swi SWI_HALT << 16
    count_instructions

arm_function handler, .iwram
    ldr r4, [sp, #20]
    mov r0, r5
    bl report
    sub r4, #4
    finish_with r4
