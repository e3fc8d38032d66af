// The music player's five calls, and its clock. SoundDriverMain runs every open player once a
// frame.
#include "music_player.h"

enum {
    TEMPO_OF_A_TICK_A_FRAME = 150, // a beat has 24 ticks
    UNSCALED = 256,
    FADE_STEP = 16,
    DEFAULT_BEND_RANGE = 2,
    DEFAULT_LFO_SPEED = 22,
};

// An interrupt handler may call the driver while the program is changing a player, or the reverse.
static bool lock(Player *player) {
    if (player->ident != DRIVER_READY)
        return false;
    player->ident = DRIVER_READY + 1;
    __asm__ volatile("" ::: "memory");
    return true;
}

static void unlock(Player *player) {
    __asm__ volatile("" ::: "memory");
    player->ident = DRIVER_READY;
}

static void start_track(Track *track) {
    clear_words(track, offsetof(Track, position));
    track->flags = TRACK_PLAYS;
    track->bend_range = DEFAULT_BEND_RANGE;
    track->volume_scale = FULL_SCALE;
    track->lfo_speed = DEFAULT_LFO_SPEED;
    track->instrument.type = 1; // a square, which needs no wave
}

static void count_down_notes(Track *track) {
    for (Channel *channel = track->channels; channel; channel = channel->next) {
        if (!channel->status)
            channel_leave_track(channel);
        else if (channel->ticks_left && !--channel->ticks_left)
            channel->status |= STATUS_RELEASE;
    }
}

// A triangle of 256 steps, which rises from 0 to 64 in its first quarter.
static void advance_lfo(Track *track) {
    if (!track->lfo_speed || !track->lfo_depth)
        return;
    if (track->lfo_wait) {
        track->lfo_wait--;
        return;
    }
    int phase = track->lfo_phase += track->lfo_speed;
    int height = phase < 64 ? phase : phase < 192 ? 128 - phase : phase - 256;
    track_set_lfo(track, height * track->lfo_depth >> 6);
}

static void tick(Player *player) {
    uint32_t playing = 0;
    for (int i = 0; i < player->track_count; i++) {
        Track *track = &player->tracks[i];
        if (!(track->flags & TRACK_PLAYS))
            continue;
        playing |= 1u << i;
        count_down_notes(track);
        if (track->flags & TRACK_STARTS)
            start_track(track);
        track_run_commands(player, track);
        if (track->flags) {
            track->wait--;
            advance_lfo(track);
        }
    }
    player->ticks++;
    player->status = playing ? playing : PLAYER_PAUSED;
}

void player_fade(Player *player) {
    if (!player->fade_frames || --player->fade_wait)
        return;
    player->fade_wait = player->fade_frames;
    player->fade_level = player->fade_level > FADE_STEP ? player->fade_level - FADE_STEP : 0;
    for (Track *track = player->tracks; track < player->tracks + player->track_count; track++) {
        if (!player->fade_level) {
            track_silence(player, track);
            track->flags = 0;
        } else if (track->flags & TRACK_PLAYS) {
            track->volume_scale = player->fade_level * FULL_SCALE / UNSCALED;
            track->flags |= TRACK_VOLUME_CHANGED;
        }
    }
}

static void run_player(Player *player) {
    if (!lock(player))
        return;
    if (player->run_next)
        player->run_next(player->next);
    if (!(player->status & PLAYER_PAUSED)) {
        player_fade(player);
        player->tempo_sum += player->tempo;
        while (player->tempo_sum >= TEMPO_OF_A_TICK_A_FRAME && !(player->status & PLAYER_PAUSED)) {
            player->tempo_sum -= TEMPO_OF_A_TICK_A_FRAME;
            tick(player);
        }
        for (int i = 0; i < player->track_count; i++)
            track_update_channels(player, &player->tracks[i]);
    }
    unlock(player);
}

// SWI 0x20. Gives the player its tracks, and adds it to those that the driver runs.
void player_open(Player *player, Track *tracks, uint8_t count) {
    SoundArea *area = SOUND_AREA;
    if (!count || area->ident != DRIVER_READY)
        return;
    area->ident = DRIVER_READY + 1;
    clear_words(player, sizeof *player);
    player->status = PLAYER_PAUSED;
    player->tracks = tracks;
    player->track_count = count < MAX_TRACKS ? count : MAX_TRACKS;
    for (int i = 0; i < player->track_count; i++)
        tracks[i].flags = 0;
    player->run_next = area->run_player;
    player->next = area->player;
    area->run_player = run_player;
    area->player = player;
    unlock(player);
    area->ident = DRIVER_READY;
}

// SWI 0x21. Tracks that the player has no room for are left out.
void player_start(Player *player, const Song *song) {
    if (!lock(player))
        return;
    player->song = song;
    player->instruments = song->instruments;
    player->priority = song->priority;
    player->status = player->ticks = 0;
    player->song_tempo = player->tempo = TEMPO_OF_A_TICK_A_FRAME;
    player->tempo_scale = UNSCALED;
    player->tempo_sum = player->fade_frames = 0;
    for (int i = 0; i < player->track_count; i++) {
        Track *track = &player->tracks[i];
        track_silence(player, track);
        track->flags = 0;
        if (i < song->track_count) {
            track->flags = TRACK_PLAYS | TRACK_STARTS;
            track->channels = NULL;
            track->position = song->tracks[i];
        }
    }
    driver_set_reverb(SOUND_AREA, song->reverb);
    unlock(player);
}

// SWI 0x22. The notes end at once, and the tracks keep their places.
void player_stop(Player *player) {
    if (!lock(player))
        return;
    player->status |= PLAYER_PAUSED;
    for (int i = 0; i < player->track_count; i++)
        track_silence(player, &player->tracks[i]);
    unlock(player);
}

// SWI 0x23.
void player_continue(Player *player) {
    if (!lock(player))
        return;
    player->status &= ~PLAYER_PAUSED;
    unlock(player);
}

// SWI 0x24. The song ends after sixteen steps of so many frames.
void player_fade_out(Player *player, uint16_t frames) {
    if (!lock(player))
        return;
    player->fade_frames = player->fade_wait = frames;
    player->fade_level = UNSCALED;
    unlock(player);
}
