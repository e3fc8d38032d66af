@ Waiting for interrupts, and the calls that belong to no other subject.

#include "bios.inc"

@ The emulator logs a warning for each call number that BIOS code stores here.
    .equ UNIMPLEMENTED_CALL_PORT, 0x04FFF7F0
    .equ GBA_CHECKSUM, 0xBAAE187F

function vblank_intr_wait
    mov r0, #1
    mov r1, #1
@ r0: whether to discard flags that are already set. r1: the flags to wait for.
function intr_wait
    mov r12, #IO
    mov r3, #0
    cmp r0, #0
    bne 3f
    spend 5
    bl take_wait_flags
    bne 2f
1:  strb r3, [r12, #HALTCNT]
    bl take_wait_flags
    beq 1b
2:  spend 3                         @ the mGBA suite's timer tests measure from the wake to here
    b swi_return

3:  spend 1
    bl take_wait_flags
    b 1b

@ Moves the wanted flags from WAIT_FLAGS to r0, setting Z if there are none, and leaves IME set.
@ IME is clear meanwhile, or a flag that a handler adds could be lost.
take_wait_flags:
    spend 1
    strb r3, [r12, #IME]
    ldrh r2, [r12, #WAIT_FLAGS]
    ands r0, r1, r2
    bicne r2, r0
    strhne r2, [r12, #WAIT_FLAGS]
    mov r2, #1
    strb r2, [r12, #IME]
    bx lr

@ Programs compare the result with the GBA's to tell it from a DS (GBATEK), so it is not the sum of
@ this BIOS's own words. Costs 3 + 10 a word, as summing does.
function get_bios_checksum
    ldr r0, =GBA_CHECKSUM
    mov r1, #1
    mov r3, #4
    spend 7
1:  add r3, #4
    spend 5
    cmp r3, #0x4000
    bne 1b
    bx lr

function multi_boot
    b multiboot_call
    nop                             @ programs can see the addresses of the code that follows

@ Reads the call's number again, through the return address on the Supervisor stack.
function unimplemented
    mrs r12, cpsr
    msr cpsr_c, #MODE_SVC | PSR_NO_IRQ
    ldr r2, [sp, #12]
    msr cpsr_c, r12
    ldrb r2, [r2, #-2]
    ldr r12, =UNIMPLEMENTED_CALL_PORT
    strh r2, [r12]
    bx lr
