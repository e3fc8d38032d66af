ENTRY(start)

MEMORY {
    ROM (rx) : ORIGIN = 0x08000000, LENGTH = 32M
    IWRAM (rw) : ORIGIN = 0x03000000, LENGTH = 32K
}

SECTIONS {
    .text : { KEEP(*(.header)) *(.text*) *(.rodata*) . = ALIGN(4); } > ROM
    .data : { __data_start = .; *(.data*) . = ALIGN(4); __data_end = .; } > IWRAM AT > ROM
    .bss (NOLOAD) : { *(.bss*) . = ALIGN(4); __bss_end = .; } > IWRAM
    __data_load = LOADADDR(.data);
}
