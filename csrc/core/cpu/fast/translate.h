/* From opcodes to ops. */
#ifndef CORE_CPU_FAST_TRANSLATE_H
#define CORE_CPU_FAST_TRANSLATE_H

#include "core/cpu/fast/op.h"
#include "core/cpu/fast/timing.h"

/* A page of guest code. */
typedef struct {
    const u8 *memory; /* the whole region */
    u32 size;         /* of the region */
    u32 start;        /* of the page, in the region */
    u32 base;         /* the region's address */
    const CodeTiming *timing;
    bool reads_watched;  /* in an image: even a literal must be read through the bus */
    const u8 *ram_marks; /* in RAM: these say so for each word */
    const Gba *debugged; /* the machine whose execution watches apply, or NULL */
} CodeSource;

static inline unsigned source_opcode_size(const CodeSource *source) {
    return source->timing->size;
}

/* Without the op that ends the page. */
static inline unsigned source_op_count(const CodeSource *source) {
    return CODE_PAGE_SIZE / source_opcode_size(source);
}

/* Of the page at this offset from the source's. In a mirror it is wrong, and jumps go aside. */
u8 source_page_slot(const CodeSource *source, u32 offset);
/* The instruction at this index. Outside the region it is undefined. */
Instruction source_instruction(const CodeSource *source, unsigned index);

/* An op with no instruction yet. The one past the page's last ends the page. */
Op blank_op(const CodeTiming *timing, unsigned index);
/* Fills in the op that has this index, as if it stood alone. */
void translate(const CodeSource *source, unsigned index, Op *op);

/* Makes the most of the translated ops from `first` to before `end`, given the one at `end`. */
void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end);

#endif
