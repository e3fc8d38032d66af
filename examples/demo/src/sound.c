#include "sound.h"

#include "assets.h"

enum {
    FRAMES_PER_STEP = 7,
    STEPS_PER_DRUM_LOOP = 8,
    CYCLES_PER_SAMPLE = 1596, /* exactly 176 samples a frame, so the drums keep time */
    CRASH_STEPS = 6,
    DRUM_DMA = 1,
};

enum {
    MASTER_ENABLE = 1 << 7,
    TONES_ALL_ON_AND_LOUD = 0xFF77,
    MIX_TONES_FULL = 2,
    MIX_FIFO_A_BOTH_SIDES = 3 << 8,
    MIX_FIFO_A_RESET = 1 << 11,
    NOTE_TIMED = 1 << 14,
    NOTE_START = 1 << 15,
    DUTY_QUARTER = 1 << 6,
    DUTY_HALF = 2 << 6,
    SWEEP_UP_FAST = 0x16,
    CHIME_NOTE = 1750,
    WAVE_BANK_1 = 1 << 6,
    WAVE_ENABLE = 1 << 7,
    WAVE_HALF_VOLUME = 2 << 13,
    WAVE_LENGTH_SHORT = 256 - 48,
    NOISE_HISS = 0x10,
    NOISE_RUMBLE = 0x55,
};
#define FADE_FROM(volume, slowness) ((volume) << 12 | (slowness) << 8)

static u8 frames_to_step, music_step, crash_steps_left;

void sound_start(void) {
    static const u32 sawtooth[] = {0x33221100, 0x77665544, 0xBBAA9988, 0xFFEEDDCC};
    SOUNDCNT_X = MASTER_ENABLE;
    SOUNDCNT_L = TONES_ALL_ON_AND_LOUD;
    SOUND3CNT_L = WAVE_BANK_1; /* writes go to the bank that is not playing */
    for (int i = 0; i < COUNT(sawtooth); i++)
        WAVE_RAM(i) = sawtooth[i];
    SOUND3CNT_L = WAVE_ENABLE;
    TM0CNT_L = -CYCLES_PER_SAMPLE;
    TM0CNT_H = TIMER_ENABLE;
}

static void restart_drums(void) {
    DMACNT_H(DRUM_DMA) = 0;
    SOUNDCNT_H = MIX_TONES_FULL | MIX_FIFO_A_BOTH_SIDES | MIX_FIFO_A_RESET;
    DMASAD(DRUM_DMA) = (u32)drum_loop;
    DMADAD(DRUM_DMA) = (u32)&FIFO_A;
    DMACNT_H(DRUM_DMA) = DMA_ENABLE | DMA_FOR_FIFO | DMA_REPEAT | DMA_WORDS | DMA_FIXED_DESTINATION;
}

static void play_step(int step) {
    if (step % STEPS_PER_DRUM_LOOP == 0)
        restart_drums();
    if (melody_notes[step]) {
        SOUND2CNT_L = FADE_FROM(9, 4) | DUTY_QUARTER;
        SOUND2CNT_H = NOTE_START | melody_notes[step];
    }
    if (step % 2 == 0) {
        SOUND3CNT_H = WAVE_HALF_VOLUME | WAVE_LENGTH_SHORT;
        SOUND3CNT_X = NOTE_START | NOTE_TIMED | bass_notes[step / 2];
    }
    if (crash_steps_left) {
        crash_steps_left--;
    } else if (step % 4 == 2) {
        SOUND4CNT_L = FADE_FROM(4, 1);
        SOUND4CNT_H = NOTE_START | NOISE_HISS;
    }
}

void sound_update(void) {
    if (frames_to_step == 0) {
        play_step(music_step);
        music_step = (music_step + 1) % COUNT(melody_notes);
        frames_to_step = FRAMES_PER_STEP;
    }
    frames_to_step--;
}

void sound_chime(void) {
    SOUND1CNT_L = SWEEP_UP_FAST;
    SOUND1CNT_H = FADE_FROM(11, 1) | DUTY_HALF;
    SOUND1CNT_X = NOTE_START | CHIME_NOTE;
}

void sound_crash(void) {
    SOUND4CNT_L = FADE_FROM(15, 3);
    SOUND4CNT_H = NOTE_START | NOISE_RUMBLE;
    crash_steps_left = CRASH_STEPS;
}
