/* A ROM or BIOS with the code decoded from it. It is immutable while machines share it. */
#ifndef CORE_IMAGE_H
#define CORE_IMAGE_H

#include "core/base.h"
#include "core/cpu/fast/code_cache.h"

struct GbaImage {
    SharedCode code;
    size_t size;
    u8 data[];
};

#endif
