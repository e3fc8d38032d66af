/* Code in RAM. Each word that an op was made from has MARK_CODE, so that a store which changes it
 * leaves the fast path. Python and block DMA write without looking at marks, so each such word also
 * has a shadow copy to compare with afterwards. */
#include "core/cpu/fast/ram_code.h"

#include <stdlib.h>

#include "core/cpu/fast/loops/known.h"

enum { SHADOW_CHUNK = CODE_PAGE_SIZE / 32, PIPELINE_AHEAD = 2 /* opcodes */, MANY_REWRITES = 255 };

struct RamPage {
    Op *ops[2];  /* [thumb] */
    u8 rewrites; /* how many words of code have changed, up to MANY_REWRITES */
    u32 chunks;  /* a bit for each chunk that has had marks */
    u8 shadow[CODE_PAGE_SIZE];
};

Op *blank_ops(const CodeTiming *timing) {
    unsigned count = CODE_PAGE_SIZE / timing->size + 1;
    Op *ops = malloc(count * sizeof *ops);
    for (unsigned index = 0; ops && index < count; index++)
        ops[index] = blank_op(timing, index);
    return ops;
}

static struct RamPage *page_at(Gba *gba, unsigned number) {
    struct RamPage **page = &gba->code.ram[number];
    return *page ? *page : (*page = calloc(1, sizeof **page));
}

const Op *ram_code_page(Gba *gba, u32 target, const CodeTiming *timing) {
    unsigned number = ram_offset(target) / CODE_PAGE_SIZE;
    struct RamPage *page = page_at(gba, number);
    /* The pipeline reaches into the next page, so that may get marks too. */
    if (!page || (number + 1 < RAM_PAGES && !page_at(gba, number + 1)))
        return NULL;
    Op **ops = &page->ops[target & 1];
    return *ops ? *ops : (*ops = blank_ops(timing));
}

static void mark_code(Gba *gba, u32 offset, u32 end) {
    for (offset &= ~3u; offset < end; offset += 4) {
        struct RamPage *page = gba->code.ram[offset / CODE_PAGE_SIZE];
        u32 within = offset % CODE_PAGE_SIZE;
        gba->ram_marks[offset / 4] |= MARK_CODE;
        page->chunks |= 1u << within / SHADOW_CHUNK;
        store32(page->shadow + within, load32(gba->hw.ram + offset));
    }
}

void code_cache_decode(Gba *gba, u32 target) {
    bool in_iwram = target >> 24 == AREA_IWRAM;
    u32 region = in_iwram ? RAM_IWRAM : 0, offset = ram_offset(target & ~1u);
    CodeSource source = {
        .memory = gba->hw.ram + region,
        .size = in_iwram ? GBA_IWRAM_SIZE : GBA_EWRAM_SIZE,
        .start = code_page_address(offset - region),
        .base = in_iwram ? IWRAM_BASE : EWRAM_BASE,
        .timing = fast_timing(gba, target >> 24, target & 1),
        .ram_marks = gba->ram_marks,
        .is_rewritten = gba->code.ram[offset / CODE_PAGE_SIZE]->rewrites == MANY_REWRITES,
        .checks_stack = checks_watch_stack(&gba->debugger.checks),
        .debugged = gba->debugger.watches_code ? gba : NULL,
    };
    Op *ops = gba->code.ram[offset / CODE_PAGE_SIZE]->ops[target & 1];
    unsigned size = source_opcode_size(&source), first = offset % CODE_PAGE_SIZE / size,
             end = first;
    do {
        translate(&source, end, &ops[end]);
        /* The CPU has fetched the opcodes after a store, so a change to them must be noticed. */
        unsigned opcodes = 1 + (op_stores(&ops[end]) ? PIPELINE_AHEAD : 0);
        mark_code(gba, offset, offset + opcodes * size);
        offset += size;
    } while (!op_ends_block(&ops[end++]) && ops[end].kind == KIND_UNDECODED);
    optimize(&source, ops, first, end);
}

/* Forgets `count` ops before `end`, and all before them in their block, since an op's handler and
 * block_end were chosen for those that follow it. */
static void forget_ops(CodeCache *cache, Op *ops, unsigned end, unsigned count) {
    known_loops_forget(cache, ops + end - MIN(count, end), ops + end);
    for (unsigned gone = 0; end > 0 && (gone < count || !op_ends_block(&ops[end - 1])); gone++) {
        Op *op = &ops[--end];
        *op = (Op){.fetch_time = op->fetch_time,
                   .lead_spent = op->lead_spent,
                   .block_end = NO_BLOCK,
                   .condition = IF_ALWAYS};
    }
}

void code_cache_forget(Gba *gba, u32 offset) {
    unsigned number = offset / CODE_PAGE_SIZE, within = offset % CODE_PAGE_SIZE & ~3u;
    struct RamPage *page = gba->code.ram[number],
                   *previous = number ? gba->code.ram[number - 1] : NULL;
    gba->ram_marks[offset / 4] &= ~MARK_CODE;
    page->rewrites += page->rewrites < MANY_REWRITES;
    for (unsigned thumb = 0; thumb < 2; thumb++) {
        unsigned size = thumb ? 2 : 4;
        if (page->ops[thumb])
            forget_ops(&gba->code, page->ops[thumb], (within + 4) / size,
                       4 / size + PIPELINE_AHEAD);
        if (within < PIPELINE_AHEAD * size && previous && previous->ops[thumb])
            forget_ops(&gba->code, previous->ops[thumb], CODE_PAGE_SIZE / size, PIPELINE_AHEAD);
    }
}

static void check_chunk(Gba *gba, u8 *shadow, u32 offset) {
    const u8 *memory = gba->hw.ram + offset;
    if (memcmp(shadow, memory, SHADOW_CHUNK) == 0)
        return;
    for (u32 at = 0; at < SHADOW_CHUNK; at += 4)
        if (gba->ram_marks[(offset + at) / 4] & MARK_CODE &&
            load32(shadow + at) != load32(memory + at))
            code_cache_forget(gba, offset + at);
    memcpy(shadow, memory, SHADOW_CHUNK);
}

void code_cache_check(Gba *gba, u32 offset, u32 size) {
    for (u32 start = code_page_address(offset); start < offset + size; start += CODE_PAGE_SIZE) {
        struct RamPage *page = gba->code.ram[start / CODE_PAGE_SIZE];
        for (u32 chunks = page ? page->chunks : 0; chunks; chunks &= chunks - 1) {
            u32 within = lowest_bit(chunks) * SHADOW_CHUNK;
            if (start + within < offset + size && start + within + SHADOW_CHUNK > offset)
                check_chunk(gba, page->shadow + within, start + within);
        }
    }
}

void ram_code_clear(Gba *gba) {
    for (unsigned number = 0; number < RAM_PAGES; number++) {
        struct RamPage *page = gba->code.ram[number];
        if (!page)
            continue;
        for (unsigned word = 0; word < CODE_PAGE_SIZE / 4; word++)
            gba->ram_marks[number * (CODE_PAGE_SIZE / 4) + word] &= ~MARK_CODE;
        free(page->ops[false]);
        free(page->ops[true]);
        free(page);
        gba->code.ram[number] = NULL;
    }
}
