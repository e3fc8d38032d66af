/* Pages of decoded code for the fast path. */
#ifndef CORE_CPU_CODE_CACHE_H
#define CORE_CPU_CODE_CACHE_H

#include "core/base.h"

typedef struct {
    void *pages;
} CodeCache;

#endif
