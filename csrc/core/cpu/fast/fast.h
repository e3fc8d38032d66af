/* The fast path: runs pre-decoded code until something needs the exact stepper. */
#ifndef CORE_CPU_FAST_H
#define CORE_CPU_FAST_H

#include "core/base.h"

/* From one STAGE_EXECUTE to a later one. False if it could not run even one instruction. */
bool fast_run(Gba *gba);

#endif
