@ CpuSet and CpuFastSet. r0: source, r1: destination, r2: count and mode.
@
@ Addresses are never aligned here: an odd halfword source is read rotated, and SRAM sees the low
@ bits (the mGBA suite's memory test). Programs use CpuSet to write HALTCNT and to start DMA from
@ inside the BIOS, so it matters how the cycles divide before and after the stores.

#include "bios.inc"

    .equ FILL, 1 << 24
    .equ WORDS, 1 << 26

@ Leaves the count's length as words, in bytes, in lr. Costs 7.
.macro check_count refused
    lsl lr, r2, #11
    lsr lr, #9
    check_source lr, \refused
.endm

@ Word transfers advance r0 and r1; halfword transfers keep them. Besides the data's wait states, it
@ costs 49 + 11 a halfword to copy, 50 + 8 to fill, 47 + 10 a word to copy and 48 + 7 to fill.
function cpu_set
    check_count 9f
    spend 16
    tst r2, #WORDS
    bne set_words
    lsr lr, #1
    mov r12, #0
    spend 6
    tst r2, #FILL
    bne 2f

    spend 2
1:  ldrh r3, [r0, r12]
    strh r3, [r1, r12]
    add r12, #2
    spend 1
    cmp r12, lr
    blo 1b
    b 8f

2:  ldrh r3, [r0]
    spend 1
3:  strh r3, [r1, r12]
    add r12, #2
    spend 1
    cmp r12, lr
    blo 3b
8:  spend 7
9:  mov r3, #SWI_RETURN
    bx r3

set_words:
    add lr, r1
    tst r2, #FILL
    bne 2f

    spend 5
1:  ldmia r0!, {r3}
    stmia r1!, {r3}
    spend 1
    cmp r1, lr
    bne 1b
    b 8b

2:  ldmia r0!, {r3}
    spend 1
3:  stmia r1!, {r3}
    spend 1
    cmp r1, lr
    bne 3b
    b 8b

@ Eight words at a time, so the count is rounded up. Besides the data's wait states, it costs
@ 46 + 23 a block to copy and 56 + 13 to fill.
function cpu_fast_set
    push {r4-r9}
    check_count 9f
    spend 19
    tst r2, #FILL
    bne 2f

1:  ldmia r0!, {r2-r9}
    stmia r1!, {r2-r9}
    subs lr, #32
    bgt 1b
    spend 2
9:  pop {r4-r9}
    b swi_return

2:  ldr r2, [r0]
    .irp register, r3, r4, r5, r6, r7, r8, r9
    mov \register, r2
    .endr
3:  stmia r1!, {r2-r9}
    subs lr, #32
    bgt 3b
    pop {r4-r9}
    b swi_return
