/* The two sample FIFOs, A and B. apu.h declares what the bus and the timers call. */
#ifndef CORE_APU_FIFO_H
#define CORE_APU_FIFO_H

#include "core/base.h"
#include "core/state/walk.h"

enum { FIFO_COUNT = 2, FIFO_SIZE = 32 };

/* The hardware queues up to seven words behind the word that it is playing. One ring holds both:
 * `size % 4` bytes are left of that word. */
typedef struct {
    u8 bytes[FIFO_SIZE];
    u8 next, size;
    i8 sample; /* the one that is sounding */
} Fifo;

/* Empties the queue. The word that is playing runs to its end. */
void fifo_clear(Fifo *fifo);
/* Tells the mixer each FIFO's level from `when` on. */
void fifos_set_levels(Gba *gba, Time when);

void fifo_walk(StateWalk *walk, Fifo *fifo);

#endif
