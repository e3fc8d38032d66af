/* Finds the watches whose ranges overlap another: of addresses, BIOS call numbers or scanlines.
 *
 * Entries are sorted by size class, then by start. Within a class no range is longer than the
 * class's span, so one binary search finds the first that can overlap, however many there are. */
#ifndef CORE_DEBUG_INDEX_H
#define CORE_DEBUG_INDEX_H

#include "core/debug/debug.h"

typedef struct IndexEntry {
    u64 key; /* the size class above the start */
    u32 last;
    GbaWatch *watch;
} IndexEntry;

/* Ranges include `last`. Watches of equal ranges are found in the order in which they came. */
bool index_add(WatchIndex *index, u32 first, u32 last, GbaWatch *watch);
void index_remove(WatchIndex *index, u32 first, u32 last, const GbaWatch *watch);

/* The next watch that overlaps the range, or NULL. `*cursor` starts at 0. */
GbaWatch *index_next(const WatchIndex *index, u32 first, u32 last, u32 *cursor);

#endif
