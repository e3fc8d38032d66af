/* The I/O area: routes each register to its device. */
#ifndef CORE_BUS_IO_H
#define CORE_BUS_IO_H

#include "core/base.h"
#include "core/bus/registers.h"
#include "core/system/irq.h"

/* One halfword of the I/O area. */
typedef struct {
    u16 readable, writable;
    u32 device; /* who deals with it: see io.c */
} Port;

extern const Port io_ports[IO_SIZE];

/* Every `offset` here is from IO_BASE, and aligned. Accesses happen at hw.now. */

void io_reset(Gba *gba);
u16 io_read_halfword(Gba *gba, u32 offset, Time *stable_until);
/* `mask` has the bytes that are written. */
void io_write_halfword(Gba *gba, u32 offset, u16 written, u16 mask);
/* The bytes of `mask`, in their lanes of `value`, to FIFO 0 or 1. */
void io_write_fifo(Gba *gba, unsigned fifo, u32 value, u32 mask);
/* Four words, while no timer overflows. False, with nothing done, if they do not simply queue. */
bool io_refill_fifo(Gba *gba, unsigned fifo, const u8 *words);
/* Where no ordinary register is: the memory switches, the debug ports and the open bus. */
u16 io_read_unlisted(Gba *gba, u32 offset);
void io_write_unlisted(Gba *gba, u32 offset, u32 value, unsigned size);

/* A word with anything readable in it drives the whole bus, with zeros where it has no bits. */
ALWAYS_INLINE bool io_answers(u32 offset) {
    u32 first = (offset & ~3u) / 2;
    return offset < IO_SIZE && (io_ports[first].readable | io_ports[first + 1].readable);
}

/* Also lowers `stable_until` to the first time at which the value may differ although no event was
 * due and nothing was written. That is how far a busy-wait can be skipped. */
ALWAYS_INLINE u32 io_read(Gba *gba, u32 offset, unsigned size, Time *stable_until) {
    bool answers = io_answers(offset);
    u32 value = 0;
    UNROLLED
    for (u32 at = 0; at < size; at += 2) {
        u32 half = (offset & ~1u) + at;
        value |=
            (u32)(answers ? io_read_halfword(gba, half, stable_until) : io_read_unlisted(gba, half))
            << 8 * at;
    }
    return size == 1 ? bits(value, 8 * (offset & 1), 8) : value;
}

ALWAYS_INLINE void io_write(Gba *gba, u32 offset, u32 value, unsigned size) {
    u32 mask = ~0u >> (32 - 8 * size);
    if (offset == REG_IME) { /* the most frequent by far */
        irq_write_enable(gba, REG_IME, value & 1);
    } else if (offset - REG_FIFO_A < 2 * sizeof(u32)) {
        unsigned shift = 8 * (offset & 3);
        io_write_fifo(gba, offset >= REG_FIFO_B, (value & mask) << shift, mask << shift);
    } else if (offset < IO_SIZE) {
        unsigned shift = size == 1 ? 8 * (offset & 1) : 0;
        io_write_halfword(gba, offset & ~1u, (u16)(value << shift), (u16)(mask << shift));
        if (size == 4)
            io_write_halfword(gba, offset + 2, (u16)(value >> 16), 0xFFFF);
    } else {
        io_write_unlisted(gba, offset, value, size);
    }
}

#endif
