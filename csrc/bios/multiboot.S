@ The ways into multiboot.c, which is Thumb code to save room.

#include "bios.inc"

    .equ RAM_ENTRY, 0x020000C0

    .section .multiboot, "ax"

@ The reset vector. POSTFLG is clear only at the power-on of a machine without a cartridge.
function power_on
    mov r12, #IO
    ldrb r0, [r12, #POSTFLG]
    cmp r0, #0
    bne hard_reset
    mov r0, #1
    strb r0, [r12, #POSTFLG]
    ldr r12, =multiboot_receive
    mov lr, pc
    bx r12
    ldr lr, =RAM_ENTRY
    b enter_program

function multiboot_call
    ldr r12, =multiboot_send
    bx r12
