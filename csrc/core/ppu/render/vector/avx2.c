/* The kernels once more, for AVX2. Only they are compiled for it, and only a host that has it is
 * given them. */
#include "core/ppu/render/background.h"
#include "core/ppu/render/convert.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

#include "core/ppu/render/vector/ops_avx2.h"

#include "core/ppu/render/vector/kernels.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const Kernels *avx2_kernels(void) {
    return __builtin_cpu_supports("avx2") ? &kernels : NULL;
}
#else
const Kernels *avx2_kernels(void) {
    return NULL;
}
#endif
