@ Div, Sqrt and ArcTan. The mGBA suite's BIOS math test gives the registers that they leave.

#include "bios.inc"

@ Unsigned long division of `number` by `divisor`, leaving the remainder in `number`. The quotient's
@ bits are shifted into `quotient`. Costs 13 for each of them, less 3. With a divisor of zero it
@ gives 1 for 0 and 1 and otherwise never ends, like the hardware.
.macro long_division quotient, number, divisor, scaled
    mov \scaled, \divisor
.Lscale\@:
    cmp \scaled, \number, lsr #1
    lslls \scaled, #1
    blo .Lscale\@
.Lsubtract\@:
    cmp \number, \scaled
    subhs \number, \scaled
    adc \quotient, \quotient
    cmp \scaled, \divisor
    lsr \scaled, #1
    bne .Lsubtract\@
.endm

function divide_arm
    mov r2, r0
    mov r0, r1
    mov r1, r2
@ r0 / r1. Gives r0: quotient, r1: remainder, r3: absolute quotient. Costs 9 + 13 a quotient bit.
@ C can call it.
function divide
    ands r3, r1, #1 << 31           @ the quotient's first bit will push this one out
    rsbmi r1, #0
    eors r12, r3, r0, asr #32       @ bit 31: the quotient's sign; bit 30: the remainder's
    rsbcs r0, #0
    long_division r3, r0, r1, r2
    lsls r12, #1
    movpl r1, r0
    rsbmi r1, r0, #0
    movcc r0, r3
    rsbcs r0, r3, #0
    bx lr

@ Newton's method from a power of two, until the estimate stops falling. Costs 13, 6 for each
@ doubling of the first estimate, and for each step 6 + 13 a quotient bit.
function square_root
    mov r12, r0
    mov r2, r0
    mov r0, #1
1:  cmp r0, r2
    lsllo r0, #1
    lsrlo r2, #1
    blo 1b
2:  mov lr, r12
    mov r3, #0
    long_division r3, lr, r0, r2
    add r1, r0, r3
    lsr r1, #1
    cmp r1, r0
    movlo r0, r1
    blo 2b
    spend 5
    b swi_return

@ One step of Horner's rule in 14-bit fixed point: r3 = r3 * r1 + coefficient.
.macro horner_step coefficient
    mul r3, r1, r3
    asr r3, #14
    add r3, #\coefficient & 0xFF00
    add r3, #\coefficient & 0x00FF
.endm

@ An odd polynomial in r0, which overflows beyond 1.0 as the hardware's does. Leaves minus the square
@ in r1 and the polynomial's even part in r3. Costs 51, and more as the multipliers grow.
function arc_tan
    mul r1, r0, r0
    asr r1, #14
    rsb r1, #0
    mov r3, #0xA9
    mul r3, r1, r3
    asr r3, #14
    add r3, #0x390
    .irp coefficient, 0x091C, 0x0FB6, 0x16AA, 0x2081, 0x3651, 0xA2F9
    horner_step \coefficient
    .endr
    mul r0, r3, r0
    asr r0, #16
    bx lr

    .equ QUARTER_TURN, 0x4000

@ The angle of (r0, r1): that of the nearest axis, corrected by the arc tangent of a ratio within 1.
@ Costs 66 besides the division and the arc tangent.
function arc_tan2
    cmp r0, #0
    cmpne r1, #0
    beq on_an_axis
    push {r4}
    movs r2, r0
    rsbmi r2, #0
    movs r3, r1
    rsbmi r3, #0
    tst r0, r1                      @ a diagonal counts as steep in the third quadrant only
    submi r2, #1
    cmp r2, r3
    movge r2, r1                    @ the smaller coordinate
    movlt r2, r0
    movge r1, r0                    @ the larger
    movge r4, #0                    @ the nearest axis, in quarter turns
    movlt r4, #1
    cmp r1, #0
    addlt r4, #2
    lsl r0, r2, #14
    bl divide
    bl arc_tan
    tst r4, #1
    rsbne r0, #0
    add r0, r0, r4, lsl #14
    lsl r0, #16
    lsr r0, #16
    pop {r4}
    spend 28
    mov r3, #SWI_RETURN
    bx r3

on_an_axis:
    cmp r1, #0
    movgt r2, #QUARTER_TURN
    movlt r2, #3 * QUARTER_TURN
    lsreq r2, r0, #31
    lsleq r2, #15
    mov r0, r2
    spend 15
    mov r3, #SWI_RETURN
    bx r3
