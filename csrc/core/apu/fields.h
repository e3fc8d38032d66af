/* The fields of the sound registers (GBATEK, "GBA Sound Controller"). */
#ifndef CORE_APU_FIELDS_H
#define CORE_APU_FIELDS_H

#include "core/base.h"

enum { LOW_BYTE = 0x00FF, HIGH_BYTE = 0xFF00 };
typedef enum { SIDE_RIGHT, SIDE_LEFT } Side;

/* SOUND1CNT_L */
enum { SWEEP_DOWN = 1 << 3 };

static inline unsigned sweep_shift(u16 value) {
    return bits(value, 0, 3);
}

static inline unsigned sweep_time(u16 value) {
    return bits(value, 4, 3);
}

/* SOUND1CNT_H, SOUND2CNT_L and SOUND4CNT_L */
enum { ENVELOPE_UP = 1 << 11 };

static inline unsigned square_duty(u16 value) {
    return bits(value, 6, 2);
}

static inline unsigned envelope_time(u16 value) {
    return bits(value, 8, 3);
}

static inline unsigned envelope_volume(u16 value) {
    return bits(value, 12, 4);
}

/* SOUND1CNT_X, SOUND2CNT_H, SOUND3CNT_X and SOUND4CNT_H */
enum { TONE_RATE = 0x7FF, TONE_TIMED = 1 << 14, TONE_RESTART = 1 << 15 };

/* SOUND3CNT_L and SOUND3CNT_H */
enum { WAVE_BOTH_BANKS = 1 << 5, WAVE_BANK_1 = 1 << 6, WAVE_PLAY = 1 << 7 };
enum { WAVE_THREE_QUARTERS = 1 << 15 };

static inline unsigned wave_volume(u16 value) {
    return bits(value, 13, 2);
}

/* SOUND4CNT_H */
enum { NOISE_NARROW = 1 << 3 };

static inline unsigned noise_ratio(u16 value) {
    return bits(value, 0, 3);
}

static inline unsigned noise_shift(u16 value) {
    return bits(value, 4, 4);
}

/* SOUNDCNT_L */
static inline unsigned tones_volume(u16 value, Side side) {
    return bits(value, 4 * side, 3);
}

static inline bool tone_routed(u16 value, unsigned tone, Side side) {
    return bits(value, 8 + 4 * side + tone, 1);
}

/* SOUNDCNT_H */
static inline unsigned tones_ratio(u16 value) {
    return bits(value, 0, 2);
}

static inline bool fifo_full_volume(u16 value, unsigned fifo) {
    return bits(value, 2 + fifo, 1);
}

static inline bool fifo_routed(u16 value, unsigned fifo, Side side) {
    return bits(value, 8 + 4 * fifo + side, 1);
}

static inline unsigned fifo_timer(u16 value, unsigned fifo) {
    return bits(value, 10 + 4 * fifo, 1);
}

static inline u16 fifo_reset_bit(unsigned fifo) {
    return (u16)(1 << (11 + 4 * fifo));
}

/* SOUNDCNT_X */
enum { SOUND_POWER = 1 << 7 };

/* SOUNDBIAS */
enum { BIAS_LEVEL = 0x3FE };

static inline unsigned bias_resolution(u16 value) {
    return bits(value, 14, 2);
}

#endif
