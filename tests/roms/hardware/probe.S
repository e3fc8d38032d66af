@ Reads a register at an exact cycle. The test sets up the devices before the program starts.
#include "cycles.h"

@ Writes the word r1 to r0, and reads the halfword at r2 exactly r3 + 7 cycles later.
arm_function write_then_read, .iwram
    str r1, [r0]
    delay r3
    ldrh r0, [r2]
    finish_with r0

@ Writes the word r1 to r0 and, r3 + 7 cycles later, the word r2. Reports that halfword and IF as
@ they are two and five cycles after that.
arm_function write_twice, .iwram
    ldr r4, =IF
    str r1, [r0]
    delay r3
    str r2, [r0]
    ldrh r0, [r0]
    ldrh r4, [r4]
    bl report
    finish_with r4

@ Reads the halfword at r1 when a constant time and r2 cycles have passed since line r0 began.
@ DISPSTAT then asks for all three interrupts, and matches the next line.
arm_function read_in_line, .iwram
    ldr r4, =DISPSTAT
    ldr r5, =IE
    mov r6, r0, lsl #8
    orr r6, #VCOUNT_IRQ_ON
    strh r6, [r4]
    mov r0, #IRQ_VCOUNT
    strh r0, [r5]
    swi SWI_HALT << 16
    add r6, #1 << 8
    orr r6, #VBLANK_IRQ_ON | HBLANK_IRQ_ON
    strh r6, [r4]
    strh r0, [r5, #IF - IE]
    delay r2
    ldrh r0, [r1]
    finish_with r0

@ Starts timer 0 and then a transfer of DMA 3 from r0 to r1, with r2 in DMACNT. Reports the time.
.macro time_transfer name, instruction:vararg
arm_function \name, .iwram
    ldr r3, =DMASAD(3)
    stmia r3!, {r0, r1}
    ldr r4, =TMCNT(0)
    mov r5, #TIMER_ON << 16
    mov r6, #0x55000000
    str r5, [r4]
    str r2, [r3]
    \instruction
    ldrh r0, [r4]
    finish_with r0
.endm

    time_transfer transfer_during_nops, repeat 5, nop
    time_transfer transfer_during_multiply, mul r0, r6, r6
