@ Names and macros shared by the assembly sources.
@
@ A call is entered in System mode and ARM state, with its arguments in r0-r3 and lr at swi_return.
@ It may destroy r2, r12, lr and the flags, which the dispatcher restores. It must keep nothing in
@ r11: Thumb compilers leave that register alone, so some games' interrupt handlers destroy it
@ unnoticed (Mario & Luigi).
@
@ BIOS fetches take one cycle. So: ALU 1 (2 with a register shift), taken branch 3, load 3, store 2,
@ LDM n+2, STM n+1, plus the data's wait states. A "cost" in a comment is a call's body with its
@ return; the dispatcher adds 48 cycles for a caller in IWRAM.

    .syntax unified
    .arm

    .equ IO, 0x04000000
@ Offsets from IO.
    .equ DISPCNT, 0x000
    .equ DISPSTAT, 0x004
    .equ BG2PA, 0x020
    .equ BG2PD, 0x026
    .equ BG3PA, 0x030
    .equ BG3PD, 0x036
    .equ SOUND3CNT_L, 0x070
    .equ SOUNDCNT_L, 0x080
    .equ SOUNDCNT_X, 0x084
    .equ SOUNDBIAS, 0x088
    .equ WAVE_RAM, 0x090
    .equ DMA0SAD, 0x0B0
    .equ DMA1CNT_H, 0x0C6
    .equ DMA2CNT_H, 0x0D2
    .equ TM0CNT, 0x100
    .equ SIODATA32, 0x120
    .equ KEYINPUT, 0x130
    .equ RCNT, 0x134
    .equ JOYCNT, 0x140
    .equ JOY_RECV, 0x150
    .equ JOY_TRANS, 0x154
    .equ IE, 0x200
    .equ WAITCNT, 0x204
    .equ IME, 0x208
    .equ POSTFLG, 0x300
    .equ HALTCNT, 0x301
@ The BIOS's variables at the top of IWRAM, reached from IO through IWRAM's last mirror.
    .equ SOUND_AREA, -16
    .equ WAIT_FLAGS, -8
    .equ RESET_TO_RAM, -6
    .equ USER_IRQ_HANDLER, -4

@ The address of swi_return, which some calls leave in r3.
    .equ SWI_RETURN, 0x170

    .equ MODE_IRQ, 0x12
    .equ MODE_SVC, 0x13
    .equ MODE_SYSTEM, 0x1F
    .equ PSR_NO_FIQ, 0x40
    .equ PSR_NO_IRQ, 0x80

.macro function name
    .global \name
    .type \name, %function
\name:
.endm

@ Lets `cycles` pass and changes nothing: pads a path to its cost on the hardware.
.macro spend cycles
    .rept (\cycles) / 3
    b . + 4
    .endr
    .rept (\cycles) % 3
    nop
    .endr
.endm

@ The same in less room, for long waits. Destroys `counter` and the flags.
.macro spend_looping cycles, counter
    mov \counter, #((\cycles) + 1) / 4
.Lspend\@:
    subs \counter, #1
    bne .Lspend\@
    spend ((\cycles) + 1) % 4
.endm

@ Branches to `refused` if the source at r0 is empty, or starts or ends where address bits 25-27
@ are clear, as they are in the BIOS. Costs 5 and destroys r12.
.macro check_source bytes, refused
    cmp \bytes, #0
    addne r12, r0, \bytes
    tstne r12, #0x0E000000
    tstne r0, #0x0E000000
    beq \refused
.endm

@ Reads a compressed stream's header at r0, leaving the size of its data in r2. Costs 9. If r0 is
@ misaligned, the header is the word that holds it, and the data starts at r0 + 4 all the same.
.macro read_header refused
    ldmia r0!, {r2}
    check_header \refused
.endm

.macro check_header refused
    lsr r2, #8
    check_source r2, \refused
.endm

@ Writes `byte` to r1 for memory that takes only halfwords: the first of each pair waits in `pair`.
@ `pair` and `shift` start at zero. Costs 5, and 1 more when it stores.
.macro put_paired byte, pair, shift
    orr \pair, \pair, \byte, lsl \shift
    eors \shift, #8
    strheq \pair, [r1], #2
    moveq \pair, #0
.endm
