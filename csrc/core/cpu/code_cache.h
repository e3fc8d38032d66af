/* Pages of decoded code for the fast path. */
#ifndef CORE_CPU_CODE_CACHE_H
#define CORE_CPU_CODE_CACHE_H

#include "core/base.h"

typedef struct {
    void *pages;
} CodeCache;

typedef struct {
    void *pages;
} SharedCode;

void shared_code_init(SharedCode *code);
void shared_code_free(SharedCode *code, size_t image_size);

void code_cache_free(Gba *gba);
/* Drops all that this machine has decoded. */
void code_cache_clear(Gba *gba);
/* The wait states may have changed. */
void code_cache_timing_changed(Gba *gba);
/* The word at this offset in hw.ram, which has MARK_CODE, has changed. */
void code_cache_forget(Gba *gba, u32 offset);
/* Any of these bytes may have. */
void code_cache_forget_range(Gba *gba, u32 offset, u32 size);
/* Any of RAM may have. */
void code_cache_check(Gba *gba);

#endif
