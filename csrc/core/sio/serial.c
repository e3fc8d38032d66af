/* What reads back in each mode follows the mGBA suite's serial tests. With no cable the input pins
 * are pulled high, so only ones arrive. */
#include "core/sio/cable.h"

enum {
    START_CYCLES = 6,  /* before the first bit (alyosha's serial_time tests) */
    RETRY_CYCLES = 16, /* between looks of a transfer that waits for the cable */
};

unsigned serial_outputs(const Gba *gba) {
    unsigned rcnt = IO(gba, RCNT);
    const Plug *plug = gba->plug;
    bool transfers = plug && serial_is_busy(gba);
    switch (serial_mode(gba)) {
    case NORMAL_8:
    case NORMAL_32: {
        bool so_high = IO(gba, SIOCNT) & NORMAL_SO_HIGH && !(plug && gba->hw.serial.keeps_so_low);
        return PIN_SI | (transfers && normal_has_own_clock(gba) ? 0 : PIN_SC) |
               (so_high ? PIN_SO : 0);
    }
    case MULTIPLAYER: return transfers ? PIN_SD | PIN_SI : ALL_PINS;
    case UART: return plug && uart_has_room(gba) ? ALL_PINS & ~PIN_SD : ALL_PINS;
    case GENERAL_PURPOSE: return merge_bits(ALL_PINS, rcnt, bits(rcnt, 4, 4));
    default: return PIN_SI | PIN_SO;
    }
}

static unsigned pins(const Gba *gba) {
    unsigned levels = serial_outputs(gba) & (gba->plug ? gba->plug->inputs : ALL_PINS);
    return serial_mode(gba) == MULTIPLAYER && plug_is_parent(gba->plug) ? levels & ~PIN_SI : levels;
}

static u16 read_control(const Gba *gba) {
    const Plug *plug = gba->plug;
    unsigned control = IO(gba, SIOCNT) & ~SIOCNT_STATUS;
    switch (serial_mode(gba)) {
    case MULTIPLAYER:
        control &= ~(MULTI_CHILD | MULTI_ALL_READY);
        return (u16)(control | gba->hw.serial.status | (plug_is_parent(plug) ? 0 : MULTI_CHILD) |
                     (!plug || plug->others_ready ? MULTI_ALL_READY : 0));
    case UART: return (u16)(control | uart_status(gba));
    default: return (u16)merge_bits(control, plug ? plug->inputs : ALL_PINS, PIN_SI);
    }
}

u16 serial_read(Gba *gba, u32 offset, Time *stable_until) {
    Uart *uart = &gba->hw.serial.uart;
    switch (offset) {
    case REG_SIOCNT: {
        u16 control = read_control(gba);
        if (uart->error)
            *stable_until = gba->hw.now;
        uart->error = false;
        return control;
    }
    case REG_RCNT: return (u16)merge_bits(IO(gba, RCNT), pins(gba), ALL_PINS);
    case REG_SIODATA8:
        if (uart->received.count)
            *stable_until = gba->hw.now;
        return serial_mode(gba) == UART ? uart_read(gba) : IO(gba, SIODATA8);
    case REG_JOY_TRANS:
    case REG_JOY_TRANS + 2: return 0;
    default: return IO_AT(gba, offset);
    }
}

void serial_schedule(Gba *gba) {
    const Serial *serial = &gba->hw.serial;
    schedule(&gba->scheduler, EVENT_SERIAL, MIN(serial->done_at, serial->uart.arrives_at));
}

static void drop_transfer(Serial *serial) {
    serial->done_at = NEVER;
    serial->connected = serial->incoming_bits = serial->incoming_status = 0;
    memset(serial->incoming, 0, sizeof serial->incoming);
}

/* Without a cable, only a normal transfer on our own clock ever ends. */
static void control_normal(Gba *gba, unsigned changed, bool so_was_low) {
    Serial *serial = &gba->hw.serial;
    bool started = IO(gba, SIOCNT) & SIOCNT_START;
    if (!started || changed & NORMAL_INTERNAL_CLOCK) {
        drop_transfer(serial);
        serial->shifted_bits = serial->keeps_so_low = 0;
    }
    if (started && changed & SIOCNT_START && gba->plug)
        serial->keeps_so_low = so_was_low;
    if (started && normal_has_own_clock(gba) && !serial_is_busy(gba))
        serial->done_at = gba->hw.now + START_CYCLES + normal_bit_cycles(gba) * normal_width(gba);
}

/* The start bit is also the busy bit, which a child can only read. The cable starts the transfer.
 */
static void control_multiplayer(Gba *gba) {
    if (serial_is_busy(gba))
        IO(gba, SIOCNT) |= SIOCNT_START;
    else if (gba->plug && !plug_is_parent(gba->plug))
        IO(gba, SIOCNT) &= ~SIOCNT_START;
}

static void write_control(Gba *gba, u32 offset, u16 value) {
    Serial *serial = &gba->hw.serial;
    SerialMode old_mode = serial_mode(gba);
    bool so_was_low = !(serial_outputs(gba) & PIN_SO);
    unsigned changed = IO_AT(gba, offset) ^ value;
    unsigned control_changed = offset == REG_SIOCNT ? changed : 0;
    IO_AT(gba, offset) = value;

    SerialMode mode = serial_mode(gba);
    if (mode != old_mode && MAX(mode, old_mode) > NORMAL_32) {
        drop_transfer(serial);
        serial->shifted_bits = serial->keeps_so_low = 0;
        uart_clear(&serial->uart);
    }
    if (mode <= NORMAL_32) {
        control_normal(gba, control_changed, so_was_low);
    } else if (mode == MULTIPLAYER) {
        control_multiplayer(gba);
    } else if (mode == UART) {
        if (control_changed & UART_FIFO)
            serial->uart.to_send = serial->uart.received = (UartFifo){0};
        uart_try_to_send(gba);
    }
    serial_schedule(gba);
    if (changed)
        plug_port_changed(gba->plug);
}

void serial_write(Gba *gba, u32 offset, u16 value) {
    bool is_data32 = (offset & ~3u) == REG_SIODATA32;
    if (offset <= REG_SIOMULTI3 && !(is_data32 && serial_mode(gba) == NORMAL_32))
        return;
    if (offset == REG_SIOCNT || offset == REG_RCNT) {
        write_control(gba, offset, value);
        return;
    }
    IO_AT(gba, offset) = value;
    if (offset == REG_SIODATA8 && serial_mode(gba) == UART && gba->plug)
        uart_write(gba, (u8)value);
}

/* False if the word still lacks bits. */
static bool shift_in(Gba *gba, bool connected) {
    Serial *serial = &gba->hw.serial;
    if (!connected && !normal_has_own_clock(gba))
        return false;
    unsigned width = normal_width(gba), count = connected ? serial->incoming_bits : width;
    u32 incoming = connected ? serial->incoming[0] | (u32)serial->incoming[1] << 16 : ~0u;
    u32 data = (u32)(((u64)normal_data(gba) << 32 | incoming) << count >> 32);
    if (width == 32) {
        IO(gba, SIOMULTI0) = (u16)data;
        IO(gba, SIOMULTI1) = (u16)(data >> 16);
    } else {
        IO(gba, SIODATA8) = (u16)merge_bits(IO(gba, SIODATA8), data, 0xFF);
    }
    bool complete = serial->shifted_bits + count >= width;
    serial->shifted_bits = (u8)(complete ? 0 : serial->shifted_bits + count);
    serial->keeps_so_low = false;
    return complete;
}

/* If the cable was pulled meanwhile, a machine has only heard itself. */
static void receive_multiplayer(Gba *gba, bool connected) {
    Serial *serial = &gba->hw.serial;
    unsigned id = bits(serial->incoming_status, MULTI_ID_SHIFT, 2);
    for (unsigned i = 0; i < COUNT_OF(serial->incoming); i++)
        IO_AT(gba, REG_SIOMULTI0 + 2 * i) = connected || i == id ? serial->incoming[i] : 0xFFFF;
    serial->status = (u8)(serial->incoming_status | (connected ? 0 : MULTI_ERROR));
}

static void end_transfer(Gba *gba) {
    Serial *serial = &gba->hw.serial;
    if (gba->plug && !serial->connected) {
        serial->done_at += RETRY_CYCLES; /* the others have yet to hear that it began */
        return;
    }
    SerialMode mode = serial_mode(gba);
    bool complete = mode <= NORMAL_32 ? shift_in(gba, gba->plug) : mode == MULTIPLAYER;
    if (mode == MULTIPLAYER)
        receive_multiplayer(gba, gba->plug);
    drop_transfer(serial);
    if (mode == UART)
        uart_on_sent(gba);
    if (complete) {
        IO(gba, SIOCNT) &= ~SIOCNT_START;
        serial_interrupt(gba);
    }
}

void serial_on_deadline(Gba *gba) {
    if (gba->hw.serial.uart.arrives_at <= gba->hw.now)
        uart_on_arrival(gba);
    if (gba->hw.serial.done_at <= gba->hw.now)
        end_transfer(gba);
    serial_schedule(gba);
}

void serial_reset(Gba *gba) {
    drop_transfer(&gba->hw.serial);
    uart_clear(&gba->hw.serial.uart);
}

void serial_state_replaced(Gba *gba) {
    serial_schedule(gba);
    if (gba->plug)
        plug_machine_replaced(gba->plug);
}

void serial_walk(StateWalk *walk, Serial *serial, Time now) {
    WALK(walk, "done_at", serial->done_at);
    walk_require(walk, serial->done_at >= now && serial->done_at <= NEVER, "done_at");
    WALK(walk, "connected", serial->connected);
    WALK_ARRAY(walk, "incoming", serial->incoming);
    WALK(walk, "incoming_bits", serial->incoming_bits);
    walk_require(walk, serial->incoming_bits <= 32, "incoming_bits");
    WALK(walk, "incoming_status", serial->incoming_status);
    WALK(walk, "status", serial->status);
    WALK(walk, "shifted_bits", serial->shifted_bits);
    walk_require(walk, serial->shifted_bits < 32, "shifted_bits");
    WALK(walk, "keeps_so_low", serial->keeps_so_low);
    walk_enter(walk, "uart", -1);
    uart_walk(walk, &serial->uart, now);
    walk_leave(walk);
}
