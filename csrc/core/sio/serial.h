/* The serial port: its registers, and its own end of a transfer. cable.h joins several ports. */
#ifndef CORE_SIO_SERIAL_H
#define CORE_SIO_SERIAL_H

#include "core/base.h"
#include "core/state/walk.h"

enum { UART_FIFO_SIZE = 4 };

typedef struct {
    u8 bytes[UART_FIFO_SIZE];
    u8 count;
} UartFifo;

typedef struct {
    UartFifo to_send, received;
    u8 sending;      /* the byte on its way out, until Serial.done_at */
    Time arrives_at; /* when the byte on its way in is complete; NEVER without one */
    u8 arriving, arrives_damaged;
    u8 error;
} Uart;

typedef struct {
    Time done_at; /* when the transfer in progress ends; NEVER without one */
    /* The cable has connected this transfer to the other ports, and filled in what it brings. */
    u8 connected;
    u16 incoming[4];    /* SIOMULTI0-3; in normal mode, a word of bits with the first on top */
    u8 incoming_bits;   /* normal mode */
    u8 incoming_status; /* multiplayer mode */

    u8 status;       /* SIOCNT's multiplayer ID and error bits */
    u8 shifted_bits; /* of a word for which another's clock has not yet ticked often enough */
    u8 keeps_so_low; /* SO was low when the start bit was set, and stays so until the transfer */
    Uart uart;
} Serial;

/* Where a cable meets a machine (cable.h). */
typedef struct Plug Plug;

void serial_reset(Gba *gba);
/* Reading takes a byte from the UART, or clears its error, and then lowers `stable_until`. */
u16 serial_read(Gba *gba, u32 offset, Time *stable_until);
/* The halfword's new value. */
void serial_write(Gba *gba, u32 offset, u16 value);
void serial_schedule(Gba *gba);
void serial_on_deadline(Gba *gba);
/* Call after the hardware was overwritten. */
void serial_state_replaced(Gba *gba);
void serial_walk(StateWalk *walk, Serial *serial, Time now);

#endif
