/* Snapshots: the hardware's bytes, in pages that successive snapshots share.
 *
 * Comparing a page costs no more than copying it, and a frame changes few of them. So a search that
 * keeps thousands of states needs a fraction of the memory, and of the page faults that fresh
 * memory costs. Pages are small enough for malloc to recycle them. */
#include <stdlib.h>

#include "core/machine.h"
#include "core/state/fields.h"
#include "core/state/page.h"

enum {
    PART_COUNT = 5,
    PAGE_LIMIT = sizeof(Hardware) / PAGE_BYTES + PART_COUNT,
};

/* Where a page's bytes lie in the hardware. */
typedef struct {
    u32 offset, size;
} Extent;

/* A page of zeros is NULL, and so is one that is left out, whose size is 0. */
struct GbaSnapshot {
    Page *pages[PAGE_LIMIT];
    Extent extents[PAGE_LIMIT];
};

static const u8 *bytes_of(const Page *page) {
    static _Alignas(64) const u8 zeros[PAGE_BYTES];
    return page ? page->bytes : zeros;
}

/* Gives a part of the hardware the pages for its `capacity`, of which `size` bytes are kept. */
static Extent *lay_out_part(Extent *next, size_t offset, size_t size, size_t capacity) {
    for (size_t at = 0; at < capacity; at += PAGE_BYTES)
        *next++ = (Extent){(u32)(offset + at), at < size ? (u32)MIN(size - at, PAGE_BYTES) : 0};
    return next;
}

/* Left out are the pixels that were not drawn, and the save memory that the chip does not have.
 * The completed picture has the same pages in either buffer, so that a still screen is shared. */
static void lay_out(const Hardware *hw, Extent *next) {
    const Pictures *pictures = &hw->pictures;
    size_t picture = sizeof *pictures->pixels, line = sizeof **pictures->pixels;
    size_t pixels = offsetof(Hardware, pictures.pixels), late = offsetof(Hardware, pictures.late),
           rest = late + sizeof pictures->late;
    size_t end = offsetof(Hardware, save) + cart_save_extent(&hw->cart);
    next = lay_out_part(next, 0, pixels, pixels);
    next = lay_out_part(next, pixels + pictures->front * picture, pictures->has_screen * picture,
                        picture);
    next = lay_out_part(next, pixels + !pictures->front * picture, pictures->lines_drawn * line,
                        picture);
    next = lay_out_part(next, late, pictures->late_count * sizeof *pictures->late,
                        sizeof pictures->late);
    lay_out_part(next, rest, end - rest, sizeof *hw - rest);
}

/* False when memory runs out. */
static bool share_or_copy(Page **page, const u8 *bytes, size_t size, Page *candidate) {
    if (candidate && memcmp(candidate->bytes, bytes, size) == 0) {
        atomic_fetch_add_explicit(&candidate->users, 1, memory_order_relaxed);
        *page = candidate;
    } else if (memcmp(bytes_of(NULL), bytes, size) != 0) {
        return (*page = page_new(bytes, size)) != NULL;
    }
    return true;
}

static GbaSnapshot *take(const Hardware *hw, const GbaSnapshot *similar) {
    GbaSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    lay_out(hw, snapshot->extents);
    for (size_t i = 0; i < PAGE_LIMIT; i++) {
        Extent at = snapshot->extents[i];
        Page *candidate = similar && similar->extents[i].size >= at.size ? similar->pages[i] : NULL;
        if (at.size &&
            !share_or_copy(&snapshot->pages[i], (const u8 *)hw + at.offset, at.size, candidate)) {
            gba_snapshot_free(snapshot);
            return NULL;
        }
    }
    return snapshot;
}

static void unpack(const GbaSnapshot *snapshot, Hardware *hw) {
    for (size_t i = 0; i < PAGE_LIMIT; i++) {
        Extent at = snapshot->extents[i];
        const u8 *from = bytes_of(snapshot->pages[i]);
        u8 *to = (u8 *)hw + at.offset;
        /* The system backs memory only once it is written, so RAM that a game leaves is free. */
        if (snapshot->pages[i] || memcmp(to, from, at.size) != 0)
            memcpy(to, from, at.size);
    }
}

GbaSnapshot *gba_snapshot_take(const Gba *gba, const GbaSnapshot *similar) {
    return take(&gba->hw, similar);
}

void gba_snapshot_restore(Gba *gba, const GbaSnapshot *snapshot) {
    unpack(snapshot, &gba->hw);
    machine_state_replaced(gba);
}

void gba_snapshot_free(GbaSnapshot *snapshot) {
    for (size_t i = 0; i < PAGE_LIMIT; i++)
        if (snapshot->pages[i])
            page_release(snapshot->pages[i]);
    free(snapshot);
}

void gba_snapshot_share(GbaSnapshot *snapshot, GbaPagePool *pool) {
    for (size_t i = 0; i < PAGE_LIMIT; i++)
        if (snapshot->pages[i])
            snapshot->pages[i] = page_share(snapshot->pages[i], pool);
}

uint8_t *gba_snapshot_encode(const GbaSnapshot *snapshot, bool output, size_t *size) {
    Hardware *hw = calloc(1, sizeof *hw);
    if (!hw)
        return NULL;
    unpack(snapshot, hw);
    *size = fields_write(hw, output, NULL);
    u8 *fields = malloc(*size);
    if (fields)
        fields_write(hw, output, fields);
    free(hw);
    return fields;
}

GbaSnapshot *gba_snapshot_decode(const Gba *defaults, const uint8_t *fields, size_t size,
                                 char fault[GBA_FAULT_SIZE]) {
    fault[0] = '\0';
    Hardware *scratch = malloc(sizeof *scratch);
    if (!scratch)
        return NULL;
    memcpy(scratch, &defaults->hw, sizeof *scratch);
    GbaSnapshot *snapshot = fields_read(scratch, fields, size, fault) ? take(scratch, NULL) : NULL;
    free(scratch);
    return snapshot;
}
