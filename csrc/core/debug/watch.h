/* What the files of this folder share. */
#ifndef CORE_DEBUG_WATCH_H
#define CORE_DEBUG_WATCH_H

#include "core/debug/index.h"
#include "core/machine.h"

struct GbaWatch {
    GbaTrigger trigger; /* its text is `text` */
    unsigned flags;
    void *owner;

    Gba *gba;        /* NULL unless it is armed */
    u32 first, last; /* what it is filed under in the index */
    /* Equals, on memory that changes without a write: it is tested on every line too. */
    bool polled;
    u32 polled_value;
    u64 *places;    /* Fault: a hash table of those at which it has fired, for GBA_FAULT_ONCE */
    Time astray_at; /* Crash: when the CPU was last seen running where there is no memory */

    u64 count;
    GbaEvent *events; /* a ring, which grows until it has `limit` events */
    u32 oldest, kept, capacity, limit;
    char text[];
};

static inline GbaWatch *next_watch(const Gba *gba, GbaTriggerKind kind, u32 first, u32 last,
                                   u32 *cursor) {
    return index_next(&gba->debugger.watches[kind], first, last, cursor);
}

static inline GbaWatch *next_watch_of_kind(const Gba *gba, GbaTriggerKind kind, u32 *cursor) {
    const WatchIndex *index = &gba->debugger.watches[kind];
    return *cursor < index->count ? index->entries[(*cursor)++].watch : NULL;
}

/* hits.c */

/* An event at the present time and pc, caused by a DMA channel or a GBA_SOURCE_*. */
GbaEvent event_now(Gba *gba, unsigned source);
void watch_hit(GbaWatch *watch, const GbaEvent *event);
void queue_forget(HitQueue *queue, const GbaWatch *watch);
void queue_clear(HitQueue *queue);

/* context.c */

enum {
    CONTEXT_AT_PC = 1 << 0,     /* the pc is r[PC], whatever the CPU's stage */
    CONTEXT_ALL_IWRAM = 1 << 1, /* with its code and variables, which outlives the machine then */
};

/* NULL when memory runs out. */
GbaContext *context_take(Gba *gba, unsigned flags);
/* The instruction at an address, in the CPU's present state. */
Instruction debug_instruction(Gba *gba, u32 address);

/* memory.c */

/* The same place outside any mirror. */
u32 debug_canonical(const Gba *gba, u32 address);
/* 1, 2 or 4 bytes, as a debugger sees them; 0 where there is no memory. */
u32 debug_peek(Gba *gba, u32 address, unsigned size);
u32 equals_value(const GbaWatch *watch);
bool equals_holds(const GbaWatch *watch, GbaEvent *event);
void equals_poll(GbaWatch *watch, unsigned source);

/* triggers.c */

void debug_schedule(Gba *gba);
void debug_on_log_line(Gba *gba, const GbaLogLine *line);

/* log.c */

/* `text` ends after `limit` bytes, or at a NUL before that. */
void log_print(Gba *gba, GbaLogLevel level, const void *text, size_t limit);
void log_free(Log *log);

/* nocash.c */

bool nocash_read(const Gba *gba, u32 address, u16 *value);
void nocash_write(Gba *gba, u32 address, u32 value);
void nocash_print_message(Gba *gba, u32 address, bool thumb);
/* Adds to the line that has not ended yet. */
void print_character(Gba *gba, char character);

/* agb_print.c */

void agb_print_flush(Gba *gba);
/* Whether the code at `address` is the cartridge's function that sends the text; if so, it does. */
bool agb_print_runs_at(Gba *gba, u32 address);

/* call.c */

enum {
    SWI_HALT = 0x02,
    SWI_STOP,
    SWI_INTR_WAIT,
    SWI_VBLANK_INTR_WAIT,
    SWI_CUSTOM_HALT = 0x27,
    SWI_AGB_PRINT = 0xFA, /* of a development kit's BIOS */
};

static inline bool is_waiting_call(unsigned number) {
    return (number >= SWI_HALT && number <= SWI_VBLANK_INTR_WAIT) || number == SWI_CUSTOM_HALT;
}

/* Whether running at `address` means that the function of a host's call has returned. */
bool call_returns_at(Gba *gba, u32 address);

#endif
