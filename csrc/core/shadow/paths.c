/* The paths that bytes have taken: chains of hops, which share their beginnings. A path has a
 * bounded length and hops that no tag leads to are collected, so memory is bounded too. */
#include <stdlib.h>

#include "core/shadow/shadow.h"
#include "core/trace/tables.h"

enum { FIRST_CAPACITY = 1 << 18, LONGEST_PATH = 8, HOPS_PER_STORE = 4 };

bool paths_init(Paths *paths) {
    paths->hops = calloc(FIRST_CAPACITY, sizeof *paths->hops);
    paths->capacity = FIRST_CAPACITY;
    paths->count = 1;
    return paths->hops != NULL;
}

/* ---- Collecting ---- */

/* With `marks`, it notes in `numbers` which hops the tags lead to. Else it renumbers them. */
static void visit(Tag *tags, size_t count, u32 *numbers, bool marks) {
    for (Tag *tag = tags; tag < tags + count; tag++) {
        if (marks)
            numbers[tag->path] = 1;
        else
            tag->path = numbers[tag->path];
    }
}

static void visit_all(Shadow *shadow, u32 *numbers, bool marks) {
    visit(shadow->tags, CELLS, numbers, marks);
    for (unsigned i = 0; i < VALUES; i++)
        visit(shadow->values[i].lanes, 4, numbers, marks);
}

NOINLINE static bool collect(Shadow *shadow) {
    Paths *paths = &shadow->paths;
    u32 *numbers = calloc(paths->count, sizeof *numbers), kept = 1;
    if (!numbers)
        return false;
    visit_all(shadow, numbers, true);
    for (u32 i = paths->count - 1; i; i--)
        if (numbers[i])
            numbers[paths->hops[i].parent] = 1;
    numbers[0] = 0;
    for (u32 i = 1; i < paths->count; i++) {
        if (numbers[i]) {
            paths->hops[kept] = paths->hops[i];
            paths->hops[kept].parent = numbers[paths->hops[i].parent];
            numbers[i] = kept++;
        }
    }
    visit_all(shadow, numbers, false);
    free(numbers);
    paths->count = kept;
    memset(paths->recent, 0, sizeof paths->recent);
    if (kept <= paths->capacity / 2)
        return true;
    Hop *hops = realloc(paths->hops, 2 * (size_t)kept * sizeof *hops);
    if (hops)
        paths->hops = hops, paths->capacity = 2 * kept;
    return hops != NULL;
}

bool paths_make_room(Shadow *shadow) {
    return LIKELY(shadow->paths.count + HOPS_PER_STORE <= shadow->paths.capacity) ||
           collect(shadow);
}

/* ---- BIOS calls, which an interrupt's handler can nest ---- */

static u32 supervisor_sp(const Cpu *cpu) {
    return bank_of(cpu->control) == BANK_SUPERVISOR ? cpu->r[SP] : cpu->banked_sp[BANK_SUPERVISOR];
}

static void drop_returned_calls(Shadow *shadow) {
    u32 sp = supervisor_sp(&shadow->gba->hw.cpu);
    while (shadow->call_count && shadow->calls[shadow->call_count - 1].sp <= sp)
        shadow->call_count--;
}

void paths_note_call(Shadow *shadow, unsigned number) {
    const Cpu *cpu = &shadow->gba->hw.cpu;
    drop_returned_calls(shadow);
    if (shadow->call_count == MOST_CALLS)
        shadow->call_count = 0;
    u32 stream = cpu->r[0], cell = shadow_cell(stream);
    if (area_is_rom(bus_area(stream)))
        stream = ROM_BASE + bus_route(stream).offset;
    else if (cell != NO_CELL && shadow_is_current(shadow, cell) &&
             tag_kind(shadow->tags[cell]) == GBA_ORIGIN_ROM)
        stream = tag_address(shadow->tags[cell]);
    shadow->calls[shadow->call_count++] =
        (BiosCall){number, shadow->pc, stream, supervisor_sp(cpu)};
}

/* ---- Hops ---- */

Hop paths_hop_now(Shadow *shadow, unsigned master) {
    Hop hop = {
        .frame = (u32)shadow->gba->hw.display.frame_count, .master = (u8)master, .call = NO_CALL};
    if (master != MASTER_CPU)
        return hop;
    hop.pc = hop.caller = shadow->pc;
    if (hop.pc < GBA_BIOS_SIZE) {
        hop.master = GBA_SOURCE_BIOS;
        drop_returned_calls(shadow);
        if (shadow->call_count) {
            const BiosCall *call = &shadow->calls[shadow->call_count - 1];
            hop.caller = call->caller, hop.stream = call->stream, hop.call = (u8)call->number;
        }
    }
    return hop;
}

/* Whether `hop` only does again what `earlier` did: it returns the byte to the same place, or is
 * the same code at work in the same memory, as a decompressor is that copies its own output. */
static bool repeats(const Hop *hop, const Hop *earlier, u32 base) {
    return hop->distance == earlier->distance ||
           (hop->master == earlier->master && hop->pc == earlier->pc &&
            hop->caller == earlier->caller && hop->stream == earlier->stream &&
            (base + hop->distance) >> 24 == (base + earlier->distance) >> 24);
}

/* The first hop always stays, as it says how the byte left its source. */
NOINLINE static u32 add_hop(Paths *paths, Hop hop, u32 base) {
    const Hop *hops = paths->hops;
    u32 parent = hop.parent;
    for (u32 at = parent; hops[at].parent; at = hops[at].parent)
        if (repeats(&hop, &hops[at], base) || hops[at].depth == LONGEST_PATH)
            hop.parent = hops[at].parent;
    hop.follows_gap = hop.parent != parent;
    hop.depth = (u8)(hops[hop.parent].depth + 1);
    paths->hops[paths->count] = hop;
    return paths->count++;
}

Tag paths_extend(Paths *paths, Tag tag, const Hop *now, u32 address) {
    Hop hop = *now;
    hop.parent = tag.path;
    /* What is not of the ROM is known by where it was first stored, so a fill shares one hop. */
    if (!tag.path && tag_kind(tag) != GBA_ORIGIN_ROM) {
        hop.began = tag_address(tag);
        tag = tag_new(tag_kind(tag), address);
    }
    hop.distance = address - tag_address(tag);
    u32 slot = (hop.parent + hop.distance * 31 + hop.pc * 7 + hop.began) * 0x9E3779B1u >> 16;
    slot %= RECENT_HOPS;
    if (!paths->recent[slot].path || memcmp(&paths->recent[slot].wanted, &hop, sizeof hop)) {
        paths->recent[slot].wanted = hop;
        paths->recent[slot].path = add_hop(paths, hop, tag_address(tag));
    }
    tag.path = paths->recent[slot].path;
    return tag;
}

/* ---- Reading ---- */

enum { HOP_COLUMNS = 10 };

/* Returns the hop's row, from 1, after adding it and those before it if they are new. */
static u64 export_path(const Hop *hops, u32 path, HashTable *rows, GbaTable *table) {
    if (!path)
        return 0;
    u64 *row = hash_value(rows, path);
    table->failed |= !row;
    if (table->failed || *row)
        return table->failed ? 0 : *row;
    *row = 1; /* keeps the slot, which may move */
    const Hop *hop = &hops[path];
    u64 parent = export_path(hops, hop->parent, rows, table);
    TABLE_ADD_ROW(table, parent, hop->distance, hop->pc, hop->caller, hop->frame, hop->began,
                  hop->stream, hop->master, hop->call, hop->follows_gap);
    return hash_probe(rows, path)->value = table->count / HOP_COLUMNS;
}

bool gba_origins_read(Gba *gba, uint32_t address, uint32_t size, GbaTable tables[2]) {
    Shadow *shadow = shadow_find(gba, FOR_ORIGINS);
    memset(tables, 0, 2 * sizeof *tables);
    if (!shadow || shadow->tracer.failed)
        return false;
    HashTable rows = {0};
    for (u32 i = 0; i < size; i++) {
        u32 cell = shadow_cell(address + i);
        if (cell == NO_CELL || !shadow_is_current(shadow, cell)) {
            TABLE_ADD_ROW(&tables[0], 0, 0);
            continue;
        }
        Tag tag = shadow->tags[cell];
        u64 row = export_path(shadow->paths.hops, tag.path, &rows, &tables[1]);
        TABLE_ADD_ROW(&tables[0], row << 32 | tag_address(tag),
                      (u64)tag_kind(tag) << 16 | (u64)shadow->tagged[cell] << 8 |
                          shadow->seen[cell]);
    }
    free(rows.slots);
    return !tables[0].failed && !tables[1].failed;
}
