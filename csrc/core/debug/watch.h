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

/* memory.c */

/* The same place outside any mirror. */
u32 debug_canonical(const Gba *gba, u32 address);
/* 1, 2 or 4 bytes, as a debugger sees them; 0 where there is no memory. */
u32 debug_peek(Gba *gba, u32 address, unsigned size);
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

/* call.c */

/* Whether running at `address` means that the function of a host's call has returned. */
bool call_returns_at(Gba *gba, u32 address);

#endif
