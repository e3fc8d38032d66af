/* The cartridge's prefetcher, which reads opcodes ahead while the cartridge bus is free.
 *
 * It needs no events: one timestamp says how far it has come. */
#ifndef CORE_BUS_PREFETCHER_H
#define CORE_BUS_PREFETCHER_H

#include "core/base.h"

enum { PREFETCH_CAPACITY = 8 /* halfwords */ };

typedef enum { FETCH_SEQUENTIAL, FETCH_NONSEQUENTIAL, FETCH_JUMP } FetchKind;

/* All zeros when it is off. */
typedef struct {
    u32 head;   /* the address of the next halfword that it will deliver */
    u8 left;    /* once it has stopped reading: the halfwords still in its buffer */
    u8 has_led; /* while it reads: it has been ahead of the CPU, and so has taken over the burst */
    Time since; /* while it reads: when it began on the halfword at `head` */
    Time ends_at; /* once it has been switched off: when the last of those halfwords arrives */
} Prefetcher;

static inline bool prefetcher_is_reading(const Prefetcher *prefetcher) {
    return prefetcher->head && !prefetcher->left;
}

/* Cutting a halfword short in its last cycle costs that cycle. `lead` is the time that the
 * prefetcher has had since it began at its head. */
static inline unsigned prefetcher_penalty(unsigned lead, unsigned halfword_cycles) {
    return lead % halfword_cycles == halfword_cycles - 1;
}

/* Lets the time of an opcode fetch from the cartridge pass. */
void prefetcher_fetch(Gba *gba, u32 address, unsigned size, FetchKind kind);
/* Something else needs the cartridge bus: empties the buffer, which may take a cycle. */
void prefetcher_abort(Gba *gba);
/* It finishes the opcode that it is reading and keeps what it has, but reads no further. */
void prefetcher_pause(Gba *gba);
/* The wait states have been written, and a halfword took `old_cycles` until now. */
void prefetcher_retime(Gba *gba, unsigned old_cycles);
/* The CPU fetches from outside the cartridge. */
void prefetcher_leave(Gba *gba);

#endif
