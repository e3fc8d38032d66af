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

static void keep(GbaWatch *watch, const GbaEvent *event) {
    if (watch->kept == watch->capacity && watch->capacity < watch->limit)
        grow_ring(watch);
    if (watch->kept < watch->capacity) {
        watch->events[watch->kept++] = *event;
    } else if (watch->capacity) {
        watch->events[watch->oldest++] = *event;
        if (watch->oldest == watch->capacity)
            watch->oldest = 0;
    }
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
    watch->count = watch->oldest = watch->kept = 0;
}

size_t gba_watch_events_kept(const GbaWatch *watch) {
    return watch->kept;
}

const GbaEvent *gba_watch_event(const GbaWatch *watch, size_t index) {
    return index < watch->kept ? &watch->events[(watch->oldest + index) % watch->kept] : NULL;
}
