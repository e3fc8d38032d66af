/* The serial port, with no cable plugged in. */
#ifndef CORE_SIO_SERIAL_H
#define CORE_SIO_SERIAL_H

#include "core/base.h"
#include "core/state/walk.h"

typedef struct {
    Time done_at; /* when the transfer in progress ends; NEVER without one */
} Serial;

void serial_reset(Gba *gba);
u16 serial_read(Gba *gba, u32 offset);
/* The halfword's new value. */
void serial_write(Gba *gba, u32 offset, u16 value);
void serial_on_deadline(Gba *gba);
void serial_walk(StateWalk *walk, Serial *serial, Time now);

#endif
