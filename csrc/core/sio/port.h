/* What the files of the serial port share. GBATEK, "GBA Communication Ports". */
#ifndef CORE_SIO_PORT_H
#define CORE_SIO_PORT_H

#include "core/machine.h"

typedef enum { NORMAL_8, NORMAL_32, MULTIPLAYER, UART, GENERAL_PURPOSE, JOY_BUS } SerialMode;

enum {
    SIOCNT_START = 1 << 7, /* but for the UART */
    SIOCNT_STATUS = 7 << 4,
    SIOCNT_IRQ = 1 << 14,
    SIOCNT_BAUD = 3, /* multiplayer mode and the UART */

    NORMAL_INTERNAL_CLOCK = 1 << 0,
    NORMAL_FAST_CLOCK = 1 << 1,
    NORMAL_SO_HIGH = 1 << 3,

    MULTI_CHILD = 1 << 2,
    MULTI_ALL_READY = 1 << 3,
    MULTI_ID_SHIFT = 4,
    MULTI_ERROR = 1 << 6,

    UART_WAITS_FOR_CTS = 1 << 2,
    UART_ODD_PARITY = 1 << 3,
    UART_SEND_FULL = 1 << 4,
    UART_RECEIVE_EMPTY = 1 << 5,
    UART_ERROR = 1 << 6,
    UART_8_BITS = 1 << 7,
    UART_FIFO = 1 << 8,
    UART_PARITY = 1 << 9,
    UART_SEND = 1 << 10,
    UART_RECEIVE = 1 << 11,

    /* RCNT's low bits show the four pins. */
    PIN_SC = 1 << 0,
    PIN_SD = 1 << 1,
    PIN_SI = 1 << 2,
    PIN_SO = 1 << 3,
    ALL_PINS = 0xF,
    RCNT_SI_IRQ = 1 << 8,
    RCNT_JOY_BUS = 1 << 14,
    RCNT_NOT_SERIAL = 1 << 15,
};

static inline SerialMode serial_mode(const Gba *gba) {
    if (IO(gba, RCNT) & RCNT_NOT_SERIAL)
        return IO(gba, RCNT) & RCNT_JOY_BUS ? JOY_BUS : GENERAL_PURPOSE;
    return bits(IO(gba, SIOCNT), 12, 2);
}

static inline bool serial_is_busy(const Gba *gba) {
    return gba->hw.serial.done_at != NEVER;
}

static inline void serial_interrupt(Gba *gba) {
    if (IO(gba, SIOCNT) & SIOCNT_IRQ)
        irq_raise(gba, IRQ_SERIAL);
}

/* How long `count` bits take in multiplayer mode or on the UART. */
static inline Time serial_baud_cycles(const Gba *gba, unsigned count) {
    static const Time rates[] = {9600, 38400, 57600, 115200};
    Time rate = rates[IO(gba, SIOCNT) & SIOCNT_BAUD];
    return ((Time)count * GBA_CYCLES_PER_SECOND + rate / 2) / rate;
}

/* The levels at which the port leaves its pins. One that it does not drive is pulled high. */
unsigned serial_outputs(const Gba *gba);

/* ---- Normal mode ---- */

static inline bool normal_has_own_clock(const Gba *gba) {
    return serial_mode(gba) <= NORMAL_32 && IO(gba, SIOCNT) & NORMAL_INTERNAL_CLOCK;
}

/* Its start bit is set, and the clock must come from the cable. */
static inline bool normal_awaits_clock(const Gba *gba) {
    return serial_mode(gba) <= NORMAL_32 &&
           (IO(gba, SIOCNT) & (SIOCNT_START | NORMAL_INTERNAL_CLOCK)) == SIOCNT_START;
}

static inline unsigned normal_width(const Gba *gba) {
    return serial_mode(gba) == NORMAL_32 ? 32 : 8;
}

static inline Time normal_bit_cycles(const Gba *gba) {
    return IO(gba, SIOCNT) & NORMAL_FAST_CLOCK ? 8 : 64;
}

static inline u32 normal_data(const Gba *gba) {
    return serial_mode(gba) == NORMAL_32 ? IO(gba, SIOMULTI0) | (u32)IO(gba, SIOMULTI1) << 16
                                         : IO(gba, SIODATA8) & 0xFF;
}

/* ---- The UART (uart.c) ---- */

/* SIOCNT's three status bits. */
unsigned uart_status(const Gba *gba);
/* Whether it could take a byte beside any that is on its way. */
bool uart_has_room(const Gba *gba);
/* How long a byte takes, with its start, parity and stop bits. */
Time uart_byte_cycles(const Gba *gba);
u8 uart_read(Gba *gba);
void uart_write(Gba *gba, u8 byte);
/* Begins to send the next byte, if there is one and nothing holds it back. */
void uart_try_to_send(Gba *gba);
void uart_on_sent(Gba *gba);
void uart_on_arrival(Gba *gba);
void uart_clear(Uart *uart);
void uart_walk(StateWalk *walk, Uart *uart, Time now);

#endif
