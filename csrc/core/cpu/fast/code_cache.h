/* Pages of ops.
 *
 * Those of a ROM or BIOS are decoded whole and shared by all machines. Those of RAM are a machine's
 * own, are decoded a block at a time, and are forgotten word by word as RAM changes. */
#ifndef CORE_CPU_FAST_CODE_CACHE_H
#define CORE_CPU_FAST_CODE_CACHE_H

#include <stdatomic.h>

#include "core/cpu/fast/op.h"
#include "core/cpu/fast/timing.h"

/* A `target` is an address with bit 0 set for Thumb state, as BX takes it. */

typedef struct {
    u32 tag; /* any of its targets, with the bits of `within` set */
    u32 address;
    u32 within; /* the bits in which its targets differ: not bit 1, in ARM state */
    u32 scale;  /* a target's op lies at `bias + scale * target` */
    uintptr_t bias;
    const CodeTiming *timing;
} CodePage;

/* The decoded pages of a ROM or BIOS, by timing variant, page and state. Any thread may add one. */
typedef struct {
    _Atomic(Op *) *pages;
    _Atomic(u64) variants; /* a bit for each that has pages */
} SharedCode;

enum { RECENT_BITS = 8, RAM_PAGES = RAM_SIZE / CODE_PAGE_SIZE };

typedef struct {
    CodePage recent[1 << RECENT_BITS];
    struct RamPage *ram[RAM_PAGES];
    struct WatchedPage *watched; /* this machine's own copies of pages that its watches affect */
    struct KnownLoops *loops;
    u64 made_for; /* the settings that the ops of RAM depend on */
} CodeCache;

/* False when memory runs out. */
bool shared_code_init(SharedCode *code, size_t image_size);
/* Drops the pages, which no machine may be running. */
void shared_code_clear(SharedCode *code, size_t image_size);
void shared_code_free(SharedCode *code, size_t image_size);

static inline u32 code_page_address(u32 target) {
    return target & ~(CODE_PAGE_SIZE - 1u);
}

static inline u32 code_page_tag(u32 target) {
    return target | (CODE_PAGE_SIZE - 2);
}

/* A hash of the page's number, area and state. Every far jump waits for it, so it is kept cheap. */
static inline unsigned code_page_slot(u32 target) {
    return code_page_tag(target) * 0x80001008u >> (32 - RECENT_BITS);
}

static inline const Op *code_page_op(const CodePage *page, u32 target) {
    return (const Op *)(page->bias + (uintptr_t)page->scale * target);
}

/* Puts the page into its slot. NULL where the fast path cannot run code. */
const CodePage *code_cache_find(Gba *gba, u32 target);
/* Decodes the block of RAM that begins at `target`, in a page that has been found. */
void code_cache_decode(Gba *gba, u32 target);

/* Drops all that this machine has decoded. */
void code_cache_clear(Gba *gba);
/* The wait states or the read watches may have changed. */
void code_cache_settings_changed(Gba *gba);
/* The word at this offset in hw.ram, which has MARK_CODE, has changed. */
void code_cache_forget(Gba *gba, u32 offset);
/* Any of these bytes of hw.ram may have changed. */
void code_cache_check(Gba *gba, u32 offset, u32 size);

#endif
