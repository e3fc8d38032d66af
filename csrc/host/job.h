/* One step of many machines: what each is to do, and where its results go. */
#ifndef HOST_JOB_H
#define HOST_JOB_H

#include "gba/following.h"
#include "host/run.h"

enum { POINTER_LIMIT = GBA_POINTER_LIMIT };

/* `size` bytes of memory. From `base`, each offset is added to the pointer found there. */
typedef struct {
    uint32_t base, size, pointer_count;
    uint32_t offsets[POINTER_LIMIT];
} Variable;

/* What all members share. Frames beyond the last row use that. */
typedef struct {
    GbaFormat format; /* of `picture` */
    unsigned width, height;
    const Variable *variables;
    size_t variable_count;
    size_t row_size, row_count; /* of `values`; `hits` has as many rows */
    int64_t pause_at;           /* no member runs more frames than this for now */
} Job;

/* A machine's part in a job. Any pointer may be NULL. */
typedef struct {
    Run run;
    void *picture;   /* receives the last frame or, if the run draws 2, their maximum */
    uint8_t *values; /* receives the variables after each frame; zeros for what is unmapped */
    uint32_t *hits;  /* bit n: watches[n] fired in that frame, or holds at its end */
    int16_t *tiles;  /* receives gba_tile_numbers at the end */
    GbaWatch *const *watches;
    unsigned watch_count;

    /* Progress, all zeros at first. */
    bool finished;
    bool no_picture, no_memory, unmapped;
    uint32_t unmapped_address; /* in the last row */
    uint16_t *earlier_picture;
} Member;

/* Runs on to the member's last frame and finishes it, unless the job's pause or something `due`
 * comes first. Members are independent, so any thread may take any of them. */
void member_advance(const Job *job, Member *member);
void member_release(Member *member);

/* Bit n: watches[n] has fired since the last call, or holds now. */
uint32_t take_hits(GbaWatch *const *watches, unsigned count);

#endif
