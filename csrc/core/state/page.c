#include "core/state/page.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 1024 };

/* A hash table with chains. The lock also covers the last release of each of its pages. */
struct GbaPagePool {
    atomic_bool locked;
    Page **buckets;
    size_t bucket_count, page_count;
};

static void lock(GbaPagePool *pool) {
    while (atomic_exchange_explicit(&pool->locked, true, memory_order_acquire))
        continue;
}

static void unlock(GbaPagePool *pool) {
    atomic_store_explicit(&pool->locked, false, memory_order_release);
}

static Page **bucket_of(const GbaPagePool *pool, u32 hash) {
    return &pool->buckets[hash & (pool->bucket_count - 1)];
}

static void file(GbaPagePool *pool, Page *page) {
    page->next = *bucket_of(pool, page->hash);
    *bucket_of(pool, page->hash) = page;
}

/* False when memory runs out, which only makes the chains longer. */
static bool resize(GbaPagePool *pool, size_t count) {
    Page **old = pool->buckets, **buckets = calloc(count, sizeof *buckets);
    size_t old_count = pool->bucket_count;
    if (!buckets)
        return false;
    pool->buckets = buckets;
    pool->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (Page *page = old[i], *next; page; page = next) {
            next = page->next;
            file(pool, page);
        }
    }
    free(old);
    return true;
}

GbaPagePool *gba_page_pool_new(void) {
    GbaPagePool *pool = calloc(1, sizeof *pool);
    if (pool && resize(pool, FIRST_BUCKETS))
        return pool;
    free(pool);
    return NULL;
}

Page *page_new(const u8 *bytes, size_t size) {
    Page *page = malloc(sizeof *page);
    if (page) {
        atomic_init(&page->users, 1);
        page->pool = NULL;
        page->size = (u32)size;
        memcpy(page->bytes, bytes, size);
    }
    return page;
}

void page_release(Page *page) {
    GbaPagePool *pool = page->pool;
    if (pool)
        lock(pool);
    bool last = atomic_fetch_sub_explicit(&page->users, 1, memory_order_acq_rel) == 1;
    if (pool && last) {
        Page **link = bucket_of(pool, page->hash);
        while (*link != page)
            link = &(*link)->next;
        *link = page->next;
        pool->page_count--;
    }
    if (pool)
        unlock(pool);
    if (last)
        free(page);
}

static u64 mix(u64 hash, u64 word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

/* In lanes, whose multiplications overlap. */
static u32 hash_of(const Page *page) {
    enum { LANES = 8 };
    u64 lanes[LANES] = {0}, words[LANES], hash = page->size;
    size_t at = 0;
    for (; at + sizeof words <= page->size; at += sizeof words) {
        memcpy(words, page->bytes + at, sizeof words);
        for (unsigned i = 0; i < LANES; i++)
            lanes[i] = mix(lanes[i] + 1, words[i]);
    }
    while (at < page->size)
        hash = mix(hash, page->bytes[at++]);
    for (unsigned i = 0; i < LANES; i++)
        hash = mix(hash, lanes[i]);
    return (u32)hash;
}

Page *page_share(Page *page, GbaPagePool *pool) {
    page->hash = hash_of(page);
    lock(pool);
    Page *equal = *bucket_of(pool, page->hash);
    while (equal && (equal->hash != page->hash || equal->size != page->size ||
                     memcmp(equal->bytes, page->bytes, page->size) != 0))
        equal = equal->next;
    if (equal) {
        atomic_fetch_add_explicit(&equal->users, 1, memory_order_relaxed);
    } else {
        if (++pool->page_count > pool->bucket_count)
            resize(pool, 2 * pool->bucket_count);
        page->pool = pool;
        file(pool, page);
    }
    unlock(pool);
    if (equal)
        free(page);
    return equal ? equal : page;
}
