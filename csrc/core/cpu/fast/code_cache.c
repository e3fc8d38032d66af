/* Finds the page for an address, and decodes those of ROM and BIOS. */
#include <stdlib.h>

#include "core/cpu/fast/ram_code.h"
#include "core/image.h"
#include "core/machine.h"

struct WatchedPage {
    struct WatchedPage *next;
    u32 tag;
    Op *ops;
};

static size_t shared_page_count(size_t image_size) {
    return 2 * (image_size / CODE_PAGE_SIZE + 1);
}

bool shared_code_init(SharedCode *code, size_t image_size) {
    code->pages = calloc(shared_page_count(image_size), sizeof *code->pages);
    return code->pages;
}

void shared_code_free(SharedCode *code, size_t image_size) {
    for (size_t i = 0; i < shared_page_count(image_size); i++)
        free(atomic_load(&code->pages[i]));
    free((void *)code->pages);
}

static Op *decode_page(const CodeSource *source) {
    Op *ops = blank_ops(source->thumb);
    if (!ops)
        return NULL;
    for (unsigned index = 0; index < source_op_count(source); index++)
        translate(source, index, &ops[index]);
    optimize(source, ops, 0, source_op_count(source));
    return ops;
}

static const Op *shared_page(GbaImage *image, const CodeSource *source) {
    _Atomic(Op *) *slot = &image->code.pages[2 * (source->start / CODE_PAGE_SIZE) + source->thumb];
    Op *published = atomic_load_explicit(slot, memory_order_acquire);
    if (published)
        return published;
    Op *ops = decode_page(source);
    if (!ops || atomic_compare_exchange_strong(slot, &published, ops))
        return ops;
    free(ops); /* another thread was quicker */
    return published;
}

static const Op *watched_page(Gba *gba, const CodeSource *source) {
    u32 tag = code_page_tag((source->base + source->start) | source->thumb);
    for (const struct WatchedPage *page = gba->code.watched; page; page = page->next)
        if (page->tag == tag)
            return page->ops;
    struct WatchedPage *page = malloc(sizeof *page);
    Op *ops = page ? decode_page(source) : NULL;
    if (!ops) {
        free(page);
        return NULL;
    }
    *page = (struct WatchedPage){gba->code.watched, tag, ops};
    gba->code.watched = page;
    return ops;
}

static const Op *image_page(Gba *gba, u32 target) {
    bool is_bios = target >> 24 == AREA_BIOS;
    GbaImage *image = is_bios ? gba->bios_image : gba->rom_image;
    CodeSource source = {
        .memory = image->data,
        .size = is_bios ? GBA_BIOS_SIZE : gba->rom_size,
        .start = code_page_address(target) % GBA_ROM_LIMIT,
        .base = is_bios ? 0 : ROM_BASE,
        .thumb = target & 1,
        .constant = !gba->code.literals_watched,
    };
    if (source.start >= source.size)
        return NULL;
    if (gba->debugger.watches_code &&
        debug_watches_code_in(gba, source.base + source.start, CODE_PAGE_SIZE))
        source.debugged = gba;
    return source.debugged || !source.constant ? watched_page(gba, &source)
                                               : shared_page(image, &source);
}

const CodePage *code_cache_find(Gba *gba, u32 target) {
    unsigned area = target >> 24;
    const CodeTiming *timing = fast_timing(gba, area, target & 1);
    if (!timing)
        return NULL;
    bool in_ram = area == AREA_EWRAM || area == AREA_IWRAM;
    const Op *ops = in_ram ? ram_code_page(gba, target) : image_page(gba, target);
    if (!ops)
        return NULL;
    u32 tag = code_page_tag(target);
    CodePage *page = &gba->code.recent[code_page_slot(tag)];
    *page = (CodePage){tag, lowest_bit(sizeof(Op) / timing->size), ops, timing};
    return page;
}

void code_cache_clear(Gba *gba) {
    CodeCache *cache = &gba->code;
    memset(cache->recent, 0, sizeof cache->recent);
    ram_code_clear(gba);
    while (cache->watched) {
        struct WatchedPage *page = cache->watched;
        cache->watched = page->next;
        free(page->ops);
        free(page);
    }
}

void code_cache_settings_changed(Gba *gba) {
    if (!fast_tables_refresh(gba))
        return;
    memset(gba->code.recent, 0, sizeof gba->code.recent);
    bool literals_watched =
        gba->debugger.read_regions & (1 << AREA_BIOS | 1 << AREA_ROM | 1 << (AREA_ROM + 1));
    if (literals_watched != gba->code.literals_watched)
        code_cache_clear(gba);
    gba->code.literals_watched = literals_watched;
}
