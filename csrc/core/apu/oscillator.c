/* The tone channels' waveforms, and wave RAM. */
#include "core/apu/fields.h"
#include "core/machine.h"

enum {
    QUARTERS = 4, /* levels count quarters of a volume step, for the wave's 25% and 75% */
    SQUARE_STEPS = 8,
    NARROW_BITS = 7,
    WIDE_BITS = 15,
    NOISE_HIGH = 1 << 15, /* the last bit shifted out, kept above the shift register */
    RECIPROCAL_SHIFT = 32,
};

/* ---- Wave RAM ---- */

static unsigned wave_size(u16 banks) {
    return banks & WAVE_BOTH_BANKS ? WAVE_DIGITS : WAVE_BANK_DIGITS;
}

/* Where the digit is kept that is now `place` digits from the start of the playing bank. */
static unsigned digit_index(u16 banks, unsigned phase, unsigned place) {
    if (place < wave_size(banks))
        place = (place + phase) & (wave_size(banks) - 1);
    return place ^ (banks & WAVE_BANK_1 ? WAVE_BANK_DIGITS : 0);
}

/* The guest sees the bank that is not selected. A byte's high digit plays first. */
static unsigned guest_digit_index(const Gba *gba, unsigned digit) {
    return digit_index(IO(gba, SOUND3CNT_L), gba->hw.apu.tones.channels[TONE_WAVE].phase,
                       WAVE_BANK_DIGITS + digit);
}

u8 wave_ram_read(const Gba *gba, u32 offset) {
    const u8 *digits = gba->hw.apu.tones.digits;
    return (u8)(digits[guest_digit_index(gba, 2 * offset)] << 4 |
                digits[guest_digit_index(gba, 2 * offset + 1)]);
}

void wave_ram_write(Gba *gba, u32 offset, u8 value) {
    u8 *digits = gba->hw.apu.tones.digits;
    digits[guest_digit_index(gba, 2 * offset)] = (u8)bits(value, 4, 4);
    digits[guest_digit_index(gba, 2 * offset + 1)] = (u8)bits(value, 0, 4);
}

void wave_ram_settle(Gba *gba) {
    Tones *tones = &gba->hw.apu.tones;
    u16 banks = IO(gba, SOUND3CNT_L), phase = tones->channels[TONE_WAVE].phase;
    if (phase == 0)
        return;
    u8 turned[WAVE_DIGITS];
    for (unsigned i = 0; i < WAVE_DIGITS; i++)
        turned[digit_index(banks, 0, i)] = tones->digits[digit_index(banks, phase, i)];
    memcpy(tones->digits, turned, sizeof turned);
    tones->channels[TONE_WAVE].phase = 0;
}

/* ---- Waveforms ---- */

/* What a channel's registers make of its waveform. */
typedef struct {
    u32 period;     /* cycles in a step */
    unsigned size;  /* steps in a cycle of a square or the wave; bits in the noise's register */
    unsigned duty;  /* a square's high steps */
    const u8 *bank; /* the wave's digits ... */
    unsigned flip;  /* ... in which its phase, with these bits flipped, is an index */
} Waveform;

ALWAYS_INLINE Waveform waveform_of(const Gba *gba, unsigned index) {
    static const u8 DUTIES[] = {1, 2, 4, 6};
    const Tones *tones = &gba->hw.apu.tones;
    u32 divisor = TONE_RATE + 1u - tones->channels[index].rate;
    if (index == TONE_NOISE) {
        u16 control = IO(gba, SOUND4CNT_H);
        u32 ratio = noise_ratio(control) ? 64 * noise_ratio(control) : 32;
        return (Waveform){.period = ratio << noise_shift(control),
                          .size = control & NOISE_NARROW ? NARROW_BITS : WIDE_BITS};
    }
    if (index == TONE_WAVE) {
        u16 banks = IO(gba, SOUND3CNT_L);
        return (Waveform){.period = 8 * divisor,
                          .size = wave_size(banks),
                          .bank = tones->digits,
                          .flip = digit_index(banks, 0, 0)};
    }
    return (Waveform){.period = 16 * divisor,
                      .size = SQUARE_STEPS,
                      .duty = DUTIES[square_duty(tone_shape(gba, index))]};
}

/* GBATEK's step is: shift right, and if a 1 fell out, flip the top two bits. Up to `width - 1`
 * steps can be taken at once, since no flipped bit falls out before then. */
ALWAYS_INLINE u32 noise_leap(u32 phase, unsigned width, unsigned count) {
    u32 state = bits(phase, 0, width);
    u32 fallen = bits(state << (width - count), 0, width); /* the last one on top */
    return (state >> count ^ fallen ^ fallen >> 1) | (fallen >> (width - 1)) * NOISE_HIGH;
}

ALWAYS_INLINE u32 noise_after(u32 phase, unsigned width, u32 steps) {
    for (; steps >= width; steps -= width - 1)
        phase = noise_leap(phase, width, width - 1);
    return noise_leap(phase, width, steps);
}

ALWAYS_INLINE u32 phase_after(unsigned index, Waveform form, u32 phase, u32 steps) {
    if (index != TONE_NOISE)
        return (phase + steps) & (form.size - 1);
    return form.size == NARROW_BITS ? noise_after(phase, NARROW_BITS, steps)
                                    : noise_after(phase, WIDE_BITS, steps);
}

/* From -15 to 15 for the wave; -1 or 1 for the others. */
ALWAYS_INLINE i32 height_at(unsigned index, Waveform form, u32 phase) {
    if (index == TONE_WAVE)
        return 2 * form.bank[(phase & (form.size - 1)) ^ form.flip] - VOLUME_MAX;
    bool high = index == TONE_NOISE ? phase & NOISE_HIGH : phase < form.duty;
    return 2 * high - 1;
}

/* At the most, a channel spans 120 steps of the output each way. */
ALWAYS_INLINE Stereo gain_of(const Gba *gba, unsigned index) {
    static const u8 WAVE_QUARTERS[] = {0, 4, 2, 1};
    static const u8 RATIO_QUARTERS[] = {1, 2, 4, 4};
    u16 routes = IO(gba, SOUNDCNT_L), wave = IO(gba, SOUND3CNT_H);
    u32 volume = QUARTERS * gba->hw.apu.tones.channels[index].volume;
    if (index == TONE_WAVE)
        volume = wave & WAVE_THREE_QUARTERS ? 3 : WAVE_QUARTERS[wave_volume(wave)];
    u32 left = tone_routed(routes, index, SIDE_LEFT) * (tones_volume(routes, SIDE_LEFT) + 1);
    u32 right = tone_routed(routes, index, SIDE_RIGHT) * (tones_volume(routes, SIDE_RIGHT) + 1);
    return stereo(left, right) * volume * RATIO_QUARTERS[tones_ratio(IO(gba, SOUNDCNT_H))];
}

void oscillator_restart(Gba *gba, unsigned index) {
    Tone *tone = &gba->hw.apu.tones.channels[index];
    Waveform form = waveform_of(gba, index);
    tone->countdown = form.period;
    /* Squares and the wave go on from where they were. */
    if (index == TONE_NOISE)
        tone->phase = (u16)(1 << (form.size - 1));
}

/* ---- Running ---- */

/* The noise stands still while nobody hears it: one stretch of it is as good as another. */
ALWAYS_INLINE void run_unheard(Gba *gba, unsigned index, u32 cycles) {
    Tone *tone = &gba->hw.apu.tones.channels[index];
    if (index == TONE_NOISE)
        return;
    if (cycles >= tone->countdown) {
        Waveform form = waveform_of(gba, index);
        u32 steps = (cycles - tone->countdown) / form.period + 1;
        tone->phase = (u16)phase_after(index, form, tone->phase, steps);
        tone->countdown += steps * form.period;
    }
    tone->countdown -= cycles;
}

ALWAYS_INLINE void run_heard(Gba *gba, unsigned index, Stereo gain, Time from, Time until) {
    Tone *tone = &gba->hw.apu.tones.channels[index];
    Waveform form = waveform_of(gba, index);
    u32 phase = tone->phase;
    Stereo level = gain * (Stereo)height_at(index, form, phase);
    mixer_set_level(gba, index, level, from);

    Timeline timeline = mixer_timeline(gba);
    u32 next = (u32)(from - timeline.start) + tone->countdown, end = (u32)(until - timeline.start);
    if (form.period >= timeline.grid) {
        for (; next <= end; next += form.period) {
            phase = phase_after(index, form, phase, 1);
            Stereo stepped = gain * (Stereo)height_at(index, form, phase);
            timeline_add(timeline, timeline_point(timeline, next), stepped - level);
            level = stepped;
        }
    } else {
        /* Every point has steps before it, which are taken at once. They are counted from `first`,
         * so that no pass waits for the one before. */
        u64 reciprocal = ((u64)1 << RECIPROCAL_SHIFT) / form.period + 1;
        u32 first = next, taken = 0;
        for (u32 point = timeline_point(timeline, next); next <= end; point += timeline.grid) {
            u32 steps = (u32)((MIN(point, end) - first) * reciprocal >> RECIPROCAL_SHIFT) + 1;
            phase = phase_after(index, form, phase, steps - taken);
            taken = steps;
            next = first + steps * form.period;
            Stereo stepped = gain * (Stereo)height_at(index, form, phase);
            timeline_add(timeline, point, stepped - level);
            level = stepped;
        }
    }
    tone->phase = (u16)phase;
    tone->countdown = next - end;
    gba->hw.apu.mixer.levels[index] = level;
}

ALWAYS_INLINE void run(Gba *gba, unsigned index, Time from, Time until) {
    bool playing = gba->hw.apu.tones.channels[index].playing;
    Stereo gain = playing ? gain_of(gba, index) : 0;
    if (gain) {
        run_heard(gba, index, gain, from, until);
        return;
    }
    if (gba->hw.apu.mixer.levels[index])
        mixer_set_level(gba, index, 0, from);
    if (playing)
        run_unheard(gba, index, (u32)(until - from));
}

void oscillators_run(Gba *gba, Time from, Time until) {
    if (gba->audio.changes) {
        run(gba, TONE_SWEEP, from, until);
        run(gba, TONE_SQUARE, from, until);
        run(gba, TONE_WAVE, from, until);
        run(gba, TONE_NOISE, from, until);
    } else if (gba->hw.apu.tones.channels[TONE_WAVE].playing) {
        run_unheard(gba, TONE_WAVE, (u32)(until - from));
    }
}
