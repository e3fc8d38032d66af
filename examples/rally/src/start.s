@ The cartridge header, and the code that prepares RAM for C.

    .section .header, "ax"
    .arm
    .global start
start:
    b       prepare
    .space  156                 @ a real GBA wants a logo here, which gbafix adds
    .ascii  "RALLY\0\0\0\0\0\0\0"
    .ascii  "0000", "00"        @ game code and maker
    .byte   0x96
    .space  10
    .byte   0xAD                @ checksum
    .space  2

prepare:
    ldr     r0, =__data_load
    ldr     r1, =__data_start
    ldr     r2, =__data_end
1:  cmp     r1, r2
    ldrlo   r3, [r0], #4
    strlo   r3, [r1], #4
    blo     1b

    ldr     r2, =__bss_end
    mov     r3, #0
2:  cmp     r1, r2
    strlo   r3, [r1], #4
    blo     2b

    ldr     r0, =main
    bx      r0
