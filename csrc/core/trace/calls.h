/* Following calls and returns by the jumps alone, into a tree of who called whom. */
#ifndef CORE_TRACE_CALLS_H
#define CORE_TRACE_CALLS_H

#include "core/cpu/modes.h"
#include "core/trace/tables.h"
#include "core/trace/trace.h"

enum {
    DEEPEST_CALL = 1024,
    VENEER_SIZE = 12, /* of the code that a linker puts between a call and a far function */
};

/* A function as it was reached through its callers. Direct recursion stays in one node. */
typedef struct {
    u32 parent, function;
    u64 calls, cycles, least_cycles;
} CallNode;

typedef enum {
    ENTERED_BY_CALL,
    ENTERED_BY_STUB, /* the `bx` through which Thumb calls a pointer, which is part of the caller */
    ENTERED_BY_JUMP, /* a tail call: it returns to where the frame below it would */
    ENTERED_BY_INTERRUPT,
    ENTERED_UNSEEN, /* nothing is known of its caller */
} Entry;

typedef struct {
    u32 node, function;
    u32 start;          /* where it was entered */
    u32 returns_to, sp; /* the caller's */
    u8 bank, entry;
} CallFrame;

typedef struct {
    CallNode *nodes; /* the first is the root */
    u32 node_count, node_capacity;
    HashTable children; /* by parent << 32 | function */
    CallFrame frames[DEEPEST_CALL], *top;
    u8 bank; /* at the last jump */
    bool failed;
} Calls;

/* False when memory runs out. */
bool calls_init(Calls *calls);
void calls_free(Calls *calls);
/* Forgets the stack, and then takes on that of `depth` activations. */
void calls_restart(Calls *calls, const GbaActivation *stack, size_t depth);
void calls_interrupt(Calls *calls, const Step *interrupt);
/* `function` is the one that the symbols put at the target, or 0. */
void calls_jump(Calls *calls, Gba *gba, const Step *jump, u32 function);
/* Whether it sets the link register to the instruction after it. */
ALWAYS_INLINE bool jump_links(const Step *jump) {
    return (jump->lr & ~1u) == (jump->address & ~1u) + trace_opcode_size(jump->address);
}

/* Whether calls_jump would do nothing. `function` is the one that the symbols put at the jump. */
ALWAYS_INLINE bool calls_is_local(const Calls *calls, const Step *jump, u32 function) {
    const CallFrame *top = calls->top;
    return !((unsigned)jump_links(jump) | ((jump->target & ~1u) == top->returns_to) |
             (bank_of(jump->mode) != calls->bank) |
             ((jump->sp > top->sp) & (top->bank == calls->bank)) |
             (!function & ((jump->address | 1) - (top->start | 1) < VENEER_SIZE)));
}

/* Code of a known function is about to run at `place`, and the top frame is not its own. */
void calls_cross_into(Calls *calls, u32 function, u32 place);

#endif
