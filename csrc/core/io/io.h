/* The I/O area: routes each register to its device. */
#ifndef CORE_IO_IO_H
#define CORE_IO_IO_H

#include "core/base.h"

void io_reset(Gba *gba);
/* Accesses of `size` bytes at an aligned address, at hw.now. A read lowers `stable_until` to the
 * first time at which its value may differ although no event was due and nothing was written. */
u32 io_read(Gba *gba, u32 address, unsigned size, Time *stable_until);
void io_write(Gba *gba, u32 address, u32 value, unsigned size);
/* Whether a read gets nothing from the open bus. */
bool io_answers(u32 address);

#endif
