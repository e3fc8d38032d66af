/* The four DMA channels: the bus's second master. */
#ifndef CORE_DMA_DMA_H
#define CORE_DMA_DMA_H

#include "core/base.h"
#include "core/state/walk.h"

enum { DMA_CHANNELS = 4, DMA_STRIDE = 12 /* between the channels' registers */ };

enum { DMA_SOUND_UNITS = 4 };

enum {
    DMA_REPEATS = 1 << 9,
    DMA_WORDS = 1 << 10,
    DMA_IRQ = 1 << 14,
    DMA_ENABLED = 1 << 15,
};

typedef enum { DMA_INCREMENT, DMA_DECREMENT, DMA_FIXED, DMA_RELOAD } DmaStep;

typedef enum { DMA_AT_ONCE, DMA_AT_VBLANK, DMA_AT_HBLANK, DMA_SPECIAL } DmaTiming;

/* The internal registers, which are loaded when a channel is enabled. */
typedef struct {
    u32 source, destination, count;
    u32 latch;      /* the last data read */
    Time starts_at; /* when a request will take the bus; NEVER without one */
} DmaChannel;

typedef struct {
    DmaChannel channels[DMA_CHANNELS];
    u32 bus_value; /* the last data read by any channel */
    u8 active;     /* a bit for each channel that wants the bus */
    u8 owns_bus;
    u8 finished; /* a bit for each channel that raises its interrupt in the next cycle */
    u8 current;  /* the channel that moved the last unit */
    u32 burst;   /* where the cartridge will answer that channel next; 0 outside a burst */
} Dma;

/* Derived from the registers: a bit for each enabled channel. */
typedef struct {
    u8 at[DMA_SPECIAL + 1]; /* by its timing */
    u8 feeding[2];          /* by the sound FIFO whose requests it answers */
} DmaListeners;

static inline DmaStep dma_destination_step(u32 control) {
    return bits(control, 5, 2);
}

static inline DmaStep dma_source_step(u32 control) {
    return bits(control, 7, 2);
}

static inline DmaTiming dma_timing(u32 control) {
    return bits(control, 12, 2);
}

/* A channel's copy of one of channel 0's registers. */
#define DMA_IO(gba, channel, name) IO_AT(gba, REG_DMA0##name + DMA_STRIDE * (channel))

/* Channels 1 and 2 with special timing move four words to a fixed address, whatever else is set. */
static inline bool dma_is_sound(unsigned channel, u32 control) {
    return (channel == 1 || channel == 2) && dma_timing(control) == DMA_SPECIAL;
}

/* The CPU must leave the bus to dma_run. */
static inline bool dma_wants_bus(const Dma *dma) {
    return dma->active | dma->owns_bus;
}

void dma_reset(Gba *gba);
/* The channels whose bits are set take the bus shortly. */
void dma_request(Gba *gba, unsigned channels);
/* The FIFOs whose bits are set ask for data. */
void dma_request_sound(Gba *gba, unsigned fifos);
void dma_disable(Gba *gba, unsigned channel);
void dma_write_control(Gba *gba, unsigned channel, u16 value);
void dma_find_listeners(Gba *gba);
void dma_schedule(Gba *gba);
void dma_on_deadline(Gba *gba);
/* The channel has moved its last unit. */
void dma_finish(Gba *gba, unsigned channel);
/* Moves units until no channel wants the bus or the run is to stop. */
void dma_run(Gba *gba);

void dma_walk(StateWalk *walk, Dma *dma, Time now);

#endif
