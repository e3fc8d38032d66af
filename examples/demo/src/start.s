@ The cartridge header, the start-up code, the interrupt handler and the BIOS calls.

    .syntax unified

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    .section .header, "ax"
    .arm
function _start
    b       boot
    .space  156                     @ a console wants its maker's logo here; emulators do not
    .ascii  "AFTERGLOW\0\0\0"       @ title
    .ascii  "DEMO"                  @ game code
    .ascii  "00"                    @ maker
    .byte   0x96                    @ fixed
    .space  10                      @ unit, device, reserved, version
    .byte   0x21                    @ minus 0x19, minus the bytes from the title to here
    .space  2
    .size   _start, . - _start

    @ Emulators and flash cartridges find the kind of save chip by this string.
    .asciz  "SRAM_V113"
    .balign 4

@ The BIOS has set up the stacks. No variable has an initial value, so there is none to copy.
function boot
    ldr     r0, =__bss_start
    ldr     r1, =__bss_end
    mov     r2, #0
1:  cmp     r0, r1
    strlo   r2, [r0], #4
    blo     1b
    ldr     r0, =0x03007FFC         @ where the BIOS looks for the handler
    adr     r1, irq_handler
    str     r1, [r0]
    ldr     r0, =main
    bx      r0
    .pool
    .size   boot, . - boot

@ Acknowledges the interrupt to the hardware, and to VBlankIntrWait.
function irq_handler
    mov     r0, #0x04000000
    add     r1, r0, #0x200
    ldrh    r2, [r1, #2]            @ IF
    strh    r2, [r1, #2]
    ldrh    r3, [r0, #-8]           @ a mirror of the BIOS's flags at 0x03007FF8
    orr     r3, r3, r2
    strh    r3, [r0, #-8]
    bx      lr
    .size   irq_handler, . - irq_handler

    .thumb
function VBlankIntrWait
    svc     0x05
    bx      lr
    .size   VBlankIntrWait, . - VBlankIntrWait

function CpuFastSet
    svc     0x0C
    bx      lr
    .size   CpuFastSet, . - CpuFastSet
