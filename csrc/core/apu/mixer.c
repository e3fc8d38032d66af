#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/apu/fields.h"
#include "core/machine.h"

enum {
    OUTPUT_MAX = 0x3FF,
    OUTPUT_SCALE = 64, /* from the hardware's 10 bits to our 16 */
    SUM_SHIFT = 1,
    SUM_OFFSET = 1 << 30,
    FIRST_CAPACITY = 2 * TIMELINE_SAMPLES,
};
_Static_assert((OUTPUT_SCALE << SUM_SHIFT) == LEVEL_UNIT * SAMPLE_POINTS, "the scale of a sum");

Timeline mixer_timeline(const Gba *gba) {
    return (Timeline){
        .changes = gba->audio.changes,
        .start = gba->hw.apu.synced & -(Time)SAMPLE_CYCLES,
        .grid = SAMPLE_CYCLES >> bias_resolution(IO(gba, SOUNDBIAS)),
    };
}

void mixer_set_level(Gba *gba, unsigned voice, Stereo level, Time when) {
    Stereo *current = &gba->hw.apu.mixer.levels[voice];
    if (level == *current)
        return;
    Timeline timeline = mixer_timeline(gba);
    timeline_add(timeline, timeline_point(timeline, (u32)(when - timeline.start)),
                 level - *current);
    *current = level;
}

/* ---- The unread samples ---- */

/* Loading a state or a reset can take time back: what was made after that point never happened. */
static void drop_future(Gba *gba) {
    AudioOutput *audio = &gba->audio;
    Time end = gba->hw.apu.synced / SAMPLE_CYCLES;
    if (audio->end > end)
        audio->count -= (u32)MIN(audio->end - end, audio->count);
    audio->end = end;
}

/* Grows the ring for `count` more samples. At the limit, or without memory, the oldest give way. */
static void make_room(AudioOutput *audio, u32 count) {
    if (audio->count + count <= audio->capacity)
        return;
    size_t size = audio->capacity * sizeof *audio->ring;
    void *grown = audio->capacity < GBA_AUDIO_LIMIT ? realloc(audio->ring, 2 * size) : NULL;
    if (grown) {
        audio->ring = grown;
        /* What had wrapped around now follows the rest. */
        memcpy(audio->ring + audio->capacity, audio->ring, audio->oldest * sizeof *audio->ring);
        audio->capacity *= 2;
    } else {
        u32 dropped = audio->count + count - audio->capacity;
        audio->oldest = (audio->oldest + dropped) & (audio->capacity - 1);
        audio->count -= dropped;
    }
}

static inline i16 clip(u32 sum, i16 lowest, i16 highest) {
    i32 level = MAX((i32)(sum - SUM_OFFSET) >> SUM_SHIFT, lowest);
    return (i16)MIN(level, highest);
}

/* The hardware adds the bias and clips to 10 bits. Its output capacitor then takes the bias off
 * again, so silence is 0 at any bias. */
static void sum_changes(Gba *gba, const Stereo *changes, i16 *out, u32 count) {
    i32 bias = IO(gba, SOUNDBIAS) & BIAS_LEVEL;
    i16 lowest = (i16)MAX(-bias * OUTPUT_SCALE, INT16_MIN);
    i16 highest = (i16)MIN((OUTPUT_MAX - bias) * OUTPUT_SCALE, INT16_MAX);

    /* The offset keeps the left half positive, where it borrows nothing from the right. */
    Stereo sum = gba->hw.apu.mixer.sum + stereo(SUM_OFFSET, SUM_OFFSET);
    u32 i = 0;
#ifdef __SSE2__
    for (; i + 4 <= count && gba->shortcuts & GBA_SHORTCUT_VECTORS; i += 4) {
        __m128i halves[2];
        for (u32 half = 0; half < 2; half++) {
            Stereo earlier = sum + changes[i + 2 * half];
            sum = earlier + changes[i + 2 * half + 1];
            __m128i pair = _mm_set_epi64x((i64)sum, (i64)earlier);
            halves[half] =
                _mm_srai_epi32(_mm_sub_epi32(pair, _mm_set1_epi32(SUM_OFFSET)), SUM_SHIFT);
        }
        __m128i levels =
            _mm_max_epi16(_mm_packs_epi32(halves[0], halves[1]), _mm_set1_epi16(lowest));
        _mm_storeu_si128((__m128i *)(out + 2 * i), _mm_min_epi16(levels, _mm_set1_epi16(highest)));
    }
#endif
    for (; i < count; i++) {
        sum += changes[i];
        out[2 * i] = clip((u32)sum, lowest, highest);
        out[2 * i + 1] = clip((u32)(sum >> 32), lowest, highest);
    }
    gba->hw.apu.mixer.sum = sum - stereo(SUM_OFFSET, SUM_OFFSET);
}

void mixer_finish(Gba *gba, Time until) {
    AudioOutput *audio = &gba->audio;
    Mixer *mixer = &gba->hw.apu.mixer;
    drop_future(gba);
    u32 count = (u32)(until / SAMPLE_CYCLES - audio->end);
    for (unsigned i = 0; i < CARRIED_CHANGES; i++)
        audio->changes[i] += mixer->carried[i];

    make_room(audio, count);
    for (u32 done = 0; done < count;) {
        u32 at = (audio->oldest + audio->count) & (audio->capacity - 1);
        u32 run = MIN(count - done, audio->capacity - at);
        sum_changes(gba, audio->changes + done, (i16 *)(audio->ring + at), run);
        audio->count += run;
        done += run;
    }
    audio->end += count;

    memcpy(mixer->carried, audio->changes + count, sizeof mixer->carried);
    memset(audio->changes, 0, (count + CARRIED_CHANGES) * sizeof *audio->changes);
}

void mixer_walk(StateWalk *walk, Mixer *mixer) {
    if (!walk_includes_output(walk))
        return;
    walk_enter(walk, "mixer", -1);
    WALK_ARRAY(walk, "levels", mixer->levels);
    WALK(walk, "sum", mixer->sum);
    WALK_ARRAY(walk, "carried", mixer->carried);
    walk_leave(walk);
}

/* ---- For the host ---- */

void apu_free(Gba *gba) {
    free(gba->audio.changes);
    free(gba->audio.ring);
    gba->audio = (AudioOutput){0};
}

bool gba_set_audio(Gba *gba, bool enabled) {
    AudioOutput *audio = &gba->audio;
    if (enabled == gba_audio_enabled(gba))
        return true;
    if (enabled) {
        audio->changes = calloc(TIMELINE_SAMPLES + CARRIED_CHANGES, sizeof *audio->changes);
        audio->ring = malloc(FIRST_CAPACITY * sizeof *audio->ring);
        audio->capacity = FIRST_CAPACITY;
        if (audio->changes && audio->ring)
            return true;
    }
    apu_free(gba);
    return !enabled;
}

bool gba_audio_enabled(const Gba *gba) {
    return gba->audio.changes != NULL;
}

size_t gba_audio_available(Gba *gba) {
    drop_future(gba);
    return gba->audio.count;
}

size_t gba_audio_read(Gba *gba, int16_t *out, size_t limit) {
    AudioOutput *audio = &gba->audio;
    size_t available = gba_audio_available(gba);
    u32 count = (u32)MIN(limit, available);
    if (count == 0)
        return 0;
    u32 run = MIN(count, audio->capacity - audio->oldest);
    memcpy(out, audio->ring + audio->oldest, run * sizeof *audio->ring);
    memcpy(out + 2 * run, audio->ring, (count - run) * sizeof *audio->ring);
    audio->count -= count;
    /* An empty ring starts over, so that a host that reads often stays in the cache. */
    audio->oldest = audio->count ? (audio->oldest + count) & (audio->capacity - 1) : 0;
    return count;
}
