/* The kernels with the vectors that every host of its kind has: SSE2 or NEON. */
#include "core/ppu/render/scene.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include "core/ppu/render/vector/ops_sse2.h"
#elif defined(__aarch64__) || defined(_M_ARM64)
#include "core/ppu/render/vector/ops_neon.h"
#endif

#ifdef VEC_BYTES
#include "core/ppu/render/vector/kernels.h"

const Kernels *vector_kernels(void) {
    return &kernels;
}
#else
const Kernels *vector_kernels(void) {
    return NULL;
}
#endif
