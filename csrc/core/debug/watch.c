/* Arming watches, which takes their code and memory off the fast path. */
#include "core/debug/watch.h"

#include <stdlib.h>

static bool watches_memory(GbaTriggerKind kind) {
    return kind == GBA_TRIGGER_READ || kind == GBA_TRIGGER_WRITE || kind == GBA_TRIGGER_EQUALS;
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
    unsigned areas = areas_of(watch->first), regions = 0;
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
    } else if (watches_memory(trigger->kind)) {
        GbaLocation at = gba_locate(gba, first);
        if (at.region != GBA_REGION_NONE) {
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
        watch->polled_value = debug_peek(watch->gba, watch->first, watch->trigger.size);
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
    } else if (kind == GBA_TRIGGER_EXEC) {
        debugger->watches_code = debugger->watches[kind].count != 0;
        machine_watches_changed(gba, true);
    }
    /* A deadline that is already due must still run; it schedules the next itself. */
    if (gba->scheduler.deadlines[EVENT_DEBUG] > gba->hw.now)
        debug_schedule(gba);
}

GbaWatch *gba_watch_new(const GbaTrigger *trigger, unsigned flags, uint32_t kept, void *owner) {
    size_t length = trigger->kind == GBA_TRIGGER_LOG ? trigger->size : 0;
    GbaWatch *watch = calloc(1, sizeof *watch + length + 1);
    if (!watch)
        return NULL;
    if (length)
        memcpy(watch->text, trigger->text, length);
    watch->trigger = *trigger;
    watch->trigger.text = watch->text;
    watch->flags = flags & GBA_WATCH_QUEUES ? flags | GBA_WATCH_STOPS : flags;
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

bool gba_watch_arm(GbaWatch *watch, Gba *gba) {
    gba_watch_disarm(watch);
    place(watch, gba);
    if (!index_add(&gba->debugger.watches[watch->trigger.kind], watch->first, watch->last, watch))
        return false;
    watch->gba = gba;
    restart(watch);
    account(gba, watch, 1);
    return true;
}

void gba_watch_disarm(GbaWatch *watch) {
    Gba *gba = watch->gba;
    if (!gba)
        return;
    watch->gba = NULL;
    index_remove(&gba->debugger.watches[watch->trigger.kind], watch->first, watch->last, watch);
    queue_forget(&gba->debugger.queue, watch);
    account(gba, watch, -1);
}

void *gba_watch_owner(const GbaWatch *watch) {
    return watch->owner;
}

void debug_restart(Gba *gba) {
    HitQueue *queue = &gba->debugger.queue;
    queue->taken = queue->count = 0;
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
    free(debugger->queue.hits);
    log_free(&debugger->log);
    memset(debugger, 0, sizeof *debugger);
}
