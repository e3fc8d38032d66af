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
    bool reads_watched;  /* ROM or BIOS: a watch covers it, so even literals must use the bus */
    const u8 *ram_marks; /* RAM: the marks, which say that for each word */
    const Gba *debugged; /* the machine whose execution watches apply, or NULL */
    bool checks_stack;   /* a watch of faults is armed, so what lowers sp must look where to */
    bool is_rewritten;   /* so often that its ops would not last until they are found to be hot */
} CodeSource;

static inline unsigned source_opcode_size(const CodeSource *source) {
    return source->timing->size;
}

/* Without the op that ends the page. */
static inline unsigned source_op_count(const CodeSource *source) {
    return CODE_PAGE_SIZE / source_opcode_size(source);
}

/* The code_page_slot of the address at this offset from the page's start. For code that runs in a
 * mirror it is the wrong slot, which only sends the jump to the slow path. */
u8 source_page_slot(const CodeSource *source, u32 offset);
/* The instruction at this index. Outside the region it is undefined. */
Instruction source_instruction(const CodeSource *source, unsigned index);

/* An op with no instruction yet. The one past the page's last ends the page. */
Op blank_op(const CodeTiming *timing, unsigned index);
/* Fills in the op that has this index, as if it stood alone. */
void translate(const CodeSource *source, unsigned index, Op *op);

/* Chooses the handlers of the ops from `first` to before `end`. The one at `end` must be finished.
 */
void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end);

#endif
