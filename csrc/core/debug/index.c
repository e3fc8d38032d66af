#include "core/debug/index.h"

#include <stdlib.h>

/* Each class holds ranges up to 16 times as long as the one before, from 4 bytes on. */
static u64 class_span(u64 size_class) {
    return (u64)4 << 4 * size_class;
}

static u64 make_key(u64 size_class, u32 start) {
    return size_class << 32 | start;
}

static u64 key_of_range(u32 first, u32 last) {
    unsigned size_class = 0;
    while (last - first >= class_span(size_class))
        size_class++;
    return make_key(size_class, first);
}

/* The first position, from `low` on, whose key is not below `key`. */
static u32 lower_bound(const WatchIndex *index, u32 low, u64 key) {
    u32 high = index->count;
    while (low < high) {
        u32 middle = low + (high - low) / 2;
        if (index->entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool index_add(WatchIndex *index, u32 first, u32 last, GbaWatch *watch) {
    if (index->count == index->capacity) {
        u32 capacity = MAX(4, 2 * index->capacity);
        IndexEntry *entries = realloc(index->entries, capacity * sizeof *entries);
        if (!entries)
            return false;
        index->entries = entries;
        index->capacity = capacity;
    }
    index->lowest = index->count ? MIN(index->lowest, first) : first;
    index->highest = index->count ? MAX(index->highest, last) : last;
    u64 key = key_of_range(first, last);
    u32 position = lower_bound(index, 0, key + 1);
    IndexEntry *entry = &index->entries[position];
    memmove(entry + 1, entry, (index->count++ - position) * sizeof *entry);
    *entry = (IndexEntry){key, last, watch};
    return true;
}

void index_remove(WatchIndex *index, u32 first, u32 last, const GbaWatch *watch) {
    u32 position = lower_bound(index, 0, key_of_range(first, last));
    while (index->entries[position].watch != watch)
        position++;
    IndexEntry *entry = &index->entries[position];
    memmove(entry, entry + 1, (--index->count - position) * sizeof *entry);
}

GbaWatch *index_next(const WatchIndex *index, u32 first, u32 last, u32 *cursor) {
    if (last < index->lowest || first > index->highest)
        return NULL;
    while (*cursor < index->count) {
        const IndexEntry *entry = &index->entries[*cursor];
        u64 size_class = entry->key >> 32;
        u64 span = class_span(size_class);
        u32 start = (u32)entry->key;
        if (start > last)
            *cursor = lower_bound(index, *cursor, make_key(size_class + 1, 0));
        else if (start + span <= first)
            *cursor = lower_bound(index, *cursor, make_key(size_class, (u32)(first - span + 1)));
        else if (++*cursor, entry->last >= first)
            return entry->watch;
    }
    return NULL;
}
