/* Arming watches, which takes their code and memory off the fast path. */
#include "core/debug/faults.h"

#include <stdlib.h>

static bool watches_memory(GbaTriggerKind kind) {
    return kind == GBA_TRIGGER_READ || kind == GBA_TRIGGER_WRITE || kind == GBA_TRIGGER_EQUALS;
}

static bool has_addresses(GbaTriggerKind kind) {
    return kind == GBA_TRIGGER_EXEC || kind == GBA_TRIGGER_FAULT;
}

/* A bit for each area through which the memory at `address` can be reached. */
static unsigned areas_of(u32 address) {
    unsigned area = bus_area(address);
    if (area >= AREA_SAVE)
        return (1u << AREA_COUNT) - (1u << AREA_SAVE);
    return area_is_rom(area) ? (1u << AREA_SAVE) - (1u << AREA_ROM) : 1u << area;
}

/* Adds `change` to the number of watches in each of the watch's areas. */
static void count_areas(Debugger *debugger, const GbaWatch *watch, int change) {
    bool reads = watch->trigger.kind == GBA_TRIGGER_READ;
    u32 *counts = reads ? debugger->readers : debugger->writers;
    unsigned areas = areas_of(watch->first) | areas_of(watch->last), regions = 0;
    for (unsigned area = 0; area < AREA_COUNT; area++) {
        if (areas >> area & 1)
            counts[area] += (u32)change;
        regions |= (unsigned)(counts[area] != 0) << area;
    }
    *(reads ? &debugger->read_regions : &debugger->write_regions) = (u16)regions;
}

static u8 mark_of(GbaTriggerKind kind) {
    return kind == GBA_TRIGGER_READ ? MARK_READ : MARK_WRITE;
}

static void change_marks(Gba *gba, u32 first, u32 last, u8 mark, bool set) {
    GbaLocation at = gba_locate(gba, first);
    if (at.region != GBA_REGION_EWRAM && at.region != GBA_REGION_IWRAM)
        return;
    u32 offset = at.offset + (at.region == GBA_REGION_IWRAM ? RAM_IWRAM : 0);
    u8 *marks = gba->ram_marks;
    for (u32 word = offset / 4; word <= (offset + last - first) / 4; word++)
        marks[word] = (u8)merge_bits(marks[word], set ? mark : 0, mark);
}

/* Sets the marks that the armed watches need in the range. */
static void mark_watched(Gba *gba, u32 first, u32 last) {
    for (GbaTriggerKind kind = GBA_TRIGGER_READ; kind <= GBA_TRIGGER_EQUALS; kind++) {
        const GbaWatch *watch;
        for (u32 cursor = 0; (watch = next_watch(gba, kind, first, last, &cursor));)
            change_marks(gba, MAX(first, watch->first), MIN(last, watch->last), mark_of(kind),
                         true);
    }
}

static void place(GbaWatch *watch, const Gba *gba) {
    const GbaTrigger *trigger = &watch->trigger;
    u32 first = trigger->start, size = MAX(trigger->size, 1);
    if (trigger->kind == GBA_TRIGGER_EXEC) {
        first = debug_canonical(gba, first & ~1u);
    }
    if (has_addresses(trigger->kind)) {
        size = 1;
    } else if (watches_memory(trigger->kind)) {
        GbaLocation at = gba_locate(gba, first);
        if (at.region != GBA_REGION_NONE && at.region != GBA_REGION_BIOS) {
            first = at.canonical;
            size = MIN(size, at.remaining);
        }
    }
    watch->first = first;
    watch->last = first + MIN(size - 1, ~first);
    unsigned area = bus_area(first);
    watch->polled = trigger->kind == GBA_TRIGGER_EQUALS && (area == AREA_IO || area >= AREA_SAVE);
}

/* Forgets what the watch knew of the machine's past. */
static void restart(GbaWatch *watch) {
    watch->astray_at = -NEVER;
    if (watch->polled)
        watch->polled_value = equals_value(watch);
}

/* The watch was armed (1) or disarmed (-1). */
static void account(Gba *gba, const GbaWatch *watch, int change) {
    Debugger *debugger = &gba->debugger;
    GbaTriggerKind kind = watch->trigger.kind;
    if (watch->polled)
        debugger->polled += (u32)change;
    if (watches_memory(kind)) {
        if (watch->flags & GBA_WATCH_STOPS)
            debugger->stopping_accesses += (u32)change;
        count_areas(debugger, watch, change);
        change_marks(gba, watch->first, watch->last, mark_of(kind), change > 0);
        if (change < 0)
            mark_watched(gba, watch->first & ~3u, watch->last | 3);
        machine_watches_changed(gba, kind == GBA_TRIGGER_READ); /* for literals in RAM */
    } else if (kind == GBA_TRIGGER_EXEC || (kind == GBA_TRIGGER_FAULT && watch->trigger.size)) {
        debugger->watches_code = debugger->watches[GBA_TRIGGER_EXEC].count != 0;
        machine_watches_changed(gba, true);
    }
    if (kind == GBA_TRIGGER_FAULT)
        checks_rearm(gba);
    /* A deadline that is already due must still run; it schedules the next itself. */
    if (gba->scheduler.deadlines[EVENT_DEBUG] > gba->hw.now)
        debug_schedule(gba);
}

GbaWatch *gba_watch_new(const GbaTrigger *trigger, unsigned flags, uint32_t kept, void *owner) {
    bool has_text = trigger->kind == GBA_TRIGGER_LOG || has_addresses(trigger->kind);
    size_t length = has_text ? trigger->size : 0;
    GbaWatch *watch = calloc(1, sizeof *watch + length + 1);
    if (!watch)
        return NULL;
    if (length)
        memcpy(watch->text, trigger->text, length);
    watch->trigger = *trigger;
    watch->trigger.text = watch->text;
    watch->flags = flags & GBA_WATCH_QUEUES ? flags | GBA_WATCH_STOPS : flags;
    if (trigger->kind == GBA_TRIGGER_CRASH || trigger->kind == GBA_TRIGGER_FAULT)
        watch->flags |= GBA_WATCH_CONTEXT;
    watch->limit = kept;
    watch->owner = owner;
    return watch;
}

void gba_watch_free(GbaWatch *watch) {
    if (!watch)
        return;
    gba_watch_disarm(watch);
    gba_watch_clear(watch);
    free(watch->events);
    free(watch);
}

/* The addresses in a watch's text are filed with those of the execution watches. */
static u32 address_count(const GbaWatch *watch) {
    return has_addresses(watch->trigger.kind) ? watch->trigger.size / 4 : 0;
}

static void unfile(GbaWatch *watch, Gba *gba, u32 addresses) {
    WatchIndex *indexes = gba->debugger.watches;
    index_remove(&indexes[watch->trigger.kind], watch->first, watch->last, watch);
    for (u32 i = 0; i < addresses; i++) {
        u32 address = load32(watch->text + 4 * i);
        index_remove(&indexes[GBA_TRIGGER_EXEC], address, address, watch);
    }
}

bool gba_watch_arm(GbaWatch *watch, Gba *gba) {
    gba_watch_disarm(watch);
    place(watch, gba);
    if (!index_add(&gba->debugger.watches[watch->trigger.kind], watch->first, watch->last, watch))
        return false;
    for (u32 i = 0; i < address_count(watch); i++) {
        u32 address = debug_canonical(gba, load32(watch->text + 4 * i) & ~1u);
        store32(watch->text + 4 * i, address);
        if (!index_add(&gba->debugger.watches[GBA_TRIGGER_EXEC], address, address, watch)) {
            unfile(watch, gba, i);
            return false;
        }
    }
    watch->gba = gba;
    restart(watch);
    account(gba, watch, 1);
    if (uninitialised_rearm(gba))
        return true;
    gba_watch_disarm(watch);
    return false;
}

void gba_watch_disarm(GbaWatch *watch) {
    Gba *gba = watch->gba;
    if (!gba)
        return;
    watch->gba = NULL;
    unfile(watch, gba, address_count(watch));
    queue_forget(&gba->debugger.queue, watch);
    account(gba, watch, -1);
    uninitialised_rearm(gba);
}

void *gba_watch_owner(const GbaWatch *watch) {
    return watch->owner;
}

void debug_restart(Gba *gba) {
    queue_clear(&gba->debugger.queue);
    checks_restart(gba);
    shadow_restart(gba);
    GbaWatch *watch;
    for (u32 cursor = 0; (watch = next_watch_of_kind(gba, GBA_TRIGGER_CRASH, &cursor));)
        restart(watch);
    for (u32 cursor = 0; (watch = next_watch(gba, GBA_TRIGGER_EQUALS, IO_BASE, ~0u, &cursor));)
        restart(watch);
    debug_schedule(gba);
}

void debug_free(Gba *gba) {
    Debugger *debugger = &gba->debugger;
    for (GbaTriggerKind kind = 0; kind < GBA_TRIGGER_KINDS; kind++) {
        GbaWatch *watch;
        for (u32 cursor = 0; (watch = next_watch_of_kind(gba, kind, &cursor));)
            watch->gba = NULL;
        free(debugger->watches[kind].entries);
    }
    queue_clear(&debugger->queue);
    free(debugger->queue.handed_out);
    free(debugger->queue.hits);
    free(debugger->checks.oam_writer);
    free(debugger->checks.sprites);
    log_free(&debugger->log);
    trace_free(gba);
    memset(debugger, 0, sizeof *debugger);
}
