@ Times a few instructions at the WAITCNT in r0. r1 and r2 are their operands.
#include "cycles.h"

@ The read from the cartridge leaves the prefetcher empty.
.macro start name, state=thumb, section=.text
    \state\()_function \name, \section
    ldr r3, =WAITCNT
    strh r0, [r3]
    ldr r3, =TMCNT(0)
    ldr r4, =TIMER_ON << 16
    ldr r5, =ROM
    ldr r0, [r5]
    str r4, [r3]
    ldr r0, [r5]
.endm

.macro stop
    ldrh r0, [r3]
    finish_with r0
.endm

.macro timed name, instruction:vararg
    start thumb_\name
    \instruction
    stop
    start arm_\name, arm
    \instruction
    stop
    start iwram_\name, arm, .iwram
    \instruction
    stop
.endm

@ A branch over `skipped` instructions. Over two, it goes to the prefetcher's head.
.macro skip skipped
    b .Ltarget\@
    repeat \skipped, nop
.Ltarget\@:
.endm

    timed nothing
    timed add, adds r0, r1
    timed shift, lsls r0, r1
    timed branch, skip 0
    timed multiply, muls r1, r2, r1
    timed load_word, ldr r0, [r1]
    timed load_halfword, ldrh r0, [r1]
    timed load_byte, ldrb r0, [r1]
    timed store_word, str r0, [r1]
    timed load_four, ldmia r1, {r0, r1, r2, r4}
    timed store_four, stmia r1!, {r0, r2, r4, r5}

@ The prefetcher. r1 points to EWRAM, so that each load gives it time.

.irp count, 2, 3, 4, 5
    start fill_\count
    repeat \count, ldr r0, [r1]
    repeat \count, nop
    stop
.endr

.irp skipped, 0, 1, 2
    start full_then_skip_\skipped
    repeat 3, ldr r0, [r1]
    nop
    skip \skipped
    repeat 2 - \skipped, nop
    stop
.endr

    start to_head_while_ahead
    nop
    rors r0, r1
    skip 2
    repeat 2, nop
    stop

    start to_head_after_catching_up
    ldr r0, [r1]
    repeat 6, nop
    skip 2
    repeat 3, nop
    stop

    start to_head_never_ahead
    ldr r0, [r1]
    repeat 3, nop
    skip 0
    repeat 2, nop
    skip 2
    repeat 2, nop
    stop

@ Writes r1 to WAITCNT after a multiplication by r2, which gives the prefetcher its lead.
.macro switch_prefetcher name, code:vararg
arm_function \name
    ldr r7, =WAITCNT
    strh r0, [r7]
    ldr r3, =TMCNT(0)
    ldr r4, =TIMER_ON << 16
    str r4, [r3]
    mul r0, r4, r2
    \code
    stop
.endm

.macro write_waitcnt
    str r1, [r7]
    repeat 5, nop
.endm

    switch_prefetcher switch_nothing
    switch_prefetcher switch_waitcnt, write_waitcnt

@ Calls the address in r1, which is somewhere before `iwram_return`.
    start call, arm
    mov lr, pc
    bx r1
    stop

arm_function iwram_nops, .iwram
    repeat 20, nop
arm_function iwram_return, .iwram
    bx lr
