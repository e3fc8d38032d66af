// The sound driver's work area, which the program owns and partly writes.
//
// The fields mean what GBATEK's SoundDriverInit says. Their offsets are those of the sound library
// that games link, whose music player works on the same area; GBATEK lists a shorter, earlier form.
#ifndef BIOS_SOUND_DRIVER_H
#define BIOS_SOUND_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DRIVER_READY = 0x68736D53, // one more while a call is at work on the area
    MAX_CHANNELS = 12,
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
    STATUS_ECHO = 0x04, // the release has ended in a quiet tail
    STATUS_PHASE = 0x03,
    PHASE_ATTACK = 3,
    PHASE_DECAY = 2,
    PHASE_SUSTAIN = 1,
};

enum { TYPE_TONE_CHANNEL = 0x07, TYPE_FIXED_RATE = 0x08 };
enum { TONE_VOLUME_CHANGED = 1, TONE_PITCH_CHANGED = 2 };

typedef struct Player Player;
typedef struct Track Track;
typedef void TrackFunction(Player *player, Track *track);

typedef struct {
    uint8_t attack, decay, sustain, release;
} Envelope;

// A sampled channel, or one of the four tone channels, which the program's own code plays.
typedef struct Channel {
    uint8_t status, type, right_volume, left_volume;
    Envelope shape;
    uint8_t key, envelope, for_tone_envelope[2];
    uint8_t echo_volume, echo_frames, unused[2];
    uint8_t ticks_left; // 0 for a tied note
    uint8_t written_key, velocity, priority;
    int8_t pan;
    int32_t samples_left;
    union {
        uint32_t fraction;
        struct {
            uint8_t sides, changes, length, sweep;
        } tone;
    };
    uint32_t frequency; // in Hz
    const Wave *wave;
    const int8_t *position;
    Track *track;
    struct Channel *previous, *next; // among that track's
    uint32_t reserved[2];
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
    Channel *tone_channels;  // four, if the program has added them
    void (*run_player)(Player *player);
    Player *player;
    void (*run_tone_channels)(void);
    void (*stop_tone_channel)(unsigned number);
    uint32_t (*tone_frequency)(unsigned number, unsigned key, unsigned fine);
    TrackFunction *const *player_functions;
    void (*play_note)(unsigned length, Player *player, Track *track);
    void (*unused_hook)(void);
    uint32_t reserved[4];
    Channel channels[MAX_CHANNELS];
    int8_t right[BUFFER_SAMPLES], left[BUFFER_SAMPLES];
} SoundArea;

_Static_assert(sizeof(Channel) == 0x40 && offsetof(SoundArea, channels) == 0x50 &&
                   sizeof(SoundArea) == 0xFB0,
               "programs fix this layout");

#define SOUND_AREA (*(SoundArea *volatile *)0x03007FF0)

void clear_words(void *start, size_t bytes);
// Takes the rate from a mode as SoundDriverMode's, and waits for the next frame.
void driver_set_rate(uint32_t mode);
void driver_set_reverb(SoundArea *area, uint32_t mode);
// Mixes one frame of every channel into the part of the buffers that plays next.
void mix_frame(SoundArea *area);

#endif
