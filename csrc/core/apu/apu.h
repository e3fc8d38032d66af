/* Sound: four tone channels, two sample FIFOs and the mixer.
 *
 * It schedules no event. It catches up when the guest touches it and when a run ends; the timers
 * are always brought up to date first. */
#ifndef CORE_APU_APU_H
#define CORE_APU_APU_H

#include "core/apu/fifo.h"
#include "core/apu/mixer.h"
#include "core/apu/tone.h"
#include "core/base.h"
#include "core/state/walk.h"

typedef struct {
    Time synced; /* of the tone channels and the mixer; the FIFOs follow their timers */
    Tones tones;
    Fifo fifos[FIFO_COUNT];
    Mixer mixer;
} Apu;

void apu_reset(Gba *gba);
void apu_free(Gba *gba);
/* Catches up to hw.now. The state afterwards does not depend on how often this was called. */
void apu_sync(Gba *gba);

/* Halfwords from SOUND1CNT_L to the end of wave RAM. The caller masks what is read. `mask` has the
 * bytes written: 0x00FF, 0xFF00 or 0xFFFF. */
u16 apu_read(Gba *gba, u32 offset);
void apu_write(Gba *gba, u32 offset, u16 value, u16 mask);
/* One bus write to FIFO 0 or 1: the bytes of `mask`, in their lanes of `value`. False if
 * that emptied it. */
bool apu_write_fifo(Gba *gba, unsigned fifo, u32 value, u32 mask);
/* Four whole words. False, with nothing done, unless all of them are queued. */
bool apu_refill_fifo(Gba *gba, unsigned fifo, const u8 *words);

/* Timer 0 or 1 overflowed `count` times, at `first` and then every `period` cycles, all by hw.now.
 * Returns a bit for each FIFO that asked for DMA at the last of them. */
unsigned apu_timer_overflowed(Gba *gba, unsigned timer, u64 count, Time first, Time period);
/* At which overflow of `timer` from now, counting from 1, `fifo` next asks for DMA; 0 for never. */
unsigned apu_overflows_until_request(const Gba *gba, unsigned fifo, unsigned timer);

void apu_walk(StateWalk *walk, Apu *apu, Time now);

#endif
