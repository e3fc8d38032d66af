/* One step of many machines: what each is to do, and where its results go. */
#ifndef BATCH_JOB_H
#define BATCH_JOB_H

#include "gba.h"

enum { POINTER_LIMIT = 16 };

/* `size` bytes of memory. From `base`, each offset is added to the pointer found there. */
typedef struct {
    uint32_t base, size, pointer_count;
    uint32_t offsets[POINTER_LIMIT];
} Variable;

/* What all members share. Frames beyond the last input keep it, and beyond the last row use it. */
typedef struct {
    size_t input_count;
    unsigned drawn;   /* how many of the last frames are drawn; a picture of 2 is their maximum */
    GbaFormat format; /* of `picture` */
    unsigned width, height;
    const Variable *variables;
    size_t variable_count;
    size_t row_size, row_count; /* of `values`; `hits` has as many rows */
    int64_t pause_at;           /* no member runs more frames than this for now */
} Job;

/* Why a run has returned early, for the host to see to. */
enum { DUE_BUTTONS = 1 << 0, DUE_FRAME = 1 << 1, DUE_WATCH = 1 << 2 };

/* A machine's part in a job. Any pointer but `gba` may be NULL. */
typedef struct {
    Gba *gba;
    int64_t frames;
    const uint16_t *inputs;
    void *picture;   /* receives the last frame */
    uint8_t *values; /* receives the variables after each frame; zeros for what is unmapped */
    uint32_t *hits;  /* bit n: watches[n] fired in that frame, or holds at its end */
    GbaWatch *const *watches;
    unsigned watch_count;
    bool host_wrote, draw_all;
    bool hooked; /* return at each frame's end and change of buttons */

    /* Progress, all zeros at first. */
    int64_t done;
    bool input_applied, finished;
    unsigned due; /* DUE_* */
    bool no_picture, no_memory, unmapped;
    uint32_t unmapped_address; /* in the last row */
    uint16_t *earlier_picture;
} Member;

/* Runs on to the member's last frame and finishes it, unless the job's pause or something `due`
 * comes first. Members are independent, so any thread may take any of them. */
void member_advance(const Job *job, Member *member);
void member_release(Member *member);

#endif
