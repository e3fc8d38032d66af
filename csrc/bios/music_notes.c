// A track's notes: which channel plays each, how loud, and at what pitch.
#include "music_player.h"

enum {
    HAS_PAN = 0x80, // in an instrument's pan_or_sweep
    PAN_CENTRE = 0xC0,
    SWEEP_TIME = 0x70,
    NO_SWEEP = 0x08,
};

uint32_t midi_key_to_freq(const Wave *wave, unsigned key, unsigned fine);

static int clamp(int value, int lowest, int highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

// The channel keeps its `next`, so that a walk over the track's channels can go on.
void channel_leave_track(Channel *channel) {
    if (!channel->track)
        return;
    if (channel->previous)
        channel->previous->next = channel->next;
    else
        channel->track->channels = channel->next;
    if (channel->next)
        channel->next->previous = channel->previous;
    channel->track = NULL;
}

static void channel_join_track(Channel *channel, Track *track) {
    channel_leave_track(channel);
    channel->track = track;
    channel->previous = NULL;
    channel->next = track->channels;
    if (channel->next)
        channel->next->previous = channel;
    track->channels = channel;
}

void track_silence(__attribute__((unused)) Player *player, Track *track) {
    if (!(track->flags & TRACK_PLAYS))
        return;
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (channel->status && channel->type & TYPE_TONE_CHANNEL)
            SOUND_AREA->stop_tone_channel(channel->type & TYPE_TONE_CHANNEL);
        channel->status = 0;
        channel->track = NULL;
    }
    track->channels = NULL;
}

// ---- Volume and pitch ----

void track_set_lfo(Track *track, int value) {
    if (value == track->lfo_value)
        return;
    track->lfo_value = value;
    track->flags |= track->lfo_target == LFO_ON_PITCH ? TRACK_PITCH_CHANGED : TRACK_VOLUME_CHANGED;
}

static int lfo_on(const Track *track, unsigned target) {
    return track->lfo_target == target ? track->lfo_value : 0;
}

void track_compute_changes(__attribute__((unused)) Player *player, Track *track) {
    if (track->flags & TRACK_COMPUTE_VOLUME) {
        int volume = track->volume * track->volume_scale >> 5;
        volume = volume * (128 + lfo_on(track, LFO_ON_VOLUME)) >> 7;
        int pan = clamp(2 * track->pan + track->extra_pan + lfo_on(track, LFO_ON_PAN), -128, 127);
        track->right_volume = volume * (128 + pan) >> 8;
        track->left_volume = volume * (127 - pan) >> 8;
    }
    if (track->flags & TRACK_COMPUTE_PITCH) { // in 256ths of a semitone
        int pitch = 256 * (track->key_shift + track->extra_key_shift) + track->extra_fine +
                    4 * (track->tune + track->bend * track->bend_range) +
                    16 * lfo_on(track, LFO_ON_PITCH);
        track->semitones = pitch >> 8;
        track->fine = pitch;
    }
    track->flags &= ~(TRACK_COMPUTE_VOLUME | TRACK_COMPUTE_PITCH);
}

static void set_channel_volume(Channel *channel, const Track *track) {
    int right = channel->velocity * (128 + channel->pan) * track->right_volume >> 14;
    int left = channel->velocity * (127 - channel->pan) * track->left_volume >> 14;
    channel->right_volume = clamp(right, 0, UINT8_MAX);
    channel->left_volume = clamp(left, 0, UINT8_MAX);
    if (channel->type & TYPE_TONE_CHANNEL)
        channel->tone.changes |= TONE_VOLUME_CHANGED;
}

static void set_channel_pitch(Channel *channel, const Track *track) {
    unsigned key = clamp(channel->key + track->semitones, 0, UINT8_MAX);
    unsigned number = channel->type & TYPE_TONE_CHANNEL;
    if (number) {
        channel->frequency = SOUND_AREA->tone_frequency(number, key, track->fine);
        channel->tone.changes |= TONE_PITCH_CHANGED;
    } else {
        channel->frequency = midi_key_to_freq(channel->wave, key, track->fine);
    }
}

void track_update_channels(Player *player, Track *track) {
    unsigned changes = track->flags & TRACK_CHANGES;
    if (!(track->flags & TRACK_PLAYS) || !changes)
        return;
    track_compute_changes(player, track);
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (channel->status && changes & TRACK_VOLUME_CHANGED)
            set_channel_volume(channel, track);
        if (channel->status && changes & TRACK_PITCH_CHANGED)
            set_channel_pitch(channel, track);
    }
    track->flags &= ~TRACK_CHANGES;
}

// ---- Starting a note ----

// What decides which of two notes keeps a channel, most important first.
typedef struct {
    bool held;
    unsigned priority;
    const Track *track; // the earlier in memory wins
} Claim;

static bool yields_to(Claim claim, Claim other) {
    if (claim.held != other.held)
        return other.held;
    if (claim.priority != other.priority)
        return claim.priority < other.priority;
    return (uintptr_t)claim.track >= (uintptr_t)other.track;
}

// A free channel, or else the one with the weakest note if that yields to the new one.
static Channel *choose_channel(Channel *channels, unsigned count, Claim weakest) {
    Channel *chosen = NULL;
    for (Channel *channel = channels; channel < channels + count; channel++) {
        if (!channel->status)
            return channel;
        Claim claim = {!(channel->status & STATUS_RELEASE), channel->priority, channel->track};
        if (yields_to(claim, weakest)) {
            weakest = claim;
            chosen = channel;
        }
    }
    return chosen;
}

static Channel *channel_for(const Instrument *instrument, Claim claim) {
    SoundArea *area = SOUND_AREA;
    unsigned number = instrument->type & TYPE_TONE_CHANNEL;
    if (!number)
        return choose_channel(area->channels, area->channel_count, claim);
    return area->tone_channels ? choose_channel(&area->tone_channels[number - 1], 1, claim) : NULL;
}

// The key, the velocity and more ticks may follow. The first two stay for later notes.
static void read_note(Track *track, unsigned length) {
    track->note_ticks = ticks_of(length);
    if (is_argument(*track->position))
        track->key = *track->position++;
    if (is_argument(*track->position))
        track->velocity = *track->position++;
    if (is_argument(*track->position))
        track->note_ticks += *track->position++;
}

static const Instrument *instrument_of_key(const Instrument *instrument, unsigned key) {
    if (instrument->type & INSTRUMENT_SPLIT)
        return &instrument->parts[instrument->part_of_key[key]];
    return instrument->type & INSTRUMENT_DRUMS ? &instrument->parts[key] : instrument;
}

void track_play_note(unsigned length, Player *player, Track *track) {
    read_note(track, length);
    const Instrument *instrument = instrument_of_key(&track->instrument, track->key);
    if (instrument->type & (INSTRUMENT_SPLIT | INSTRUMENT_DRUMS))
        return;
    unsigned priority = clamp(player->priority + track->priority, 0, UINT8_MAX);
    Channel *channel = channel_for(instrument, (Claim){true, priority, track});
    if (!channel)
        return;

    channel_join_track(channel, track);
    track->lfo_wait = track->lfo_delay;
    if (track->lfo_delay) {
        track->lfo_phase = 0;
        track_set_lfo(track, 0);
    }
    track_compute_changes(player, track);

    bool is_drum = track->instrument.type & INSTRUMENT_DRUMS;
    unsigned pan_or_sweep = instrument->pan_or_sweep;
    channel->type = instrument->type;
    channel->wave = instrument->wave;
    channel->shape = instrument->shape;
    channel->key = is_drum ? instrument->key : track->key;
    channel->pan = is_drum && pan_or_sweep & HAS_PAN ? 2 * ((int)pan_or_sweep - PAN_CENTRE) : 0;
    channel->written_key = track->key;
    channel->velocity = track->velocity;
    channel->ticks_left = track->note_ticks;
    channel->priority = priority;
    channel->echo_volume = track->echo_volume;
    channel->echo_frames = track->echo_frames;
    if (instrument->type & TYPE_TONE_CHANNEL) {
        bool sweeps = !(pan_or_sweep & HAS_PAN) && pan_or_sweep & SWEEP_TIME;
        channel->tone.length = instrument->length;
        channel->tone.sweep = sweeps ? pan_or_sweep : NO_SWEEP;
    }
    set_channel_volume(channel, track);
    set_channel_pitch(channel, track);
    channel->status = STATUS_START;
}
