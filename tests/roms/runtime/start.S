@ The cartridge header and start-up code. It leaves the I/O registers, the mode and the stacks as the
@ BIOS set them, and makes no BIOS call.

    .syntax unified
    .arm

    .section .header, "ax"
    .global start
start:
    b load_sections
    .space 156                      @ where a licensed cartridge has the logo
    .ascii "GBAEMU TEST\0"
    .ascii "0000"                   @ game code
    .ascii "00"                     @ maker
    .byte 0x96
    .space 10
    .byte 0x20                      @ checksum
    .space 2
    .space 16                       @ a cartridge's GPIO port would hide what is here

.macro copy_section name
    ldr r0, =__\name\()_load
    ldr r1, =__\name\()_start
    ldr r2, =__\name\()_end
1:  cmp r1, r2
    ldrlo r3, [r0], #4
    strlo r3, [r1], #4
    blo 1b
.endm

load_sections:
    copy_section ewram
    copy_section iwram
    ldr r2, =__bss_end
    mov r3, #0
1:  cmp r1, r2
    strlo r3, [r1], #4
    blo 1b

    ldr r12, =mailbox_entry
    ldr r12, [r12]
    cmp r12, #0
    ldreq r12, =main
    ldr r0, =mailbox_arguments
    ldmia r0, {r0-r3}
    mov lr, pc
    bx r12

    .global finish
    .type finish, %function
finish:
    ldr r0, =mailbox_finished
    mov r1, #1
    str r1, [r0]
idle:
    b idle

    .weak main
    .pool

    .section .mailbox, "aw", %nobits
.macro mailbox_field name, words
    .global \name
    .type \name, %object
    .size \name, 4 * \words
\name:
    .space 4 * \words
.endm
    mailbox_field mailbox_entry, 1
    mailbox_field mailbox_arguments, 4
    mailbox_field mailbox_finished, 1
    mailbox_field result_count, 1
    mailbox_field results, 2000
