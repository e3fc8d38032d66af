MEMORY { bios (rx) : ORIGIN = 0, LENGTH = 16K }
ENTRY(vectors)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.multiboot*) } > bios
    .resume 0x3F00 : { KEEP(*(.resume)) } > bios
    .data : { *(.data* .bss* COMMON) }
    ASSERT(SIZEOF(.data) == 0, "the BIOS has no RAM of its own for variables")
}
