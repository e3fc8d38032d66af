/* From opcodes to ops. */
#ifndef CORE_CPU_FAST_TRANSLATE_H
#define CORE_CPU_FAST_TRANSLATE_H

#include "core/cpu/fast/op.h"

/* A page of guest code. */
typedef struct {
    const u8 *memory; /* the whole region */
    u32 size;         /* of the region */
    u32 start;        /* of the page, in the region */
    u32 base;         /* the region's address */
    bool thumb;
    bool constant;       /* its words can be read once and for all */
    const Gba *debugged; /* the machine whose execution watches apply, or NULL */
} CodeSource;

static inline unsigned source_opcode_size(const CodeSource *source) {
    return source->thumb ? 2 : 4;
}

/* Without the op that ends the page. */
static inline unsigned source_op_count(const CodeSource *source) {
    return CODE_PAGE_SIZE / source_opcode_size(source);
}

/* The instruction at this index. Outside the region it is undefined. */
Instruction source_instruction(const CodeSource *source, unsigned index);

/* Fills in the op that has this index, as if it stood alone. */
void translate(const CodeSource *source, unsigned index, Op *op);

/* No op after this one can run without a jump to it. */
static inline bool op_ends_block(const Op *op) {
    return op->plain <= KIND_PAGE_END || (op->plain >= KIND_BRANCH && op->condition == IF_ALWAYS);
}

static inline bool op_stores(const Op *op) {
    return (op->plain >= KIND_STRB_OFFSET && op->plain <= KIND_STR_ANY) || op->plain == KIND_STM;
}

/* Makes the most of the translated ops from `first` to before `end`, given the one at `end`. */
void optimize(const CodeSource *source, Op *ops, unsigned first, unsigned end);

#endif
