MEMORY {
    rom : ORIGIN = 0x08000000, LENGTH = 32M
    ewram : ORIGIN = 0x02000000, LENGTH = 256K
    iwram : ORIGIN = 0x03000000, LENGTH = 28K /* the stacks are above */
}
ENTRY(start)

SECTIONS {
    .text : { KEEP(*(.header)) *(.text* .rodata* .glue_7* .v4_bx) . = ALIGN(4); } > rom

    .iwram : ALIGN(4) { __iwram_start = .; *(.iwram* .data*) . = ALIGN(4); __iwram_end = .; } > iwram AT > rom
    .bss (NOLOAD) : { *(.bss* COMMON) . = ALIGN(4); __bss_end = .; } > iwram
    __iwram_load = LOADADDR(.iwram);

    .ewram : ALIGN(4) { __ewram_start = .; *(.ewram) . = ALIGN(4); __ewram_end = .; } > ewram AT > rom
    .ewram_bss (NOLOAD) : { *(.ewram_bss) } > ewram
    __ewram_load = LOADADDR(.ewram);

    /* Never initialised by the program: the test writes it before the start. */
    .mailbox 0x0203E000 (NOLOAD) : { *(.mailbox) } > ewram

    /DISCARD/ : { *(.ARM.exidx*) }
}
