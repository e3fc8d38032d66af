#include "core/trace/calls.h"

#include <stdlib.h>

#include "core/debug/watch.h"

enum {
    MOST_NODES = 1 << 18, /* from then on, new functions hang from the root */
    /* Without symbols, a function that leaps this far within its first bytes is a linker's veneer.
     */
    SHORTEST_LEAP = 256,
};

bool calls_init(Calls *calls) {
    calls->node_capacity = 256;
    calls->node_count = 1;
    calls->nodes = calloc(calls->node_capacity, sizeof *calls->nodes);
    calls->top = calls->frames;
    return calls->nodes;
}

void calls_free(Calls *calls) {
    free(calls->nodes);
    free(calls->children.slots);
}

static u32 child_of(Calls *calls, u32 parent, u32 function) {
    if (calls->nodes[parent].function == function)
        return parent;
    u64 key = (u64)parent << 32 | function;
    if (UNLIKELY(calls->node_count >= MOST_NODES) && !hash_probe(&calls->children, key)->value)
        key = function, parent = 0;
    u64 *child = hash_value(&calls->children, key);
    if (LIKELY(child && *child))
        return (u32)*child;
    if (child && calls->node_count == calls->node_capacity) {
        CallNode *grown = realloc(calls->nodes, 2 * calls->node_capacity * sizeof *grown);
        if (grown) {
            calls->nodes = grown;
            calls->node_capacity *= 2;
        }
    }
    if (!child || calls->node_count == calls->node_capacity) {
        calls->failed = true;
        return 0;
    }
    calls->nodes[calls->node_count] = (CallNode){.parent = parent, .function = function};
    return (u32)(*child = calls->node_count++);
}

/* An interrupt hangs from the root, so that its time is not that of what it interrupted. */
static void push(Calls *calls, CallFrame frame, bool counts) {
    frame.node =
        child_of(calls, frame.entry == ENTERED_BY_INTERRUPT ? 0 : calls->top->node, frame.function);
    calls->nodes[frame.node].calls += counts;
    if (calls->top == &calls->frames[DEEPEST_CALL - 1]) { /* forget the outer half */
        calls->top -= DEEPEST_CALL / 2;
        memmove(calls->frames + 1, calls->frames + 1 + DEEPEST_CALL / 2,
                (DEEPEST_CALL / 2 - 1) * sizeof frame);
    }
    *++calls->top = frame;
}

static void push_unseen(Calls *calls, u32 function) {
    push(calls, (CallFrame){.function = function, .entry = ENTERED_UNSEEN, .bank = BANK_NONE},
         false);
}

/* Pops a frame, with those that jumped to it. The root's frame is never left on top. */
static void leave(Calls *calls, CallFrame *frame) {
    while (frame->entry == ENTERED_BY_JUMP && frame > calls->frames + 1)
        frame--;
    calls->top = frame - 1;
    if (calls->top == calls->frames)
        push_unseen(calls, GBA_FUNCTION_UNKNOWN);
}

void calls_restart(Calls *calls, const GbaActivation *stack, size_t depth) {
    calls->top = calls->frames;
    if (!depth)
        push_unseen(calls, GBA_FUNCTION_UNKNOWN);
    for (size_t i = 0; i < depth; i++) {
        Entry entry = !stack[i].returns_to                          ? ENTERED_UNSEEN
                      : stack[i].function == GBA_FUNCTION_INTERRUPT ? ENTERED_BY_INTERRUPT
                                                                    : ENTERED_BY_CALL;
        push(calls,
             (CallFrame){.function = stack[i].function,
                         .returns_to = stack[i].returns_to,
                         .sp = stack[i].sp,
                         .bank = (u8)(stack[i].sp ? bank_of(stack[i].mode) : BANK_NONE),
                         .entry = (u8)entry},
             false);
    }
}

void calls_interrupt(Calls *calls, const Step *interrupt) {
    push(calls,
         (CallFrame){.function = GBA_FUNCTION_INTERRUPT,
                     .returns_to = interrupt->address & ~1u,
                     .sp = interrupt->sp,
                     .bank = (u8)bank_of(interrupt->mode),
                     .entry = ENTERED_BY_INTERRUPT},
         true);
    calls->bank = BANK_IRQ;
}

/* A deeper call of a recursive function, or a handler, can come by the same address. */
ALWAYS_INLINE bool returns_from(const CallFrame *frame, const Step *jump, unsigned bank) {
    if (LIKELY((jump->target & ~1u) != frame->returns_to) || frame->entry == ENTERED_UNSEEN)
        return false;
    if (frame->entry == ENTERED_BY_INTERRUPT && frame->bank != BANK_NONE)
        return bank == frame->bank && jump->sp == frame->sp;
    return bank != frame->bank || jump->sp >= frame->sp;
}

/* As after longjmp: the stack pointer has risen above where a call was made. */
static void leave_abandoned(Calls *calls, const Step *jump, unsigned bank) {
    CallFrame *outermost = calls->top;
    for (CallFrame *frame = calls->top; frame > calls->frames; frame--) {
        if (frame->bank != bank && frame->entry != ENTERED_UNSEEN)
            continue;
        if (frame->entry == ENTERED_UNSEEN || frame->sp > jump->sp)
            break;
        outermost = frame;
    }
    leave(calls, outermost);
}

static void push_tail(Calls *calls, u32 function) {
    /* Functions that jump to each other in a ring do not pile up. */
    for (CallFrame *frame = calls->top; frame->entry == ENTERED_BY_JUMP;) {
        if ((--frame)->function == function) {
            calls->top = frame;
            calls->nodes[frame->node].calls++;
            return;
        }
    }
    CallFrame frame = *calls->top;
    frame.function = frame.start = function;
    if (frame.entry == ENTERED_BY_INTERRUPT || frame.entry == ENTERED_UNSEEN)
        frame.returns_to = 1, frame.bank = BANK_NONE; /* no jump leads there */
    frame.entry = ENTERED_BY_JUMP;
    push(calls, frame, true);
}

static bool is_call_stub(Gba *gba, u32 place) {
    enum { BX_MASK = 0xFF87, BX = 0x4700, BX_LR = 0x4770 };
    u32 opcode = debug_peek(gba, place, 2);
    return (opcode & BX_MASK) == BX && opcode < BX_LR;
}

static void call(Calls *calls, Gba *gba, const Step *jump, u32 function) {
    u32 place = trace_place(jump->target), from = jump->address & ~1u;
    bool is_swi = jump->target == VECTOR_SWI;
    if (is_swi)
        function = GBA_FUNCTION_BIOS_CALL + debug_peek(gba, from + (jump->address & 1 ? 0 : 2), 1);
    else if (place < GBA_BIOS_SIZE || (function == calls->top->function && place != function))
        return; /* a routine of the BIOS is part of its call, and Thumb has BL for long jumps too */
    /* Nothing that is to return would call on without saving its link. So that was a long jump. */
    CallFrame *top = calls->top;
    if (!function && top->entry <= ENTERED_BY_JUMP && jump->address & 1 && top->sp == jump->sp &&
        top->bank == calls->bank)
        leave(calls, top);
    bool is_stub = !function && jump->target & 1 && is_call_stub(gba, place);
    push(calls,
         (CallFrame){.function = is_stub    ? calls->top->function
                                 : function ? function
                                            : place,
                     .start = jump->target,
                     .returns_to = jump->lr & ~1u,
                     .sp = jump->sp,
                     .bank = (u8)(is_swi ? BANK_NONE : calls->bank),
                     .entry = is_stub ? ENTERED_BY_STUB : ENTERED_BY_CALL},
         !is_stub);
}

void calls_jump(Calls *calls, Gba *gba, const Step *jump, u32 function) {
    unsigned bank = bank_of(jump->mode);
    bool changes_bank = bank != calls->bank;
    calls->bank = (u8)bank;
    CallFrame *top = calls->top;
    if (top->entry == ENTERED_BY_STUB) {
        leave(calls, top);
        call(calls, gba, jump, function);
        return;
    }
    if (jump_links(jump) && (jump->address >= GBA_BIOS_SIZE || !changes_bank || bank == BANK_IRQ)) {
        call(calls, gba, jump, function);
        return;
    }
    if (returns_from(top, jump, bank)) {
        leave(calls, top);
        return;
    }
    /* The return from an exception ends all that its handler has left unfinished. */
    for (CallFrame *frame = top; UNLIKELY(changes_bank) && --frame > calls->frames;) {
        if (returns_from(frame, jump, bank)) {
            leave(calls, frame);
            return;
        }
    }
    if (UNLIKELY(jump->sp > top->sp) && bank == top->bank) {
        leave_abandoned(calls, jump, bank);
    } else if (!function && (jump->address | 1) - (top->start | 1) < VENEER_SIZE) {
        u32 place = trace_place(jump->target);
        if (place >= GBA_BIOS_SIZE &&
            place - trace_place(top->start) + SHORTEST_LEAP > 2 * SHORTEST_LEAP)
            push_tail(calls, place);
    }
}

void calls_cross_into(Calls *calls, u32 function, u32 place) {
    /* In its middle, it is being returned to. */
    for (CallFrame *frame = calls->top; place != function && frame > calls->frames; frame--) {
        if (frame->function == function) {
            calls->top = frame;
            return;
        }
        if (frame->entry == ENTERED_BY_INTERRUPT)
            break;
    }
    bool is_lost = calls->top->entry == ENTERED_UNSEEN;
    if (is_lost && (place != function || calls->top->function == GBA_FUNCTION_UNKNOWN)) {
        calls->top--;
        push_unseen(calls, function);
        calls->nodes[calls->top->node].calls += place == function;
    } else {
        push_tail(calls, function);
        calls->nodes[calls->top->node].calls -= place != function;
    }
}
