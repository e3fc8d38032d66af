/* Whether the compiler turns calls in tail position into jumps, and how handlers then hand on the
 * runner. */
#ifndef CORE_CPU_FAST_TAIL_CALLS_H
#define CORE_CPU_FAST_TAIL_CALLS_H

#include <stdint.h>

/* Only these processors have a register for each of a handler's parameters. */
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(GBA_SWITCH_DISPATCH)
#if defined(__clang__)
#if __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail)) return
#endif
#elif defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(GBA_NO_FORCED_INLINING) &&            \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/* gcc turns these into jumps, but does not promise to. If it missed one, the stack would grow only
 * until the next deadline. */
#define TAIL_CALL return
#endif
#endif

/* Windows passes only four arguments in registers, so handlers use the other convention there. */
#if defined(TAIL_CALL) && defined(_WIN32) && defined(__x86_64__)
#define HANDLER_ABI __attribute__((sysv_abi))
#else
#define HANDLER_ABI
#endif

struct CodeTiming;
struct Gba;
struct Op;

/* On x86-64, six arguments would leave a handler only three scratch registers. gcc can keep three
 * of them in global register variables instead. */
#if defined(TAIL_CALL) && defined(__x86_64__) && !defined(__clang__)
#define RUNNER_IS_PINNED
#define HANDLER_PARAMETERS struct Gba *gba, const struct Op *op, uintptr_t successor
#else
#define HANDLER_PARAMETERS                                                                         \
    struct Gba *gba, const struct Op *op, int64_t origin, int64_t lead_earned,                     \
        uintptr_t successor, const struct CodeTiming *timing
#endif

/* Only a handler whose runner is pinned can return it. */
#if defined(RUNNER_IS_PINNED) && (defined(__ELF__) || defined(_WIN32))
#define HAS_CALL_SITES
#endif

#endif
