@ BitUnPack and the difference filters. r0: source, r1: destination; both are left past the end.

#include "bios.inc"

@ r2: the source's length and the two widths, then the offset, with bit 31 to add it to zeros too.
@ Costs 67, 13 a source byte, 22 a unit, 2 for each offset added, and 2 for each word stored.
function bit_unpack
    push {r4-r10}
    ldrh r3, [r2]
    check_source r3, 9f
    ldrb r4, [r2, #2]               @ source width
    cmp r4, #0                      @ would never use up a byte
    beq 9f
    ldrb r5, [r2, #3]               @ destination width
    ldr r6, [r2, #4]
    lsr r7, r6, #31                 @ whether zeros are offset
    bic r6, #1 << 31
    mov r8, #1
    rsb r8, r8, r8, lsl r4          @ a source unit's mask
    mov r9, #0                      @ the word being filled
    mov r2, #0                      @ its bits so far
    spend 23

1:  ldrb r10, [r0], #1
    mov r12, #8
    spend 7
2:  and lr, r10, r8
    lsr r10, r4
    cmn lr, r7
    beq 3f
    add lr, r6
    spend 3
3:  orr r9, r9, lr, lsl r2
    add r2, r5
    cmp r2, #32
    blo 4f
    str r9, [r1], #4
    mov r9, #0
    mov r2, #0
4:  spend 4
    subs r12, r4
    bgt 2b
    subs r3, #1
    bgt 1b
9:  pop {r4-r10}
    b swi_return

@ Costs 33 + 13 a unit.
.macro undo_differences load, store, bytes
    bic r0, #3
    read_header 9f
    mov r3, #0
    spend 21
1:  \load r12, [r0], #\bytes
    add r3, r12
    \store r3, [r1], #\bytes
    spend 3
    subs r2, #\bytes
    bgt 1b
9:  bx lr
.endm

function diff8_to_bytes
    undo_differences ldrb, strb, 1

function diff16
    undo_differences ldrh, strh, 2

@ Costs 35 + 39 a pair of bytes.
function diff8_to_halfwords
    push {r4}
    bic r0, #3
    read_header 9f
    mov r3, #0
    mov r4, #0
    mov lr, #0
    spend 16
1:  ldrb r12, [r0], #1
    add r3, r12
    and r3, #0xFF
    put_paired r3, r4, lr
    spend 5
    subs r2, #1
    bgt 1b
9:  pop {r4}
    b swi_return
