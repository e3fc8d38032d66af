/* The shadow of memory, which has a cell for each byte: loads and stores. */
#include "core/bus/video.h"
#include "core/shadow/shadow.h"

_Static_assert(offsetof(Hardware, ram) - offsetof(Hardware, palette) == FIRST_RAM_CELL,
               "the memories lie end to end");

static const u8 *memory_of(const Shadow *shadow) {
    return (const u8 *)&shadow->gba->hw + offsetof(Hardware, palette);
}

ALWAYS_INLINE u32 cell_of(Route route) {
    switch (route.region) {
    case GBA_REGION_PALETTE: return route.offset;
    case GBA_REGION_OAM: return GBA_PALETTE_SIZE + route.offset;
    case GBA_REGION_VRAM: return GBA_PALETTE_SIZE + GBA_OAM_SIZE + route.offset;
    case GBA_REGION_EWRAM:
    case GBA_REGION_IWRAM: return FIRST_RAM_CELL + ram_offset_of(route);
    default: return NO_CELL;
    }
}

u32 shadow_cell(u32 address) {
    return cell_of(bus_route(address));
}

bool shadow_is_current(const Shadow *shadow, u32 cell) {
    return shadow->seen[cell] == memory_of(shadow)[cell];
}

/* Before its first instruction, a machine's RAM has only a multiboot image, the BIOS's own area and
 * what the host has put there. */
static void power_on(Shadow *shadow) {
    const Gba *gba = shadow->gba;
    u32 image_size = machine_image_in_ram(gba);
    for (u32 offset = 0; offset < image_size; offset++)
        if (gba->hw.ram[offset] == gba->rom[offset])
            shadow->tags[FIRST_RAM_CELL + offset] = tag_new(GBA_ORIGIN_ROM, EWRAM_BASE + offset);
    if (shadow->purpose != FOR_FAULTS)
        return;
    for (u32 offset = (image_size + 3) & ~3u; offset < RAM_CLEARED_BY_BIOS; offset += 4) {
        if (load32(gba->hw.ram + offset) != machine_ram_at_power_on(gba, offset))
            continue;
        u32 address = offset < RAM_IWRAM ? EWRAM_BASE + offset : IWRAM_BASE + offset - RAM_IWRAM;
        for (u32 i = 0; i < 4; i++) {
            shadow->unset[FIRST_RAM_CELL + offset + i] = 0xFF;
            shadow->blames[FIRST_RAM_CELL + offset + i] = address + i;
        }
    }
    const Prepared *prepared = &gba->debugger.prepared;
    for (unsigned i = 0; i < prepared->count; i++)
        memset(shadow->unset + FIRST_RAM_CELL + prepared->spans[i].start, 0,
               prepared->spans[i].end - prepared->spans[i].start);
}

static void forget_cells(Shadow *shadow, u32 cell, u32 count) {
    memcpy(shadow->seen + cell, memory_of(shadow) + cell, count);
    memset(shadow->tagged + cell, 0xFF, count);
    memset(shadow->unset + cell, 0, count);
    memset(shadow->tags + cell, 0, count * sizeof *shadow->tags);
}

void shadow_forget_memory(Shadow *shadow) {
    forget_cells(shadow, 0, CELLS);
    if (!shadow->gba->hw.now)
        power_on(shadow);
}

/* When the list is full, its last span grows to hold the rest. */
static void note_prepared(Prepared *prepared, u32 start, u32 end) {
    if (prepared->count == COUNT_OF(prepared->spans)) {
        prepared->count--;
        start = MIN(start, prepared->spans[prepared->count].start);
        end = MAX(end, prepared->spans[prepared->count].end);
    }
    prepared->spans[prepared->count].start = start;
    prepared->spans[prepared->count++].end = end;
}

void gba_note_host_write(Gba *gba, uint32_t address, uint32_t size) {
    u32 cell = shadow_cell(address);
    size = MIN(size, CELLS - cell);
    if (!gba->hw.now && cell >= FIRST_RAM_CELL && size)
        note_prepared(&gba->debugger.prepared, cell - FIRST_RAM_CELL, cell - FIRST_RAM_CELL + size);
    for (Purpose purpose = FOR_ORIGINS; size && purpose <= FOR_FAULTS; purpose++) {
        Shadow *shadow = shadow_find(gba, purpose);
        if (shadow)
            forget_cells(shadow, cell, size);
    }
}

/* A view may have written the bytes beside a changed one too, with the values that they had. */
NOINLINE static void notice_host_write(Shadow *shadow, u32 word) {
    for (u32 cell = word; cell < word + 4; cell++) {
        shadow->unset[cell] = 0;
        if (!shadow_is_current(shadow, cell))
            forget_cells(shadow, cell, 1);
    }
}

ALWAYS_INLINE void load_cells(Shadow *shadow, u32 cell, unsigned size, Value *value) {
    u32 word = cell & ~3u;
    if (UNLIKELY(load32(shadow->seen + word) != load32(memory_of(shadow) + word)))
        notice_host_write(shadow, word);
    value->tagged = load_sized(shadow->tagged + cell, size);
    for (unsigned i = 0; i < size; i++)
        value->lanes[i] = shadow->tags[cell + i];
    value->unset.bits = load_sized(shadow->unset + cell, size);
    if (UNLIKELY(value->unset.bits))
        value->unset.blame = shadow->blames[cell + lowest_bit(value->unset.bits) / 8];
}

void shadow_load(Shadow *shadow, const Step *read, Value *value) {
    const Gba *gba = shadow->gba;
    u32 size = read->size, address = read->address & (0 - size);
    Route route = bus_route(address);
    u32 cell = cell_of(route);
    value_set_computed(value, shadow->pc, (Unset){0});
    value->skew = 0;
    if (cell != NO_CELL && !(route.region == GBA_REGION_VRAM && vram_is_absent(gba, address))) {
        load_cells(shadow, cell, size, value);
        return;
    }
    /* A clock or an EEPROM may answer in the ROM's place. */
    bool is_rom = route.region == GBA_REGION_ROM && route.offset + size <= gba->rom_size &&
                  load_sized(gba->rom + route.offset, size) == read->value;
    value->tagged = ~0u >> (32 - 8 * size);
    for (unsigned i = 0; i < size; i++)
        value->lanes[i] = is_rom ? tag_new(GBA_ORIGIN_ROM, ROM_BASE + route.offset + i)
                                 : tag_new(GBA_ORIGIN_DEVICE, address + i);
}

/* `spread` is 8, or 0 if one byte goes to each address. */
static void store_tags(Shadow *shadow, Route route, unsigned size, unsigned spread,
                       const Value *value, const Hop *hop) {
    u32 cell = cell_of(route), address = bus_storage(shadow->gba, route.region).base + route.offset;
    for (unsigned i = 0; i < size; i++) {
        unsigned position = spread * i;
        u32 tagged = value->tagged & 0xFFu << position;
        Tag tag = tagged && value->skew ? value_pick(value, position, &tagged)
                                        : value->lanes[position / 8];
        /* What is pieced together from computed bits was made by the last instruction. */
        if (!tagged || (tag_kind(tag) == GBA_ORIGIN_COMPUTED && tagged != 0xFFu << position))
            tag = tag_new(GBA_ORIGIN_COMPUTED, value->made_by), tagged = 0;
        shadow->tagged[cell + i] = tagged ? (u8)(tagged >> position) : 0xFF;
        /* A byte that is put back where it was read has gone nowhere. */
        Tag *held = &shadow->tags[cell + i];
        bool stays = tag.path && tag.path == held->path && tag.source == held->source;
        *held =
            hop && tag.source && !stays ? paths_extend(&shadow->paths, tag, hop, address + i) : tag;
    }
}

void shadow_store(Shadow *shadow, const Step *write, const Value *value, bool pushes) {
    u32 size = write->size, address = write->address & (0 - size), spread = 8;
    Route route = bus_route(address);
    if (UNLIKELY(value->unset.bits) && route.region == GBA_REGION_IO)
        unset_check_port(shadow, write, value->unset);
    if (cell_of(route) == NO_CELL)
        return;
    if (area_is_video(bus_area(address))) {
        if (!video_accepts(shadow->gba, address, route, size))
            return;
        if (size == 1)
            route.offset &= ~1u, size = 2, spread = 0;
    }
    u32 cell = cell_of(route);
    store_sized(shadow->seen + cell, load_sized(memory_of(shadow) + cell, size), size);
    if (shadow->purpose == FOR_FAULTS) {
        for (unsigned i = 0; i < size; i++) {
            shadow->unset[cell + i] = (u8)(value->unset.bits >> spread * i);
            shadow->blames[cell + i] = value->unset.blame;
        }
    } else if (pushes) {
        store_tags(shadow, route, size, spread, value, NULL);
    } else if (paths_make_room(shadow)) {
        Hop hop = paths_hop_now(shadow, write->master);
        store_tags(shadow, route, size, spread, value, &hop);
    } else {
        shadow->tracer.failed = true;
    }
}
