@ SoftReset, HardReset and RegisterRamReset. None uses a stack, which may lie in what they clear.

#include "bios.inc"

    .equ EWRAM, 0x02000000
    .equ IWRAM, 0x03000000
    .equ SYSTEM_AREA, 0x03007E00    @ the stacks and the BIOS's variables, to the end of IWRAM
    .equ ROM, 0x08000000

    .equ RESET_EWRAM, 1 << 0
    .equ RESET_IWRAM, 1 << 1
    .equ RESET_PALETTE, 1 << 2
    .equ RESET_VRAM, 1 << 3
    .equ RESET_OAM, 1 << 4
    .equ RESET_SERIAL, 1 << 5
    .equ RESET_SOUND, 1 << 6
    .equ RESET_OTHERS, 1 << 7

@ Zeroes from r1 up to r12 at the speed of CpuFastSet. r2, r3 and lr are zero.
.macro clear_range
.Lclear\@:
    .rept 5
    stmia r1!, {r2, r3, lr}
    .endr
    stmia r1!, {r2}
    cmp r1, r12
    blo .Lclear\@
.endm

.macro clear_memory flag, start, bytes
    tst r0, #\flag
    beq .Lkeep\@
    mov r1, #\start
    add r12, r1, #\bytes
    clear_range
    spend_looping MEMORY_PAD, r1
.Lkeep\@:
.endm

@ Zeroes `count` times 16 bytes of registers. r12 is IO.
.macro clear_registers first, count
    add r1, r12, #\first
    .rept \count
    stmia r1!, {r2, r3, lr}
    stmia r1!, {r2}
    .endr
.endm

@ r0: RESET_* flags. Falls through at the end.
.macro reset_selected
    mov r2, #0
    mov r3, #0
    mov lr, #0
    mov r12, #IO
    mov r1, #0x80                   @ forced blank, whatever the flags
    strh r1, [r12, #DISPCNT]
    add r1, r12, #SIODATA32         @ so is the loss of this halfword
    strh r2, [r1]

    @ Registers come first, so that no interrupt or DMA runs on memory that is being cleared.
    tst r0, #RESET_OTHERS
    beq 1f
    str r2, [r12, #IME]
    str r2, [r12, #WAITCNT]
    clear_registers DMA0SAD, 3
    clear_registers DISPSTAT, 5
    str r2, [r1]                    @ BLDY
    str r2, [r12, #KEYINPUT]        @ and KEYCNT
    mov r1, #0x100
    strh r1, [r12, #BG2PA]
    strh r1, [r12, #BG2PD]
    strh r1, [r12, #BG3PA]
    strh r1, [r12, #BG3PD]
    mvn r1, #0
    lsl r1, #16                     @ nothing enabled, everything acknowledged
    str r1, [r12, #IE]
    spend_looping OTHERS_PAD, r1
    clear_registers TM0CNT, 1

1:  tst r0, #RESET_SERIAL
    beq 2f
    mov r1, #0x8000                 @ general-purpose mode
    str r1, [r12, #RCNT]
    clear_registers SIODATA32, 1
    mov r1, #7                      @ acknowledges the three JOY Bus flags
    str r1, [r12, #JOYCNT]
    str r2, [r12, #JOY_RECV]
    str r2, [r12, #JOY_TRANS]
    spend_looping SERIAL_PAD, r1

2:  tst r0, #RESET_SOUND
    beq 3f
    mov r1, #0x80                   @ the wave bank can be chosen only while sound is on
    strh r1, [r12, #SOUNDCNT_X]
    mov r1, #0x40
    strh r1, [r12, #SOUND3CNT_L]
    clear_registers WAVE_RAM, 1
    strh r2, [r12, #SOUND3CNT_L]
    clear_registers WAVE_RAM, 1
    mov r1, #0x88000000             @ empties both FIFOs
    str r1, [r12, #SOUNDCNT_L]
    strh r2, [r12, #SOUNDCNT_X]     @ switching off clears the four channels' registers
    mov r1, #0x200
    strh r1, [r12, #SOUNDBIAS]
    spend_looping SOUND_PAD, r1

3:  clear_memory RESET_EWRAM, EWRAM, 0x40000
    clear_memory RESET_VRAM, 0x06000000, 0x18000
    clear_memory RESET_OAM, 0x07000000, 0x400
    clear_memory RESET_PALETTE, 0x05000000, 0x400
    clear_memory RESET_IWRAM, IWRAM, SYSTEM_AREA - IWRAM
.endm

@ With one flag set, the hardware takes 202 cycles besides clearing a memory, and 292 and 341 for the
@ serial and sound registers. With the others, it stops timer 0 when that has counted 427 from just
@ before the call. How much of this is common to all flags is an estimate.
    .equ COMMON_PAD, 91
    .equ MEMORY_PAD, 68
    .equ SERIAL_PAD, 141
    .equ SOUND_PAD, 177
    .equ OTHERS_PAD, 221

function register_ram_reset
    spend_looping COMMON_PAD, r1
    reset_selected
    b swi_return

@ The reset vector leads here too. There is no logo to show, so the cartridge starts at once.
function hard_reset
    msr cpsr_c, #MODE_SYSTEM | PSR_NO_IRQ | PSR_NO_FIQ
    mov r0, #0xFF
    reset_selected
    mov r12, #IO
    mov r0, #1
    strb r0, [r12, #POSTFLG]
    strb r2, [r12, #RESET_TO_RAM]

function soft_reset
    mov r12, #IO
    strb r12, [r12, #IME]           @ the handler's address is about to be cleared
    ldrb r0, [r12, #RESET_TO_RAM]
    mov r2, #0
    mov r3, #0
    ldr r1, =SYSTEM_AREA

    msr cpsr_c, #MODE_SVC | PSR_NO_IRQ | PSR_NO_FIQ
    add sp, r1, #0x1E0
    mov lr, #0
    msr spsr_fc, lr
    msr cpsr_c, #MODE_IRQ | PSR_NO_IRQ | PSR_NO_FIQ
    add sp, r1, #0x1A0
    mov lr, #0
    msr spsr_fc, lr
    add r12, r1, #0x200
    clear_range
    msr cpsr_c, #MODE_SYSTEM
    sub sp, r1, #0x100

    cmp r0, #0
    moveq lr, #ROM
    movne lr, #EWRAM
    sub r0, r1, #0x200
    ldmia r0, {r0-r12}              @ zeros
    msr cpsr_f, #0
    b enter_program
