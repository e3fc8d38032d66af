@ Games' uses of the CPU and its bus that only assembly can show.
#include "guest.h"

    .equ UNMAPPED, 0x10000000

@ Reports r4, r5 and r6, and ends the program. In ARM state.
arm_function report_three
    .irp register, r4, r5, r6
    mov r0, \register
    bl report
    .endr
    b finish

arm_function open_bus_in_arm
    mov r1, #UNMAPPED
    ldr r0, [r1]
    b report
    .word 0x12345678

@ Copies thumb_load to r0, which may be any halfword of any RAM, and runs it. The halfwords after
@ its load from unmapped memory are "bx lr" (0x4770), 0xAAAA and 0xBBBB.
arm_function open_bus_in_thumb
    mov r2, r0
    adr r3, thumb_load
    mov r4, #6
1:  ldrh r5, [r3], #2
    strh r5, [r2], #2
    subs r4, #1
    bne 1b
    mov r1, #UNMAPPED
    ldr lr, =report_and_finish
    add r0, #1
    bx r0

    .thumb
    .balign 4
thumb_load:
    nop
    nop
    ldr r0, [r1]
    bx lr
    .hword 0xAAAA, 0xBBBB
    .balign 4
    .pool

arm_function open_bus_in_rom
    mov r1, #UNMAPPED
    ldr lr, =report_and_finish
    ldr r0, =thumb_load + 1
    bx r0

@ Golden Sun: The Lost Age calls through a register with the second half of BL alone.
thumb_function half_of_bl
    ldr r0, =1f - 6
    mov lr, r0
    .hword 0xF803                   @ lr + 6
2:  b 2b
1:  mov r0, lr
    ldr r1, =2b
    subs r0, r1
    bl report
    bl finish
    .pool

arm_function write_a_26_bit_mode
    msr cpsr_c, #0x0F
    mrs r0, cpsr
    and r0, #0xFF
    b report

@ Overwrites the next three instructions with "mov rN, #1". Only the third is not fetched yet.
arm_function overwrite_the_pipeline, .iwram
    adr r0, 2f
    ldmia r0, {r1-r3}
    adr r0, 1f
    stmia r0, {r1-r3}
1:  mov r4, #0
    mov r5, #0
    mov r6, #0
    b report_three
2:  mov r4, #1
    mov r5, #1
    mov r6, #1

@ Sets up and starts DMA 3 with one STMDA, which works only if the control word is written last.
arm_function dma_by_stmda
    ldr r0, =DMACNT(3)
    adr r1, 1f
    mov r2, #EWRAM
    ldr r3, =(DMA_ON | DMA_WORDS) << 16 | 1
    stmda r0, {r1-r3}
    nop
    ldr r0, [r2]
    b report
1:  .word 0xC0FFEE

@ Adds r1 to r0 a thousand times, with the step patched into the loop as a mixer patches its volume.
arm_function patched_loop, .iwram
    strb r1, 2f
    mov r2, #1000
    nop
2:  add r0, #0
    subs r2, #1
    bne 2b
    bx lr

arm_function patch_while_playing
    mov r0, #0
    .irp step, 1, 2, 1, 7
    mov r1, #\step
    bl patched_loop
    .endr
    b report_and_finish

arm_function report_and_finish
    bl report
    b finish

@ With timer 0 about to overflow, counts the instructions that still run before its interrupt.
arm_function race_an_interrupt, .iwram
    ldr r1, =IRQ_HANDLER_ADDRESS
    adr r2, 1f
    str r2, [r1]
    ldr r1, =IE
    mov r2, #IRQ_TIMER(0)
    strh r2, [r1]
    mov r2, #1
    strh r2, [r1, #IME - IE]
    ldr r1, =TMCNT(0)
    rsb r2, r0, #0x10000
    orr r2, #(TIMER_ON | TIMER_IRQ_ON) << 16
    mov r4, #0
    str r2, [r1]
    .rept 40
    add r4, #1
    .endr
1:  mov r0, r4
    b report_and_finish
    .pool

@ The cycles of r1 turns of a Thumb loop in ROM, with WAITCNT = r0.
thumb_function time_rom_code
    ldr r2, =WAITCNT
    strh r0, [r2]
    ldr r2, =TMCNT(0)
    ldr r3, =TIMER_ON << 16
    str r3, [r2]
1:  .rept 8
    adds r0, #1
    .endr
    subs r1, #1
    bne 1b
    ldrh r0, [r2]
    bl report
    bl finish
    .pool
