/* Lengths, envelopes and the sweep. Where GBATEK is silent they follow the Game Boy's, whose
 * circuit this is (Pan Docs, "Audio Details"). */
#include "core/apu/fields.h"
#include "core/machine.h"

static const struct {
    u16 shape, control;
    u16 longest;
} LAYOUT[TONE_COUNT] = {
    [TONE_SWEEP] = {REG_SOUND1CNT_H, REG_SOUND1CNT_X, 64},
    [TONE_SQUARE] = {REG_SOUND2CNT_L, REG_SOUND2CNT_H, 64},
    [TONE_WAVE] = {REG_SOUND3CNT_H, REG_SOUND3CNT_X, 256},
    [TONE_NOISE] = {REG_SOUND4CNT_L, REG_SOUND4CNT_H, 64},
};

u16 tone_shape(const Gba *gba, unsigned index) {
    return IO_AT(gba, LAYOUT[index].shape);
}

/* A channel whose converter is off stops, and cannot be restarted. */
static bool converter_on(const Gba *gba, unsigned index) {
    if (index == TONE_WAVE)
        return IO(gba, SOUND3CNT_L) & WAVE_PLAY;
    u16 shape = tone_shape(gba, index);
    return envelope_volume(shape) || shape & ENVELOPE_UP;
}

/* ---- The sweep ---- */

/* A time of 0 changes nothing, but its timer runs as if it were 8. */
static u8 sweep_wait(u16 control) {
    return (u8)(sweep_time(control) ? sweep_time(control) : 8);
}

/* The rate after the next change. Merely computing one that is too high stops the channel. */
static unsigned sweep_compute(Tones *tones, u16 control) {
    unsigned rate = tones->sweep.rate, change = rate >> sweep_shift(control);
    if (control & SWEEP_DOWN) {
        tones->sweep.subtracted = true;
        return rate - change;
    }
    if (rate + change > TONE_RATE)
        tones->channels[TONE_SWEEP].playing = false;
    return rate + change;
}

static void sweep_restart(Tones *tones, u16 control) {
    tones->sweep = (Sweep){
        .running = sweep_time(control) || sweep_shift(control),
        .wait = sweep_wait(control),
        .rate = tones->channels[TONE_SWEEP].rate,
    };
    if (sweep_shift(control))
        sweep_compute(tones, control);
}

static void sweep_tick(Tones *tones, u16 control) {
    Sweep *sweep = &tones->sweep;
    if (!tones->channels[TONE_SWEEP].playing || !sweep->running || --sweep->wait)
        return;
    sweep->wait = sweep_wait(control);
    if (!sweep_time(control))
        return;
    unsigned rate = sweep_compute(tones, control);
    if (rate <= TONE_RATE && sweep_shift(control)) {
        sweep->rate = tones->channels[TONE_SWEEP].rate = (u16)rate;
        sweep_compute(tones, control);
    }
}

/* ---- The sequencer ---- */

static void length_tick(Tone *tone, u16 control) {
    if (control & TONE_TIMED && tone->length && --tone->length == 0)
        tone->playing = false;
}

/* The time and the direction are the register's, so a write in mid-note changes them. The volume
 * stays, unlike on a Game Boy. */
static void envelope_tick(Tone *tone) {
    u16 shape = tone->envelope;
    if (!tone->playing || tone->envelope_ended || !envelope_time(shape))
        return;
    if (!tone->envelope_wait)
        tone->envelope_wait = (u8)envelope_time(shape);
    if (--tone->envelope_wait)
        return;
    tone->envelope_wait = (u8)envelope_time(shape);
    tone->envelope_ended = tone->volume == (shape & ENVELOPE_UP ? VOLUME_MAX : 0);
    if (!tone->envelope_ended)
        tone->volume += shape & ENVELOPE_UP ? 1 : -1;
}

void tones_tick(Gba *gba, Time tick) {
    Tones *tones = &gba->hw.apu.tones;
    if (tick % 2 == 0)
        for (unsigned i = 0; i < TONE_COUNT; i++)
            length_tick(&tones->channels[i], IO_AT(gba, LAYOUT[i].control));
    if (tick % 4 == 2)
        sweep_tick(tones, IO(gba, SOUND1CNT_L));
    if (tick % 8 == 7)
        for (unsigned i = 0; i < TONE_COUNT; i++)
            envelope_tick(&tones->channels[i]);
}

/* ---- Registers ---- */

static void restart(Gba *gba, unsigned index) {
    Tones *tones = &gba->hw.apu.tones;
    Tone *tone = &tones->channels[index];
    tone->playing = true;
    if (tone->length == 0)
        tone->length = LAYOUT[index].longest;
    if (index != TONE_WAVE) {
        tone->envelope = tone_shape(gba, index);
        tone->volume = (u8)envelope_volume(tone->envelope);
        tone->envelope_wait = (u8)envelope_time(tone->envelope);
        tone->envelope_ended = false;
    }
    if (index == TONE_SWEEP)
        sweep_restart(tones, IO(gba, SOUND1CNT_L));
    oscillator_restart(gba, index);
}

void tones_write(Gba *gba, u32 offset, u16 value, u16 mask) {
    Tones *tones = &gba->hw.apu.tones;
    if (offset == REG_SOUND3CNT_L)
        wave_ram_settle(gba);
    IO_AT(gba, offset) = (u16)merge_bits(IO_AT(gba, offset), value, mask);
    /* Turning a sweep upwards after it has gone down stops the channel. */
    if (tones->sweep.subtracted && !(IO(gba, SOUND1CNT_L) & SWEEP_DOWN))
        tones->channels[TONE_SWEEP].playing = false;

    for (unsigned i = 0; i < TONE_COUNT; i++) {
        Tone *tone = &tones->channels[i];
        if (offset == LAYOUT[i].shape && mask & LOW_BYTE)
            tone->length = (u16)(LAYOUT[i].longest - (value & (LAYOUT[i].longest - 1)));
        if (offset == LAYOUT[i].shape && i != TONE_WAVE)
            tone->envelope = IO_AT(gba, offset);
        if (offset == LAYOUT[i].control) {
            IO_AT(gba, offset) &= (u16)~TONE_RESTART;
            tone->rate = merge_bits(tone->rate, value, mask) & TONE_RATE;
            if (value & mask & TONE_RESTART)
                restart(gba, i);
        }
        if (!converter_on(gba, i))
            tone->playing = false;
    }
}

void tones_power_off(Gba *gba) {
    Tones *tones = &gba->hw.apu.tones;
    wave_ram_settle(gba);
    for (u32 offset = REG_SOUND1CNT_L; offset <= REG_SOUNDCNT_L; offset += 2)
        IO_AT(gba, offset) = 0;
    for (unsigned i = 0; i < TONE_COUNT; i++)
        tones->channels[i] = (Tone){.countdown = 1};
    tones->sweep = (Sweep){0};
}

/* ---- States ---- */

static void tone_walk(StateWalk *walk, Tone *tone, unsigned index) {
    WALK(walk, "playing", tone->playing);
    WALK(walk, "volume", tone->volume);
    WALK(walk, "envelope_wait", tone->envelope_wait);
    WALK(walk, "envelope", tone->envelope);
    WALK(walk, "envelope_ended", tone->envelope_ended);
    WALK(walk, "length", tone->length);
    WALK(walk, "rate", tone->rate);
    /* The guest can read how far wave RAM has turned, but no other phase. */
    if (index == TONE_WAVE || walk_includes_output(walk)) {
        WALK(walk, "phase", tone->phase);
        WALK(walk, "countdown", tone->countdown);
    }
    walk_require(walk, tone->playing <= 1, "playing");
    walk_require(walk, tone->volume <= VOLUME_MAX, "volume");
    walk_require(walk, tone->rate <= TONE_RATE, "rate");
    walk_require(walk, tone->countdown >= 1 && tone->countdown <= LONGEST_STEP, "countdown");
}

void tones_walk(StateWalk *walk, Tones *tones) {
    for (unsigned i = 0; i < TONE_COUNT; i++) {
        walk_enter(walk, "tone", (int)i + 1);
        tone_walk(walk, &tones->channels[i], i);
        walk_leave(walk);
    }
    walk_enter(walk, "sweep", -1);
    WALK(walk, "running", tones->sweep.running);
    WALK(walk, "wait", tones->sweep.wait);
    WALK(walk, "subtracted", tones->sweep.subtracted);
    WALK(walk, "rate", tones->sweep.rate);
    walk_require(walk, tones->sweep.rate <= TONE_RATE, "rate");
    walk_leave(walk);
    WALK_ARRAY(walk, "wave_digits", tones->digits);
}
