@ Where a call goes on that began in mGBA's BIOS, in a state that was imported from there
@ (gbaemu/_machine/mgba/calls.py, which knows these addresses). Each entry drops what one of its
@ routines had on the stack, and leaves the frame that our dispatcher would have.

#include "bios.inc"

@ In r12.
    .equ LACKS_R2, 1                @ the frame has only lr
    .equ WAITS, 2                   @ for the flags in r1; otherwise the call is complete

    .section .resume, "ax"

function resume_call
    pop {r2, r3}                    @ 0x00: IntrWait
    b 1f
    pop {r4, r5}                    @ 0x08: CpuSet
    b 1f
    pop {r4-r10}                    @ 0x10: CpuFastSet
1:  add sp, #4                      @ the return address
    tst r12, #LACKS_R2              @ 0x18: a routine without a frame
    pushne {r2}
    tst r12, #WAITS
    beq swi_return
    mov r0, #0
    b intr_wait
