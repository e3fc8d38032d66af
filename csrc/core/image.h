/* An immutable ROM or BIOS, shared between machines along with the code decoded from it. */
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
