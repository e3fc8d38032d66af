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
    code->pages = calloc(TIMING_VARIANTS * shared_page_count(image_size), sizeof *code->pages);
    atomic_init(&code->variants, 0);
    return code->pages;
}

void shared_code_clear(SharedCode *code, size_t image_size) {
    size_t count = shared_page_count(image_size);
    u64 variants = atomic_load(&code->variants);
    for (unsigned variant = 0; variant < TIMING_VARIANTS; variant++)
        for (size_t i = 0; variants >> variant & 1 && i < count; i++)
            free(atomic_exchange(&code->pages[variant * count + i], NULL));
}

void shared_code_free(SharedCode *code, size_t image_size) {
    shared_code_clear(code, image_size);
    free((void *)code->pages);
}

static Op *decode_page(const CodeSource *source) {
    Op *ops = blank_ops(source->timing);
    if (!ops)
        return NULL;
    for (unsigned index = 0; index < source_op_count(source); index++)
        translate(source, index, &ops[index]);
    optimize(source, ops, 0, source_op_count(source));
    return ops;
}

static const Op *shared_page(GbaImage *image, const CodeSource *source) {
    const CodeTiming *timing = source->timing;
    _Atomic(Op *) *pages = image->code.pages + timing->variant * shared_page_count(image->size);
    _Atomic(Op *) *slot = &pages[2 * (source->start / CODE_PAGE_SIZE) + timing->thumb];
    Op *published = atomic_load_explicit(slot, memory_order_acquire);
    if (published)
        return published;
    atomic_fetch_or(&image->code.variants, (u64)1 << timing->variant);
    Op *ops = decode_page(source);
    if (!ops || atomic_compare_exchange_strong(slot, &published, ops))
        return ops;
    free(ops); /* another thread was quicker */
    return published;
}

static const Op *watched_page(Gba *gba, const CodeSource *source, u32 tag) {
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

static const Op *image_page(Gba *gba, u32 target, const CodeTiming *timing) {
    bool is_bios = target >> 24 == AREA_BIOS;
    GbaImage *image = is_bios ? gba->bios_image : gba->rom_image;
    CodeSource source = {
        .memory = image->data,
        .size = is_bios ? GBA_BIOS_SIZE : gba->rom_size,
        .start = code_page_address(target) % GBA_ROM_LIMIT,
        .base = is_bios ? 0 : ROM_BASE,
        .timing = timing,
        .checks_stack = checks_watch_stack(&gba->debugger.checks),
        .reads_watched = gba->debugger.read_regions & (is_bios ? 1 << AREA_BIOS : 3 << AREA_ROM),
    };
    if (source.start >= source.size)
        return NULL;
    if (gba->debugger.watches_code &&
        debug_watches_code_in(gba, source.base + source.start, CODE_PAGE_SIZE))
        source.debugged = gba;
    if (source.debugged || source.reads_watched || source.checks_stack || timing->probes)
        return watched_page(gba, &source, code_page_tag(target));
    return shared_page(image, &source);
}

const CodePage *code_cache_find(Gba *gba, u32 target) {
    unsigned area = target >> 24;
    const CodeTiming *timing = fast_timing(gba, area, target & 1);
    if (!timing)
        return NULL;
    bool in_ram = area_is_ram(area);
    const Op *ops = in_ram ? ram_code_page(gba, target, timing) : image_page(gba, target, timing);
    if (!ops)
        return NULL;
    u32 within = CODE_PAGE_SIZE - timing->size;
    CodePage *page = &gba->code.recent[code_page_slot(target)];
    uintptr_t scale = sizeof(Op) / timing->size, first = code_page_address(target) + timing->thumb;
    *page = (CodePage){target | within, code_page_address(target),      within,
                       (u32)scale,      (uintptr_t)ops - scale * first, timing};
    return page;
}

/* Forgets the pages of ROM and BIOS, but keeps the decoded code of RAM. */
static void drop_image_pages(CodeCache *cache) {
    for (size_t slot = 0; slot < COUNT_OF(cache->recent); slot++)
        cache->recent[slot] = (CodePage){.within = 1}; /* which no target matches */
    free(cache->loops);
    cache->loops = NULL;
    while (cache->watched) {
        struct WatchedPage *page = cache->watched;
        cache->watched = page->next;
        free(page->ops);
        free(page);
    }
}

void code_cache_clear(Gba *gba) {
    drop_image_pages(&gba->code);
    ram_code_clear(gba);
}

void code_cache_settings_changed(Gba *gba) {
    if (!fast_tables_refresh(gba))
        return;
    drop_image_pages(&gba->code);
    u64 settings =
        (u64)gba->bus.cycles[false][false][AREA_EWRAM] << 32 | gba->debugger.read_regions;
    if (settings != gba->code.made_for)
        ram_code_clear(gba);
    gba->code.made_for = settings;
}
