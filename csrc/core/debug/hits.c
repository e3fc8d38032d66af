/* What becomes of a hit: it is counted, kept in its watch's ring, and queued for the host. */
#include "core/debug/watch.h"

#include <stdlib.h>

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

/* A kept event has its own copy of a line, which the log may drop sooner. */
static char *copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static void free_text(GbaEvent *event) {
    if (event->text)
        free((char *)event->text);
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
        free_text(slot);
    }
    *slot = *event;
    if (event->text)
        slot->text = copy_text(event->text);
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
    queue->hits[queue->count++] = (QueuedHit){watch, *event};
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

GbaWatch *gba_next_hit(Gba *gba, GbaEvent *event) {
    HitQueue *queue = &gba->debugger.queue;
    while (queue->taken < queue->count) {
        const QueuedHit *hit = &queue->hits[queue->taken++];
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
        free_text(&watch->events[i]);
    watch->count = watch->oldest = watch->kept = 0;
}

size_t gba_watch_events_kept(const GbaWatch *watch) {
    return watch->kept;
}

const GbaEvent *gba_watch_event(const GbaWatch *watch, size_t index) {
    return index < watch->kept ? &watch->events[(watch->oldest + index) % watch->kept] : NULL;
}
