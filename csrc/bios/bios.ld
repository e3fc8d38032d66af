MEMORY { bios (rx) : ORIGIN = 0, LENGTH = 16K }
ENTRY(vectors)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > bios
    .data : { *(.data* .bss* COMMON) }
    ASSERT(SIZEOF(.data) == 0, "the BIOS has no RAM of its own for variables")
}
