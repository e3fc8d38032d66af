// The music player's data, which the program owns and partly writes.
//
// GBATEK gives only the numbers of the player's calls. The layouts, the commands and their meaning
// are those of the sound library that games link (MusicPlayer2000), whose songs it plays.
#ifndef BIOS_MUSIC_PLAYER_H
#define BIOS_MUSIC_PLAYER_H

#include "sound_driver.h"

enum { INSTRUMENT_SPLIT = 0x40, INSTRUMENT_DRUMS = 0x80 }; // beside a channel's TYPE_*

typedef struct Instrument {
    uint8_t type, key, length, pan_or_sweep;
    union {
        const Wave *wave;
        const struct Instrument *parts; // of a split or of drums
    };
    union {
        Envelope shape;
        const uint8_t *part_of_key; // of a split
    };
} Instrument;

typedef struct {
    uint8_t track_count, unused, priority, reverb;
    const Instrument *instruments;
    const uint8_t *tracks[];
} Song;

enum {
    TRACK_COMPUTE_VOLUME = 0x01,
    TRACK_VOLUME_CHANGED = 0x03, // to be computed, and given to the channels
    TRACK_COMPUTE_PITCH = 0x04,
    TRACK_PITCH_CHANGED = 0x0C,
    TRACK_CHANGES = TRACK_VOLUME_CHANGED | TRACK_PITCH_CHANGED,
    TRACK_STARTS = 0x40,
    TRACK_PLAYS = 0x80,
};

enum { LFO_ON_PITCH, LFO_ON_VOLUME, LFO_ON_PAN };
enum { MAX_TRACKS = 16, MAX_PATTERN_DEPTH = 3, FULL_SCALE = 64, PLAYER_FUNCTIONS = 36 };

// The song sets most fields. Those named "extra" are the program's, and add to the song's.
struct Track {
    uint8_t flags, wait, pattern_depth, repeats;
    uint8_t note_ticks, key, velocity, last_command;
    int8_t semitones; // with `fine`: the sum of all that shifts the pitch
    uint8_t fine;
    int8_t key_shift, extra_key_shift, tune;
    uint8_t extra_fine;
    int8_t bend;
    uint8_t bend_range;
    uint8_t right_volume, left_volume; // the product of all that sets them
    uint8_t volume, volume_scale;
    int8_t pan, extra_pan;
    int8_t lfo_value;
    uint8_t lfo_depth, lfo_target, lfo_speed, lfo_phase, lfo_delay, lfo_wait;
    uint8_t priority, echo_volume, echo_frames;
    Channel *channels;
    Instrument instrument;
    uint32_t reserved[4];
    const uint8_t *position;
    const uint8_t *returns[MAX_PATTERN_DEPTH];
};

#define PLAYER_PAUSED 0x80000000u

struct Player {
    const Song *song;
    uint32_t status; // PLAYER_PAUSED, and a bit for each track that plays
    uint8_t track_count, priority, command, unused;
    uint32_t ticks;
    uint32_t for_the_program[3];
    uint16_t song_tempo, tempo_scale, tempo, tempo_sum; // in beats a minute; the scale in 256ths
    uint16_t fade_frames, fade_wait, fade_level;        // the level in 256ths
    Track *tracks;
    const Instrument *instruments;
    volatile uint32_t ident; // as the work area's
    void (*run_next)(Player *player);
    Player *next;
};

_Static_assert(sizeof(Track) == 0x50 && sizeof(Player) == 0x40 && sizeof(Instrument) == 12,
               "programs fix this layout");

// What SoundGetJumpList gives: the commands from 0xB1 on, and then six helpers.
extern TrackFunction *const player_functions[PLAYER_FUNCTIONS];

// music_player.c
void player_fade(Player *player);

// music_commands.c
// Runs the track's commands until it waits or ends.
void track_run_commands(Player *player, Track *track);
// The ticks of a note or a wait, from their number in its command.
unsigned ticks_of(unsigned length);

// music_notes.c
void track_play_note(unsigned length, Player *player, Track *track);
void track_silence(Player *player, Track *track);
void track_compute_changes(Player *player, Track *track);
void track_update_channels(Player *player, Track *track);
void track_set_lfo(Track *track, int value);
void channel_leave_track(Channel *channel);

static inline bool is_argument(uint8_t byte) {
    return byte < 0x80;
}

#endif
