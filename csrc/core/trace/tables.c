#include "core/trace/tables.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1024 };

void table_append(GbaTable *table, const u64 *cells, size_t count) {
    if (table->count + count > table->capacity) {
        size_t capacity = MAX(2 * table->capacity, table->count + count + FIRST_CAPACITY);
        u64 *grown = realloc(table->cells, capacity * sizeof *grown);
        if (!grown) {
            table->failed = true;
            return;
        }
        table->cells = grown;
        table->capacity = capacity;
    }
    if (count)
        memcpy(table->cells + table->count, cells, count * sizeof *cells);
    table->count += count;
}

bool hash_grow(HashTable *table) {
    size_t size = table->slots ? table->mask + 1 : 0, capacity = MAX(2 * size, FIRST_CAPACITY);
    HashTable grown = {calloc(capacity, sizeof(HashSlot)), capacity - 1, table->used};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < size; i++)
        if (table->slots[i].value)
            *hash_probe(&grown, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = grown;
    return true;
}
