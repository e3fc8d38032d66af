// The commands in a song's tracks. Each takes its arguments from the track's position.
#include "music_player.h"

enum {
    FIRST_WAIT = 0x80,
    FIRST_FUNCTION = 0xB1,
    FIRST_REPEATABLE = 0xBD, // from here on, a track may give the arguments alone to repeat it
    FIRST_NOTE = 0xCF,       // a tie, which has no length
    CENTRE = 0x40,
    FIRST_SOUND_REGISTER = 0x04000060,
};

unsigned ticks_of(unsigned length) {
    enum { EXACT_UP_TO = 24 };
    static const uint8_t longer[] = {28, 30, 32, 36, 40, 42, 44, 48, 52, 54, 56, 60,
                                     64, 66, 68, 72, 76, 78, 80, 84, 88, 90, 92, 96};
    return length <= EXACT_UP_TO ? length : longer[length - EXACT_UP_TO - 1];
}

void track_run_commands(Player *player, Track *track) {
    const SoundArea *area = SOUND_AREA;
    while (track->flags && !track->wait) {
        unsigned command = is_argument(*track->position) ? track->last_command : *track->position++;
        if (command >= FIRST_REPEATABLE)
            track->last_command = command;
        if (command >= FIRST_NOTE) {
            area->play_note(command - FIRST_NOTE, player, track);
        } else if (command >= FIRST_FUNCTION) {
            player->command = command - FIRST_FUNCTION;
            area->player_functions[player->command](player, track);
        } else if (command >= FIRST_WAIT) {
            track->wait = ticks_of(command - FIRST_WAIT);
        } else { // an argument before any command
            track->position++;
        }
    }
}

#define COMMAND(name) static void name(__attribute__((unused)) Player *player, Track *track)

static uint8_t argument(Track *track) {
    return *track->position++;
}

// ---- The order of play ----

COMMAND(end) {
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (channel->status)
            channel->status |= STATUS_RELEASE;
        channel_leave_track(channel);
    }
    track->flags = 0;
}

enum { ADDRESS_SIZE = 4 };

COMMAND(jump) {
    uintptr_t address = 0;
    for (int i = 0; i < ADDRESS_SIZE; i++)
        address |= (uintptr_t)argument(track) << 8 * i;
    track->position = (const uint8_t *)address;
}

COMMAND(call_pattern) {
    if (track->pattern_depth == MAX_PATTERN_DEPTH) {
        end(player, track);
        return;
    }
    track->returns[track->pattern_depth++] = track->position + ADDRESS_SIZE;
    jump(player, track);
}

COMMAND(end_pattern) {
    if (track->pattern_depth)
        track->position = track->returns[--track->pattern_depth];
}

// A count of 0 repeats for ever.
COMMAND(repeat) {
    unsigned count = argument(track);
    if (!count || ++track->repeats < count) {
        jump(player, track);
    } else {
        track->repeats = 0;
        track->position += ADDRESS_SIZE;
    }
}

COMMAND(set_tempo) {
    player->song_tempo = 2 * argument(track);
    player->tempo = player->song_tempo * player->tempo_scale >> 8;
}

// ---- The sound ----

#define SETTER(name, field, zero, changes)                                                         \
    COMMAND(name) {                                                                                \
        track->field = argument(track) - (zero);                                                   \
        track->flags |= (changes);                                                                 \
    }

SETTER(set_priority, priority, 0, 0)
SETTER(set_key_shift, key_shift, 0, TRACK_PITCH_CHANGED)
SETTER(set_volume, volume, 0, TRACK_VOLUME_CHANGED)
SETTER(set_pan, pan, CENTRE, TRACK_VOLUME_CHANGED)
SETTER(set_bend, bend, CENTRE, TRACK_PITCH_CHANGED)
SETTER(set_bend_range, bend_range, 0, TRACK_PITCH_CHANGED)
SETTER(set_tune, tune, CENTRE, TRACK_PITCH_CHANGED)
SETTER(set_lfo_delay, lfo_delay, 0, 0)
SETTER(set_lfo_target, lfo_target, 0, TRACK_CHANGES)

COMMAND(set_instrument) {
    track->instrument = player->instruments[argument(track)];
}

static void set_lfo_setting(Track *track, uint8_t *setting) {
    *setting = argument(track);
    if (!*setting) {
        track->lfo_phase = 0;
        track_set_lfo(track, 0);
    }
}

COMMAND(set_lfo_speed) {
    set_lfo_setting(track, &track->lfo_speed);
}

COMMAND(set_lfo_depth) {
    set_lfo_setting(track, &track->lfo_depth);
}

COMMAND(write_register) {
    volatile uint8_t *address = (volatile uint8_t *)FIRST_SOUND_REGISTER + argument(track);
    *address = argument(track);
}

COMMAND(end_tie) {
    if (is_argument(*track->position))
        track->key = argument(track);
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        bool held = channel->status && !(channel->status & STATUS_RELEASE);
        if (held && channel->written_key == track->key) {
            channel->status |= STATUS_RELEASE;
            return;
        }
    }
}

// ---- The jump list ----

static void clear_64_bytes(void *start) {
    clear_words(start, 64);
}

#define HELPER(function) ((TrackFunction *)(void (*)(void))(function))

// A command that does not exist ends the track. Programs copy the list and fill such places.
// clang-format off
TrackFunction *const player_functions[PLAYER_FUNCTIONS] = {
    /* 0xB1 */ end, jump, call_pattern, end_pattern, repeat, end, end, end, end,
    /* 0xBA */ set_priority, set_tempo, set_key_shift, set_instrument, set_volume, set_pan,
    /* 0xC0 */ set_bend, set_bend_range, set_lfo_speed, set_lfo_delay, set_lfo_depth,
    /* 0xC5 */ set_lfo_target, end, end, set_tune, end, end, end, write_register, end, end_tie,
    HELPER(driver_set_rate), track_silence, HELPER(player_fade), track_compute_changes,
    HELPER(channel_leave_track), HELPER(clear_64_bytes),
};
// clang-format on
