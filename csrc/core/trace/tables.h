/* Where tracers keep what they find: growing tables, and a hash table of numbers. */
#ifndef CORE_TRACE_TABLES_H
#define CORE_TRACE_TABLES_H

#include "core/base.h"

void table_append(GbaTable *table, const u64 *cells, size_t count);

#define TABLE_ADD_ROW(table, ...)                                                                  \
    table_append(table, (const u64[]){__VA_ARGS__}, sizeof(u64[]){__VA_ARGS__} / sizeof(u64))

static inline void table_copy(GbaTable *to, const GbaTable *from) {
    table_append(to, from->cells, from->count);
    to->failed |= from->failed;
}

typedef struct {
    u64 key, value; /* a value of 0 marks a free slot */
} HashSlot;

/* All zeros is an empty one. */
typedef struct {
    HashSlot *slots;
    size_t mask, used;
} HashTable;

/* False when memory runs out. */
bool hash_grow(HashTable *table);

/* The key's slot, or the free one where it belongs. */
ALWAYS_INLINE HashSlot *hash_probe(const HashTable *table, u64 key) {
    size_t index = (size_t)(key * 0x9E3779B97F4A7C15u >> 36) & table->mask;
    while (UNLIKELY(table->slots[index].key != key) && table->slots[index].value)
        index = (index + 1) & table->mask;
    return &table->slots[index];
}

/* The key's value, which the caller must set if it is 0. NULL when memory runs out. */
ALWAYS_INLINE u64 *hash_value(HashTable *table, u64 key) {
    if (UNLIKELY(4 * table->used >= table->mask) && !hash_grow(table))
        return NULL;
    HashSlot *slot = hash_probe(table, key);
    if (UNLIKELY(!slot->value)) {
        slot->key = key;
        table->used++;
    }
    return &slot->value;
}

#endif
