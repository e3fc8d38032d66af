/* The mixer, and the samples that the host has not read.
 *
 * No channel is asked for its level sample by sample. Each one adds the changes of its level to a
 * timeline, in any order, and one running sum turns the timeline into samples. So a channel costs
 * what its edges cost, and a silent one nothing. */
#ifndef CORE_APU_MIXER_H
#define CORE_APU_MIXER_H

#include "core/base.h"
#include "core/state/walk.h"

enum {
    VOICE_COUNT = 6, /* the four tone channels, then the FIFOs */
    SAMPLE_CYCLES = GBA_CYCLES_PER_SECOND / GBA_AUDIO_RATE,
    /* The hardware takes 1 to 8 points in the time of one of our samples, which is their mean. */
    SAMPLE_POINTS = 8,
    POINT_CYCLES = SAMPLE_CYCLES / SAMPLE_POINTS,
    LEVEL_UNIT = 16,         /* one step of the hardware's 10-bit output */
    TIMELINE_SAMPLES = 1024, /* well above a frame, the longest time between two apu_syncs */
    TIMELINE_CYCLES = TIMELINE_SAMPLES * SAMPLE_CYCLES,
    CARRIED_CHANGES = 2,
};

/* Two signed numbers as left + right * 2^32, so that one addition or product serves both. */
typedef u64 Stereo;

static inline Stereo stereo(u32 left, u32 right) {
    return left + ((Stereo)right << 32);
}

typedef struct {
    Stereo levels[VOICE_COUNT];
    Stereo sum;                      /* the last finished sample, before clipping */
    Stereo carried[CARRIED_CHANGES]; /* the timeline's start, between runs */
} Mixer;

/* All zeros means that sound is off. */
typedef struct {
    /* Differences between samples, from the first unfinished one. All zeros after apu_sync. */
    Stereo *changes;
    i16 (*ring)[2];
    u32 capacity; /* a power of two */
    u32 oldest, count;
    Time end; /* the number, since power-on, of the sample after the newest */
} AudioOutput;

/* What a loop needs to add one voice's changes; small enough to stay in registers. */
typedef struct {
    Stereo *changes;
    Time start;
    u32 grid; /* cycles between the hardware's points */
} Timeline;

Timeline mixer_timeline(const Gba *gba);

/* Cycles since the timeline's start, of the first point at or after `cycles`. */
ALWAYS_INLINE u32 timeline_point(Timeline timeline, u32 cycles) {
    return (cycles + timeline.grid - 1) & ~(timeline.grid - 1);
}

/* The level changes at `point`, which is at most TIMELINE_CYCLES. */
ALWAYS_INLINE void timeline_add(Timeline timeline, u32 point, Stereo change) {
    Stereo *sample = timeline.changes + point / SAMPLE_CYCLES;
    if (timeline.grid == SAMPLE_CYCLES) {
        sample[0] += change * SAMPLE_POINTS;
    } else {
        Stereo missed = change * (point % SAMPLE_CYCLES / POINT_CYCLES);
        sample[0] += change * SAMPLE_POINTS - missed;
        sample[1] += missed;
    }
}

/* `voice` has this level from `when` on, which lies between apu.synced and the timeline's end. */
void mixer_set_level(Gba *gba, unsigned voice, Stereo level, Time when);
/* Turns the timeline into the samples that end by `until`. The caller moves apu.synced there. */
void mixer_finish(Gba *gba, Time until);

void mixer_walk(StateWalk *walk, Mixer *mixer);

#endif
