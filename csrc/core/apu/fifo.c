#include "core/apu/fields.h"
#include "core/machine.h"

enum {
    WORD = 4,
    QUEUE_SIZE = FIFO_SIZE - WORD,
    /* An overflow that finds fewer than four words queued asks for DMA. */
    ENOUGH = 4 * WORD,
};

void fifo_clear(Fifo *fifo) {
    fifo->size %= WORD;
}

/* Any write queues a whole word; a narrow one keeps what the slot held in its other bytes. Nothing
 * is queued while sound is off, and an eighth word wraps the queue around to empty (alyosha's
 * fifo_dma tests). */
bool apu_write_fifo(Gba *gba, unsigned index, u32 value, u32 mask) {
    Fifo *fifo = &gba->hw.apu.fifos[index];
    if (!(IO(gba, SOUNDCNT_X) & SOUND_POWER))
        return true;
    if (fifo->size >= QUEUE_SIZE) {
        fifo_clear(fifo);
        return false;
    }
    u8 *slot = fifo->bytes + (fifo->next + fifo->size) % FIFO_SIZE;
    store32(slot, merge_bits(load32(slot), value, mask));
    fifo->size += WORD;
    return true;
}

bool apu_refill_fifo(Gba *gba, unsigned index, const u8 *words) {
    Fifo *fifo = &gba->hw.apu.fifos[index];
    unsigned size = fifo->size, end = fifo->next + size;
    if (!(IO(gba, SOUNDCNT_X) & SOUND_POWER) || size + ENOUGH - WORD >= QUEUE_SIZE)
        return false;
    UNROLLED
    for (unsigned at = 0; at < ENOUGH; at += WORD)
        store32(fifo->bytes + (end + at) % FIFO_SIZE, load32(words + at));
    fifo->size = (u8)(size + ENOUGH);
    return true;
}

static bool follows(const Gba *gba, unsigned index, unsigned timer) {
    return IO(gba, SOUNDCNT_X) & SOUND_POWER && fifo_timer(IO(gba, SOUNDCNT_H), index) == timer;
}

unsigned apu_overflows_until_request(const Gba *gba, unsigned index, unsigned timer) {
    unsigned size = gba->hw.apu.fifos[index].size;
    if (!follows(gba, index, timer))
        return 0;
    return size < ENOUGH ? 1 : size - ENOUGH + 2;
}

/* At full volume, a FIFO's 8 bits span the output's 10. */
static inline Stereo gain_of(const Gba *gba, unsigned index) {
    u16 control = IO(gba, SOUNDCNT_H);
    return stereo(fifo_routed(control, index, SIDE_LEFT), fifo_routed(control, index, SIDE_RIGHT)) *
           (fifo_full_volume(control, index) ? 4 * LEVEL_UNIT : 2 * LEVEL_UNIT);
}

void fifos_set_levels(Gba *gba, Time when) {
    for (unsigned i = 0; i < FIFO_COUNT; i++) {
        Stereo level = gain_of(gba, i) * (Stereo)gba->hw.apu.fifos[i].sample;
        mixer_set_level(gba, TONE_COUNT + i, level, when);
    }
}

/* An empty FIFO plays zeros. */
static inline i8 upcoming(const Fifo *fifo, unsigned ahead) {
    return ahead < fifo->size ? (i8)fifo->bytes[(fifo->next + ahead) % FIFO_SIZE] : 0;
}

/* Games mostly clock both FIFOs with one timer, so one pass serves both. */
static void mix(Gba *gba, unsigned timer, unsigned count, Time first, Time period) {
    const Fifo *a = &gba->hw.apu.fifos[0], *b = &gba->hw.apu.fifos[1];
    Stereo gain_a = follows(gba, 0, timer) ? gain_of(gba, 0) : 0;
    Stereo gain_b = follows(gba, 1, timer) ? gain_of(gba, 1) : 0;
    Timeline timeline = mixer_timeline(gba);
    Time cycles = first - timeline.start;
    /* Only a state whose devices disagree about the time gets outside the timeline. */
    if (!(gain_a | gain_b) || cycles < 0 || cycles + (count - 1) * period > TIMELINE_CYCLES)
        return;

    Stereo *levels = gba->hw.apu.mixer.levels + TONE_COUNT;
    Stereo level = (gain_a ? levels[0] : 0) + (gain_b ? levels[1] : 0);
    for (unsigned i = 0; i < count; i++, cycles += period) {
        Stereo next = gain_a * (Stereo)upcoming(a, i) + gain_b * (Stereo)upcoming(b, i);
        timeline_add(timeline, timeline_point(timeline, (u32)cycles), next - level);
        level = next;
    }
    if (gain_a)
        levels[0] = gain_a * (Stereo)upcoming(a, count - 1);
    if (gain_b)
        levels[1] = gain_b * (Stereo)upcoming(b, count - 1);
}

unsigned apu_timer_overflowed(Gba *gba, unsigned timer, u64 count, Time first, Time period) {
    /* By then both are empty, and nothing changes any more. */
    unsigned played = (unsigned)MIN(count, FIFO_SIZE);
    if (played == 0)
        return 0;
    if (gba->audio.changes)
        mix(gba, timer, played, first, period);

    unsigned requests = 0;
    for (unsigned i = 0; i < FIFO_COUNT; i++) {
        Fifo *fifo = &gba->hw.apu.fifos[i];
        if (!follows(gba, i, timer))
            continue;
        if (played >= apu_overflows_until_request(gba, i, timer))
            requests |= 1u << i;
        fifo->sample = upcoming(fifo, played - 1);
        unsigned taken = MIN(played, fifo->size);
        fifo->next = (u8)((fifo->next + taken) % FIFO_SIZE);
        fifo->size = (u8)(fifo->size - taken);
    }
    return requests;
}

void fifo_walk(StateWalk *walk, Fifo *fifo) {
    WALK_ARRAY(walk, "bytes", fifo->bytes);
    WALK(walk, "next", fifo->next);
    WALK(walk, "size", fifo->size);
    WALK(walk, "sample", fifo->sample);
    walk_require(walk, fifo->next < FIFO_SIZE, "next");
    walk_require(walk, fifo->size < FIFO_SIZE && (fifo->next + fifo->size) % WORD == 0, "size");
}
