/* Snapshots: the hardware's bytes, in pages that successive snapshots share.
 *
 * Comparing a page costs no more than copying it, and a frame changes few of them. So a search that
 * keeps thousands of states needs a fraction of the memory, and of the page faults that fresh
 * memory costs. Pages are small enough for malloc to recycle them. */
#include <stdatomic.h>
#include <stdlib.h>

#include "core/machine.h"
#include "core/state/fields.h"

enum {
    PAGE_BYTES = 4096,
    PAGE_LIMIT = (sizeof(Hardware) + PAGE_BYTES - 1) / PAGE_BYTES,
};

typedef struct {
    atomic_size_t users;
    _Alignas(16) u8 bytes[PAGE_BYTES];
} Page;

struct GbaSnapshot {
    size_t size; /* the save memory that the chip does not use is left out */
    Page *pages[PAGE_LIMIT];
};

static size_t page_size(size_t total, size_t index) {
    size_t start = index * PAGE_BYTES;
    return start < total ? MIN(total - start, (size_t)PAGE_BYTES) : 0;
}

static Page *share_or_copy(const u8 *bytes, size_t size, Page *candidate) {
    if (candidate && memcmp(candidate->bytes, bytes, size) == 0) {
        atomic_fetch_add_explicit(&candidate->users, 1, memory_order_relaxed);
        return candidate;
    }
    Page *page = malloc(sizeof *page);
    if (page) {
        atomic_init(&page->users, 1);
        memcpy(page->bytes, bytes, size);
    }
    return page;
}

static GbaSnapshot *take(const Hardware *hw, const GbaSnapshot *similar) {
    GbaSnapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    snapshot->size = offsetof(Hardware, save) + cart_save_size(&hw->cart);
    for (size_t i = 0, size; (size = page_size(snapshot->size, i)); i++) {
        bool comparable = similar && page_size(similar->size, i) == size;
        snapshot->pages[i] = share_or_copy((const u8 *)hw + i * PAGE_BYTES, size,
                                           comparable ? similar->pages[i] : NULL);
        if (!snapshot->pages[i]) {
            gba_snapshot_free(snapshot);
            return NULL;
        }
    }
    return snapshot;
}

static void unpack(const GbaSnapshot *snapshot, Hardware *hw) {
    for (size_t i = 0, size; (size = page_size(snapshot->size, i)); i++)
        memcpy((u8 *)hw + i * PAGE_BYTES, snapshot->pages[i]->bytes, size);
}

GbaSnapshot *gba_snapshot_take(const Gba *gba, const GbaSnapshot *similar) {
    return take(&gba->hw, similar);
}

void gba_snapshot_restore(Gba *gba, const GbaSnapshot *snapshot) {
    unpack(snapshot, &gba->hw);
    machine_state_replaced(gba);
}

void gba_snapshot_free(GbaSnapshot *snapshot) {
    for (size_t i = 0; i < PAGE_LIMIT && snapshot->pages[i]; i++)
        if (atomic_fetch_sub_explicit(&snapshot->pages[i]->users, 1, memory_order_acq_rel) == 1)
            free(snapshot->pages[i]);
    free(snapshot);
}

uint8_t *gba_snapshot_encode(const GbaSnapshot *snapshot, bool output, size_t *size) {
    Hardware *hw = malloc(sizeof *hw);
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
