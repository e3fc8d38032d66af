/* The host's one run loop, for a single machine and for each member of a batch. It never calls
 * Python: it returns whenever something is due there. */
#ifndef HOST_RUN_H
#define HOST_RUN_H

#include "gba.h"

/* What a run has returned early for. */
enum { DUE_BUTTONS = 1 << 0, DUE_FRAME = 1 << 1, DUE_WATCH = 1 << 2 };

typedef struct {
    Gba *gba;
    int64_t frames; /* the run ends at this many frame ends, */
    uint64_t until; /* or at this cycle, unless it is 0, */
    /* or, if this is above 0, when it has been counted down by instructions. `frames` is then the
     * number of frames to wait for each. */
    int64_t instructions;
    int64_t drawn;          /* how many of the last frames are drawn */
    const uint16_t *inputs; /* NULL, or the buttons of each frame; the last stay held */
    size_t input_count;
    bool linked; /* link.h runs the machine, in turns with others */

    /* The caller sets these anew whenever Python has run. */
    bool host_wrote; /* see gba_notice_host_writes */
    bool draw_all;
    bool hooked; /* return at each frame's end and change of buttons */

    /* Progress, all zeros at first. */
    int64_t done; /* frames */
    bool arrived; /* at `until`, or at the last instruction */
    bool input_applied, in_instruction;
    unsigned due; /* DUE_*, for the caller to see to and clear */
} Run;

static inline bool run_is_over(const Run *run) {
    return run->arrived || run->done == run->frames;
}

/* Runs on until the run is over, something is due, or a frame ends. True if a frame has ended. */
bool run_advance(Run *run);

#endif
