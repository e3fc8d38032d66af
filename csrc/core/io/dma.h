/* The four DMA channels: the bus's second master. */
#ifndef CORE_IO_DMA_H
#define CORE_IO_DMA_H

#include "core/base.h"
#include "core/state/walk.h"

enum { DMA_CHANNELS = 4 };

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
    u8 current;  /* the channel that moved the last unit */
    u8 in_burst; /* ... and it has accessed the cartridge since it took over */
} Dma;

/* The CPU must leave the bus to dma_run. */
static inline bool dma_wants_bus(const Dma *dma) {
    return dma->active | dma->owns_bus;
}

void dma_reset(Gba *gba);
/* A bit for each enabled channel with this timing. */
unsigned dma_channels_at(const Gba *gba, DmaTiming timing);
/* The channels whose bits are set take the bus shortly. */
void dma_request(Gba *gba, unsigned channels);
void dma_disable(Gba *gba, unsigned channel);
void dma_write_control(Gba *gba, unsigned channel, u16 value);
void dma_schedule(Gba *gba);
void dma_on_deadline(Gba *gba);
/* Moves units until no channel wants the bus or the run is to stop. */
void dma_run(Gba *gba);

void dma_walk(StateWalk *walk, Dma *dma, Time now);

#endif
