/* What the cable carries at a meeting.
 *
 * All ports share SC and SD, and each one's SO leads to the next one's SI. With three or four
 * machines the parent's SI is grounded, as in Nintendo's multiplayer cable. With two it is the
 * child's SO, as in the crossed cables that two-way normal mode and the UART need. */
#include "core/sio/cable.h"

enum {
    MULTIPLAYER_BITS = 18, /* for each machine: a start bit, the halfword and a stop bit */
    /* How long the last machine waits for one more. GBATEK has no figure; this is mGBA's. */
    MULTIPLAYER_TIMEOUT = 512,
};

/* The port whose SO leads to this one's SI, and the other way round; NULL at the cable's ends. */
static Gba *previous(const GbaCable *cable, unsigned i) {
    return i ? cable->plugs[i - 1].gba : cable->count == 2 ? cable->plugs[1].gba : NULL;
}

static const Plug *next(const GbaCable *cable, unsigned i) {
    return i + 1 < cable->count ? &cable->plugs[i + 1] : cable->count == 2 ? cable->plugs : NULL;
}

/* A time of the cable as the machine's, or else as soon as it can be. */
static Time local_time(const Plug *plug, Time time) {
    return MAX(time - plug->origin, plug->gba->hw.now);
}

static void connect_until(const Plug *plug, Time end) {
    plug->gba->hw.serial.connected = true;
    plug->gba->hw.serial.done_at = local_time(plug, end);
    serial_schedule(plug->gba);
}

static GbaTransfer *log_transfer(GbaCable *cable, unsigned starter, Time end, Time duration) {
    GbaTransfer *transfer = &cable->transfers[cable->transfer_count++ % GBA_TRANSFER_LIMIT];
    if (cable->transfer_count - cable->first_transfer > GBA_TRANSFER_LIMIT)
        cable->first_transfer++;
    *transfer = (GbaTransfer){
        .cycle = (u64)MAX(MIN(end - duration, cable->met_at), 0),
        .frame = cable->frame_count,
        .duration = (u32)duration,
        .mode = (u8)serial_mode(cable->plugs[starter].gba),
        .starter = (u8)starter,
    };
    return transfer;
}

/* ---- Multiplayer mode ---- */

/* Each machine hands the turn to the next, so the first that is in another mode ends the chain.
 * Those behind it listen, and get an error. So do all if a port holds SD low. */
static void start_multiplayer(GbaCable *cable) {
    u16 words[GBA_CABLE_PLUGS] = {0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};
    unsigned senders = 0;
    bool jammed = false;
    for (unsigned i = 0; i < cable->count; i++) {
        const Gba *gba = cable->plugs[i].gba;
        if (senders == i && serial_mode(gba) == MULTIPLAYER)
            words[senders++] = IO(gba, SIODATA8);
        jammed |= !(serial_outputs(gba) & PIN_SD);
    }
    Time duration = serial_baud_cycles(cable->plugs[0].gba, senders * MULTIPLAYER_BITS) +
                    (senders < GBA_CABLE_PLUGS ? MULTIPLAYER_TIMEOUT : 0);
    GbaTransfer *transfer = log_transfer(cable, 0, cable->met_at + duration, duration);
    transfer->senders = (u8)((1 << senders) - 1);

    for (unsigned i = 0; i < cable->count; i++) {
        Gba *gba = cable->plugs[i].gba;
        if (serial_mode(gba) != MULTIPLAYER)
            continue;
        Serial *serial = &gba->hw.serial;
        bool error = jammed || i >= senders;
        memcpy(serial->incoming, words, sizeof words);
        serial->incoming_status = (u8)(i << MULTI_ID_SHIFT | (error ? MULTI_ERROR : 0));
        memset(&IO(gba, SIOMULTI0), 0xFF, sizeof words);
        IO(gba, SIOCNT) |= SIOCNT_START;
        connect_until(&cable->plugs[i], cable->met_at + duration);
        transfer->sent[i] = words[i];
        transfer->receivers |= 1 << i;
        transfer->error |= error;
    }
}

/* ---- Normal mode ---- */

/* In a state from a file, or after a change of width, more may have been shifted than there is. */
static unsigned bits_left(const Gba *gba) {
    return normal_width(gba) - gba->hw.serial.shifted_bits % normal_width(gba);
}

/* What a port's SO gives over the next 32 clocks, with the first bit on top. */
static u32 outgoing_bits(const Gba *gba, bool shifts) {
    if (!gba)
        return 0;
    if (!shifts)
        return serial_outputs(gba) & PIN_SO ? ~0u : 0;
    u32 after_the_word = (u32)(0xFFFFFFFFull >> bits_left(gba));
    u32 word = normal_data(gba) << (32 - normal_width(gba));
    return merge_bits(word, IO(gba, SIOCNT) & NORMAL_SO_HIGH ? ~0u : 0, after_the_word);
}

/* The master's clock shifts its own word, and that of each port that waits for a clock. */
static void start_normal(GbaCable *cable, unsigned master) {
    const Plug *plugs = cable->plugs;
    unsigned clocks = normal_width(plugs[master].gba), shifting = 1u << master;
    Time bit_cycles = normal_bit_cycles(plugs[master].gba);
    Time end = plugs[master].gba->hw.serial.done_at + plugs[master].origin;
    for (unsigned i = 0; i < cable->count; i++)
        if (normal_awaits_clock(plugs[i].gba) && !serial_is_busy(plugs[i].gba))
            shifting |= 1u << i;
    GbaTransfer *transfer = log_transfer(cable, master, end, clocks * bit_cycles);
    transfer->senders = transfer->receivers = (u8)shifting;

    for (unsigned i = 0; i < cable->count; i++) {
        if (!(shifting >> i & 1))
            continue;
        Serial *serial = &plugs[i].gba->hw.serial;
        u32 incoming = outgoing_bits(previous(cable, i), shifting >> (i ? i - 1 : 1) & 1);
        serial->incoming[0] = (u16)incoming;
        serial->incoming[1] = (u16)(incoming >> 16);
        serial->incoming_bits = (u8)MIN(clocks, bits_left(plugs[i].gba));
        connect_until(&plugs[i], end - (clocks - serial->incoming_bits) * bit_cycles);
        transfer->sent[i] = normal_data(plugs[i].gba);
    }
}

/* ---- The UART ---- */

static unsigned uart_format(const Gba *gba) {
    unsigned control = IO(gba, SIOCNT);
    return control & (SIOCNT_BAUD | UART_8_BITS | UART_PARITY |
                      (control & UART_PARITY ? UART_ODD_PARITY : 0));
}

static void start_uart(GbaCable *cable, unsigned i) {
    Gba *sender = cable->plugs[i].gba;
    const Plug *to = next(cable, i);
    bool heard = to && serial_mode(to->gba) == UART && IO(to->gba, SIOCNT) & UART_RECEIVE;
    if (heard && to->gba->hw.serial.uart.arrives_at != NEVER)
        return; /* the receiver is a few cycles short of the last byte's end */
    Time end = sender->hw.serial.done_at + cable->plugs[i].origin;
    GbaTransfer *transfer = log_transfer(cable, i, end, uart_byte_cycles(sender));
    transfer->senders = (u8)(1 << i);
    transfer->sent[i] = sender->hw.serial.uart.sending;
    sender->hw.serial.connected = true;
    if (!heard)
        return;
    Uart *uart = &to->gba->hw.serial.uart;
    uart->arriving = sender->hw.serial.uart.sending;
    uart->arrives_damaged = transfer->error = uart_format(sender) != uart_format(to->gba);
    uart->arrives_at = local_time(to, end);
    transfer->receivers = (u8)(1 << (to - cable->plugs));
    serial_schedule(to->gba);
}

/* ---- Pins ---- */

/* A UART hears on SC whether its receiver has room, which that says on SD. */
static unsigned inputs_of(const GbaCable *cable, unsigned i, const unsigned *outputs) {
    unsigned shared = ALL_PINS;
    for (unsigned other = 0; other < cable->count; other++)
        shared &= other == i ? ALL_PINS : outputs[other] | PIN_SI | PIN_SO;
    const Plug *to = next(cable, i);
    if (serial_mode(cable->plugs[i].gba) == UART)
        shared = to && !(outputs[to - cable->plugs] & PIN_SD) ? ALL_PINS & ~PIN_SC : ALL_PINS;
    bool si_high = previous(cable, i) && outputs[i ? i - 1 : 1] & PIN_SO;
    bool so_high = !to || outputs[to - cable->plugs] & PIN_SI;
    return shared & ~(si_high ? 0u : PIN_SI) & ~(so_high ? 0u : PIN_SO);
}

void wires_set_inputs(GbaCable *cable) {
    unsigned outputs[GBA_CABLE_PLUGS], unready = 0;
    for (unsigned i = 0; i < cable->count; i++) {
        outputs[i] = serial_outputs(cable->plugs[i].gba);
        unready |= (unsigned)(serial_mode(cable->plugs[i].gba) != MULTIPLAYER) << i;
    }
    for (unsigned i = 0; i < cable->count; i++) {
        Plug *plug = &cable->plugs[i];
        Gba *gba = plug->gba;
        unsigned inputs = inputs_of(cable, i, outputs);
        if (plug->inputs & ~inputs & PIN_SI && serial_mode(gba) == GENERAL_PURPOSE &&
            IO(gba, RCNT) & RCNT_SI_IRQ)
            irq_raise(gba, IRQ_SERIAL);
        plug->inputs = (u8)inputs;
        plug->others_ready = !(unready & ~(1u << i));
    }
}

void wires_carry(GbaCable *cable) {
    bool has_uart = false;
    for (unsigned i = 0; i < cable->count; i++) {
        Gba *gba = cable->plugs[i].gba;
        SerialMode mode = serial_mode(gba);
        has_uart |= mode == UART;
        if (serial_is_busy(gba) && !gba->hw.serial.connected) {
            if (mode == UART)
                start_uart(cable, i);
            else if (normal_has_own_clock(gba))
                start_normal(cable, i);
            else /* only a damaged state has such a transfer: let it end */
                gba->hw.serial.connected = true;
        } else if (mode == MULTIPLAYER && !serial_is_busy(gba) && IO(gba, SIOCNT) & SIOCNT_START) {
            if (i == 0)
                start_multiplayer(cable);
            else /* it was set before the cable was plugged in */
                IO(gba, SIOCNT) &= ~SIOCNT_START;
        }
    }
    wires_set_inputs(cable);
    for (unsigned i = 0; has_uart && i < cable->count; i++)
        if (serial_mode(cable->plugs[i].gba) == UART)
            uart_try_to_send(cable->plugs[i].gba);
}
