/* The fields of a state file. Each is the length of its name (1 byte), the name, the width of an
 * element (1 byte), the number of elements (4 bytes) and the elements. */
#include "core/state/walk.h"

#include <stdio.h>

#include "core/state/fields.h"

enum {
    NAME_LIMIT = 96,
    DEPTH_LIMIT = 8,
    FIELD_LIMIT = 8192, /* bounds the search for a field that is out of order */
    FIELD_OVERHEAD = 6,
};

typedef struct {
    const u8 *name, *data;
    size_t name_size, width, count;
    size_t end; /* the next field's offset */
} Field;

struct StateWalk {
    bool loading, output;
    u8 *to;
    const u8 *from;
    size_t size;     /* of `from` */
    size_t position; /* the bytes written, or where the next field is likely to be */
    char *fault;

    char name[NAME_LIMIT];
    size_t prefix_sizes[DEPTH_LIMIT];
    unsigned depth;
};

/* Puts `text` after the current prefix, and returns the whole length. */
static size_t complete_name(StateWalk *walk, const char *text) {
    size_t start = walk->prefix_sizes[walk->depth];
    size_t size = MIN(strlen(text), NAME_LIMIT - 1 - start);
    memcpy(walk->name + start, text, size);
    walk->name[start + size] = '\0';
    return start + size;
}

void walk_enter(StateWalk *walk, const char *name, int index) {
    char prefix[NAME_LIMIT];
    if (index < 0)
        snprintf(prefix, sizeof prefix, "%s.", name);
    else
        snprintf(prefix, sizeof prefix, "%s%d.", name, index);
    size_t size = complete_name(walk, prefix);
    walk->prefix_sizes[++walk->depth] = size;
}

void walk_leave(StateWalk *walk) {
    walk->depth--;
}

bool walk_includes_output(const StateWalk *walk) {
    return walk->output;
}

/* The first fault is the one reported. */
static void refuse(StateWalk *walk, const char *reason) {
    if (!walk->fault[0])
        snprintf(walk->fault, GBA_FAULT_SIZE, "the field %s %s", walk->name, reason);
}

void walk_require(StateWalk *walk, bool valid, const char *name) {
    if (valid || !walk->loading)
        return;
    complete_name(walk, name);
    refuse(walk, "has an impossible value");
}

/* False unless a whole field lies at `offset`. */
static bool parse_field(const u8 *from, size_t size, size_t offset, Field *field) {
    size_t left = size - offset;
    if (left < FIELD_OVERHEAD || left - FIELD_OVERHEAD < from[offset])
        return false;
    field->name_size = from[offset];
    field->name = from + offset + 1;
    field->width = field->name[field->name_size];
    field->count = load32(field->name + field->name_size + 1);
    field->data = from + offset + FIELD_OVERHEAD + field->name_size;
    u64 data_size = (u64)field->width * field->count;
    field->end = (size_t)(field->data - from) + (size_t)data_size;
    return data_size <= left - FIELD_OVERHEAD - field->name_size;
}

/* Starts after the last field found and wraps round, so a file in our order is read in one pass. */
static bool find_field(StateWalk *walk, size_t name_size, Field *field) {
    size_t offset = walk->position;
    do {
        if (!parse_field(walk->from, walk->size, offset, field))
            return false;
        offset = field->end == walk->size ? 0 : field->end;
        if (field->name_size == name_size && memcmp(field->name, walk->name, name_size) == 0) {
            walk->position = offset;
            return true;
        }
    } while (offset != walk->position);
    return false;
}

void walk_field(StateWalk *walk, const char *name, void *data, size_t width, size_t count) {
    size_t name_size = complete_name(walk, name);
    if (walk->loading) {
        Field field;
        if (!find_field(walk, name_size, &field))
            return;
        /* An array may have grown since the file was written. */
        if (field.width != width || field.count > count)
            refuse(walk, "has the wrong size");
        else
            memcpy(data, field.data, width * field.count);
        return;
    }
    if (walk->to) {
        u8 *to = walk->to + walk->position;
        to[0] = (u8)name_size;
        memcpy(to + 1, walk->name, name_size);
        to[1 + name_size] = (u8)width;
        store32(to + 2 + name_size, (u32)count);
        memcpy(to + FIELD_OVERHEAD + name_size, data, width * count);
    }
    walk->position += FIELD_OVERHEAD + name_size + width * count;
}

size_t fields_write(Hardware *hw, bool output, u8 *to) {
    StateWalk walk = {.output = output, .to = to};
    machine_walk(&walk, hw);
    return walk.position;
}

bool fields_read(Hardware *hw, const u8 *from, size_t size, char fault[GBA_FAULT_SIZE]) {
    Field field = {0};
    for (unsigned count = 0; field.end < size; count++) {
        if (count == FIELD_LIMIT || !parse_field(from, size, field.end, &field)) {
            snprintf(fault, GBA_FAULT_SIZE, "%s",
                     count == FIELD_LIMIT ? "it has too many fields" : "a field is cut short");
            return false;
        }
    }
    fault[0] = '\0';
    StateWalk walk = {.loading = true, .output = true, .from = from, .size = size, .fault = fault};
    machine_walk(&walk, hw);
    return !fault[0];
}
