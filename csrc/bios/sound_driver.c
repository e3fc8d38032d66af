// The sound driver's set-up and timing: two ring buffers of whole frames, which DMA 1 and 2 feed to
// the FIFOs at the pace of timer 0. sound.S has checked the work area before any of these is
// called.
#include "sound_driver.h"

#include "music_player.h"

#define IO16(offset) (*(volatile uint16_t *)(0x04000000 + (offset)))
#define IO32(offset) (*(volatile uint32_t *)(0x04000000 + (offset)))
#define VCOUNT IO16(0x006)
#define SOUNDCNT_H IO16(0x082)
#define SOUNDCNT_X IO16(0x084)
#define SOUNDBIAS IO16(0x088)
#define FIFO_A IO32(0x0A0)
#define FIFO_B IO32(0x0A4)
#define DMA1SAD IO32(0x0BC)
#define DMA1DAD IO32(0x0C0)
#define DMA1CNT_H IO16(0x0C6)
#define DMA2SAD IO32(0x0C8)
#define DMA2DAD IO32(0x0CC)
#define DMA2CNT_H IO16(0x0D2)
#define TM0CNT_L IO16(0x100)
#define TM0CNT_H IO16(0x102)

enum {
    FIFO_DMA = 0xB600,          // enabled, repeating words, started by the FIFO
    STEREO_ON_TIMER_0 = 0xA90E, // A right and B left, both emptied, everything at full volume
    SOUND_ON = 0x80,
    TIMER_ON = 0x80,
    BIAS_RESOLUTION_SHIFT = 14,
    FRAME_CYCLES = 280896,
    CYCLES_PER_SECOND = 1 << 24,
    LAST_VISIBLE_LINE = 159,
    DEFAULT_MODE = 0x0094F800, // 8 bits, 13,379 Hz, full volume, 8 channels
};

// SoundDriverMode's argument. A field of zero keeps its setting.
enum { MODE_REVERB = 0x7F, MODE_SET_REVERB = 0x80 };
enum { MODE_CHANNELS = 8, MODE_VOLUME = 12, MODE_RATE = 16, MODE_RESOLUTION = 20 };

static unsigned mode_field(uint32_t mode, int shift) {
    return mode >> shift & 0xF;
}

// GBATEK's twelve rates, divided by the frame rate.
static const uint16_t samples_per_frame[] = {96,  132, 176, 224, 264, 304,
                                             352, 448, 528, 608, 672, 704};
enum { RATE_COUNT = sizeof samples_per_frame / sizeof *samples_per_frame };

int divide(int number, int divisor);

void clear_words(void *start, size_t bytes) {
    for (size_t i = 0; i < bytes / 4; i++)
        ((volatile uint32_t *)start)[i] = 0;
}

static void set_dma(uint16_t control) {
    DMA1CNT_H = control;
    DMA2CNT_H = control;
}

void driver_stop_dma(SoundArea *area) {
    set_dma(0);
    area->frames_to_restart = 0;
    clear_words(area->right, sizeof area->right);
    clear_words(area->left, sizeof area->left);
}

static void set_rate(SoundArea *area, unsigned index) {
    int samples = samples_per_frame[index - 1];
    int period = divide(FRAME_CYCLES, samples);
    driver_stop_dma(area);
    area->rate_index = index;
    area->samples_per_frame = samples;
    area->frames_in_buffer = divide(BUFFER_SAMPLES, samples);
    area->rate = divide(CYCLES_PER_SECOND + period / 2, period);
    area->step_per_hertz = (period + 1) / 2;

    // The timer starts just before a vertical blank, where SoundDriverVSync restarts the buffers.
    TM0CNT_H = 0;
    TM0CNT_L = -period;
    set_dma(FIFO_DMA);
    while (VCOUNT == LAST_VISIBLE_LINE) {
    }
    while (VCOUNT != LAST_VISIBLE_LINE) {
    }
    TM0CNT_H = TIMER_ON;
}

void driver_set_rate(uint32_t mode) {
    unsigned index = mode_field(mode, MODE_RATE);
    if (index && index <= RATE_COUNT)
        set_rate(SOUND_AREA, index);
}

void driver_set_reverb(SoundArea *area, uint32_t mode) {
    if (mode & MODE_SET_REVERB)
        area->reverb = mode & MODE_REVERB;
}

void driver_clear_channels(SoundArea *area) {
    for (int i = 0; i < MAX_CHANNELS; i++)
        area->channels[i].status = 0;
}

void driver_set_mode(SoundArea *area, uint32_t mode) {
    unsigned channels = mode_field(mode, MODE_CHANNELS);
    unsigned volume = mode_field(mode, MODE_VOLUME);
    unsigned resolution = mode_field(mode, MODE_RESOLUTION);

    area->ident = DRIVER_READY + 1;
    driver_set_reverb(area, mode);
    if (channels) {
        area->channel_count = channels < MAX_CHANNELS ? channels : MAX_CHANNELS;
        driver_clear_channels(area);
    }
    if (volume)
        area->master_volume = volume;
    if (resolution)
        SOUNDBIAS = (SOUNDBIAS & ((1 << BIAS_RESOLUTION_SHIFT) - 1)) | resolution
                                                                           << BIAS_RESOLUTION_SHIFT;
    driver_set_rate(mode);
    area->ident = DRIVER_READY;
}

// Stands in for the hooks that a program may fill: calling a null pointer would reset the console.
static void do_nothing(void) {
}

void driver_init(SoundArea *area) {
    set_dma(0);
    SOUNDCNT_X = SOUND_ON;
    SOUNDCNT_H = STEREO_ON_TIMER_0;
    DMA1SAD = (uintptr_t)area->right;
    DMA1DAD = (uintptr_t)&FIFO_A;
    DMA2SAD = (uintptr_t)area->left;
    DMA2DAD = (uintptr_t)&FIFO_B;
    clear_words(area, offsetof(SoundArea, right));
    area->run_tone_channels = area->unused_hook = do_nothing;
    area->stop_tone_channel = (void (*)(unsigned))do_nothing;
    area->tone_frequency = (uint32_t (*)(unsigned, unsigned, unsigned))do_nothing;
    area->player_functions = player_functions;
    area->play_note = track_play_note;
    SOUND_AREA = area;
    driver_set_mode(area, DEFAULT_MODE);
}

void driver_main(SoundArea *area) {
    area->ident = DRIVER_READY + 1;
    if (area->run_player)
        area->run_player(area->player);
    if (area->run_tone_channels)
        area->run_tone_channels();
    mix_frame(area);
    area->ident = DRIVER_READY;
}

void driver_vsync(SoundArea *area) {
    if (area->frames_to_restart > 1) {
        area->frames_to_restart--;
        return;
    }
    area->frames_to_restart = area->frames_in_buffer;
    set_dma(0); // DMA reloads its source only when it is switched on
    set_dma(FIFO_DMA);
}
