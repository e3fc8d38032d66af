/* The four tone channels: two squares, the wave and the noise.
 *
 * tone.c has what runs with or without sound: registers, lengths, envelopes and the sweep.
 * oscillator.c has the waveforms. */
#ifndef CORE_APU_TONE_H
#define CORE_APU_TONE_H

#include "core/base.h"
#include "core/state/walk.h"

enum { TONE_SWEEP, TONE_SQUARE, TONE_WAVE, TONE_NOISE, TONE_COUNT };
enum {
    SEQUENCER_CYCLES = GBA_CYCLES_PER_SECOND / 512,
    VOLUME_MAX = 15,
    WAVE_BANK_DIGITS = 32,
    WAVE_DIGITS = 2 * WAVE_BANK_DIGITS,
    LONGEST_STEP = 7 * 64 << 15, /* of the slowest noise, in cycles */
};

typedef struct {
    u8 playing;
    u8 volume;
    u8 envelope_wait;  /* ticks of 1/64 s until the volume changes */
    u8 envelope_ended; /* it has run into 0 or 15, and rests until a restart */
    u16 envelope;      /* the register */
    u16 length;        /* ticks of 1/256 s */
    u16 rate;          /* the frequency field, which the sweep changes too */
    u16 phase;         /* eighths of a square, digits of the wave, or the noise's shift register */
    u32 countdown;     /* cycles from apu.synced to the next step of the phase; at least 1 */
} Tone;

typedef struct {
    u8 running;
    u8 wait;       /* ticks of 1/128 s */
    u8 subtracted; /* since the restart */
    u16 rate;      /* its own copy, which a write to the frequency does not reach */
} Sweep;

typedef struct {
    Tone channels[TONE_COUNT];
    Sweep sweep;
    /* Wave RAM is a shift register. The wave's phase is how far it has turned from this. */
    u8 digits[WAVE_DIGITS];
} Tones;

/* Silences the channels and clears their registers, but not wave RAM. */
void tones_power_off(Gba *gba);
/* A write to a register from SOUND1CNT_L to SOUND4CNT_H. */
void tones_write(Gba *gba, u32 offset, u16 value, u16 mask);
/* The register that holds a channel's length and volume. */
u16 tone_shape(const Gba *gba, unsigned index);
/* The 512 Hz sequencer's tick with this number since power-on. */
void tones_tick(Gba *gba, Time tick);
void tones_walk(StateWalk *walk, Tones *tones);

void oscillator_restart(Gba *gba, unsigned index);
/* Runs the waveforms over a time in which no register or volume changes. */
void oscillators_run(Gba *gba, Time from, Time until);

/* `offset` counts bytes from the start of wave RAM. */
u8 wave_ram_read(const Gba *gba, u32 offset);
void wave_ram_write(Gba *gba, u32 offset, u8 value);
/* Moves the digits to where they have turned. Call before the choice of banks changes. */
void wave_ram_settle(Gba *gba);

#endif
