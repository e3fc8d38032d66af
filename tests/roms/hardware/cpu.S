@ What the ARM7TDMI does where its manual says "unpredictable".
#include "cycles.h"

@ Reports the carry flag after r0 * r1. It starts as r2.
.macro carry_of name, instruction:vararg
arm_function \name
    cmp r2, #1
    \instruction
    mov r0, #0
    adc r0, #0
    finish_with r0
.endm

    carry_of umull_carry, umulls r2, r3, r0, r1
    carry_of smull_carry, smulls r2, r3, r0, r1

@ In FIQ mode, with r0 in its own r8 and r1 loaded into user mode's. Reports r8 as the next two
@ instructions read it.
arm_function read_after_user_load
    push {r1}
    mov r1, sp
    msr cpsr_c, #0xD1
    mov r8, r0
    ldm r1, {r8}^
    mov r0, r8
    mov r4, r8
    msr cpsr_c, #0x1F
    bl report
    finish_with r4
