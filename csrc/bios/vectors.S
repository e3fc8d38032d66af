@ Exception vectors, the interrupt handler and the call dispatcher.
@
@ Programs can see where this code lies: in the return addresses that it leaves in registers and on
@ stacks, and in reads of the BIOS from outside, which give the last opcode fetched, two past the
@ instruction that left (GBATEK, Unpredictable Things). Hence the fixed addresses.

#include "bios.inc"

    .section .vectors, "ax"

function vectors
    b power_on
    b retry_instruction             @ undefined instruction
    b swi_entry
    b retry_instruction             @ prefetch abort
    b retry_instruction             @ data abort
    b retry_instruction             @ reserved
    b irq_entry
retry_instruction:                  @ FIQ; only debugging cartridges handle any of these
    subs pc, lr, #4

    .org 0x0DC
function enter_program
    bx lr
    .word 0
    .word 0xE129F000                @ what BIOS reads give after a reset

@ As listed in GBATEK, Interrupt Control.
    .org 0x128
irq_entry:
    push {r0-r3, r12, lr}
    mov r0, #IO
    add lr, pc, #0
    ldr pc, [r0, #USER_IRQ_HANDLER]
    pop {r0-r3, r12, lr}
    subs pc, lr, #4                 @ 0xE25EF004: what BIOS reads give during an interrupt

@ Calls run on the caller's System stack with the caller's interrupt mask, so that they can be
@ interrupted, and a handler can make calls of its own.
swi_entry:
    push {r11, r12, lr}
    ldrb r12, [lr, #-2]             @ 0xE55EC002: what BIOS reads give after an interrupt
    adr r11, calls
    ldr r12, [r11, r12, lsl #2]
    mrs r11, spsr
    stmfd sp!, {r11}
    and r11, #PSR_NO_IRQ
    orr r11, #MODE_SYSTEM
    msr cpsr_fc, r11
    push {r2, lr}
    adr lr, swi_return
    bx r12

    .org SWI_RETURN
function swi_return
    pop {r2, lr}
    mov r12, #MODE_SVC | PSR_NO_IRQ | PSR_NO_FIQ
    msr cpsr_fc, r12
    ldmfd sp!, {r11}
    msr spsr_fc, r11
    pop {r11, r12, lr}
    movs pc, lr
    .word 0
    .word 0xE3A02004                @ what BIOS reads give after a call

@ An interrupt that ends a halt is taken after the instruction that follows the store. Its handler
@ finds 0x174 as the return address, or 0x1B8 if it came just before (alyosha's halt_pc tests).
    .org 0x1A0
function halt
    mov r2, #0
    b custom_halt
function stop
    mov r2, #0x80
function custom_halt
    mov r12, #IO
    strb r2, [r12, #HALTCNT]
    bx lr

calls:
    .word soft_reset, register_ram_reset, halt, stop                                @ 0x00
    .word intr_wait, vblank_intr_wait, divide, divide_arm                           @ 0x04
    .word square_root, arc_tan, arc_tan2, cpu_set                                   @ 0x08
    .word cpu_fast_set, get_bios_checksum, bg_affine_set, obj_affine_set            @ 0x0C
    .word bit_unpack, lz77_to_bytes, lz77_to_halfwords, huffman                     @ 0x10
    .word run_length_to_bytes, run_length_to_halfwords                              @ 0x14
    .word diff8_to_bytes, diff8_to_halfwords, diff16                                @ 0x16
    .word sound_bias, sound_driver_init, sound_driver_mode                          @ 0x19
    .word sound_driver_main, sound_driver_vsync, sound_channel_clear                @ 0x1C
    .word midi_key_to_freq                                                          @ 0x1F
    .word player_open, player_start, player_stop, player_continue, player_fade_out  @ 0x20
    .word multi_boot, hard_reset, custom_halt                                       @ 0x25
    .word sound_driver_vsync_off, sound_driver_vsync_on, sound_get_jump_list        @ 0x28
    .rept 0x100 - 0x2B
    .word unimplemented             @ the hardware jumps to garbage
    .endr
