// The sound driver's work area, which the program owns and partly writes.
//
// The fields mean what GBATEK's SoundDriverInit says. Their offsets are those of the sound library
// that games link, whose music player works on the same area; GBATEK lists a shorter, earlier form.
#ifndef BIOS_SOUND_DRIVER_H
#define BIOS_SOUND_DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum {
    DRIVER_READY = 0x68736D53, // one more while a call is at work on the area
    MAX_CHANNELS = 12,
    PLAYER_HOOKS = 5,
    BUFFER_SAMPLES = 1584,
    POSITION_FRACTION_BITS = 23,
};

enum { WAVE_LOOPS = 0xC000 };

typedef struct {
    uint16_t type, flags;
    uint32_t frequency, loop_start, size;
    int8_t samples[];
} Wave;

enum {
    STATUS_START = 0x80,
    STATUS_RELEASE = 0x40,
    STATUS_PHASE = 0x03,
    PHASE_ATTACK = 3,
    PHASE_DECAY = 2,
    PHASE_SUSTAIN = 1,
};

enum { TYPE_FIXED_RATE = 0x08 };

typedef struct {
    uint8_t status, type, right_volume, left_volume;
    uint8_t attack, decay, sustain, release;
    uint8_t key, envelope;
    uint8_t for_the_player[14];
    int32_t samples_left;
    uint32_t fraction;
    uint32_t frequency; // in Hz
    const Wave *wave;
    const int8_t *position;
    uint32_t player_links[5];
} Channel;

typedef struct {
    volatile uint32_t ident;
    volatile uint8_t frames_to_restart;
    uint8_t reverb, channel_count, master_volume, rate_index;
    uint8_t unused[2];
    uint8_t frames_in_buffer;
    uint32_t unused_limit;
    int32_t samples_per_frame;
    int32_t rate;            // in Hz
    uint32_t step_per_hertz; // with POSITION_FRACTION_BITS
    void *tone_channels;
    void (*run_player)(void *player);
    void *player;
    void (*run_tone_channels)(void);
    void (*player_hooks[PLAYER_HOOKS])(void);
    uint32_t reserved[4];
    Channel channels[MAX_CHANNELS];
    int8_t right[BUFFER_SAMPLES], left[BUFFER_SAMPLES];
} SoundArea;

_Static_assert(sizeof(Channel) == 0x40 && offsetof(SoundArea, channels) == 0x50 &&
                   sizeof(SoundArea) == 0xFB0,
               "programs fix this layout");

// Mixes one frame of every channel into the part of the buffers that plays next.
void mix_frame(SoundArea *area);

#endif
