@ Makes the BIOS calls that the test lists in `requests`, from IWRAM. A request is an opcode and
@ r0-r3. Each reports r0-r3, the stopwatch, and the bits of the other registers that changed.
#include "guest.h"

    .equ MARK, 0x5A00
    .equ FLAGS, 0xA0000000

arm_function make_calls, .iwram
    str r0, remaining
    ldr r0, =requests
    str r0, next_request
1:  ldr r4, next_request
    ldmia r4!, {r5-r9}
    str r4, next_request
    str r5, call
    mov r0, r6
    mov r1, r7
    mov r2, r8
    mov r3, r9
    .irp n, 6, 7, 8, 9, 10, 11, 12, 14
    mov r\n, #MARK + \n * 0x100
    .endr
    mov r5, #0
    ldr r4, =TMCNT(2)
    str r5, [r4, #4]
    mov r5, #(TIMER_ON | TIMER_CASCADE) << 16
    str r5, [r4, #4]
    mov r5, #TIMER_ON << 16
    msr cpsr_f, #FLAGS
    str r5, [r4]
call:
    nop
    strh r5, [r4, #2]

    mrs r5, cpsr
    eor r5, #FLAGS
    eor r5, #0x1F
    .irp n, 6, 7, 8, 9, 10, 11, 12, 14
    eor r\n, #MARK + \n * 0x100
    orr r5, r\n
    .endr
    ldrh r6, [r4, #4]
    ldrh r4, [r4]
    orr r4, r4, r6, lsl #16
    push {r0-r5}
    .rept 6
    pop {r0}
    bl report
    .endr
    ldr r0, remaining
    subs r0, #1
    str r0, remaining
    bne 1b
    b finish

@ The same, under a timer's interrupts with a handler that destroys r11 whenever it finds the BIOS at
@ work. `interruptions` counts those times.
arm_function make_interrupted_calls, .iwram
    ldr r1, =IRQ_HANDLER_ADDRESS
    adr r2, careless_handler
    str r2, [r1]
    ldr r1, =IE
    mov r2, #IRQ_TIMER(0)
    strh r2, [r1]
    mov r2, #1
    strh r2, [r1, #IME - IE]
    ldr r1, =TMCNT(0)
    ldr r2, =(TIMER_ON | TIMER_IRQ_ON) << 16 | 0x10000 - 83
    str r2, [r1]
    b make_calls

careless_handler:
    ldr r1, =IF
    mov r2, #IRQ_TIMER(0)
    strh r2, [r1]
    ldr r2, [sp, #20]               @ where the interrupt will return
    cmp r2, #0x4000
    bxhs lr
    mvn r11, #0
    ldr r2, interruptions
    add r2, #1
    str r2, interruptions
    bx lr

    .global interruptions
interruptions:
    .word 0
remaining:
    .word 0
next_request:
    .word 0
    .pool

    .section .ewram_bss, "aw", %nobits
    .global requests
requests:
    .space 20 * 300
