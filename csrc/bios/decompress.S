@ LZ77, run-length and Huffman decompression. r0: source, r1: destination; both are left past the end.
@
@ The size is checked only between blocks, so a last block that is too long is written whole;
@ Advance Wars depends on it. The halfword forms never write a last odd byte.
@
@ PeterLemon's ROMs time each call on one stream, and Huffman on two. The costs below add up to those
@ totals; how they divide among the kinds of block is an estimate.

#include "bios.inc"

@ Loads the next eight block flags into the top of r4, with a marker bit behind them. Shifting r4
@ left then gives a flag in C, or Z when they have run out.
.macro load_block_flags
    ldrb r4, [r0], #1
    lsl r4, #24
    orr r4, #1 << 23
    spend 1
.endm

@ Reads a match into r3 (length) and r12 (distance), and counts it off r2.
.macro read_match
    ldrb r3, [r0], #1
    ldrb r12, [r0], #1
    orr r12, r12, r3, lsl #8
    bic r12, #0xF000
    add r12, #1
    lsr r3, #4
    add r3, #3
    subs r2, r3
    blmi match_overruns
.endm

@ Hacks of the Pokemon games hold streams whose last match is too long. They were made on an
@ emulator that cuts it short, and gbaemu answers 1 at this port if the cartridge is such a hack.
    .equ LENIENCY_PORT, 0x04FFF7F4

@ r2: minus the excess. May take it off the length in r3.
match_overruns:
    push {r0}
    ldr r0, =LENIENCY_PORT
    ldrh r0, [r0]
    cmp r0, #1
    addeq r3, r2
    pop {r0}
    bx lr

@ Unlike the other formats' headers, a misaligned one is read rotated.
.macro read_lz77_header refused
    ldr r2, [r0], #4
    check_header \refused
.endm

@ Costs 33, 10 a flag byte, 18 a literal, and 25 + 9 a byte for a match.
function lz77_to_bytes
    push {r4}
    read_lz77_header 9f
    spend 19
1:  load_block_flags
2:  lsls r4, #1
    beq 1b
    bcs 3f
    ldrb r12, [r0], #1
    strb r12, [r1], #1
    spend 6
    subs r2, #1
    bgt 2b
    b 8f

3:  read_match
4:  ldrb lr, [r1, -r12]
    strb lr, [r1], #1
    subs r3, #1
    bgt 4b
    spend 5
    cmp r2, #0
    bgt 2b
8:  mov r3, #0
    spend 2
9:  pop {r4}
    b swi_return

@ A match at distance 1 may read a byte that still waits for its pair, and gets what memory held.
@ Costs 43, 10 a flag byte, 21 a literal, 28 + 22 a byte for a match, and 1 a halfword stored.
function lz77_to_halfwords
    push {r4-r6}
    read_lz77_header 9f
    mov r6, #0
    mov r5, #0
    spend 25
1:  load_block_flags
2:  lsls r4, #1
    beq 1b
    bcs 3f
    ldrb r12, [r0], #1
    put_paired r12, r6, r5
    spend 6
    subs r2, #1
    bgt 2b
    b 8f

3:  read_match
    sub r12, r1, r12
    add r12, r12, r5, lsr #3
4:  ldrb lr, [r12], #1
    put_paired lr, r6, r5
    spend 10
    subs r3, #1
    bgt 4b
    spend 6
    cmp r2, #0
    bgt 2b
8:  mov r3, #0
9:  pop {r4-r6}
    b swi_return

    .equ RUN, 0x80

@ Costs 46, 13 + 11 a byte for literals, and 19 + 7 a byte for a run.
function run_length_to_bytes
    read_header 9f
    spend 36
1:  ldrb r3, [r0], #1
    tst r3, #RUN
    bne 3f
    add r3, #1
    sub r2, r3
    spend 1
2:  ldrb r12, [r0], #1
    strb r12, [r1], #1
    spend 2
    subs r3, #1
    bgt 2b
    b 5f

3:  sub r3, #RUN - 3
    sub r2, r3
    ldrb r12, [r0], #1
    spend 5
4:  strb r12, [r1], #1
    spend 1
    subs r3, #1
    bgt 4b
5:  cmp r2, #0
    bgt 1b
9:  bx lr

@ Costs 39, 18 + 18 a byte for literals, 23 + 15 a byte for a run, and 1 a halfword stored.
function run_length_to_halfwords
    push {r4}
    read_header 9f
    mov r4, #0
    mov lr, #0
    spend 22
1:  ldrb r3, [r0], #1
    tst r3, #RUN
    bne 3f
    add r3, #1
    sub r2, r3
    spend 6
2:  ldrb r12, [r0], #1
    put_paired r12, r4, lr
    spend 6
    subs r3, #1
    bgt 2b
    b 5f

3:  sub r3, #RUN - 3
    sub r2, r3
    ldrb r12, [r0], #1
    spend 9
4:  put_paired r12, r4, lr
    spend 6
    subs r3, #1
    bgt 4b
5:  cmp r2, #0
    bgt 1b
9:  pop {r4}
    b swi_return

    .equ CHILD_OFFSET, 0x3F
    .equ FIRST_CHILD_IS_LEAF, 0x80  @ the bit below says so of the second

@ Costs 63, 10 a source word, 27 a bit, 15 a symbol, and 1 a word stored.
function huffman
    push {r4-r10}
    bic r0, #3
    ldrb r4, [r0]
    ands r4, #0x0F                  @ bits in a symbol
    moveq r4, #8                    @ some games leave them out
    read_header 9f
    add r5, r0, #1                  @ the root
    ldrb r3, [r0], #2
    add r0, r0, r3, lsl #1
    mov r6, r5                      @ the current node
    rsb r7, r4, #32
    mov r8, #0                      @ bits in lr, the word being filled from the top
    spend 23

1:  ldr r10, [r0], #4
    mov r9, #32
    spend 5
2:  ldrb r12, [r6]
    and r3, r12, #CHILD_OFFSET
    bic r6, #1
    add r6, r6, r3, lsl #1
    lsls r10, #1
    adc r6, #2
    lslcs r12, #1
    tst r12, #FIRST_CHILD_IS_LEAF
    beq 3f
    ldrb r12, [r6]
    lsr lr, r4
    orr lr, lr, r12, lsl r7
    mov r6, r5
    add r8, r4
    cmp r8, #32
    strhs lr, [r1], #4
    movhs r8, #0
    subhs r2, #4
    spend 4
3:  spend 8
    cmp r2, #0
    ble 9f
    subs r9, #1
    bne 2b
    b 1b
9:  pop {r4-r10}
    b swi_return
