/* What becomes of a hit: it is counted, kept in its watch's ring, and queued for the host. */
#include "core/debug/watch.h"

#include <stdlib.h>

#include "gba/link.h"

enum { FULL_CONTEXTS = 64 }; /* a watch's later events keep only the stacks */

typedef struct QueuedHit {
    GbaWatch *watch; /* NULL once it is disarmed */
    GbaEvent event;
} QueuedHit;

GbaEvent event_now(Gba *gba, unsigned source) {
    u32 pc = gba->hw.cpu.r[PC];
    bool in_bios = pc < GBA_BIOS_SIZE;
    return (GbaEvent){
        .cycle = (u64)gba->hw.now,
        .frame = gba->hw.display.frame_count,
        .plug = (u8)(gba_cable_position(gba) + 1),
        .scanline = (u8)gba_scanline(gba),
        .pc = pc,
        .caller = in_bios ? gba_caller(gba) : pc,
        .source = (u8)(source == GBA_SOURCE_CPU && in_bios ? GBA_SOURCE_BIOS : source),
    };
}

/* The ring starts small, since most watches are hit seldom or never. If memory runs out, it stays
 * at the size that it has. */
static void grow_ring(GbaWatch *watch) {
    u32 capacity = (u32)MIN(MAX(2 * (u64)watch->capacity, 8), watch->limit);
    GbaEvent *events = realloc(watch->events, capacity * sizeof *events);
    if (events) {
        watch->events = events;
        watch->capacity = capacity;
    } else {
        watch->limit = watch->capacity;
    }
}

static void *duplicate(const void *data, size_t size) {
    void *copy = malloc(size);
    return copy ? memcpy(copy, data, size) : NULL;
}

/* The event's context, for its new owner to free. */
static GbaContext *context_for(const GbaWatch *watch, const GbaEvent *event) {
    if (event->context)
        return duplicate(event->context, gba_context_size(event->context));
    if (LIKELY(!(watch->flags & GBA_WATCH_CONTEXT)))
        return NULL;
    /* An interrupt is taken in place of an instruction, after that has been fetched. */
    unsigned flags = watch->trigger.kind == GBA_TRIGGER_IRQ ? CONTEXT_AT_PC : 0;
    return context_take(watch->gba,
                        flags | (watch->count <= FULL_CONTEXTS ? CONTEXT_ALL_IWRAM : 0));
}

static void free_parts(GbaEvent *event) {
    if (event->text)
        free((char *)event->text);
    if (event->context)
        free((GbaContext *)event->context);
}

static void keep(GbaWatch *watch, const GbaEvent *event) {
    if (watch->kept == watch->capacity && watch->capacity < watch->limit)
        grow_ring(watch);
    if (!watch->capacity)
        return;
    GbaEvent *slot;
    if (watch->kept < watch->capacity) {
        slot = &watch->events[watch->kept++];
    } else {
        slot = &watch->events[watch->oldest];
        watch->oldest = watch->oldest + 1 < watch->capacity ? watch->oldest + 1 : 0;
        free_parts(slot);
    }
    *slot = *event;
    slot->context = context_for(watch, event);
    if (event->text) /* the log may drop the line sooner */
        slot->text = duplicate(event->text, strlen(event->text) + 1);
}

static void enqueue(HitQueue *queue, GbaWatch *watch, const GbaEvent *event) {
    if (queue->count == queue->capacity) {
        u32 capacity = MAX(4, 2 * queue->capacity);
        QueuedHit *hits = realloc(queue->hits, capacity * sizeof *hits);
        if (!hits)
            return;
        queue->hits = hits;
        queue->capacity = capacity;
    }
    queue->hits[queue->count] = (QueuedHit){watch, *event};
    queue->hits[queue->count++].event.context = context_for(watch, event);
}

void watch_hit(GbaWatch *watch, const GbaEvent *event) {
    watch->count++;
    keep(watch, event);
    if (watch->flags & GBA_WATCH_QUEUES)
        enqueue(&watch->gba->debugger.queue, watch, event);
    if (watch->flags & GBA_WATCH_STOPS)
        machine_request_stop(watch->gba);
}

void queue_forget(HitQueue *queue, const GbaWatch *watch) {
    for (u32 i = queue->taken; i < queue->count; i++)
        if (queue->hits[i].watch == watch)
            queue->hits[i].watch = NULL;
}

void queue_clear(HitQueue *queue) {
    while (queue->taken < queue->count)
        free((GbaContext *)queue->hits[queue->taken++].event.context);
    queue->taken = queue->count = 0;
}

GbaWatch *gba_next_hit(Gba *gba, GbaEvent *event) {
    HitQueue *queue = &gba->debugger.queue;
    while (queue->taken < queue->count) {
        const QueuedHit *hit = &queue->hits[queue->taken++];
        free(queue->handed_out);
        queue->handed_out = (GbaContext *)hit->event.context;
        if (hit->watch) {
            *event = hit->event;
            return hit->watch;
        }
    }
    queue->taken = queue->count = 0;
    return NULL;
}

uint64_t gba_watch_count(const GbaWatch *watch) {
    return watch->count;
}

void gba_watch_clear(GbaWatch *watch) {
    for (u32 i = 0; i < watch->kept; i++)
        free_parts(&watch->events[i]);
    free(watch->places);
    watch->places = NULL;
    watch->count = watch->oldest = watch->kept = 0;
}

size_t gba_watch_events_kept(const GbaWatch *watch) {
    return watch->kept;
}

const GbaEvent *gba_watch_event(const GbaWatch *watch, size_t index) {
    return index < watch->kept ? &watch->events[(watch->oldest + index) % watch->kept] : NULL;
}
