/* The pages that snapshots share. */
#ifndef CORE_STATE_PAGE_H
#define CORE_STATE_PAGE_H

#include <stdatomic.h>

#include "core/base.h"
#include "gba/pages.h"

enum { PAGE_BYTES = 4096 };

typedef struct Page {
    atomic_size_t users;
    GbaPagePool *pool; /* NULL, or where it is filed under the hash of its first `size` bytes */
    struct Page *next; /* in its bucket */
    u32 hash, size;
    _Alignas(16) u8 bytes[PAGE_BYTES];
} Page;

/* A page with one user, or NULL when memory runs out. */
Page *page_new(const u8 *bytes, size_t size);
void page_release(Page *page);
/* Takes a new page, and returns it or its equal. */
Page *page_share(Page *page, GbaPagePool *pool);

#endif
