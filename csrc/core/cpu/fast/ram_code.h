/* The part of the code cache that deals with RAM. */
#ifndef CORE_CPU_FAST_RAM_CODE_H
#define CORE_CPU_FAST_RAM_CODE_H

#include "core/cpu/fast/translate.h"

/* A page in which no op is decoded yet, or NULL when memory runs out. */
Op *blank_ops(const CodeTiming *timing);
/* The ops of the RAM page at `target`, or NULL. */
const Op *ram_code_page(Gba *gba, u32 target, const CodeTiming *timing);
void ram_code_clear(Gba *gba);

#endif
