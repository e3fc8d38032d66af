/* The sound controller's clock and registers. */
#include "core/apu/fields.h"
#include "core/machine.h"

enum { WAVE_RAM_SIZE = WAVE_BANK_DIGITS / 2 };

static void power_off(Gba *gba) {
    tones_power_off(gba);
    for (unsigned i = 0; i < FIFO_COUNT; i++)
        gba->hw.apu.fifos[i] = (Fifo){0};
}

void apu_reset(Gba *gba) {
    memset(&gba->hw.apu, 0, sizeof gba->hw.apu);
    gba->hw.apu.synced = gba->hw.now;
    power_off(gba);
}

static void run_tones(Gba *gba, Time from, Time until) {
    while (from < until) {
        Time tick = from / SEQUENCER_CYCLES + 1;
        Time end = MIN(until, tick * SEQUENCER_CYCLES);
        oscillators_run(gba, from, end);
        if (end == tick * SEQUENCER_CYCLES)
            tones_tick(gba, tick);
        from = end;
    }
}

void apu_sync(Gba *gba) {
    Apu *apu = &gba->hw.apu;
    while (apu->synced < gba->hw.now) {
        Time until = MIN(gba->hw.now, apu->synced + TIMELINE_CYCLES - SAMPLE_CYCLES);
        run_tones(gba, apu->synced, until);
        if (gba->audio.changes) {
            /* This changes nothing unless the FIFOs last played with sound off. */
            fifos_set_levels(gba, until);
            mixer_finish(gba, until);
        }
        apu->synced = until;
    }
}

static bool is_wave_ram(u32 offset) {
    return offset - REG_WAVE_RAM0 < WAVE_RAM_SIZE;
}

u16 apu_read(Gba *gba, u32 offset) {
    if (is_wave_ram(offset)) {
        apu_sync(gba);
        offset -= REG_WAVE_RAM0;
        return (u16)(wave_ram_read(gba, offset) | wave_ram_read(gba, offset + 1) << 8);
    }
    u16 value = IO_AT(gba, offset);
    if (offset == REG_SOUNDCNT_X) {
        apu_sync(gba);
        for (unsigned i = 0; i < TONE_COUNT; i++)
            value |= (u16)(gba->hw.apu.tones.channels[i].playing << i);
    }
    return value;
}

static void write_control(Gba *gba, u32 offset, u16 value) {
    if (offset == REG_SOUNDCNT_H) {
        for (unsigned i = 0; i < FIFO_COUNT; i++) {
            if (value & fifo_reset_bit(i))
                fifo_clear(&gba->hw.apu.fifos[i]);
            value &= (u16)~fifo_reset_bit(i);
        }
    } else if (offset == REG_SOUNDCNT_X) {
        value &= SOUND_POWER;
        if (!value)
            power_off(gba);
    }
    IO_AT(gba, offset) = value;
    if (gba->audio.changes) {
        Time now = gba->hw.apu.synced;
        fifos_set_levels(gba, now);
        mixer_finish(gba, now); /* the run may end here, and the timeline is no part of a state */
    }
}

void apu_write(Gba *gba, u32 offset, u16 value, u16 mask) {
    /* While sound is off, the tone channels' registers are held at zero. */
    if (offset <= REG_SOUNDCNT_L && !(IO(gba, SOUNDCNT_X) & SOUND_POWER))
        return;
    apu_sync(gba);
    if (is_wave_ram(offset)) {
        if (mask & LOW_BYTE)
            wave_ram_write(gba, offset - REG_WAVE_RAM0, (u8)value);
        if (mask & HIGH_BYTE)
            wave_ram_write(gba, offset - REG_WAVE_RAM0 + 1, (u8)(value >> 8));
    } else if (offset < REG_SOUNDCNT_L) {
        tones_write(gba, offset, value, mask);
    } else {
        write_control(gba, offset, (u16)merge_bits(IO_AT(gba, offset), value, mask));
    }
}

void apu_walk(StateWalk *walk, Apu *apu, Time now) {
    WALK(walk, "synced", apu->synced);
    walk_require(walk,
                 apu->synced >= 0 && apu->synced <= now && now - apu->synced <= GBA_FRAME_CYCLES,
                 "synced");
    tones_walk(walk, &apu->tones);
    for (unsigned i = 0; i < FIFO_COUNT; i++) {
        walk_enter(walk, "fifo", (int)i);
        fifo_walk(walk, &apu->fifos[i]);
        walk_leave(walk);
    }
    mixer_walk(walk, &apu->mixer);
}
