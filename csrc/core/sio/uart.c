/* GBATEK, "SIO UART Mode". Without its FIFOs, it holds one byte each way. */
#include "core/sio/cable.h"

static unsigned capacity(const Gba *gba) {
    return IO(gba, SIOCNT) & UART_FIFO ? UART_FIFO_SIZE : 1;
}

static u8 take_first(UartFifo *fifo) {
    u8 first = fifo->bytes[0];
    memmove(fifo->bytes, fifo->bytes + 1, UART_FIFO_SIZE - 1);
    fifo->bytes[UART_FIFO_SIZE - 1] = 0;
    fifo->count--;
    return first;
}

/* With the FIFO, its four bytes wait beside the one that is being sent. */
static bool is_send_full(const Gba *gba) {
    bool takes_room = serial_is_busy(gba) && !(IO(gba, SIOCNT) & UART_FIFO);
    return gba->hw.serial.uart.to_send.count + (unsigned)takes_room >= capacity(gba);
}

unsigned uart_status(const Gba *gba) {
    const Uart *uart = &gba->hw.serial.uart;
    return (is_send_full(gba) ? UART_SEND_FULL : 0) |
           (uart->received.count ? 0 : UART_RECEIVE_EMPTY) | (uart->error ? UART_ERROR : 0);
}

bool uart_has_room(const Gba *gba) {
    const Uart *uart = &gba->hw.serial.uart;
    unsigned taken = uart->received.count + (uart->arrives_at != NEVER);
    return IO(gba, SIOCNT) & UART_RECEIVE && taken < capacity(gba);
}

Time uart_byte_cycles(const Gba *gba) {
    unsigned control = IO(gba, SIOCNT);
    return serial_baud_cycles(gba, 2 + (control & UART_8_BITS ? 8 : 7) + !!(control & UART_PARITY));
}

u8 uart_read(Gba *gba) {
    UartFifo *received = &gba->hw.serial.uart.received;
    return received->count ? take_first(received) : 0;
}

void uart_write(Gba *gba, u8 byte) {
    UartFifo *to_send = &gba->hw.serial.uart.to_send;
    if (is_send_full(gba))
        return;
    to_send->bytes[to_send->count++] = byte;
    uart_try_to_send(gba);
}

void uart_try_to_send(Gba *gba) {
    Serial *serial = &gba->hw.serial;
    unsigned control = IO(gba, SIOCNT);
    bool clear_to_send = gba->plug && !(gba->plug->inputs & PIN_SC);
    if (serial_is_busy(gba) || !serial->uart.to_send.count || !(control & UART_SEND) ||
        (control & UART_WAITS_FOR_CTS && !clear_to_send))
        return;
    serial->uart.sending =
        take_first(&serial->uart.to_send) & (control & UART_8_BITS ? 0xFF : 0x7F);
    serial->done_at = gba->hw.now + uart_byte_cycles(gba);
    serial_schedule(gba);
    plug_port_changed(gba->plug);
}

void uart_on_sent(Gba *gba) {
    gba->hw.serial.uart.sending = 0;
    uart_try_to_send(gba);
    serial_interrupt(gba);
}

void uart_on_arrival(Gba *gba) {
    Uart *uart = &gba->hw.serial.uart;
    if (gba->plug && IO(gba, SIOCNT) & UART_RECEIVE) {
        bool overrun = uart->received.count >= capacity(gba);
        if (!overrun)
            uart->received.bytes[uart->received.count++] = uart->arriving;
        uart->error |= overrun || uart->arrives_damaged;
        serial_interrupt(gba);
    }
    uart->arrives_at = NEVER;
    uart->arriving = uart->arrives_damaged = 0;
}

void uart_clear(Uart *uart) {
    memset(uart, 0, sizeof *uart);
    uart->arrives_at = NEVER;
}

void uart_walk(StateWalk *walk, Uart *uart, Time now) {
    WALK_ARRAY(walk, "to_send", uart->to_send.bytes);
    WALK(walk, "to_send_count", uart->to_send.count);
    walk_require(walk, uart->to_send.count <= UART_FIFO_SIZE, "to_send_count");
    WALK_ARRAY(walk, "received", uart->received.bytes);
    WALK(walk, "received_count", uart->received.count);
    walk_require(walk, uart->received.count <= UART_FIFO_SIZE, "received_count");
    WALK(walk, "sending", uart->sending);
    WALK(walk, "arrives_at", uart->arrives_at);
    walk_require(walk, uart->arrives_at >= now && uart->arrives_at <= NEVER, "arrives_at");
    WALK(walk, "arriving", uart->arriving);
    WALK(walk, "arrives_damaged", uart->arrives_damaged);
    WALK(walk, "error", uart->error);
}
