/* Busy-waits on VCOUNT, DISPSTAT or a timer's counter, whose turns differ as that changes. */
#ifndef CORE_CPU_FAST_CLOCK_WAIT_H
#define CORE_CPU_FAST_CLOCK_WAIT_H

#include "core/cpu/fast/idle.h"

/* All that decides at which values of its clock a loop goes round. */
typedef struct {
    u32 opcodes[LONGEST_WAIT_LOOP];
    u32 loaded[LONGEST_WAIT_LOOP]; /* by those that read memory */
    u32 r[16];                     /* those that it reads and does not write */
    u32 flags, length, opcode_size, clock_offset, dispstat;
} WaitKey;

/* The beam repeats, so a wait for it lasts through the same part of each frame. */
typedef struct {
    WaitKey key;
    u32 first, cycles; /* a position of the beam, and how long the wait lasts from there */
} KnownWait;

enum { KNOWN_WAITS = 4 };

typedef struct {
    KnownWait waits[KNOWN_WAITS];
    unsigned oldest;
} KnownWaits;

struct Runner;

/* The runner is at the start of the loop that `branch` closes. Sets the time up to which that is
 * sure to go round in equal turns, which is at most the deadline. False for a loop of another kind.
 */
bool clock_wait_lasts_until(const struct Runner *run, const Op *branch, Time *until);

#endif
