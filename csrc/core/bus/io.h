/* The I/O area: routes each register to its device. */
#ifndef CORE_BUS_IO_H
#define CORE_BUS_IO_H

#include "core/base.h"
#include "core/bus/registers.h"
#include "core/system/irq.h"

void io_reset(Gba *gba);
/* Accesses of `size` bytes at an aligned address, at hw.now. A read lowers `stable_until` to the
 * first time at which its value may differ although no event was due and nothing was written. */
u32 io_read(Gba *gba, u32 address, unsigned size, Time *stable_until);
void io_write(Gba *gba, u32 address, u32 value, unsigned size);
/* One halfword of a register that answers. */
u16 io_read_halfword(Gba *gba, u32 offset, Time *stable_until);
/* The bytes of `mask`, to one halfword at an offset below IO_SIZE. */
void io_write_halfword(Gba *gba, u32 offset, u16 written, u16 mask);
/* The bytes of `mask`, in their lanes of `value`, to FIFO 0 or 1. */
void io_write_fifo(Gba *gba, unsigned fifo, u32 value, u32 mask);
/* Whether a read gets nothing from the open bus. */
bool io_answers(u32 address);

/* These two take an aligned offset below IO_SIZE, at which a read must be answered. */

ALWAYS_INLINE u32 io_read_register(Gba *gba, u32 offset, unsigned size, Time *stable_until) {
    u32 low = io_read_halfword(gba, offset & ~1u, stable_until);
    if (size == 4)
        return low | (u32)io_read_halfword(gba, offset + 2, stable_until) << 16;
    return size == 2 ? low : bits(low, 8 * (offset & 1), 8);
}

ALWAYS_INLINE void io_write_register(Gba *gba, u32 offset, u32 value, unsigned size) {
    u32 mask = ~0u >> (32 - 8 * size);
    if (offset - REG_FIFO_A < 2 * sizeof(u32)) {
        unsigned shift = 8 * (offset & 3);
        io_write_fifo(gba, offset >= REG_FIFO_B, (value & mask) << shift, mask << shift);
        return;
    }
    if (offset == REG_IME) { /* the most frequent by far */
        irq_write_enable(gba, REG_IME, value & 1);
        return;
    }
    unsigned shift = size == 1 ? 8 * (offset & 1) : 0;
    io_write_halfword(gba, offset & ~1u, (u16)(value << shift), (u16)(mask << shift));
    if (size == 4)
        io_write_halfword(gba, offset + 2, (u16)(value >> 16), 0xFFFF);
}

#endif
