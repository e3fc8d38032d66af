ENTRY(_start)

MEMORY {
    rom : ORIGIN = 0x08000000, LENGTH = 128K
    iwram : ORIGIN = 0x03000000, LENGTH = 28K /* the stacks have the rest */
}

SECTIONS {
    .text : { KEEP(*(.header)) *(.text .text.* .glue_7 .glue_7t .v4_bx) } > rom
    .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > rom
    .data : { *(.data .data.*) } > iwram
    .bss : { __bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(4); __bss_end = .; } > iwram
    /DISCARD/ : { *(.ARM.exidx*) }
}

ASSERT(SIZEOF(.data) == 0, "start.s copies no initial values: set the variable in code")
