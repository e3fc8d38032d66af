/* The DMA channels' registers, and when each channel starts. GBATEK, "GBA DMA Transfers". */
#include "core/machine.h"

/* Cycles from a request to the taking of the bus. A FIFO asks a cycle after its timer overflows. */
enum { START_DELAY = 2, SOUND_START_DELAY = 3 };
enum { MOST_UNITS = 0x10000 };

/* The registers keep all that was written, for a debugger to see, and a channel takes the bits that
 * it has: channel 0 cannot read the cartridge, and only channel 3 can write to it. */
static u32 address_register(const Gba *gba, unsigned channel, u32 offset) {
    bool reaches_cartridge = offset == REG_DMA0SAD ? channel != 0 : channel == 3;
    u32 mask = reaches_cartridge ? 0x0FFFFFFF : 0x07FFFFFF;
    return load32(&IO_AT(gba, offset + DMA_STRIDE * channel)) & mask;
}

static u32 programmed_count(const Gba *gba, unsigned channel) {
    if (dma_is_sound(channel, DMA_IO(gba, channel, CNT_H)))
        return DMA_SOUND_UNITS;
    u32 most = channel == 3 ? MOST_UNITS : MOST_UNITS / 4;
    u32 count = DMA_IO(gba, channel, CNT_L) & (most - 1);
    return count ? count : most;
}

static unsigned fifo_fed_by(const Gba *gba, unsigned channel) {
    u32 offset = gba->hw.dma.channels[channel].destination - IO_BASE;
    return offset == REG_FIFO_A ? 0 : offset == REG_FIFO_B ? 1 : channel - 1;
}

void dma_find_listeners(Gba *gba) {
    DmaListeners *listeners = &gba->dma_listeners;
    *listeners = (DmaListeners){0};
    for (unsigned i = 0; i < DMA_CHANNELS; i++) {
        u32 control = DMA_IO(gba, i, CNT_H);
        if (!(control & DMA_ENABLED))
            continue;
        listeners->at[dma_timing(control)] |= 1 << i;
        if (dma_is_sound(i, control))
            listeners->feeding[fifo_fed_by(gba, i)] |= 1 << i;
    }
}

void dma_schedule(Gba *gba) {
    Time first = gba->hw.dma.finished ? gba->hw.now + 1 : NEVER;
    for (unsigned i = 0; i < DMA_CHANNELS; i++)
        first = MIN(first, gba->hw.dma.channels[i].starts_at);
    schedule(&gba->scheduler, EVENT_DMA, first);
}

static void request_after(Gba *gba, unsigned channels, unsigned delay) {
    if (!channels)
        return;
    for (; channels; channels &= channels - 1) {
        DmaChannel *channel = &gba->hw.dma.channels[lowest_bit(channels)];
        channel->starts_at = MIN(channel->starts_at, gba->hw.now + delay);
    }
    dma_schedule(gba);
}

void dma_request(Gba *gba, unsigned channels) {
    request_after(gba, channels, START_DELAY);
}

void dma_request_sound(Gba *gba, unsigned fifos) {
    const u8 *feeding = gba->dma_listeners.feeding;
    request_after(gba, (fifos & 1 ? feeding[0] : 0) | (fifos & 2 ? feeding[1] : 0),
                  SOUND_START_DELAY);
}

void dma_on_deadline(Gba *gba) {
    Dma *dma = &gba->hw.dma;
    if (dma->finished)
        irq_raise(gba, dma->finished * IRQ_DMA0);
    dma->finished = 0;
    for (unsigned i = 0; i < DMA_CHANNELS; i++) {
        if (dma->channels[i].starts_at <= gba->hw.now) {
            dma->channels[i].starts_at = NEVER;
            dma->active |= 1 << i;
        }
    }
    dma_schedule(gba);
}

/* The display and the timers send no requests while no channel waits for them. */
static void set_control(Gba *gba, unsigned channel, u16 value) {
    u16 old = DMA_IO(gba, channel, CNT_H);
    bool sound = dma_is_sound(channel, old) || dma_is_sound(channel, value);
    if (sound)
        timers_sync(gba);
    DMA_IO(gba, channel, CNT_H) = value;
    if (value & ~old & DMA_ENABLED) {
        DmaChannel *internal = &gba->hw.dma.channels[channel];
        internal->source = address_register(gba, channel, REG_DMA0SAD);
        internal->destination = address_register(gba, channel, REG_DMA0DAD);
        internal->count = programmed_count(gba, channel);
    }
    dma_find_listeners(gba);
    if (sound)
        timers_schedule(gba);
    if (dma_timing(value) == DMA_AT_HBLANK || (dma_timing(value) == DMA_SPECIAL && !sound))
        display_schedule(gba);
}

void dma_disable(Gba *gba, unsigned channel) {
    Dma *dma = &gba->hw.dma;
    set_control(gba, channel, DMA_IO(gba, channel, CNT_H) & ~DMA_ENABLED);
    dma->active &= ~(1 << channel);
    if (dma->channels[channel].starts_at != NEVER) {
        dma->channels[channel].starts_at = NEVER;
        dma_schedule(gba);
    }
}

void dma_write_control(Gba *gba, unsigned channel, u16 value) {
    bool was_enabled = DMA_IO(gba, channel, CNT_H) & DMA_ENABLED;
    set_control(gba, channel, value);
    if (!(value & DMA_ENABLED)) {
        dma_disable(gba, channel);
    } else if (!was_enabled && dma_timing(value) == DMA_AT_ONCE) {
        const DmaChannel *internal = &gba->hw.dma.channels[channel];
        if (bus_area(internal->destination) == AREA_EEPROM)
            cart_notice_dma(gba, internal->destination, internal->count);
        dma_request(gba, 1 << channel);
    }
}

void dma_finish(Gba *gba, unsigned channel) {
    DmaChannel *internal = &gba->hw.dma.channels[channel];
    u32 control = DMA_IO(gba, channel, CNT_H);
    gba->hw.dma.active &= ~(1 << channel);
    internal->count = programmed_count(gba, channel);
    if (control & DMA_IRQ) {
        gba->hw.dma.finished |= 1 << channel;
        dma_schedule(gba);
    }
    if (dma_is_sound(channel, control) && !gba->hw.dma.active)
        timers_schedule(gba); /* the FIFOs are full, and need no deadline for a while */
    if (!(control & DMA_REPEATS) || dma_timing(control) == DMA_AT_ONCE)
        dma_disable(gba, channel);
    else if (dma_destination_step(control) == DMA_RELOAD && !dma_is_sound(channel, control))
        internal->destination = address_register(gba, channel, REG_DMA0DAD);
}

void dma_reset(Gba *gba) {
    gba->hw.dma = (Dma){0};
    for (unsigned i = 0; i < DMA_CHANNELS; i++)
        gba->hw.dma.channels[i] = (DmaChannel){.count = 1, .starts_at = NEVER};
}

void dma_walk(StateWalk *walk, Dma *dma, Time now) {
    for (int i = 0; i < DMA_CHANNELS; i++) {
        DmaChannel *channel = &dma->channels[i];
        walk_enter(walk, "channel", i);
        WALK(walk, "source", channel->source);
        WALK(walk, "destination", channel->destination);
        WALK(walk, "count", channel->count);
        WALK(walk, "latch", channel->latch);
        WALK(walk, "starts_at", channel->starts_at);
        walk_require(walk, channel->count >= 1 && channel->count <= MOST_UNITS, "count");
        walk_require(walk, channel->starts_at >= now && channel->starts_at <= NEVER, "starts_at");
        walk_leave(walk);
    }
    WALK(walk, "bus_value", dma->bus_value);
    WALK(walk, "active", dma->active);
    WALK(walk, "owns_bus", dma->owns_bus);
    WALK(walk, "current", dma->current);
    WALK(walk, "burst", dma->burst);
    WALK(walk, "finished", dma->finished);
    walk_require(walk, dma->finished < 1 << DMA_CHANNELS, "finished");
    walk_require(walk, dma->active < 1 << DMA_CHANNELS, "active");
    walk_require(walk, dma->current < DMA_CHANNELS, "current");
}
