/* A shadow of every register and byte of memory, which says where its bits came from and whether
 * they were ever written. An exact tracer carries it along, for origins or for the fault of
 * uninitialised memory (docs/origins.md). */
#ifndef CORE_SHADOW_SHADOW_H
#define CORE_SHADOW_SHADOW_H

#include "core/cpu/stages.h"

/* Where a byte began, and the stores that have carried it since. All zeros is an unknown one. */
typedef struct {
    u32 source; /* a GbaOriginKind above an address: see tag_new */
    u32 path;   /* the latest Hop, or 0 */
} Tag;

enum { TAG_KIND_SHIFT = 28 };

/* `address` is the one that was read, or that of the instruction that computed the byte. */
static inline Tag tag_new(GbaOriginKind kind, u32 address) {
    return (Tag){(u32)kind << TAG_KIND_SHIFT | address % (1u << TAG_KIND_SHIFT), 0};
}

static inline GbaOriginKind tag_kind(Tag tag) {
    return (GbaOriginKind)(tag.source >> TAG_KIND_SHIFT);
}

static inline u32 tag_address(Tag tag) {
    return tag.source % (1u << TAG_KIND_SHIFT);
}

/* Bits that nothing has written. */
typedef struct {
    u32 bits;
    u32 blame; /* the address at which one of them was first read, perhaps with BLAME_STACK */
} Unset;

enum { BLAME_STACK = 1 << 28 };

/* The shadow of a register, or of a word on its way. */
typedef struct {
    u32 tagged;  /* the bits that come from `lanes` */
    u32 made_by; /* the instruction that made the others */
    Unset unset;
    u32 skew;     /* lane n begins at bit 8 * n + skew, so that a shift loses nothing */
    bool literal; /* it is from a literal pool, and so is a mask if it meets another value */
    Tag lanes[4];
} Value;

/* A store on a byte's way. The bytes of one copy share it, so its address is relative. */
typedef struct {
    u32 parent;
    u32 distance; /* from the tag's address to where the byte was stored */
    u32 pc, caller, frame;
    u32 began;  /* without a parent: the tag's first address, which this hop may have replaced */
    u32 stream; /* r0 of the BIOS call, in the ROM if it is known to come from there */
    u8 master, call;
    u8 depth, follows_gap; /* hops before it were dropped */
} Hop;

enum { RECENT_HOPS = 1024, NO_CALL = 0xFF, MOST_CALLS = 8 };

typedef struct {
    Hop *hops; /* parents come first, and hop 0 is none */
    u32 count, capacity;
    struct {
        Hop wanted;
        u32 path;
    } recent[RECENT_HOPS];
} Paths;

/* A BIOS call that may be under way. */
typedef struct {
    u32 number, caller, stream;
    u32 sp; /* the supervisor's, before it */
} BiosCall;

/* The palette, OAM, VRAM and work RAM, as they lie in Hardware. */
enum {
    FIRST_RAM_CELL = GBA_PALETTE_SIZE + GBA_OAM_SIZE + GBA_VRAM_SIZE,
    CELLS = FIRST_RAM_CELL + RAM_SIZE,
    NO_CELL = CELLS,
    /* r0-r15, then FIQ's r8-r12, then each bank's sp and lr, then the word that DMA holds. */
    FIRST_FIQ_VALUE = 16,
    FIRST_BANKED_VALUE = FIRST_FIQ_VALUE + HIGH_COUNT,
    DMA_VALUE = FIRST_BANKED_VALUE + 2 * BANK_COUNT,
    VALUES,
};

typedef enum { FOR_ORIGINS, FOR_FAULTS } Purpose;

typedef struct Shadow {
    GbaTracer tracer;
    Gba *gba;
    Purpose purpose;
    unsigned users;
    struct Shadow *aside; /* a copy from before a lookahead, which leads to those further out */
    unsigned depth;       /* of that lookahead, in such a copy */

    /* What it knows, from here to the end. */
    Value values[VALUES];
    Unset flags; /* NZCV, from bit 3 down */
    /* The latest instruction, while it has accesses to come. */
    u32 pc, bank, registers_left;
    bool transfers, writes_back;
    u32 sp_before, sp_after; /* they differ if it pops */

    BiosCall calls[MOST_CALLS];
    unsigned call_count;
    struct {
        u32 low, high;
    } stacks[BANK_COUNT]; /* as far as each has been seen to reach */
    Paths paths;

    /* By cell. `seen` is what the guest last left there: if memory differs, the host wrote it. */
    u8 seen[CELLS], tagged[CELLS], unset[CELLS];
    Tag tags[CELLS];
    u32 blames[CELLS];
} Shadow;

ALWAYS_INLINE Value *shadow_register(Shadow *shadow, unsigned bank, unsigned index) {
    if (LIKELY(index < FIRST_HIGH) || index == PC)
        return &shadow->values[index];
    if (index >= SP)
        return &shadow->values[FIRST_BANKED_VALUE + 2 * bank + index - SP];
    return &shadow->values[bank == BANK_FIQ ? FIRST_FIQ_VALUE + index - FIRST_HIGH : index];
}

ALWAYS_INLINE void value_set_computed(Value *value, u32 pc, Unset unset) {
    value->tagged = 0;
    value->made_by = pc;
    value->unset = unset;
    value->literal = false;
}

/* tracer.c */

Shadow *shadow_find(Gba *gba, Purpose purpose);
/* NULL when memory runs out. */
Shadow *shadow_add(Gba *gba, Purpose purpose);

/* values.c */

/* The tag of the eight bits from `position` up. `tagged` gets those of them that it is true of. */
Tag value_pick(const Value *value, unsigned position, u32 *tagged);
void value_shift(Value *value, Shift shift, unsigned amount);
/* An instruction of FORM_ALU that is about to execute. */
void shadow_compute(Shadow *shadow, const Instruction *instruction);

/* cells.c */

u32 shadow_cell(u32 address);
/* Whether the guest made what a cell holds. */
bool shadow_is_current(const Shadow *shadow, u32 cell);
void shadow_forget_memory(Shadow *shadow);
void shadow_load(Shadow *shadow, const Step *read, Value *value);
/* A push only parks a register, and is no hop. */
void shadow_store(Shadow *shadow, const Step *write, const Value *value, bool pushes);

/* paths.c */

bool paths_init(Paths *paths);
/* For the hops of one store. It may renumber all paths. False when memory runs out. */
bool paths_make_room(Shadow *shadow);
/* A hop with what all bytes of a store have in common. */
Hop paths_hop_now(Shadow *shadow, unsigned master);
Tag paths_extend(Paths *paths, Tag tag, const Hop *now, u32 address);
void paths_note_call(Shadow *shadow, unsigned number);

/* uninitialised.c */

/* Reports the bits, if there are any, and from then on takes them as written. */
void unset_report(Shadow *shadow, GbaCause cause, Unset *unset);
/* False if the instruction's result is as arbitrary as its condition, and is no fault yet. */
bool unset_check_condition(Shadow *shadow, const Instruction *instruction);
void unset_check_port(Shadow *shadow, const Step *write, Unset unset);
/* The unset bits of an ALU instruction's result. It sets those of the flags. */
Unset unset_compute(Shadow *shadow, const Instruction *instruction);
Unset unset_multiply(Shadow *shadow, const Instruction *instruction);
void unset_move_stack(Shadow *shadow, u32 from, u32 to);

#endif
