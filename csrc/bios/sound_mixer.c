// The sound driver's envelopes, resampling and reverb.
#include "sound_driver.h"

static void start_channel(Channel *channel) {
    channel->status = PHASE_ATTACK;
    channel->envelope = 0;
    channel->position = channel->wave->samples;
    channel->samples_left = channel->wave->size;
    channel->fraction = 0;
}

// Returns whether the note has such a tail.
static bool start_echo(Channel *channel) {
    channel->status |= STATUS_ECHO;
    channel->envelope = channel->echo_volume;
    return channel->echo_volume;
}

// Moves the envelope on by a frame. Returns whether the channel still sounds.
static bool advance_envelope(Channel *channel) {
    if (channel->status & STATUS_START) {
        if (channel->status & STATUS_RELEASE)
            return false;
        start_channel(channel);
    }
    unsigned level = channel->envelope;
    unsigned phase = channel->status & STATUS_PHASE;
    if (channel->status & STATUS_ECHO)
        return channel->echo_frames && --channel->echo_frames;
    if (channel->status & STATUS_RELEASE) {
        level = level * channel->shape.release / 256;
        if (level <= channel->echo_volume)
            return start_echo(channel);
    } else if (phase == PHASE_ATTACK) {
        level += channel->shape.attack;
        if (level >= UINT8_MAX) {
            level = UINT8_MAX;
            channel->status = PHASE_DECAY;
        }
    } else if (phase == PHASE_DECAY) {
        level = level * channel->shape.decay / 256;
        if (level <= channel->shape.sustain) {
            level = channel->shape.sustain;
            if (level == 0)
                return start_echo(channel);
            channel->status = PHASE_SUSTAIN;
        }
    }
    channel->envelope = level;
    return true;
}

// Adds a frame of the channel from `out` on, in both buffers. Sums wrap; nothing clips them.
// Returns whether the wave goes on.
static bool mix_channel(const SoundArea *area, Channel *channel, int8_t *out) {
    const Wave *wave = channel->wave;
    int level = channel->envelope * (area->master_volume + 1) / 16;
    int right = level * channel->right_volume / 256;
    int left = level * channel->left_volume / 256;
    uint32_t step = channel->type & TYPE_FIXED_RATE ? 1u << POSITION_FRACTION_BITS
                                                    : channel->frequency * area->step_per_hertz;
    const int8_t *position = channel->position;
    const int8_t *end = position + channel->samples_left;
    uint32_t fraction = channel->fraction;

    for (int8_t *stop = out + area->samples_per_frame; out < stop; out++) {
        while (position >= end) {
            if (!(wave->flags & WAVE_LOOPS) || wave->loop_start >= wave->size)
                return false;
            position -= wave->size - wave->loop_start;
        }
        int sample = position[0];
        sample += (position[1] - sample) * (int)fraction >> POSITION_FRACTION_BITS;
        out[0] += sample * right >> 8;
        out[BUFFER_SAMPLES] += sample * left >> 8;
        fraction += step;
        position += fraction >> POSITION_FRACTION_BITS;
        fraction &= (1u << POSITION_FRACTION_BITS) - 1;
    }
    channel->position = position;
    channel->samples_left = end - position;
    channel->fraction = fraction;
    return true;
}

// Starts a frame as the echo of the two oldest in the buffers, which without reverb is silence.
static void start_frame(const SoundArea *area, int8_t *out, const int8_t *next) {
    int reverb = area->reverb;
    for (int8_t *stop = out + area->samples_per_frame; out < stop; out++, next++) {
        int echo = 0;
        if (reverb)
            echo = (out[0] + out[BUFFER_SAMPLES] + next[0] + next[BUFFER_SAMPLES]) * reverb / 512;
        out[0] = out[BUFFER_SAMPLES] = echo;
    }
}

void mix_frame(SoundArea *area) {
    int frames_left = area->frames_to_restart;
    int frame = frames_left > 1 ? area->frames_in_buffer - frames_left + 1 : 0;
    int next_frame = frame + 1 < area->frames_in_buffer ? frame + 1 : 0;
    int8_t *buffers = (int8_t *)area + offsetof(SoundArea, right);
    int8_t *out = buffers + frame * area->samples_per_frame;

    start_frame(area, out, buffers + next_frame * area->samples_per_frame);
    for (int i = 0; i < area->channel_count; i++) {
        Channel *channel = &area->channels[i];
        if (channel->status && !(advance_envelope(channel) && mix_channel(area, channel, out)))
            channel->status = 0;
    }
}
