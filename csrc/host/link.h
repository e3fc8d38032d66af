/* The run loop for linked machines. Like run.h, it returns whenever something is due in Python. */
#ifndef HOST_LINK_H
#define HOST_LINK_H

#include "gba/link.h"
#include "host/run.h"

typedef struct {
    GbaCable *cable;
    int64_t frames; /* the run ends after this many of the link's frames, */
    int64_t cycles; /* or once the machines have together run this many, which it counts down */
    bool draws;     /* each machine is to have a picture when `frames` have ended */
    bool draws_all;
    bool reports_transfers;
    /* Each machine's part. Of a Run, this loop has `gba`, `due` and what the caller sets anew. */
    Run members[GBA_CABLE_PLUGS];

    /* Progress, all zeros at first. */
    int64_t done; /* frames */
} LinkRun;

static inline bool link_run_is_over(const LinkRun *run) {
    return run->done >= run->frames || run->cycles <= 0;
}

/* Runs on until the run is over, one of the link's frames ends, or something is due: for a member,
 * or a transfer. True for a frame's end with nothing due. */
bool link_run_advance(LinkRun *run);

#endif
